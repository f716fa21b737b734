//! How English words make a date. Chinese counts units in the same order (三天前, 上个月), so those rules serve both.

use super::Parsed;
use super::numbers::{is_day, is_year};
use super::when::{Base, When, Year};
use crate::text::cues::dates::Cue::{self, *};
use crate::text::cues::dates::{Doubt, Part, Unit};

/// The date that `cues` open with. What stands `before` them settles doubts.
pub fn date<'a>(before: &[Cue], cues: &'a [Cue]) -> Parsed<'a, When> {
    match *cues {
        [Portion(part), The, Length(unit @ (Unit::Week | Unit::Month | Unit::Year)), ref rest @ ..] => {
            Some((When::shifted(unit, 0, 0).part(part), rest))
        }
        [Portion(part), ref rest @ ..] => {
            let (whole, rest) = calendar(&[In], rest).or_else(|| relative(&[], rest))?;
            Some((if whole.from.part == Part::Whole { whole.part(part) } else { whole }, rest))
        }
        // A day of the week adds nothing to the date that follows it.
        [Weekday(_), Comma, ref rest @ ..] | [Weekday(_), ref rest @ ..] => calendar(&[], rest)
            .filter(|(when, _)| matches!(when.from.part, Part::Day(_)))
            .or_else(|| relative(before, cues)),
        _ => calendar(before, cues).or_else(|| relative(before, cues)),
    }
}

fn calendar<'a>(before: &[Cue], cues: &'a [Cue]) -> Parsed<'a, When> {
    match *cues {
        [Numeric(year, month, 0), ref rest @ ..] => Some((When::months(Year::Given(year), month, 1), rest)),
        [Numeric(year, month, day), ref rest @ ..] => Some((When::day(Year::Given(year), month, day.into()), rest)),
        [Ordinal(day), Of, Shift(months), Length(Unit::Month), ref rest @ ..] if is_day(day) => {
            Some((When::shifted(Unit::Month, months, months).part(Part::Day(day)), rest))
        }
        [Number(day) | Ordinal(day), Month(month, Doubt::Verb), ref rest @ ..] if is_day(day) => {
            year(rest).map(|(year, rest)| (When::day(year, month, day), rest))
        }
        [Number(day) | Ordinal(day), Month(month, _), ref rest @ ..]
        | [Ordinal(day), Of, Month(month, _), ref rest @ ..]
        | [Month(month, _), Number(day) | Ordinal(day), ref rest @ ..]
        | [Month(month, Doubt::None | Doubt::Name), The, Ordinal(day), ref rest @ ..]
            if is_day(day) && !is_amount(rest) =>
        {
            let (year, rest) = year_if_any(rest);
            Some((When::day(year, month, day), rest))
        }
        [Number(year), ref rest @ ..] if is_year(year) && !is_amount(rest) => {
            matches!(before, [.., In] | [.., The, Length(Unit::Year)]).then_some((When::year(Year::Given(year)), rest))
        }
        [Shift(0), Month(_, Doubt::Verb), ..] => None,
        [Shift(shift), name, ref rest @ ..] => {
            let unsaid = match shift {
                ..0 => Year::Previous,
                0 => Year::Current,
                1.. => Year::Next,
            };
            let (year, rest) = year(rest).unwrap_or((unsaid, rest));
            Some((time_of_year(name, year)?, rest))
        }
        [name, ref rest @ ..] => {
            let (year, rest) = year_if_any(rest);
            let is_meant = year != Year::Missing
                || matches!(
                    (before, name),
                    (_, Holiday(..) | Month(_, Doubt::None))
                        | ([.., In], _)
                        | ([.., In | On, The], Months(..))
                        | ([.., On | From | Between | To | Of], Month(_, Doubt::Name))
                );
            Some((time_of_year(name, year).filter(|_| is_meant)?, rest))
        }
        [] => None,
    }
}

