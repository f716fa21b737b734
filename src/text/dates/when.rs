//! A date as it was worded, and the days that it means once it is known when it was said.

use jiff::ToSpan;
use jiff::civil::{Date, date};

use crate::text::cues::dates::{Part, Unit};

/// Far enough to reach a 29 February.
const YEARS_SEARCHED: i16 = 4;
/// Stands in for the day of speaking where any day will do. Its year is a leap year.
pub(super) const ANY_DAY: Date = date(2000, 7, 1);

/// A run of days, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

/// From the beginning of one period to the end of another, which is mostly the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct When {
    pub(super) from: Period,
    pub(super) to: Period,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Period {
    pub base: Base,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// `count` months of the calendar, from the month `first`.
    Months { year: Year, first: i8, count: i8 },
    /// So many units from the current one. Weeks begin on Monday.
    Shifted(Unit, i16),
    /// A day of the week that lies so many weeks from this one.
    InWeek { day: i8, weeks: i16 },
    /// The latest such day of the week, up to the day that lies `until` days from today.
    Latest { day: i8, until: i16 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Year {
    Given(i16),
    Shifted(i16),
    /// Whichever puts the period nearest.
    Missing,
    /// As `Missing`, but worded as relative: "this winter".
    Current,
    /// The latest in which the period is over.
    Previous,
    /// The first in which it has yet to begin.
    Next,
}

impl When {
    /// `None` for a day that the calendar lacks, such as the 31st of a short "last month".
    pub fn resolve(self, said: Date) -> Option<Days> {
        // An end that lacks its year takes it from the other end.
        let (first, last) = match (self.from.lacks_year(), self.to.lacks_year()) {
            _ if self.from == self.to => return self.from.resolve(said),
            (true, false) => {
                let last = self.to.resolve(said)?.last;
                (self.from.in_years_around(last).rfind(|days| days.first <= last)?.first, last)
            }
            (_, true) => {
                let first = self.from.resolve(said)?.first;
                (first, self.to.in_years_around(first).find(|days| days.last >= first)?.last)
            }
            _ => (self.from.resolve(said)?.first, self.to.resolve(said)?.last),
        };
        (first <= last).then_some(Days { first, last })
    }

    /// Whether it names a time of year but no year, as "in June" does. `resolve` then picks the nearest.
    pub fn lacks_year(self) -> bool {
        self.from.lacks_year() && self.to.lacks_year()
    }

    /// Whether it counts from the day of speaking, as "last week" does.
    pub fn is_relative(self) -> bool {
        [self.from, self.to]
            .iter()
            .any(|period| !matches!(period.base, Base::Months { year: Year::Given(_) | Year::Missing, .. }))
    }

    /// Rules out 30 February.
    pub(super) fn exists(self) -> bool {
        self.is_relative() || self.resolve(ANY_DAY).is_some()
    }

    pub(super) fn months(year: Year, first: i8, count: i8) -> Self {
        Base::Months { year, first, count }.into()
    }

    pub(super) fn year(year: Year) -> Self {
        Self::months(year, 1, 12)
    }

    pub(super) fn day(year: Year, month: i8, day: i16) -> Self {
        Self::months(year, month, 1).part(Part::Day(day))
    }

    /// From `first` to `last` units from the current one.
    pub(super) fn shifted(unit: Unit, first: i16, last: i16) -> Self {
        Self::from(Base::Shifted(unit, first)).until(Base::Shifted(unit, last).into())
    }

    /// "Two weeks ago" is no week of the calendar, but the days around the fourteenth before.
    pub(super) fn away(unit: Unit, first: i16, last: i16) -> Self {
        match unit {
            Unit::Week => Self::shifted(
                Unit::Day,
                first.saturating_mul(7).saturating_sub(3),
                last.saturating_mul(7).saturating_add(3),
            ),
            _ => Self::shifted(unit, first, last),
        }
    }

    /// The `count` units that end today.
    pub(super) fn past(unit: Unit, count: i16) -> Self {
        let days: i16 = match unit {
            Unit::Weekend => return Self::shifted(unit, -count, -1),
            Unit::Day => 1,
            Unit::Week => 7,
            Unit::Month => 31,
            Unit::Year => 365,
        };
        Self::shifted(Unit::Day, days.saturating_mul(-count), 0)
    }

    pub(super) fn part(self, part: Part) -> Self {
        Self { from: Period { part, ..self.from }, to: Period { part, ..self.to } }
    }

    pub(super) fn until(self, end: Self) -> Self {
        Self { from: self.from, to: end.to }
    }
}

impl From<Base> for When {
    fn from(base: Base) -> Self {
        let period = Period { base, part: Part::Whole };
        Self { from: period, to: period }
    }
}

impl Period {
    pub fn lacks_year(self) -> bool {
        matches!(self.base, Base::Months { year: Year::Missing, .. })
    }

    fn resolve(self, said: Date) -> Option<Days> {
        let today = i64::from(said.weekday().to_monday_zero_offset());
        let in_week =
            |weeks: i16, day: i64, length| Days::starting(add(said, 7 * i64::from(weeks) + day - today)?, length);
        let whole = match self.base {
            Base::Months { year, .. } => {
                let mut each = self.in_years_around(said);
                return match year {
                    Year::Given(year) => self.in_year(year),
                    Year::Shifted(years) => self.in_year(said.year().checked_add(years)?),
                    Year::Missing | Year::Current => each.min_by_key(|days| days.distance(said)),
                    Year::Previous => each.rfind(|days| days.last < said),
                    Year::Next => each.find(|days| days.first > said),
                };
            }
            Base::Shifted(Unit::Day, days) => Days::starting(add(said, days.into())?, 1),
            Base::Shifted(Unit::Week, weeks) => in_week(weeks, 0, 7),
            Base::Shifted(Unit::Weekend, weeks) => in_week(weeks, 5, 2),
            Base::Shifted(Unit::Month, months) => Days::months(said.checked_add(months.months()).ok()?, 1),
            Base::Shifted(Unit::Year, years) => {
                Days::months(Date::new(said.year().checked_add(years)?, 1, 1).ok()?, 12)
            }
            Base::InWeek { day, weeks } => in_week(weeks, day.into(), 1),
            Base::Latest { day, until } => {
                let until = i64::from(until);
                Days::starting(add(said, until - (today + until - i64::from(day)).rem_euclid(7))?, 1)
            }
        };
        whole?.part(self.part)
    }

    fn in_year(self, year: i16) -> Option<Days> {
        let Base::Months { first, count, .. } = self.base else { return None };
        Days::months(Date::new(year, first, 1).ok()?, count)?.part(self.part)
    }

    /// Oldest first.
    fn in_years_around(self, day: Date) -> impl DoubleEndedIterator<Item = Days> {
        (day.year() - YEARS_SEARCHED..=day.year() + YEARS_SEARCHED).filter_map(move |year| self.in_year(year))
    }
}

impl Days {
    fn starting(first: Date, length: i64) -> Option<Self> {
        Some(Self { first, last: add(first, length - 1)? })
    }

    /// `count` whole months, from that of `day`.
    fn months(day: Date, count: i8) -> Option<Self> {
        let first = day.first_of_month();
        Some(Self { first, last: first.checked_add((count - 1).months()).ok()?.last_of_month() })
    }

    pub(super) fn length(self) -> i64 {
        days_between(self.first, self.last) + 1
    }

    fn distance(self, day: Date) -> i64 {
        days_between(day, self.first).max(days_between(self.last, day)).max(0)
    }

    fn part(self, part: Part) -> Option<Self> {
        let length = self.length();
        // A month's thirds are its 上旬, 中旬 and 下旬, which change on the 11th and the 21st.
        let third = if (28..=31).contains(&length) { 10 } else { length / 3 };
        let (start, end) = match part {
            Part::Whole => return Some(self),
            Part::Early => (0, third.max(1)),
            Part::Middle => (third, (2 * third).max(1)),
            Part::Late => (2 * third, length),
            Part::Day(day) => (i64::from(day) - 1, day.into()),
            Part::Week(week) => (7 * (i64::from(week) - 1), 7 * i64::from(week)),
            Part::LastWeek => (length - 7, length),
        };
        Self::starting(add(self.first, start)?, end - start).filter(|_| start >= 0 && end <= length)
    }
}

fn add(day: Date, days: i64) -> Option<Date> {
    day.checked_add(jiff::SignedDuration::from_hours(24 * days)).ok()
}

fn days_between(earlier: Date, later: Date) -> i64 {
    later.duration_since(earlier).as_hours() / 24
}
