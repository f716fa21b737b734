//! What happens for one request, and in which order?
//!
//! One user's memory is the unit of everything: it has its own lock, is loaded on demand, and is evicted whole.

mod append;
mod background;
mod cache;
mod erase;
mod facts;
mod originals;
mod prompt;
mod read;
mod user;

use std::sync::Arc;

pub use append::{Append, Continue};
pub use erase::Target;
pub use prompt::Built;
pub use read::{MessageFilter, Overview, Reference, Whole};
use tokio::{sync::Semaphore, task::block_in_place};
pub use user::{RequestId, User};

use self::cache::{Cache, Lease};
use crate::{
    journal::{self, Journal, UserKey},
    session::Unreadable,
};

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
    #[error("handle names no original of this user")]
    HandleNotFound,
    #[error("page_token does not belong to this request")]
    BadPageToken,
    #[error(transparent)]
    Prompt(#[from] crate::prompt::Error),
    #[error(transparent)]
    Journal(#[from] journal::Error),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

pub struct Memory {
    journal: Arc<dyn Journal>,
    cache: Arc<Cache>,
    /// Background work takes one core at most, whoever it is for.
    background: Semaphore,
}

impl Memory {
    pub fn new(journal: Arc<dyn Journal>, cache_bytes: usize) -> Arc<Self> {
        Arc::new(Self { journal, cache: Arc::new(Cache::new(cache_bytes)), background: Semaphore::new(1) })
    }

    /// Runs `work` on one user's memory, after the requests that came before it.
    pub async fn with_user<T>(
        self: &Arc<Self>,
        key: &UserKey,
        work: impl FnOnce(&mut User) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let lease = self.cache.lease(key);
        let (result, has_backlog) = self.locked(&lease, |user| (work(user), user.has_backlog())).await?;
        if has_backlog {
            self.work_in_background(lease);
        }
        result
    }

    /// Waiting for the lock holds no thread. Once it is held nothing is awaited, so a caller that hangs up cannot
    /// stop `work` between the journal's write and the change in memory.
    async fn locked<T>(&self, lease: &Lease, work: impl FnOnce(&mut User) -> T) -> Result<T, Error> {
        let mut loaded = lease.user.lock().await;
        block_in_place(|| {
            // Taken out, so that a panic leaves no half-changed user behind.
            let mut user = loaded.take().map_or_else(|| User::load(self.journal.clone(), lease.key.clone()), Ok)?;
            let result = work(&mut user);
            lease.weigh(user.bytes());
            *loaded = user.is_current().then_some(user);
            Ok(result)
        })
    }
}
