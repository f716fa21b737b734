//! Where do bytes go? Each user has one ordered journal, which is the truth; everything else is derived from it.

mod check;
mod embedded;
pub mod export;
mod mend;
pub mod postgres;
pub mod record;

use std::{ops::Range, pin::Pin, sync::Arc, time::Duration};

pub use check::check;
pub use embedded::{Embedded, Settings};
pub use mend::mend;
pub use postgres::Postgres;
pub use record::{Receipt, Record, Tombstone};

use crate::{
    session::{Body, Revision},
    text::Digest,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct UserKey {
    pub tenant: String,
    pub user: String,
}

impl UserKey {
    /// The journal of the tenant's shared collections. No user has an empty id.
    pub fn shared_shelf(&self) -> Self {
        Self { tenant: self.tenant.clone(), user: String::new() }
    }

    pub fn is_shelf(&self) -> bool {
        self.user.is_empty()
    }
}

#[derive(Debug)]
pub struct StoredVector {
    pub source: Revision,
    pub span: Range<u32>,
    pub bytes: Vec<u8>,
}

/// A random mark on a commit's records. It tells them from others of the same revisions, which a database may come
/// to hold after it has gone back to a backup or a lagging standby.
pub type Stamp = i64;

#[derive(Debug, Default)]
pub struct Since {
    pub records: Vec<(Revision, Record)>,
    /// That of the journal's newest record.
    pub stamp: Option<Stamp>,
}

/// One atomic change to a journal.
#[derive(Debug, Default)]
pub struct Commit<'a> {
    /// The newest revision that the caller knows. `records` take the revisions that follow it.
    pub after: Revision,
    pub records: &'a [Record],
    pub stamp: Stamp,
    /// For a journal that is restored with its gaps, the revision of each record.
    pub revisions: Vec<Revision>,
    /// The large bodies that `records` are the first to name.
    pub blobs: Vec<(Digest, &'a Body)>,
    pub erased_records: Vec<Revision>,
    pub erased_blobs: Vec<Digest>,
    /// Records that stay, and lose their vectors.
    pub erased_vectors: Vec<Revision>,
}

impl Commit<'_> {
    fn numbered(&self) -> impl Iterator<Item = (Revision, &Record)> {
        self.revisions.iter().copied().chain((self.after.next().0..).map(Revision)).zip(self.records)
    }

    fn erases(&self) -> bool {
        !(self.erased_records.is_empty() && self.erased_vectors.is_empty())
    }
}

/// A commit on its way to stable storage. Until it has arrived, its journal takes no other call.
pub type Landing = Pin<Box<dyn Future<Output = Result<(), Error>> + Send + Sync>>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("another writer changed this user's memory first; try again")]
    Conflict,
    #[error("the data directory has {free} bytes free and this write needs {needed}; free some space")]
    DiskFull { free: u64, needed: u64 },
    #[error("the store has failed, and memcar must restart: {0}")]
    Failed(String),
    #[error("PostgreSQL cannot be reached: {0}")]
    Away(String),
    #[error("PostgreSQL cannot serve memcar: {0}")]
    Refused(String),
    #[error("stored data cannot be read: {0}")]
    Unreadable(String),
}

/// Work that one pod does for all.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Duty {
    AskModel,
    Embed,
    Expire,
}

/// Calls block. One process's calls for one user must not overlap, except to read blobs.
pub trait Journal: Send + Sync {
    /// The records that follow `after`, in order. Erased ones leave gaps.
    fn read(&self, user: &UserKey, after: Revision) -> Result<Vec<(Revision, Record)>, Error>;

    /// Walks through all the journals, tenant by tenant, and within one from the empty user on.
    fn next_user(&self, after: Option<&UserKey>) -> Result<Option<UserKey>, Error>;

    fn blob(&self, user: &UserKey, digest: Digest) -> Result<Arc<Body>, Error>;

    /// Returns once the whole change is on stable storage.
    fn commit(&self, user: &UserKey, commit: &Commit) -> Result<(), Error>;

    /// As [`Self::commit`], but may leave the wait to the caller, who needs no thread for it.
    fn start_commit(&self, user: &UserKey, commit: &Commit) -> Result<Option<Landing>, Error> {
        self.commit(user, commit).map(|()| None)
    }

    /// Returns once nothing that was erased before the call is left in the store's files.
    fn purge(&self) -> Result<(), Error>;

    /// The vectors that `model` made of the records that follow `after`.
    fn vectors(&self, user: &UserKey, model: u64, after: Revision) -> Result<Vec<StoredVector>, Error>;

    /// Each takes the place of any other model's, and is erased with its source. They can be made again, so they are
    /// not synced, and are dropped if another pod has erased anything since `as_of`.
    fn keep_vectors(&self, user: &UserKey, model: u64, as_of: Revision, vectors: &[StoredVector]) -> Result<(), Error>;

    /// Whether other pods write to it too.
    fn is_shared(&self) -> bool {
        false
    }

    /// What other pods have written after this record, or nothing if the journal no longer has that one.
    fn since(&self, _user: &UserKey, _revision: Revision, _stamp: Option<Stamp>) -> Result<Option<Since>, Error> {
        Ok(Some(Since::default()))
    }

    /// Takes or keeps a duty for `period`, unless another pod has it. No time at all gives it up.
    fn claim(&self, _user: &UserKey, _duty: Duty, _period: Duration) -> Result<bool, Error> {
        Ok(true)
    }

    /// Why calls fail for now.
    fn problem(&self) -> Option<String> {
        None
    }
}
