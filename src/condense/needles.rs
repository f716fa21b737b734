//! The strings of a query that are looked for in an output.

use std::ops::Range;

use itertools::Itertools;

use crate::text::{is_stop_word, is_unspaced, stem_prefix};

/// The set of a query's needles that a text holds, with one bit for each.
pub type Found = u64;

#[derive(Debug)]
pub struct Needle {
    pub text: String,
    /// A stem also matches longer words.
    is_stem: bool,
    pub weight: f32,
    /// Whether a text that lacks it is the worse for that. A phrase only adds to its words.
    pub is_expected: bool,
}

impl Needle {
    fn expected(text: &str, weight: f32) -> Self {
        Self { text: text.into(), is_stem: false, weight, is_expected: true }
    }

    fn extra(text: &str, weight: f32) -> Self {
        Self { is_expected: false, ..Self::expected(text, weight) }
    }

    fn word(word: &str) -> Self {
        let stem = stem_prefix(word);
        let is_stem = stem.len() > 3 && stem.bytes().all(|byte| byte.is_ascii_alphabetic());
        Self { is_stem, ..Self::expected(if is_stem { stem } else { word }, 1.0) }
    }

    /// Whether its occurrence at these bytes is no part of a longer word, name or number.
    pub fn is_whole_at(&self, text: &[u8], bytes: Range<usize>) -> bool {
        // 22 is neither in 3.22 nor in 22.5, and `call_soon` is not `call_soon_threadsafe`.
        let runs_on = |mark: u8, beyond: u8| match mark {
            b'.' => beyond.is_ascii_digit() && self.text.bytes().all(|byte| byte.is_ascii_digit()),
            b'_' => self.text.contains('_'),
            _ => false,
        };
        is_edge(text, bytes.start)
            && (self.is_stem || is_edge(text, bytes.end))
            && !matches!(text[..bytes.start], [.., beyond, mark] if runs_on(mark, beyond))
            && !matches!(text[bytes.end..], [mark, beyond, ..] if runs_on(mark, beyond))
    }
}

/// Whether a word begins or ends there, be it at a hump of camel case.
fn is_edge(text: &[u8], at: usize) -> bool {
    let ([.., before], [after, ..]) = text.split_at(at) else { return true };
    let is_hump = before.is_ascii_lowercase() && after.is_ascii_uppercase();
    is_hump || !before.is_ascii_alphanumeric() || !after.is_ascii_alphanumeric()
}

/// The most telling first: names and ids, then words, then phrases.
pub fn needles(query: &str) -> Vec<Needle> {
    let is_spaced = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let is_telling = |word: &str| !word.is_empty() && !is_stop_word(word);
    let names = query.split(|c: char| !(is_spaced(c) || "_-./:@+".contains(c)));
    let names = names.map(|name| name.trim_end_matches(['.', ':', '-']));
    let words = query.split(|c: char| !is_spaced(c)).filter(|word| is_telling(word));

    let compounds = names.clone().filter(|name| name.contains(is_spaced) && !name.chars().all(is_spaced));
    let (ids, stems): (Vec<_>, Vec<_>) =
        words.clone().map(Needle::word).partition(|word| word.text.contains(|c: char| c.is_ascii_digit()));
    let phrases = names.tuple_windows().filter(|(a, b)| is_telling(a) && is_telling(b));
    compounds
        .map(|name| Needle::extra(name, 1.5))
        .chain(ids)
        .chain(unspaced_words(query).map(|word| Needle::expected(word, 0.6)))
        .chain(stems)
        .chain(phrases.map(|(a, b)| Needle::extra(&format!("{a} {b}"), 0.7)))
        .chain(words.filter(|word| word.len() > 4).map(|as_written| Needle::extra(as_written, 0.3)))
        .unique_by(|needle| needle.text.clone())
        .take(Found::BITS as usize)
        .collect()
}

/// Of a script without spaces: each pair of characters, and each character that stands alone.
fn unspaced_words(query: &str) -> impl Iterator<Item = &str> {
    let runs = query.split(|c: char| !is_unspaced(c));
    let pairs = runs.clone().flat_map(|run| {
        run.char_indices().tuple_windows().map(move |((start, _), (at, last))| &run[start..at + last.len_utf8()])
    });
    let alone = runs.filter(|run| run.chars().count() == 1);
    pairs.chain(alone).filter(|word| !word.split_inclusive(|_| true).all(is_stop_word))
}
