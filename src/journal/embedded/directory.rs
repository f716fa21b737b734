//! The data directory: its lock, its format version, and which generation of the store is current.
//!
//! ```text
//! LOCK                held for as long as the process lives
//! FORMAT              the version of everything here
//! SYNCED              how many syncs the store has had, at least
//! sled-<n>/           a generation of the store; each purge makes the next
//! sled-<n>.partial    says that generation n is unfinished
//! ```

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    ops::RangeBounds,
    os::unix::fs::{DirBuilderExt, FileExt},
    path::{Path, PathBuf},
    time::Duration,
};

use sled::IVec;

use super::keys::SYNCS;

pub const FORMAT_FILE: &str = "FORMAT";
const FORMAT: &str = "1";
const SYNCED_FILE: &str = "SYNCED";
/// Users are cached above the journal, so sled's own cache only needs to hold the pages being written.
const SLED_CACHE_BYTES: u64 = 4 << 20;
/// A lock can outlive its owner for a moment: a killed process, or sled's threads after a drop.
const LOCK_TRIES: u32 = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(25);

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it is in use by another memcar process; stop that one, or choose another --data-dir")]
    InUse,
    #[error("it has format {0:?}, and this memcar reads format {FORMAT}; upgrade memcar")]
    Format(String),
    #[error(
        "it is damaged: its last {0} synced writes are missing, deletions perhaps among them; restore a backup, or \
         delete its file {SYNCED_FILE} to go on with what is left"
    )]
    CutShort(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sled(#[from] sled::Error),
    #[error(transparent)]
    Journal(#[from] crate::journal::Error),
}

pub struct Store {
    pub db: sled::Db,
    generation: u64,
    file: File,
}

impl Store {
    pub fn syncs(&self) -> sled::Result<u64> {
        Ok(self.db.get(SYNCS)?.map_or(0, |bytes| count_in(&bytes)))
    }

    /// sled evicts pages only after every 16,000 visits or so, and a scan visits each page once. A lookup of every key
    /// brings that about eight times sooner.
    pub fn scan<K: AsRef<[u8]>>(&self, keys: impl RangeBounds<K>) -> impl Iterator<Item = sled::Result<(IVec, IVec)>> {
        self.db.range(keys).map(|entry| entry.and_then(|entry| self.db.contains_key(&entry.0).map(|_| entry)))
    }

    pub fn sync(&self) -> sled::Result<()> {
        self.db.flush()?;
        // sled's flush() does not reach the platter on Linux, so the file is synced as well.
        Ok(self.file.sync_data()?)
    }
}

pub struct Directory {
    path: PathBuf,
    synced: File,
    _lock: File,
}

impl Directory {
    pub fn lock(path: &Path) -> Result<Self, OpenError> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        let lock = File::create(path.join("LOCK"))?;
        patiently(|| lock.try_lock()).map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let synced = File::options().create(true).truncate(false).write(true).open(path.join(SYNCED_FILE))?;
        let directory = Self { path: path.into(), synced, _lock: lock };
        directory.check_format()?;
        Ok(directory)
    }

    fn check_format(&self) -> Result<(), OpenError> {
        let path = self.path.join(FORMAT_FILE);
        if !path.try_exists()? {
            let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
            writeln!(file, "{FORMAT}")?;
            file.as_file().sync_all()?;
            file.persist(&path).map_err(io::Error::from)?;
        }
        let found = fs::read_to_string(path)?;
        if found.trim() == FORMAT { Ok(()) } else { Err(OpenError::Format(found.trim().into())) }
    }

    pub fn free_bytes(&self) -> io::Result<u64> {
        fs4::available_space(&self.path)
    }

    /// sled takes damage in its log for a torn end, and drops all that follows without a word. So the count of its
    /// syncs is kept outside it too. That copy is not synced: it may lag, but never leads.
    pub fn note_syncs(&self, count: u64) -> io::Result<()> {
        self.synced.write_all_at(&count.to_be_bytes(), 0)
    }

    pub fn open_store(&self) -> Result<Store, OpenError> {
        let store = self.open_newest()?;
        let (found, noted) = (store.syncs()?, count_in(&fs::read(self.path.join(SYNCED_FILE))?));
        if found < noted { Err(OpenError::CutShort(noted - found)) } else { Ok(store) }
    }

    /// Opens the newest finished generation, and clears away what a kill left of others.
    fn open_newest(&self) -> sled::Result<Store> {
        let mut generations = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let name = entry?.file_name();
            generations.extend(name.to_str().and_then(|name| name.strip_prefix("sled-")?.parse::<u64>().ok()));
        }
        let current = generations.iter().copied().filter(|&generation| !self.partial_mark(generation).exists()).max();
        for generation in generations.into_iter().filter(|&generation| Some(generation) != current) {
            self.remove(generation)?;
        }
        let Some(generation) = current else {
            let store = self.begin(1)?;
            self.finish(&store)?;
            return Ok(store);
        };
        for entry in fs::read_dir(self.folder(generation))? {
            let path = entry?.path();
            // A snapshot that a kill or a full disk cut short would make every later open fail.
            if path.extension().is_some_and(|extension| extension == "generating") {
                fs::remove_file(path)?;
            }
        }
        self.open(generation)
    }

    /// An empty store that will replace `current` if it is ever [finished](Self::finish).
    pub fn begin_after(&self, current: &Store) -> sled::Result<Store> {
        self.begin(current.generation + 1)
    }

    fn begin(&self, generation: u64) -> sled::Result<Store> {
        File::create(self.partial_mark(generation))?;
        sync(&self.path)?;
        self.open(generation)
    }

    pub fn finish(&self, store: &Store) -> sled::Result<()> {
        store.sync()?;
        let folder = self.folder(store.generation);
        [folder.join("conf"), folder].iter().try_for_each(|path| sync(path))?;
        fs::remove_file(self.partial_mark(store.generation))?;
        Ok(sync(&self.path)?)
    }

    pub fn discard(&self, store: Store) -> io::Result<()> {
        let generation = store.generation;
        drop(store);
        self.remove(generation)
    }

    /// Leaves the generation's mark, if it has one, for whoever finishes that generation.
    fn remove(&self, generation: u64) -> io::Result<()> {
        fs::remove_dir_all(self.folder(generation))
    }

    fn open(&self, generation: u64) -> sled::Result<Store> {
        let folder = self.folder(generation);
        let db = patiently(|| sled::Config::new().path(&folder).cache_capacity(SLED_CACHE_BYTES).open())?;
        Ok(Store { db, generation, file: File::open(folder.join("db"))? })
    }

    fn folder(&self, generation: u64) -> PathBuf {
        self.path.join(format!("sled-{generation}"))
    }

    fn partial_mark(&self, generation: u64) -> PathBuf {
        self.folder(generation).with_extension("partial")
    }
}

fn count_in(bytes: &[u8]) -> u64 {
    bytes.try_into().map_or(0, u64::from_be_bytes)
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

fn patiently<T, E: std::fmt::Display>(mut take_lock: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    for _ in 1..LOCK_TRIES {
        match take_lock() {
            // sled has no variant for a held lock; only its message tells.
            Err(error) if error.to_string().contains("lock") => std::thread::sleep(LOCK_PAUSE),
            result => return result,
        }
    }
    take_lock()
}
