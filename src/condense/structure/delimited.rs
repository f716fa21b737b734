//! Reads tables whose cells are parted by commas, tabs, semicolons or bars.

use std::borrow::Cow;

use super::grid::{self, Attempt};
use super::{MAX_COLUMNS, first_line};
use crate::condense::table::Table;

const DELIMITERS: [u8; 4] = *b"\t,;|";

/// Only a table that opens the whole text may lack a header: elsewhere too much would pass for one.
pub fn read(text: &str, opens_text: bool) -> Option<Attempt<'_>> {
    let line = first_line(text).trim_end_matches('\n');
    // Code, comments, diffs and bracketed times open this way; a header does not.
    let is_foreign = line.starts_with([' ', '+', '[']) || !opens_text && line.starts_with(['|', '*', '/', '<', '#']);
    if is_foreign || line.starts_with("\"\"\"") {
        return None;
    }
    let count = |delimiter: &u8| memchr::memchr_iter(*delimiter, line.as_bytes()).count();
    let delimiter = DELIMITERS.into_iter().rev().max_by_key(count).filter(|delimiter| count(delimiter) > 0)?;
    let names = || line.split(char::from(delimiter)).map(|name| name.trim().trim_matches('"'));
    let has_header = is_header(names);
    if !has_header && !opens_text || names().filter(|name| !name.is_empty()).count() < 2 {
        return None;
    }
    if line.matches('"').count() % 2 == 1 {
        return None;
    }
    // Prose and code put a space after a comma, so more is asked of a table that does.
    let is_spaced = line.split(char::from(delimiter)).skip(1).all(|name| name.starts_with(' '));
    let (table, regular, bytes) = rows(text, delimiter, has_header, is_spaced);
    let is_regular = regular * 10 >= table.rows as usize * if has_header && opens_text { 5 } else { 9 };
    let has_numbers = table.columns.len() >= 3 && grid::numeric_columns(&table) > 0;
    let is_data = if has_header {
        table.columns.len() >= 2 && !grid::header_is_data(&table) && (has_numbers || !is_spaced)
    } else {
        has_numbers && !is_spaced && !opens_with_place_or_time(line, delimiter) && !grid::has_log_levels(&table)
    };
    Some(Attempt { table: (is_regular && is_data).then_some(table), bytes })
}

/// Whether the first cell is a search hit's `file:line:`, or a log's time with a comma before its milliseconds.
fn opens_with_place_or_time(line: &str, delimiter: u8) -> bool {
    let Some((first, rest)) = line.split_once(char::from(delimiter)) else { return false };
    let is_place = !first.contains("://") && !first.trim_start_matches('"').starts_with(|c: char| c.is_ascii_digit());
    let has_millis = delimiter == b',' && rest.split_once(' ').is_some_and(|(millis, _)| grid::is_number(millis));
    first.contains(':') && (is_place || has_millis)
}

/// Labels, with the odd blank, or a label and then a series such as years.
fn is_header<'a, I: Iterator<Item = &'a str>>(names: impl Fn() -> I) -> bool {
    let numbers = || names().filter_map(|name| name.parse::<u16>().ok());
    let is_series =
        || numbers().count() >= 3 && numbers().zip(numbers().skip(1)).all(|(a, b)| b.checked_sub(a) == Some(1));
    names().all(|name| name.is_empty() || grid::is_label(name) || name.parse::<u16>().is_ok())
        && names().filter(|name| name.is_empty()).count() * 2 < names().count()
        && (numbers().next().is_none() || is_series() && names().any(grid::is_label))
}

/// The table, how many of its rows are as wide as the first, and its bytes.
fn rows(text: &str, delimiter: u8, has_header: bool, is_spaced: bool) -> (Table<'_>, usize, usize) {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let (mut table, mut width, mut regular, mut end) = (grid::table([]), 0, 0, 0);
    while reader.read_record(&mut record).unwrap_or(false) {
        let Some(raw) = text.get(end..reader.position().byte() as usize) else { break };
        let line = raw.trim_matches('\n');
        let is_cut = line.contains('\n') && line.matches('"').count() % 2 == 1;
        let is_ragged = !raw.starts_with('\n') && record.len() >= 2.max(width / 3) && record.len() <= width + 2;
        if is_cut || width > 0 && record.len() != width && !is_ragged {
            break;
        }
        end += raw.len();
        let mut cells: Vec<Cow<'_, str>> = if line.contains('"') {
            record.iter().map(|cell| cell.to_owned().into()).collect()
        } else {
            line.split(char::from(delimiter)).map(|cell| if is_spaced { cell.trim() } else { cell }.into()).collect()
        };
        if cells.len() > MAX_COLUMNS {
            let rest = cells.split_off(MAX_COLUMNS - 1).join(&char::from(delimiter).to_string());
            cells.push(rest.into());
        }
        if width == 0 {
            width = record.len();
            if has_header {
                table = grid::table(cells.iter().map(|name| name.trim().to_owned()));
                continue;
            }
        }
        if cells.iter().any(|cell| !cell.is_empty()) {
            regular += usize::from(record.len() == width);
            grid::push(&mut table, cells.into_iter().map(grid::cell));
        }
    }
    table.columns.retain(|column| !column.name.is_empty() || !column.cells.is_empty());
    // A failure is charged for all that an open quote swallowed.
    let bytes = if table.rows < grid::MIN_ROWS { reader.position().byte() as usize } else { end };
    (table, regular, bytes)
}
