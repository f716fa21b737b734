//! Records as columns, whatever format they came in.

use std::borrow::Cow;

/// A value exactly as it was written, apart from its format's quoting and escapes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cell<'a> {
    pub text: Cow<'a, str>,
    /// Whether its format called it a string, so that `"1"` and `1`, or `"null"` and `null`, stay apart.
    pub is_string: bool,
}

#[derive(Debug)]
pub struct Column<'a> {
    /// Empty if the table has no header. The path of a nested field is joined by dots.
    pub name: String,
    /// In the order of their rows. A row that lacks the field has no cell.
    pub cells: Vec<(u32, Cell<'a>)>,
}

#[derive(Debug)]
pub struct Table<'a> {
    /// Where the records are in their document, such as `data.items[]`. Empty if they are the document.
    pub path: String,
    pub rows: u32,
    pub columns: Vec<Column<'a>>,
}

impl<'a> Column<'a> {
    pub fn get(&self, row: u32) -> Option<&Cell<'a>> {
        self.cells.binary_search_by_key(&row, |(row, _)| *row).ok().map(|at| &self.cells[at].1)
    }
}
