//! Work that no request waits for: indexing large tool outputs. It holds a user's lock only to take a job and to
//! hand in the result.

use std::sync::Arc;

use tokio::task::block_in_place;

use super::{Error, Memory, User, cache::Lease};
use crate::{
    journal::UserKey,
    recall::Index,
    session::{Message, Revision},
};

impl Memory {
    pub async fn wait_until_idle(&self, key: &UserKey) -> Result<(), Error> {
        let lease = self.cache.lease(key);
        let _worker = lease.worker.lock().await;
        self.clear_backlog(&lease).await
    }

    pub(super) fn work_in_background(self: &Arc<Self>, lease: Lease) {
        let memory = self.clone();
        tokio::spawn(async move {
            // One worker runs and one waits, to catch what arrives just as the first finds nothing left.
            let Ok(waiting) = lease.next_worker.try_lock() else { return };
            let _worker = lease.worker.lock().await;
            drop(waiting);
            if let Err(error) = memory.clear_backlog(&lease).await {
                tracing::warn!(%error, "background work failed");
            }
        });
    }

    async fn clear_backlog(&self, lease: &Lease) -> Result<(), Error> {
        while let Some(output) = self.locked(lease, |user| user.backlog.last().cloned()).await? {
            let core = self.background.acquire().await;
            let index = block_in_place(|| {
                let mut index = Index::default();
                index.add(output.revision, &self.journal.blob(&lease.key, output.body.digest)?.text);
                Ok(index)
            });
            drop(core);
            self.locked(lease, |user| user.hand_in(&output, index)).await??;
        }
        Ok(())
    }
}

impl User {
    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// An output that was erased meanwhile is no longer in the backlog, and its index or its error is dropped.
    fn hand_in(&mut self, output: &Message, index: Result<Index<Revision>, Error>) -> Result<(), Error> {
        if let Some(at) = self.backlog.iter().rposition(|waiting| waiting.revision == output.revision) {
            self.backlog.remove(at);
            self.library.tool_data.absorb(index?);
        }
        Ok(())
    }
}
