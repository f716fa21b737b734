//! Reads the numbers and ids of a text by their value, so that 800,000, 800k and 八十万 are the same.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::{
    cues::{
        dates::DIGITS_ZH,
        numbers::{BELOW_TWENTY, IN_ORDER, MEASURES_ZH, SCALES, TENS},
    },
    pattern,
};

/// More digits than a float holds exactly make an id.
const MAX_DIGITS: usize = 15;
/// No number has more words, and working out its value is quadratic in them.
const MAX_PARTS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// Plain digits, or an id in lower case.
    pub value: String,
    /// False for what only may be a number: "one", "May", the 四 of 四川, or 19 for "7 pm".
    pub is_certain: bool,
}

/// One word of a number.
#[derive(Clone, Copy)]
enum Part {
    Figure(f64),
    Word(f64),
    Scale(f64),
}

/// In order, repeats included. A date or a time of day gives each of its fields.
pub fn numbers(text: &str) -> Vec<Number> {
    static WORD: LazyLock<regex::Regex> = LazyLock::new(|| {
        pattern(r"[a-z]+\d[a-z0-9]*|\d+[a-z]+\d[a-z0-9]*|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|[a-z]+|[^ -]")
    });
    // Full-width digits are digits, but a full-width comma is never inside a number.
    let text: String = text.replace('，', "、").nfkc().flat_map(char::to_lowercase).collect();
    let (mut found, mut parts, mut end) = (Vec::new(), Vec::new(), 0);
    for word in WORD.find_iter(&text) {
        let (word, part, start) = (word.as_str(), part_of(word.as_str()), word.start());
        let is_joiner = word == "and" && matches!(parts.last(), Some(Part::Scale(_)));
        let goes_on = is_joiner || part.zip(parts.last()).is_some_and(|(next, last)| continues(*last, next));
        if !goes_on || parts.len() == MAX_PARTS {
            finish(&mut parts, &text[end..], &mut found);
        }
        match part {
            Some(part) => {
                parts.push(part);
                end = start + word.len();
            }
            None if word.contains(|c: char| c.is_ascii_digit()) => {
                found.push(Number { value: word.into(), is_certain: true });
            }
            None => {
                let place = IN_ORDER.iter().find_map(|row| position(row, word));
                found.extend(place.map(|place| number(place + 1.0, false)));
            }
        }
    }
    finish(&mut parts, &text[end..], &mut found);
    found
}

fn part_of(word: &str) -> Option<Part> {
    if word.bytes().all(|byte| byte.is_ascii_digit() || b",.".contains(&byte)) {
        return Some(word.replace(',', "")).filter(|digits| digits.len() <= MAX_DIGITS)?.parse().ok().map(Part::Figure);
    }
    let chinese = || DIGITS_ZH.iter().find(|(digit, _)| word.starts_with(*digit)).map(|(_, value)| f64::from(*value));
    let tens = || position(TENS, word).map(|place| 20.0 + 10.0 * place);
    let scale = || SCALES.iter().find(|(name, _)| *name == word).map(|(_, scale)| Part::Scale(*scale));
    position(BELOW_TWENTY, word).or_else(tens).or_else(chinese).map(Part::Word).or_else(scale)
}

fn position(row: &str, word: &str) -> Option<f64> {
    row.split(' ').position(|own| own == word).map(|place| place as f64)
}

fn continues(last: Part, next: Part) -> bool {
    match (last, next) {
        (_, Part::Scale(_)) | (Part::Scale(_), Part::Word(_)) => true,
        // "Twenty-five", and the end of 一百零五.
        (Part::Word(first), Part::Word(second)) => (first >= 20.0 || first == 0.0) && second < 10.0,
        _ => false,
    }
}

/// Empties `parts`, which `after` follows.
fn finish(parts: &mut Vec<Part>, after: &str, found: &mut Vec<Number>) {
    let Some(&first) = parts.first() else { return };
    let value = value_of(parts);
    let is_certain = match first {
        // The minutes of 7:00 say nothing.
        Part::Figure(_) => value != 0.0,
        _ if after.starts_with(|c| MEASURES_ZH.contains(c)) => value > 1.0,
        Part::Word(_) => value > 1.0 && (parts.len() > 1 || after.starts_with(|c: char| c.is_ascii())),
        Part::Scale(_) => false,
    };
    found.push(number(value, is_certain));
    // An hour may be told by the other clock.
    if (1.0..24.0).contains(&value) && [":", "点", "pm", " pm", " p.m"].iter().any(|mark| after.starts_with(mark)) {
        found.push(number((value + 12.0) % 24.0, false));
    }
    parts.clear();
}

fn value_of(parts: &[Part]) -> f64 {
    // A scale multiplies all the smaller terms before it: 三千五百万.
    let mut terms = Vec::<f64>::new();
    for (at, part) in parts.iter().enumerate() {
        match *part {
            Part::Figure(value) | Part::Word(value) => terms.push(value),
            Part::Scale(scale) => {
                let larger = terms.iter().take_while(|term| **term >= scale).count();
                let follows_figure = at > 0 && matches!(parts[at - 1], Part::Figure(_));
                let times: f64 = terms.drain(if follows_figure { 0 } else { larger }..).sum();
                terms.push(if times == 0.0 { scale } else { times * scale });
            }
        }
    }
    terms.iter().sum()
}

fn number(value: f64, is_certain: bool) -> Number {
    // Rounded, since 1.1 times 10,000 is not exact.
    let value = if value.fract() == 0.0 { value } else { (value * 1e6).round() / 1e6 };
    Number { value: value.to_string(), is_certain }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn certain(text: &str) -> Vec<String> {
        numbers(text).into_iter().filter(|it| it.is_certain).map(|it| it.value).collect()
    }

    #[test]
    fn a_number_has_one_value_however_it_is_written() {
        for text in
            ["$800,000.00", "800000", "800k", "0.8 million", "eight hundred thousand", "80万", "八十万元", "８０万"]
        {
            assert_eq!(certain(text), ["800000"], "{text}");
        }
        assert_eq!(
            certain("two hundred and twenty-five, 1.1万，一百零五块，三千五百万，十二个"),
            ["225", "11000", "105", "35000000", "12"]
        );
    }

    #[test]
    fn ids_stay_whole_and_dates_fall_into_fields() {
        assert_eq!(certain("UA902, 4f3a9c, 12345678901234567891"), ["ua902", "4f3a9c", "12345678901234567891"]);
        assert_eq!(certain("2024-05-03 at 7:00, 100，200"), ["2024", "5", "3", "7", "100", "200"]);
    }

    #[test]
    fn an_endless_run_of_number_words_is_read_in_bounded_pieces() {
        for word in ["十", "万", "hundred ", "thousand and ", "三百"] {
            assert!(numbers(&word.repeat(10 * MAX_PARTS)).len() >= 10, "{word}");
        }
    }

    #[test]
    fn a_numeral_inside_a_word_is_not_certain() {
        assert!(certain("The one in May, ok? 我们一起去四川，千万别忘，十分感谢").is_empty());
    }
}
