//! When a model should write a summary: ahead of the compaction that will show it, so that no request waits.

use super::{Advance, Builder};
use crate::{session::Revision, text::Tokens};

/// The newest steps are left out: they are the likeliest to be regenerated, which would void the summary.
const UNSETTLED_STEPS: usize = 2;
/// A summary is worth a call once so much of the prompt has none.
const UNCOVERED_PERCENT: u32 = 33;

#[derive(Clone, Copy, Debug)]
pub struct Due {
    /// The newest message to cover.
    pub last: Revision,
    /// What all the written summaries may take in a prompt.
    pub share: Tokens,
}

impl Builder<'_> {
    /// What should be summarised once `advance` is stored.
    pub fn due(&self, advance: &Advance) -> Option<Due> {
        let epoch = self.mode.summarises().then(|| self.advanced(advance))?;
        let summaries = self.controls.summaries(self.memory.transcript, &self.thread);
        let covered = summaries.last().map(|written| written.last);
        let uncovered = epoch.steps.iter().filter(|step| Some(step.last) > covered);
        let uncovered: Tokens = uncovered.map(|step| step.tokens(epoch.state.thinking_after)).sum();
        let last = if self.is_filling(&epoch) && uncovered >= epoch.tokens().percent(UNCOVERED_PERCENT) {
            epoch.steps.iter().nth_back(UNSETTLED_STEPS).map(|step| step.last)
        } else {
            // One large turn, or an import, can leap the threshold.
            epoch.folded().filter(|_| advance.opening.is_some() && covered <= self.last.and_then(|it| it.folded()))
        };
        let last = last.filter(|&last| Some(last) > covered)?;
        Some(Due { last, share: self.room.share(self.shares().written_summary) })
    }
}
