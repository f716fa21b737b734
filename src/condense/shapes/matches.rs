//! Search results as `path:line:text`. Unasked, definitions matter, and a sample from every file.

use std::{hash::BuildHasher, sync::LazyLock};

use regex::Regex;

use super::{Sample, Shape, code::is_declaration, commonest, pattern};
use crate::{
    condense::{ask::Ask, outline::Outline, trouble},
    text::cues::condense::Wish,
};

pub const SHAPE: Shape = Shape { fits, read };

/// The path and the text.
fn split(line: &str) -> Option<(&str, &str)> {
    static MATCH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[A-Z]:)?[^ :]*[./][^ :]*?(?::[0-9]+:(?:[0-9]+:)?|-[0-9]+-|:)"));
    let (place, text) = line.split_at(MATCH.find(line)?.end());
    let path = match place.strip_suffix('-') {
        Some(context) => context.rsplit_once('-')?.0,
        None => &place[..place.match_indices(':').find(|&(at, _)| at > 1)?.0],
    };
    (path.contains(char::is_alphabetic)
        && !path.starts_with(|c: char| c.is_ascii_digit() || c == '[')
        && !text.starts_with(':'))
    .then_some((path, text))
}

/// A compiler's diagnostics have the same form, and are a report.
fn fits(sample: &Sample) -> bool {
    let is_diagnostic = |line: &str| {
        split(line).is_some_and(|(_, text)| [" error", " warning", " note"].iter().any(|it| text.starts_with(it)))
    };
    sample.share(|line| line == "--" || split(line).is_some()) > 0.85 && sample.share(is_diagnostic) < 0.3
}

fn read(outline: &mut Outline, ask: &Ask) {
    let (count, mut paths) = (outline.units.len(), Vec::new());
    let for_definitions = if ask.wishes(Wish::Definition) { 1.5 } else { 0.5 };
    for at in 0..count {
        let (line, unit) = (outline.line(at), &mut outline.units[at]);
        let Some((path, text)) = split(line) else {
            unit.worth = if line == "--" { 0.0 } else { 0.8 };
            continue;
        };
        let declares_what_is_asked =
            is_declaration(text) && ask.find(text.split(['(', ':', '=']).next().unwrap_or_default()) != 0;
        if declares_what_is_asked {
            unit.worth = for_definitions;
        } else {
            unit.worth = 0.3 + if is_declaration(text) { 0.15 } else { 0.1 * trouble::of(text).gravity };
            unit.kind = foldhash::fast::FixedState::default().hash_one(path);
        }
        paths.push(path);
    }
    let (files, busiest) = commonest(paths.iter().copied());
    outline.description = format!("{} lines in {files} files: {busiest}", paths.len());
    outline.spill = 0.1;
}
