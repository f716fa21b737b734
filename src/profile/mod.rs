//! The third tier: what holds for a user in every session.

mod instructions;

use std::{fmt, str::FromStr};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    session::{Message, Revision, Transcript},
    text::Digest,
};

/// Derived from a fact's words, so that repeating them makes no second fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FactId(u64);

impl FactId {
    pub fn of(text: &str) -> Self {
        Self(Digest::of(text.trim_end_matches(['.', '!', '。', '！']).to_lowercase().split_whitespace()).short())
    }
}

impl fmt::Display for FactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for FactId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    pub id: FactId,
    pub text: String,
    pub pinned: bool,
    pub time: Timestamp,
    /// The message that stated it, or the record of the caller who put it.
    pub source: Revision,
}

#[derive(Debug, Default)]
pub struct Profile {
    /// Every statement of a fact, in journal order.
    statements: Vec<Fact>,
    /// The latest record of each fact that callers put.
    put: HashMap<FactId, Revision>,
    superseded: HashSet<Revision>,
}

impl Profile {
    pub fn put(&mut self, fact: Fact) {
        self.superseded.extend(self.put.insert(fact.id, fact.source));
        self.statements.push(fact);
    }

    /// Whether the fact at `source` has been put again since.
    pub fn is_superseded(&self, source: Revision) -> bool {
        self.superseded.contains(&source)
    }

    /// Whether there is anything to recall that no message says.
    pub fn has_put_facts(&self) -> bool {
        !self.put.is_empty()
    }

    pub fn learn(&mut self, from: &Message, text: &str) {
        for sentence in instructions::standing_instructions(text) {
            let (time, source) = (from.header.time, from.revision);
            self.statements.push(Fact { id: FactId::of(sentence), text: sentence.into(), pinned: true, time, source });
        }
    }

    /// The id of every statement, on any branch.
    pub fn ids(&self) -> impl Iterator<Item = FactId> {
        self.statements.iter().map(|fact| fact.id)
    }

    pub fn knows(&self, id: FactId) -> bool {
        self.statements.iter().any(|fact| fact.id == id)
    }

    pub fn delete(&mut self, id: FactId) {
        self.statements.retain(|fact| fact.id != id);
    }

    /// Forgets what was learned after `revision`.
    pub fn rewind(&mut self, revision: Revision) {
        self.statements.truncate(self.statements.partition_point(|fact| fact.source <= revision));
    }

    pub fn stated_at(&self, source: Revision) -> Option<&Fact> {
        self.statements.binary_search_by_key(&source, |fact| fact.source).ok().map(|at| &self.statements[at])
    }

    /// The latest statement of each fact that was stated after `revision` and still stands, newest first.
    pub fn since<'a>(&'a self, revision: Revision, transcript: &'a Transcript) -> impl Iterator<Item = &'a Fact> {
        let newer = self.statements.iter().rev().take_while(move |fact| fact.source > revision);
        newer.filter(|fact| !transcript.is_abandoned(fact.source)).unique_by(|fact| fact.id)
    }

    pub fn current<'a>(&'a self, transcript: &'a Transcript) -> impl Iterator<Item = &'a Fact> {
        self.since(Revision::default(), transcript)
    }
}
