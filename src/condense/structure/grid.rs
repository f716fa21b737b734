//! What tables written as lines share: how they are built, and how a header is told from data.

use std::borrow::Cow;

use super::tree::bare;
use crate::condense::table::{Cell, Column, Table};

pub const MIN_ROWS: u32 = 5;
const LOG_LEVELS: [&str; 8] = ["trace", "debug", "info", "notice", "warn", "warning", "error", "fatal"];

/// What came of reading a table from the start of a text.
pub struct Attempt<'a> {
    pub table: Option<Table<'a>>,
    /// The table's length, or how much was read in vain.
    pub bytes: usize,
}

pub fn table<'a>(names: impl IntoIterator<Item = String>) -> Table<'a> {
    let columns = names.into_iter().map(|name| Column { name, cells: Vec::new() }).collect();
    Table { path: String::new(), rows: 0, columns }
}

/// A row longer than the header adds columns with no name.
pub fn push<'a>(table: &mut Table<'a>, row: impl IntoIterator<Item = Option<Cell<'a>>>) {
    for (at, cell) in row.into_iter().enumerate() {
        let Some(cell) = cell else { continue };
        if table.columns.len() <= at {
            table.columns.resize_with(at + 1, || Column { name: String::new(), cells: Vec::new() });
        }
        table.columns[at].cells.push((table.rows, cell));
    }
    table.rows += 1;
}

/// These formats cannot tell an empty value from a missing one, so it has no cell.
pub fn cell<'a>(text: impl Into<Cow<'a, str>>) -> Option<Cell<'a>> {
    Some(bare(text)).filter(|cell| !cell.text.is_empty())
}

pub fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.starts_with(|c: char| c.is_ascii_digit()) && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

/// Whether it could name a column, unlike a number, a time, a sentence or a piece of code.
pub fn is_label(text: &str) -> bool {
    text.len() <= 120
        && text.contains(|c: char| c.is_alphabetic() || c == '#' || c == '%')
        && !text.contains(['=', ';', '{', '}', '\\', '`', '"'])
        && !text.ends_with([':', ','])
        && !text.starts_with("0x")
        && !text.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1] != b' ' && !pair[1].is_ascii_alphabetic())
        && text.matches('(').count() == text.matches(')').count()
}

pub fn numeric_columns(table: &Table<'_>) -> usize {
    table.columns.iter().filter(|column| mostly(column, is_number)).count()
}

pub fn has_log_levels(table: &Table<'_>) -> bool {
    table.columns.iter().any(|column| mostly(column, is_level))
}

fn is_level(text: &str) -> bool {
    LOG_LEVELS.iter().any(|level| level.eq_ignore_ascii_case(text))
}

/// Whether the supposed header is only the first of many like lines.
pub fn header_is_data(table: &Table<'_>) -> bool {
    let recurs =
        |column: &Column<'_>| column.cells.iter().take(100).filter(|(_, c)| c.text.trim() == column.name).count() > 1;
    let opens_alike = |column: &Column<'_>| {
        let opening = column
            .name
            .split_inclusive(' ')
            .next()
            .filter(|word| word.starts_with(|c: char| !c.is_uppercase()) && word.ends_with(' '));
        opening.is_some_and(|word| column.cells.iter().take(10).any(|(_, cell)| cell.text.starts_with(word)))
    };
    table.columns.first().is_some_and(opens_alike)
        || table.columns.iter().any(recurs)
        || table.columns.iter().any(|column| is_level(&column.name)) && has_log_levels(table)
}

/// A line drawn under a header or around cells.
pub fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| matches!(c, '-' | '=' | '─' | '━' | '═');
    let is_drawing = |c: char| is_stroke(c) || matches!(c, '+' | '|' | ':' | ' ' | '\n' | '\u{2500}'..='\u{257f}');
    line.chars().all(is_drawing) && line.matches(is_stroke).count() >= 2
}

fn mostly(column: &Column<'_>, test: impl Fn(&str) -> bool) -> bool {
    let sample = &column.cells[..column.cells.len().min(100)];
    sample.iter().filter(|(_, cell)| test(&cell.text)).count() * 10 > sample.len() * 8
}
