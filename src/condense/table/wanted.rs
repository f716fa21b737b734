//! The rows that a query asks for, and those that stand out unasked.

use itertools::Itertools;

use super::{
    Column, Table,
    conditions::{Condition, Reader},
    profile::Profile,
    standouts::LEADERS,
};
use crate::{
    condense::ask::{Ask, Scale},
    text::cues::condense::Wish,
};

/// A row matches if it holds this share of what the best row holds.
const NEARLY_AS_GOOD: f32 = 0.8;
/// With this share, it partly matches.
const PARTLY: f32 = 0.4;

#[derive(Debug)]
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
        let (found, mut equalities) = reader.search();
        equalities.sort_by_key(|it| reader.doubt(it));
        let (met, meeting) = compatible(reader.comparisons().into_iter().chain(equalities));

        let scale = ask.weigh(&found);
        let all = (0..table.rows).collect_vec();
        let score = |row: u32| scale.of(found[row as usize]);
        let best_first = |a: &u32, b: &u32| score(*b).total_cmp(&score(*a)).then(a.cmp(b));
        let best = (0..table.rows).map(score).fold(0.0, f32::max);
        let matching = (0..table.rows).filter(|&row| best > 0.0 && score(row) >= best * NEARLY_AS_GOOD);
        let matching = matching.sorted_by(best_first).collect_vec();
        // Words that nearly all rows have single out none of them.
        let matching = if matching.len() * 10 > all.len() * 9 { Vec::new() } else { matching };
        let meeting_best = meeting.iter().flatten().copied().sorted_by(best_first).collect_vec();
        let (ordered_by, leaders) = reader.leaders([meeting.as_deref().unwrap_or(&all), &matching]);
        let (alarming, troubled) = reader.troubled();

        let asked = if !leaders.is_empty() {
            [&leaders[..], if matching.len() <= LEADERS { &matching } else { &[] }].concat()
        } else if ask.wishes(Wish::Trouble) && !troubled.is_empty() {
            let both = matching.iter().take(100).filter(|row| troubled.contains(row));
            both.chain(matching.iter().take(LEADERS)).chain(&troubled).copied().collect()
        } else {
            // The best by their words come first unless the conditions pick them too.
            let is_better = |row: &&u32| meeting_best.first().is_none_or(|&first| score(**row) > score(first));
            let unmet = matching.iter().filter(is_better);
            let (first, rest) = meeting_best.split_at(meeting_best.len().min(LEADERS));
            first.iter().chain(unmet.clone().take(LEADERS)).chain(rest).chain(unmet).copied().collect()
        };
        let shows_trouble = asked.is_empty() || ask.wishes(Wish::Trouble);
        let asked = if asked.is_empty() { troubled.clone() } else { asked.into_iter().unique().collect() };

        // A column that all the rows asked for agree in is shown once, as the condition.
        let conditional = met.iter().filter(|it| asked.len() <= 10 || !it.words.contains(" = ")).map(|it| it.column);
        let matched_in = asked.first().and_then(|&row| reader.matched_in(row, &scale, best * PARTLY));
        let matched_in = matched_in.filter(|column| met.iter().all(|it| it.column != *column));
        let is_peculiar = |column: &Column| {
            column.cells.len() * 4 < all.len() && asked.first().is_some_and(|&row| column.get(row).is_some())
        };
        let of_trouble = alarming.into_iter().chain(table.columns.iter().positions(is_peculiar).take(3));
        let columns = ordered_by.into_iter().chain(conditional).chain(matched_in);
        let columns = columns.chain(of_trouble.filter(|_| shows_trouble)).collect();

        let runners_up = matching.iter().chain(&meeting_best).copied().take(LEADERS * 3);
        let partly = (0..table.rows).filter(|&row| score(row) > best * PARTLY && score(row) < best * NEARLY_AS_GOOD);
        let notable = runners_up.chain(partly.k_smallest_by(LEADERS * 2, best_first));
        Self {
            asked,
            columns,
            notable: notable.chain(troubled.into_iter().take(20)).chain(reader.outliers()).unique().collect(),
            relevance: if meeting.is_some() { 1.0 } else { scale.confidence(best) },
            meeting: meeting.map(|rows| (rows, met.iter().map(|it| &it.words).join(" and "))),
        }
    }
}

/// Of conditions that come surest first, those that can hold together, and the rows that meet them if there are any.
fn compatible(conditions: impl Iterator<Item = Condition>) -> (Vec<Condition>, Option<Vec<u32>>) {
    let (mut met, mut meeting) = (Vec::<Condition>::new(), None::<Vec<u32>>);
    for condition in conditions {
        let overlaps =
            |other: &Condition| other.said.start < condition.said.end && condition.said.start < other.said.end;
        let so_far = meeting.as_ref().unwrap_or(&condition.rows).iter().copied();
        let both = so_far.filter(|row| condition.rows.binary_search(row).is_ok()).collect_vec();
        if !met.iter().any(overlaps) && (condition.is_certain || !both.is_empty()) {
            meeting = Some(both);
            met.push(condition);
        }
    }
    (met, meeting)
}

impl Reader<'_, '_> {
    /// The column in which a row holds most of the query, if that is more than `least`.
    fn matched_in(&self, row: u32, scale: &Scale, least: f32) -> Option<usize> {
        let weight = |text: &str| scale.of(self.ask.find(text)) / (1.0 + text.len() as f32 / 500.0);
        let weights = self.table.columns.iter().map(|column| column.get(row).map_or(0.0, |cell| weight(&cell.text)));
        let telling = weights.enumerate().filter(|&(_, weight)| weight > least);
        telling.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|(at, _)| at)
    }
}
