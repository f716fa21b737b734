//! How many tokens a prompt may take, and how its layers share them.

use serde::{Deserialize, Serialize};

use super::policy::Percent;
use crate::text::{Margin, Tokens};

const OUTPUT_PERCENT: u32 = 20;
/// Attention thins in a full window, so prompts work in a third of it, but in no less than this.
const LEAST_WORKING: Tokens = Tokens(32_000);

/// What the caller said of the size.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Prompt(Tokens),
    Window { size: Tokens, output: Option<Tokens> },
}

/// In the provider's tokens.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Where a compaction begins.
    pub working: Tokens,
    /// What one oversized turn may take.
    pub ceiling: Tokens,
    /// The field of the request that set it.
    pub field: &'static str,
}

impl From<Limit> for Budget {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Prompt(tokens) => Self { working: tokens, ceiling: tokens, field: "max_prompt_tokens" },
            Limit::Window { size, output } => {
                let ceiling = size - output.unwrap_or(size.percent(OUTPUT_PERCENT));
                Self { working: Tokens(size.0 / 3).max(LEAST_WORKING).min(ceiling), ceiling, field: "context_window" }
            }
        }
    }
}

impl Budget {
    pub(super) fn room(self, margin: Margin, preamble: Tokens) -> Room {
        let ceiling = margin.take_from(self.ceiling) - preamble;
        // A long system text must not leave the turns a sliver of a window that has space to spare.
        let least = margin.take_from(self.working).percent(50).min(ceiling);
        Room { working: (margin.take_from(self.working) - preamble).max(least), ceiling }
    }
}

/// What the system text and tools leave, in our own tokens.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub working: Tokens,
    pub ceiling: Tokens,
}

/// A layer's part of the room: a percentage, held between two bounds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Share {
    percent: Percent,
    least: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    most: Option<u32>,
}

impl Share {
    /// A result that repeats a stored original, which the model may not have meant to ask for.
    pub const REPEAT: Self = Self::new(75, 0, None);
    pub const DIGEST: Self = Self::new(2, 100, Some(300));

    pub const fn new(percent: u32, least: u32, most: Option<u32>) -> Self {
        Self { percent: Percent(percent), least, most }
    }

    pub fn without_least(self) -> Self {
        Self { least: 0, ..self }
    }

    /// With all that an empty window can lend it.
    pub fn unrivalled(self) -> Self {
        Self { percent: Percent(if self.percent.0 == 0 { 0 } else { 100 }), ..self }
    }
}

impl Room {
    pub fn share(self, share: Share) -> Tokens {
        self.working.percent(share.percent.0).max(Tokens(share.least)).min(share.most.map_or(Tokens::MAX, Tokens))
    }
}
