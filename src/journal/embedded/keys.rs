//! The layout of the one tree.
//!
//! ```text
//! r <user> <revision> <chunk>    a record
//! b <user> <digest> <chunk>      a blob
//! o b <user> <digest>            marks a blob that no record names yet
//! p                              set while erased bytes are still in the files
//! ```
//!
//! `<user>` is the tenant and the user, each behind its length. Numbers are big-endian, so keys sort by them.

use std::ops::Range;

use sled::IVec;

use super::writer::Change;
use crate::{journal::UserKey, session::Revision, text::Digest};

pub const PURGE_DUE: &[u8] = b"p";
pub const ORPHAN_MARKS: &[u8] = b"o";

/// sled moves a page over 128 KB to a file that it never syncs. A page has up to 17 values, so these stay far below.
const CHUNK_BYTES: usize = 4096;

pub struct Keys(Vec<u8>);

impl Keys {
    pub fn of(key: &UserKey) -> Self {
        let prefixed = |name: &String| [&(name.len() as u16).to_be_bytes(), name.as_bytes()].concat();
        Self([&key.tenant, &key.user].map(prefixed).concat())
    }

    /// The prefix of a record's chunks.
    pub fn record(&self, revision: Revision) -> Vec<u8> {
        [b"r", &self.0[..], &revision.0.to_be_bytes()].concat()
    }

    pub fn records_after(&self, revision: Revision) -> Range<Vec<u8>> {
        self.record(revision.next())..self.record(Revision(u64::MAX))
    }

    /// The prefix of a blob's chunks.
    pub fn blob(&self, digest: Digest) -> Vec<u8> {
        [b"b", &self.0[..], digest.as_ref()].concat()
    }
}

pub fn orphan_mark(blob: &[u8]) -> IVec {
    [ORPHAN_MARKS, blob].concat().into()
}

pub fn chunks(prefix: Vec<u8>, value: &[u8]) -> impl Iterator<Item = Change> {
    let key = move |number: u32| [&prefix[..], &number.to_be_bytes()].concat().into();
    value.chunks(CHUNK_BYTES).zip(0..).map(move |(chunk, number)| (key(number), Some(chunk.into())))
}

/// The revision in the key of a record's chunk.
pub fn revision_in(key: &[u8]) -> Revision {
    let revision = key.split_last_chunk::<4>().and_then(|(prefix, _)| prefix.last_chunk());
    Revision(revision.map_or(0, |bytes| u64::from_be_bytes(*bytes)))
}
