//! The best few of many scored ids.

use std::cmp::Ordering;

pub(super) struct Best {
    k: usize,
    found: Vec<(u32, f32)>,
    /// At least `k` are known to score this much.
    floor: f32,
}

impl Best {
    pub fn new(k: usize) -> Self {
        Self { k, found: Vec::new(), floor: f32::NEG_INFINITY }
    }

    pub fn may_take(&self, score: f32) -> bool {
        score >= self.floor
    }

    pub fn offer(&mut self, id: u32, score: f32) {
        self.found.push((id, score));
        if self.found.len() > self.k.saturating_mul(2) {
            self.floor = self.found.select_nth_unstable_by(self.k, best_first).1.1;
            self.found.truncate(self.k);
        }
    }

    pub fn into_sorted(mut self) -> Vec<(u32, f32)> {
        self.found.sort_unstable_by(best_first);
        self.found.truncate(self.k);
        self.found
    }
}

/// Ties go to the lower id, so that the order of insertion does not show.
fn best_first(a: &(u32, f32), b: &(u32, f32)) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}
