//! `Search`: the ranker that notes use, with filters.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use jiff::{Timestamp, tz::TimeZone};

use super::{Error, Memory, Reference, User};
use crate::{
    documents::Document,
    journal::UserKey,
    prompt::{Recollection, Surroundings},
    recall::{self, Column, Example, Query, Ranked, Signal},
    session::{Bodies, Message, Revision, Role, turns},
};

/// A passage that does not match by itself is a hit only if its neighbours or its kind give it this chance.
const LEAST_INDIRECT_CHANCE: f32 = 0.1;

#[derive(Debug, Default)]
pub struct Filter {
    pub sessions: Vec<String>,
    pub roles: Vec<Role>,
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub sources: Vec<String>,
    pub metadata: BTreeMap<String, String>,
    pub without_conversation: bool,
}

#[derive(Debug)]
pub struct Search {
    pub query: String,
    pub limit: usize,
    pub now: Timestamp,
    pub zone: TimeZone,
    pub collections: Vec<String>,
    pub filter: Filter,
    pub explain: bool,
}

#[derive(Debug)]
pub struct Hit {
    pub text: String,
    pub score: f32,
    pub time: Timestamp,
    pub reference: Reference,
    /// The speaker or tool, if it has a name.
    pub name: String,
    pub headings: Vec<String>,
    pub is_outdated: bool,
    pub signals: Vec<(Signal, f32)>,
}

impl Filter {
    fn admits(
        &self,
        speech: Option<(&str, Role)>,
        time: Timestamp,
        source: &str,
        metadata: &BTreeMap<String, String>,
    ) -> bool {
        (self.sessions.is_empty() || speech.is_some_and(|(session, _)| self.sessions.iter().any(|it| it == session)))
            && (self.roles.is_empty() || speech.is_some_and(|(_, role)| self.roles.contains(&role)))
            && self.start.is_none_or(|start| start <= time)
            && self.end.is_none_or(|end| time < end)
            && (self.sources.is_empty() || self.sources.iter().any(|it| it == source))
            && self.metadata.iter().all(|(key, value)| metadata.get(key) == Some(value))
    }

    fn admits_record(&self, memory: &Recollection, source: Revision) -> bool {
        match (memory.transcript.get(source), memory.profile.stated_at(source).next()) {
            (Some(it), _) => {
                self.admits(Some((&it.session, it.header.role)), it.header.time, &it.header.source, &it.header.metadata)
            }
            (None, fact) => fact.is_some_and(|fact| self.admits(None, fact.time, "", &BTreeMap::new())),
        }
    }

    fn admits_document(&self, document: &Document) -> bool {
        self.admits(None, document.time(), &document.label.source, &document.label.metadata)
    }
}

impl Memory {
    pub async fn search(self: &Arc<Self>, key: &UserKey, search: &Search) -> Result<Vec<Hit>, Error> {
        let needs_shelf = !search.collections.is_empty();
        self.with_user(key, |user| self.surround(key, needs_shelf, |around| user.search(search, around))).await
    }

    /// A labelled question as the ranker sees it, once for each column of weights that could serve it.
    pub async fn examples(
        self: &Arc<Self>,
        key: &UserKey,
        query: Query,
        evidence: &[String],
    ) -> Result<Vec<(Column, Example)>, Error> {
        let examples = |user: &mut User, around: Surroundings| {
            let memory = user.recollection(around);
            let mut understood = query.clone();
            memory.understand(&mut understood, &[]);
            let queries = [Some(query), understood.meaning.is_some().then_some(understood)];
            let example = |query: Query| {
                let ranked = memory.rank(&query, &[], None, 0, |_| true);
                let is_of = |id: &String, it: &Ranked<Revision>| {
                    memory.transcript.get(it.source).is_some_and(|it| it.header.id == *id)
                };
                let evidence = evidence.iter().map(|id| ranked.iter().positions(|it| is_of(id, it)).collect_vec());
                let evidence = evidence.filter(|passages| !passages.is_empty()).collect_vec();
                let column = ranked.first().filter(|_| !evidence.is_empty())?.column;
                Some((
                    column,
                    Example { candidates: ranked.into_iter().map(|it| *it.signals).collect(), evidence, weight: 1.0 },
                ))
            };
            Ok(queries.into_iter().flatten().filter_map(example).collect())
        };
        self.with_user(key, |user| self.surround(key, false, |around| examples(user, around))).await
    }
}

impl User {
    fn search(&self, search: &Search, around: Surroundings) -> Result<Vec<Hit>, Error> {
        let (memory, Search { limit, filter, .. }) = (self.recollection(around), search);
        let (mut query, collections) =
            (Query::new(&search.query, search.now, &search.zone), memory.collections(&search.collections));
        memory.understand(&mut query, &collections);
        let signals = |ranked: &Ranked<Revision>| {
            if search.explain { ranked.explain(around.weights).collect() } else { Vec::new() }
        };

        let citations = memory.cite(&query, &collections, *limit, |document| filter.admits_document(document));
        let mut hits = Vec::from_iter(citations.iter().filter(|it| it.ranked.matches()).take(*limit).map(|it| {
            let (headings, text) = it.document.passage(it.ranked.span.start);
            let (score, time, reference) = (it.relevance, it.document.time(), Reference::to(it.source(), &memory));
            Hit {
                text: text.into(),
                score,
                time,
                reference,
                name: String::new(),
                headings: headings.into(),
                is_outdated: false,
                signals: signals(&it.ranked),
            }
        }));
        if !filter.without_conversation {
            let ranked = memory.rank(&query, &[], None, *limit, |source| filter.admits_record(&memory, source));
            let anything_matches = ranked.iter().any(Ranked::matches);
            let is_hit = |(it, chance): &(&Ranked<Revision>, f32)| {
                it.matches() || (anything_matches && *chance >= LEAST_INDIRECT_CHANCE)
            };
            let mut reader = memory.reader();
            for (it, score) in ranked.iter().zip(recall::chances(&ranked)).filter(is_hit).take(*limit) {
                let excerpt = reader.excerpt(it.source, it.span.clone())?;
                let (text, reference) = (excerpt.text().trim().into(), Reference::to(excerpt.source, &memory));
                let mut stated = memory.profile.on(memory.transcript).stated_at(it.source);
                hits.push(Hit {
                    text,
                    score,
                    time: excerpt.time,
                    name: reference.message.as_ref().map(|it| self.name_of(it)).transpose()?.unwrap_or_default(),
                    reference,
                    headings: Vec::new(),
                    is_outdated: stated.any(|it| it.ended_by.is_some() && excerpt.text().contains(it.fact.text())),
                    signals: signals(it),
                });
            }
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(*limit);
        Ok(hits)
    }

    /// Most providers name the tool in the call alone.
    fn name_of(&self, message: &Message) -> Result<String, Error> {
        if !(message.is(Role::Tool) && message.header.name.is_empty()) {
            return Ok(message.header.name.clone());
        }
        let ancestors = std::iter::successors(Some(message), |it| self.transcript.get(it.parent?).map(|it| &**it));
        let round = ancestors.take_while_inclusive(|it| it.is(Role::Tool) || it.is(Role::System)).collect_vec();
        let Some(turn) = turns(round.into_iter().rev()).pop() else { return Ok(String::new()) };
        let answers = turn.results.iter().find(|(_, result)| result.revision == message.revision);
        let lead = self.blobs.read(&turn.lead.body)?;
        Ok(answers.and_then(|&(call, _)| lead.calls.get(call)).map(|call| call.name.clone()).unwrap_or_default())
    }
}
