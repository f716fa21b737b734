//! What `auto` does for a turn, and why. It decides once for each message of the user's, and only ever adds to the
//! end of a prompt, so no decision breaks a cached prefix.

use serde::{Deserialize, Serialize};

use super::{Builder, Mode, epoch::Epoch};

/// Part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    SetByHand,
    SetByPolicy,
    Verification,
    Documents,
    OlderMemory,
    FollowUp,
    ManyTurns,
    BudgetFilling,
    ShortSession,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub mode: Mode,
    pub reason: Reason,
}

impl Decision {
    fn is_automatic(self) -> bool {
        !matches!(self.reason, Reason::SetByHand | Reason::SetByPolicy)
    }
}

/// What a user's turn asked for and found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    pub wants_to_verify: bool,
    pub cites: bool,
    pub recalls: bool,
    /// The mode of the turn before, if this one follows up on a verification or a recall.
    pub held: Option<Mode>,
}

impl Builder<'_> {
    /// The mode that a follow-up would hold on to.
    pub(super) fn sticky_mode(&self) -> Option<Mode> {
        self.last_decision().map(|it| it.mode).filter(|mode| matches!(mode, Mode::Full | Mode::Retrieval))
    }

    fn last_decision(&self) -> Option<Decision> {
        self.last?.state.decision.filter(|last| last.is_automatic() && self.mode == Mode::Auto)
    }

    /// For a prompt that has no new message of the user's.
    pub(super) fn standing_decision(&self, epoch: &Epoch) -> Decision {
        let still_holds = |last: &Decision| last.reason != Reason::ShortSession || epoch.folded().is_none();
        self.last_decision().filter(still_holds).unwrap_or_else(|| self.decide(Signs::default(), epoch))
    }

    pub(super) fn decide(&self, signs: Signs, epoch: &Epoch) -> Decision {
        let folded = epoch.opening.as_ref().map(|opening| &opening.summary).filter(|it| it.through.is_some());
        let (mode, reason) = match signs {
            _ if self.mode != Mode::Auto && self.controls.mode().is_some() => (self.mode, Reason::SetByHand),
            _ if self.mode != Mode::Auto => (self.mode, Reason::SetByPolicy),
            Signs { wants_to_verify: true, .. } => (Mode::Full, Reason::Verification),
            Signs { held: Some(mode), .. } => (mode, Reason::FollowUp),
            Signs { cites: true, .. } => (Mode::Retrieval, Reason::Documents),
            Signs { recalls: true, .. } => (Mode::Retrieval, Reason::OlderMemory),
            _ if folded.is_some_and(|summary| self.has_many_turns(summary.user_turns)) => {
                (Mode::Summary, Reason::ManyTurns)
            }
            _ if folded.is_some() || self.is_filling(epoch) => (Mode::Summary, Reason::BudgetFilling),
            _ => (Mode::Compact, Reason::ShortSession),
        };
        Decision { mode, reason }
    }

    pub(super) fn has_many_turns(&self, folded_turns: u32) -> bool {
        folded_turns >= self.request.policy.thresholds.many_turns.get()
    }

    pub(super) fn is_filling(&self, epoch: &Epoch) -> bool {
        epoch.tokens() >= self.room.working.percent(self.request.policy.thresholds.filling_percent.0)
    }
}
