//! The third tier: what holds for a user in every session.
//!
//! Statements are only ever added. Each knows the later ones that end it, and whether those count is decided on
//! reading, so a rollback brings back what its messages had replaced.

mod choices;
mod claim;
mod fact;
mod learn;
mod masking;
pub mod rules;

pub use claim::{Claim, Effect, Kind};
pub use fact::{Fact, FactId, Origin};
use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
pub use masking::Outdated;
use smallvec::SmallVec;

use crate::session::{Revision, SessionId, Transcript};

/// The bookkeeping around a statement, by estimate.
const STATEMENT_BYTES: usize = 400;

/// How many statements of a fact are counted.
const MOST_REPEATS: usize = 20;

/// Positions among the statements, in order.
type Positions = SmallVec<[usize; 2]>;

#[derive(Debug)]
struct Statement {
    fact: Fact,
    /// The record that brought it.
    recorded: Revision,
    ended_by: Positions,
}

#[derive(Debug, Default)]
pub struct Profile {
    /// In journal order.
    statements: Vec<Statement>,
    by_id: HashMap<FactId, Positions>,
    by_source: HashMap<Revision, Positions>,
    /// Each with the position of its message in its session.
    choices: HashMap<SessionId, Vec<(usize, usize)>>,
    lasting_choices: Vec<usize>,
    /// Every statement that ends another, after that other, in the order that this became known.
    endings: Vec<(usize, usize)>,
    latest: Option<Timestamp>,
    /// What callers decided.
    pins: HashMap<FactId, bool>,
    has_put_facts: bool,
    bytes: usize,
}

/// A statement as it stands among the others.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    pub fact: &'a Fact,
    pub is_pinned: bool,
    /// How often it was stated.
    pub count: usize,
    /// What replaced, retracted or completed it.
    pub ended_by: Option<&'a Fact>,
}

impl Standing<'_> {
    /// Each repeat leaves less doubt.
    pub fn confidence(&self) -> f32 {
        1.0 - (1.0 - self.fact.claim.confidence).powi(self.count.try_into().unwrap_or(i32::MAX))
    }
}

impl Profile {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether there is anything to recall that no message says.
    pub fn has_put_facts(&self) -> bool {
        self.has_put_facts
    }

    /// On any branch.
    pub fn statements_of(&self, id: FactId) -> impl DoubleEndedIterator<Item = &Fact> {
        self.by_id.get(&id).into_iter().flatten().map(|&at| &self.statements[at].fact)
    }

    pub fn stated_at(&self, source: Revision) -> impl Iterator<Item = &Fact> {
        self.by_source.get(&source).into_iter().flatten().map(|&at| &self.statements[at].fact)
    }

    /// Whether the fact that a caller put at `source` has been put again since.
    pub fn is_superseded(&self, source: Revision) -> bool {
        let is_put = |fact: &&Fact| fact.origin == Origin::Caller;
        let mut put = self.stated_at(source).take_while(|_| self.has_put_facts).filter(is_put);
        put.any(|fact| self.statements_of(fact.id).filter(is_put).any(|other| other.source > source))
    }

    pub fn on<'a>(&'a self, transcript: &'a Transcript) -> View<'a> {
        View { profile: self, transcript }
    }

    /// Forgets what was learned after `revision`.
    pub fn rewind(&mut self, revision: Revision) {
        let kept = self.statements.partition_point(|it| it.recorded <= revision);
        while let Some((ended, _)) = self.endings.pop_if(|(ended, by)| *ended.max(by) >= kept) {
            self.statements[ended].ended_by.pop();
        }
        self.lasting_choices.truncate(self.lasting_choices.partition_point(|&at| at < kept));
        for Statement { fact, .. } in self.statements.split_off(kept) {
            self.bytes -= STATEMENT_BYTES + fact.text().len();
            self.by_id.get_mut(&fact.id).map(Positions::pop);
            self.by_source.get_mut(&fact.source).map(Positions::pop);
            if fact.claim.kind == Kind::Choice {
                self.choices
                    .values_mut()
                    .for_each(|choices| choices.truncate(choices.partition_point(|it| it.0 < kept)));
            }
        }
    }
}

/// A profile as the sessions' heads now stand.
#[derive(Clone, Copy)]
pub struct View<'a> {
    profile: &'a Profile,
    transcript: &'a Transcript,
}

impl<'a> View<'a> {
    /// The latest statement of each fact that was recorded after `revision` and still holds, newest first.
    pub fn since(self, revision: Revision) -> impl Iterator<Item = Standing<'a>> {
        let first = self.profile.statements.partition_point(|it| it.recorded <= revision);
        self.newest_first(first).filter(|it| it.ended_by.is_none()).unique_by(|it| it.fact.id)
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

    /// Nothing for a statement that was abandoned, or is no fact itself.
    fn standing(self, at: usize) -> Option<Standing<'a>> {
        let Statement { fact, ended_by, .. } = &self.profile.statements[at];
        let is_live = |fact: &&Fact| !self.transcript.is_abandoned(fact.source);
        let fact = Some(fact).filter(is_live).filter(|fact| fact.claim.effect != Effect::Completes)?;
        // Bounded, so that a sentence repeated on every turn does not make each reading slower than the last.
        let repeats = self.profile.statements_of(fact.id).rev().take(MOST_REPEATS).filter(is_live);
        Some(Standing {
            fact,
            is_pinned: self.profile.pins.get(&fact.id).copied().unwrap_or(fact.is_binding()),
            count: repeats.unique_by(|fact| fact.said).count(),
            ended_by: ended_by
                .iter()
                .map(|&by| &self.profile.statements[by].fact)
                .filter(is_live)
                .min_by_key(|by| by.time),
        })
    }
}
