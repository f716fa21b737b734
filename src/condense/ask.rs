//! What a query wants of a tool's output: strings to look for, and wishes such as "the cheapest".

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, Match};
use itertools::Itertools;
use regex::Regex;

pub use super::needles::Found;
use super::needles::{Needle, needles};
use crate::text::{
    self, Lexicon, bits,
    cues::condense::{COLUMN_HINTS, GLOSSARY, WISHES, Wish},
};

const ASIDE_BYTES: usize = 24;
const QUERY_BYTES: usize = 2_000;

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
        let text = normalised(query);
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
        let found = self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text));
        let is_whole = move |it: &Match| self.needles[it.pattern().as_usize()].is_whole_at(text.as_bytes(), it.range());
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

/// In lower case, with the English for its Chinese terms, and with a range as two comparisons.
fn normalised(query: &str) -> String {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        super::pattern(r"between [$€£¥]?(\d[^ ]*) and [$€£¥]?(\d[\w.,-]*\w|\d)|([\d.-]+)元?[到至]([\d.-]+)元?之间")
    });
    let text = text::clip(query, QUERY_BYTES).to_lowercase();
    let entries = GLOSSARY.split('|').filter_map(|entry| entry.split_once(' '));
    let english = entries.filter(|(chinese, _)| text.contains(chinese)).map(|(_, it)| format!(" {it};")).join("");
    RANGE.replace_all(&(text + &english), " at least $1$3 , at most $2$4 ").into_owned()
}