pub fn time_of_year(name: Cue, year: Year) -> Option<When> {
    match name {
        Month(month, _) => Some(When::months(year, month, 1)),
        Months(first, count) => Some(When::months(year, first, count)),
        Holiday(month, day) => Some(When::day(year, month, day.into())),
        _ => None,
    }
}

/// The year that follows a month or day.
fn year(cues: &[Cue]) -> Parsed<'_, Year> {
    let ([Comma | Of, cues @ ..] | cues) = cues;
    match *cues {
        [Number(year), ref rest @ ..] if is_year(year) && !is_amount(rest) => Some((Year::Given(year), rest)),
        [FromThisYear(years), ref rest @ ..] => Some((Year::Shifted(years), rest)),
        _ => None,
    }
}

pub fn year_if_any(cues: &[Cue]) -> (Year, &[Cue]) {
    year(cues).unwrap_or((Year::Missing, cues))
}

/// Whether the number before these cues counts something.
pub fn is_amount(after: &[Cue]) -> bool {
    matches!(after, [Measure | Length(_), ..])
}

fn relative<'a>(before: &[Cue], cues: &'a [Cue]) -> Parsed<'a, When> {
    let follows_the = before.last() == Some(&The);
    match *cues {
        [FromToday(first, last), ref rest @ ..] => Some((When::shifted(Unit::Day, first, last), rest)),
        [FromThisYear(-1), ref rest @ ..] if follows_the => Some((When::past(Unit::Year, 1), rest)),
        [FromThisYear(years), ref rest @ ..] => Some((When::year(Year::Shifted(years)), rest)),
        [Shift(weeks), Length(Unit::Week), On, Weekday(day), ref rest @ ..]
        | [Weekday(day), Of, Shift(weeks), Length(Unit::Week), ref rest @ ..]
        | [Weekday(day), Shift(weeks), Length(Unit::Week), ref rest @ ..]
        | [Shift(weeks @ 0), Weekday(day), ref rest @ ..] => Some((Base::InWeek { day, weeks }.into(), rest)),
        [Shift(shift), Weekday(day), ref rest @ ..] => {
            Some((Base::Latest { day, until: if shift < 0 { -1 } else { 7 } }.into(), rest))
        }
        // What memory is asked about has mostly happened already.
        [Weekday(day), ref rest @ ..] => Some((Base::Latest { day, until: 0 }.into(), rest)),
        // "The next day" and "the last week of term" count from some other time.
        [Shift(_), Length(Unit::Day), ..] => None,
        [Shift(_), Length(_), Of, ..] | [Shift(1), Length(_), ..] if follows_the => None,
        [Shift(-1), Length(unit), ref rest @ ..] if follows_the => Some((When::past(unit, 1), rest)),
        [Shift(shift), Length(unit), ref rest @ ..] => Some((When::shifted(unit, shift, shift), rest)),
        [Past, Length(unit), ref rest @ ..] => Some((When::past(unit, 1), rest)),
        [Past | Shift(-1), ref rest @ ..] => length(rest).map(|((unit, _, most), rest)| (When::past(unit, most), rest)),
        _ => match length(cues)? {
            ((unit, least, most), [Ago, rest @ ..]) => Some((When::away(unit, -most, -least), rest)),
            ((unit, least, most), [Hence, rest @ ..]) => Some((When::away(unit, least, most), rest)),
            _ => None,
        },
    }
}

/// A length of time: its unit, and the least and the most of them that may be meant.
fn length(cues: &[Cue]) -> Parsed<'_, (Unit, i16, i16)> {
    let (least, most) = match *cues.first()? {
        Number(count) => (count, count),
        Count(least, most) => (least, most),
        _ => return None,
    };
    match cues[1..] {
        [Length(unit), ref rest @ ..] => Some(((unit, least, most), rest)),
        [YearMark, ref rest @ ..] => Some(((Unit::Year, least, most), rest)),
        _ => None,
    }
}
