//! Reads the bounds that a query sets on a table's columns: "over 100", "before 2024-03-01", 100元以下.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::{
    conditions::{Condition, Reader},
    profile::Measure,
    value::{moment, number},
};
use crate::text::{cues::condense::Wish, pattern};

const MAX_BOUNDS: usize = 4;
/// How far before a bound the words are looked for that make it inclusive, or turn it round.
const LEAD_IN_BYTES: usize = 16;
const INCLUDING: [&str; 7] = ["at least", "at most", "up to", "since", "=", "至少", "不超过"];
const DENYING: [&str; 7] = ["not ", "no more", "no less", "no fewer", "不高于", "不低于", "不少于"];

/// Which values a bound lets through.
struct Side {
    is_above: bool,
    is_inclusive: bool,
}

impl Reader<'_, '_> {
    pub fn comparisons(&self) -> Vec<Condition> {
        static BOUND: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"-?[0-9][0-9,./:-]*(?: ?(?:[kmgt]i?b|[kmg]i?|ms|s|h|d)\b|[%万亿元])?"));
        BOUND.find_iter(&self.ask.text).filter_map(|bound| self.comparison(bound)).take(MAX_BOUNDS).collect()
    }

    fn comparison(&self, bound: Match) -> Option<Condition> {
        let text = bound.as_str().trim_end_matches([',', '.']);
        let Side { is_above, is_inclusive } = self.side(bound)?;
        let (measure, limit) =
            moment(text).map(|it| (Measure::Time, it)).or_else(|| Some((Measure::Amount, number(text)?)))?;
        let at = self.bounded_column(bound, measure)?;
        let column = &self.table.columns[at];
        // The query is in lower case, so the column tells whether its `m` is for mega.
        let is_mega = text.ends_with('m') && !column.cells.iter().any(|(_, cell)| cell.text.ends_with('m'));
        let limit = if is_mega { number(&text.to_uppercase())? } else { limit };
        // A day stands for all of its hours.
        let is_a_day = measure == Measure::Time && !text.contains(':');
        let grain = |value: f64| if is_a_day { (value / 1e6).floor() } else { value };
        let holds = |value: f64| {
            let order = grain(value).partial_cmp(&grain(limit));
            order.is_some_and(|order| if order.is_eq() { is_inclusive } else { order.is_gt() == is_above })
        };
        let sign = [["<", "≤"], [">", "≥"]][usize::from(is_above)][usize::from(is_inclusive)];
        Some(Condition {
            column: at,
            said: bound.range(),
            words: format!("{} {sign} {text}", column.name),
            rows: self.values(at, measure).filter(|&(_, value)| holds(value)).map(|(row, _)| row).collect(),
            is_certain: true,
            is_denied: false,
        })
    }

    /// None for a number that bounds nothing.
    fn side(&self, bound: Match) -> Option<Side> {
        let query = &self.ask.text;
        // Chinese may say it after the number, and then includes the number.
        let follows = self.ask.wishes.iter().find(|(wish, said)| {
            matches!(wish, Wish::Above | Wish::Below)
                && !query[said.clone()].is_ascii()
                && (bound.end()..bound.end() + 4).contains(&said.start)
        });
        let wish = self.wish_before(bound.start(), 3).or(follows.map(|(wish, _)| *wish));
        let is_above = wish.filter(|wish| *wish != Wish::Not)? == Wish::Above;
        let lead_in = &query[query.floor_char_boundary(bound.start().saturating_sub(LEAD_IN_BYTES))..bound.start()];
        let says = |phrases: &[&str]| phrases.iter().any(|it| lead_in.contains(it));
        let (is_inclusive, is_denied) = (follows.is_some() || says(&INCLUDING), says(&DENYING));
        Some(Side { is_above: is_above != is_denied, is_inclusive: is_inclusive != is_denied })
    }

    /// The one that the query names best, and nearest to the bound.
    fn bounded_column(&self, bound: Match, measure: Measure) -> Option<usize> {
        let likelihood = |&at: &usize| {
            let said = self.ask.text.find(&self.table.columns[at].name.to_lowercase());
            self.profiles[at].named + said.map_or(0.0, |said| 4.0 / (2 + said.abs_diff(bound.start())) as f32)
        };
        let needs_no_name = measure == Measure::Time || self.measured(measure).count() == 1;
        let meant = self.measured(measure).filter(|&at| needs_no_name || self.profiles[at].named > 0.0);
        meant.rev().max_by(|a, b| likelihood(a).total_cmp(&likelihood(b)))
    }
}
