//! Remembers what a slow function made of a short text. Words repeat, so most calls become one memory read.

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const SLOTS: usize = 1 << 18;

/// A lock-free table of fixed size. A slot packs a hash above a result of `BITS` bits, so it holds no user's text.
pub struct Memo<const BITS: u32> {
    slots: Box<[AtomicU64]>,
    hasher: foldhash::quality::RandomState,
}

impl<const BITS: u32> Default for Memo<BITS> {
    fn default() -> Self {
        Self { slots: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(), hasher: Default::default() }
    }
}

impl<const BITS: u32> Memo<BITS> {
    const RESULT: u64 = (1 << BITS) - 1;

    pub fn get_or(&self, text: &str, compute: impl FnOnce() -> u32) -> u32 {
        let hash = self.hasher.hash_one(text);
        let (slot, tag) = (&self.slots[hash as usize % SLOTS], hash & !Self::RESULT);
        let packed = slot.load(Relaxed);
        if packed & !Self::RESULT == tag {
            return (packed & Self::RESULT) as u32;
        }
        let result = compute();
        debug_assert!(u64::from(result) <= Self::RESULT);
        slot.store(tag | u64::from(result), Relaxed);
        result
    }
}
