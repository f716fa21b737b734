//! Makes a change of any size atomic, though it is written in slices.
//!
//! A mark lists the keys that must go: those that a commit is still staging, or those that an erasure has condemned.
//! Whoever finds a mark, be it the next start after a kill, deletes its keys and then the mark.

use std::ops::Range;

use itertools::Itertools;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{
    SLICE_KEYS,
    directory::Store,
    keys::{self, Keys, PURGE_DUE},
    unreadable,
    writer::Change,
};
use crate::journal::{Error, record};

#[derive(Serialize, Deserialize)]
pub struct Sweep(Vec<(ByteBuf, ByteBuf)>);

impl Sweep {
    pub fn of(ranges: impl Iterator<Item = Range<Vec<u8>>>) -> Self {
        let merged = ranges.coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) });
        Self(merged.map(|range| (range.start.into(), range.end.into())).collect())
    }

    pub fn mark(&self, keys: &Keys) -> Vec<Change> {
        keys::chunks(keys.sweep_mark(), &record::encode(self)).collect()
    }

    /// `write` takes some changes, and whether to sync them.
    pub fn carry_out(
        store: &RwLock<Store>,
        marks: &[u8],
        write: impl Fn(Vec<Change>, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // The store is never held across a write, which may have to swap it.
        let deletions = |range: Range<Vec<u8>>| -> Result<Vec<Change>, Error> {
            store.read().db.range(range).keys().map_ok(|key| (key, None)).try_collect().map_err(unreadable)
        };
        let marks: Vec<_> = keys::joined(store.read().db.scan_prefix(marks)).try_collect().map_err(unreadable)?;
        for (mark, bytes) in marks {
            let Self(ranges) = record::decode(&bytes)?;
            let doomed = ranges.into_iter().map(|(start, end)| deletions(start.into_vec()..end.into_vec()));
            for slice in &doomed.flatten_ok().chunks(SLICE_KEYS) {
                write(slice.try_collect()?, false)?;
            }
            let mut last = deletions(keys::under(mark.to_vec()))?;
            last.push((PURGE_DUE.into(), Some(sled::IVec::default())));
            write(last, true)?;
        }
        Ok(())
    }
}
