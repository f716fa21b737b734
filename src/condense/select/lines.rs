//! Selects lines, by their numbers or by a pattern.

use std::{borrow::Cow, fmt::Write};

use itertools::Itertools;
use regex::Regex;

use crate::condense::clean;

/// A longer line, such as minified JSON, is shown only around its matches.
const LONG_LINE_BYTES: usize = 1_000;
const AROUND_BYTES: usize = 150;
const GAP: &str = "[…]";

pub fn range(text: &str, first: i32, last: i32) -> Result<&str, String> {
    // Lines have the numbers that they have in the cleaned text, which markers count in.
    let ending = if !text.contains('\n') && clean(text).contains('\n') { '\r' } else { '\n' };
    let count = text.split_inclusive(ending).count();
    let number = |given: i32, open: usize| match given {
        0 => open,
        1.. => given as usize,
        _ => (count + 1).saturating_sub(given.unsigned_abs() as usize),
    };
    let (first, last) = (number(first, 1).max(1), number(last, count));
    if first > count {
        return Err(format!("starts past the end: the original has {count} lines"));
    }
    if last < first {
        return Err("ends before it starts".into());
    }
    let end_of = |lines: usize| text.split_inclusive(ending).take(lines).map(str::len).sum::<usize>();
    Ok(&text[end_of(first - 1)..end_of(last)])
}

/// As grep writes them: `12:` before a match, `13-` before its context, and `--` between groups.
pub fn matching(text: &str, regex: &Regex, context: usize) -> String {
    let lines = text.lines().collect_vec();
    let matches = lines.iter().positions(|line| regex.is_match(line)).collect_vec();
    let mut out = format!("[{} of {} lines match]\n", matches.len(), lines.len());
    let mut unwritten = 0;
    for &found in &matches {
        let (start, end) =
            (found.saturating_sub(context).max(unwritten), (found + 1).saturating_add(context).min(lines.len()));
        if context > 0 && unwritten > 0 && start > unwritten {
            out += "--\n";
        }
        for (at, line) in (start..end).zip(&lines[start..]) {
            let mark = if matches.binary_search(&at).is_ok() { ':' } else { '-' };
            let _ = writeln!(out, "{}{mark}{}", at + 1, around_matches(line, regex));
        }
        unwritten = end;
    }
    out
}

fn around_matches<'a>(line: &'a str, regex: &Regex) -> Cow<'a, str> {
    if line.len() <= LONG_LINE_BYTES {
        return line.into();
    }
    let (mut out, mut written) = (String::new(), 0);
    let mut found = regex.find(line).map_or(0..0, |found| found.range());
    loop {
        let start = line.floor_char_boundary(found.start.saturating_sub(AROUND_BYTES)).max(written);
        let end = line.floor_char_boundary(found.end + AROUND_BYTES);
        out.extend([if start > written { GAP } else { "" }, &line[start..end]]);
        written = end;
        // Going on from within what is shown finds a match that straddles its end, and still makes headway.
        let next = regex.find_at(line, line.floor_char_boundary(found.end + AROUND_BYTES / 2));
        match next.filter(|_| written < line.len()) {
            Some(next) => found = next.range(),
            None => return (out + if written < line.len() { GAP } else { "" }).into(),
        }
    }
}
