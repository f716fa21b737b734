//! Works out how the next prompt differs from the last: by new turns at its end if it can, or else by a new epoch.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Builder, Error,
    epoch::{Advance, Cause, Epoch, Piece, State, Step},
};
use crate::{
    session::{Message, PartKind, Revision, Role, Turn, turns},
    text::Tokens,
};

impl Builder<'_> {
    /// What the next prompt changes about the last.
    pub fn advance(&self) -> Result<Advance, Error> {
        let Some(epoch) = self.last else { return self.open(Cause::First) };
        if let Some(cause) = self.reason_to_end(epoch) {
            return self.open(cause);
        }
        self.extend(epoch)?.map_or_else(|| self.open(Cause::Compaction), Ok)
    }

    /// Why nothing can be added to `epoch`, however much room is left.
    fn reason_to_end(&self, epoch: &Epoch) -> Option<Cause> {
        let Some(opening) = &epoch.opening else { return Some(Cause::Erasure) };
        let folded = opening.summary.through;
        let kept = &epoch.steps[..self.steps_still_true(epoch)];
        let shows_the_task = |task: &Message| {
            Some(task.revision) > folded || kept.first().is_some_and(|step| step.last == task.revision)
        };
        let has_left_the_window = kept.last().map(|step| step.last) <= folded && folded.is_some();
        let mut quoted = opening.block.iter().chain(kept.iter().flat_map(|step| &step.pieces)).flat_map(Piece::quoted);
        if let Some(cause) = self.reason_to_summarise_anew(epoch) {
            Some(cause)
        } else if has_left_the_window || !self.task().is_none_or(shows_the_task) {
            Some(Cause::Branch)
        } else if quoted.any(|&source| self.memory.is_gone(source)) {
            Some(if kept.len() < epoch.steps.len() { Cause::Branch } else { Cause::Erasure })
        } else {
            None
        }
    }

    /// Why not even the summary of `epoch` can be kept.
    pub(super) fn reason_to_summarise_anew(&self, epoch: &Epoch) -> Option<Cause> {
        let opening = epoch.opening.as_ref()?;
        let has_doubled = self.request.budget.working.percent(50) >= opening.budget;
        if epoch.state.mode != self.mode {
            Some(Cause::ModeChanged)
        } else if opening.encoding != self.encoding || (has_doubled && epoch.folded().is_some()) {
            Some(Cause::BudgetChanged)
        } else {
            // The only other rebuild is one on request, which has its own cause.
            (opening.as_of < self.controls.rebuilt_at(&self.thread.topic)).then_some(Cause::TopicsMerged)
        }
    }

    /// How many steps, from the first, still show the session as it now is.
    fn steps_still_true(&self, epoch: &Epoch) -> usize {
        let on_path = epoch
            .steps
            .partition_point(|step| step.last == Revision::default() || self.path.binary_search(&step.last).is_ok());
        let Some(newest) = epoch.steps[..on_path].last() else { return 0 };
        let its_first_step = epoch.steps[..on_path].partition_point(|step| step.last < newest.last);
        let result_came_late = epoch.steps.get(its_first_step).is_some_and(|step| step.lacks_results())
            && self.result_follows(Some(newest.last));
        if result_came_late { its_first_step } else { on_path }
    }

    /// The last prompt plus the new turns, if that fits.
    fn extend(&self, epoch: &Epoch) -> Result<Option<Advance>, Error> {
        let kept = self.steps_still_true(epoch);
        let mut next = Epoch { steps: epoch.steps[..kept].to_vec(), ..epoch.clone() };
        let mut cause = (kept < epoch.steps.len()).then_some(Cause::Branch);
        if epoch.state.preamble != self.preamble_digest() {
            cause = cause.or(Some(Cause::SystemChanged));
            next.state.thinking_after = self.memory.revision;
        }
        let new_turns = turns(self.after(next.steps.last().map(|step| step.last)));
        let was_shown_here = |turn: &Turn| epoch.steps.get(kept).is_some_and(|step| step.shows(turn.lead.revision));
        // A branch that comes back has lost the notes that its thinking was signed over.
        if new_turns.iter().any(|turn| turn.lead.revision <= epoch.state.newest && !was_shown_here(turn)) {
            cause = cause.or(Some(Cause::Branch));
            next.state.thinking_after = self.memory.revision;
        }
        let mut left = self.room.working - next.tokens();
        let mut repeats = self.repeats_of(&next.steps);
        for turn in &new_turns {
            let step = repeats.refer_back(self.first_showing(turn)?)?;
            if !left.spend(step.tokens(next.state.thinking_after)) {
                return Ok(None);
            }
            next.steps.push(Arc::new(step));
        }
        if self.kept_turns().is_some_and(|kept| self.user_turns_in(&next.steps) > 2 * kept) {
            return Ok(None);
        }
        let references = self.annotate(&mut next, new_turns.last(), Tokens::MAX)?;
        // An oversized turn that stands as it was would gain nothing from a compaction.
        let is_unchanged = next.steps.len() == kept && epoch.state.budget == self.request.budget.working;
        let fits = self.fits(next.tokens()) && (is_unchanged || next.tokens() <= self.room.working);
        Ok(fits.then(|| Advance { references, ..self.describe(next, cause, Some(kept)) }))
    }

    fn user_turns_in(&self, steps: &[Arc<Step>]) -> usize {
        let newest = steps.iter().filter_map(|step| self.memory.transcript.get(step.last));
        newest.filter(|it| it.is(Role::User)).map(|it| it.revision).dedup().count()
    }

    /// `next` as a change to the last epoch, whose opening and first `kept` steps stay if `kept` is given.
    pub(super) fn describe(&self, next: Epoch, cause: Option<Cause>, kept: Option<usize>) -> Advance {
        let number = self.last.map_or(0, |epoch| epoch.state.number) + u32::from(cause.is_some());
        let session = self.memory.transcript.session(&self.request.session);
        let state = State {
            number,
            mode: self.mode,
            decision: next.state.decision,
            preamble: self.preamble_digest(),
            thinking_after: next.state.thinking_after,
            closed_through: self.closed_through(&next),
            newest: session.and_then(|session| session.stored().last().copied()).unwrap_or_default(),
            omitted_pinned: next.state.omitted_pinned,
            budget: self.request.budget.working,
            tokens: self.preamble_tokens + next.tokens(),
            calibration: self.calibration.clone(),
        };
        Advance {
            session: self.thread.session.clone(),
            topic: self.thread.topic.clone(),
            cause,
            time: Some(self.request.now),
            margin: Some(self.margin),
            same_preamble: self.last.is_some_and(|epoch| epoch.state.preamble == state.preamble),
            state,
            opening: next.opening.filter(|_| kept.is_none()),
            kept: kept.unwrap_or(0),
            steps: next.steps[kept.unwrap_or(0)..].to_vec(),
            references: Vec::new(),
        }
    }

    /// See [`State::closed_through`]. It stays the same for as long as no more thinking is removed.
    fn closed_through(&self, next: &Epoch) -> Option<Revision> {
        let cut = next.state.thinking_after;
        if let Some(last) = self.last.filter(|last| last.state.thinking_after == cut) {
            return last.state.closed_through;
        }
        let newest = self
            .memory
            .transcript
            .resolve(self.path)
            .next_back()
            .filter(|it| it.is(Role::Tool) && it.revision <= cut)?;
        let thinks = |message: &&Message| {
            let body = (!message.is_text_only).then(|| self.memory.bodies.read(&message.body).ok()).flatten();
            body.is_some_and(|body| body.parts.iter().any(|part| part.kind == PartKind::Thinking))
        };
        // A model that thinks does so at least as a loop begins.
        let first = self.after(self.task().map(|task| task.revision)).find(|it| it.is(Role::Assistant));
        let shown = next.pieces().any(|piece| piece.tokens(Revision::default()) > piece.tokens);
        (shown || first.as_ref().is_some_and(thinks)).then_some(newest.revision)
    }
}
