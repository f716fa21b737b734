//! The second tier: what is kept of the turns that have left the window. Everything in it is copied, never reworded.
//!
//! Each message is read once, when it leaves. Its items then compete with all the others, and lose worth as they age.
//! Bare names and numbers are cheap and age slowly, so they are what remains of the oldest turns.

pub mod check;
mod extract;
mod sentence;
mod written;

pub use extract::notification;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
pub use written::{Author, Written};

use crate::{
    session::{Body, Message, Revision, Role},
    text::Tokens,
};

/// More than any text has, so that the items kept always outlast the share that shows them.
const BYTES_PER_TOKEN: usize = 8;
/// What an item costs beyond its text.
const ITEM_BYTES: f32 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// The request that opened the session.
    Goal,
    /// A message that matters too much to be cut up.
    Verbatim,
    Notification,
    Decision,
    OpenQuestion,
    Promise,
    /// Words around a number, a date, a name or an id, or words that state a requirement.
    KeyFact,
    /// A name or a number of a key fact, with no words around it.
    Entity,
    Call,
    Failure,
    Plan,
    /// A bare id that the model wrote, and so may write again.
    UsedId,
    /// A bare id that a tool returned.
    ReturnedId,
    /// What the user spoke of last.
    Topic,
}

impl Kind {
    /// Its worth when new, and over how many messages that halves.
    fn worth(self) -> (f32, f32) {
        match self {
            Self::Goal => (1_000.0, f32::INFINITY),
            Self::Verbatim => (30.0, 1_000.0),
            Self::Notification => (6.0, 60.0),
            Self::Decision => (8.0, 300.0),
            Self::OpenQuestion | Self::Promise => (6.0, 100.0),
            Self::KeyFact => (2.0, 300.0),
            Self::Entity => (0.6, 1_000.0),
            Self::Failure | Self::Plan | Self::Topic => (6.0, 30.0),
            Self::UsedId => (10.0, 200.0),
            Self::ReturnedId => (5.0, 70.0),
            Self::Call => (2.0, 30.0),
        }
    }

    /// Whether each one replaces the one before.
    fn is_latest_only(self) -> bool {
        matches!(self, Self::Plan | Self::Topic)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub kind: Kind,
    pub source: Revision,
    /// How many messages were folded before its own, and how many items of that message come before it.
    pub position: (u32, u32),
    /// How much more it matters than others of its kind.
    importance: f32,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The newest message that was folded in.
    pub through: Option<Revision>,
    pub messages: u32,
    pub user_turns: u32,
    context: extract::Context,
    /// Most valuable first, once [`Self::rank`] has run.
    pub items: Vec<Item>,
}

impl Summary {
    pub fn has_tool_use(&self) -> bool {
        self.context.has_calls
    }

    /// Counts a message as folded, and keeps nothing of it.
    pub fn pass_over(&mut self, message: &Message) {
        self.through = self.through.max(Some(message.revision));
        self.messages += 1;
        self.user_turns += u32::from(message.is(Role::User));
    }

    /// `importance` is from 0 to 1. A notification is no turn, so it moves nothing on.
    pub fn fold(&mut self, message: &Message, body: &Body, importance: Option<f32>) {
        let (source, folded) = (message.revision, self.messages);
        // From a sixteenth to sixteen times.
        let stated = importance.map_or(1.0, |importance| 256_f32.powf(importance - 0.5));
        let found = self.context.read(&message.header, body, importance).into_iter().zip(0..);
        let item = |((kind, importance, text), at): ((Kind, f32, String), u32)| Item {
            kind,
            source,
            position: (folded, at),
            importance: importance * stated,
            text,
        };
        self.items.extend(found.map(item));
        if !message.header.is_notification {
            self.pass_over(message);
        }
    }

    /// Orders the items by their worth for their size, and drops repeats and those that `share` could never show.
    pub fn rank(&mut self, share: Tokens) {
        let log_worth = |item: &Item| {
            // A bare id is worth much only to a model that has tools to call with it.
            let kind = if item.kind == Kind::UsedId && !self.context.has_calls { Kind::Entity } else { item.kind };
            let (worth, half_life) = kind.worth();
            (worth * item.importance / (item.text.len() as f32 + ITEM_BYTES).sqrt()).log2()
                - (self.messages - item.position.0) as f32 / half_life
        };
        let newest_first = self.items.drain(..).sorted_by_key(|item| std::cmp::Reverse(item.source));
        let mut replaced = foldhash::HashSet::default();
        let current = newest_first.filter(|item| !item.kind.is_latest_only() || replaced.insert(item.kind));
        let best_first =
            current.map(|item| (log_worth(&item), item)).sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, item)| item);
        let mut room = share.0 as usize * BYTES_PER_TOKEN;
        let has_room = |item: &Item| {
            room = room.saturating_sub(item.text.len());
            room > 0
        };
        self.items = best_first.unique_by(|item| item.text.clone()).take_while_inclusive(has_room).collect();
    }
}
