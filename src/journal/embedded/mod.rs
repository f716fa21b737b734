//! The journal on sled, in one directory of the pod.

mod directory;
mod keys;
mod purge;
mod sweep;
mod writer;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub use directory::OpenError;
use itertools::Itertools;
use parking_lot::RwLock;
use tokio_util::sync::CancellationToken;

use self::{
    directory::{Directory, Store},
    keys::Keys,
    sweep::Sweep,
    writer::{Change, Floor, Write, Writer},
};
use super::{Commit, Error, Journal, Landing, Record, StoredVector, UserKey, record};
use crate::{
    session::{Body, Revision},
    text::Digest,
};

/// A larger change goes to the writer in slices: other users' commits pass between them, and sled, which keeps every
/// version of a page until a batch ends, stays small.
const SLICE_KEYS: usize = 256;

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
    pub fn is_at(directory: &Path) -> bool {
        directory.join(directory::FORMAT_FILE).is_file()
    }

    /// `failed` is cancelled if a write ever fails, after which sled cannot be trusted until it is reopened.
    pub fn open(settings: &Settings, failed: CancellationToken) -> Result<Self, OpenError> {
        let directory = Arc::new(Directory::lock(&settings.directory)?);
        let store = Arc::new(RwLock::new(directory.open_store()?));
        let writer = Writer::start(directory.clone(), store.clone(), settings.clone(), failed)?;
        let journal = Self { writer, store, _directory: directory };
        journal.sweep(keys::SWEEP_MARKS)?;
        Ok(journal)
    }

    fn write(&self, keys: &Keys, commit: &Commit, additions: Vec<Change>) -> Result<(), Error> {
        let condemned = commit.erases().then(|| erasures(keys, commit).mark(keys));
        // Only a commit that adds nothing but its tombstone may dig into the free space that is held back.
        let floor =
            if matches!(commit.records.first(), Some(Record::Tombstone(_))) { Floor::Lowered } else { Floor::Full };
        let finish = |mut changes: Vec<Change>, must_be_empty| {
            changes.extend(condemned.into_iter().flatten());
            self.writer.write(Write { changes, must_be_empty, sync: true, floor })
        };
        let is_staged = additions.len() > SLICE_KEYS;
        let result = if is_staged {
            self.stage(keys, commit, additions, floor).and_then(|unmark| finish(unmark, None))
        } else {
            finish(additions, Some(keys.records_after(commit.after)))
        };
        if commit.erases() || (is_staged && result.is_err()) {
            self.sweep(&keys.sweep_mark())?;
        }
        result
    }

    /// Stages `changes` in slices under a mark that says how to take them back.
    fn stage(&self, keys: &Keys, commit: &Commit, changes: Vec<Change>, floor: Floor) -> Result<Vec<Change>, Error> {
        let new_records = keys.records_after(commit.after);
        let blobs = commit.blobs.iter().map(|&(digest, _)| keys::under(keys.blob(digest)));
        let mark = Sweep::of(blobs.chain([new_records.clone()])).mark(keys);
        let unmark = mark.iter().map(|(key, _)| (key.clone(), None)).collect();
        self.writer.write(Write { changes: mark, must_be_empty: Some(new_records), sync: false, floor })?;
        for slice in &changes.into_iter().chunks(SLICE_KEYS) {
            self.writer.write(Write { changes: slice.collect(), floor, ..Write::default() })?;
        }
        Ok(unmark)
    }

    /// Carries out the sweeps that are marked under `prefix`. One that fails would leave records that must not be read.
    fn sweep(&self, prefix: &[u8]) -> Result<(), Error> {
        let write = |changes, sync| self.writer.write(Write { changes, sync, floor: Floor::None, must_be_empty: None });
        Sweep::carry_out(&self.store, prefix, write).inspect_err(|_| self.writer.fail())
    }
}

impl Journal for Embedded {
    fn read(&self, user: &UserKey, after: Revision) -> Result<Vec<(Revision, Record)>, Error> {
        let store = self.store.read();
        let decode = |joined: sled::Result<(sled::IVec, Vec<u8>)>| {
            let (prefix, bytes) = joined.map_err(unreadable)?;
            Ok((keys::revision_in(&prefix), record::decode(&bytes)?))
        };
        keys::joined(store.scan(Keys::of(user).records_after(after))).map(decode).collect()
    }

    fn next_user(&self, after: Option<&UserKey>) -> Result<Option<UserKey>, Error> {
        let found = self.store.read().db.range(keys::records_of_users_after(after)).keys().next();
        Ok(found.transpose().map_err(unreadable)?.and_then(|key| keys::user_in(&key)))
    }

    fn blob(&self, user: &UserKey, digest: Digest) -> Result<Arc<Body>, Error> {
        let found = keys::joined(self.store.read().scan(keys::under(Keys::of(user).blob(digest)))).next();
        record::decode_blob(&found.ok_or_else(|| Error::Unreadable("a blob is missing".into()))?.map_err(unreadable)?.1)
    }

