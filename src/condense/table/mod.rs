//! Chooses among the rows and columns of a table: the rows that are asked for first, in as few columns as it takes.

mod bounds;
mod conditions;
mod data;
mod describe;
mod profile;
mod standouts;
mod value;
mod wanted;
mod write;

use itertools::Itertools;

pub use self::{
    data::{Cell, Column, Table},
    value::number,
};
use self::{
    profile::{Measure, Profile},
    wanted::Wanted,
};
use super::{Allowance, ask::Ask};
use crate::text::{Tokens, cues::condense::Wish};

/// The line that counts what was left out.
const OMISSION: Tokens = Tokens(40);
/// What a cell is cut to, and what if its row is one of the few that were asked for.
const CELL_BYTES: usize = 100;
const ASKED_CELL_BYTES: usize = 400;
/// Below this, a column of links, hashes or bulk text is shown only if it is asked for.
const LEAST_WORTH: f32 = 0.05;
const FEW_ROWS: usize = 3;

pub struct Survey<'a> {
    table: &'a Table<'a>,
    ask: &'a Ask,
    profiles: Vec<Profile<'a>>,
    wanted: Wanted,
}

/// The rows and columns chosen so far, and what is left to spend.
struct Selection<'s, 'a> {
    survey: &'s Survey<'a>,
    rows: Vec<u32>,
    columns: Vec<usize>,
    left: Allowance,
}

impl<'a> Survey<'a> {
    pub fn new(table: &'a Table, ask: &'a Ask) -> Self {
        let profiles = table.columns.iter().map(|column| Profile::of(column, table.rows, ask)).collect_vec();
        Self { wanted: Wanted::new(table, &profiles, ask), table, ask, profiles }
    }

    pub fn bytes(&self) -> usize {
        self.profiles.iter().map(|profile| profile.bytes).sum()
    }

    pub fn relevance(&self) -> f32 {
        self.wanted.relevance
    }

    pub(super) fn write(&self, allowance: Allowance) -> String {
        let Wanted { asked, notable, .. } = &self.wanted;
        let (essential, others) = self.columns_by_worth();
        // The description gives way to rows that were asked for.
        let needed: Tokens = asked.iter().take(200).map(|&row| self.row_cost(row, &essential, allowance)).sum();
        let for_description = (allowance.tokens - needed - OMISSION - OMISSION)
            .clamp(allowance.tokens.percent(6), allowance.tokens.percent(25));
        let for_description = if self.ask.wishes(Wish::Total) { allowance.tokens.percent(40) } else { for_description };
        let (description, described) = self.describe(Allowance { tokens: for_description, ..allowance });
        let mut left = allowance;
        if !left.spend(&description) || !left.tokens.spend(OMISSION.min(left.tokens.percent(15))) {
            return description;
        }

        let mut chosen = Selection { survey: self, rows: Vec::new(), columns: Vec::new(), left };
        essential.iter().for_each(|&column| chosen.add_column(column, Tokens::ZERO));
        chosen.add_rows(asked.iter().copied(), Tokens::ZERO);
        let spare = chosen.left.tokens;
        // A few rows that were asked for are shown in full. Otherwise half of what is spare goes to more rows first.
        let is_lookup = (1..=FEW_ROWS).contains(&asked.len());
        let all = || notable.iter().copied().chain(0..self.table.rows);
        let of_all: Tokens = (0..self.table.rows.min(200)).map(|row| self.row_cost(row, &essential, allowance)).sum();
        if !is_lookup && self.table.rows <= 200 && of_all <= spare.percent(70) {
            chosen.add_rows(all(), Tokens::ZERO);
        } else if asked.is_empty() {
            chosen.add_rows(all().take(notable.len().clamp(5, 25)), spare.percent(60));
        }
        others.iter().for_each(|&column| chosen.add_column(column, spare.percent(if is_lookup { 25 } else { 5 })));
        chosen.add_rows(all(), Tokens::ZERO);
        chosen.rows.sort_unstable();
        chosen.columns.sort_unstable();
        let covered = [described, chosen.columns.clone()].concat();
        let for_omission = Allowance { tokens: allowance.tokens.percent(15).min(OMISSION), ..allowance };
        description
            + &self.write_rows(&chosen.rows, &chosen.columns)
            + &self.write_omission(&chosen.rows, &covered, for_omission)
    }

