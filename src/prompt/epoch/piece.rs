//! The parts of a journalled prompt: its steps, their messages, and the sources of those. Part of the stored format.

use serde::{Deserialize, Serialize};

use crate::{
    documents::DocumentKey,
    profile::FactId,
    prompt::section::Section,
    session::Revision,
    text::{ShortDigest, Tokens},
};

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
