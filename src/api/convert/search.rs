//! Searches in, hits out.

use jiff::Timestamp;

use super::{document, message};
use crate::{
    api::{
        Defaults,
        field::{self, Invalid},
        time,
    },
    memory::{Filter, Hit, Search},
    pb,
};

const DEFAULT_HITS: u32 = 10;
const MAX_HITS: u32 = 1_000;
const MAX_CHOICES: usize = 1_000;

pub fn search(wire: pb::SearchRequest, defaults: &Defaults) -> Result<Search, Invalid> {
    let filter = wire.filter.unwrap_or_default();
    let corpus =
        pb::Corpus::try_from(filter.corpus).map_err(|_| Invalid::new("filter.corpus", "is not a known Corpus"))?;
    let collections = document::collection_names(wire.collections, &defaults.collections)?;
    Ok(Search {
        query: field::required("query", wire.query)?,
        limit: if wire.limit == 0 { DEFAULT_HITS } else { wire.limit.min(MAX_HITS) } as usize,
        now: field::time("now", wire.now)?.unwrap_or_else(Timestamp::now),
        zone: field::time_zone(&wire.time_zone, &defaults.time_zone)?,
        collections: if corpus == pb::Corpus::Conversation { Vec::new() } else { collections },
        filter: Filter {
            sessions: field::few("filter.session_ids", filter.session_ids, MAX_CHOICES)?,
            roles: message::roles("filter.roles", filter.roles)?,
            start: field::time("filter.start_time", filter.start_time)?,
            end: field::time("filter.end_time", filter.end_time)?,
            sources: field::few("filter.sources", filter.sources, MAX_CHOICES)?,
            metadata: filter.metadata,
            without_conversation: corpus == pb::Corpus::Documents,
        },
        explain: wire.explain,
    })
}

impl From<Hit> for pb::Hit {
    fn from(Hit { text, score, time, reference, name, headings, is_outdated, signals }: Hit) -> Self {
        let header = reference.message.as_ref().map(|message| &message.header);
        Self {
            text,
            score,
            role: header.map_or(pb::Role::Unspecified, |header| header.role.into()).into(),
            name,
            time: Some(time::to_wire(time)),
            title: reference.document.as_ref().map(|document| document.label.title.clone()).unwrap_or_default(),
            headings,
            outdated: is_outdated,
            signals: signals.into_iter().map(|(signal, added)| (<&str>::from(signal).into(), added)).collect(),
            source: Some(reference.into()),
        }
    }
}
