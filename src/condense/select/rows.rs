//! Selects rows and columns of a table, whatever format it came in.

use std::{cmp::Reverse, fmt::Write};

use foldhash::HashMap;
use itertools::Itertools;

use super::{Error, SELECTION_BYTES, filter::Filter, listed};
use crate::condense::{
    structure::{self, Part},
    table::Table,
};

/// The column of row numbers, which count from 1 as they do in a condensed table.
const NUMBER: &str = "#";
const MAX_COLUMNS: usize = 1_000;

pub fn select(text: &str, filter: &Filter, columns: &[String]) -> Result<String, Error> {
    let refuse = |field, problem| Err(Error::Selector { field, problem });
    if columns.len() > MAX_COLUMNS {
        return refuse("columns", format!("has more than {MAX_COLUMNS} names"));
    }
    let parts = structure::parts(text);
    let tables = parts.iter().filter_map(|part| if let Part::Table(table) = part { Some(table) } else { None });
    let tested = filter.columns().into_iter().filter(|&name| name != NUMBER).collect_vec();
    let shown = columns.iter().map(|name| name.trim()).filter(|&name| name != NUMBER && name != "*").collect_vec();
    let unknown = |table: &Table, names: &[&str]| names.iter().filter(|name| position(table, name).is_none()).count();
    let best = tables.min_by_key(|table| (unknown(table, &tested) + unknown(table, &shown), Reverse(table.rows)));
    let Some(table) = best else {
        return refuse(
            "filter",
            "needs rows, but the original holds no table; use a pattern, lines or a JSON path".into(),
        );
    };
    for (field, names) in [("filter", &tested), ("columns", &shown)] {
        if unknown(table, names) > 0 {
            let known = listed((0..table.columns.len()).map(|at| name(table, at)));
            return refuse(field, format!("names an unknown column; the columns are: {known}"));
        }
    }

    let tested: HashMap<_, _> = tested.into_iter().filter_map(|name| Some((name, position(table, name)?))).collect();
    let rows = (0..table.rows).filter(|&row| {
        let number = (row + 1).to_string();
        filter.holds(&|name| match tested.get(name) {
            Some(&at) => table.columns[at].get(row).map(|cell| &*cell.text),
            None => Some(&number),
        })
    });
    let mut shown = shown.into_iter().filter_map(|name| position(table, name)).unique().collect_vec();
    if shown.is_empty() {
        shown.extend(0..table.columns.len());
    }
    write(table, &rows.collect_vec(), &shown)
        .map_or_else(|| refuse("filter", "selects too much; choose fewer rows or columns".into()), Ok)
}

fn write(table: &Table, rows: &[u32], columns: &[usize]) -> Option<String> {
    let header = table.header(&format!("{NUMBER}|"), columns);
    let mut out = format!("[{}{} of {} rows match]\n{header}", table.place(), rows.len(), table.rows);
    for &row in rows {
        let _ = writeln!(out, "{}|{}", row + 1, table.line(row, columns));
        if out.len() > SELECTION_BYTES {
            return None;
        }
    }
    Some(out)
}

/// A column with no header goes by its position, as in awk.
fn name(table: &Table, at: usize) -> String {
    let name = &table.columns[at].name;
    if name.is_empty() { format!("${}", at + 1) } else { name.clone() }
}

/// By its name; or else in any case, or by the end of its path, if only one column answers to that.
fn position(table: &Table, wanted: &str) -> Option<usize> {
    let all = 0..table.columns.len();
    let only = |answers: &dyn Fn(String) -> bool| {
        all.clone().filter(|&at| answers(name(table, at).to_lowercase())).exactly_one().ok()
    };
    let lower = wanted.to_lowercase();
    let exact = all.clone().find(|&at| name(table, at) == wanted);
    exact.or_else(|| only(&|name| name == lower)).or_else(|| only(&|name| name.ends_with(&format!(".{lower}"))))
}
