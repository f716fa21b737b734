//! Steps that lose nothing a reader would see.

use std::{borrow::Cow, fmt::Write};

use itertools::Itertools;

const SNIFFED_BYTES: usize = 4_096;

/// The text as a terminal would leave it: no colour codes, and only the last state of a line that was redrawn.
/// It keeps its lines, so their numbers still hold.
pub fn clean(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if memchr::memchr3(b'\x1b', b'\r', b'\x08', text.as_bytes()).is_none() {
        return text.into();
    }
    // With no line feed in it, a carriage return ends a line, unless nearly every line is a progress figure.
    let body = text.trim_end();
    let is_progress = |state: &&str| state.contains('%') && !state.contains([',', ';', '\t']);
    let ends_lines = !body.contains('\n')
        && body.split('\r').take(100).filter(is_progress).count() * 2 <= body.split('\r').take(100).count();
    let text = if ends_lines { body } else { text };
    let mut cleaned = String::with_capacity(text.len());
    for line in text.split(if ends_lines { '\r' } else { '\n' }) {
        let shown = line.rsplit('\r').map(strip).find(|state| !state.trim().is_empty());
        cleaned.extend([shown.as_deref().unwrap_or_default(), "\n"]);
    }
    cleaned.pop();
    cleaned.into()
}

fn strip(line: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'\x1b', b'\x08', line.as_bytes()).is_none() {
        return line.into();
    }
    // A manual page makes a letter bold by typing it, going back, and typing it again.
    let typed = line.split('\x08').with_position().map(|(position, run)| match position {
        itertools::Position::Last | itertools::Position::Only => run,
        _ => &run[..run.floor_char_boundary(run.len().saturating_sub(1))],
    });
    anstream::adapter::strip_str(&typed.collect::<String>()).to_string().into()
}

/// The text with each run of one line given once, with its count, unless that is over `most_bytes`.
pub fn fold_repeats(text: &str, most_bytes: usize) -> Option<String> {
    let mut folded = String::new();
    for (count, line) in text.trim_matches('\n').lines().map(str::trim_end).dedup_with_count() {
        if folded.len() + line.len() > most_bytes {
            return None;
        }
        let _ = match count {
            _ if line.is_empty() => writeln!(folded),
            1 => writeln!(folded, "{line}"),
            _ => writeln!(folded, "{line} [×{count}]"),
        };
    }
    Some(folded)
}

pub fn describe_binary(text: &str) -> Option<String> {
    let head = &text[..text.floor_char_boundary(SNIFFED_BYTES)];
    let is_noise =
        |c: &char| *c == char::REPLACEMENT_CHARACTER || (c.is_control() && !"\n\r\t\x1b\x08\x0c".contains(*c));
    let noise = head.chars().filter(is_noise).count();
    (noise * 5 > head.chars().count()).then(|| format!("[binary data, {} bytes]\n", text.len()))
}
