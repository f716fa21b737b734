//! Decides which standing choice a new one replaces. A replaced value is hidden, so in doubt both stay.

use itertools::Itertools;
use jiff::civil::{Date, date};

use super::{Claim, said::Said, values::UNKNOWN};
use crate::text::{
    cues::choices::{Cue, MINUTES},
    dates, numbers,
};

/// In messages: the last exchange.
const JUST_NOW: u32 = 2;
/// For so many messages a choice is still the matter in hand.
pub const IN_HAND: u32 = 8;
/// For so many messages "make it red" can mean it without naming it.
const IN_REACH: u32 = 40;
/// A bare number can only replace one that is at most so many times larger or smaller.
const MAX_RATIO: f64 = 5.0;
/// Dates are compared as if they had all been said on this day.
const ANY_DAY: Date = date(2000, 7, 1);
/// What a bare number can be a value of.
const COUNTED: [&str; 7] = ["budget", "amount", "party size", "quantity", "nights", "time", "size"];
/// One arrangement has only one of each, so to say another is to change it.
const RESTATED: [&str; 6] = ["time", "date", "party size", "origin", "destination", "budget"];

/// The positions in `earlier` of the choice that `new` replaces and of its repeats, oldest first.
pub fn replaced(new: &Said, earlier: &[(&Claim, u32)]) -> Vec<usize> {
    let Some(at) = latest_replaced(new, earlier) else { return Vec::new() };
    earlier[..=at].iter().positions(|(other, _)| repeats(other, earlier[at].0)).collect()
}

fn repeats(a: &Claim, b: &Claim) -> bool {
    a.attribute == b.attribute && a.subject == b.subject && is_same(&a.value, b)
}

fn latest_replaced(new: &Said, earlier: &[(&Claim, u32)]) -> Option<usize> {
    let rivals = rivals(new, earlier);
    let &at = rivals.first()?;
    let (old, ago) = earlier[at];
    let mut rivals = rivals.iter().map(|&at| earlier[at]);
    let is_restated = rivals.clone().any(|(rival, _)| is_same(new.value, rival));
    // Of several, "it" is the one that was spoken of just now, if only one was.
    let is_clear = rivals.find(|(other, _)| !repeats(other, old)).is_none_or(|(other, other_ago)| {
        other_ago > ago && (ago <= JUST_NOW || (other.subject == old.subject && ago <= IN_HAND))
    });
    (is_clear && !is_restated && replaces(new, earlier, at)).then_some(at)
}

/// The positions of the choices that `new` could mean, newest first.
fn rivals(new: &Said, earlier: &[(&Claim, u32)]) -> Vec<usize> {
    let is_about = |old: &Claim| old.subject == new.subject || old.subject.is_empty() || new.subject.is_empty();
    let may_be_meant = |old: &Claim| new.turned_down.is_empty() || new.turned_down.iter().any(|it| is_same(it, old));
    let is_rival = |old: &Claim| is_about(old) && competes(new, old) && may_be_meant(old);
    let mut rivals = earlier.iter().positions(|(old, _)| is_rival(old)).rev().collect_vec();
    if rivals.iter().any(|&at| names_matter_of(new, earlier[at].0)) {
        rivals.retain(|&at| names_matter_of(new, earlier[at].0));
    }
    rivals
}

fn names_matter_of(new: &Said, old: &Claim) -> bool {
    !new.subject.is_empty() && old.subject == new.subject
}

/// Whether `new` is said plainly enough, and soon enough, to replace the choice at `at`.
fn replaces(new: &Said, earlier: &[(&Claim, u32)], at: usize) -> bool {
    let (old, ago) = earlier[at];
    let is_named = names_matter_of(new, old);
    let is_addition = new.stance.has(Cue::Adds) && !new.stance.has(Cue::Objects);
    if !new.turned_down.is_empty() {
        true
    } else if !new.is_to_the_point || is_addition || (!is_named && has_moved_on(new, earlier, at)) {
        false
    } else if new.stance.has(Cue::Changes) || (new.stance.corrects() && new.attribute == "budget") {
        is_named || ago <= IN_REACH
    } else if new.stance.corrects() {
        ago <= if is_named || new.subject.is_empty() { IN_REACH / 2 } else { IN_HAND }
    } else {
        let is_same_matter = old.subject == new.subject || (new.subject.is_empty() && new.attribute != "budget");
        RESTATED.contains(&new.attribute) && is_same_matter && !new.opens_matter && ago <= IN_HAND
    }
}

