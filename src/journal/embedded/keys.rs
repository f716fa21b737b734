//! The layout of the one tree.
//!
//! ```text
//! r <user> <revision> <chunk>    a record
//! b <user> <digest> <chunk>      a blob
//! v <user> <revision> <span> <chunk>   a vector of that record, behind its model
//! s <user> <chunk>               the keys that a sweep must delete
//! n                              how many syncs there have been
//! p                              set while erased bytes are still in the files
//! ```
//!
//! `<user>` is the tenant and the user, each behind its length. Numbers are big-endian, so keys sort by them.

use std::ops::Range;

use itertools::Itertools;
use sled::IVec;

use super::writer::Change;
use crate::{journal::UserKey, session::Revision, text::Digest};

pub const SYNCS: &[u8] = b"n";
pub const PURGE_DUE: &[u8] = b"p";
pub const SWEEP_MARKS: &[u8] = b"s";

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

    pub fn vectors_of(&self, source: Revision) -> Vec<u8> {
        [b"v", &self.0[..], &source.0.to_be_bytes()].concat()
    }

    /// The prefix of a vector's chunks.
    pub fn vector(&self, source: Revision, span: &Range<u32>) -> Vec<u8> {
        [&self.vectors_of(source)[..], &span.start.to_be_bytes(), &span.end.to_be_bytes()].concat()
    }

    pub fn sweep_mark(&self) -> Vec<u8> {
        [SWEEP_MARKS, &self.0[..]].concat()
    }
}

pub fn records_of_users_after(user: Option<&UserKey>) -> Range<Vec<u8>> {
    user.map_or(b"r".into(), |user| Keys::of(user).record(Revision(u64::MAX)))..b"s".into()
}

/// Whose record a key names.
pub fn user_in(key: &[u8]) -> Option<UserKey> {
    let mut rest = key.get(1..)?;
    let mut name = || {
        let length = u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?);
        String::from_utf8(rest.split_off(..length.into())?.into()).ok()
    };
    Some(UserKey { tenant: name()?, user: name()? })
}

/// All the chunks of one value.
pub fn under(prefix: Vec<u8>) -> Range<Vec<u8>> {
    let end = [&prefix[..], &u32::MAX.to_be_bytes()].concat();
    prefix..end
}

pub fn chunks(prefix: Vec<u8>, value: &[u8]) -> impl Iterator<Item = Change> {
    let key = move |number: u32| [&prefix[..], &number.to_be_bytes()].concat().into();
    value.chunks(CHUNK_BYTES).zip(0..).map(move |(chunk, number)| (key(number), Some(chunk.into())))
}

/// Joins the chunks of each value, and gives it with the prefix of their keys.
pub fn joined(
    chunks: impl Iterator<Item = sled::Result<(IVec, IVec)>>,
) -> impl Iterator<Item = sled::Result<(IVec, Vec<u8>)>> {
    let prefix = |key: &IVec| key.subslice(0, key.len().saturating_sub(size_of::<u32>()));
    chunks.peekable().batching(move |chunks| {
        Some(chunks.next()?.map(|(key, first)| {
            let (own, mut value) = (prefix(&key), first.to_vec());
            while let Some(Ok((_, chunk))) =
                chunks.next_if(|next| next.as_ref().is_ok_and(|(key, _)| prefix(key) == own))
            {
                value.extend_from_slice(&chunk);
            }
            (own, value)
        }))
    })
}

/// The revision that ends the prefix of a record.
pub fn revision_in(prefix: &[u8]) -> Revision {
    Revision(prefix.last_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes)))
}

/// The source and span that end the prefix of a vector.
pub fn passage_in(prefix: &[u8]) -> Option<(Revision, Range<u32>)> {
    let (rest, end) = prefix.split_last_chunk()?;
    let (rest, start) = rest.split_last_chunk()?;
    Some((revision_in(rest), u32::from_be_bytes(*start)..u32::from_be_bytes(*end)))
}
