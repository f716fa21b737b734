//! Writes a table with `|` between its cells. A cell is quoted only where it could be mistaken.

use std::{borrow::Cow, fmt::Write};

use itertools::Itertools;

use super::{Cell, Survey, Table};
use crate::{
    condense::Allowance,
    text::{self, Tokens},
};

pub fn written<'c>(cell: &'c Cell) -> Cow<'c, str> {
    quoted(&cell.text, cell.is_string)
}

fn quoted(text: &str, is_string: bool) -> Cow<'_, str> {
    let looks_like_another_type =
        || matches!(text, "" | "null" | "true" | "false" | "[]" | "{}") || text.parse::<f64>().is_ok();
    let needs_quotes = text.contains(['|', '\n', '\r'])
        || (is_string && (text.starts_with('"') || text.trim() != text || looks_like_another_type()));
    if needs_quotes { serde_json::Value::from(text).to_string().into() } else { text.into() }
}

impl Table<'_> {
    /// What opens its description: where in its document it stands.
    pub fn place(&self) -> String {
        if self.path.is_empty() { String::new() } else { format!("{}: ", self.path) }
    }

    /// The line that names the columns, after `lead`. Empty if none has a name.
    pub fn header(&self, lead: &str, columns: &[usize]) -> String {
        let names = columns.iter().map(|&column| self.columns[column].name.as_str());
        if names.clone().all(str::is_empty) {
            return String::new();
        }
        format!("{lead}{}\n", names.map(|name| quoted(name, false)).format("|"))
    }

    pub fn line(&self, row: u32, columns: &[usize]) -> String {
        columns.iter().map(|&column| self.columns[column].get(row).map(written).unwrap_or_default()).join("|")
    }

    /// With every value, and what all rows share given once, unless that is over `most_bytes`.
    pub(in crate::condense) fn write_whole(&self, most_bytes: usize) -> Option<String> {
        let is_constant = |&at: &usize| {
            let cells = &self.columns[at].cells;
            self.rows > 1
                && cells.len() == self.rows as usize
                && !self.columns[at].name.is_empty()
                && cells.iter().map(|(_, cell)| cell).all_equal()
        };
        let (constant, varying): (Vec<_>, Vec<_>) = (0..self.columns.len()).partition(is_constant);
        let shared =
            constant.iter().map(|&at| format!("; {} = {}", self.columns[at].name, self.line(0, &[at]))).join("");
        let mut out = format!("[{}{} rows{shared}]\n{}", self.place(), self.rows, self.header("", &varying));
        let lines = (0..self.rows).filter(|_| !varying.is_empty()).map(|row| self.line(row, &varying));
        for (count, line) in lines.dedup_with_count() {
            let _ = if count > 1 { writeln!(out, "{line} [×{count}]") } else { writeln!(out, "{line}") };
            if out.len() > most_bytes {
                return None;
            }
        }
        Some(out)
    }
}

impl Survey<'_> {
    /// A long cell is cut to its start, or to where it first matches the query.
    pub(super) fn shown_cell(&self, row: u32, column: usize) -> Cow<'_, str> {
        let Some(cell) = self.table.columns[column].get(row) else { return "".into() };
        let (text, bytes) = (&*cell.text, self.cell_bytes(row));
        if text.len() <= bytes + 10 {
            return written(cell);
        }
        let matched = self.ask.occurrences(text).next().map(|(start, _)| start).filter(|&start| start > bytes * 3 / 4);
        let start = matched.map_or(0, |start| text.floor_char_boundary(start - bytes / 4));
        let start = text[start..matched.unwrap_or(0)].find(' ').map_or(start, |space| start + space + 1);
        let kept = text::clip(&text[start..], bytes);
        let mark = |is_cut| if is_cut { "[…]" } else { "" };
        format!("{}{}{}", mark(start > 0), quoted(kept, false), mark(start + kept.len() < text.len())).into()
    }

    /// The rows, each behind its number if any are left out.
    pub(super) fn write_rows(&self, rows: &[u32], columns: &[usize]) -> String {
        let is_numbered = rows.len() < self.table.rows as usize;
        let lead = if is_numbered { "#|" } else { "" };
        let mut out = if rows.is_empty() { String::new() } else { self.table.header(lead, columns) };
        for &row in rows {
            let number = is_numbered.then(|| Cow::from((row + 1).to_string()));
            let cells = columns.iter().map(|&column| self.shown_cell(row, column));
            let _ = writeln!(out, "{}", number.into_iter().chain(cells).format("|"));
        }
        out
    }

    /// The line that counts all but these rows and columns, and names as many of the columns as `left` allows.
    pub(super) fn write_omission(&self, rows: &[u32], columns: &[usize], mut left: Allowance) -> String {
        let mut counts = Vec::new();
        if let omitted @ 1.. = self.table.rows as usize - rows.len() {
            let meeting = self.wanted.meeting.iter().flat_map(|(meeting, _)| meeting);
            counts.push(match meeting.filter(|row| rows.binary_search(row).is_err()).count() {
                0 => format!("{omitted} rows omitted"),
                meeting => format!("{omitted} rows omitted, {meeting} of which match"),
            });
        }
        let omitted = self.table.columns.iter().enumerate().filter(|(at, _)| !columns.contains(at));
        let omitted = omitted.map(|(_, column)| &column.name).collect_vec();
        if !omitted.is_empty() {
            left.tokens -= left.cost(&counts.concat()) + Tokens(10);
            let fitting = omitted.iter().take_while(|name| !name.is_empty() && left.spend(&format!(", {name}")));
            let names = fitting.collect_vec();
            let more = if names.len() < omitted.len() { ", …" } else { "" };
            let names = if names.is_empty() { String::new() } else { format!(": {}{more}", names.iter().format(", ")) };
            counts.push(format!("{} columns omitted{names}", omitted.len()));
        }
        if counts.is_empty() { String::new() } else { format!("[{}]\n", counts.join("; ")) }
    }
}
