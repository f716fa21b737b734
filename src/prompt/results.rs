//! How much of a tool's result may be shown before it is condensed.

use std::sync::LazyLock;

use regex::Regex;

use super::{Builder, budget::Share};
use crate::{
    condense::{self, SMALLEST_BUDGET},
    session::Message,
    text::{Tokens, pattern},
};

/// What the caller asks for the results of one tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultCap {
    /// In the provider's tokens.
    At(Tokens),
    Never,
}

/// The tools with which a model reads its own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryTool {
    Expand,
    Search,
}

impl MemoryTool {
    pub const ALL: [Self; 2] = [Self::Expand, Self::Search];

    pub fn name(self) -> &'static str {
        match self {
            Self::Expand => "memory_expand",
            Self::Search => "memory_search",
        }
    }

    /// Frameworks put a namespace before the name, and models misspell its case and its joint.
    pub fn called(name: &str) -> Option<Self> {
        let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_ascii_lowercase();
        let name = letters(name);
        Self::ALL.into_iter().find(|tool| name.ends_with(&letters(tool.name())))
    }

    /// Whether one of these definitions, in any provider's shape, is this tool's.
    pub(super) fn is_among(self, definitions: &[String]) -> bool {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#""name"\s*:\s*"([^"]*)""#));
        definitions.iter().flat_map(|json| NAME.captures_iter(json)).any(|name| Self::called(&name[1]) == Some(self))
    }
}

/// What a message's text may take, as long as its turn fits the prompt.
#[derive(Clone, Copy)]
pub(super) struct Allowed {
    pub tokens: Tokens,
    pub shrinks_with_age: bool,
}

impl Allowed {
    pub const WHOLE: Self = Self { tokens: Tokens::MAX, shrinks_with_age: false };
}

impl Builder<'_> {
    pub(super) fn usual_result(&self) -> Tokens {
        self.room.share(self.shares().tool_result).max(SMALLEST_BUDGET)
    }

    pub(super) fn result_cap(&self, tool: &str) -> Option<ResultCap> {
        self.request
            .result_caps
            .get(tool)
            .copied()
            .or_else(|| self.request.policy.tools.get(tool).map(|&cap| cap.into()))
    }

    /// For a result of `tool`, whose `text` has `size` tokens.
    pub(super) fn allowed(&self, tool: &str, result: &Message, text: &str, size: Tokens) -> Allowed {
        let (usual, fits) = (self.usual_result(), size <= self.room.ceiling);
        let is_repeat = || {
            let first = self.memory.transcript.behind(result.body.digest.handle());
            first.is_some_and(|first| first.revision < result.revision) && size <= self.room.share(Share::REPEAT)
        };
        // To condense what the model has asked to read, or is about to edit, would only make it ask again.
        let is_needed_whole = || MemoryTool::called(tool).is_some() || is_repeat() || condense::is_source_code(text);
        let tokens = match self.result_cap(tool) {
            Some(ResultCap::Never) if fits => return Allowed::WHOLE,
            Some(ResultCap::At(cap)) => self.margin.take_from(cap).min(self.room.ceiling).max(SMALLEST_BUDGET),
            None if size > usual && fits && is_needed_whole() => Tokens::MAX,
            _ => usual,
        };
        Allowed { tokens, shrinks_with_age: true }
    }
}
