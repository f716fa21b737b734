//! The rows that stand out: the leaders that a superlative asks for, those in trouble, and the unusual ones.

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Cell,
    conditions::{MOST_LEADERS, Reader},
    profile::Measure,
};
use crate::{condense::trouble, text::cues::condense::Wish};

/// How many rows answer a superlative that gives no number.
pub const LEADERS: usize = 3;
const RARE_ROWS: usize = 3;

impl Reader<'_, '_> {
    /// The columns that a superlative may mean, and the leading rows in them, among each set of rows.
    pub fn leaders(&self, sets: [&[u32]; 2]) -> (Vec<usize>, Vec<u32>) {
        let is_about_time = self.ask.wishes(Wish::Latest) || self.ask.wishes(Wish::Earliest);
        let (places, mut columns, mut podiums) = (self.how_many(), Vec::new(), Vec::new());
        for (wish, measure, sign) in [
            (Wish::Most, Measure::Amount, 1.0),
            (Wish::Least, Measure::Amount, -1.0),
            (Wish::Latest, Measure::Time, 1.0),
            (Wish::Earliest, Measure::Time, -1.0),
        ] {
            let best_named = self.measured(measure).map(|at| self.profiles[at].named).fold(0.0, f32::max);
            // In "the most recent", "most" is not about an amount.
            if !self.ask.wishes(wish)
                || (measure == Measure::Amount
                    && is_about_time
                    && best_named == 0.0
                    && self.measured(Measure::Time).next().is_some())
            {
                continue;
            }
            let meant = self.measured(measure).filter(|&at| self.profiles[at].named >= best_named * 0.6);
            for column in meant.sorted_by(|&a, &b| self.profiles[b].named.total_cmp(&self.profiles[a].named)).take(6) {
                columns.push(column);
                for rows in sets {
                    let values = rows.iter().filter_map(|&row| {
                        Some((sign * measure.read(&self.table.columns[column].get(row)?.text)?, row))
                    });
                    let best = values.k_largest_by(places, |a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
                    podiums.push(best.map(|(_, row)| row).collect_vec());
                }
            }
        }
        let by_place =
            (0..places).flat_map(|place| podiums.iter().filter_map(move |podium| podium.get(place).copied()));
        (columns.into_iter().unique().take(4).collect(), by_place.unique().collect())
    }

    /// "The five largest", "top 10", 前三.
    fn how_many(&self) -> usize {
        let words = self.ask.text.split(|c: char| !c.is_ascii_alphanumeric());
        let counts = words.filter_map(|word| {
            word.parse().ok().or([("five", 5), ("ten", 10)].iter().find(|it| it.0 == word).map(|it| it.1))
        });
        counts
            .filter(|count| (LEADERS..=MOST_LEADERS).contains(count))
            .max()
            .unwrap_or(if self.ask.text.contains(['五', '十']) { 10 } else { LEADERS })
    }

    /// The column that tells most of trouble, and the rows that any column says are in it, the gravest first.
    pub fn troubled(&self) -> (Option<usize>, Vec<u32>) {
        let (mut gravity, mut alarming) = (HashMap::<u32, f32>::default(), (None, 0.0));
        for (at, profile) in self.profiles.iter().enumerate().filter(|(_, it)| it.constant.is_none()) {
            let (column, name) = (&self.table.columns[at], self.table.columns[at].name.to_lowercase());
            let holds_states =
                profile.counts.len() <= 30 || ["status", "state", "level"].iter().any(|it| name.contains(it));
            let names_trouble = column.cells.len() * 2 < self.table.rows as usize
                && ["fail", "err", "exception"].iter().any(|it| name.contains(it));
            let judge = |cell: &Cell| match cell.text.as_bytes() {
                _ if names_trouble && !cell.is_blank() => 0.9,
                [b'5', b'0'..=b'9', b'0'..=b'9'] if name.contains("status") || name.contains("code") => 0.9,
                [done @ b'0'..=b'9', b'/', all @ b'1'..=b'9'] if done < all => 0.3,
                text if text.len() <= 80 => trouble::of(&cell.text).gravity,
                _ => 0.0,
            };
            let verdicts: HashMap<_, _> = profile
                .counts
                .keys()
                .filter(|_| holds_states || names_trouble)
                .map(|&cell| (cell, judge(cell)))
                .filter(|it| it.1 > 0.0)
                .collect();
            let mut total = 0.0;
            for (row, cell) in column.cells.iter().filter(|_| !verdicts.is_empty()) {
                let Some(verdict) = verdicts.get(cell) else { continue };
                // The rarer kind of trouble comes first.
                *gravity.entry(*row).or_default() += verdict + 0.1 / profile.counts[cell] as f32;
                total += verdict;
            }
            if total > alarming.1 {
                alarming = (Some(at), total);
            }
        }
        let gravest_first = gravity.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        (alarming.0, gravest_first.map(|(row, _)| row).collect())
    }

    /// The first row, those with a rare value, and those with each column's extremes.
    pub fn outliers(&self) -> impl Iterator<Item = u32> {
        let by_worth = (0..self.profiles.len())
            .sorted_by(|&a, &b| self.profiles[b].worth.total_cmp(&self.profiles[a].worth))
            .take(20);
        let of_column = |at: usize| {
            let profile = &self.profiles[at];
            if profile.is_category() && profile.measure != Some(Measure::Time) {
                let is_rare =
                    |cell| profile.counts.get(cell).is_some_and(|&count| count == 1 || count * 30 <= self.table.rows);
                return self.table.columns[at]
                    .cells
                    .iter()
                    .filter(|(_, cell)| is_rare(cell))
                    .map(|(row, _)| *row)
                    .take(RARE_ROWS)
                    .collect_vec();
            }
            let values = profile
                .measure
                .filter(|_| !profile.is_identifier)
                .into_iter()
                .flat_map(|measure| self.values(at, measure));
            values
                .minmax_by(|a, b| a.1.total_cmp(&b.1))
                .into_option()
                .map_or(Vec::new(), |(least, most)| vec![most.0, least.0])
        };
        [0].into_iter().chain(by_worth.flat_map(of_column)).chain(self.table.rows.checked_sub(1))
    }
}