    fn commit(&self, user: &UserKey, commit: &Commit) -> Result<(), Error> {
        let keys = Keys::of(user);
        self.write(&keys, commit, additions(&keys, commit))
    }

    fn start_commit(&self, user: &UserKey, commit: &Commit) -> Result<Option<Landing>, Error> {
        let keys = Keys::of(user);
        let changes = additions(&keys, commit);
        if changes.len() > SLICE_KEYS || commit.erases() {
            return self.write(&keys, commit, changes).map(|()| None);
        }
        let must_be_empty = Some(keys.records_after(commit.after));
        Ok(Some(self.writer.start_write(Write { changes, must_be_empty, sync: true, floor: Floor::Full })))
    }

    fn purge(&self) -> Result<(), Error> {
        self.writer.purge()
    }

    fn vectors(&self, user: &UserKey, model: u64, after: Revision) -> Result<Vec<StoredVector>, Error> {
        let of_model = |(prefix, value): (sled::IVec, Vec<u8>)| {
            let (source, span) = keys::passage_in(&prefix)?;
            Some(StoredVector { source, span, bytes: value.strip_prefix(&model.to_be_bytes())?.to_vec() })
        };
        let keys = Keys::of(user);
        keys::joined(self.store.read().scan(keys.vectors_of(after.next())..keys.vectors_of(Revision(u64::MAX))))
            .filter_map_ok(of_model)
            .try_collect()
            .map_err(unreadable)
    }

    fn keep_vectors(&self, user: &UserKey, model: u64, _: Revision, vectors: &[StoredVector]) -> Result<(), Error> {
        let (keys, mut changes) = (Keys::of(user), Vec::new());
        for StoredVector { source, span, bytes } in vectors {
            let prefix = keys.vector(*source, span);
            // A wider model's vector may have had more chunks.
            let stale = self.store.read().db.scan_prefix(&prefix).keys();
            changes.extend(stale.flatten().map(|key| (key, None)));
            changes.extend(keys::chunks(prefix, &[&model.to_be_bytes(), &bytes[..]].concat()));
        }
        self.writer.write(Write { changes, ..Write::default() })
    }
}

fn additions(keys: &Keys, commit: &Commit) -> Vec<Change> {
    let mut changes = Vec::new();
    for &(digest, body) in &commit.blobs {
        changes.extend(keys::chunks(keys.blob(digest), &record::encode_blob(body)));
    }
    for (revision, record) in commit.numbered() {
        changes.extend(keys::chunks(keys.record(revision), &record::encode(record)));
    }
    changes
}

fn erasures(keys: &Keys, commit: &Commit) -> Sweep {
    let records = commit.erased_records.iter().map(|&it| keys.record(it)..keys.record(it.next()));
    let sources = commit.erased_records.iter().chain(&commit.erased_vectors);
    let vectors = sources.map(|&it| keys.vectors_of(it)..keys.vectors_of(it.next()));
    let blobs = commit.erased_blobs.iter().map(|&digest| keys::under(keys.blob(digest)));
    Sweep::of(records.chain(vectors).chain(blobs))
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
    fn a_commit_that_was_refused_or_cut_short_leaves_nothing() {
        let directory = tempfile::tempdir().unwrap();
        let (journal, user) = (open(&directory), UserKey { tenant: String::new(), user: "u".into() });
        let records = &[Record::HeadMoved { session: "s".into(), head: None }];
        let mut rng = fastrand::Rng::with_seed(3);
        let [kept, lost] = ["kept", "lost"].map(|word| {
            Body::of_text(
                word.to_owned() + &std::iter::repeat_with(|| rng.alphanumeric()).take(2 << 20).collect::<String>(),
            )
        });
        let commit = |body| Commit { records, blobs: vec![(Body::digest(body), body)], ..Commit::default() };
        journal.commit(&user, &commit(&kept)).unwrap();
        assert!(matches!(journal.commit(&user, &commit(&lost)), Err(Error::Conflict)));

        let keys = Keys::of(&user);
        let blob = keys::chunks(keys.blob(lost.digest()), &record::encode_blob(&lost)).collect_vec();
        let record = keys::chunks(keys.record(Revision(2)), &record::encode(&records[0])).collect_vec();
        journal
            .stage(&keys, &Commit { after: Revision(1), ..commit(&lost) }, [blob, record].concat(), Floor::Full)
            .unwrap();
        assert!(journal.blob(&user, lost.digest()).is_ok());
        drop(journal);

        let journal = open(&directory);
        assert_eq!(journal.read(&user, Revision::default()).unwrap().len(), 1);
        assert_eq!(journal.blob(&user, kept.digest()).unwrap().text, kept.text);
        assert!(journal.blob(&user, lost.digest()).is_err());
    }
}
