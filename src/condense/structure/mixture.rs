//! Walks lines for tables and JSON documents, which may be the whole text or lie among other output.

use super::grid::MIN_ROWS;
use super::{MAX_PARTS, MIN_PART_PERCENT, Part, aligned, delimited, document, first_line, json, ruled, stanzas};

/// Among other lines, a structure needs this many rows or bytes to be worth a part.
const EMBEDDED_ROWS: u32 = 15;
const EMBEDDED_BYTES: usize = 1024;
/// With this share of the text, it is the text, at any size.
const WHOLE_PERCENT: usize = 60;
/// What setting up a reader costs, in bytes read.
const ATTEMPT_BYTES: usize = 256;

pub fn parts(text: &str, wrappers: usize) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    // A line that only names the delimiter is no value.
    let hint = Some(first_line(text)).filter(|line| line.starts_with("sep=") && line.trim_end().len() <= 5);
    let start = hint.map_or(0, str::len);
    let (mut at, mut taken) = (start, 0);
    // False starts read lines again. Bounding them all together keeps the walk linear.
    let mut patience = 2 * text.len() + 256 * ATTEMPT_BYTES;
    while patience > 0 && (text.len() - at) * 100 >= text.len().max(1) * MIN_PART_PERCENT {
        let rest = &text[at..];
        let Some((found, bytes)) = structure(rest, at == start, wrappers, &mut patience) else {
            at += first_line(rest).len();
            continue;
        };
        let is_long = found.iter().any(|part| matches!(part, Part::Table(table) if table.rows >= EMBEDDED_ROWS));
        let percent = if is_long || bytes >= EMBEDDED_BYTES { MIN_PART_PERCENT } else { WHOLE_PERCENT };
        if bytes * 100 >= text.len() * percent && parts.len() + found.len() + 2 <= MAX_PARTS {
            parts.extend(Part::text(&text[taken.max(start)..at]));
            parts.extend(found);
            taken = at + bytes;
        }
        at += bytes;
    }
    parts.extend(if taken == 0 { Some(Part::Text(text.into())) } else { Part::text(&text[taken..]) });
    parts
}

/// The structure that opens `text`, and its bytes.
fn structure<'a>(
    text: &'a str,
    is_first: bool,
    wrappers: usize,
    patience: &mut usize,
) -> Option<(Vec<Part<'a>>, usize)> {
    if first_line(text).trim_start().is_empty() {
        return None;
    }
    // Indented JSON belongs to the code or YAML around it.
    if text.starts_with(['{', '[']) {
        let (node, read) = json::whole_lines(text);
        if let Some(node) = node {
            return Some((document::parts(node, wrappers), read));
        }
        *patience = patience.saturating_sub(read);
    }
    let readers: [&dyn Fn() -> _; 4] =
        [&|| ruled::read(text), &|| delimited::read(text, is_first), &|| aligned::read(text), &|| stanzas::read(text)];
    readers.into_iter().filter_map(|read| read()).find_map(|attempt| {
        let table = attempt.table.filter(|table| table.rows >= MIN_ROWS);
        *patience = patience.saturating_sub(if table.is_some() { 0 } else { attempt.bytes + ATTEMPT_BYTES });
        Some((vec![Part::Table(table?)], attempt.bytes))
    })
}
