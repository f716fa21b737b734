//! Reads numbers, and tells those of a date from versions, amounts and times of day.

use std::ops::RangeInclusive;

use super::lexicon::is_in_word;
use crate::text::cues::dates::{Cue, DIGITS_ZH, ORDINAL_ENDINGS, TEN_ZH};

/// Other numbers are far more often amounts than years.
const YEARS: RangeInclusive<i16> = 1900..=2099;
/// After one of these, a number is an amount.
const AMOUNT_SIGNS: [char; 6] = ['$', '€', '£', '¥', '￥', '#'];

pub fn is_year(number: i16) -> bool {
    YEARS.contains(&number)
}

pub fn is_day(number: i16) -> bool {
    (1..=31).contains(&number)
}

pub fn month(number: i16) -> Option<i8> {
    i8::try_from(number).ok().filter(|month| (1..=12).contains(month))
}

/// The cue of the digits at `at`, if they can be part of a date, and how many bytes were read.
pub fn digits(text: &str, at: usize) -> (Option<Cue>, usize) {
    let (before, text) = text.split_at(at);
    let length = figure_length(text.as_bytes());
    let (figure, after) = text.split_at(length);
    let ending = &after[..after.bytes().take_while(|&byte| is_in_word(byte)).count()];
    if before.ends_with(AMOUNT_SIGNS) || after.starts_with('%') {
        return (None, length);
    }
    if let Some(date) = numeric_date(figure).filter(|_| ending.is_empty() || ending.starts_with(['T', '_'])) {
        return (Some(date), length);
    }
    // In "11-15 May" and "May 8,2023", each number stands alone.
    let is_pair = |(_, second): &(&str, &str)| second.len() != 3 && second.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((first, _)) = figure.split_once(['-', ',']).filter(is_pair) {
        return (number(first).map(Cue::Number), first.len());
    }
    let cue = match ending {
        "" => number(figure).map(Cue::Number),
        _ if ORDINAL_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)) => number(figure).map(Cue::Ordinal),
        _ => None,
    };
    (cue, length + ending.len())
}

/// The length of digits, with whatever single marks join them.
fn figure_length(bytes: &[u8]) -> usize {
    let joins = |at: usize| b"-/.:,".contains(&bytes[at]) && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
    (0..bytes.len()).take_while(|&at| bytes[at].is_ascii_digit() || joins(at)).count()
}

fn number(digits: &str) -> Option<i16> {
    digits.parse().ok().filter(|_| digits.len() <= 4)
}

fn numeric_date(figure: &str) -> Option<Cue> {
    let mark = figure.chars().find(|c| !c.is_ascii_digit()).filter(|mark| "-/.".contains(*mark))?;
    let mut fields = figure.split(mark);
    let (a, b, c) = (fields.next()?, fields.next()?, fields.next());
    // 2023.1.2 is a version, and 2023-5 a subtraction.
    let is_padded = a.len() >= 2 && b.len() == 2 && c.is_none_or(|c| c.len() >= 2);
    if fields.next().is_some() || ((mark == '.' || c.is_none()) && !is_padded) {
        return None;
    }
    let (a, b) = (number(a)?, number(b)?);
    let Some(c) = c else { return (mark == '-' && is_year(a)).then_some(Cue::Numeric(a, month(b)?, 0)) };
    let (year, month_number, day) = match number(c)? {
        c if is_year(a) => (a, b, c),
        // With the year last, either order is in use, so only one of them may be possible.
        c if is_year(c) && a > 12 => (c, b, a),
        c if is_year(c) && (b > 12 || a == b) => (c, a, b),
        _ => return None,
    };
    is_day(day).then_some(Cue::Numeric(year, month(month_number)?, day as i8))
}

/// As `digits`, for a text that opens with Chinese numerals: 二十三, or 二〇二三.
pub fn chinese(text: &str) -> Option<(Option<Cue>, usize)> {
    let digit = |c: char| DIGITS_ZH.iter().find(|(digit, _)| *digit == c).map(|(_, value)| *value);
    let length = text.find(|c: char| c.is_ascii() || (c != TEN_ZH && digit(c).is_none())).unwrap_or(text.len());
    let numeral = Some(&text[..length]).filter(|numeral| !numeral.is_empty())?;
    let spelled = |digits: &str| digits.chars().try_fold(0_i16, |sum, c| sum.checked_mul(10)?.checked_add(digit(c)?));
    let below_ten = |digits: &str| spelled(digits).filter(|value| *value < 10);
    let cue = match numeral.split_once(TEN_ZH) {
        Some((tens, ones)) => {
            below_ten(tens).zip(below_ten(ones)).map(|(tens, ones)| Cue::Number(10 * tens.max(1) + ones))
        }
        None => spelled(numeral).and_then(|value| match (value / 10, value % 10) {
            // 三四天 is three or four days.
            (least @ 1..=8, most) if most == least + 1 => Some(Cue::Count(least, most)),
            _ => (value < 10 || is_year(value)).then_some(Cue::Number(value)),
        }),
    };
    Some((cue, length))
}
