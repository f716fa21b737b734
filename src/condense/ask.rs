//! What a query wants of a tool's output: strings to look for, and wishes such as "the cheapest".

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;
use itertools::Itertools;
use regex::Regex;

use crate::text::{
    self, Lexicon, bits,
    cues::condense::{COLUMN_HINTS, GLOSSARY, WISHES, Wish},
};

/// One bit each.
const MAX_NEEDLES: usize = u64::BITS as usize;
const ASIDE_BYTES: usize = 24;
const QUERY_BYTES: usize = 2_000;

/// The set of a query's needles that a text holds.
pub type Found = u64;

#[derive(Debug)]
struct Needle {
    text: String,
    /// A stem also matches longer words.
    is_stem: bool,
    weight: f32,
    /// Whether a text that lacks it is the worse for that. A phrase only adds to its words.
    is_expected: bool,
}

#[derive(Debug)]
pub struct Ask {
    /// In lower case.
    pub text: String,
    pub wishes: Vec<(Wish, Range<usize>)>,
    /// Parts of the names of the columns that its words mean.
    pub column_hints: Vec<&'static str>,
    needles: Vec<Needle>,
    finder: Option<AhoCorasick>,
}

impl Ask {
    pub fn new(query: &str) -> Self {
        static CUES: LazyLock<Lexicon<Wish>> = LazyLock::new(|| Lexicon::new(WISHES));
        static HINTS: LazyLock<Lexicon<&str>> =
            LazyLock::new(|| Lexicon::new(&COLUMN_HINTS.iter().map(|&(words, names)| (names, words)).collect_vec()));
        let mut text = text::clip(query, QUERY_BYTES).to_lowercase();
        let translations =
            GLOSSARY.split('|').filter_map(|entry| entry.split_once(' ')).filter(|(chinese, _)| text.contains(chinese));
        text += &translations.map(|(_, english)| format!(" {english};")).join("");
        // A range is two comparisons.
        static RANGE: LazyLock<Regex> = LazyLock::new(|| {
            super::pattern(r"between [$€£¥]?(\d[^ ]*) and [$€£¥]?(\d[\w.,-]*\w|\d)|([\d.-]+)元?[到至]([\d.-]+)元?之间")
        });
        let text = RANGE.replace_all(&text, " at least $1$3 , at most $2$4 ").into_owned();
        let is_inside_a_name = |at: &Range<usize>| {
            text[..at.start].ends_with(['_', '-', '.', '/']) || text[at.end..].starts_with(['_', '-', '/'])
        };
        let wishes = CUES.find(&text).filter(|(_, at)| !is_inside_a_name(at)).collect_vec();
        let unsearched = wishes.iter().filter(|(wish, _)| {
            matches!(wish, Wish::Filler | Wish::Definition | Wish::Trouble | Wish::Most | Wish::Least)
        });
        let mut needles = needles(&text::blanked(&text, unsearched.map(|(_, at)| at.clone())));
        // What the query sets aside is still looked for, so that rows can be told by it, but attracts nothing.
        for (_, said) in wishes.iter().filter(|(wish, _)| *wish == Wish::Aside) {
            let aside = text[said.end..]
                .split([',', '，', ';', '?'])
                .next()
                .map_or("", |clause| text::clip(clause, ASIDE_BYTES));
            needles.iter_mut().filter(|needle| aside.contains(&needle.text)).for_each(|needle| needle.weight = 0.0);
        }
        let finder =
            AhoCorasick::builder().ascii_case_insensitive(true).build(needles.iter().map(|needle| &needle.text));
        let column_hints = HINTS.find(&text).flat_map(|(names, _)| names.split('|')).unique().collect();
        Self { finder: finder.ok().filter(|_| !needles.is_empty()), text, wishes, column_hints, needles }
    }

    pub fn wishes(&self, wish: Wish) -> bool {
        self.wishes.iter().any(|(own, _)| *own == wish)
    }

