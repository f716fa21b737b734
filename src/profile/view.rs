//! Reads a profile: which statements hold now, held once, or have ended.

use foldhash::HashSet;
use itertools::Itertools;
use jiff::Timestamp;

use super::{Effect, Fact, FactId, Profile, Statement};
use crate::session::{Revision, Transcript};

/// So that a sentence repeated on every turn does not make each reading slower than the last.
const MOST_REPEATS: usize = 20;

/// A statement as it stands among the others.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    pub fact: &'a Fact,
    pub is_pinned: bool,
    /// What replaced, retracted or completed it.
    pub ended_by: Option<&'a Fact>,
    view: View<'a>,
}

impl Standing<'_> {
    /// How often it was stated.
    pub fn count(&self) -> u32 {
        let repeats = self.view.profile.statements_of(self.fact.id).rev().take(MOST_REPEATS);
        repeats.filter(|fact| self.view.is_live(fact)).unique_by(|fact| fact.said).count() as u32
    }

    /// Each repeat leaves less doubt.
    pub fn confidence(&self) -> f32 {
        1.0 - (1.0 - self.fact.claim.confidence).powi(self.count().cast_signed())
    }
}

/// A profile as the sessions' heads now stand.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(super) profile: &'a Profile,
    pub(super) transcript: &'a Transcript,
}

impl<'a> View<'a> {
    /// The latest statement of each fact that was recorded after `revision` and still holds, newest first.
    pub fn since(self, revision: Revision) -> impl Iterator<Item = Standing<'a>> {
        let first = self.profile.statements.partition_point(|it| it.recorded <= revision);
        let mut met = HashSet::default();
        self.newest_first(first).filter(move |it| it.ended_by.is_none() && met.insert(it.fact.id))
    }

    pub fn current(self) -> impl Iterator<Item = Standing<'a>> {
        self.since(Revision::default())
    }

    /// Each fact once for each period that it held in, newest first.
    pub fn history(self) -> impl Iterator<Item = Standing<'a>> {
        self.newest_first(0).unique_by(|it| (it.fact.id, it.ended_by.map(|by| by.source)))
    }

    pub fn as_of(self, time: Timestamp) -> impl Iterator<Item = Standing<'a>> {
        let held = move |it: &Standing| it.fact.time <= time && it.ended_by.is_none_or(|by| time < by.time);
        self.newest_first(0).filter(held).unique_by(|it| it.fact.id)
    }

    pub fn stated_at(self, source: Revision) -> impl Iterator<Item = Standing<'a>> {
        self.profile.by_source.get(&source).into_iter().flatten().filter_map(move |&at| self.standing(at))
    }

    /// The statement of a fact that was made last, whether or not it holds.
    pub fn last_said(self, id: FactId) -> Option<Standing<'a>> {
        let repeats = self.profile.by_id.get(&id)?.iter().rev().take(MOST_REPEATS);
        repeats.filter_map(|&at| self.standing(at)).max_by_key(|it| (it.fact.time, it.fact.said, it.fact.source))
    }

    /// The statements that were ended by one recorded after `revision`, newest first.
    pub fn ended_since(self, revision: Revision) -> impl Iterator<Item = Standing<'a>> {
        let statements = &self.profile.statements;
        let recent =
            self.profile.endings.iter().rev().take_while(move |(a, b)| statements[*a.max(b)].recorded > revision);
        recent
            .map(|&(ended, _)| ended)
            .unique()
            .filter_map(move |at| self.standing(at))
            .filter(|it| it.ended_by.is_some())
    }

    /// What holds today in place of an ended statement, unless that was simply completed.
    pub fn successor(self, ended: Standing<'a>) -> Option<Standing<'a>> {
        let next = |it: &Standing<'a>| {
            let by = it.ended_by?;
            self.stated_at(by.source).find(|other| other.fact.id == by.id)
        };
        std::iter::successors(next(&ended), next).take(self.profile.statements.len()).find(|it| it.ended_by.is_none())
    }

    fn newest_first(self, first: usize) -> impl Iterator<Item = Standing<'a>> {
        (first..self.profile.statements.len()).rev().filter_map(move |at| self.standing(at))
    }

    fn is_live(self, fact: &Fact) -> bool {
        !self.transcript.is_abandoned(fact.source)
    }

    /// Nothing for a statement that was abandoned, or is no fact itself.
    fn standing(self, at: usize) -> Option<Standing<'a>> {
        let Statement { fact, ended_by, .. } = &self.profile.statements[at];
        let is_live = |fact: &&Fact| self.is_live(fact);
        let fact = Some(fact).filter(is_live).filter(|fact| fact.claim.effect != Effect::Completes)?;
        Some(Standing {
            fact,
            is_pinned: self.profile.pins.get(&fact.id).copied().unwrap_or(fact.is_binding()),
            view: self,
            ended_by: ended_by
                .iter()
                .map(|&by| &self.profile.statements[by].fact)
                .filter(is_live)
                .min_by_key(|by| by.time),
        })
    }
}
