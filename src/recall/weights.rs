//! The ranker's one table: a row for each signal, and a column for each kind of search.

use std::{
    fmt,
    ops::{Index, IndexMut},
    str::FromStr,
};

use itertools::Itertools;
use strum::{EnumCount, EnumIter, IntoEnumIterator, IntoStaticStr};

use super::{Signal, Signals, Voice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Column {
    /// Conversation, for a query that has no vector.
    Words,
    Meaning,
    DocumentWords,
    DocumentMeaning,
}

impl Column {
    pub(super) fn of(voice: Voice, has_vectors: bool) -> Self {
        match (voice, has_vectors) {
            (Voice::Document, false) => Self::DocumentWords,
            (Voice::Document, true) => Self::DocumentMeaning,
            (_, false) => Self::Words,
            (_, true) => Self::Meaning,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Weights([Signals; Column::COUNT]);

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BadTable {
    line: usize,
    problem: String,
}

impl Default for Weights {
    fn default() -> Self {
        include_str!("weights.txt").parse().expect("the built-in table is valid")
    }
}

impl Index<Column> for Weights {
    type Output = Signals;

    fn index(&self, column: Column) -> &Signals {
        &self.0[column as usize]
    }
}

impl IndexMut<Column> for Weights {
    fn index_mut(&mut self, column: Column) -> &mut Signals {
        &mut self.0[column as usize]
    }
}

/// A signal with no row weighs nothing.
impl FromStr for Weights {
    type Err = BadTable;

    fn from_str(table: &str) -> Result<Self, BadTable> {
        let mut weights = Self(Default::default());
        for (row, line) in table.trim_start_matches('\u{feff}').lines().zip(1..) {
            let bad = |problem| BadTable { line, problem };
            let mut cells = row.split_whitespace();
            let Some(name) = cells.next().filter(|name| !name.starts_with('#')) else { continue };
            let signal: Signal = name.parse().map_err(|_| bad(format!("{name:?} is not a signal")))?;
            let numbers = cells
                .map(|cell| cell.parse().ok().filter(|weight: &f32| weight.is_finite()))
                .collect::<Option<Vec<_>>>();
            let numbers = numbers.filter(|numbers| numbers.len() == Column::COUNT);
            let numbers = numbers.ok_or_else(|| bad(format!("{name} needs {} numbers", Column::COUNT)))?;
            Column::iter().zip(numbers).for_each(|(column, weight)| weights[column][signal] = weight);
        }
        Ok(weights)
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:22}{}",
            "# signal",
            Column::iter().map(|column| format!("{:>18}", <&str>::from(column))).join("")
        )?;
        Signal::iter().try_for_each(|signal| {
            let cells = Column::iter().map(|column| format!("{:18.2}", self[column][signal] + 0.0)).join("");
            writeln!(f, "{:22}{cells}", <&str>::from(signal))
        })
    }
}
