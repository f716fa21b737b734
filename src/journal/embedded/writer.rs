//! The one thread that writes. Commits that arrive together share one fsync; sled's own `flush_async` deadlocks
//! under concurrency.

use std::{
    io,
    ops::Range,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use sled::IVec;
use tokio_util::sync::CancellationToken;

use super::{
    Settings,
    directory::{Directory, Store},
    keys::PURGE_DUE,
    purge::Purge,
};
use crate::journal::Error;

const MAX_GROUP: usize = 256;
/// sled's flush can hang for good after an I/O error that only its own threads saw.
const STALLED_AFTER: Duration = Duration::from_secs(120);
/// sled rewrites a page several times as it fills.
const WRITE_AMPLIFICATION: u64 = 4;
/// How soon a purge that found too little free space is tried again.
const PURGE_RETRY: Duration = Duration::from_secs(60);

/// A key, and its new value or none to delete it.
pub type Change = (IVec, Option<IVec>);

/// How much free space a write must leave. A full disk hangs sled, so writes stop short of it.
#[derive(Clone, Copy, Default)]
pub enum Floor {
    #[default]
    Full,
    /// For an erasure, which is how space comes back.
    Lowered,
    /// For a sweep, which cannot be refused.
    None,
}

#[derive(Default)]
pub struct Write {
    pub changes: Vec<Change>,
    /// Keys that another writer would have taken.
    pub must_be_empty: Option<Range<Vec<u8>>>,
    pub sync: bool,
    pub floor: Floor,
}

type Job = (Write, SyncSender<Result<(), Error>>);

pub struct Writer {
    /// Unbounded, but each sender waits for its answer, so it holds one job for each blocked thread at most.
    running: Option<(Sender<Job>, JoinHandle<()>)>,
    failed: CancellationToken,
}

impl Writer {
    pub fn start(
        directory: Arc<Directory>,
        store: Arc<RwLock<Store>>,
        settings: Settings,
        failed: CancellationToken,
    ) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let (mut worker, on_failure) =
            (Worker { directory, store, settings, purge: None, purge_at: None }, failed.clone());
        let thread = std::thread::Builder::new().name("journal".into()).spawn(move || {
            let fail_unless_disarmed = on_failure.drop_guard();
            match worker.run(&queue) {
                Ok(()) => drop(fail_unless_disarmed.disarm()),
                Err(error) => {
                    tracing::error!(%error, "a write to the data directory failed");
                    // Dropping the store would flush it, which may never return.
                    std::mem::forget(worker);
                }
            }
        })?;
        Ok(Self { running: Some((jobs, thread)), failed })
    }

    pub fn fail(&self) {
        self.failed.cancel();
    }

    pub fn write(&self, write: Write) -> Result<(), Error> {
        let (answer, answered) = mpsc::sync_channel(1);
        let sent = self.running.as_ref().and_then(|(jobs, _)| jobs.send((write, answer)).ok());
        sent.and_then(|()| answered.recv_timeout(STALLED_AFTER).ok()).unwrap_or_else(|| {
            self.fail();
            Err(Error::Failed("a write did not complete".into()))
        })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take().filter(|_| !self.failed.is_cancelled()) {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

struct Worker {
    directory: Arc<Directory>,
    store: Arc<RwLock<Store>>,
    settings: Settings,
    purge: Option<Purge>,
    purge_at: Option<Instant>,
}

impl Worker {
    fn run(&mut self, queue: &Receiver<Job>) -> sled::Result<()> {
        loop {
            if self.purge_at.is_none() && self.store.read().db.contains_key(PURGE_DUE)? {
                self.purge_at = Instant::now().checked_add(self.settings.purge_delay);
            }
            match queue.recv_timeout(self.purge_at.map_or(Duration::MAX, |at| at.duration_since(Instant::now()))) {
                Ok(first) => self.commit([first].into_iter().chain(queue.try_iter()).take(MAX_GROUP))?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if self.purge_at.is_some_and(|at| at <= Instant::now()) {
                self.advance_purge()?;
            }
        }
    }

    fn commit(&self, group: impl Iterator<Item = Job>) -> sled::Result<()> {
        let store = self.store.read();
        let mut free = self.directory.free_bytes()?;
        let mut waiting = Vec::new();
        for (write, answer) in group {
            let outcome = self.apply(&store, &write, &mut free)?;
            if outcome.is_ok() && write.sync {
                waiting.push(answer);
            } else {
                let _ = answer.send(outcome);
            }
        }
        if !waiting.is_empty() {
            store.sync()?;
        }
        for answer in waiting {
            let _ = answer.send(Ok(()));
        }
        Ok(())
    }

    /// The outer error is sled's and fatal. The inner one refuses this write alone.
    fn apply(&self, store: &Store, write: &Write, free: &mut u64) -> sled::Result<Result<(), Error>> {
        let bytes: usize =
            write.changes.iter().map(|(key, value)| key.len() + value.as_ref().map_or(0, |it| it.len())).sum();
        let size = bytes as u64 * WRITE_AMPLIFICATION;
        let needed = match write.floor {
            Floor::Full => size.saturating_add(self.settings.min_free_bytes),
            Floor::Lowered => size + self.settings.min_free_bytes / 4,
            Floor::None => 0,
        };
        if *free < needed {
            return Ok(Err(Error::DiskFull { free: *free, needed }));
        }
        *free = free.saturating_sub(size);
        if let Some(keys) = write.must_be_empty.clone()
            && store.db.range(keys).next().transpose()?.is_some()
        {
            return Ok(Err(Error::Conflict));
        }
        for store in [store].into_iter().chain(self.purge.as_ref().map(|purge| &purge.target)) {
            let mut batch = sled::Batch::default();
            for (key, value) in &write.changes {
                match value {
                    Some(value) => batch.insert(key, value),
                    None => batch.remove(key),
                }
            }
            store.db.apply_batch(batch)?;
        }
        Ok(Ok(()))
    }

    fn advance_purge(&mut self) -> sled::Result<()> {
        if self.directory.free_bytes()? < self.settings.min_free_bytes / 2 {
            tracing::warn!("too little free space to purge erased data; trying again later");
            self.purge_at = Some(Instant::now() + PURGE_RETRY);
            return Ok(self.purge.take().map_or(Ok(()), |purge| self.directory.discard(purge.target))?);
        }
        let begin = || self.directory.begin_after(&self.store.read()).map(Purge::new);
        let mut purge = self.purge.take().map_or_else(begin, Ok)?;
        if !purge.copy_slice(&self.store.read())? {
            self.purge = Some(purge);
            return Ok(());
        }
        self.directory.finish(&purge.target)?;
        let old = std::mem::replace(&mut *self.store.write(), purge.target);
        self.directory.discard(old)?;
        self.purge_at = None;
        tracing::info!("purged erased data from the data directory");
        Ok(())
    }
}
