//! The rows that a query asks for, and those that stand out unasked.

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Cell, Column, Table,
    conditions::{Condition, MOST_LEADERS, Reader},
    profile::{Measure, Profile},
};
use crate::{
    condense::{ask::Ask, trouble},
    text::cues::condense::Wish,
};

/// A row matches if it holds this share of what the best row holds.
const NEARLY_AS_GOOD: f32 = 0.8;
const LEADERS: usize = 3;
const RARE_ROWS: usize = 3;

#[derive(Debug, Default)]
pub struct Wanted {
    /// Best first.
    pub asked: Vec<u32>,
    pub notable: Vec<u32>,
    /// The rows that meet the query's conditions, in order, and those conditions in words.
    pub meeting: Option<(Vec<u32>, String)>,
    /// Those that show why a row was asked for.
    pub columns: Vec<usize>,
    pub relevance: f32,
}

impl Wanted {
    pub fn new(table: &Table, profiles: &[Profile], ask: &Ask) -> Self {
        let reader = Reader { table, profiles, ask };
        let mut wanted = Self::default();
        let (found, equalities) = reader.search();
        let conditions = reader
            .comparisons()
            .into_iter()
            .chain(equalities.into_iter().sorted_by_key(|it| reader.doubt(it)))
            .collect_vec();
        let (mut met, mut meeting) = (Vec::<&Condition>::new(), None::<Vec<u32>>);
        for condition in &conditions {
            let is_said_once =
                !met.iter().any(|other| other.said.start < condition.said.end && condition.said.start < other.said.end);
            let both = meeting.as_ref().map_or_else(
                || condition.rows.clone(),
                |rows| rows.iter().copied().filter(|row| condition.rows.binary_search(row).is_ok()).collect(),
            );
            if is_said_once && (condition.is_certain || !both.is_empty()) {
                meeting = Some(both);
                met.push(condition);
            }
        }

        let scale = ask.weigh(&found);
        let score = |row: u32| scale.of(found[row as usize]);
        let best = (0..table.rows).map(score).fold(0.0, f32::max);
        let by_score =
            |rows: &mut dyn Iterator<Item = u32>| rows.sorted_by(|&a, &b| score(b).total_cmp(&score(a))).collect_vec();
        let matching = by_score(&mut (0..table.rows).filter(|&row| best > 0.0 && score(row) >= best * NEARLY_AS_GOOD));
        let matching = if matching.len() * 10 > table.rows as usize * 9 { Vec::new() } else { matching };
        let all = (0..table.rows).collect_vec();
        let (ordered_by, leaders) = reader.leaders([meeting.as_deref().unwrap_or(&all), &matching]);
        let (alarming, troubled) = reader.troubled();

        let meeting_best = by_score(&mut meeting.iter().flatten().copied());
        let with_trouble = |rows: &[u32]| rows.iter().copied().filter(|row| troubled.contains(row)).collect_vec();
        wanted.asked = if !leaders.is_empty() {
            leaders
                .into_iter()
                .chain(matching.iter().copied().take(LEADERS).filter(|_| matching.len() <= LEADERS))
                .collect()
        } else if ask.wishes(Wish::Trouble) && !troubled.is_empty() {
            [
                with_trouble(&matching[..matching.len().min(100)]),
                matching.iter().copied().take(LEADERS).collect(),
                troubled.clone(),
            ]
            .concat()
        } else {
            // The best by their words come first unless the conditions pick them too.
            let unmet = matching
                .iter()
                .copied()
                .filter(|&row| meeting_best.first().is_none_or(|&first| score(row) > score(first)));
            let (first, rest) = meeting_best.split_at(meeting_best.len().min(LEADERS));
            first.iter().copied().chain(unmet.clone().take(LEADERS)).chain(rest.iter().copied()).chain(unmet).collect()
        };
        let shows_trouble = wanted.asked.is_empty() || ask.wishes(Wish::Trouble);
        if wanted.asked.is_empty() {
            wanted.asked.clone_from(&troubled);
        }
        wanted.asked = wanted.asked.into_iter().unique().collect();

        let matched_in = wanted.asked.first().into_iter().flat_map(|&row| {
            let weight = |column: &Column| {
                column
                    .get(row)
                    .map_or(0.0, |cell| scale.of(ask.find(&cell.text)) / (1.0 + cell.text.len() as f32 / 500.0))
            };
            table
                .columns
                .iter()
                .map(weight)
                .enumerate()
                .filter(|&(_, weight)| weight > best * 0.4)
                .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
                .map(|(at, _)| at)
        });
        // A column that all the rows asked for agree in is shown once, as the condition.
        let conditional =
            met.iter().filter(|it| wanted.asked.len() <= 10 || !it.words.contains(" = ")).map(|it| it.column);
        let matched_in = matched_in.filter(|column| met.iter().all(|it| it.column != *column));
        let is_peculiar = |column: &Column| {
            column.cells.len() * 4 < table.rows as usize
                && wanted.asked.first().is_some_and(|&row| column.get(row).is_some())
        };
        let peculiar = table.columns.iter().positions(is_peculiar).take(3);
        wanted.columns = ordered_by
            .into_iter()
            .chain(conditional)
            .chain(matched_in)
            .chain(alarming.filter(|_| shows_trouble))
            .chain(peculiar.filter(|_| shows_trouble))
            .collect();
        let partly_matching =
            (0..table.rows).filter(|&row| score(row) > best * 0.4 && score(row) < best * NEARLY_AS_GOOD);
        let partly_matching =
            partly_matching.k_smallest_by(LEADERS * 2, |&a, &b| score(b).total_cmp(&score(a)).then(a.cmp(&b)));
        let runners_up = matching.iter().chain(&meeting_best).copied().take(LEADERS * 3);
        wanted.notable = runners_up
            .chain(partly_matching)
            .chain(troubled.into_iter().take(20))
            .chain(reader.outliers())
            .unique()
            .collect();
        wanted.relevance = if meeting.is_some() { 1.0 } else { scale.confidence(best) };
        wanted.meeting = meeting.map(|rows| (rows, met.iter().map(|it| &it.words).join(" and ")));
        wanted
    }
}

impl Reader<'_, '_> {
    /// The columns that a superlative may mean, and the leading rows in them, among each set of rows.
    fn leaders(&self, sets: [&[u32]; 2]) -> (Vec<usize>, Vec<u32>) {
        let is_about_time = self.ask.wishes(Wish::Latest) || self.ask.wishes(Wish::Earliest);
        let (mut columns, mut podiums) = (Vec::new(), Vec::new());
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
                    podiums.push(
                        values
                            .k_largest_by(self.how_many(), |a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
                            .map(|(_, row)| row)
                            .collect_vec(),
                    );
                }
            }
        }
        let by_place =
            (0..self.how_many()).flat_map(|place| podiums.iter().filter_map(move |podium| podium.get(place).copied()));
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
    fn troubled(&self) -> (Option<usize>, Vec<u32>) {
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
        (
            alarming.0,
            gravity.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))).map(|(row, _)| row).collect(),
        )
    }

    /// The first row, those with a rare value, and those with each column's extremes.
    fn outliers(&self) -> impl Iterator<Item = u32> {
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
