//! What happens for one request, and in which order?
//!
//! One user's memory is the unit of everything: it has its own lock, is loaded on demand, and is evicted whole.

mod align;
mod append;
mod background;
mod cache;
mod documents;
mod erase;
mod expiry;
mod explain;
mod extract;
mod facts;
mod fork;
mod graph;
mod history;
mod originals;
mod prompt;
mod read;
mod replicas;
mod search;
mod sessions;
mod summarise;
mod transfer;
mod user;
mod vectors;

use std::sync::Arc;

pub use append::{Append, Continue};
pub use erase::Target;
pub use explain::{Absence, Explanation, Fate, Question};
pub use facts::{Period, Put};
pub use fork::Fork;
pub use graph::Occurrence;
pub use history::{Compaction, Listed};
pub use prompt::{Built, Compact, Steering};
pub use read::{MessageFilter, Reference, Whole};
pub use search::{Filter, Hit, Search};
pub use sessions::Overview;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    task::block_in_place,
};
pub use transfer::Extent;
pub use user::{RequestId, User};

use self::cache::{Cache, Lease};
use crate::{
    journal::{self, Journal, UserKey},
    models::{Embedder, Llm},
    prompt::Surroundings,
    recall::{Meaning, Weights},
    session::{Revision, Unreadable},
};

