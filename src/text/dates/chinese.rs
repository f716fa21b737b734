//! How Chinese words make a date: from the year down to the day.

use super::Parsed;
use super::english::time_of_year;
use super::numbers::{self, is_day, is_year};
use super::when::{Base, When, Year};
use crate::text::cues::dates::Cue::{self, *};
use crate::text::cues::dates::{Part, Unit};

/// The date that `cues` open with. What stands `before` them settles doubts.
pub fn date<'a>(before: &[Cue], cues: &'a [Cue]) -> Parsed<'a, When> {
    let this = |unit| When::shifted(unit, 0, 0);
    let is_counted = matches!(before, [.., Number(_) | Count(..)]);
    match *cues {
        [Number(year), YearMark, ref rest @ ..] if is_year(year) => {
            in_year(Year::Given(year), rest).or(Some((When::year(Year::Given(year)), rest)))
        }
        [FromThisYear(years), ref rest @ ..] => in_year(Year::Shifted(years), rest),
        [Shift(months), MonthMark | Length(Unit::Month), ref rest @ ..] if !matches!(before, [.., The]) => {
            Some(in_month(When::shifted(Unit::Month, months, months), rest))
        }
        [Shift(weeks), WeekdayZh(day), ref rest @ ..]
        | [Shift(weeks), Length(Unit::Week), WeekdayZh(day), ref rest @ ..]
        | [Shift(weeks), Length(Unit::Week), Of, WeekdayZh(day), ref rest @ ..] => {
            Some((Base::InWeek { day, weeks }.into(), rest))
        }
        // 一周三次 is three times a week.
        [WeekdayZh(day), ref rest @ ..] if !is_counted => Some((Base::Latest { day, until: 0 }.into(), rest)),
        [YearMark, PortionZh(part), ref rest @ ..] if !is_counted => Some((this(Unit::Year).part(part), rest)),
        [MonthMark, PortionZh(part) | TenDays(part), ref rest @ ..] | [TenDays(part), ref rest @ ..] if !is_counted => {
            Some((this(Unit::Month).part(part), rest))
        }
        [Months(first, 6), ref rest @ ..] => Some((When::months(Year::Shifted(0), first, 6), rest)),
        _ => month(Year::Missing, cues),
    }
}

/// What narrows a year that has been named.
fn in_year(year: Year, cues: &[Cue]) -> Parsed<'_, When> {
    let ([Of, cues @ ..] | cues) = cues;
    match *cues {
        [YearMark, PortionZh(part), ref rest @ ..] | [PortionZh(part), ref rest @ ..] => {
            Some((When::year(year).part(part), rest))
        }
        // 今年冬天, said in January, is the winter that began the year before.
        [Months(12, count), ref rest @ ..] if year == Year::Shifted(0) => {
            Some((When::months(Year::Current, 12, count), rest))
        }
        [name @ (Months(..) | Holiday(..)), ref rest @ ..] => Some((time_of_year(name, year)?, rest)),
        _ => month(year, cues),
    }
}

fn month(year: Year, cues: &[Cue]) -> Parsed<'_, When> {
    let [Number(month), MonthMark, ref rest @ ..] = *cues else { return None };
    Some(in_month(When::months(year, numbers::month(month)?, 1), rest))
}

/// The month, narrowed by the day or part that follows it.
fn in_month(month: When, cues: &[Cue]) -> (When, &[Cue]) {
    let ([Of | MonthMark, narrower @ ..] | narrower) = cues;
    match *narrower {
        [Number(day), DayMark, WeekdayZh(_), ref rest @ ..] | [Number(day), DayMark, ref rest @ ..] if is_day(day) => {
            (month.part(Part::Day(day)), rest)
        }
        // 8月11到15日
        [Number(day), ref rest @ ..] if matches!(rest, [To, Number(_), DayMark, ..]) => {
            (month.part(Part::Day(day)), rest)
        }
        [PortionZh(part) | TenDays(part), ref rest @ ..] => (month.part(part), rest),
        _ => (month, cues),
    }
}
