//! How many tokens a prompt may take, and how its layers share them.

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
#[derive(Clone, Copy, Debug)]
pub struct Share {
    percent: u32,
    least: u32,
    most: u32,
}

impl Share {
    pub const PROFILE: Self = Self { percent: 5, least: 100, most: 2_000 };
    /// Pinned facts borrow beyond the profile's share.
    pub const PINNED: Self = Self { percent: 40, least: 100, most: u32::MAX };
    pub const SUMMARY: Self = Self { percent: 10, least: 320, most: 8_000 };
    pub const LARGE_SUMMARY: Self = Self { percent: 35, least: 320, most: 16_000 };
    pub const NONE: Self = Self { percent: 0, least: 0, most: 0 };
    pub const NOTE: Self = Self { percent: 20, least: 0, most: 4_000 };
    pub const NOTE_WITH_DOCUMENTS: Self = Self { percent: 30, ..Self::NOTE };
    /// The note of a session's first turn, to which the empty window lends its share.
    pub const FIRST_NOTE: Self = Self { percent: 100, ..Self::NOTE };
    pub const RESULT: Self = Self { percent: 25, least: 200, most: 8_000 };
    /// A result that repeats a stored original, which the model may not have meant to ask for.
    pub const REPEAT: Self = Self { percent: 75, least: 0, most: u32::MAX };
    pub const DIGEST: Self = Self { percent: 2, least: 100, most: 300 };
    /// The turns that a compaction leaves: well under half, so that the next one is far away.
    pub const KEPT_WINDOW: Self = Self { percent: 25, least: 0, most: u32::MAX };
    /// What a compaction leaves when verbatim history is wanted above all.
    pub const FULL_WINDOW: Self = Self { percent: 85, ..Self::KEPT_WINDOW };
}

impl Room {
    pub fn share(self, share: Share) -> Tokens {
        self.working.percent(share.percent).clamp(Tokens(share.least), Tokens(share.most))
    }
}
