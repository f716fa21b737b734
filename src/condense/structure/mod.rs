//! Splits a tool's output into tables, fields and plain text, by its structure alone and losing no value.

mod aligned;
mod delimited;
mod document;
mod fields;
mod flatten;
mod grid;
mod gutters;
mod json;
mod mixture;
mod records;
mod ruled;
mod stanzas;
#[cfg(test)]
mod tests;
pub mod tree;
mod xml;
mod yaml;

use std::borrow::Cow;

use crate::condense::table::{Column, Table};

const MAX_PARTS: usize = 8;
const MAX_COLUMNS: usize = 300;
/// The share of the bytes that earns a part of its own.
const MIN_PART_PERCENT: usize = 15;
/// How many envelopes are opened around a text.
const MAX_WRAPPERS: usize = 2;
/// XML whose lines are this long on average has no layout worth keeping.
const MINIFIED_LINE_BYTES: usize = 400;

#[derive(Debug)]
pub enum Part<'a> {
    Table(Table<'a>),
    Text(Cow<'a, str>),
    /// What a document holds besides its tables, as indented `key: value` lines.
    Fields(String),
}

/// In document order, an envelope before what it holds. The text has LF line ends, and no ANSI codes or BOM.
pub fn parts(text: &str) -> Vec<Part<'_>> {
    recognise(text, MAX_WRAPPERS)
}

fn recognise(text: &str, wrappers: usize) -> Vec<Part<'_>> {
    json::document(text)
        .map(|root| document::parts(root, wrappers))
        .or_else(|| json_string(text, wrappers))
        .or_else(|| json_lines(text))
        .or_else(|| cut_json(text))
        .or_else(|| xml_parts(text))
        .or_else(|| yaml_parts(text))
        .filter(|parts| parts.len() <= MAX_PARTS)
        .unwrap_or_else(|| mixture::parts(text, wrappers))
}

/// A text that was encoded as one JSON string.
fn json_string(text: &str, wrappers: usize) -> Option<Vec<Part<'static>>> {
    let inner: String = serde_json::from_str(text).ok()?;
    Some(recognise(&super::clean(&inner), wrappers.checked_sub(1)?).into_iter().map(Part::into_owned).collect())
}

fn json_lines(text: &str) -> Option<Vec<Part<'_>>> {
    let (records, strays) = json::lines(text)?;
    Some(document::with_tables(records)?.into_iter().chain(Part::text(strays)).collect())
}

fn cut_json(text: &str) -> Option<Vec<Part<'_>>> {
    let (records, place) = json::salvage(text)?;
    let before = Part::text(&text[..place.start]).filter(|_| text[..place.start].trim() != "[");
    // An array that closes is a whole document with other output after it.
    let after = Some(&text[place.end..])
        .filter(|after| !after.trim_start().starts_with(']') || json::prefix(text).0.is_none())?;
    Some(before.into_iter().chain(document::with_tables(records)?).chain(Part::text(after)).collect())
}

fn xml_parts(text: &str) -> Option<Vec<Part<'_>>> {
    let root = xml::document(text)?;
    if text.len() > text.lines().count() * MINIFIED_LINE_BYTES {
        return Some(document::parts(root, 0));
    }
    document::with_tables(root).or_else(|| Some(vec![Part::Text(text.into())]))
}

fn yaml_parts(text: &str) -> Option<Vec<Part<'_>>> {
    // Records need nesting. This spares the parser a log of `LEVEL: message` lines.
    text.lines().take(200).find(|line| line.starts_with([' ', '-']))?;
    let parts = document::with_tables(yaml::document(text)?)?;
    Some(Part::text(yaml::comments(text)).into_iter().chain(parts).collect())
}

impl<'a> Part<'a> {
    /// None if it is blank.
    fn text(text: impl Into<Cow<'a, str>>) -> Option<Self> {
        Some(text.into()).filter(|text| !text.trim().is_empty()).map(Part::Text)
    }

    fn into_owned(self) -> Part<'static> {
        match self {
            Part::Text(text) => Part::Text(text.into_owned().into()),
            Part::Fields(fields) => Part::Fields(fields),
            Part::Table(Table { path, rows, columns }) => {
                let column = |Column { name, cells }| Column {
                    name,
                    cells: cells.into_iter().map(|(row, cell)| (row, tree::owned(cell))).collect(),
                };
                Part::Table(Table { path, rows, columns: columns.into_iter().map(column).collect() })
            }
        }
    }
}

/// With its line end.
fn first_line(text: &str) -> &str {
    memchr::memchr(b'\n', text.as_bytes()).map_or(text, |at| &text[..=at])
}
