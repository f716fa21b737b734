//! The users that are in memory, under a limit in bytes.

use std::{
    ops::Deref,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};
use strum::EnumCount;

use super::{MOST_AT_ONCE, User, background::Chore};
use crate::{journal::UserKey, telemetry::metrics};

/// What even a user with no history takes.
const SLOT_BYTES: usize = 3_000;
/// Under any limit, a user with no more than this in records is loaded beside others.
const SMALL_BYTES: usize = 1 << 20;

pub struct Slot {
    pub key: UserKey,
    /// tokio's lock is fair, which is what keeps a user's requests in order. Only a shared shelf has several readers.
    pub user: Arc<tokio::sync::RwLock<Option<User>>>,
    /// Held by whoever does that kind of background work, so that a slow model holds up no indexing.
    pub chores: [tokio::sync::Mutex<()>; Chore::COUNT],
    bytes: AtomicUsize,
    /// When it was last known to hold nothing that another pod has erased.
    checked: Mutex<Instant>,
}

pub struct Cache {
    slots: Mutex<LruCache<UserKey, Arc<Slot>>>,
    bytes: AtomicUsize,
    limit: usize,
    /// The latest user, and the latest shared shelf, to take over half the limit. They do not count against it, or
    /// they and all the others would push each other out with every request.
    outsized: Mutex<[Weak<Slot>; 2]>,
    large_load: Mutex<()>,
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        Self {
            slots: Mutex::new(LruCache::unbounded()),
            bytes: AtomicUsize::new(0),
            limit,
            outsized: Mutex::default(),
            large_load: Mutex::new(()),
        }
    }

    /// Large users are loaded one by one, so that each can push out others before the next comes. It blocks.
    pub fn turn_to_load(&self, record_bytes: usize) -> Option<MutexGuard<'_, ()>> {
        (record_bytes > (self.limit / MOST_AT_ONCE).max(SMALL_BYTES)).then(|| self.large_load.lock())
    }

    pub fn lease(self: &Arc<Self>, key: &UserKey) -> Lease {
        let new_slot = || {
            self.bytes.fetch_add(SLOT_BYTES, Relaxed);
            Arc::new(Slot {
                key: key.clone(),
                user: Arc::default(),
                chores: Default::default(),
                bytes: 0.into(),
                checked: Instant::now().into(),
            })
        };
        let slot = self.slots.lock().get_or_insert_ref(key, new_slot).clone();
        Lease { slot, evict: Evict(self.clone()) }
    }

    /// Makes it the first to go, so that a walk through all users pushes out none that is being served.
    pub fn demote(&self, key: &UserKey) {
        self.slots.lock().demote(key);
    }

    /// Also of a user whom background work has leased, and will load anew.
    pub fn drop_unchecked(&self, age: Duration) {
        let is_old = |slot: &&Arc<Slot>| slot.checked.lock().elapsed() >= age;
        let old = Vec::from_iter(self.slots.lock().iter().map(|(_, slot)| slot).filter(is_old).cloned());
        for slot in old {
            let mut user = slot.user.blocking_write();
            *user = None;
            self.bytes.fetch_sub(slot.bytes.swap(0, Relaxed), Relaxed);
        }
        metrics::cache(self.bytes.load(Relaxed));
    }

    fn is_overfull(&self) -> bool {
        let beside = || self.outsized.lock().iter().filter_map(Weak::upgrade).map(|it| it.bytes.load(Relaxed)).sum();
        self.bytes.load(Relaxed).checked_sub(self.limit).is_some_and(|excess| excess > beside())
    }

    /// Drops the least recently used until the rest fit. A leased user stays, so that no user ever has two locks.
    fn evict(&self) {
        while self.is_overfull() {
            let mut slots = self.slots.lock();
            let idle = slots.iter().rfind(|(_, slot)| Arc::strong_count(slot) == 1).map(|(key, _)| key.clone());
            let Some(slot) = idle.and_then(|key| slots.pop(&key)) else { return };
            self.bytes.fetch_sub(SLOT_BYTES + slot.bytes.load(Relaxed), Relaxed);
            // Freeing a large history takes a while, and needs no lock.
            drop(slots);
        }
    }
}

/// Keeps a user in memory.
pub struct Lease {
    slot: Arc<Slot>,
    /// After `slot`, so that the slot is free by the time this runs.
    evict: Evict,
}

struct Evict(Arc<Cache>);

impl Drop for Evict {
    fn drop(&mut self) {
        self.0.evict();
        metrics::cache(self.0.bytes.load(Relaxed));
    }
}

impl Lease {
    pub fn holders(&self) -> usize {
        Arc::strong_count(&self.slot) - 1
    }

    pub fn mark_checked(&self) {
        *self.checked.lock() = Instant::now();
    }

    pub fn weigh(&self, bytes: usize) {
        let Cache { bytes: total, limit, outsized, .. } = &*self.evict.0;
        if *limit > 0 && bytes > limit / 2 {
            outsized.lock()[usize::from(self.key.is_shelf())] = Arc::downgrade(&self.slot);
        }
        total.fetch_add(bytes, Relaxed);
        total.fetch_sub(self.slot.bytes.swap(bytes, Relaxed), Relaxed);
    }
}

impl Deref for Lease {
    type Target = Slot;

    fn deref(&self) -> &Slot {
        &self.slot
    }
}