/// Whether another matter has come up since the choice at `at`.
fn has_moved_on(new: &Said, earlier: &[(&Claim, u32)], at: usize) -> bool {
    let ((old, ago), (until, since)) = (earlier[at], earlier.split_at(at + 1));
    let is_other = |subject: &str| {
        let is_known = old.subject.is_empty() && until.iter().any(|(it, _)| it.subject == subject);
        !is_known && !["", &old.subject, &new.subject].contains(&subject)
    };
    since.iter().any(|&(it, its_ago)| its_ago < ago && is_other(&it.subject))
}

/// Whether the two are values of one attribute.
fn competes(new: &Said, old: &Claim) -> bool {
    let is_near = || figure(new.value).zip(figure(&old.value)).is_some_and(|(a, b)| a.max(b) <= MAX_RATIO * a.min(b));
    // Tuesday narrows "next week", and does not replace it.
    let is_as_fine = || is_one_day(new.value) == is_one_day(&old.value);
    match (new.attribute, old.attribute.as_str()) {
        (UNKNOWN, attribute) => COUNTED.contains(&attribute) && is_near(),
        ("amount", "budget") => new.stance.corrects() && is_near(),
        ("date", "deadline") => new.stance.has(Cue::Changes) || !new.turned_down.is_empty(),
        ("date", "date") => is_as_fine() || new.stance.has(Cue::Changes),
        ("quantity", "quantity") => unit(new.value) == unit(&old.value),
        (new, old) => new == old,
    }
}

fn figure(value: &str) -> Option<f64> {
    numbers(value).first()?.value.parse().ok()
}

/// Enough of it to tell boxes from bottles, singular or plural.
fn unit(value: &str) -> String {
    match value.rsplit_once(' ') {
        Some((_, word)) => word.to_lowercase().chars().take(3).collect(),
        None => value.chars().next_back().into_iter().collect(),
    }
}

fn days(value: &str) -> Option<dates::Days> {
    dates::mentions(value).first()?.when.resolve(ANY_DAY)
}

fn is_one_day(value: &str) -> bool {
    days(value).is_none_or(|days| days.first == days.last)
}

/// Whether two wordings may mean one value, such as "7 pm" and "19:00", or "the 4th" and "March 4".
fn is_same(value: &str, old: &Claim) -> bool {
    let (a, b) = (value.to_lowercase(), old.value.to_lowercase());
    let one_holds_other = || a.contains(&b) || b.contains(&a);
    if a == b || old.attribute == "address" {
        return one_holds_other();
    }
    match (days(&a), days(&b)) {
        (Some(first), Some(second)) => {
            return first == second || (figure(&a).is_none() && one_holds_other());
        }
        (Some(day), None) => return figure(&b) == Some(day.first.day().into()),
        (None, Some(day)) => return figure(&a) == Some(day.first.day().into()),
        (None, None) => {}
    }
    let figures = |text: &str| {
        let is_clock = text.contains([':', '点']) || text.ends_with("pm");
        let all = numbers(text).into_iter().filter_map(|it| it.value.parse::<f64>().ok()).filter(|&it| it != 0.0);
        let hours = all.map(|it| if is_clock && (13.0..24.0).contains(&it) { it - 12.0 } else { it }).dedup();
        hours.chain(MINUTES.iter().filter(|(word, _)| text.contains(word)).map(|&(_, it)| it)).collect_vec()
    };
    let is_other_half = (a.ends_with("am") && b.ends_with("pm")) || (a.ends_with("pm") && b.ends_with("am"));
    match (figures(&a), figures(&b)) {
        (first, second) if first.is_empty() || second.is_empty() => one_holds_other(),
        (first, second) => first == second && !is_other_half,
    }
}
