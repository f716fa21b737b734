//! The requests that change nothing.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Error, User};
use crate::{
    documents::Document,
    profile::FactId,
    prompt::{Recollection, Source},
    session::{Bodies, Body, Message, Revision, Role},
};

/// A source by the names that callers know.
#[derive(Debug)]
pub struct Reference {
    pub message: Option<Arc<Message>>,
    pub fact: Option<FactId>,
    pub document: Option<Arc<Document>>,
}

impl Reference {
    pub(super) fn to(source: Source, memory: &Recollection) -> Self {
        Self {
            message: source.revision().and_then(|revision| memory.transcript.get(revision)).cloned(),
            fact: source.fact(),
            document: source.document().and_then(|key| memory.document(key)).cloned(),
        }
    }
}

/// A message with its body read.
#[derive(Debug)]
pub struct Whole {
    pub message: Arc<Message>,
    pub body: Arc<Body>,
    pub parent_id: String,
}

#[derive(Debug)]
pub struct MessageFilter {
    pub after: Revision,
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub roles: Vec<Role>,
    pub include_abandoned: bool,
}

impl MessageFilter {
    fn admits(&self, message: &Message) -> bool {
        let time = message.header.time;
        self.start.is_none_or(|start| start <= time)
            && self.end.is_none_or(|end| time < end)
            && (self.roles.is_empty() || self.roles.contains(&message.header.role))
    }
}

impl User {
    /// In the order stored. Each body is read only when its message is asked for.
    pub fn messages(&self, session: &str, filter: &MessageFilter) -> impl Iterator<Item = Result<Whole, Error>> {
        let session = self.transcript.session(session);
        let all = session.map_or(&[][..], |it| if filter.include_abandoned { it.stored() } else { it.path() });
        let unread = &all[all.partition_point(|&revision| revision <= filter.after)..];
        self.transcript.resolve(unread).filter(|message| filter.admits(message)).map(|message| self.whole(message))
    }

    pub fn message(&self, session: &str, id: &str) -> Result<Whole, Error> {
        self.whole(self.transcript.find(session, id).ok_or(Error::MessageNotFound { field: "message_id" })?)
    }

    fn whole(&self, message: &Arc<Message>) -> Result<Whole, Error> {
        let parent = message.parent.and_then(|parent| self.transcript.get(parent));
        let parent_id = parent.map(|parent| parent.header.id.clone()).unwrap_or_default();
        Ok(Whole { message: message.clone(), body: self.blobs.read(&message.body)?, parent_id })
    }
}
