//! Finds the value of a statement, and refuses one that does not look as its form demands.

use std::ops::Range;

use crate::profile::Kind;
use crate::profile::rules::forms::{Form, Value};
use crate::profile::rules::grammar::{Cue, Scan};
use crate::text::cues::facts::{ADJECTIVE_ENDINGS, AFTER_HEADS, NOT_NAMES, YEARS};
use crate::text::{is_stop_word, is_unspaced};

const MAX_NAME_WORDS: usize = 5;
const MAX_NAME_CHARACTERS: usize = 10;
/// The length of a Chinese personal name.
const PERSON_CHARACTERS: Range<usize> = 2..5;
const AGES: Range<u8> = 5..110;
/// What may close a value and is no part of it.
const CLOSERS: [char; 5] = [' ', '.', '!', '。', '！'];

/// The value of `form`, given where its opening and closing words stand and where their clause ends.
pub fn locate(
    scan: &Scan,
    form: &Form,
    opening: &Range<usize>,
    closing: &Range<usize>,
    end: usize,
) -> Option<Range<usize>> {
    let rest = scan.word_at(closing.end).min(end)..end;
    let gap = scan.word_at(opening.end).min(closing.start)..closing.start;
    let is_promise = form.kind == Kind::Promise;
    let specific = |object: Range<usize>| (is_promise || is_specific(scan, &object)).then_some(object);
    let value = match form.value {
        Value::Object => specific(rest)?,
        Value::Predicate if is_promise => (!scan.has(Cue::Link, gap)).then_some(closing.start..end)?,
        Value::Predicate => (!scan.has(Cue::Pointing, opening.end..end)).then_some(opening.start..end)?,
        Value::Phrase => specific(phrase(scan, rest))?,
        Value::Deed => opening.start..specific(phrase(scan, rest)).filter(|object| !object.is_empty())?.end,
        Value::Name => name(scan, rest, matches!(form.attribute, "name" | "family" | "pet"))?,
        Value::Liked => specific(rest).filter(|object| !is_at_hand(&scan.text[object.clone()]))?,
        Value::Introduced => Some(phrase(scan, rest)).filter(|name| is_introduction(&scan.text[name.clone()]))?,
        Value::Figures => scan.text[rest.clone()].contains(|c: char| c.is_ascii_digit() || c == '@').then_some(rest)?,
        Value::Age => age(scan, rest)?,
        Value::Opening => ends_phrase(scan, rest).then(|| opening.clone())?,
        Value::Between => specific(gap).filter(|gap| !scan.has(Cue::Negation, gap.clone()))?,
        Value::Headed => {
            let is_one_phrase = !scan.has(Cue::Link, gap.clone()) && ends_phrase(scan, rest);
            is_one_phrase.then_some(gap.start..closing.end)?
        }
        Value::Due => {
            let task = if form.closing.is_empty() { specific(rest)? } else { closing.start..end };
            let is_due = scan.has(Cue::Later, 0..end) && !scan.has(Cue::Negation, gap);
            is_due.then(|| phrase(scan, task))?
        }
    };
    let trimmed = scan.text[value.clone()].trim_end_matches([' ', '.', '!', '。', '！', '~', '～']);
    trimmed.contains(char::is_alphanumeric).then(|| value.start..value.start + trimmed.len())
}

/// Whether `object` can be understood without the conversation.
fn is_specific(scan: &Scan, object: &Range<usize>) -> bool {
    !scan.has(Cue::Vague, object.start..object.start + 1) && !scan.has(Cue::Pointing, object.clone())
}

/// "The colour", "playing it" and 免费的 lean on something at hand, unlike "the smell of rain" and "the Beatles".
fn is_at_hand(object: &str) -> bool {
    let object = object.trim_end_matches(CLOSERS);
    let is_definite = |noun: &str| noun.starts_with(char::is_lowercase) && !noun.contains(" of ");
    object.strip_prefix("the ").is_some_and(is_definite) || object.ends_with(" it") || object.ends_with('的')
}

/// Whether the noun before `rest` is the head of its phrase, unlike "dog" in "a dog bed".
fn ends_phrase(scan: &Scan, rest: Range<usize>) -> bool {
    let words = &scan.text[rest.clone()];
    let next = words.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_possessive = words.starts_with(['\'', '’', '-']) || (words.starts_with('的') && words.chars().count() > 2);
    let goes_on = [Cue::Trailer, Cue::Link].into_iter().any(|cue| scan.has(cue, rest.start..rest.start + 1));
    !is_possessive && (goes_on || AFTER_HEADS.contains(&next))
}

/// `rest` up to the words that only date or place it.
fn phrase(scan: &Scan, rest: Range<usize>) -> Range<usize> {
    rest.start..scan.first(Cue::Trailer, rest.start + 1..rest.end).map_or(rest.end, |trailer| trailer.start)
}

/// Whether all of `words` may be a person's name.
pub fn is_name(words: &str) -> bool {
    let words = words.trim();
    if words.contains(is_unspaced) {
        let is_plain = words.chars().all(is_unspaced) && !NOT_NAMES.split('|').any(|other| words.contains(other));
        return is_plain && PERSON_CHARACTERS.contains(&words.chars().count());
    }
    words.split(' ').all(|word| word.starts_with(char::is_uppercase) && !is_stop_word(&word.to_lowercase()))
}

/// Whether `words`, after "I am", can only be a name.
fn is_introduction(words: &str) -> bool {
    let words = words.trim_end_matches([' ', '.', '!']);
    let is_adjective = || ADJECTIVE_ENDINGS.split('|').any(|ending| words.ends_with(ending));
    words.ends_with(char::is_lowercase) && is_name(words) && !is_adjective()
}

/// The proper name that `rest` begins with.
fn name(scan: &Scan, rest: Range<usize>, is_personal: bool) -> Option<Range<usize>> {
    let start = rest.start + if scan.text[rest.clone()].starts_with("the ") { "the ".len() } else { 0 };
    let phrase = phrase(scan, start..rest.end);
    let words = scan.text[phrase.clone()].trim_end_matches(CLOSERS);
    if words.starts_with(is_unspaced) {
        let fits = if is_personal { is_name(words) } else { words.chars().count() <= MAX_NAME_CHARACTERS };
        return (fits && is_specific(scan, &phrase)).then_some(phrase);
    }
    let capitalised =
        words.split_inclusive(' ').take(MAX_NAME_WORDS).take_while(|word| word.starts_with(char::is_uppercase));
    let length: usize = capitalised.map(str::len).sum();
    // Some people type no capitals at all.
    let is_lone_word = || {
        let is_plain =
            !words.contains(' ') && !is_stop_word(words) && !NOT_NAMES.split('|').any(|other| other == words);
        is_plain && start == rest.start && !scan.text.contains(char::is_uppercase)
    };
    if length > 0 { Some(start..start + length) } else { is_lone_word().then_some(phrase) }
}

/// The number that `rest` begins with, if it counts years and not minutes or miles.
fn age(scan: &Scan, rest: Range<usize>) -> Option<Range<usize>> {
    let words = &scan.text[rest.clone()];
    let after = words.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = words.len() - after.len();
    let unit = after.trim_matches(CLOSERS);
    let counts_years = unit.is_empty() || YEARS.split('|').any(|years| unit.starts_with(years));
    (counts_years && AGES.contains(&words[..digits].parse().ok()?)).then_some(rest.start..rest.start + digits)
}