/// How many requests may wait for one user, so that one user cannot take every place in the server.
const LONGEST_QUEUE: usize = 256;
/// How many users are worked on at once. Each takes a thread, and a thread comes to hold about 2 MB.
const MOST_AT_ONCE: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("messages[{index}].id is already the id of a message with another role, name or content in this session")]
    MessageConflict { index: usize },
    #[error(
        "messages[{index}].id belongs to a message on another branch of this session; give it a new id to say it here"
    )]
    OnAnotherBranch { index: usize },
    #[error("{field} names no message of this session")]
    MessageNotFound { field: &'static str },
    #[error("request_id was already used for a different request")]
    RequestConflict,
    #[error("{field} repeats something that was deleted; send it under a new id to store it again")]
    Erased { field: &'static str },
    #[error("new_session_id names a session that already has messages")]
    SessionExists,
    #[error("scope.session_id names a session with no messages")]
    SessionEmpty,
    #[error("epoch and prompt_number name no prompt of this session, or one that went with something deleted")]
    PromptNotFound,
    #[error("from_topic names no topic of this session that has messages")]
    TopicNotFound,
    #[error("revision is beyond the newest of this user")]
    RevisionNotFound,
    #[error("slots would make the state {bytes} bytes of keys and values; the limit is {}", sessions::STATE_BYTES)]
    StateTooLarge { bytes: usize },
    #[error("{field} names no current fact of this user")]
    FactNotFound { field: &'static str },
    #[error("{field} names no entity of this user")]
    EntityNotFound { field: &'static str },
    #[error("a user of the export has another memory here, or has been forgotten; import them under another id")]
    UserExists,
    #[error("{LONGEST_QUEUE} requests for this user are waiting; try again")]
    Busy,
    #[error("handle names no original of this user")]
    HandleNotFound,
    #[error(transparent)]
    Malformed(#[from] crate::formats::Malformed),
    #[error(transparent)]
    Prompt(#[from] crate::prompt::Error),
    #[error(transparent)]
    Journal(#[from] journal::Error),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

pub struct Memory {
    journal: Arc<dyn Journal>,
    pub embedder: Arc<Embedder>,
    pub llm: Option<Arc<Llm>>,
    weights: Weights,
    cache: Arc<Cache>,
    places: Semaphore,
    /// The most that one vector graph may take.
    graph_limit: usize,
}

impl Memory {
    pub fn new(
        journal: Arc<dyn Journal>,
        embedder: Arc<Embedder>,
        llm: Option<Arc<Llm>>,
        weights: Weights,
        cache_bytes: usize,
    ) -> Arc<Self> {
        Arc::new(Self {
            journal,
            embedder,
            llm,
            weights,
            cache: Arc::new(Cache::new(cache_bytes)),
            places: Semaphore::new(MOST_AT_ONCE),
            graph_limit: cache_bytes / 2,
        })
    }

    /// Runs `work` on one user's memory, after the requests that came before it.
    pub async fn with_user<T>(
        self: &Arc<Self>,
        key: &UserKey,
        work: impl FnOnce(&mut User) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let lease = self.cache.lease(key);
        if lease.holders() > LONGEST_QUEUE {
            return Err(Error::Busy);
        }
        let (result, chores) = self.current(&lease, |user| (work(user), self.chores(user))).await?;
        self.work_in_background(key, chores);
        result
    }

    /// Gives work that recalls what is not the user's own. Only work that needs the tenant's shelf can wait for it.
    fn surround<T>(
        self: &Arc<Self>,
        key: &UserKey,
        needs_shelf: bool,
        work: impl FnOnce(Surroundings) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let embed = |text: &str| {
            let model = self.embedder.model().filter(|model| model.reads(text))?;
            let _span = tracing::info_span!("embed").entered();
            Some(Meaning { vector: model.embed_query(text)?, scale: model.scale() })
        };
        let around = Surroundings { weights: &self.weights, embed: &embed, shared: None };
        if needs_shelf {
            self.reading(&key.shared_shelf(), |shelf| {
                work(Surroundings { shared: Some(&shelf.library.shelf), ..around })
            })?
        } else {
            work(around)
        }
    }

    /// Waiting for the lock and a place holds no thread. `work` awaits nothing, so a caller that hangs up cannot
    /// stop it between the journal's write and the change in memory.
    async fn current<T>(&self, lease: &Lease, work: impl FnOnce(&mut User) -> T) -> Result<T, Error> {
        let mut slot = lease.user.write().await;
        let _place = self.place(&lease.key).await;
        block_in_place(|| self.caught_up(lease, &mut slot, work))
    }

    /// As [`Self::current`], for work that loses nothing by missing what other pods have written.
    async fn locked<T>(&self, lease: &Lease, work: impl FnOnce(&mut User) -> T) -> Result<T, Error> {
        let mut slot = lease.user.write().await;
        let _place = self.place(&lease.key).await;
        block_in_place(|| self.loaded(lease, &mut slot, work))
    }

    /// A shelf needs none, since those who have a place may be waiting for its lock.
    async fn place(&self, key: &UserKey) -> Option<SemaphorePermit<'_>> {
        if key.user.is_empty() { None } else { self.places.acquire().await.ok() }
    }

    fn caught_up<T>(
        &self,
        lease: &Lease,
        slot: &mut Option<User>,
        work: impl FnOnce(&mut User) -> T,
    ) -> Result<T, Error> {
        // Also after loading, which takes long enough for a write to come between.
        while self.is_shared() {
            self.loaded(lease, slot, User::catch_up)??;
            if slot.is_some() {
                lease.mark_checked();
                break;
            }
        }
        self.loaded(lease, slot, work)
    }

    fn loaded<T>(&self, lease: &Lease, slot: &mut Option<User>, work: impl FnOnce(&mut User) -> T) -> Result<T, Error> {
        let load = || User::load(self.journal.clone(), lease.key.clone()).inspect(|_| lease.mark_checked());
        // Taken out, so that a panic leaves no half-changed user behind.
        let mut user = slot.take().map_or_else(load, Ok)?;
        *user.blobs.failure.get_mut() = None;
        if let Some(model) = self.embedder.model().filter(|_| user.model.is_none()) {
            user.model = Some(model);
            user.load_vectors(Revision::default())?;
        }
        let result = work(&mut user);
        let checked = user.check_blobs();
        lease.weigh(user.bytes());
        *slot = (!user.is_stale).then_some(user);
        checked.map(|()| result)
    }

    /// Reads a journal's memory beside other readers. It blocks.
    fn reading<T>(self: &Arc<Self>, key: &UserKey, work: impl FnOnce(&User) -> T) -> Result<T, Error> {
        let lease = self.cache.lease(key);
        let slot = lease.user.blocking_read();
        let (result, chores) = match slot.as_ref() {
            Some(user) if (user.model.is_some() || self.embedder.model().is_none()) && user.is_current()? => {
                lease.mark_checked();
                let result = work(user);
                user.blobs.check_reachable()?;
                (result, self.chores(user))
            }
            _ => {
                drop(slot);
                self.caught_up(&lease, &mut lease.user.blocking_write(), |user| (work(user), self.chores(user)))?
            }
        };
        self.work_in_background(key, chores);
        Ok(result)
    }
}
