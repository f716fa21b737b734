//! Chooses among the lines of a text. A [shape](super::shapes) says what each is worth unasked and which line it
//! belongs under; the query, the packing and the marking of gaps are the same for every shape.

use std::{fmt::Write, ops::Range};

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Allowance,
    ask::{Ask, Found},
};
use crate::text::{self, Tokens, cues::condense::Wish};

/// A longer line is chosen from in pieces.
const LINE_BYTES: usize = 400;
const PIECE_BYTES: usize = 240;
const GAP: Tokens = Tokens(7);
/// Only so many of the lines above a line are shown with it.
const CONTEXT_DEPTH: usize = 4;
/// What is left of a line's worth for each like it that was chosen before, unasked and asked.
const REPEAT_UNASKED: f32 = 0.12;
const REPEAT_ASKED: f32 = 0.85;
/// What a word counts for a line when another line of its entry has it.
const IN_ENTRY: f32 = 0.85;
/// Packing ends when this many lines in a row have been too long for what is left.
const MISFITS: usize = 60;

/// One line that is not blank, or a piece of a long one.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub bytes: Range<usize>,
    /// The line that must be shown for this one to make sense: its heading, function, file or command.
    pub parent: Option<usize>,
    /// Unasked, from 0 to about 1.
    pub worth: f32,
    /// Units of one kind say much the same, so each is worth less than the one before. 0 is no kind.
    pub kind: u64,
    /// Numbers the short entry that it is a part of, which is read as a whole if any of it matches.
    pub entry: Option<usize>,
    /// Shown after it, in brackets.
    pub remark: Option<Box<str>>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub units: Vec<Unit>,
    /// Of the whole, shown first.
    pub description: String,
    /// How much of a match's relevance reaches the next line.
    pub spill: f32,
    /// Whether a gap says at which line it ends.
    pub is_numbered: bool,
    /// How well the best match answers the query, from 0 to 1.
    pub relevance: f32,
    /// Of the worst trouble that it reports.
    pub gravity: f32,
    /// The units, best first.
    order: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// One unit for each line that is not blank, all worth nothing.
    pub fn of_lines(text: &'a str) -> Self {
        let lines = text
            .split_inclusive('\n')
            .scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line.trim_end())));
        let units = lines
            .filter(|(_, line)| !line.is_empty())
            .map(|(start, line)| Unit { bytes: start..start + line.len(), ..Unit::default() });
        Self {
            text,
            units: units.collect(),
            description: String::new(),
            spill: 0.3,
            is_numbered: false,
            relevance: 0.0,
            gravity: 0.0,
            order: Vec::new(),
        }
    }

    pub fn line(&self, unit: usize) -> &'a str {
        &self.text[self.units[unit].bytes.clone()]
    }

    pub fn follows_blank(&self, unit: usize) -> bool {
        unit == 0 || self.blank_lines_before(unit) > 0
    }

    pub fn blank_lines_before(&self, unit: usize) -> usize {
        let start = unit.checked_sub(1).map_or(0, |before| self.units[before].bytes.end);
        self.text[start..self.units[unit].bytes.start].bytes().filter(|&byte| byte == b'\n').count().saturating_sub(1)
    }

    /// Makes each line belong under the nearest one above it that is indented less.
    pub fn nest_by_indentation(&mut self, indentation: impl Fn(&str) -> usize) {
        let mut open: Vec<(usize, usize)> = Vec::new();
        for at in 0..self.units.len() {
            let depth = indentation(self.line(at));
            open.truncate(open.partition_point(|&(outer, _)| outer < depth));
            self.units[at].parent = open.last().map(|&(_, parent)| parent);
            open.push((depth, at));
        }
    }

    /// Puts the units in order of their worth and their relevance to the query.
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
                let share = if at == 0 {
                    1.0
                } else if is_last {
                    0.6
                } else {
                    self.spill.powi(at.min(8))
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

    /// From 0 to 1. A line counts what the lines above it match, and a little of what its neighbours do.
    fn relevance_of_each(&mut self, ask: &Ask) -> Vec<f32> {
        let units = &self.units;
        let (mut own, mut at) = (vec![Found::default(); units.len()], 0);
        for (start, found) in ask.occurrences(self.text) {
            while at > 0 && units[at].bytes.start > start {
                at -= 1;
            }
            while units.get(at + 1).is_some_and(|next| next.bytes.start <= start) {
                at += 1;
            }
            own[at] |= found;
        }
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
        for (entry, &found) in
            units.iter().zip(&own).filter_map(|(unit, found)| unit.entry.zip(Some(found).filter(|it| **it != 0)))
        {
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

    pub fn write(&self, mut left: Allowance) -> String {
        let description = Some(&self.description).filter(|it| !it.is_empty()).map(|it| format!("[{it}]\n"));
        let mut out = description
            .filter(|line| left.cost(line) <= left.tokens.percent(30) && left.spend(line))
            .unwrap_or_default();
        if !left.tokens.spend(GAP) {
            return out;
        }
        let (mut is_kept, mut misfits) = (vec![false; self.units.len()], 0);
        for &best in &self.order {
            // The best line of all is worth having even without the lines that it belongs under.
            let is_added = self.keep(best, CONTEXT_DEPTH, &mut is_kept, &mut left)
                || (best == self.order[0] && self.keep(best, 0, &mut is_kept, &mut left));
            misfits = if is_added { 0 } else { misfits + 1 };
            if misfits == MISFITS {
                break;
            }
        }
        self.render(&is_kept, &mut out);
        out
    }

    /// Keeps a unit and `depth` of the lines that it belongs under, if they fit with the gaps that they open.
    fn keep(&self, unit: usize, depth: usize, is_kept: &mut [bool], left: &mut Allowance) -> bool {
        let gap = if self.is_numbered { GAP + Tokens(4) } else { GAP };
        let lineage = std::iter::successors(Some(unit), |&at| self.units[at].parent).take(depth + 1);
        let new = lineage.filter(|&at| !is_kept[at]).collect_vec();
        let (mut cost, mut saved) = (Tokens::ZERO, Tokens::ZERO);
        for &at in &new {
            let is_closed = |other: usize| is_kept.get(other).is_none_or(|&kept| kept);
            match (is_closed(at.wrapping_sub(1)), is_closed(at + 1)) {
                (false, false) => cost += gap,
                (true, true) => saved += gap,
                _ => {}
            }
            let remark = self.units[at].remark.as_ref().map_or(Tokens::ZERO, |it| left.cost(it) + Tokens(2));
            cost += left.cost(self.line(at)) + Tokens(1) + remark;
            is_kept[at] = true;
        }
        let fits = left.tokens + saved >= cost;
        if fits {
            left.tokens = left.tokens + saved - cost;
        } else {
            new.iter().for_each(|&at| is_kept[at] = false);
        }
        fits
    }

    fn render(&self, is_kept: &[bool], out: &mut String) {
        let (mut shown_to, mut line_number, mut last) = (0, 1, None);
        for at in is_kept.iter().positions(|&kept| kept).chain([self.units.len()]) {
            let unit = self.units.get(at);
            let skipped = &self.text[shown_to..unit.map_or(self.text.len(), |unit| unit.bytes.start)];
            let breaks = memchr::memchr_iter(b'\n', skipped.as_bytes()).count();
            line_number += breaks;
            let is_adjacent = at == last.map_or(0, |last| last + 1);
            // What is skipped of the line that was shown last, and of the line that is shown next.
            let (rest, start) =
                (skipped.split('\n').next().unwrap_or_default(), skipped.rsplit('\n').next().unwrap_or_default());
            if breaks == 0 && unit.is_some() {
                *out += if !is_adjacent {
                    " […] "
                } else if skipped.is_empty() {
                    ""
                } else {
                    " "
                };
            } else {
                if last.is_some() {
                    *out += if rest.trim().is_empty() { "\n" } else { " […]\n" };
                }
                let whole = (breaks + usize::from(last.is_none()) + usize::from(unit.is_none() && !start.is_empty()))
                    .saturating_sub(1);
                let _ = match (is_adjacent || whole == 0, self.is_numbered && unit.is_some()) {
                    (true, _) => Ok(()),
                    (false, true) => writeln!(out, "[… {whole} lines, to {}]", line_number - 1),
                    (false, false) => writeln!(out, "[… {whole} line{}]", if whole == 1 { "" } else { "s" }),
                };
                if unit.is_some() && !start.trim().is_empty() {
                    *out += "[…] ";
                }
            }
            let Some(unit) = unit else { break };
            *out += self.line(at);
            if let Some(remark) = &unit.remark {
                let _ = write!(out, " [{remark}]");
            }
            (shown_to, last) = (unit.bytes.end, Some(at));
        }
    }
}
