//! Who and what has been spoken of, how they are related, and in which messages.
//!
//! Like the profile, it only grows, and what a rollback has abandoned is left out on reading.

mod kind;
mod leads;
mod learn;
pub mod reading;
mod resolve;
mod walk;

use std::borrow::Cow;

use foldhash::HashMap;
use jiff::Timestamp;
pub use kind::Kind;
pub use learn::Edit;
pub use reading::Reading;
pub use resolve::Resolved;
pub use walk::{Entity, View};

use crate::{
    session::{Revision, Transcript},
    text::{Digest, ShortDigest},
};

/// As much of a message as is read.
pub const READ_BYTES: usize = 4 << 10;
/// The entity for a user whose messages carry no name.
const USER: &str = "user";

/// One spelling of an entity, whatever its letter case and spacing.
pub type NameKey = ShortDigest;

pub fn key_of(name: &str) -> NameKey {
    Digest::of(name.to_lowercase().split_whitespace()).short()
}

#[derive(Debug)]
struct Sighting {
    name: NameKey,
    /// A message, or the record of a caller's edit.
    source: Revision,
    kind: Kind,
    /// What it is to the user, such as "supplier".
    role: Option<Cow<'static, str>>,
}

#[derive(Debug)]
pub struct Relation {
    from: NameKey,
    pub label: Cow<'static, str>,
    to: NameKey,
    pub source: Revision,
    pub time: Timestamp,
}

impl Relation {
    /// Names it in a tombstone.
    pub fn key(&self) -> ShortDigest {
        relation_key(self.from, &self.label, self.to)
    }
}

pub fn relation_key(from: NameKey, label: &str, to: NameKey) -> ShortDigest {
    Digest::of([&from.to_string(), label, &to.to_string()]).short()
}

#[derive(Debug, Default)]
struct Name {
    spelling: String,
    /// Positions in the graph's lists, in order.
    sightings: Vec<usize>,
    relations: Vec<usize>,
    /// The name that it is an alias of, and the aliases of its own. Together they form trees.
    same_as: Option<NameKey>,
    aliases: Vec<NameKey>,
}

/// What a reference can point to in a message that names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Role(&'static str),
    List,
    Code,
}

/// Every list is in journal order.
#[derive(Debug, Default)]
pub struct Graph {
    names: HashMap<NameKey, Name>,
    sightings: Vec<Sighting>,
    relations: Vec<Relation>,
    /// When each alias became one.
    joins: Vec<(Revision, NameKey)>,
    landmarks: Vec<(Revision, Landmark)>,
    /// The longer names of people and organisations, by their first word.
    by_first_word: HashMap<NameKey, Vec<NameKey>>,
    /// Deleted names and relations, each with its tombstone. What came before that is not learned.
    deleted: HashMap<ShortDigest, Revision>,
}

impl Graph {
    pub fn bytes(&self) -> usize {
        self.names.len() * (size_of::<Name>() + 120)
            + size_of_val(&self.sightings[..])
            + size_of_val(&self.relations[..])
            + size_of_val(&self.landmarks[..])
    }

    pub fn on<'a>(&'a self, transcript: &'a Transcript) -> View<'a> {
        View { graph: self, transcript }
    }

    /// The name that stands for all the aliases of `name`.
    fn root(&self, name: NameKey) -> NameKey {
        std::iter::successors(Some(name), |name| self.names.get(name)?.same_as).last().unwrap_or(name)
    }

    /// A name and all its aliases, the root first.
    fn family(&self, name: NameKey) -> Vec<(NameKey, &Name)> {
        let (mut family, mut pending) = (Vec::new(), vec![self.root(name)]);
        while let Some((&key, name)) = pending.pop().and_then(|key| self.names.get_key_value(&key)) {
            pending.extend(name.aliases.iter().rev());
            family.push((key, name));
        }
        family
    }
}
