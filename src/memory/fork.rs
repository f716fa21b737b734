//! Copies one branch of a session into a new one. The copies name the same bodies, and nothing else of the source, so
//! either session can be erased without the other.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::{Error, RequestId, User, user::Seen};
use crate::{
    journal::Record,
    prompt::Control,
    session::{Message, Revision, SessionId},
    summary::Written,
};

#[derive(Debug)]
pub struct Fork {
    pub from: SessionId,
    pub to: SessionId,
    /// The id of the last message to copy, if that is not the head.
    pub through: Option<String>,
    pub clock: Timestamp,
    pub request: Option<RequestId>,
}

impl User {
    /// Returns the id of the new session's head.
    pub fn fork(&mut self, fork: Fork) -> Result<String, Error> {
        match self.seen(fork.request)? {
            Seen::Never => {}
            Seen::Done(_, receipt) => return Ok(receipt.message_ids.last().cloned().unwrap_or_default()),
            Seen::Erased => return Err(Error::Erased { field: "request_id" }),
        }
        if self.transcript.session(&fork.to).is_some() {
            return Err(Error::SessionExists);
        }
        let last = match &fork.through {
            Some(id) => self.transcript.find(&fork.from, id).ok_or(Error::MessageNotFound { field: "message_id" })?,
            None => self.transcript.resolve(self.transcript.path(&fork.from)).next_back().ok_or(Error::SessionEmpty)?,
        };
        let head_id = last.header.id.clone();
        let mut branch = self.transcript.ancestry(Some(last.revision)).collect_vec();
        branch.reverse();

        let mut revision = self.revision;
        let mut copy = |message: &Message, parent| {
            revision = revision.next();
            let mut copy =
                Message { revision, session: fork.to.clone(), parent, stored: fork.clock, ..message.clone() };
            copy.copy_of.get_or_insert(message.revision);
            let topic = self.transcript.thread(&fork.from, Some(&message.topic())).topic;
            copy.header.topic = (!topic.is_empty()).then_some(topic);
            Arc::new(copy)
        };
        let originals = self.originals_before(&fork.from, last.revision);
        let mut records = originals.map(|original| Record::Original(copy(original, None))).collect_vec();
        let (mut parent, mut copies) = (None, HashMap::default());
        for original in &branch {
            let message = copy(original, parent);
            parent = Some(message.revision);
            copies.insert(original.revision, message.revision);
            records.push(Record::Message(message));
        }
        let controls = self.controls_of_copies(&fork, &copies).into_iter();
        records.extend(controls.map(|control| Record::Control { session: fork.to.clone(), control }));
        records.extend(fork.request.map(|request| request.receipt(Some(&fork.to), std::slice::from_ref(&head_id))));
        self.commit(records)?;
        Ok(head_id)
    }

    /// The source's mode and merges, and the states and written summaries that rest on the copied messages alone.
    fn controls_of_copies(&self, fork: &Fork, copies: &HashMap<Revision, Revision>) -> Vec<Control> {
        let (controls, time) = (self.controls(&fork.from), fork.clock);
        let mode = controls.mode().map(|mode| Control::Mode { mode: Some(mode), time });
        let states = controls.states().filter_map(|(head, slots)| {
            let head = if let Some(head) = head { Some(*copies.get(head)?) } else { None };
            Some(Control::State { head, slots: slots.clone(), time })
        });
        let source = self.transcript.session(&fork.from).map(|session| session.threads());
        let merges = source.into_iter().flat_map(|threads| threads.merges()).sorted();
        let merges = merges.map(|(from, into)| Control::Merged { from: from.clone(), into: into.clone() });
        let topics = source.into_iter().flat_map(|threads| threads.topics());
        let threads = topics.sorted().map(|(topic, _)| self.transcript.thread(&fork.from, Some(topic)));
        let summaries =
            threads.flat_map(|thread| controls.summaries(&self.transcript, &thread)).filter_map(|written| {
                let (first, last) = (*copies.get(&written.first)?, *copies.get(&written.last)?);
                Some(Control::Summary(Written { first, last, ..written.clone() }.into()))
            });
        // A merge voids the summaries before it.
        mode.into_iter().chain(states).chain(merges).chain(summaries).collect()
    }

    /// What `Condense` kept for a session, whose handles its messages may hold.
    fn originals_before(&self, session: &SessionId, end: Revision) -> impl Iterator<Item = &Arc<Message>> {
        let earlier = self.transcript.messages().iter().take_while(move |message| message.revision < end);
        earlier.filter(move |message| message.session == *session && message.is_original())
    }
}
