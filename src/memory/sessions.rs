//! What callers set for a session: its state, its topics, its head, and its end.

use std::sync::Arc;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::{Error, RequestId, User};
use crate::{
    journal::Record,
    prompt::{Control, Controls, Slot, Slots},
    session::{Message, Revision, SessionId, Topic},
};

/// The state is shown in every epoch and never cut, so it has to stay small.
pub const STATE_BYTES: usize = 4 << 10;

#[derive(Debug)]
pub struct Overview {
    pub id: SessionId,
    /// Orders sessions, and pages through them.
    pub created: Revision,
    pub messages: usize,
    /// The first message and the head.
    pub ends: Option<(Arc<Message>, Arc<Message>)>,
    pub ended: Option<Timestamp>,
    /// Each with its number of messages, in the order that they began.
    pub topics: Vec<(Topic, usize)>,
    pub topic: Topic,
}

impl User {
    pub(super) fn controls(&self, session: &str) -> &Controls {
        self.controls.get(session).unwrap_or(Controls::NONE)
    }

    pub(super) fn control(
        &mut self,
        session: &SessionId,
        control: Control,
        request: Option<RequestId>,
    ) -> Result<(), Error> {
        let receipt = request.map(|request| request.receipt(Some(session), &[]));
        self.commit([Record::Control { session: session.clone(), control }].into_iter().chain(receipt).collect())
    }

    /// In the order created. One that has stood still for `idle` has ended.
    pub fn sessions(&self, after: Revision, now: Timestamp, idle: SignedDuration) -> impl Iterator<Item = Overview> {
        let created =
            self.transcript.sessions().filter_map(|(id, session)| Some((*session.stored().first()?, id, session)));
        created.filter(|&(created, ..)| created > after).sorted_by_key(|&(created, ..)| created).map(
            move |(created, id, session)| {
                let mut path = self.transcript.resolve(session.path()).cloned();
                let ends = path.next().map(|first| (first.clone(), path.next_back().unwrap_or(first)));
                let newest = self.transcript.resolve(session.stored()).next_back();
                let idled = newest.and_then(|it| it.header.time.checked_add(idle).ok()).filter(|&end| end <= now);
                let topics = session.threads().topics().sorted_by_key(|(_, turns)| turns.first());
                Overview {
                    id: id.clone(),
                    created,
                    messages: session.path().len(),
                    ends,
                    ended: self.controls(id).ended(newest.map(|it| it.revision)).into_iter().chain(idled).min(),
                    topics: topics.map(|(topic, turns)| (topic.clone(), turns.len())).collect(),
                    topic: session.threads().current(),
                }
            },
        )
    }

    pub fn end_session(
        &mut self,
        session: &SessionId,
        time: Timestamp,
        request: Option<RequestId>,
    ) -> Result<(), Error> {
        let is_known = self.transcript.session(session).is_some() || self.controls.contains_key(session);
        if self.is_new(request)? && is_known { self.control(session, Control::Ended { time }, request) } else { Ok(()) }
    }

    pub fn state(&self, session: &str) -> Arc<Slots> {
        self.controls(session).state_at(&self.transcript, self.transcript.head(session), self.revision)
    }

    /// A key with no slot is removed.
    pub fn update_state(
        &mut self,
        session: &SessionId,
        changes: Vec<(String, Option<Slot>)>,
        request: Option<RequestId>,
    ) -> Result<Arc<Slots>, Error> {
        if self.is_new(request)? {
            let mut slots = Arc::unwrap_or_clone(self.state(session));
            for (key, slot) in changes {
                match slot {
                    Some(slot) => slots.insert(key, slot),
                    None => slots.remove(&key),
                };
            }
            let bytes = slots.iter().map(|(key, slot)| key.len() + slot.value.len()).sum();
            if bytes > STATE_BYTES {
                return Err(Error::StateTooLarge { bytes });
            }
            self.control(
                session,
                Control::State { head: self.transcript.head(session), slots: slots.into(), time: Timestamp::now() },
                request,
            )?;
        }
        Ok(self.state(session))
    }

    pub fn merge_topics(
        &mut self,
        session: &SessionId,
        from: &Topic,
        into: &Topic,
        request: Option<RequestId>,
    ) -> Result<(), Error> {
        if !self.is_new(request)? {
            return Ok(());
        }
        let [from, into] = [from, into].map(|topic| self.transcript.thread(session, Some(topic)));
        if self.transcript.turns(&from).is_empty() {
            return Err(Error::TopicNotFound);
        }
        if from == into {
            return Ok(());
        }
        self.control(session, Control::Merged { from: from.topic, into: into.topic }, request)
    }

    /// Puts the session's head and state back to what they were at `revision`.
    pub fn roll_back_to(
        &mut self,
        session: &SessionId,
        revision: Revision,
        request: Option<RequestId>,
    ) -> Result<(), Error> {
        if !self.is_new(request)? {
            return Ok(());
        }
        if revision > self.revision {
            return Err(Error::RevisionNotFound);
        }
        let journal = self.read_journal(Revision::default())?;
        let mut earlier =
            journal.iter().rev().filter(|(at, record)| *at <= revision && record.session() == Some(session));
        let head = earlier.find_map(|(at, record)| record.head(*at)).flatten();
        let state_as_of = |revision| self.controls(session).state_at(&self.transcript, head, revision);
        let slots = Some(state_as_of(revision)).filter(|then| *then != state_as_of(self.revision));
        let moved =
            (head != self.transcript.head(session)).then(|| Record::HeadMoved { session: session.clone(), head });
        let restored = slots.map(|slots| Record::Control {
            session: session.clone(),
            control: Control::State { head, slots, time: Timestamp::now() },
        });
        let receipt = request.map(|request| request.receipt(Some(session), &[]));
        self.commit([moved, restored, receipt].into_iter().flatten().collect())
    }
}
