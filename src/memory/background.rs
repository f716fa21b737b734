//! Work that no request waits for. It runs at low priority, and holds a user's lock only to take a job and to hand in
//! the result.

use std::{sync::Arc, time::Instant};

use foldhash::HashSet;
use parking_lot::Mutex;
use strum::{EnumCount, IntoEnumIterator};
use tokio::sync::Semaphore;

use super::{Error, Memory, User, cache::Lease};
use crate::{
    journal::{self, UserKey},
    telemetry::metrics,
};

/// How many users a chore is done for at once. They stay in memory, while those who wait may be evicted.
const PLACES: usize = 32;
/// A user who finds the line full is taken up after their next request.
const LONGEST_LINE: usize = 20_000;

#[derive(Clone, Copy, strum::EnumCount, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Chore {
    AskModel,
    Index,
    Embed,
}

pub(super) type Lines = [Line; Chore::COUNT];

/// The users who wait for one chore.
pub(super) struct Line {
    waiting: Mutex<HashSet<UserKey>>,
    places: Semaphore,
}

impl Default for Line {
    fn default() -> Self {
        Self { waiting: Mutex::default(), places: Semaphore::new(PLACES) }
    }
}

impl Line {
    /// Whether the user is new in it. One whose chore is running may join, to catch what arrives just as that ends.
    fn join(&self, key: &UserKey) -> bool {
        let mut waiting = self.waiting.lock();
        waiting.len() < LONGEST_LINE && waiting.insert(key.clone())
    }
}

impl Memory {
    pub async fn wait_until_idle(&self, key: &UserKey) -> Result<(), Error> {
        for (key, chore) in Chore::iter().map(|chore| (key, chore)).chain([(&key.shared_shelf(), Chore::Embed)]) {
            let lease = self.cache.lease(key);
            self.current(&lease, |_| ()).await?;
            let _running = lease.chores[chore as usize].lock().await;
            self.carry_out(chore, &lease).await?;
        }
        Ok(())
    }

    pub(super) fn chores(&self, user: &User) -> Vec<Chore> {
        let is_due = |chore: &Chore| match chore {
            Chore::AskModel => self.has_questions(user),
            Chore::Index => !user.backlog.is_empty(),
            Chore::Embed => self.wants_vectors(user),
        };
        Chore::iter().filter(is_due).collect()
    }

    pub(super) fn has_questions(&self, user: &User) -> bool {
        !user.due.is_empty() || (self.extractor().is_some() && user.has_unread())
    }

    pub(super) fn work_in_background(self: &Arc<Self>, key: &UserKey, chores: Vec<Chore>) {
        for chore in chores.into_iter().filter(|&chore| self.lines[chore as usize].join(key)) {
            let (memory, key, asked) = (self.clone(), key.clone(), Instant::now());
            // What is due for a summary is known in memory alone, so a user who need not wait is kept there.
            let lease = (self.lines[chore as usize].places.available_permits() > 0).then(|| self.cache.lease(&key));
            tokio::spawn(async move {
                let line = &memory.lines[chore as usize];
                let _place = line.places.acquire().await;
                let lease = lease.unwrap_or_else(|| memory.cache.lease(&key));
                let _running = lease.chores[chore as usize].lock().await;
                line.waiting.lock().remove(&key);
                // Boxed, so that a task which waits is small.
                if let Err(error) = Box::pin(memory.carry_out(chore, &lease)).await {
                    tracing::warn!(%error, "background work failed");
                }
                metrics::background(chore.into(), asked.elapsed());
            });
        }
    }

    async fn carry_out(&self, chore: Chore, lease: &Lease) -> Result<(), Error> {
        match chore {
            Chore::AskModel => self.ask_model(lease).await,
            Chore::Index => self.index_outputs(lease).await,
            Chore::Embed => self.embed_once(lease).await,
        }
    }

    /// Stores what a model was paid for, though other pods keep writing.
    pub(super) async fn keep(
        &self,
        lease: &Lease,
        store: impl Fn(&mut User) -> Result<(), Error>,
    ) -> Result<(), Error> {
        loop {
            match self.current(lease, &store).await.flatten() {
                Err(Error::Journal(journal::Error::Conflict)) => {}
                result => return result,
            }
        }
    }
}
