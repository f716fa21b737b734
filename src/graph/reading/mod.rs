//! Reads a text for the graph, by rules: the names in it, how they are linked, and what it points back at.
//!
//! Callers see the graph, so a doubtful name is left out.

mod chinese;
mod code;
mod cue;
mod cues;
mod english;
mod links;
mod lists;
mod marked;
mod references;
mod roles;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, ops::Range};

use itertools::Itertools;

use super::{Kind, Landmark};
use cues::Cues;
pub use lists::items;
pub use references::{Reference, Wanted, kinds_asked, references};

const MAX_MENTIONS: usize = 32;
const MAX_IDS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The bare name.
    pub bytes: Range<usize>,
    pub kind: Kind,
    /// What the text says it is, as one English noun for both languages.
    pub role: Option<&'static str>,
    pub alias: Option<Range<usize>>,
}

impl Mention {
    fn new(bytes: Range<usize>, kind: Kind, role: Option<&'static str>) -> Self {
        Self { bytes, kind, role, alias: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Speaker,
    /// An index into the mentions.
    Mention(usize),
}

/// A role as the label says what `to` is to `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub from: Party,
    pub label: &'static str,
    pub to: Party,
}

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// In order, and never overlapping.
    pub mentions: Vec<Mention>,
    pub links: Vec<Link>,
    pub landmarks: Vec<Landmark>,
}

pub fn read(text: &str) -> Reading {
    let cues = Cues::of(text);
    let mentions = names(&cues);
    let links = links::find(&cues, &mentions);
    let list = (!items(cues.text).is_empty()).then_some(Landmark::List);
    let code = code::find(&cues).map(|_| Landmark::Code);
    let landmarks = cues.roles().into_iter().map(Landmark::Role).chain(list).chain(code).collect();
    Reading { mentions, links, landmarks }
}

/// Only the labelled ids: all that is taken from a tool's output.
pub fn ids(text: &str) -> Vec<Mention> {
    let cues = Cues::of(text);
    marked::ids(&cues).unique_by(|id| &text[id.bytes.clone()]).take(MAX_IDS).collect()
}

/// The canonical nouns of the roles that a text speaks of, with or without a name.
pub fn roles(text: &str) -> Vec<&'static str> {
    Cues::of(text).roles()
}

pub fn code(text: &str) -> Option<Range<usize>> {
    code::find(&Cues::of(text))
}

/// Of names that overlap, the one that starts first wins, then the longest.
fn names(cues: &Cues) -> Vec<Mention> {
    let mut found: Vec<_> = marked::ids(cues).chain(marked::titles(cues)).collect();
    english::names(cues, &mut found);
    if !cues.text.is_ascii() {
        chinese::names(cues, &mut found);
    }
    found.sort_by_key(|name| (name.bytes.start, Reverse(name.bytes.end)));
    found.dedup_by(|next, kept| next.bytes.start < kept.bytes.end);
    marked::fold_aliases(cues, &mut found);
    found.truncate(MAX_MENTIONS);
    roles::assign(cues, &mut found);
    found
}
