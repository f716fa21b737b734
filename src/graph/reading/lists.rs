//! Finds the items of a list in a message, which can be pointed at by their number.

use std::{ops::Range, sync::LazyLock};

use itertools::Itertools;

use crate::text::cues::{
    entities::{BULLETS, LIST_MARKS, LIST_MARKS_ZH, NUMERALS_ZH, SEQUENCE_ZH},
    numbers::IN_ORDER,
};

const MAX_ORDINAL: usize = 10;
const MAX_ITEMS: usize = 100;

/// Each way to count the items of a list, as the marks of items 1, 2, 3...
static COUNTINGS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let mut countings = vec![SEQUENCE_ZH.map(String::from).to_vec(), ordinals().map(String::from).collect()];
    for (open, close) in LIST_MARKS {
        countings.push((1..=MAX_ITEMS).map(|number| format!("{open}{number}{close}")).collect());
        countings.push(('a'..='z').map(|letter| format!("{open}{letter}{close}")).collect());
    }
    for (open, close) in LIST_MARKS_ZH {
        countings.push(NUMERALS_ZH.map(|numeral| format!("{open}{numeral}{close}")).to_vec());
    }
    countings
});

/// "First", "second" and so on.
pub fn ordinals() -> impl Iterator<Item = &'static str> {
    IN_ORDER[0].split(' ').take(MAX_ORDINAL)
}

/// The items of the first list, without their marks. Empty if there are under two.
pub fn items(text: &str) -> Vec<Range<usize>> {
    let (lower, is_ascii) = (text.to_ascii_lowercase(), text.is_ascii());
    // Most texts have no list, and a second mark is quick to look for.
    let possible = COUNTINGS.iter().filter(|marks| (!is_ascii || marks[1].is_ascii()) && lower.contains(&marks[1]));
    let lists = [bulleted(text)].into_iter().chain(possible.map(|marks| counted(&lower, marks)));
    let marks = lists.filter(|it| it.len() >= 2).min_by_key(|it| it[0].start).unwrap_or_default();
    let item = |(at, mark): (usize, &Range<usize>)| item(text, mark.end, marks.get(at + 1).map(|next| next.start));
    let items = marks.iter().enumerate().map(item).collect_vec();
    if items.iter().any(Range::is_empty) { Vec::new() } else { items }
}

/// The words from the end of a mark up to the next mark.
fn item(text: &str, from: usize, next: Option<usize>) -> Range<usize> {
    let end = next.unwrap_or(text.len());
    let mut body = text[from..end].trim_start_matches([' ', '\n', ',', ':', '.', '*', '，', '：', '、']);
    let start = end - body.len();
    // What follows the last item, unless it is indented, closes the message.
    if next.is_none()
        && let Some((closing, _)) = body.match_indices('\n').find(|(at, _)| !body[at + 1..].starts_with([' ', '\t']))
    {
        body = &body[..closing];
    }
    start..start + body.trim_end_matches([' ', '\n', '#', '*', ',', ';', '，', '；']).len()
}

/// Where `marks` stand, for as long as each comes after the one before.
fn counted(text: &str, marks: &[String]) -> Vec<Range<usize>> {
    let mut from = 0;
    let next = |mark: &String| {
        let mut places = text[from..].match_indices(mark.as_str()).map(|(at, _)| from + at..from + at + mark.len());
        let place = places.find_map(|place| as_mark(text, place))?;
        from = place.end;
        Some(place)
    };
    marks.iter().map_while(next).collect()
}

/// The whole mark, if these bytes stand as one and not within a sentence or a number.
fn as_mark(text: &str, mut place: Range<usize>) -> Option<Range<usize>> {
    let (mut before, mark) = (&text[..place.start], &text[place.clone()]);
    let is_word = mark.ends_with(char::is_alphabetic) && !mark.contains([' ', '案']);
    // A word such as "second" or "secondly" must open its clause.
    if is_word {
        place.end += if text[place.end..].starts_with("ly") { "ly".len() } else { 0 };
        before = before.trim_end_matches(' ');
        before = before.strip_suffix("and").unwrap_or(before).trim_end_matches(' ');
    }
    let stands_apart = !before.ends_with(char::is_alphanumeric) || mark.starts_with("方案");
    let continues = |c: char| c.is_ascii_digit() || (c.is_ascii_alphabetic() && !mark.ends_with(')'));
    let runs_on = mark.is_ascii() && text[place.end..].starts_with(continues);
    (stands_apart && !runs_on).then_some(place)
}

/// The bullets at the depth of the first, up to the first line that is outside the list.
fn bulleted(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut depth, mut at) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        let body = line.trim_start();
        let indent = line.len() - body.len();
        match BULLETS.iter().find(|&&it| body.starts_with(it)) {
            Some(bullet) if *depth.get_or_insert(indent) == indent => found.push(at..at + indent + bullet.len()),
            None if indent == 0 && found.len() >= 2 => break,
            None if indent == 0 => (found, depth) = (Vec::new(), None),
            _ => {}
        }
        at += line.len();
    }
    found.truncate(MAX_ITEMS);
    found
}
