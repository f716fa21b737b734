//! Describes a whole table in a line or two. Every figure is computed from all the rows.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{
    Cell, Survey,
    profile::Measure,
    value::{Exact, compare},
    write::written,
};
use crate::{condense::Allowance, text::cues::condense::Wish};

impl Survey<'_> {
    /// Also returns the columns that it covers whole: the constant ones that it had room for.
    pub(super) fn describe(&self, mut left: Allowance) -> (String, Vec<usize>) {
        let mut line = format!("[{}{} rows", self.table.place(), self.table.rows);
        if let Some((rows, conditions)) = &self.wanted.meeting {
            line += &format!(", {} match {conditions}", rows.len());
        }
        left.tokens -= left.cost(&line);
        let worth = |&at: &usize| {
            let profile = &self.profiles[at];
            // A constant is shown nowhere else.
            let by_kind = if profile.constant.is_some() { 10.0 * profile.worth } else { profile.worth };
            2.0 * profile.named + by_kind + f32::from(self.wanted.columns.contains(&at))
        };
        let by_worth = (0..self.profiles.len()).sorted_by(|a, b| worth(b).total_cmp(&worth(a))).take(40).collect_vec();
        let sums = by_worth.iter().filter(|_| self.ask.wishes(Wish::Total)).filter_map(|&at| self.sum(at)).take(3);
        line.extend(sums.map(|sum| format!("; {sum}")).filter(|sum| left.spend(sum)));
        let mut covered = Vec::new();
        for (at, fact) in by_worth
            .iter()
            .filter_map(|&at| Some((at, format!("; {}", self.column(at)?))))
            .filter(|(_, fact)| left.spend(fact))
        {
            line += &fact;
            covered.extend(self.profiles[at].constant.map(|_| at));
        }
        (line + "]\n", covered)
    }

    fn column(&self, at: usize) -> Option<String> {
        let (column, profile) = (&self.table.columns[at], &self.profiles[at]);
        let name = if column.name.is_empty() { format!("column {}", at + 1) } else { column.name.clone() };
        if let Some(constant) = profile.constant {
            return (!constant.is_blank() && constant.text.len() <= 200)
                .then(|| format!("{name} = {}", written(constant)));
        }
        if profile.is_category() && (profile.measure.is_none() || profile.counts.len() <= 4) {
            let counts =
                profile.counts.iter().sorted_by_key(|&(cell, count)| (Reverse(count), &cell.text, cell.is_string));
            let shown = |cell: &Cell| if cell.text.is_empty() { "\"\"".into() } else { written(cell).into_owned() };
            let times = if profile.measure.is_some() { "×" } else { "" };
            let counts = counts.map(|(cell, count)| format!("{} {times}{count}", shown(cell)));
            return Some(format!("{name}: {}", counts.format(", ")));
        }
        let measure = profile.measure.filter(|_| !profile.is_identifier)?;
        let values = column.cells.iter().filter_map(|(_, cell)| Some((measure.read(&cell.text)?, &*cell.text)));
        // Beside bare numbers, `m` may be minutes or thousandths, so their order is unknown.
        let has = |holds: fn(&str) -> bool| column.cells.iter().any(|(_, cell)| holds(&cell.text));
        if has(|text| text.ends_with('m')) && has(|text| text.parse::<f64>().is_ok_and(|it| it != 0.0)) {
            return None;
        }
        let (least, most) = values.minmax_by(|&a, &b| compare(a, b)).into_option()?;
        Some(format!("{name}: {} to {}", least.1, most.1))
    }

    /// Over the rows that meet the query's conditions, if it has any. A column with a cell that is no plain decimal has none.
    fn sum(&self, at: usize) -> Option<String> {
        let (column, profile) = (&self.table.columns[at], &self.profiles[at]);
        let meeting = self.wanted.meeting.as_ref().map(|(rows, _)| rows);
        let mut cells = column
            .cells
            .iter()
            .filter(|(row, cell)| !cell.is_blank() && meeting.is_none_or(|rows| rows.binary_search(row).is_ok()));
        let start = (profile.measure == Some(Measure::Amount) && !profile.is_identifier).then(Exact::default)?;
        let (sum, count) =
            cells.try_fold((start, 0), |(sum, count), (_, cell)| Some((sum.plus(&cell.text)?, count + 1)))?;
        let which = if meeting.is_some() { "matching " } else { "" };
        Some(format!("sum of {} over {count} {which}rows: {sum}", column.name))
    }
}
