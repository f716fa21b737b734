//! Reads records that are written one field to a line, with blank lines between them.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{
    MAX_COLUMNS,
    grid::{Attempt, MIN_ROWS},
};
use crate::condense::table::{Cell, Column, Table};

const MAX_KEY_BYTES: usize = 40;

pub fn read(text: &str) -> Option<Attempt<'_>> {
    let (mut columns, mut numbers) = (Vec::<Column>::new(), HashMap::<&str, usize>::default());
    let (mut rows, mut bytes, mut open) = (0, 0, None::<usize>);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end();
        // `[[package]]` and `-[ RECORD 1 ]-` only part two records.
        if line.is_empty() || line.starts_with("[[") || line.starts_with("-[ ") {
            open = None;
        } else if let Some((key, value)) =
            field(line).filter(|(key, _)| rows <= 1 || !line.starts_with(' ') || numbers.contains_key(key))
        {
            rows += u32::from(open.is_none());
            let column = *numbers.entry(key).or_insert_with(|| {
                columns.push(Column { name: key.into(), cells: Vec::new() });
                columns.len() - 1
            });
            if columns.len() > MAX_COLUMNS || columns[column].cells.last().is_some_and(|(row, _)| *row == rows - 1) {
                return Some(Attempt { table: None, bytes });
            }
            columns[column].cells.push((rows - 1, cell(value)));
            open = Some(column);
        } else if let Some((_, cell)) =
            open.filter(|_| line.starts_with([' ', '\t', ']'])).and_then(|column| columns[column].cells.last_mut())
        {
            Cow::to_mut(&mut cell.text).extend([" ", line.trim_start()]);
        } else {
            break;
        }
        bytes += whole.len();
    }
    let shared = columns.iter().filter(|column| column.cells.len() * 10 >= rows as usize * 8).count();
    let is_table = rows >= MIN_ROWS && shared >= 2;
    (bytes > 0).then(|| Attempt { table: is_table.then_some(Table { path: String::new(), rows, columns }), bytes })
}

fn field(line: &str) -> Option<(&str, &str)> {
    let at = crate::text::clip(line, MAX_KEY_BYTES + 20).find([':', '=', '：', '|'])?;
    let (key, mut rest) = (line[..at].trim(), line[at..].chars());
    let is_parted =
        rest.next() == Some('：') || rest.as_str().is_empty() || rest.as_str().starts_with([' ', '\t', '"']);
    let is_name = key.starts_with(char::is_alphabetic)
        && key.len() <= MAX_KEY_BYTES
        && key.chars().all(|c| c.is_alphanumeric() || " _-.".contains(c));
    (is_parted && is_name && key.split(' ').count() <= 3).then(|| (key, rest.as_str().trim()))
}

/// Quotes make a string, unless there are escapes, whose rules are unknown.
fn cell(value: &str) -> Cell<'_> {
    let inner = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let unquoted = inner.filter(|inner| !inner.contains(['"', '\\']));
    Cell { text: unquoted.unwrap_or(value).into(), is_string: unquoted.is_some() }
}
