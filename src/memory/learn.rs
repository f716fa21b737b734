//! What each message adds to the indexes, the graph and the profile.

use std::{
    sync::{Arc, mpsc},
    thread::Scope,
};

use super::{Error, User};
use crate::{
    graph,
    journal::Record,
    prompt::is_section,
    recall::{Analysed, Origin, Span, Voice},
    session::{Bodies, Header, Message, Revision, Role},
};

/// Records are read ahead so many at a time, and only if there are several such batches.
const BATCH: usize = 128;
const BATCHES_AHEAD: usize = 4;

/// What a text says whatever came before it, which is half the work of learning from it.
pub(super) struct Reading {
    passages: Vec<(Span, Analysed)>,
    names: graph::Reading,
}

impl Reading {
    fn of(message: &Message, text: &str) -> Self {
        Self { passages: voice(&message.header).analyse(text), names: graph::Reading::of(message, text) }
    }

    /// One item for each record. A long journal is read on another thread, as far as that needs no blob.
    pub fn ahead<'s>(
        scope: &'s Scope<'s, '_>,
        records: &'s [(Revision, Record)],
    ) -> impl Iterator<Item = Option<Self>> + use<> {
        let read = |(_, record): &(Revision, Record)| match record {
            Record::Message(it) if it.forgotten.is_empty() => Some(Self::of(it, &it.body.inline.as_ref()?.text)),
            _ => None,
        };
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        if records.len() > BATCH * BATCHES_AHEAD {
            let mut batches = records.chunks(BATCH).map(move |batch| Vec::from_iter(batch.iter().map(read)));
            scope.spawn(move || batches.try_for_each(|batch| sender.send(batch)).ok());
        }
        batches.into_iter().flatten().chain(std::iter::repeat_with(|| None))
    }
}

impl User {
    pub(super) fn learn(&mut self, message: &Arc<Message>, reading: Option<Reading>) -> Result<(), Error> {
        let Header { role, is_notification, .. } = message.header;
        if role == Role::Tool && message.body.inline.is_none() {
            self.backlog.push(message.clone());
        } else if role != Role::System || is_notification {
            let body = self.blobs.recall(message)?;
            if !is_section(&body.text) {
                let Reading { passages, names } = reading.unwrap_or_else(|| Reading::of(message, &body.text));
                self.index(message, passages);
                self.graph.learn(message, &body.text, names);
                if role != Role::Tool && !is_notification {
                    self.profile.learn(message, &body.text, &self.transcript);
                }
            }
        }
        Ok(())
    }

    pub(super) fn index(&mut self, message: &Message, passages: Vec<(Span, Analysed)>) {
        let Header { role, ref name, time, importance, .. } = message.header;
        let origin = Origin {
            source: message.revision,
            thread: Some(&*message.session),
            speaker: name,
            voice: voice(&message.header),
            time,
            importance,
        };
        match role {
            Role::Tool => self.library.tool_data.add(Origin { thread: None, speaker: "", ..origin }, passages),
            _ => self.library.said.add(origin, passages),
        }
    }
}

fn voice(header: &Header) -> Voice {
    match header.role {
        _ if header.is_notification => Voice::Assistant,
        Role::User | Role::System => Voice::User,
        Role::Assistant => Voice::Assistant,
        Role::Tool => Voice::Tool,
    }
}
