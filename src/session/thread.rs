//! A session's path, parted by topic. Each topic has a window of its own, and notifications are in none.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Message, Revision, SessionId};

/// Empty for the topic that a session starts in.
pub type Topic = Arc<str>;

/// Names the turns that share a window.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thread {
    pub session: SessionId,
    pub topic: Topic,
}

/// Every list is sorted.
#[derive(Debug, Default)]
pub struct Threads {
    by_topic: HashMap<Topic, Vec<Revision>>,
    notifications: Vec<Revision>,
    /// Where the messages of a merged topic go, now and later. No target is itself merged.
    merged: HashMap<Topic, Topic>,
}

impl Threads {
    pub fn resolve<'a>(&'a self, topic: &'a Topic) -> &'a Topic {
        self.merged.get(topic).unwrap_or(topic)
    }

    pub fn turns(&self, topic: &str) -> &[Revision] {
        self.by_topic.get(topic).map_or(&[], Vec::as_slice)
    }

    pub fn notifications(&self) -> &[Revision] {
        &self.notifications
    }

    pub fn topics(&self) -> impl Iterator<Item = (&Topic, &[Revision])> {
        self.by_topic.iter().map(|(topic, turns)| (topic, turns.as_slice()))
    }

    /// Each merged topic, with the one that takes its messages.
    pub fn merges(&self) -> impl Iterator<Item = (&Topic, &Topic)> {
        self.merged.iter()
    }

    /// The topic of the newest turn.
    pub fn current(&self) -> Topic {
        self.topics().max_by_key(|(_, turns)| turns.last()).map(|(topic, _)| topic.clone()).unwrap_or_default()
    }

    pub(super) fn push(&mut self, message: &Message) {
        if message.header.is_notification {
            self.notifications.push(message.revision);
        } else {
            self.by_topic.entry(self.resolve(&message.topic()).clone()).or_default().push(message.revision);
        }
    }

    /// Keeps what is not newer than `last`.
    pub(super) fn truncate(&mut self, last: Option<Revision>) {
        for list in self.by_topic.values_mut().chain([&mut self.notifications]) {
            list.truncate(list.partition_point(|&revision| Some(revision) <= last));
        }
        self.by_topic.retain(|_, turns| !turns.is_empty());
    }

    pub(super) fn merge(&mut self, from: &Topic, into: &Topic) {
        // A fork brings its source's merges into a session that may have had its own.
        let (from, into) = (&self.resolve(from).clone(), &self.resolve(into).clone());
        if from == into {
            return;
        }
        self.merged.values_mut().filter(|target| *target == from).for_each(|target| target.clone_from(into));
        self.merged.insert(from.clone(), into.clone());
        if let Some(moved) = self.by_topic.remove(from) {
            let turns = self.by_topic.entry(into.clone()).or_default();
            turns.extend(moved);
            turns.sort();
        }
    }
}

/// The part of a sorted list that is newer than `after`.
pub fn newer_than(revisions: &[Revision], after: Option<Revision>) -> &[Revision] {
    &revisions[revisions.partition_point(|&revision| Some(revision) <= after)..]
}
