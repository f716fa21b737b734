//! Orders the lines of a text by their worth and their relevance to the query.

use foldhash::HashMap;
use itertools::Itertools;

use super::{Outline, Unit};
use crate::{
    condense::ask::{Ask, Found},
    text::{self, cues::condense::Wish},
};

/// A longer line is chosen from in pieces.
const LINE_BYTES: usize = 400;
const PIECE_BYTES: usize = 240;
/// What is left of a line's worth for each like it that was chosen before, unasked and asked.
const REPEAT_UNASKED: f32 = 0.12;
const REPEAT_ASKED: f32 = 0.85;
/// What a word counts for a line when another line of its entry has it.
const IN_ENTRY: f32 = 0.85;

impl Outline<'_> {
    pub fn rank(mut self, ask: &Ask) -> Self {
        self.split_long_lines();
        let relevance = self.relevance_of_each(ask);
        // The better the query is answered, the less it matters what else there is. But the other words of a question
        // about a failure only say which run is meant.
        let answered = self.relevance * if ask.wishes(Wish::Trouble) { 0.3 } else { 1.0 };
        let (asked, unasked) = (0.35 + 1.8 * answered, 1.0 - 0.4 * answered);
        let score = |at: usize, repeats: i32| {
            let unit = &self.units[at];
            let relevance = relevance[at] * (0.75 + 0.25 * (unit.worth * 10.0).min(1.0));
            let bulk = 1.0 + unit.bytes.len().saturating_sub(120) as f32 / 1_500.0;
            (unasked * unit.worth * REPEAT_UNASKED.powi(repeats) + asked * relevance * REPEAT_ASKED.powi(repeats))
                / bulk
        };
        let mut scores = (0..self.units.len()).map(|at| (score(at, 0), at)).collect_vec();
        let best_first = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        scores.sort_unstable_by(best_first);
        let mut seen = HashMap::<u64, i32>::default();
        for (own, at) in scores.iter_mut().filter(|(_, at)| self.units[*at].kind != 0) {
            let repeats = seen.entry(self.units[*at].kind).or_default();
            *own = score(*at, (*repeats).min(20));
            *repeats += 1;
        }
        scores.sort_unstable_by(best_first);
        // What is worth next to nothing is left out even if there is room, unless nothing is worth more.
        let least = scores.first().map_or(0.0, |best| best.0 * 0.002);
        self.order = scores.into_iter().take_while(|&(score, _)| score >= least).map(|(_, at)| at).collect();
        self
    }

    /// A long line says most at its two ends. Its pieces belong under its first.
    fn split_long_lines(&mut self) {
        if self.units.iter().all(|unit| unit.bytes.len() <= LINE_BYTES) {
            return;
        }
        let (mut moved, mut units) = (Vec::new(), Vec::new());
        for unit in std::mem::take(&mut self.units) {
            let (first, parent) = (units.len(), unit.parent.map(|parent| moved[parent]));
            moved.push(first);
            if unit.bytes.len() <= LINE_BYTES {
                units.push(Unit { parent, ..unit });
                continue;
            }
            let start = unit.bytes.start;
            let line = &self.text[unit.bytes.clone()];
            // Punctuation takes several times the tokens of words.
            let is_dense =
                line.bytes().take(2_000).filter(u8::is_ascii_punctuation).count() * 2 >= line.len().min(2_000) * 9 / 10;
            for (piece, at) in text::passages(line, if is_dense { PIECE_BYTES / 3 } else { PIECE_BYTES }).zip(0..) {
                let is_last = start + piece.end == unit.bytes.end;
                let share = match at {
                    0 => 1.0,
                    _ if is_last => 0.6,
                    _ => self.spill.powi(at.min(8)),
                };
                let begins = if at == 0 && piece.start < PIECE_BYTES { start } else { start + piece.start };
                units.push(Unit {
                    bytes: begins..start + piece.end,
                    parent: if at == 0 || unit.bytes.len() > 20 * LINE_BYTES { parent } else { Some(first) },
                    worth: unit.worth * share,
                    kind: if unit.kind == 0 { 0 } else { unit.kind ^ if is_last { u64::MAX } else { at as u64 } },
                    entry: unit.entry,
                    remark: unit.remark.clone().filter(|_| is_last),
                });
            }
        }
        self.units = units;
    }

    /// What each unit holds of the query.
    fn found_in_each(&self, ask: &Ask) -> Vec<Found> {
        let (mut own, mut at) = (vec![Found::default(); self.units.len()], 0);
        for (start, found) in ask.occurrences(self.text) {
            while at > 0 && self.units[at].bytes.start > start {
                at -= 1;
            }
            while self.units.get(at + 1).is_some_and(|next| next.bytes.start <= start) {
                at += 1;
            }
            own[at] |= found;
        }
        own
    }

    /// From 0 to 1. A line counts what the lines above it match, and a little of what its neighbours do.
    fn relevance_of_each(&mut self, ask: &Ask) -> Vec<f32> {
        let (units, own) = (&self.units, self.found_in_each(ask));
        let scale = ask.weigh(&own);
        // A name in a heading or a declaration says what all below it is about, the more so if it is said again there.
        let as_heading = |at: usize, above: Found| 1.25 * scale.of(own[at] & !above) + 0.5 * scale.of(own[at] & above);
        let (mut above, mut has_children) = (vec![(Found::default(), 0.0); units.len()], vec![false; units.len()]);
        for (at, parent) in units.iter().enumerate().filter_map(|(at, unit)| Some((at, unit.parent?))) {
            let (found, weight) = above[parent];
            above[at] = (found | own[parent], weight + as_heading(parent, found));
            has_children[parent] = true;
        }
        let mut entries = HashMap::<usize, Found>::default();
        let matching = units.iter().zip(&own).filter(|(_, found)| **found != 0);
        for (entry, found) in matching.filter_map(|(unit, found)| Some((unit.entry?, found))) {
            *entries.entry(entry).or_default() |= found;
        }
        let weight = |at: usize| {
            let (found, inherited) = above[at];
            let beside = [at.wrapping_sub(1), at + 1]
                .into_iter()
                .filter_map(|other| own.get(other))
                .fold(0, |all, found| all | found);
            let distance = units[at].parent.map_or(0.0, |parent| (at - parent) as f32);
            let itself = if has_children[at] { as_heading(at, found) } else { scale.of(own[at] & !found) };
            let in_entry =
                units[at].entry.and_then(|entry| entries.get(&entry)).map_or(0, |all| all & !(own[at] | found));
            IN_ENTRY * scale.of(in_entry)
                + inherited * (0.85 + 0.15 / (1.0 + distance / 20.0))
                + itself
                + self.spill * scale.of(beside & !(own[at] | found | in_entry))
        };
        let mut relevance = (0..units.len()).map(weight).collect_vec();
        let best = relevance.iter().copied().fold(0.0, f32::max);
        // Words that most lines have single out none of them.
        let telling = (best / (units.len() as f32 / 8.0 + 2.0).ln()).min(1.0).powi(2);
        relevance.iter_mut().for_each(|weight| *weight = telling * (*weight / best.max(0.01)).powi(3));
        for at in (1..units.len()).filter(|&at| units[at].parent.is_some() || self.spill < 0.5) {
            relevance[at] = relevance[at].max(relevance[at - 1] * self.spill);
        }
        for at in (1..units.len()).rev() {
            relevance[at - 1] = relevance[at - 1].max(relevance[at] * self.spill * 0.8);
        }
        self.relevance = telling * scale.confidence(best);
        relevance
    }
}
