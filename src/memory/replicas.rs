//! What it takes to share a journal with other pods: catching up with them, and leaving a duty to one of them.

use std::{sync::Arc, time::Duration};

use tokio::{task::block_in_place, time::sleep};

use super::{Error, Lease, Memory, User, indexing::EMBEDDING_BATCH, user::Blobs};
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

    /// Loads the vectors that other pods have made meanwhile. Returns whether over `few` are still missing.
    fn borrow_vectors(&mut self, few: usize) -> Result<bool, Error> {
        if let Some(oldest) = self.unembedded().min() {
            self.load_vectors(Revision(oldest.0 - 1))?;
        }
        Ok(self.unembedded().nth(few).is_some())
    }

    fn unembedded(&self) -> impl Iterator<Item = Revision> {
        self.corpora().flat_map(|(_, corpus)| corpus.unembedded()).map(|(source, _)| source)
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

    /// While another pod has the duty, waits for it, since its work leaves less to do. Returns whether this pod did it.
    async fn in_turn<F: Future<Output = Result<(), Error>>>(
        &self,
        lease: &Lease,
        duty: Duty,
        is_due: impl Fn(&mut User) -> Result<bool, Error>,
        work: impl Fn() -> F,
    ) -> Result<bool, Error> {
        while self.locked(lease, &is_due).await?? {
            if self.on_duty(&lease.key, duty, Duration::ZERO, work()).await? {
                return Ok(true);
            }
            sleep(CLAIM_POLL).await;
        }
        Ok(false)
    }

    /// A few passages are not worth the two writes that a claim takes.
    pub(super) async fn embed_once(&self, lease: &Lease) -> Result<(), Error> {
        let (lacks_many, work) = (|user: &mut User| user.borrow_vectors(EMBEDDING_BATCH), || self.make_vectors(lease));
        if self.is_shared() && self.embedder.is_on() && self.in_turn(lease, Duty::Embed, lacks_many, work).await? {
            return Ok(());
        }
        work().await
    }

    pub(super) async fn ask_model(&self, lease: &Lease) -> Result<(), Error> {
        let ask = || async { self.write_summaries(lease).await.and(self.extract_facts(lease).await) };
        self.in_turn(lease, Duty::AskModel, |user| Ok(self.has_questions(user)), ask).await.map(drop)
    }
}
