//! What it takes to share a journal with other pods: catching up with them, and leaving a duty to one of them.

use std::{sync::Arc, time::Duration};

use tokio::{task::block_in_place, time::sleep};

use super::{Error, Lease, Memory, User, background::EMBEDDING_BATCH, user::Blobs};
use crate::{
    journal::{self, Duty, Record, Since, UserKey},
    session::Revision,
};

/// How long a duty stays with a pod that has died.
const CLAIM: Duration = Duration::from_secs(30);
const CLAIM_POLL: Duration = Duration::from_millis(500);
const SHORTEST_IDLE: Duration = Duration::from_millis(50);

impl User {
    /// What other pods have written, or nothing if this must be loaded anew, as after their erasures.
    fn unseen(&self) -> Result<Option<Since>, Error> {
        let since = self.blobs.journal.since(&self.blobs.key, self.revision, self.stamp)?;
        Ok(since.filter(|it| !it.records.iter().any(|(_, record)| matches!(record, Record::Tombstone(_)))))
    }

    pub(super) fn is_current(&self) -> Result<bool, Error> {
        Ok(self.blobs.check_reachable().is_ok() && self.unseen()?.is_some_and(|since| since.records.is_empty()))
    }

    pub(super) fn catch_up(&mut self) -> Result<(), Error> {
        let (known, unseen) = (self.revision, self.unseen()?);
        self.is_stale = true;
        let Some(Since { records, stamp }) = unseen else { return Ok(()) };
        if !records.is_empty() {
            let _span = tracing::info_span!("journal.catch_up", records = records.len()).entered();
            let applied = records.iter().try_for_each(|(revision, record)| self.apply(*revision, record));
            // A blob may have been erased since its record was read. Loading anew tells.
            if applied.is_err() || self.blobs.failure.get_mut().is_some() {
                return Ok(());
            }
            self.load_vectors(known)?;
        }
        (self.stamp, self.is_stale) = (stamp, false);
        Ok(())
    }

    /// Loads the vectors that other pods have made meanwhile, and returns how many are still missing.
    fn borrow_vectors(&mut self) -> Result<usize, Error> {
        let missing =
            |user: &Self| Vec::from_iter(user.corpora().flat_map(|(_, it)| it.unembedded()).map(|(source, _)| source));
        if let Some(oldest) = missing(self).into_iter().min() {
            self.load_vectors(Revision(oldest.0 - 1))?;
        }
        Ok(missing(self).len())
    }

    /// Much that reads a blob goes on without it, which is right only if it is lost for good.
    pub(super) fn check_blobs(&mut self) -> Result<(), Error> {
        if self.blobs.failure.get_mut().is_some() {
            let was_stale = std::mem::replace(&mut self.is_stale, true);
            self.blobs.check_reachable()?;
            if !was_stale && self.unseen()?.is_none() {
                return Err(journal::Error::Conflict.into());
            }
            (self.is_stale, *self.blobs.failure.get_mut()) = (was_stale, None);
        }
        Ok(())
    }
}

impl Blobs {
    pub(super) fn check_reachable(&self) -> Result<(), journal::Error> {
        self.failure.lock().clone().filter(|it| !matches!(it, journal::Error::Unreadable(_))).map_or(Ok(()), Err)
    }
}

impl Memory {
    pub fn is_shared(&self) -> bool {
        self.journal.is_shared()
    }

    pub fn store_problem(&self) -> Option<String> {
        self.journal.problem()
    }

    /// A pod learns of an erasure when it next serves that user. So that one which never does holds nothing erased
    /// for longer than `delay`, it lets go of the users that it has not served lately.
    pub async fn drop_idle_users(self: Arc<Self>, delay: Duration) {
        let period = (delay / 3).max(SHORTEST_IDLE);
        while self.is_shared() {
            sleep(period).await;
            block_in_place(|| self.cache.drop_unchecked(2 * period));
        }
    }

    /// Does `work` unless another pod has the duty, and then keeps the duty for `afterwards`.
    pub(super) async fn on_duty(
        &self,
        key: &UserKey,
        duty: Duty,
        afterwards: Duration,
        work: impl Future<Output = Result<(), Error>>,
    ) -> Result<bool, Error> {
        let claim = |period| block_in_place(|| self.journal.claim(key, duty, period));
        if !claim(CLAIM)? {
            return Ok(false);
        }
        let keep = async {
            loop {
                sleep(CLAIM / 3).await;
                // Losing it costs a second pod the same work, and nothing else.
                let _ = claim(CLAIM);
            }
        };
        let result = tokio::select! { result = work => result, never = keep => never };
        claim(afterwards)?;
        result.map(|()| true)
    }

    /// A few passages are not worth the two writes that a claim takes.
    pub(super) async fn index_once(&self, lease: &Lease) -> Result<(), Error> {
        while self.is_shared()
            && self.embedder.is_on()
            && self.locked(lease, User::borrow_vectors).await?? > EMBEDDING_BATCH
        {
            if self.on_duty(&lease.key, Duty::Embed, Duration::ZERO, self.clear_backlog(lease)).await? {
                return Ok(());
            }
            sleep(CLAIM_POLL).await;
        }
        self.clear_backlog(lease).await
    }

    /// Waits for another pod that is asking the model about this user, whose answers then leave less to ask.
    pub(super) async fn ask_model(&self, lease: &Lease) -> Result<(), Error> {
        let has_questions = |user: &mut User| self.has_questions(user);
        let ask = async || self.write_summaries(lease).await.and(self.extract_facts(lease).await);
        while self.locked(lease, has_questions).await?
            && !self.on_duty(&lease.key, Duty::AskModel, Duration::ZERO, ask()).await?
        {
            sleep(CLAIM_POLL).await;
        }
        Ok(())
    }
}
