//! Takes erased bytes off the disk. sled leaves deleted values in its file, so the live ones are copied to a new store.
//!
//! The writer copies a slice between two commits, and applies each commit to both stores, so serving never pauses.

use std::ops::Bound;

use sled::IVec;

use super::{directory::Store, keys::PURGE_DUE};

const SLICE_BYTES: usize = 64 << 10;

pub struct Purge {
    pub target: Store,
    copied: Bound<IVec>,
}

impl Purge {
    pub fn new(target: Store) -> Self {
        Self { target, copied: Bound::Unbounded }
    }

    /// Returns whether everything has been copied.
    pub fn copy_slice(&mut self, source: &Store) -> sled::Result<bool> {
        let mut bytes = 0;
        for entry in source.scan((self.copied.clone(), Bound::Unbounded)) {
            let (key, value) = entry?;
            bytes += key.len() + value.len();
            // The target gets this mark only from an erasure made during the copy, which needs a purge of its own.
            if key != PURGE_DUE {
                self.target.db.insert(&key, value)?;
            }
            if bytes >= SLICE_BYTES {
                self.copied = Bound::Excluded(key);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
