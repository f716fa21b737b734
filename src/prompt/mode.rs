//! The ways to share a prompt between the window, the summary and recall.

use serde::{Deserialize, Serialize};

use super::Builder;
use crate::{summary::Summary, text::Tokens};

/// What a compaction leaves of the room when verbatim history is wanted above all, and the most that any may.
const FULL_WINDOW_PERCENT: u32 = 85;

/// Part of the stored format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// A small summary, and recall or the original messages for the turns that need them.
    #[default]
    Auto,
    /// The last few turns, and a small summary.
    Compact,
    /// A large summary, and no recall.
    Summary,
    /// No summary, and recall for every question.
    Retrieval,
    /// As much verbatim history as fits.
    Full,
}

impl Mode {
    pub(super) fn recalls(self) -> bool {
        matches!(self, Self::Auto | Self::Retrieval)
    }

    pub(super) fn summarises(self) -> bool {
        matches!(self, Self::Auto | Self::Compact | Self::Summary)
    }
}

impl Builder<'_> {
    pub(super) fn compact_turns(&self) -> usize {
        self.request.policy.thresholds.compact_turns.get() as usize
    }

    /// How many of the user's turns a compaction keeps. One is due at twice that many, so that a cache lasts a while.
    pub(super) fn kept_turns(&self) -> Option<usize> {
        (self.mode == Mode::Compact).then(|| self.compact_turns())
    }

    pub(super) fn kept_tokens(&self) -> Tokens {
        let usual = self.request.policy.thresholds.kept_percent.0.min(FULL_WINDOW_PERCENT);
        self.room.working.percent(if self.mode == Mode::Full { FULL_WINDOW_PERCENT } else { usual })
    }

    pub(super) fn summary_tokens(&self, summary: &Summary) -> Tokens {
        let shares = self.shares();
        match self.mode {
            Mode::Auto if self.has_many_turns(summary.user_turns) => self.room.share(shares.long_summary),
            Mode::Auto | Mode::Compact => self.room.share(shares.summary),
            Mode::Summary => self.room.share(shares.large_summary),
            Mode::Retrieval | Mode::Full => Tokens::ZERO,
        }
    }
}
