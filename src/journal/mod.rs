//! Where do bytes go? Each user has one ordered journal, which is the truth; everything else is derived from it.

mod check;
mod embedded;
pub mod export;
mod mend;
mod record;

use std::{ops::Range, sync::Arc};

pub use check::check;
pub use embedded::{Embedded, Settings};
pub use mend::mend;
pub use record::{Receipt, Record, Tombstone};

use crate::{
    session::{Body, Revision},
    text::Digest,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserKey {
    pub tenant: String,
    pub user: String,
}

impl UserKey {
    /// The journal of the tenant's shared collections. No user has an empty id.
    pub fn shared_shelf(&self) -> Self {
        Self { tenant: self.tenant.clone(), user: String::new() }
    }
}

#[derive(Debug)]
pub struct StoredVector {
    pub source: Revision,
    pub span: Range<u32>,
    pub bytes: Vec<u8>,
}

/// One atomic change to a journal.
#[derive(Debug, Default)]
pub struct Commit<'a> {
    /// The newest revision that the caller knows. `records` take the revisions that follow it.
    pub after: Revision,
    pub records: &'a [Record],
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

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("another writer changed this user's memory first; try again")]
    Conflict,
    #[error("the data directory has {free} bytes free and this write needs {needed}; free some space")]
    DiskFull { free: u64, needed: u64 },
    #[error("the store has failed, and memcar must restart: {0}")]
    Failed(String),
    #[error("stored data cannot be read: {0}")]
    Unreadable(String),
}

/// Calls block. Those for one user must not overlap, except to read blobs.
pub trait Journal: Send + Sync {
    /// The records that follow `after`, in order. Erased ones leave gaps.
    fn read(&self, user: &UserKey, after: Revision) -> Result<Vec<(Revision, Record)>, Error>;

    /// Walks through all the journals, tenant by tenant, and within one from the empty user on.
    fn next_user(&self, after: Option<&UserKey>) -> Result<Option<UserKey>, Error>;

    fn blob(&self, user: &UserKey, digest: Digest) -> Result<Arc<Body>, Error>;

    /// Returns once the whole change is on stable storage.
    fn commit(&self, user: &UserKey, commit: &Commit) -> Result<(), Error>;

    /// Returns once nothing that was erased before the call is left in the store's files.
    fn purge(&self) -> Result<(), Error>;

    /// The vectors that `model` made.
    fn vectors(&self, user: &UserKey, model: u64) -> Result<Vec<StoredVector>, Error>;

    /// Each takes the place of any other model's, and is erased with its source. They can be made again, so they are
    /// not synced.
    fn keep_vectors(&self, user: &UserKey, model: u64, vectors: &[StoredVector]) -> Result<(), Error>;
}
