//! The third tier: what holds for a user in every session.
//!
//! Statements are only ever added. Each knows the later ones that end it, and whether those count is decided on
//! reading, so a rollback brings back what its messages had replaced.

pub mod choices;
mod claim;
mod fact;
mod learn;
mod masking;
pub mod rules;
mod view;

pub use claim::{Claim, Effect, Kind};
pub use fact::{Fact, FactId, Origin};
use foldhash::HashMap;
use jiff::Timestamp;
pub use masking::Outdated;
use smallvec::SmallVec;
pub use view::{Standing, View};

use crate::session::{Revision, SessionId, Transcript};

/// The bookkeeping around a statement, by estimate.
const STATEMENT_BYTES: usize = 400;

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
    /// The choices of each session, each with the position of its message in its session.
    choices: HashMap<SessionId, Vec<(usize, usize)>>,
    lasting_choices: Vec<usize>,
    /// Every statement that ends another, after that other, in the order that this became known.
    endings: Vec<(usize, usize)>,
    /// When the newest statement was made.
    latest: Option<Timestamp>,
    /// What callers decided.
    pins: HashMap<FactId, bool>,
    has_put_facts: bool,
    bytes: usize,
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
