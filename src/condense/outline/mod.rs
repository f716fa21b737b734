//! Chooses among the lines of a text. A [shape](super::shapes) says what each is worth unasked and which line it
//! belongs under; the query, the packing and the marking of gaps are the same for every shape.

mod nesting;
mod rank;
mod write;

use std::ops::Range;

pub use nesting::Nesting;

/// One line that is not blank, or a piece of a long one.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub bytes: Range<usize>,
    /// The line that must be shown for this one to make sense: its heading, function, file or command.
    pub parent: Option<usize>,
    /// Unasked, from 0 to about 1.
    pub worth: f32,
    /// Units of one kind say much the same, so each is worth less than the one before. 0 is no kind.
    pub kind: u64,
    /// Numbers the short entry that it is a part of, which is read as a whole if any of it matches.
    pub entry: Option<usize>,
    /// Shown after it, in brackets.
    pub remark: Option<Box<str>>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub units: Vec<Unit>,
    /// Of the whole, shown first.
    pub description: String,
    /// How much of a match's relevance reaches the next line.
    pub spill: f32,
    /// Whether a gap says at which line it ends.
    pub is_numbered: bool,
    /// How well the best match answers the query, from 0 to 1.
    pub relevance: f32,
    /// Of the worst trouble that it reports.
    pub gravity: f32,
    /// The units, best first.
    order: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// One unit for each line that is not blank, all worth nothing.
    pub fn of_lines(text: &'a str) -> Self {
        let lines = text
            .split_inclusive('\n')
            .scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line.trim_end())));
        let units = lines
            .filter(|(_, line)| !line.is_empty())
            .map(|(start, line)| Unit { bytes: start..start + line.len(), ..Unit::default() });
        Self {
            text,
            units: units.collect(),
            description: String::new(),
            spill: 0.3,
            is_numbered: false,
            relevance: 0.0,
            gravity: 0.0,
            order: Vec::new(),
        }
    }

    pub fn line(&self, unit: usize) -> &'a str {
        &self.text[self.units[unit].bytes.clone()]
    }

    pub fn follows_blank(&self, unit: usize) -> bool {
        unit == 0 || self.blank_lines_before(unit) > 0
    }

    pub fn blank_lines_before(&self, unit: usize) -> usize {
        let start = unit.checked_sub(1).map_or(0, |before| self.units[before].bytes.end);
        self.text[start..self.units[unit].bytes.start].bytes().filter(|&byte| byte == b'\n').count().saturating_sub(1)
    }

    /// Makes each line belong under the nearest one above it that is indented less.
    pub fn nest_by_indentation(&mut self, indentation: impl Fn(&str) -> usize) {
        let mut open = Nesting::default();
        for at in 0..self.units.len() {
            let depth = indentation(self.line(at));
            open.close(depth);
            self.units[at].parent = open.innermost();
            open.push(depth, at);
        }
    }
}