    /// Each needle in `text`, with where it starts.
    pub fn occurrences(&self, text: &str) -> impl Iterator<Item = (usize, Found)> {
        let bytes = text.as_bytes();
        let is_edge = move |at: usize| {
            let (Some(before), Some(after)) = (at.checked_sub(1).map(|at| bytes[at]), bytes.get(at)) else {
                return true;
            };
            let is_hump = before.is_ascii_lowercase() && after.is_ascii_uppercase();
            is_hump || !before.is_ascii_alphanumeric() || !after.is_ascii_alphanumeric()
        };
        let found = self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text));
        let is_whole = move |it: &aho_corasick::Match| {
            let needle = &self.needles[it.pattern().as_usize()];
            // 22 is neither in 3.22 nor in 22.5, and `call_soon` is not `call_soon_threadsafe`.
            let runs_on = |next: Option<&[u8]>| match next {
                Some([b'.', digit] | [digit, b'.']) => {
                    digit.is_ascii_digit() && needle.text.bytes().all(|byte| byte.is_ascii_digit())
                }
                Some([b'_', _] | [_, b'_']) => needle.text.contains('_'),
                _ => false,
            };
            let before = it
                .start()
                .checked_sub(2)
                .and_then(|at| bytes.get(at..it.start()))
                .filter(|pair| b"._".contains(&pair[1]));
            let after = bytes.get(it.end()..it.end() + 2).filter(|pair| b"._".contains(&pair[0]));
            is_edge(it.start()) && (needle.is_stem || is_edge(it.end())) && !runs_on(before) && !runs_on(after)
        };
        found.filter(is_whole).map(|it| (it.start(), 1 << it.pattern().as_usize()))
    }

    pub fn find(&self, text: &str) -> Found {
        self.occurrences(text).fold(0, |all, (_, found)| all | found)
    }

    /// Weighs each needle by how few of the units have it.
    pub fn weigh(&self, units: &[Found]) -> Scale {
        let mut having = vec![0_u32; self.needles.len()];
        units.iter().flat_map(|&found| bits(found)).for_each(|needle| having[needle] += 1);
        let rarity = |having: u32| ((units.len() as f32 + 2.0) / (having.max(1) as f32 + 0.5)).ln();
        let weights =
            self.needles.iter().zip(having).map(|(needle, having)| needle.weight * rarity(having)).collect_vec();
        let expected =
            self.needles.iter().zip(&weights).filter(|(needle, _)| needle.is_expected).map(|(_, weight)| weight).sum();
        Scale { weights, expected }
    }
}

pub struct Scale {
    weights: Vec<f32>,
    expected: f32,
}

impl Scale {
    pub fn of(&self, found: Found) -> f32 {
        bits(found).map(|needle| self.weights[needle]).sum()
    }

    /// How much of the query a match of this weight answers, from 0 to 1.
    pub fn confidence(&self, weight: f32) -> f32 {
        (weight / self.expected.max(0.01)).min(1.0)
    }
}

/// The most telling first: names and ids, then words, then phrases.
fn needles(query: &str) -> Vec<Needle> {
    let needle = |text: &str, is_stem, weight, is_expected| Needle { text: text.into(), is_stem, weight, is_expected };
    let is_spaced = |c: char| c.is_alphanumeric() && !text::is_unspaced(c);
    let names = query
        .split(|c: char| !(is_spaced(c) || "_-./:@+".contains(c)))
        .map(|name| name.trim_end_matches(['.', ':', '-']))
        .collect_vec();
    let compounds = names
        .iter()
        .filter(|name| name.contains(is_spaced) && !name.chars().all(is_spaced))
        .map(|name| needle(name, false, 1.5, false));
    let words =
        query.split(|c: char| !is_spaced(c)).filter(|word| !word.is_empty() && !text::is_stop_word(word)).map(|word| {
            let stem = text::stem_prefix(word);
            let is_stem = stem.len() > 3 && stem.bytes().all(|byte| byte.is_ascii_alphabetic());
            needle(if is_stem { stem } else { word }, is_stem, 1.0, true)
        });
    let runs = query.split(|c: char| !text::is_unspaced(c));
    let pairs = runs.clone().flat_map(|run| {
        run.char_indices().tuple_windows().map(move |((start, _), (at, last))| &run[start..at + last.len_utf8()])
    });
    let alone = runs.filter(|run| run.chars().count() == 1 && !text::is_stop_word(run));
    let unspaced = pairs
        .filter(|pair| !pair.split_inclusive(|_| true).all(text::is_stop_word))
        .chain(alone)
        .map(|pair| needle(pair, false, 0.6, true));
    let phrases = names
        .iter()
        .tuple_windows()
        .filter(|(a, b)| ![a, b].iter().any(|word| word.is_empty() || text::is_stop_word(word)));
    let phrases = phrases.map(|(a, b)| needle(&format!("{a} {b}"), false, 0.7, false));
    let as_written = query.split(|c: char| !is_spaced(c)).filter(|word| word.len() > 4 && !text::is_stop_word(word));
    let phrases = phrases.chain(as_written.map(|word| needle(word, false, 0.3, false)));
    let (ids, words): (Vec<_>, Vec<_>) = words.partition(|word| word.text.contains(|c: char| c.is_ascii_digit()));
    compounds
        .chain(ids)
        .chain(unspaced)
        .chain(words)
        .chain(phrases)
        .unique_by(|needle| needle.text.clone())
        .take(MAX_NEEDLES)
        .collect()
}
