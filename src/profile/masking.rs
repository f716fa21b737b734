//! Keeps a replaced value out of a summary, and leaves the words around it, which may hold others.

use std::borrow::Cow;

use super::{Effect, Fact, Kind, Standing, View};
use crate::{session::Revision, text};

const MASK: &str = "[replaced]";
/// A shorter value is masked only in the message that stated it, for it may mean something else in others.
const DISTINCT_BYTES: usize = 3;
/// The newest changes of a session. What older ones replaced has long left its summary.
const MOST_CHANGES: usize = 200;

/// The ended statements of one session.
pub struct Outdated<'a>(Vec<Standing<'a>>);

impl<'a> View<'a> {
    pub fn outdated_in(self, session: &str) -> Outdated<'a> {
        let is_of_session = |fact: &Fact| self.transcript.get(fact.source).is_some_and(|it| *it.session == *session);
        let ended = self.ended_since(Revision::default()).filter(|it| is_of_session(it.fact));
        Outdated(ended.take(MOST_CHANGES).collect())
    }
}

impl<'a> Outdated<'a> {
    pub fn statements(&self) -> impl Iterator<Item = Standing<'a>> {
        self.0.iter().copied()
    }

    /// What may be shown of words from the message at `source`: nothing, if they say no more than what has ended.
    pub fn mask<'t>(&self, words: &'t str, source: Revision, may_echo: bool) -> Option<Cow<'t, str>> {
        let is_all_outdated = self.ended_after(source, may_echo).any(|fact| match value_of(fact) {
            Some(value) => value == words || (fact.source == source && value.contains(words)),
            None => fact.source == source && (fact.text().contains(words) || words.contains(fact.text())),
        });
        (!is_all_outdated).then(|| self.mask_values(words, source, may_echo))
    }

    /// For words from the message at `source`, or from a summary that ends there.
    pub fn mask_values<'t>(&self, words: &'t str, source: Revision, may_echo: bool) -> Cow<'t, str> {
        let is_distinct = |fact: &&Fact| fact.source == source || fact.claim.value.len() >= DISTINCT_BYTES;
        let values = self.ended_after(source, may_echo).filter(is_distinct).filter_map(value_of);
        values
            .fold(words.into(), |words, value| if words.contains(value) { masked(&words, value).into() } else { words })
    }

    /// The statements of the message at `source`. With `may_echo`, for words that are not the user's, also the choices
    /// that held then. Elsewhere the same value may well mean something else.
    fn ended_after(&self, source: Revision, may_echo: bool) -> impl Iterator<Item = &'a Fact> {
        let held_then =
            move |it: &Standing| it.ended_by.is_some_and(|by| (it.fact.source..by.source).contains(&source));
        let is_echoed = move |it: &Standing| may_echo && it.fact.claim.kind == Kind::Choice && held_then(it);
        self.statements().filter(move |it| it.fact.source == source || is_echoed(it)).map(|it| it.fact)
    }
}

fn value_of(fact: &Fact) -> Option<&str> {
    Some(fact.claim.value.as_str()).filter(|value| !value.is_empty() && fact.claim.effect == Effect::Sets)
}

fn masked(words: &str, value: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in words.match_indices(value).filter(|&(at, _)| text::stands_apart(words, at..at + value.len())) {
        masked.extend([&words[copied..start], MASK]);
        copied = start + value.len();
    }
    masked + &words[copied..]
}
