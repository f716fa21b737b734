//! Looks at the words on either side of a value. All text here is in lower case.

use std::ops::Range;

use crate::text::{
    cues::choices::{AFTER_WHOLE, BREAKS, FILLERS, GLUE, GLUE_ZH},
    is_stop_word, is_unspaced,
};

/// The part of `text` that holds `value`.
pub fn clause(text: &str, value: &Range<usize>) -> Range<usize> {
    let start = BREAKS.iter().filter_map(|it| Some(text[..value.start].rfind(it)? + it.len())).max();
    let end = BREAKS.iter().filter_map(|it| Some(value.end + text[value.end..].find(it)?)).min();
    start.unwrap_or(0)..end.unwrap_or(text.len())
}

/// How many words speak of something other than asking and arranging. Two Chinese characters count as one.
pub fn strays(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 2);
    let english = words.filter(|word| !is_stop_word(word) && !GLUE.split(' ').any(|glue| glue == *word)).count();
    if text.is_ascii() {
        return english;
    }
    let rest = GLUE_ZH
        .split('|')
        .filter(|glue| text.contains(glue))
        .fold(text.to_owned(), |rest, glue| rest.replace(glue, " "));
    english + rest.chars().filter(|&c| is_unspaced(c)).count().div_ceil(2)
}

/// `text` without the phrase of `table` that it ends in.
fn without_last<'a>(text: &'a str, table: &str) -> Option<&'a str> {
    let text = text.trim_end();
    table.split('|').find_map(|phrase| {
        text.strip_suffix(phrase)
            .filter(|rest| !phrase.is_ascii() || !rest.ends_with(|c: char| c.is_ascii_alphanumeric()))
    })
}

/// Whether `text` ends in a phrase of `table`, but for a word or two such as "on the".
pub fn ends_in(text: &str, table: &str) -> bool {
    std::iter::successors(Some(text), |text| without_last(text, FILLERS))
        .take(3)
        .any(|text| without_last(text, table).is_some())
}

pub fn opens_with(text: &str, table: &str) -> bool {
    let text = text.trim_start();
    table.split('|').any(|phrase| {
        text.strip_prefix(phrase)
            .is_some_and(|rest| !phrase.is_ascii() || !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
    })
}

/// Whether what comes before `after` stands for itself, unlike the start of "red wine" or "200 words".
pub fn stands_alone(after: &str) -> bool {
    !after.trim_start().starts_with(|c: char| c.is_alphanumeric() || "%-/".contains(c))
        || opens_with(after, AFTER_WHOLE)
}
