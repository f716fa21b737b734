//! The one thread that writes. Commits that arrive together share one fsync; sled's own `flush_async` deadlocks
//! under concurrency.

use std::{
    io,
    ops::Range,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use sled::IVec;
use tokio::{sync::oneshot, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    Settings,
    directory::{Directory, Store},
    keys::{PURGE_DUE, SYNCS},
    purge::Purge,
};
use crate::journal::{Error, Landing};

const MAX_GROUP: usize = 256;
/// sled's flush can hang for good after an I/O error that only its own threads saw.
const STALLED_AFTER: Duration = Duration::from_secs(30);
/// sled rewrites a page several times as it fills.
const WRITE_AMPLIFICATION: u64 = 4;
/// How soon a purge that found too little free space is tried again.
const PURGE_RETRY: Duration = Duration::from_secs(60);
/// A few of sled's segments, which one step of a purge may take.
const PURGE_ROOM: u64 = 4 << 20;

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

type Answer = Box<dyn FnOnce(Result<(), Error>) + Send>;

enum Job {
    Write(Write, Answer),
    Purge(Answer),
}

pub struct Writer {
    /// Unbounded, but each sender waits for its answer, so it holds one job for each running request at most.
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
        let (mut worker, on_failure) = (
            Worker {
                directory,
                store,
                settings,
                purge: None,
                purge_at: None,
                awaiting_next_purge: Vec::new(),
                awaiting_purge: Vec::new(),
            },
            failed.clone(),
        );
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

    /// It takes as long as the store is large, so it has no deadline.
    pub fn purge(&self) -> Result<(), Error> {
        let (answer, answered) = mpsc::sync_channel(1);
        self.send(Job::Purge(Box::new(move |outcome| drop(answer.send(outcome)))));
        answered.recv().unwrap_or_else(|_| Err(Error::Failed("a purge did not complete".into())))
    }

    pub fn write(&self, write: Write) -> Result<(), Error> {
        let (answer, answered) = mpsc::sync_channel(1);
        self.send(Job::Write(write, Box::new(move |outcome| drop(answer.send(outcome)))));
        answered.recv_timeout(STALLED_AFTER).unwrap_or_else(|_| Err(stalled(&self.failed)))
    }

    pub fn start_write(&self, write: Write) -> Landing {
        let ((answer, answered), failed) = (oneshot::channel(), self.failed.clone());
        self.send(Job::Write(write, Box::new(move |outcome| drop(answer.send(outcome)))));
        Box::pin(async move {
            timeout(STALLED_AFTER, answered).await.ok().and_then(Result::ok).unwrap_or_else(|| Err(stalled(&failed)))
        })
    }

    /// If the thread has ended, the job is dropped, which its sender sees.
    fn send(&self, job: Job) {
        if let Some((jobs, _)) = &self.running {
            let _ = jobs.send(job);
        }
    }
}

fn stalled(failed: &CancellationToken) -> Error {
    failed.cancel();
    Error::Failed("a write did not complete".into())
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
    /// A purge that is running may have copied what was erased since it began.
    awaiting_next_purge: Vec<Answer>,
    awaiting_purge: Vec<Answer>,
}

impl Worker {
    fn run(&mut self, queue: &Receiver<Job>) -> sled::Result<()> {
        loop {
            self.schedule_purge()?;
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

    fn schedule_purge(&mut self) -> sled::Result<()> {
        let is_asked_for = !self.awaiting_next_purge.is_empty() && self.purge.is_none();
        if self.purge_at.is_none() || is_asked_for {
            let delay = if is_asked_for { Duration::ZERO } else { self.settings.purge_delay };
            if self.store.read().db.contains_key(PURGE_DUE)? {
                self.purge_at = Instant::now().checked_add(delay);
            } else {
                answer_all(&mut self.awaiting_next_purge, Ok(()));
            }
        }
        Ok(())
    }

    fn commit(&mut self, group: impl Iterator<Item = Job>) -> sled::Result<()> {
        let store = self.store.read();
        let mut free = self.directory.free_bytes()?;
        let (mut writes, mut waiting) = (Vec::new(), Vec::new());
        for job in group {
            match job {
                Job::Purge(answer) => self.awaiting_next_purge.push(answer),
                Job::Write(write, answer) => match self.admit(&store, &write, &mut free)? {
                    Ok(()) => writes.push((write, answer)),
                    refusal => answer(refusal),
                },
            }
        }
        for store in self.stores(&store) {
            apply(store, writes.iter().map(|(write, _)| &write.changes[..]))?;
        }
        for (write, answer) in writes {
            if write.sync { waiting.push(answer) } else { answer(Ok(())) }
        }
        if !waiting.is_empty() {
            let syncs = store.syncs()? + 1;
            for store in self.stores(&store) {
                store.db.insert(SYNCS, &syncs.to_be_bytes())?;
            }
            store.sync()?;
            self.directory.note_syncs(syncs)?;
        }
        answer_all(&mut waiting, Ok(()));
        Ok(())
    }

    /// During a purge, every change goes to the next generation too.
    fn stores<'a>(&'a self, current: &'a Store) -> impl Iterator<Item = &'a Store> {
        [current].into_iter().chain(self.purge.as_ref().map(|purge| &purge.target))
    }

    /// The outer error is sled's and fatal. The inner one refuses this write alone.
    fn admit(&self, store: &Store, write: &Write, free: &mut u64) -> sled::Result<Result<(), Error>> {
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
        Ok(Ok(()))
    }

    fn advance_purge(&mut self) -> sled::Result<()> {
        if self.purge.is_none() {
            self.awaiting_purge.append(&mut self.awaiting_next_purge);
        }
        let (free, needed) = (self.directory.free_bytes()?, (self.settings.min_free_bytes / 2).max(PURGE_ROOM));
        if free < needed {
            answer_all(&mut self.awaiting_purge, Err(Error::DiskFull { free, needed }));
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
        answer_all(&mut self.awaiting_purge, Ok(()));
        tracing::info!("purged erased data from the data directory");
        Ok(())
    }
}

/// Each write is atomic. sled writes its log out before and after every batch, so they share one, and a lone insert
/// needs none. Their order does not matter, since a user's next write waits for the last.
fn apply<'a>(store: &Store, writes: impl Iterator<Item = &'a [Change]>) -> sled::Result<()> {
    let mut batch = None::<sled::Batch>;
    for changes in writes {
        if let [(key, Some(value))] = changes {
            store.db.insert(key, value)?;
            continue;
        }
        for (key, value) in changes {
            match value {
                Some(value) => batch.get_or_insert_default().insert(key, value),
                None => batch.get_or_insert_default().remove(key),
            }
        }
    }
    batch.map_or(Ok(()), |batch| store.db.apply_batch(batch))
}

fn answer_all(waiting: &mut Vec<Answer>, outcome: Result<(), Error>) {
    waiting.drain(..).for_each(|answer| answer(outcome.clone()));
}
