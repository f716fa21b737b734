//! Finds the dates that a text mentions, in English and Chinese.
//!
//! Every stored passage is read at load, so most words cost one look into a small table. Only a run of date words
//! reaches the grammar.

mod chinese;
mod english;
mod lexicon;
mod numbers;
mod ranges;
#[cfg(test)]
mod tests;
mod when;

use std::ops::Range;

pub use when::{Days, When};

use super::cues::dates::Cue;

/// A date in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The words that name it, without a preposition before them.
    pub bytes: Range<usize>,
    pub when: When,
}

/// What a rule made of the first cues that it was given, and the cues that it left.
type Parsed<'a, T> = Option<(T, &'a [Cue])>;

/// In order, and never overlapping.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    lexicon::for_each_run(text, |cues, places| {
        let mut at = 0;
        while at < cues.len() {
            let (before, ahead) = cues.split_at(at);
            let Some((when, rest)) = ranges::range(before, ahead).or_else(|| single(before, ahead)) else {
                at += 1;
                continue;
            };
            let end = cues.len() - rest.len();
            if before.last() != Some(&Cue::Every) && when.exists() {
                found.push(Mention { bytes: places[at].start..places[end - 1].end, when });
            }
            at = end;
        }
    });
    found
}

fn single<'a>(before: &[Cue], cues: &'a [Cue]) -> Parsed<'a, When> {
    chinese::date(before, cues).or_else(|| english::date(before, cues))
}
