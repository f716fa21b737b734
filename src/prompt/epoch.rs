//! What a session's last prompt showed. It is journalled as it was rendered and never derived twice, so a restart,
//! an upgrade or a change in ranking cannot move a byte of a cached prefix.
//!
//! These types are part of the stored format: a field may be added with a default, never renamed.

mod piece;

use std::sync::Arc;

use jiff::Timestamp;
pub use piece::{Content, Piece, Shortened, Source, Step};
use serde::{Deserialize, Serialize};

use super::{Decision, Mode, Request};
use crate::{
    graph::Resolved,
    session::{Revision, SessionId, Thread, Topic},
    summary::Summary,
    text::{Digest, Encoding, Margin, Tokens},
};

/// By estimate.
const BYTES_PER_TOKEN: usize = 4;

/// Why a prompt does not extend the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    First,
    Compaction,
    Branch,
    SystemChanged,
    BudgetChanged,
    Erasure,
    ModeChanged,
    Requested,
    TopicsMerged,
}

/// What stands before the window until the next compaction.
#[derive(Debug, Serialize, Deserialize)]
pub struct Opening {
    pub encoding: Encoding,
    pub budget: Tokens,
    /// Facts stated after this are not in the block, and reach the model through notes.
    pub as_of: Revision,
    pub block: Option<Piece>,
    pub omitted_pinned: u32,
    pub summary: Summary,
}

/// How a provider's count was found to differ from ours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub model: String,
    pub margin: Margin,
    /// The report that it was measured from. The same one again is a retry, and is not about the last prompt.
    pub reported: Tokens,
}

/// What each prompt records anew, apart from its messages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub number: u32,
    pub mode: Mode,
    pub decision: Option<Decision>,
    /// Of the system text and the tools.
    pub preamble: Digest,
    /// Thinking up to here was signed over another prefix, and stays out.
    pub thinking_after: Revision,
    /// The newest message at that time, if a tool loop that thinks was running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed_through: Option<Revision>,
    /// The newest message that the session had, on any branch.
    pub newest: Revision,
    /// The pinned facts that the newest note had no room for.
    pub omitted_pinned: u32,
    pub budget: Tokens,
    /// The whole prompt by our own count, which the provider's is compared with.
    pub tokens: Tokens,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
}

impl State {
    /// Roughly what the epoch keeps in memory: at most the text of its prompt.
    pub fn bytes(&self) -> usize {
        self.tokens.0 as usize * BYTES_PER_TOKEN
    }
}

/// How one prompt differs from the session's last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Advance {
    pub session: SessionId,
    pub topic: Topic,
    pub cause: Option<Cause>,
    /// The request's present.
    #[serde(default)]
    pub time: Option<Timestamp>,
    /// What turned our counts into the ones that were reported.
    #[serde(default)]
    pub margin: Option<Margin>,
    pub same_preamble: bool,
    pub state: State,
    /// Given when nothing of the last prompt is built upon.
    pub opening: Option<Arc<Opening>>,
    /// How many steps of the last prompt come before `steps`.
    pub kept: usize,
    pub steps: Vec<Arc<Step>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Resolved>,
}

impl Advance {
    pub fn thread(&self) -> Thread {
        Thread { session: self.session.clone(), topic: self.topic.clone() }
    }

    pub fn quoted(&self) -> impl Iterator<Item = Source> {
        let referents = self.references.iter().map(|it| Source::Message(it.source));
        pieces(&self.opening, &self.steps).flat_map(Piece::quoted).copied().chain(referents)
    }

    /// The messages that its steps put into the window.
    pub fn shown(&self) -> impl Iterator<Item = Revision> {
        self.steps.iter().flat_map(|step| &step.pieces).filter_map(|piece| match piece.content {
            Content::Message { source, .. } => Some(source),
            _ => None,
        })
    }

    pub fn section_texts(&self) -> impl Iterator<Item = &str> {
        pieces(&self.opening, &self.steps).filter_map(|piece| match &piece.content {
            Content::Section { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }
}

fn pieces<'a>(opening: &'a Option<Arc<Opening>>, steps: &'a [Arc<Step>]) -> impl Iterator<Item = &'a Piece> {
    opening.iter().flat_map(|opening| &opening.block).chain(steps.iter().flat_map(|step| &step.pieces))
}

/// A thread's last prompt, as its advances add up.
#[derive(Clone, Debug, Default)]
pub struct Epoch {
    /// Missing when an erasure has taken the epoch's records.
    pub(super) opening: Option<Arc<Opening>>,
    pub(super) steps: Vec<Arc<Step>>,
    pub(super) state: State,
}

impl Epoch {
    pub fn erased(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    pub fn apply(&mut self, advance: &Advance) {
        if advance.opening.is_some() {
            self.opening.clone_from(&advance.opening);
        }
        self.steps.truncate(advance.kept);
        self.steps.extend_from_slice(&advance.steps);
        self.state.clone_from(&advance.state);
    }

    pub fn bytes(&self) -> usize {
        self.state.bytes()
    }

    /// The newest message that its session had.
    pub fn newest(&self) -> Revision {
        self.state.newest
    }

    /// The newest message that has left the window.
    pub(super) fn folded(&self) -> Option<Revision> {
        self.opening.as_ref()?.summary.through
    }

    pub fn omitted_messages(&self) -> u32 {
        self.opening.as_ref().map_or(0, |opening| opening.summary.messages)
    }

    pub fn cites_documents(&self) -> bool {
        self.pieces().flat_map(Piece::quoted).any(|source| source.document().is_some())
    }

    pub fn is_changed_by(&self, advance: &Advance) -> bool {
        advance.state != self.state || !advance.steps.is_empty()
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        pieces(&self.opening, &self.steps)
    }

    /// A message that only thinks leaves with its thinking.
    pub(super) fn shows(&self, piece: &Piece) -> bool {
        piece.tokens(self.state.thinking_after) > Tokens::ZERO
    }

    pub(super) fn tokens(&self) -> Tokens {
        self.pieces().map(|piece| piece.tokens(self.state.thinking_after)).sum()
    }

    /// The margin that the provider's reports have shown for the request's model, if it needs one.
    pub(super) fn calibrate(&self, request: &Request) -> Option<Calibration> {
        if request.tokenizer.margin == Margin::NONE {
            return None;
        }
        let known = self.state.calibration.clone().filter(|known| known.model == request.model);
        let is_news = |&reported: &Tokens| known.as_ref().is_none_or(|known| known.reported != reported);
        let measure = |reported| Calibration {
            model: request.model.clone(),
            margin: Margin::measured(self.state.tokens, reported),
            reported,
        };
        request.reported.filter(is_news).map(measure).or(known)
    }
}
