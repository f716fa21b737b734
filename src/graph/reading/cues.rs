//! The cue words of one text, found in one pass and then looked up by position.

use std::ops::Range;

use super::cue::{Cue, LEXICON};
use crate::graph::{Kind, READ_BYTES};

/// No phrase in the tables is longer.
const LONGEST_PHRASE: usize = 24;

pub type Found = (Cue, Range<usize>);

#[derive(Debug)]
pub struct Cues<'t> {
    pub text: &'t str,
    /// In the order that they end.
    pub all: Vec<Found>,
}

impl<'t> Cues<'t> {
    /// Of the start of `text`, if that is long.
    pub fn of(text: &'t str) -> Self {
        let text = &text[..text.floor_char_boundary(READ_BYTES)];
        let mut all = Vec::with_capacity(text.len() / 4);
        LEXICON.find(text).for_each(|found| all.push(found));
        Self { text, all }
    }

    fn ending_in(&self, first: usize, last: usize) -> impl Iterator<Item = Found> {
        let from = self.all.partition_point(|(_, it)| it.end < first);
        self.all[from..].iter().take_while(move |(_, it)| it.end <= last).cloned()
    }

    pub fn within(&self, bytes: Range<usize>) -> impl Iterator<Item = Found> {
        self.ending_in(bytes.start, bytes.end).filter(move |(_, it)| it.start >= bytes.start)
    }

    /// The cues that are exactly these bytes.
    pub fn at(&self, bytes: Range<usize>) -> impl Iterator<Item = Cue> {
        self.ending_in(bytes.end, bytes.end).filter(move |(_, it)| it.start == bytes.start).map(|(cue, _)| cue)
    }

    /// The longest cue that `pick` takes and that ends at `at`, spaces aside; and where it starts.
    pub fn before<T>(&self, at: usize, pick: impl Fn(Cue) -> Option<T>) -> Option<(T, usize)> {
        let end = self.text[..at].trim_end_matches(' ').len();
        self.ending_in(end, end).filter_map(|(cue, it)| Some((pick(cue)?, it.start))).min_by_key(|it| it.1)
    }

    /// The longest cue that `pick` takes and that starts at `at`, spaces aside; and where it ends.
    pub fn after<T>(&self, at: usize, pick: impl Fn(Cue) -> Option<T>) -> Option<(T, usize)> {
        let start = self.past(at, &[' ']);
        let found = self.ending_in(start, start + LONGEST_PHRASE).filter(|(_, it)| it.start == start);
        found.filter_map(|(cue, it)| Some((pick(cue)?, it.end))).last()
    }

    /// Whether a cue that `is_wanted` ends at `at`, spaces aside.
    pub fn follows(&self, at: usize, is_wanted: impl Fn(Cue) -> bool) -> bool {
        self.before(at, |cue| is_wanted(cue).then_some(())).is_some()
    }

    /// Where one of `cues` starts, if it ends at `at`.
    pub fn back(&self, at: usize, cues: &[Cue]) -> Option<usize> {
        self.before(at, |cue| cues.contains(&cue).then_some(())).map(|it| it.1)
    }

    /// Where one of `cues` ends, if it starts at `at`.
    pub fn on(&self, at: usize, cues: &[Cue]) -> Option<usize> {
        self.after(at, |cue| cues.contains(&cue).then_some(())).map(|it| it.1)
    }

    /// The first position from `at` on that holds none of `marks`.
    pub fn past(&self, at: usize, marks: &[char]) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(marks).len()
    }

    /// The verb whose object starts at `at`, and where that verb starts.
    pub fn verb_before(&self, at: usize) -> Option<((&'static str, Kind), usize)> {
        let at = self.text[..at].trim_end_matches(['"', '“', '《', '*']).len();
        let starts = std::iter::successors(Some(at), |&at| self.back(at, &[Cue::Article]));
        starts.take(3).find_map(|at| self.before(at, Cue::verb))
    }

    /// The roles that it has a noun for, singular or plural, each once.
    pub fn roles(&self) -> Vec<&'static str> {
        let mut roles = Vec::new();
        for (cue, _) in &self.all {
            if let Cue::Role(role, _) | Cue::Plural(role, _) = *cue
                && !roles.contains(&role)
            {
                roles.push(role);
            }
        }
        roles
    }

    /// The sentence around `bytes`, with its closing mark.
    pub fn sentence(&self, bytes: &Range<usize>) -> Range<usize> {
        let ends = |&(at, mark): &(usize, &str)| {
            mark != "."
                || !self.text[at + 1..].starts_with(char::is_alphanumeric) && self.back(at, &[Cue::Title]).is_none()
        };
        let is_mark = |c| matches!(c, '\n' | '.' | '!' | '?' | '。' | '！' | '？');
        let start = self.text[..bytes.start].rmatch_indices(is_mark).find(ends);
        let end = self.text[bytes.end..].match_indices(is_mark).map(|(at, mark)| (bytes.end + at, mark)).find(ends);
        let past = |(at, mark): (usize, &str)| at + mark.len();
        start.map_or(0, past)..end.map_or(self.text.len(), past)
    }
}
