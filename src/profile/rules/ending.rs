//! Decides whether a later claim ends an earlier one. When unsure, both stay.

use foldhash::HashSet;

use super::grammar::Cue;
use super::{Claim, Effect, Kind, USER, doubts, lifting};
use crate::text::cues::facts::{DONE, IRREGULAR_PASTS};
use crate::text::{Term, terms};

/// Their values may be given more or less fully: "Ana" and "Ana Silva" are one name.
const ABRIDGED: [&str; 5] = ["name", "home", "employer", "job title", "birthday"];

/// Whether `later` replaces, retracts or completes `earlier`.
pub fn ends(later: &Claim, earlier: &Claim) -> bool {
    later.subject == earlier.subject
        && match later.effect {
            Effect::Adds => false,
            Effect::Sets => replaces(later, earlier),
            Effect::Retracts => retracts(later, earlier),
            Effect::Completes if later.kind == Kind::Constraint => lifting::lifts(later, earlier),
            Effect::Completes => completes(later, earlier),
        }
}

fn replaces(later: &Claim, earlier: &Claim) -> bool {
    let is_abridged = || {
        let (new, old) = (words(&later.value), words(&earlier.value));
        ABRIDGED.contains(&later.attribute.as_str()) && (is_within(&new, &old) || is_within(&old, &new))
    };
    !later.attribute.is_empty()
        && later.attribute == earlier.attribute
        && earlier.effect != Effect::Retracts
        && !later.value.eq_ignore_ascii_case(&earlier.value)
        && !is_abridged()
}

/// The retraction names all of the earlier value, and nothing that the earlier sentence did not say.
fn retracts(later: &Claim, earlier: &Claim) -> bool {
    let is_same_matter =
        later.attribute.is_empty() || later.attribute == earlier.attribute || earlier.attribute == "habit";
    if !is_same_matter || earlier.effect == Effect::Retracts {
        return false;
    }
    // "I no longer eat meat" agrees with "I don't eat meat".
    let agrees = || USER.scan(&earlier.text).has(Cue::Negation, 0..usize::MAX);
    let denied = words(&later.value);
    is_within(&words(&earlier.value), &denied) && is_within(&denied, &words(&earlier.text)) && !agrees()
}

/// What is done names at least half of what was open, and nothing else.
fn completes(later: &Claim, earlier: &Claim) -> bool {
    let is_open = match later.kind {
        Kind::Promise => earlier.kind == Kind::Promise,
        _ => matches!(earlier.kind, Kind::Task | Kind::Goal),
    };
    if !is_open || (doubts::names_several_errands(earlier) && !doubts::names_several_errands(later)) {
        return false;
    }
    let deed = IRREGULAR_PASTS.iter().fold(later.value.clone(), |deed, (past, verb)| deed.replace(past, verb));
    let done = &words(&deed) - &words(DONE);
    let open = || words(if earlier.value.is_empty() { &earlier.text } else { &earlier.value });
    let covers = |open: HashSet<Term>| done.intersection(&open).count() * 2 >= open.len();
    is_within(&done, &words(&earlier.text)) && covers(open())
}

fn is_within(part: &HashSet<Term>, whole: &HashSet<Term>) -> bool {
    !part.is_empty() && part.is_subset(whole)
}

fn words(text: &str) -> HashSet<Term> {
    terms(text).into_iter().filter(|term| !term.is_pair()).collect()
}
