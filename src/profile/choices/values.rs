//! Finds the times, dates, amounts, colours and places in a sentence.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    matter,
    stance::Stance,
    words::{clause, ends_in, opens_with, stands_alone},
};
use crate::text::{
    blanked,
    cues::choices::{self as cues, Cue},
    dates, pattern,
};

/// The attribute of a number that does not say what it counts.
pub const UNKNOWN: &str = "";

#[derive(Clone, Debug)]
pub struct Value {
    pub attribute: &'static str,
    pub bytes: Range<usize>,
    /// Named only to be turned down.
    pub is_old: bool,
}

type Shapes = Vec<(&'static str, Regex)>;

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| compiled(&cues::SHAPES));
static PLACES: LazyLock<Shapes> = LazyLock::new(|| compiled(&cues::PLACES));
static BARE: LazyLock<Shapes> = LazyLock::new(|| compiled(&[(UNKNOWN, cues::BARE_NUMBER)]));

fn compiled(rows: &[(&'static str, &str)]) -> Shapes {
    let parts = [("{n}", cues::NUMBER), ("{h}", cues::HOUR), ("{z}", cues::NUMBER_ZH), ("{p}", cues::NAME)];
    let whole = |shape: &str| parts.iter().fold(shape.to_owned(), |shape, (name, part)| shape.replace(name, part));
    rows.iter().map(|&(attribute, shape)| (attribute, pattern(&whole(shape)))).collect()
}

fn matches<'a>(shapes: &'a Shapes, text: &'a str) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    shapes.iter().filter(|(_, shape)| shape.is_match(text)).flat_map(move |(attribute, shape)| {
        shape
            .captures_iter(text)
            .filter_map(|groups| Some((*attribute, groups.iter().skip(1).flatten().next()?.range())))
    })
}

/// The part of `lower` that is `within`, with spaces in place of the `values`.
pub fn around(lower: &str, within: Range<usize>, values: &[Value]) -> String {
    let inside = values.iter().filter(|it| within.start <= it.bytes.start && it.bytes.end <= within.end);
    blanked(&lower[within.clone()], inside.map(|it| it.bytes.start - within.start..it.bytes.end - within.start))
}

/// In order, and never overlapping. `lower` is `sentence` with ASCII in lower case.
pub fn values(sentence: &str, lower: &str, stance: Stance, with_places: bool) -> Vec<Value> {
    // "Move it from Monday to Friday" names two days, not a period.
    let moved_to = lower
        .find(" from ")
        .filter(|_| stance.has(Cue::Changes))
        .and_then(|from| lower[from..].find(" to ").map(|to| from + to));
    let (head, tail) = sentence.split_at(moved_to.unwrap_or(sentence.len()));
    let days = [(0, head), (head.len(), tail)].into_iter().flat_map(|(start, part)| {
        dates::mentions(part).into_iter().map(move |it| ("date", start + it.bytes.start..start + it.bytes.end))
    });
    let places = with_places.then(|| matches(&PLACES, sentence)).into_iter().flatten();
    let with_numbers = stance.has(Cue::Budget) || stance.corrects() || stance.has(Cue::Denies);
    let numbers = with_numbers.then(|| matches(&BARE, lower)).into_iter().flatten();

    let mut found = Vec::<Value>::new();
    for (shape, bytes) in days.chain(matches(&SHAPES, lower)).chain(places).chain(numbers) {
        if found.iter().any(|it| it.bytes.start < bytes.end && bytes.start < it.bytes.end) {
            continue;
        }
        let (before, after) = (&lower[..bytes.start], &lower[bytes.end..]);
        let lead = &before[clause(lower, &bytes).start..];
        let is_old = ends_in(before, cues::BEFORE_OLD)
            || cues::REFUSALS.iter().any(|refusal| lead.contains(refusal))
            || opens_with(after, cues::AFTER_OLD)
            || (moved_to.is_some_and(|to| bytes.end <= to) && ends_in(before, "from"));
        let attribute = attribute(shape, before, &lower[bytes.clone()], after, stance);
        found.extend(attribute.map(|attribute| Value { attribute, bytes, is_old }));
    }
    found.sort_by_key(|value| value.bytes.start);
    found
}

/// What a value of this shape is, given the words around it.
fn attribute(shape: &'static str, before: &str, value: &str, after: &str, stance: Stance) -> Option<&'static str> {
    let is_end = || ends_in(before, cues::BEFORE_END) || opens_with(after, cues::AFTER_END);
    let is_numbered = || value.starts_with(|c: char| c.is_ascii_digit()) && opens_with(after, cues::NUMBERED);
    let is_deadline = || ends_in(before, cues::BEFORE_DEADLINE) || opens_with(after, cues::AFTER_DEADLINE);
    Some(match shape {
        "date" if is_numbered() => return None,
        "date" if stance.has(Cue::Deadline) || is_deadline() => "deadline",
        "date" if is_end() => "end date",
        "date" if cues::WITHIN_PERIODS.iter().any(|to| value.contains(to)) => "period",
        "time" if is_end() => "end time",
        "colour" | "size" if value.is_ascii() && !stands_alone(after) && !matter::opens(after) => return None,
        "party size" if !value.contains(|c: char| c == ' ' || !c.is_ascii()) && !stands_alone(after) => return None,
        UNKNOWN if !stands_alone(after) || matches!(value, "one" | "一") => return None,
        "amount" | UNKNOWN if stance.has(Cue::Budget) => "budget",
        UNKNOWN if !ends_in(before, cues::BEFORE_NEW) && !before.trim_end().ends_with([',', '，']) => return None,
        _ => shape,
    })
}
