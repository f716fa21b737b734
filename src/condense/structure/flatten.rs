//! Lays nested records out as columns with dotted names.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::MAX_COLUMNS;
use super::tree::{Node, bare};
use crate::condense::table::{Cell, Column, Table};

/// In a longer list of objects nobody could tell which values go together, so it stays JSON.
const SMALL_LIST: usize = 32;
/// A name is repeated for everything below it, so past this length the rest stays JSON.
const MAX_NAME_BYTES: usize = 200;

#[derive(Default)]
pub struct Rows<'a> {
    columns: Vec<Column<'a>>,
    places: HashMap<String, usize>,
    /// Like records list their fields in the same order, which saves most look-ups.
    expected: usize,
    name: String,
    row: u32,
}

impl<'a> Rows<'a> {
    /// Adds a value to the current row, under `prefix.key`. Either may be empty.
    pub fn add(&mut self, prefix: &str, key: &str, node: &Node<'a>) {
        self.name.clear();
        self.name.push_str(prefix);
        self.field(key, node);
    }

    pub fn end_row(&mut self) {
        self.row += 1;
        self.expected = 0;
    }

    pub fn finish(mut self, path: String) -> Table<'a> {
        if self.columns.len() > MAX_COLUMNS {
            self.gather_rare_columns();
        }
        Table { path, rows: self.row, columns: self.columns }
    }

    fn field(&mut self, key: &str, node: &Node<'a>) {
        let outer = self.name.len();
        if outer > 0 && !key.is_empty() {
            self.name.push('.');
        }
        self.name.push_str(key);
        match node {
            Node::Scalar(cell) => self.put(cell.clone()),
            Node::Map(fields) if fields.is_empty() && self.name.is_empty() => {}
            Node::Map(fields) if !fields.is_empty() && self.name.len() <= MAX_NAME_BYTES => {
                fields.iter().for_each(|(key, value)| self.field(key, value));
            }
            Node::List(items) if !items.is_empty() && self.name.len() <= MAX_NAME_BYTES => self.list(items, node),
            _ => self.put(bare(node.to_json())),
        }
        self.name.truncate(outer);
    }

    fn list(&mut self, items: &[Node<'a>], list: &Node<'a>) {
        if items.len() <= SMALL_LIST && items.iter().all(|item| item.as_map().is_some()) {
            self.name.push_str("[]");
        } else if !items.iter().all(Node::is_scalar) {
            return self.put(bare(list.to_json()));
        }
        items.iter().for_each(|item| self.field("", item));
    }

    fn put(&mut self, cell: Cell<'a>) {
        let name = if self.name.is_empty() { "value" } else { &self.name };
        let expected = self.columns.get(self.expected).filter(|column| column.name == name).map(|_| self.expected);
        let at = expected.or_else(|| self.places.get(name).copied()).unwrap_or_else(|| {
            self.places.insert(name.to_owned(), self.columns.len());
            self.columns.push(Column { name: name.to_owned(), cells: Vec::new() });
            self.columns.len() - 1
        });
        self.expected = at + 1;
        append(&mut self.columns[at], self.row, cell);
    }

    fn gather_rare_columns(&mut self) {
        let mut order: Vec<_> = std::mem::take(&mut self.columns).into_iter().enumerate().collect();
        order.sort_by_key(|(_, column)| Reverse(column.cells.len()));
        let rare = order.split_off(MAX_COLUMNS - 1);
        order.sort_by_key(|(at, _)| *at);
        let mut cells: Vec<_> =
            rare.iter().flat_map(|(_, column)| column.cells.iter().map(move |cell| (&column.name, cell))).collect();
        cells.sort_by_key(|(_, (row, _))| *row);
        let mut others = Column { name: "other fields".to_owned(), cells: Vec::new() };
        for (name, (row, cell)) in cells {
            append(&mut others, *row, bare(format!("{name}={}", super::fields::scalar(cell))));
        }
        self.columns = order.into_iter().map(|(_, column)| column).chain([others]).collect();
    }
}

/// Values that meet in one cell, from a list or a repeated key, are joined.
fn append<'a>(column: &mut Column<'a>, row: u32, cell: Cell<'a>) {
    match column.cells.last_mut() {
        Some((last, joined)) if *last == row => {
            joined.text.to_mut().extend([", ", &cell.text]);
            joined.is_string |= cell.is_string;
        }
        _ => column.cells.push((row, cell)),
    }
}
