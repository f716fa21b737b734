//! Opens an epoch: chooses the turns that stay, and folds the rest into the summary.
//!
//! When room is short it goes, in this order, to the user's newest message, the newest turn, pinned facts, the
//! summary, earlier turns, and the note.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Builder, Error, Mode,
    epoch::{Advance, Cause, Epoch, Piece, State, Step},
    measure::Measured,
    policy::Cue,
    section::{Section, is_section},
};
use crate::{
    session::{Revision, Role, Turn, newer_than, turns},
    summary::Summary,
    text::Tokens,
};

const GAP_NOTICE: &str = "Earlier steps of this task are omitted here.";

/// The turns that no compaction drops.
struct Core {
    /// The user's newest message, when tool rounds have followed it.
    task: Option<Step>,
    newest: Option<Step>,
    /// With the turn context, and the marker that may have to part the two.
    tokens: Tokens,
}

/// How much of what goes before the newest turn a window takes.
#[derive(Clone, Copy)]
struct Reach {
    tokens: Tokens,
    user_turns: Option<usize>,
    /// The results of older rounds shrink to a digest.
    whole_rounds: usize,
}

impl<'a> Builder<'a> {
    /// A compaction on request. `summary` is the caller's own, and is among the session's controls already.
    pub fn compact(&self, summary: Option<&str>) -> Result<Advance, Error> {
        let needed = self.encoding.count(summary.unwrap_or_default());
        let budget = self.room.share(self.shares().written_summary);
        if needed > budget {
            return Err(Error::DoesNotFit { what: "summary has", needed, budget, field: "its share of the budget" });
        }
        self.open(Cause::Requested)
    }

    pub(super) fn open(&self, cause: Cause) -> Result<Advance, Error> {
        let summary = self.summary_to_build_on();
        let turns = turns(self.after(summary.through));
        let core = self.core(turns.last())?;
        let must_fold = matches!(cause, Cause::Compaction | Cause::Requested);
        let unfolded = if must_fold { None } else { self.unfolded(&summary, &turns, &core)? };
        let mut next = unfolded.map_or_else(|| self.compacted(summary, &turns, &core, cause), Ok)?;

        let is_untouched = cause == Cause::First && next.pieces().all(|piece| piece.whole().is_some());
        let context = self.context_tokens();
        if !(is_untouched && next.tokens() + context <= self.room.working) {
            next.state.thinking_after = self.memory.revision;
        }
        let left = self.room.working - next.tokens() - context;
        let references = self.annotate(&mut next, turns.last(), left)?;
        Ok(Advance { references, ..self.describe(next, Some(cause), None) })
    }

    fn summary_to_build_on(&self) -> Summary {
        let last = self.last.filter(|epoch| self.reason_to_summarise_anew(epoch).is_none());
        let summary = last.and_then(|epoch| epoch.opening.as_ref()).map(|opening| &opening.summary);
        let still_holds = |summary: &&Summary| {
            let at = summary.through.and_then(|through| self.path.binary_search(&through).ok());
            let leaves_a_turn = at.is_some_and(|at| at + 1 < self.path.len());
            // A result that follows a folded call could not be shown without it.
            leaves_a_turn && !self.result_follows(summary.through)
        };
        summary.filter(still_holds).cloned().unwrap_or_default()
    }

    fn core(&self, newest: Option<&Turn>) -> Result<Core, Error> {
        let task =
            turns(self.task().filter(|task| newest.is_some_and(|turn| turn.lead.revision != task.revision))).pop();
        let gap = task.as_ref().map_or(Tokens::ZERO, |_| self.gap().tokens);
        let fixed = gap + self.context_tokens();
        let newest = newest.map(|turn| self.measure(turn)).transpose()?;
        let task = task.as_ref().map(|turn| self.measure(turn)).transpose()?;

        let least = |turn: &Option<Measured>| turn.as_ref().map_or(Tokens::ZERO, |turn| turn.least());
        let needed = fixed + least(&task) + least(&newest);
        if !self.fits(needed) {
            return Err(
                self.does_not_fit("the system text, the tools and the shortest form of the newest turn need", needed)
            );
        }
        // What cannot be shown whole is cut to half the room, so that memory and the next turns have space too.
        let half = self.room.working.percent(50);
        let mut left = self.room.ceiling - fixed;
        let task = task.map(|turn| self.fitted(&turn, left - least(&newest), half.percent(50))).transpose()?;
        left -= task.as_ref().map_or(Tokens::ZERO, Step::tokens_without_thinking);
        let newest = newest.map(|turn| self.fitted(&turn, left, half)).transpose()?;
        let tokens = fixed + task.iter().chain(&newest).map(Step::tokens_without_thinking).sum();
        Ok(Core { task, newest, tokens })
    }

    /// An epoch that folds nothing more, if all the turns fit beside the facts and the summary.
    fn unfolded(&self, summary: &Summary, turns: &[Turn], core: &Core) -> Result<Option<Epoch>, Error> {
        let left = self.room.working - core.tokens;
        let reach = Reach { tokens: left, user_turns: self.kept_turns(), whole_rounds: usize::MAX };
        let (start, window) = self.window(turns, core, summary.through, reach)?;
        if start > 0 {
            return Ok(None);
        }
        let opening = self.opening(summary.clone(), &window, left)?;
        let epoch = Epoch { opening: Some(Arc::new(opening)), steps: window, state: State::default() };
        let context = self.context_tokens();
        let tokens: Tokens = epoch.pieces().map(|piece| piece.tokens).sum();
        let note =
            if turns.len() > 1 && self.mode.recalls() { self.room.share(self.shares().note) } else { Tokens::ZERO };
        let has_older_memory =
            self.memory.transcript.messages().len() > self.path.len() || !self.request.documents.collections.is_empty();
        let wanted = tokens + context + if has_older_memory { note } else { Tokens::ZERO };
        Ok((wanted <= self.room.working).then_some(epoch))
    }

