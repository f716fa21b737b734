//! The parts of a message that can be pointed at without a name: the items of its list, and its code.

use std::ops::Range;

use super::cues::{Cue, Cues};
use crate::text::{
    cues::{
        entities::{LIST_MARKS_ZH, NUMERALS_ZH, SEQUENCE_ZH, SUBCOMMANDS},
        numbers::IN_ORDER,
    },
    is_stop_word,
};

pub const MAX_ORDINAL: usize = 10;
const MAX_ITEMS: usize = 100;
const MAX_BYTES: usize = 32 * 1024;

/// The word for a position from 1 on.
pub fn ordinal(position: usize) -> &'static str {
    IN_ORDER[0].split(' ').nth(position - 1).unwrap_or_default()
}

/// The items of the first list, without their marks. Empty if there are under two.
pub fn items(text: &str) -> Vec<Range<usize>> {
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    let lower = text.to_ascii_lowercase();
    let marks = |mark: &dyn Fn(usize) -> Option<String>| counted(&lower, mark);
    let letter = |n: usize| ('a'..='z').nth(n - 1);
    let mut lists = vec![bulleted(text), marks(&|n| SEQUENCE_ZH.get(n - 1).map(|it| it.to_string()))];
    lists.push(marks(&|n| (n <= MAX_ORDINAL).then(|| ordinal(n).to_owned())));
    for (open, close) in [
        ("", "."),
        ("", ")"),
        ("(", ")"),
        ("", "、"),
        ("", "）"),
        ("（", "）"),
        ("option ", ""),
        ("step ", ""),
        ("方案", ""),
    ] {
        lists.push(marks(&|n| Some(format!("{open}{n}{close}"))));
        lists.push(marks(&|n| Some(format!("{open}{}{close}", letter(n)?))));
    }
    lists.extend(
        LIST_MARKS_ZH.map(|(open, close)| marks(&|n| Some(format!("{open}{}{close}", NUMERALS_ZH.get(n - 1)?)))),
    );
    let marks = lists.into_iter().filter(|it| it.len() >= 2).min_by_key(|it| it[0].start).unwrap_or_default();
    let item = |(index, mark): (usize, &Range<usize>)| {
        let rest = &text[..marks.get(index + 1).map_or(text.len(), |next| next.start)];
        let body = rest[mark.end..].trim_start_matches([' ', '\n', ',', ':', '.', '*', '，', '：', '、']);
        // What follows the last item, unless it is indented, closes the message.
        let closing = body
            .match_indices('\n')
            .find(|(at, _)| index + 1 == marks.len() && !body[at + 1..].starts_with([' ', '\t']));
        let start = rest.len() - body.len();
        start
            ..start
                + body[..closing.map_or(body.len(), |it| it.0)]
                    .trim_end_matches([' ', '\n', '#', '*', ',', ';', '，', '；'])
                    .len()
    };
    let items: Vec<_> = marks.iter().enumerate().map(item).collect();
    if items.iter().any(Range::is_empty) { Vec::new() } else { items }
}

/// Where the marks of items 1, 2, 3... stand, in that order.
fn counted(text: &str, mark: &dyn Fn(usize) -> Option<String>) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    while let Some(mark) = mark(found.len() + 1).filter(|_| found.len() < MAX_ITEMS) {
        let from = found.last().map_or(0, |last| last.end);
        let mut places = text[from..].match_indices(&mark).map(|(at, _)| from + at..from + at + mark.len());
        let Some(place) = places.find_map(|place| as_mark(text, place)) else { break };
        found.push(place);
    }
    found
}

/// The whole mark, if these bytes stand as one and not within a sentence or a number.
fn as_mark(text: &str, mut place: Range<usize>) -> Option<Range<usize>> {
    let (before, mark) = (&text[..place.start], &text[place.clone()]);
    let is_word = mark.ends_with(char::is_alphabetic) && !mark.contains([' ', '案']);
    if is_word && text[place.end..].starts_with("ly") {
        place.end += 2;
    }
    let lead = before.trim_end_matches(' ');
    let lead = lead.strip_suffix("and").unwrap_or(lead).trim_end_matches(' ');
    let stands_apart =
        !if is_word { lead } else { before }.ends_with(char::is_alphanumeric) || mark.starts_with("方案");
    let runs_on = mark.is_ascii()
        && text[place.end..]
            .starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_alphabetic() && !mark.ends_with(')'));
    (stands_apart && !runs_on).then_some(place)
}

/// The bullets at the depth of the first, up to the first line that is outside the list.
fn bulleted(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut depth, mut at) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        let body = line.trim_start();
        let indent = line.len() - body.len();
        match ["- ", "* ", "+ ", "•", "·"].iter().find(|&&it| body.starts_with(it)) {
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

/// The inside of the first fence, else the longest code span, else a shell command.
pub fn code(text: &str) -> Option<Range<usize>> {
    let fenced = || {
        let open = text.find("```")? + 3;
        let body = text[open..].split("```").next()?;
        let code = body.split_once('\n').map_or(body, |(_language, code)| code);
        let start = open + body.len() - code.len();
        Some(start..start + code.trim_end().len())
    };
    let span = || {
        let ticks: Vec<_> = text.match_indices('`').map(|it| it.0).take(2 * MAX_ITEMS).collect();
        ticks.chunks_exact(2).rev().map(|pair| pair[0] + 1..pair[1]).max_by_key(Range::len)
    };
    fenced().or_else(span).filter(|it| !it.is_empty()).or_else(|| command(text))
}

/// A program's name and then a flag, a path or a subcommand, up to the end of the clause.
fn command(text: &str) -> Option<Range<usize>> {
    let cues = Cues::of(text);
    cues.all
        .iter()
        .filter(|(cue, it)| *cue == Cue::Program && text[it.start..].starts_with(char::is_lowercase))
        .find_map(|(_, program)| {
            let clause = text[program.end..].strip_prefix(' ')?.split(|c: char| c == '\n' || !c.is_ascii()).next()?;
            let clause = clause.split(". ").next()?.split(", ").next()?;
            let words = || clause.split(' ').take_while(|word| !is_stop_word(word));
            let is_evident = words().take(3).any(|word| {
                word.starts_with('-') && word.len() > 1 || word.contains('/') || SUBCOMMANDS.contains(&word)
            });
            let length = words().map(|word| word.len() + 1).sum::<usize>().checked_sub(1).filter(|_| is_evident)?;
            Some(program.start..program.end + 1 + clause[..length].trim_end_matches(['.', '?', '!', ' ']).len())
        })
}
