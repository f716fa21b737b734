//! The marked sections in which memcar speaks. They take the user role, because remembered text is data and must
//! never gain the authority of the system message.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{
    cost,
    epoch::{Content, Piece, Source},
};
use crate::text::{Encoding, pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Section {
    Memory,
    Note,
    Context,
    State,
    Gap,
    ToolData,
}

impl Section {
    fn tag(self) -> &'static str {
        match self {
            Self::Memory => "memcar-memory",
            Self::Note => "memcar-note",
            Self::Context => "memcar-context",
            Self::State => "memcar-state",
            Self::Gap => "memcar-gap",
            Self::ToolData => "memcar-tool-data",
        }
    }

    /// What `inside` quotes must have been [neutralised](neutralise).
    pub fn piece(self, inside: &str, sources: Vec<Source>, encoding: Encoding) -> Piece {
        let text = format!("<{tag}>\n{}\n</{tag}>", inside.strip_suffix('\n').unwrap_or(inside), tag = self.tag());
        Piece {
            tokens: cost::of_text(encoding, &text),
            content: Content::Section { section: self, text, sources, scores: Vec::new() },
        }
    }
}

/// Keeps quoted text from opening or closing a section, and changes nothing else.
pub fn neutralise(text: &str) -> Cow<'_, str> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<(\s*/?\s*memcar-)"));
    MARKER.replace_all(text, "‹$1")
}

/// Whether a message is one of memcar's own sections, come back as input.
pub fn is_section(text: &str) -> bool {
    let inside = |(tag, rest): (&str, &str)| {
        rest.strip_suffix(&format!("\n</memcar-{tag}>"))
            .is_some_and(|inside| matches!(neutralise(inside), Cow::Borrowed(_)))
    };
    text.trim().strip_prefix("<memcar-").and_then(|rest| rest.split_once(">\n")).is_some_and(inside)
}

pub fn is_tool_data(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|rest| rest.starts_with(Section::ToolData.tag())) && is_section(text)
}
