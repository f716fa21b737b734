//! What happens for one request, and in which order?
//!
//! One user's memory is the unit of everything: it has its own lock, is loaded on demand, and is evicted whole.

mod align;
mod append;
mod background;
mod cache;
mod documents;
mod erase;
mod error;
mod expiry;
mod explain;
mod extract;
mod facts;
mod fork;
mod graph;
mod history;
mod indexing;
mod learn;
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
pub use error::Error;
pub use explain::{Absence, Explanation, Fate, Question};
pub use facts::{Period, Put};
pub use fork::Fork;
pub use graph::Occurrence;
pub use history::{Compaction, Listed};
pub use prompt::{Built, Compact, Steering};
pub use read::{MessageFilter, Reference, Whole};
pub use search::{Filter, Hit, Search};
pub use sessions::Overview;
use tokio::{sync::Semaphore, task::block_in_place};
pub use transfer::Extent;
pub use user::{RequestId, User};

use self::{
    background::Lines,
    cache::{Cache, Lease},
};
use crate::{
    journal::{Journal, UserKey},
    models::{Embedder, Llm},
    prompt::Surroundings,
    recall::{Meaning, Weights},
    session::Revision,
};

/// How many requests may wait for one user, so that one user cannot take every place in the server.
const LONGEST_QUEUE: usize = 256;
/// How many users are worked on at once. Each takes a thread, and memory for its request.
const MOST_AT_ONCE: usize = 16;

/// How long some work on a loaded user may keep its thread.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// It runs where it is, since freeing the thread for it would take as long.
    Brief,
    Unknown,
}

pub struct Memory {
    journal: Arc<dyn Journal>,
    pub embedder: Arc<Embedder>,
    pub llm: Option<Arc<Llm>>,
    weights: Weights,
    cache: Arc<Cache>,
    places: Semaphore,
    lines: Lines,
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
            lines: Lines::default(),
            graph_limit: cache_bytes / 2,
        })
    }

    /// Runs `work` on one user's memory, after the requests that came before it.
    pub async fn with_user<T>(
        self: &Arc<Self>,
        key: &UserKey,
        work: impl FnOnce(&mut User) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.serve(key, Effort::Unknown, work).await
    }

    async fn serve<T>(
        self: &Arc<Self>,
        key: &UserKey,
        effort: Effort,
        work: impl FnOnce(&mut User) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let lease = self.cache.lease(key);
        if lease.holders() > LONGEST_QUEUE {
            return Err(Error::Busy);
        }
        let mut landing = None;
        let work = |user: &mut User| {
            let result = work(user);
            landing = user.landing.take();
            (result, self.chores(user))
        };
        let mut slot = lease.user.clone().write_owned().await;
        let is_at_hand = !self.is_shared() && slot.as_ref().is_some_and(|user| self.has_its_vectors(user));
        let done = if effort == Effort::Brief && is_at_hand {
            self.loaded(&lease, &mut slot, work)
        } else {
            self.at_a_place(key, || self.caught_up(&lease, &mut slot, work)).await
        };
        if let Some(landing) = landing {
            // A task of its own keeps the user locked until then, also if the caller hangs up.
            let lease = self.cache.lease(key);
            let landed = tokio::spawn(async move {
                let landed = landing.await.inspect_err(|_| *slot = None);
                drop((slot, lease));
                landed
            });
            landed.await.map_err(|_| crate::journal::Error::Failed("the server is stopping".into()))??;
        }
        let (result, chores) = done?;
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

    /// For background work, which never [starts a commit](User::start_commit) that it does not finish.
    async fn current<T>(&self, lease: &Lease, work: impl FnOnce(&mut User) -> T) -> Result<T, Error> {
        let mut slot = lease.user.write().await;
        self.at_a_place(&lease.key, || self.caught_up(lease, &mut slot, work)).await
    }

    /// As [`Self::current`], for work that loses nothing by missing what other pods have written.
    async fn locked<T>(&self, lease: &Lease, work: impl FnOnce(&mut User) -> T) -> Result<T, Error> {
        let mut slot = lease.user.write().await;
        self.at_a_place(&lease.key, || self.loaded(lease, &mut slot, work)).await
    }

    /// Waiting for a place holds no thread. `work` awaits nothing, so a caller that hangs up cannot stop it between
    /// the journal's write and the change in memory.
    async fn at_a_place<T>(&self, key: &UserKey, work: impl FnOnce() -> T) -> T {
        // A shelf needs none, since those who have a place may be waiting for its lock.
        let _place = if key.is_shelf() { None } else { self.places.acquire().await.ok() };
        block_in_place(work)
    }

    fn has_its_vectors(&self, user: &User) -> bool {
        user.model.is_some() || self.embedder.model().is_none()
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
        let load =
            || User::load(self.journal.clone(), lease.key.clone(), &self.cache).inspect(|_| lease.mark_checked());
        // Taken out, so that a panic leaves no half-changed user behind.
        let mut user = slot.take().map_or_else(load, Ok)?;
        *user.blobs.failure.get_mut() = None;
        if !self.has_its_vectors(&user) {
            user.model = self.embedder.model();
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
            Some(user) if self.has_its_vectors(user) && user.is_current()? => {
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
