//! What a session's last prompt showed. It is journalled as it was rendered and never derived twice, so a restart,
//! an upgrade or a change in ranking cannot move a byte of a cached prefix.
//!
//! These types are part of the stored format: a field may be added with a default, never renamed.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Decision, Mode, Request, section::Section};
use crate::{
    documents::DocumentKey,
    graph::Resolved,
    profile::FactId,
    session::{Revision, SessionId, Thread, Topic},
    summary::Summary,
    text::{Digest, Encoding, Margin, ShortDigest, Tokens},
};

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

/// A stored thing that a prompt shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// A message, or a few words of it.
    Message(Revision),
    /// All the text of a message, in a section.
    Whole(Revision),
    /// A written summary, by the last message that it covers.
    Summary(Revision),
    /// The passage that starts at this byte.
    Passage(Revision, u32),
    Fact(Revision, FactId),
    /// Word that this fact has been replaced.
    Outdated(Revision, FactId),
    Document {
        key: DocumentKey,
        version: Revision,
        passage: u32,
    },
    /// Word that this version of a document is out of date.
    Replaced {
        key: DocumentKey,
        version: Revision,
    },
    /// A passage that came with a request, by its digest.
    Given(ShortDigest),
}

impl Source {
    /// The user's own record of it.
    pub fn revision(self) -> Option<Revision> {
        match self {
            Self::Message(revision)
            | Self::Whole(revision)
            | Self::Summary(revision)
            | Self::Passage(revision, _)
            | Self::Fact(revision, _)
            | Self::Outdated(revision, _) => Some(revision),
            Self::Document { .. } | Self::Replaced { .. } | Self::Given(_) => None,
        }
    }

    pub fn fact(self) -> Option<FactId> {
        if let Self::Fact(_, id) = self { Some(id) } else { None }
    }

    pub fn document(self) -> Option<DocumentKey> {
        if let Self::Document { key, .. } | Self::Replaced { key, .. } = self { Some(key) } else { None }
    }
}

/// How a message is shown where it differs from what is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shortened {
    pub text: Option<String>,
    /// By the position of the call.
    pub arguments: Vec<(usize, String)>,
    pub without_parts: bool,
    /// The text points to the same result earlier in the window, and means nothing without it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refers_back: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Message {
        source: Revision,
        /// For a result, the position of its call.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        answers: Option<usize>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shortened: Option<Box<Shortened>>,
        /// What its thinking adds to the piece's tokens while it is shown.
        thinking: Tokens,
    },
    /// Stands in for the result of the call at this position.
    NoResult { answers: usize },
    Section {
        section: Section,
        text: String,
        sources: Vec<Source>,
        /// For a note, the chance that the ranker gave each source.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        scores: Vec<f32>,
    },
}

/// One message of a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub content: Content,
    pub tokens: Tokens,
}

impl Piece {
    pub fn tokens(&self, thinking_after: Revision) -> Tokens {
        match self.content {
            Content::Message { source, thinking, .. } if source > thinking_after => self.tokens + thinking,
            _ => self.tokens,
        }
    }

    pub fn quoted(&self) -> &[Source] {
        if let Content::Section { sources, .. } = &self.content { sources } else { &[] }
    }

    /// The message that this piece shows whole.
    pub fn whole(&self) -> Option<Revision> {
        if let Content::Message { source, shortened: None, .. } = self.content { Some(source) } else { None }
    }

    pub fn refers_back(&self) -> bool {
        matches!(&self.content, Content::Message { shortened: Some(shortened), .. } if shortened.refers_back)
    }

    pub fn annotates(&self) -> bool {
        matches!(self.content, Content::Section { section: Section::Note | Section::Context | Section::State, .. })
    }
}

/// One turn as shown, with its note and context.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// The newest message that the window accounts for, up to and including this step.
    pub last: Revision,
    pub pieces: Vec<Piece>,
}

impl Step {
    pub fn tokens(&self, thinking_after: Revision) -> Tokens {
        self.pieces.iter().map(|piece| piece.tokens(thinking_after)).sum()
    }

    pub fn tokens_without_thinking(&self) -> Tokens {
        self.tokens(self.last)
    }

    pub fn shows(&self, message: Revision) -> bool {
        self.pieces.iter().any(|piece| matches!(piece.content, Content::Message { source, .. } if source == message))
    }

    pub fn lacks_results(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece.content, Content::NoResult { .. }))
    }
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub model: String,
    pub margin: Margin,
    /// The report that it was measured from. The same one again is a retry, and is not about the last prompt.
    pub reported: Tokens,
}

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
        self.tokens.0 as usize * 4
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