    /// Those that a row means nothing without, and the rest, best first. A constant is in the description instead.
    fn columns_by_worth(&self) -> (Vec<usize>, Vec<usize>) {
        let varying = (0..self.profiles.len()).filter(|&at| self.profiles[at].constant.is_none());
        let by = |worth: fn(&Profile) -> f32| {
            varying.clone().sorted_by(move |&a, &b| worth(&self.profiles[b]).total_cmp(&worth(&self.profiles[a])))
        };
        let mut labels = by(|profile| profile.as_label);
        let first = labels.next();
        let second = labels.next().filter(|&at| self.profiles[at].as_label > 0.75 && self.wanted.asked.len() <= 10);
        // Where no column tells the rows apart, their text has to.
        let is_nameless = first.is_some_and(|at| self.profiles[at].as_label < 0.35);
        let second =
            second.or_else(|| varying.clone().max_by_key(|&at| self.profiles[at].bytes).filter(|_| is_nameless));
        let named = by(|profile| profile.named).take_while(|&at| self.profiles[at].named >= 0.5).take(4);
        let is_a_day = |&at: &usize| {
            self.profiles[at].measure == Some(Measure::Time)
                && self.table.columns[at].cells.first().is_some_and(|(_, it)| it.text.len() == 10)
        };
        let day = varying.clone().find(is_a_day);
        let essential = first
            .into_iter()
            .chain(self.wanted.columns.iter().copied())
            .chain(named)
            .chain(second)
            .chain(day)
            .unique()
            .collect_vec();
        let others = by(|profile| profile.named + profile.worth)
            .filter(|at| {
                !essential.contains(at) && self.profiles[*at].worth + self.profiles[*at].named / 4.0 >= LEAST_WORTH
            })
            .collect();
        (essential, others)
    }

    fn cell_bytes(&self, row: u32) -> usize {
        if self.wanted.asked.iter().take(FEW_ROWS).contains(&row) { ASKED_CELL_BYTES } else { CELL_BYTES }
    }

    fn cell_cost(&self, row: u32, column: usize, allowance: Allowance) -> Tokens {
        allowance.cost(&format!("|{}", self.shown_cell(row, column)))
    }

    fn row_cost(&self, row: u32, columns: &[usize], allowance: Allowance) -> Tokens {
        Tokens(if row < 999 { 2 } else { 3 })
            + columns.iter().map(|&column| self.cell_cost(row, column, allowance)).sum()
    }
}

impl Selection<'_, '_> {
    /// Adds the column if that leaves `reserve`, and it says something that no chosen column does.
    fn add_column(&mut self, column: usize, reserve: Tokens) {
        let (survey, columns) = (self.survey, &self.survey.table.columns);
        let cells = |column: usize| self.rows.iter().map(move |&row| columns[column].get(row));
        let is_empty = || cells(column).all(|cell| cell.is_none_or(Cell::is_blank));
        let repeats = || self.columns.iter().any(|&other| cells(other).eq(cells(column)));
        if !self.rows.is_empty() && (is_empty() || (self.rows.len() > 1 && repeats())) {
            return;
        }
        let cost = self.left.cost(&columns[column].name)
            + Tokens(1)
            + self.rows.iter().map(|&row| survey.cell_cost(row, column, self.left)).sum();
        if self.left.tokens >= cost + reserve {
            self.left.tokens -= cost;
            self.columns.push(column);
        }
    }

    /// Adds rows until one would not leave `reserve`.
    fn add_rows(&mut self, rows: impl Iterator<Item = u32>, reserve: Tokens) {
        let mut chosen: foldhash::HashSet<_> = self.rows.iter().copied().collect();
        for row in rows.filter(|&row| chosen.insert(row)) {
            let cost = self.survey.row_cost(row, &self.columns, self.left);
            if self.left.tokens < cost + reserve {
                break;
            }
            self.left.tokens -= cost;
            self.rows.push(row);
        }
    }
}
