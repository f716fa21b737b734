//! What people write: its dates, numbers, facts and names.

use std::ops::Range;

use itertools::Itertools;
use jiff::civil::{Date, date};

use super::each_text;
use crate::{
    graph::{READ_BYTES, reading},
    profile::{choices, rules},
    text,
};

const DAYS_OF_SPEAKING: [Date; 3] = [Date::MIN, date(2024, 2, 29), Date::MAX];

pub fn dates(data: &[u8]) {
    each_text(data, |text| {
        read_dates(text);
        text::numbers(text);
        text::terms(text);
        read_facts(text);
        read_names(text::clip(text, READ_BYTES));
    });
}

fn read_dates(text: &str) {
    let mentions = text::dates::mentions(text);
    assert_in_order(text, mentions.iter().map(|mention| &mention.bytes));
    let resolved = mentions.iter().flat_map(|mention| DAYS_OF_SPEAKING.map(|said| mention.when.resolve(said)));
    assert!(resolved.flatten().all(|days| days.first <= days.last), "a date ends before it begins");
}

/// Each line is also read as a message that follows the one before.
fn read_facts(text: &str) {
    let mut claims = [rules::claims(text), rules::promises(text)].concat();
    for (asked, said) in [""].into_iter().chain(text.lines()).tuple_windows().take(8) {
        let earlier = claims.iter().zip(1..).collect_vec();
        let new = choices::read(&rules::own_statements(said).take(64).collect_vec(), text::tail(asked, 300), &earlier);
        claims.extend(new.into_iter().map(|(claim, _)| claim));
        rules::is_admissible(text, said);
    }
    assert!(claims.iter().all(|claim| text.contains(&claim.text)), "a fact is not verbatim");
    claims.iter().tuple_windows().for_each(|(earlier, later)| _ = rules::ends(later, earlier));
    rules::attributes_asked(text);
}

fn read_names(text: &str) {
    assert_in_order(text, reading::read(text).mentions.iter().map(|mention| &mention.bytes));
    assert_in_order(text, reading::references(text).iter().map(|reference| &reference.bytes));
    assert_in_order(text, reading::items(text).iter());
    assert_in_order(text, reading::code(text).iter());
    reading::ids(text);
    reading::kinds_asked(text);
}

fn assert_in_order<'a>(text: &str, ranges: impl Iterator<Item = &'a Range<usize>>) {
    let mut end = 0;
    for range in ranges {
        assert!(range.start >= end && text.get(range.clone()).is_some(), "{range:?} is out of place");
        end = range.end;
    }
}