    #[tracing::instrument(name = "compact", skip_all)]
    fn compacted(&self, mut summary: Summary, turns: &[Turn], core: &Core, cause: Cause) -> Result<Epoch, Error> {
        let recent_rounds = self.request.policy.thresholds.recent_rounds as usize;
        let reach = Reach {
            tokens: self.kept_tokens() - core.tokens,
            user_turns: if cause == Cause::Requested { Some(self.compact_turns()) } else { self.kept_turns() },
            whole_rounds: if self.mode == Mode::Full { usize::MAX } else { recent_rounds },
        };
        let (start, window) = self.window(turns, core, summary.through, reach)?;
        self.fold(&mut summary, &turns[..start])?;
        let context = self.context_tokens();
        let used = context + window.iter().map(|step| step.tokens_without_thinking()).sum();
        let limit = if used > self.room.working.percent(50) { self.room.ceiling } else { self.room.working };
        let opening = self.opening(summary, &window, limit - used)?;
        Ok(Epoch { opening: Some(Arc::new(opening)), steps: window, state: State::default() })
    }

    /// Folds `turns`, and the notifications that came among them.
    fn fold(&self, summary: &mut Summary, turns: &[Turn]) -> Result<(), Error> {
        let (transcript, last) = (self.memory.transcript, turns.last().map(Turn::last));
        let notifications =
            transcript.resolve(newer_than(transcript.notifications(&self.thread.session), summary.through));
        let notifications = notifications.map(|it| &**it).take_while(|it| Some(it.revision) < last);
        for message in turns.iter().flat_map(Turn::messages).merge_by(notifications, |a, b| a.revision < b.revision) {
            let body = self.memory.bodies.recall(message)?;
            let is_cued = || message.is(Role::User) && self.request.policy.cues.has(&body.text, Cue::Important);
            if is_section(&body.text) && !message.header.is_notification {
                summary.pass_over(message);
            } else {
                summary.fold(message, &body, message.header.importance.or_else(|| is_cued().then_some(1.0)));
            }
        }
        summary.rank(self.summary_tokens(summary));
        Ok(())
    }

    /// The core and as many turns before the newest as `reach` covers, with the position of the first of them.
    fn window(
        &self,
        turns: &[Turn],
        core: &Core,
        folded: Option<Revision>,
        mut reach: Reach,
    ) -> Result<(usize, Vec<Arc<Step>>), Error> {
        let (mut steps, mut start) = (Vec::from_iter(core.newest.clone()), turns.len().saturating_sub(1));
        let mut task = core.task.clone();
        let mut rounds = usize::from(turns.last().is_some_and(|turn| !turn.results.is_empty()));
        let mut user_turns = usize::from(turns.last().is_some_and(|turn| turn.lead.is(Role::User)));
        for turn in turns[..start].iter().rev() {
            if reach.user_turns.is_some_and(|most| user_turns >= most) {
                break;
            }
            user_turns += usize::from(turn.lead.is(Role::User));
            rounds += usize::from(!turn.results.is_empty());
            if let Some(task) = task.take_if(|task| task.last == turn.lead.revision) {
                steps.push(task);
            } else {
                let is_old_round = rounds > reach.whole_rounds && !turn.results.is_empty();
                let step = if is_old_round { self.digested(turn)? } else { self.as_shown(turn)? };
                if !reach.tokens.spend(step.tokens_without_thinking()) {
                    break;
                }
                steps.push(step);
            }
            start -= 1;
        }
        if let Some(task) = task {
            let before_window = turns[..start].last().map(Turn::last).or(folded);
            let gap =
                before_window.filter(|&last| last > task.last).map(|last| Step { last, pieces: vec![self.gap()] });
            steps.extend(gap.into_iter().chain([task]));
        }
        let mut repeats = self.repeats_of(&[]);
        let steps = steps.into_iter().rev().map(|step| repeats.refer_back(step).map(Arc::new));
        Ok((start, steps.collect::<Result<_, _>>()?))
    }

    /// A turn as the model last saw it, less its note and context.
    fn as_shown(&self, turn: &Turn) -> Result<Step, Error> {
        let same_encoding = |epoch: &&Epoch| epoch.opening.as_ref().is_some_and(|it| it.encoding == self.encoding);
        let steps = self.last.filter(same_encoding).map_or(&[][..], |epoch| &epoch.steps);
        let last = turn.last();
        // What a reference points to may not stay, so references are made anew once the window is chosen.
        let stands_alone =
            |step: &Step| !step.pieces.contains(&self.gap()) && !step.pieces.iter().any(Piece::refers_back);
        match steps.get(steps.partition_point(|step| step.last < last)) {
            Some(step) if step.last == last && !turn.results.is_empty() && stands_alone(step) => {
                Ok(Step { last, pieces: step.pieces.iter().filter(|piece| !piece.annotates()).cloned().collect() })
            }
            _ => self.first_showing(turn),
        }
    }

    fn gap(&self) -> Piece {
        Section::Gap.piece(GAP_NOTICE, Vec::new(), self.encoding)
    }
}
