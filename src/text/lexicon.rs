//! Finds the cue phrases of every kind in a text, in one pass.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// `C` is the kind of cue.
#[derive(Debug)]
pub struct Lexicon<C> {
    automaton: AhoCorasick,
    /// For each distinct phrase, the kinds that list it.
    kinds: Vec<Vec<C>>,
}

impl<C: Copy> Lexicon<C> {
    /// Each table is a list of lower-case phrases, separated by `|`.
    pub fn new(tables: &[(C, &str)]) -> Self {
        let mut phrases = std::collections::BTreeMap::<String, Vec<C>>::new();
        for &(kind, table) in tables {
            for phrase in table.split('|').map(str::trim) {
                let curly = phrase.contains('\'').then(|| phrase.replace('\'', "’"));
                curly
                    .into_iter()
                    .chain([phrase.to_owned()])
                    .for_each(|form| phrases.entry(form).or_default().push(kind));
            }
        }
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .match_kind(MatchKind::Standard)
            .build(phrases.keys())
            .expect("the cue tables are far below the automaton's limits");
        Self { automaton, kinds: phrases.into_values().collect() }
    }

    /// Every phrase that stands as whole words, overlapping ones included, in the order that they end.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (C, Range<usize>)> {
        let bytes = text.as_bytes();
        let splits_word = move |at: usize| {
            at > 0 && bytes.get(at - 1..=at).is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        };
        let found = self
            .automaton
            .find_overlapping_iter(text)
            .filter(move |it| !splits_word(it.start()) && !splits_word(it.end()));
        found.flat_map(|it| self.kinds[it.pattern().as_usize()].iter().map(move |&kind| (kind, it.range())))
    }
}

/// `text` with spaces in place of `ranges`, which may overlap.
pub fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut is_blank = vec![false; text.len()];
    ranges.into_iter().for_each(|range| is_blank[range].fill(true));
    text.char_indices().map(|(at, c)| if is_blank[at] { ' ' } else { c }).collect()
}
