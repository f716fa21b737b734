//! What is set for a session apart from its messages: its mode, its state, its end, and summaries that others wrote.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Mode;
use crate::{
    session::{Revision, Thread, Topic, Transcript, newer_than},
    summary::{Author, Written},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub value: String,
    pub is_confirmed: bool,
}

pub type Slots = BTreeMap<String, Slot>;

/// Part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Control {
    /// With none, the policy's mode holds again.
    Mode {
        mode: Option<Mode>,
        time: Timestamp,
    },
    Ended {
        time: Timestamp,
    },
    /// The whole state. It is undone with the message that was the head when it was set.
    State {
        head: Option<Revision>,
        slots: Arc<Slots>,
        time: Timestamp,
    },
    Summary(Arc<Written>),
    /// The topic's summaries are void, and are made anew from its messages.
    Rebuilt {
        topic: Topic,
    },
    Merged {
        from: Topic,
        into: Topic,
    },
}

impl Control {
    pub fn bytes(&self) -> usize {
        match self {
            Self::State { slots, .. } => slots.iter().map(|(key, slot)| 64 + key.len() + slot.value.len()).sum(),
            Self::Summary(written) => written.text.len(),
            _ => 0,
        }
    }
}

/// In journal order.
type Log<T> = Vec<(Revision, T)>;

/// One session's.
#[derive(Debug, Default)]
pub struct Controls {
    modes: Log<Option<(Mode, Timestamp)>>,
    ends: Log<Timestamp>,
    /// In the order of their heads instead.
    states: Log<(Option<Revision>, Arc<Slots>)>,
    summaries: Log<Arc<Written>>,
    rebuilds: Log<Topic>,
    merges: Log<Topic>,
}

impl Controls {
    pub const NONE: &Self = &Self {
        modes: Vec::new(),
        ends: Vec::new(),
        states: Vec::new(),
        summaries: Vec::new(),
        rebuilds: Vec::new(),
        merges: Vec::new(),
    };

    pub fn apply(&mut self, revision: Revision, control: &Control) {
        match control {
            Control::Mode { mode, time } => self.modes.push((revision, mode.map(|mode| (mode, *time)))),
            Control::Ended { time } => {
                self.ends.push((revision, *time));
                self.modes.push((revision, None));
            }
            Control::State { head, slots, .. } => {
                let at = self.states.partition_point(|(_, (own, _))| own <= head);
                self.states.insert(at, (revision, (*head, slots.clone())));
            }
            Control::Summary(written) => self.summaries.push((revision, written.clone())),
            Control::Rebuilt { topic } => self.rebuilds.push((revision, topic.clone())),
            Control::Merged { into, .. } => self.merges.push((revision, into.clone())),
        }
    }

    /// Takes back what a prompt's request applied after `revision`.
    pub fn rewind(&mut self, revision: Revision) {
        self.modes.retain(|(at, _)| *at <= revision);
        self.summaries.retain(|(at, _)| *at <= revision);
        self.rebuilds.retain(|(at, _)| *at <= revision);
    }

    pub fn mode(&self) -> Option<Mode> {
        self.modes.last()?.1.map(|(mode, _)| mode)
    }

    /// Whether the session has stood still for `idle` since its mode was set. It had not, up to the message `checked`.
    pub fn has_idled(
        &self,
        transcript: &Transcript,
        session: &str,
        checked: Revision,
        now: Timestamp,
        idle: SignedDuration,
    ) -> bool {
        let Some(&(set_at, Some((_, mut active)))) = self.modes.last() else { return false };
        let path = transcript.path(session);
        let unchecked = newer_than(path, Some(checked.max(set_at)));
        if let Some(last_checked) = transcript.resolve(&path[..path.len() - unchecked.len()]).next_back() {
            active = active.max(last_checked.header.time);
        }
        for time in transcript.resolve(unchecked).map(|message| message.header.time).chain([now]) {
            if time.duration_since(active) >= idle {
                return true;
            }
            active = active.max(time);
        }
        false
    }

    /// When the session was last ended on request, if no message has followed the one at `newest`.
    pub fn ended(&self, newest: Option<Revision>) -> Option<Timestamp> {
        self.ends.last().filter(|(at, _)| Some(*at) > newest).map(|(_, time)| *time)
    }

    /// The state as of `revision`, on the branch that ends at `head`.
    pub fn state_at(&self, transcript: &Transcript, head: Option<Revision>, revision: Revision) -> Arc<Slots> {
        let mut earlier = self.states.iter().rev().filter(|(at, _)| *at <= revision);
        let found = earlier.find(|(_, (set_after, _))| transcript.leads_to(*set_after, head));
        found.map(|(_, (_, slots))| slots.clone()).unwrap_or_default()
    }

    /// Every state that was set, with the head that it was set at.
    pub fn states(&self) -> impl Iterator<Item = &(Option<Revision>, Arc<Slots>)> {
        self.states.iter().map(|(_, state)| state)
    }

    /// What was made of the topic's messages before this is void.
    pub fn rebuilt_at(&self, topic: &str) -> Revision {
        latest(&self.rebuilds, topic).max(latest(&self.merges, topic))
    }

    /// The written summaries that still hold, less those that a later one replaces, in the order of their messages.
    /// The caller's outlast a merge, because nobody could write them again.
    pub fn summaries(&self, transcript: &Transcript, thread: &Thread) -> Vec<&Written> {
        let (dropped_at, merged_at) = (latest(&self.rebuilds, &thread.topic), latest(&self.merges, &thread.topic));
        let (turns, mut standing) = (transcript.turns(thread), Vec::new());
        for (at, written) in self.summaries.iter().rev().take_while(|(at, _)| *at > dropped_at) {
            let holds =
                (*at > merged_at || written.author == Author::Caller) && turns.binary_search(&written.last).is_ok();
            let replaces = |&(later_at, later): &(Revision, &Written)| {
                later.covers(written)
                    && !later.text.is_empty()
                    && (later.topic == written.topic || later_at > merged_at)
            };
            if holds && !standing.iter().any(replaces) {
                standing.push((*at, written));
            }
        }
        standing.into_iter().map(|(_, written)| written).sorted_by_key(|written| written.last).collect()
    }
}

fn latest(log: &Log<Topic>, topic: &str) -> Revision {
    log.iter().rfind(|(_, own)| **own == *topic).map(|(at, _)| *at).unwrap_or_default()
}
