//! The journal on sled, in one directory of the pod.

mod directory;
mod keys;
mod purge;
mod writer;

use std::{path::PathBuf, sync::Arc, time::Duration};

pub use directory::OpenError;
use itertools::Itertools;
use parking_lot::RwLock;
use tokio_util::sync::CancellationToken;

use self::{
    directory::{Directory, Store},
    keys::{Keys, PURGE_DUE},
    writer::{Change, Write, Writer},
};
use super::{Commit, Error, Journal, Record, UserKey, record};
use crate::{
    session::{Body, Revision},
    text::Digest,
};

/// A blob goes to the writer in slices of this many chunks, so that other users' commits pass between them.
const CHUNKS_PER_SLICE: usize = 64;

#[derive(Clone, Debug)]
pub struct Settings {
    pub directory: PathBuf,
    pub min_free_bytes: u64,
    /// How long after an erasure the files are rewritten without it.
    pub purge_delay: Duration,
}

pub struct Embedded {
    writer: Writer,
    /// Written only when a purge swaps in a new store.
    store: Arc<RwLock<Store>>,
    /// Last, so that the lock outlives the store.
    _directory: Arc<Directory>,
}

impl Embedded {
    /// `failed` is cancelled if a write ever fails, after which sled cannot be trusted until it is reopened.
    pub fn open(settings: &Settings, failed: CancellationToken) -> Result<Self, OpenError> {
        let directory = Arc::new(Directory::lock(&settings.directory)?);
        let store = directory.open_store()?;
        sweep_orphans(&store.db)?;
        let store = Arc::new(RwLock::new(store));
        let writer = Writer::start(directory.clone(), store.clone(), settings.clone(), failed)?;
        Ok(Self { writer, store, _directory: directory })
    }

    fn deletions(&self, prefix: Vec<u8>) -> Result<Vec<Change>, Error> {
        self.store.read().db.scan_prefix(prefix).keys().map_ok(|key| (key, None)).try_collect().map_err(unreadable)
    }
}

impl Journal for Embedded {
    fn read(&self, user: &UserKey, after: Revision) -> Result<Vec<(Revision, Record)>, Error> {
        let store = self.store.read();
        let mut chunks = store.db.range(Keys::of(user).records_after(after)).peekable();
        let (mut records, mut bytes) = (Vec::new(), Vec::new());
        while let Some(chunk) = chunks.next() {
            let (key, value) = chunk.map_err(unreadable)?;
            bytes.extend_from_slice(&value);
            let revision = keys::revision_in(&key);
            if !matches!(chunks.peek(), Some(Ok((next, _))) if keys::revision_in(next) == revision) {
                records.push((revision, record::decode(&bytes)?));
                bytes.clear();
            }
        }
        Ok(records)
    }

    fn blob(&self, user: &UserKey, digest: Digest) -> Result<Arc<Body>, Error> {
        let mut bytes = Vec::new();
        for chunk in self.store.read().db.scan_prefix(Keys::of(user).blob(digest)).values() {
            bytes.extend_from_slice(&chunk.map_err(unreadable)?);
        }
        record::decode(&bytes)
    }

    fn commit(&self, user: &UserKey, commit: &Commit) -> Result<(), Error> {
        let keys = Keys::of(user);
        let mut changes = Vec::new();
        for &(digest, body) in &commit.blobs {
            let (blob, bytes) = (keys.blob(digest), record::encode(body));
            let mark = keys::orphan_mark(&blob);
            let staged = [(mark.clone(), Some(sled::IVec::default()))].into_iter().chain(keys::chunks(blob, &bytes));
            for slice in &staged.chunks(CHUNKS_PER_SLICE) {
                self.writer.write(Write { changes: slice.collect(), must_be_empty: None })?;
            }
            changes.push((mark, None));
        }
        let mut revision = commit.after;
        for record in commit.records {
            revision = revision.next();
            changes.extend(keys::chunks(keys.record(revision), &record::encode(record)));
        }
        let erased_blobs = commit.erased_blobs.iter().map(|&digest| keys.blob(digest));
        for prefix in commit.erased_records.iter().map(|&revision| keys.record(revision)).chain(erased_blobs) {
            changes.extend(self.deletions(prefix)?);
        }
        if !commit.erased_records.is_empty() {
            changes.push((PURGE_DUE.into(), Some(sled::IVec::default())));
        }
        self.writer.write(Write { changes, must_be_empty: Some(keys.records_after(commit.after)) })
    }
}

/// Removes the blobs whose commit never came.
fn sweep_orphans(db: &sled::Db) -> sled::Result<()> {
    for mark in db.scan_prefix(keys::ORPHAN_MARKS).keys() {
        let mark = mark?;
        db.insert(PURGE_DUE, &[])?;
        for chunk in db.scan_prefix(&mark[keys::ORPHAN_MARKS.len()..]).keys() {
            db.remove(chunk?)?;
        }
        db.remove(mark)?;
    }
    Ok(())
}

fn unreadable(error: sled::Error) -> Error {
    Error::Unreadable(error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(directory: &tempfile::TempDir) -> Embedded {
        let settings = Settings { directory: directory.path().into(), min_free_bytes: 0, purge_delay: Duration::MAX };
        Embedded::open(&settings, CancellationToken::new()).unwrap()
    }

    #[test]
    fn a_commit_at_a_stale_revision_is_refused_and_its_blob_is_swept() {
        let directory = tempfile::tempdir().unwrap();
        let (journal, user) = (open(&directory), UserKey { tenant: String::new(), user: "u".into() });
        let records = &[Record::HeadMoved { session: "s".into(), head: None }];
        let [kept, orphan] = ["kept", "orphan"].map(|word| Body::of_text(word.repeat(100_000)));
        let commit = |body| Commit { records, blobs: vec![(Body::digest(body), body)], ..Commit::default() };
        journal.commit(&user, &commit(&kept)).unwrap();
        assert!(matches!(journal.commit(&user, &commit(&orphan)), Err(Error::Conflict)));
        drop(journal);

        let journal = open(&directory);
        assert_eq!(journal.read(&user, Revision::default()).unwrap().len(), 1);
        assert_eq!(journal.blob(&user, kept.digest()).unwrap().text, kept.text);
        assert!(journal.blob(&user, orphan.digest()).is_err());
    }
}
