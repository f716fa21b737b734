//! Reads a query against a table, for the values that it names.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Cell, Table,
    profile::{Measure, Profile},
};
use crate::{
    condense::ask::{Ask, Found},
    text::{self, cues::condense::Wish},
};

/// A larger number beside a superlative is no count of rows.
pub const MOST_LEADERS: usize = 20;

/// Something that the query says of one column.
pub struct Condition {
    pub column: usize,
    /// Where in the query.
    pub said: Range<usize>,
    pub words: String,
    pub rows: Vec<u32>,
    /// Said beyond doubt, so that it stands even if no row meets it.
    pub is_certain: bool,
    pub is_denied: bool,
}

pub struct Reader<'r, 'a> {
    pub table: &'r Table<'a>,
    pub profiles: &'r [Profile<'a>],
    pub ask: &'r Ask,
}

impl Reader<'_, '_> {
    /// What each row holds of the query, and the values that the query names whole.
    pub fn search(&self) -> (Vec<Found>, Vec<Condition>) {
        let (mut found, mut conditions) = (vec![Found::default(); self.table.rows as usize], Vec::new());
        // A word that names a column is no value to look for, unless a cell is just that.
        let plain_names = self.table.columns.iter().filter(|column| !column.name.contains('.'));
        let names = plain_names.fold(0, |all, column| all | self.ask.find(&column.name));
        for (at, column) in
            self.table.columns.iter().enumerate().filter(|&(at, _)| self.profiles[at].constant.is_none())
        {
            let mut equal = HashMap::<Range<usize>, (&Cell, Vec<u32>)>::default();
            for (row, cell) in &column.cells {
                let own = self.ask.find(&cell.text);
                let said = (own != 0).then(|| self.said_whole(&cell.text)).flatten();
                found[*row as usize] |= if said.is_some() { own } else { own & !names };
                if let Some(said) = said {
                    equal.entry(said).or_insert((cell, Vec::new())).1.push(*row);
                }
            }
            for (said, (cell, rows)) in equal.into_iter().sorted_by_key(|(said, _)| (said.start, said.end)) {
                let value = text::clip(&cell.text, 60);
                if let Some(last) = conditions
                    .last_mut()
                    .filter(|last: &&mut Condition| last.column == at && self.is_a_list(last.said.end..said.start))
                {
                    last.rows = last.rows.iter().copied().merge(rows).collect();
                    (last.words, last.said.end) = (format!("{} or {value}", last.words), said.end);
                } else if !self.is_a_count(&said) {
                    let is_denied = self.wish_before(said.start, 6) == Some(Wish::Not);
                    let words = format!("{} {} {value}", column.name, if is_denied { "≠" } else { "=" });
                    conditions.push(Condition { column: at, said, words, rows, is_certain: false, is_denied });
                }
            }
        }
        for denied in conditions.iter_mut().filter(|condition| condition.is_denied) {
            denied.rows = (0..self.table.rows).filter(|row| denied.rows.binary_search(row).is_err()).collect();
        }
        (found, conditions)
    }

    /// The 3 of "top 3" or "the 3 cheapest".
    fn is_a_count(&self, said: &Range<usize>) -> bool {
        let is_beside = |wish: &Range<usize>| wish.end + 1 == said.start || said.end + 1 == wish.start;
        let ranks = |(wish, at): &(Wish, Range<usize>)| {
            matches!(wish, Wish::Most | Wish::Least | Wish::Latest | Wish::Earliest) && is_beside(at)
        };
        self.ask.text[said.clone()].parse().is_ok_and(|count: usize| count <= MOST_LEADERS)
            && self.ask.wishes.iter().any(ranks)
    }

    fn is_a_list(&self, between: Range<usize>) -> bool {
        self.ask.text.get(between).is_some_and(|it| {
            ["", "and", "or", "vs", "和", "或", "与"].contains(&it.trim_matches([' ', ',', '、', '，']))
        })
    }

    fn said_whole(&self, value: &str) -> Option<Range<usize>> {
        let query = &self.ask.text;
        let value = (value.len() <= query.len()).then(|| value.trim().to_lowercase())?;
        let is_edge = |outside: Option<char>| outside.is_none_or(|c| !c.is_ascii_alphanumeric() && c != '_');
        let mut places = query.match_indices(&value).map(|(start, _)| start..start + value.len());
        places.find(|at| is_edge(query[..at.start].chars().next_back()) && is_edge(query[at.end..].chars().next()))
    }

    /// Orders conditions, the surest first: in a column that is named or that names rows, long, and meeting few rows.
    pub fn doubt(&self, condition: &Condition) -> (i32, usize) {
        let Profile { named, as_label, .. } = self.profiles[condition.column];
        let sureness = named + as_label.min(0.6) + (condition.said.len().min(20) as f32) / 20.0;
        (-(sureness * 4.0) as i32, condition.column)
    }

    /// The wish that ends last within `reach` bytes before `at`. Of two that end together, the longer.
    pub fn wish_before(&self, at: usize, reach: usize) -> Option<Wish> {
        let near = self.ask.wishes.iter().filter(|(wish, said)| {
            matches!(wish, Wish::Not | Wish::Above | Wish::Below) && said.end <= at && at - said.end <= reach
        });
        near.max_by_key(|(_, said)| (said.end, said.len())).map(|(wish, _)| *wish)
    }

    pub fn measured(&self, measure: Measure) -> impl DoubleEndedIterator<Item = usize> {
        self.profiles.iter().positions(move |it| {
            it.measure == Some(measure) && it.constant.is_none() && (!it.is_identifier || it.named > 0.9)
        })
    }

    pub fn values(&self, column: usize, measure: Measure) -> impl Iterator<Item = (u32, f64)> {
        self.table.columns[column].cells.iter().filter_map(move |(row, cell)| Some((*row, measure.read(&cell.text)?)))
    }
}
