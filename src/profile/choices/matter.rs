//! Tells what a choice is about, so that the hotel's budget is not taken for the flight's.

use std::sync::LazyLock;

use itertools::Itertools;

use super::words::{opens_with, strays};
use crate::text::{
    Lexicon, blanked,
    cues::choices::{AFTER_MATTER_ZH, MATTERS, NO_MATTER, NO_MATTER_ZH},
};

static KNOWN: LazyLock<Lexicon<&str>> = LazyLock::new(|| Lexicon::new(&MATTERS.map(|(names, _)| (name(names), names))));

fn name(names: &str) -> &str {
    names.split('|').next().unwrap_or(names)
}

/// Whether `text` begins with the name of a matter.
pub fn opens(text: &str) -> bool {
    KNOWN.find(text.trim_start()).any(|(_, bytes)| bytes.start == 0)
}

pub fn outlasts_a_chat(matter: &str) -> bool {
    MATTERS.iter().any(|&(names, is_lasting)| is_lasting && name(names) == matter)
}

/// What the `clause` of a value names, or else its sentence. Empty if neither does.
pub fn of(clause: &str, sentence: &str) -> String {
    named(clause).or_else(|| named(sentence)).unwrap_or_default()
}

pub fn without_known(text: &str) -> String {
    blanked(text, KNOWN.find(text).map(|(_, bytes)| bytes))
}

fn named(text: &str) -> Option<String> {
    KNOWN.find(text).next().map(|(name, _)| name.to_owned()).or_else(|| english(text)).or_else(|| chinese(text))
}

/// The word after an article, "for" or "on", or before "budget" or "deadline".
fn english(text: &str) -> Option<String> {
    let words = text.split([' ', ',', '.', '?', '!']).filter(|&word| word != "new").tuple_windows();
    let mut nouns = words.filter_map(|pair| match pair {
        ("a" | "an" | "the" | "my" | "our" | "for" | "on", noun) | (noun, "budget" | "deadline") => Some(noun),
        _ => None,
    });
    let is_word = |noun: &str| !noun.is_empty() && noun.bytes().all(|byte| byte.is_ascii_alphabetic());
    nouns.find(|noun| is_word(noun) && strays(noun) > 0 && !opens_with(noun, NO_MATTER)).map(str::to_owned)
}

/// What stands before 预算 or a verb of change.
fn chinese(text: &str) -> Option<String> {
    let end = AFTER_MATTER_ZH.iter().filter_map(|word| text.find(word)).min()?;
    let head = text[..end].rsplit(['，', ',']).next()?;
    let noun = NO_MATTER_ZH.split('|').fold(head.replace(' ', ""), |head, word| head.replace(word, ""));
    (2..=8).contains(&noun.chars().count()).then_some(noun)
}
