//! The second tier: what is kept of the turns that have left the window. Everything in it is copied, never reworded.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    session::{Body, Message, Revision, Role},
    text::{self, Tokens},
};

const TASK_BYTES: usize = 400;
const QUOTE_BYTES: usize = 240;
/// How much of one text is searched for items, and how many are taken from it.
const SCANNED_BYTES: usize = 64 << 10;
const ITEMS_PER_TEXT: usize = 48;
/// An item's worth halves over this many messages.
const HALF_LIFE: f32 = 40.0;
/// More than any text has, so that the items kept always outlast the share that shows them.
const BYTES_PER_TOKEN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// The request that opened the session.
    Task,
    /// A sentence of the user's that holds an id or a number.
    UserFigure,
    UserRemark,
    /// A sentence of the assistant's that holds an id or a number.
    AssistantFigure,
    /// A bare id that the model wrote, and so may write again.
    UsedId,
    /// A bare id that a tool returned.
    ReturnedId,
}

impl Kind {
    fn worth(self) -> f32 {
        match self {
            Self::Task => f32::INFINITY,
            Self::UserFigure => 8.0,
            Self::UsedId => 4.0,
            Self::ReturnedId => 2.0,
            Self::AssistantFigure => 1.0,
            Self::UserRemark => 0.5,
        }
    }

    pub fn is_bare(self) -> bool {
        matches!(self, Self::UsedId | Self::ReturnedId)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub kind: Kind,
    pub source: Revision,
    /// How many messages were folded before its own, and how many items of that message come before it.
    pub position: (u32, u32),
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The newest message that was folded in.
    pub through: Option<Revision>,
    pub messages: u32,
    has_task: bool,
    /// Most valuable first, once [`Self::rank`] has run.
    pub items: Vec<Item>,
}

impl Summary {
    pub fn pass_over(&mut self, message: &Message) {
        self.through = self.through.max(Some(message.revision));
        self.messages += 1;
    }

    pub fn fold(&mut self, message: &Message, body: &Body) {
        let text = text::clip(&body.text, SCANNED_BYTES);
        let has_figure = |sentence: &&str| text::values(sentence).next().is_some();
        let mut found = Vec::new();
        match message.header.role {
            Role::System => {}
            Role::Tool => found.extend(ids(text).map(|id| (Kind::ReturnedId, id.to_owned()))),
            Role::User => {
                let mut rest = text;
                if !self.has_task
                    && let Some(opening) = text::passages(text, TASK_BYTES).next()
                {
                    (rest, self.has_task) = (&text[opening.end..], true);
                    found.push((Kind::Task, text[opening].to_owned()));
                }
                let kind = |sentence| if has_figure(&sentence) { Kind::UserFigure } else { Kind::UserRemark };
                let sentences = text::sentences(rest).filter(|sentence| has_figure(sentence) || is_telling(sentence));
                found.extend(sentences.take(ITEMS_PER_TEXT).map(|sentence| (kind(sentence), quote(sentence))));
                found.extend(ids(text).map(|id| (Kind::UsedId, id.to_owned())));
            }
            Role::Assistant => {
                let figures = text::sentences(text).filter(has_figure).take(ITEMS_PER_TEXT);
                found.extend(figures.map(|sentence| (Kind::AssistantFigure, quote(sentence))));
                let written = body.calls.iter().map(|call| text::clip(&call.arguments, SCANNED_BYTES)).chain([text]);
                found.extend(written.flat_map(ids).map(|id| (Kind::UsedId, id.to_owned())));
            }
        }
        let (source, folded) = (message.revision, self.messages);
        let items =
            found.into_iter().zip(0..).map(|((kind, text), at)| Item { kind, source, position: (folded, at), text });
        self.items.extend(items);
        self.pass_over(message);
    }

    /// Orders the items by worth, and drops repeats and those that `share` could never show.
    pub fn rank(&mut self, share: Tokens) {
        let age = |item: &Item| (self.messages - item.position.0) as f32 / HALF_LIFE;
        let log_worth = |item: &Item| item.kind.worth().log2() - age(item);
        self.items.sort_by(|a, b| log_worth(b).total_cmp(&log_worth(a)));
        let mut room = share.0 as usize * BYTES_PER_TOKEN;
        let distinct = self.items.drain(..).unique_by(|item| item.text.clone());
        self.items = distinct
            .take_while_inclusive(|item| {
                room = room.saturating_sub(item.text.len());
                room > 0
            })
            .collect();
    }
}

/// Values that mean something with no words around them.
fn ids(text: &str) -> impl Iterator<Item = &str> {
    text::values(text).filter(|value| value.len() >= 5).unique().take(ITEMS_PER_TEXT)
}

fn is_telling(sentence: &str) -> bool {
    !sentence.ends_with(['?', '？']) && text::terms(text::clip(sentence, QUOTE_BYTES)).len() >= 5
}

fn quote(sentence: &str) -> String {
    let kept = text::clip(sentence, QUOTE_BYTES);
    if kept.len() < sentence.len() { format!("{kept}…") } else { kept.to_owned() }
}
