//! Deletes the sessions that a tenant's policy no longer keeps, also for users who never come back.

use std::{sync::Arc, time::Duration};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use tokio::{task::block_in_place, time::Instant};

use super::{Error, Memory, Target, User};
use crate::{
    journal::{Duty, Record, UserKey},
    policies::{Policies, Watched},
    prompt::{Advance, Control},
    session::{Revision, SessionId},
};

/// A sweep reads every journal that can expire, so it runs ten times a period, but at least hourly.
const SWEEPS_PER_PERIOD: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(3_600);
const TICK: Duration = Duration::from_secs(1);

impl Memory {
    /// Never returns.
    pub async fn expire_sessions(self: Arc<Self>, policies: Arc<Watched<Policies>>) {
        let mut swept = None::<Instant>;
        loop {
            tokio::time::sleep(TICK).await;
            let policies = policies.current();
            let shortest = policies.all().filter_map(|(_, policy)| Some(policy.sessions.delete_after?.0)).min();
            let pause = shortest.map(|period| (period.unsigned_abs() / SWEEPS_PER_PERIOD).min(LONGEST_PAUSE));
            if let Some(pause) = pause.filter(|&pause| swept.is_none_or(|swept| swept.elapsed() >= pause)) {
                let everyone = UserKey::default();
                if let Err(error) = self.on_duty(&everyone, Duty::Expire, pause, self.sweep(&policies)).await {
                    tracing::error!(%error, "sessions could not be expired");
                }
                swept = Some(Instant::now());
            }
        }
    }

    async fn sweep(&self, policies: &Policies) -> Result<(), Error> {
        let mut after = None;
        while let Some(key) = block_in_place(|| self.journal.next_user(after.as_ref()))? {
            if let Some(period) = policies.of_tenant(&key.tenant).sessions.delete_after
                && let Err(error) = self.expire(&key, period.0).await
            {
                tracing::error!(%error, "a user's sessions could not be expired");
            }
            after = Some(key);
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    /// Most users have nothing to expire, and are read without being loaded.
    async fn expire(&self, key: &UserKey, period: SignedDuration) -> Result<(), Error> {
        let lease = self.cache.lease(key);
        let mut slot = lease.user.write().await;
        if slot.is_none() {
            self.cache.demote(key);
        }
        block_in_place(|| {
            let find = || Ok::<_, Error>(expired(&self.journal.read(key, Revision::default())?, period));
            if !find()?.is_empty() {
                // Found again, since another pod may just have gone on with one. If it does so later, the erasure fails.
                self.caught_up(&lease, &mut slot, |user: &mut User| user.erase(Target::Sessions(&find()?), None))??;
            }
            Ok(())
        })
    }
}

/// Goes by when messages were stored, so that an import of old ones is kept for the whole period.
fn expired(journal: &[(Revision, Record)], period: SignedDuration) -> Vec<SessionId> {
    let mut last_stored = HashMap::default();
    for (_, record) in journal {
        match record {
            Record::Message(message) | Record::Original(message) => {
                _ = last_stored.insert(&message.session, message.stored)
            }
            Record::Control { session, control: Control::State { time, .. } } => _ = last_stored.insert(session, *time),
            // A turn context can be all that a session holds.
            Record::Prompt(Advance { session, time: Some(time), .. }) => {
                _ = last_stored.entry(session).or_insert(*time)
            }
            _ => {}
        }
    }
    let now = Timestamp::now();
    last_stored.into_iter().filter(|&(_, time)| now.duration_since(time) >= period).map(|(id, _)| id.clone()).collect()
}
