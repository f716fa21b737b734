//! What callers read of the graph, and do to it.

use itertools::Itertools;
use jiff::Timestamp;

use super::{Error, Reference, RequestId, Target, User};
use crate::{
    graph::{self, Edit, Entity, Relation, View},
    journal::Record,
    session::{Bodies, Revision},
    text,
};

const SENTENCE_BYTES: usize = 400;

/// A message that mentions an entity, or a relation of it that a caller put.
pub struct Occurrence<'a> {
    pub time: Timestamp,
    pub source: Revision,
    pub relations: Vec<&'a Relation>,
}

impl User {
    pub fn graph(&self) -> View<'_> {
        self.graph.on(&self.transcript)
    }

    /// `field` is the request's name for it.
    pub fn entity(&self, name: &str, field: &'static str) -> Result<Entity<'_>, Error> {
        self.graph().find(name).ok_or(Error::EntityNotFound { field })
    }

    pub fn reference_to(&self, message: Revision) -> Option<Reference> {
        Some(Reference { message: Some(self.transcript.get(message)?.clone()), fact: None, document: None })
    }

    /// In the order said.
    pub fn timeline(&self, entity: &Entity) -> impl Iterator<Item = Occurrence<'_>> {
        let mut stated =
            self.graph().relations(entity.keys[0]).into_iter().map(|(it, _)| (it.source, it)).into_group_map();
        let said = self.transcript.resolve(&entity.mentions).map(|message| (message.header.time, message.revision));
        let put = stated.values().flatten().map(|relation| (relation.time, relation.source));
        let all = said.chain(put).sorted().dedup();
        all.map(move |(time, source)| Occurrence {
            time,
            source,
            relations: stated.remove(&source).unwrap_or_default(),
        })
    }

    /// The sentence of a message that names the entity, or else its first.
    pub fn sentence_about(&self, entity: &Entity, message: Revision) -> Result<String, Error> {
        let Some(message) = self.transcript.get(message) else { return Ok(String::new()) };
        let (body, names) = (self.blobs.recall(message)?, entity.aliases.iter().chain([&entity.name]));
        let names = names.map(|name| name.to_lowercase()).collect_vec();
        let names_it = |sentence: &&str| names.iter().any(|name| sentence.to_lowercase().contains(name));
        let sentences = || text::sentences(text::clip(&body.text, graph::READ_BYTES));
        Ok(text::clip(sentences().find(names_it).or_else(|| sentences().next()).unwrap_or_default(), SENTENCE_BYTES)
            .into())
    }

    pub fn edit_graph(&mut self, edits: Vec<Edit>, request: Option<RequestId>) -> Result<(), Error> {
        if self.is_new(request)? { self.record(edits.into_iter().map(Record::Graph), request) } else { Ok(()) }
    }

    /// With its aliases and relations. Returns whether it was known.
    pub fn delete_entity(&mut self, name: &str, request: Option<RequestId>) -> Result<bool, Error> {
        let keys = self.graph().find(name).map(|entity| entity.keys).unwrap_or_default();
        Ok(self.erase(Target::Graph(&keys), request)? > 0)
    }

    /// Every statement of it, by whichever aliases. Returns whether it was known.
    pub fn delete_relation(&mut self, [from, label, to]: [&str; 3], request: Option<RequestId>) -> Result<bool, Error> {
        let graph = self.graph();
        let keys = graph.find(from).zip(graph.find(to)).map(|(from, to)| {
            let all = graph.relations(from.keys[0]).into_iter().map(|(relation, _)| relation);
            all.filter(|it| it.label == label && graph.ends(it) == [from.name, to.name])
                .map(|it| it.key())
                .collect::<Vec<_>>()
        });
        Ok(self.erase(Target::Graph(&keys.unwrap_or_default()), request)? > 0)
    }
}
