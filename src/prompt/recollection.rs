//! One user's memory as a prompt or a search reads it.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::epoch::Source;
use crate::{
    documents::{Collection, Document, DocumentKey, Shelf},
    graph::{Graph, Resolved},
    profile::Profile,
    recall::{self, Corpus, Leads, Meaning, Query, Ranked, Span, Weights},
    session::{Bodies, Body, Message, Revision, Transcript, Unreadable},
};

/// Tool output has a corpus of its own, so that its bulk does not decide which words of a conversation are rare.
#[derive(Debug, Default)]
pub struct Library {
    pub said: Corpus<Revision>,
    pub tool_data: Corpus<Revision>,
    pub shelf: Shelf,
}

/// What recall needs that is not the user's own.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub weights: &'a Weights,
    /// Slow. Gives nothing if there is no model, or it cannot read the text.
    pub embed: &'a dyn Fn(&str) -> Option<Meaning>,
    pub shared: Option<&'a Shelf>,
}

#[derive(Clone, Copy)]
pub struct Recollection<'a> {
    /// The newest record.
    pub revision: Revision,
    pub transcript: &'a Transcript,
    pub profile: &'a Profile,
    pub graph: &'a Graph,
    pub library: &'a Library,
    pub bodies: &'a dyn Bodies,
    pub around: Surroundings<'a>,
}

/// A passage of a message, a tool output or a fact.
#[derive(Debug)]
pub struct Excerpt<'a> {
    pub source: Source,
    /// Missing for a fact that a caller put.
    pub message: Option<&'a Message>,
    pub time: Timestamp,
    body: Arc<Body>,
    span: Span,
}

impl Excerpt<'_> {
    /// With the white space that parts it from the passage before.
    pub fn text(&self) -> &str {
        &self.body.text[self.span.start as usize..self.span.end as usize]
    }

    pub fn ends_its_text(&self) -> bool {
        self.body.text[self.span.end as usize..].trim_start().is_empty()
    }
}

/// A passage of a document.
pub struct Citation<'a> {
    pub document: &'a Arc<Document>,
    pub relevance: f32,
    pub ranked: Ranked<'a, Revision>,
}

impl Citation<'_> {
    pub fn source(&self) -> Source {
        Source::Document { key: self.document.key(), version: self.document.version, passage: self.ranked.span.start }
    }
}

impl<'a> Recollection<'a> {
    /// Those of the user and of the tenant that have one of `names`.
    pub fn collections(&self, names: &[String]) -> Vec<&'a Collection> {
        let named =
            |shelf: &'a Shelf| names.iter().unique().filter_map(move |name| shelf.collections.get(name.as_str()));
        self.shelves().flat_map(named).collect()
    }

    pub fn document(&self, key: DocumentKey) -> Option<&'a Arc<Document>> {
        self.shelves().find_map(|shelf| shelf.find(key)).map(|(_, document)| document)
    }

    /// Whether something that was quoted has since been abandoned, or deleted from a shelf.
    pub fn is_gone(&self, source: Source) -> bool {
        match source {
            Source::Document { key, version, .. } | Source::Replaced { key, version } => {
                self.document(key).is_none_or(|it| version < it.first_version)
            }
            _ => source.revision().is_some_and(|revision| self.transcript.is_abandoned(revision)),
        }
    }

    fn shelves(&self) -> impl Iterator<Item = &'a Shelf> + use<'a> {
        [&self.library.shelf].into_iter().chain(self.around.shared)
    }

    /// Gives the query its vector, if there are any to compare it with.
    pub fn understand(&self, query: &mut Query, collections: &[&Collection]) {
        if self.library.said.has_vectors() || collections.iter().any(|collection| collection.corpus.has_vectors()) {
            query.meaning = (self.around.embed)(&query.text);
        }
    }

    /// Messages, tool outputs and facts, best first. `asker` is the message that the query came from.
    #[tracing::instrument(name = "recall", skip_all, fields(gen_ai.operation.name = "search_memory"))]
    pub fn rank(
        &self,
        query: &Query,
        references: &[Resolved],
        asker: Option<Revision>,
        breadth: usize,
        admits: impl Fn(Revision) -> bool,
    ) -> Vec<Ranked<'a, Revision>> {
        let admits =
            |_, source| !self.transcript.is_abandoned(source) && !self.profile.is_superseded(source) && admits(source);
        recall::rank(
            &[&self.library.said, &self.library.tool_data],
            query,
            &self.graph.on(self.transcript).leads(&query.text, references),
            self.around.weights,
            asker,
            breadth,
            &admits,
        )
    }

    /// Passages of documents, best first.
    pub fn cite(
        &self,
        query: &Query,
        collections: &[&'a Collection],
        breadth: usize,
        admits: impl Fn(&Document) -> bool,
    ) -> Vec<Citation<'a>> {
        let mut query = query.clone();
        collections.iter().for_each(|collection| collection.widen(&mut query));
        let corpora = collections.iter().map(|collection| &collection.corpus).collect_vec();
        let document = |corpus: usize, source| collections[corpus].documents.get(&source);
        let admits = |corpus, source| document(corpus, source).is_some_and(|document| admits(document));
        let ranked = recall::rank(&corpora, &query, &Leads::default(), self.around.weights, None, breadth, &admits);
        let ranked = ranked.into_iter().unique_by(|it| (it.corpus, it.source, it.span.start)).collect_vec();
        let cite = |(relevance, ranked): (f32, Ranked<'a, Revision>)| {
            Some(Citation { document: document(ranked.corpus, ranked.source)?, relevance, ranked })
        };
        recall::relevances(&ranked, corpora.iter().map(|corpus| corpus.len()).sum())
            .into_iter()
            .zip(ranked)
            .filter_map(cite)
            .collect()
    }

    pub fn reader(&self) -> Reader<'a> {
        Reader::new(self.transcript, self.profile, self.bodies)
    }
}

/// Reads passages, and a blob once however many of its passages are asked for.
pub struct Reader<'a> {
    transcript: &'a Transcript,
    profile: &'a Profile,
    bodies: &'a dyn Bodies,
    read: HashMap<Revision, Arc<Body>>,
}

impl<'a> Reader<'a> {
    pub fn new(transcript: &'a Transcript, profile: &'a Profile, bodies: &'a dyn Bodies) -> Self {
        Self { transcript, profile, bodies, read: HashMap::default() }
    }

    pub fn excerpt(&mut self, source: Revision, span: Span) -> Result<Excerpt<'a>, Unreadable> {
        let Some(message) = self.transcript.get(source) else {
            let fact =
                self.profile.stated_at(source).next().ok_or_else(|| Unreadable(format!("no record at {source:?}")))?;
            let (source, body) = (Source::Fact(source, fact.id), Arc::new(Body::of_text(fact.text())));
            return Ok(Excerpt { source, message: None, time: fact.time, body, span });
        };
        let body = self.read.get(&source).cloned().map_or_else(|| self.bodies.recall(message), Ok)?;
        if message.body.inline.is_none() {
            self.read.insert(source, body.clone());
        }
        Ok(Excerpt {
            source: Source::Passage(source, span.start),
            message: Some(message),
            time: message.header.time,
            body,
            span,
        })
    }
}
