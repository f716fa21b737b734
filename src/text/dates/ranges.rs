//! Two dates of the calendar that bound one stretch of time, and share what either leaves out.

use super::english::{is_amount, year_if_any};
use super::numbers::{is_day, is_year};
use super::when::{ANY_DAY, Base, When, Year};
use super::{Parsed, single};
use crate::text::cues::dates::Cue::{self, *};
use crate::text::cues::dates::Part;

/// "From May 9 to May 3" moves an appointment. It is not the year that lies between the two.
const MOST_DAYS_WITHOUT_YEAR: i64 = 300;

/// The range that `cues` open with.
pub fn range<'a>(before: &[Cue], cues: &'a [Cue]) -> Parsed<'a, When> {
    let joins = |cue: Cue| cue == To || (cue == And && matches!(before, [.., Between] | [.., Between, The]));
    let is_announced = matches!(before, [.., From | Between | In]);
    let (range, rest) = match *cues {
        [Number(first), join, Number(last), ref rest @ ..] if is_year(first) && is_year(last) && joins(join) => {
            let (is_meant, rest) = match rest {
                [YearMark, rest @ ..] => (true, rest),
                _ => (is_announced && !is_amount(rest), rest),
            };
            is_meant.then_some((When::year(Year::Given(first)).until(When::year(Year::Given(last))), rest))?
        }
        // "11 to 15 August"
        [Number(day) | Ordinal(day), join, ref rest @ ..] if is_day(day) && joins(join) => {
            let (end, rest) = single(&[], rest).filter(|(end, _)| is_one_day(*end))?;
            (end.part(Part::Day(day)).until(end), rest)
        }
        _ => {
            // Most runs have no joining word, and need not be parsed twice.
            cues.iter().take(12).find(|cue| joins(**cue))?;
            let (start, rest) = single(if is_announced { &[In] } else { &[On] }, cues)?;
            let (_, rest) = rest.split_first().filter(|(join, _)| joins(**join))?;
            matches!(start.from.base, Base::Months { .. }).then(|| ending(start, rest))??
        }
    };
    let days = range.resolve(ANY_DAY)?;
    let lacks_a_year = range.from.lacks_year() || range.to.lacks_year();
    (!lacks_a_year || days.length() <= MOST_DAYS_WITHOUT_YEAR).then_some((range, rest))
}

fn ending(start: When, cues: &[Cue]) -> Parsed<'_, When> {
    if let Some((end, rest)) = single(&[On], cues) {
        return matches!(end.to.base, Base::Months { .. }).then_some((start.until(end), rest));
    }
    // "August 11-15, 2023" and 8月11日至15日
    let ([Number(day), DayMark, ref rest @ ..] | [Number(day) | Ordinal(day), ref rest @ ..]) = *cues else {
        return None;
    };
    let Base::Months { year, first: month, .. } = start.from.base else { return None };
    let (given, rest) = year_if_any(rest);
    let end = When::day(if given == Year::Missing { year } else { given }, month, day);
    (is_one_day(start) && !is_amount(rest)).then_some((start.until(end), rest))
}

fn is_one_day(when: When) -> bool {
    matches!(when.from.part, Part::Day(_))
}
