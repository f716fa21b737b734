//! The ways to share a prompt between the window, the summary and recall.

use serde::{Deserialize, Serialize};

use super::budget::Share;

/// Part of the stored format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// A small summary, and recall for the turns that need it.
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
    /// How many of the user's turns a compaction keeps. One is due at twice that many, so that a cache lasts a while.
    pub(super) fn turns(self) -> Option<usize> {
        (self == Self::Compact).then_some(3)
    }

    pub(super) fn summary(self) -> Share {
        match self {
            Self::Auto | Self::Compact => Share::SUMMARY,
            Self::Summary => Share::LARGE_SUMMARY,
            Self::Retrieval | Self::Full => Share::NONE,
        }
    }

    pub(super) fn kept_window(self) -> Share {
        if self == Self::Full { Share::FULL_WINDOW } else { Share::KEPT_WINDOW }
    }

    pub(super) fn recalls(self) -> bool {
        matches!(self, Self::Auto | Self::Retrieval)
    }
}
