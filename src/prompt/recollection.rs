//! One user's memory as a prompt or a search reads it.

use std::{ops::Range, sync::Arc};

use itertools::Itertools;
use jiff::Timestamp;

use super::epoch::Source;
use crate::{
    profile::Profile,
    recall::{Index, Match},
    session::{Bodies, Body, Message, Revision, Role, Transcript, Unreadable},
    text,
};

/// Only the start of a long turn is searched with.
const QUERY_BYTES: usize = 2_000;

/// Tool output has an index of its own, so that its bulk does not decide which words of a conversation are rare.
#[derive(Debug, Default)]
pub struct Library {
    pub said: Index<Revision>,
    pub tool_data: Index<Revision>,
}

impl Library {
    pub fn index_for(&mut self, role: Role) -> &mut Index<Revision> {
        if role == Role::Tool { &mut self.tool_data } else { &mut self.said }
    }
}

#[derive(Clone, Copy)]
pub struct Recollection<'a> {
    /// The newest record.
    pub revision: Revision,
    pub transcript: &'a Transcript,
    pub profile: &'a Profile,
    pub library: &'a Library,
    pub bodies: &'a dyn Bodies,
}

/// A passage that matches a query.
#[derive(Debug)]
pub struct Excerpt {
    pub source: Source,
    /// Missing for a fact that a caller put.
    pub message: Option<Arc<Message>>,
    pub time: Timestamp,
    pub score: f32,
    body: Arc<Body>,
    bytes: Range<usize>,
}

impl Excerpt {
    pub fn text(&self) -> &str {
        &self.body.text[self.bytes.clone()]
    }

    pub fn is_whole(&self) -> bool {
        self.bytes.len() == self.body.text.trim().len()
    }
}

impl Recollection<'_> {
    /// Best first.
    pub fn matches(&self, query: &str, limit: usize, admits: impl Fn(Revision) -> bool) -> Vec<Match<Revision>> {
        let terms = text::terms(text::clip(query, QUERY_BYTES));
        let admits = |source| admits(source) && !self.transcript.is_abandoned(source);
        let ranked = [&self.library.said, &self.library.tool_data].map(|index| index.search(&terms, limit, admits));
        ranked.into_iter().kmerge_by(|a, b| Match::best_first(a, b).is_lt()).take(limit).collect()
    }

    /// Reads the text of each match as it is asked for, and a blob once however many passages match.
    pub fn excerpts(&self, matches: Vec<Match<Revision>>) -> impl Iterator<Item = Result<Excerpt, Unreadable>> {
        let mut read = foldhash::HashMap::<Revision, Arc<Body>>::default();
        matches.into_iter().filter_map(move |Match { source, bytes, score, .. }| {
            let Some(message) = self.transcript.get(source) else {
                let fact = self.profile.stated_at(source)?;
                let (source, body) = (Source::Fact(source, fact.id), Arc::new(Body::of_text(&fact.text)));
                return Some(Ok(Excerpt { source, message: None, time: fact.time, score, body, bytes }));
            };
            let body = read.get(&source).cloned().map_or_else(|| self.bodies.read(&message.body), Ok);
            Some(body.map(|body| {
                read.insert(source, body.clone());
                let source = Source::Passage(source, bytes.start as u32);
                Excerpt { source, message: Some(message.clone()), time: message.header.time, score, body, bytes }
            }))
        })
    }
}
