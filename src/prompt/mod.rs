//! What does the model see?
//!
//! A session runs in epochs. Within one, each prompt is the last prompt plus the new turns, so a provider's cache
//! serves all but the end. Only when that is impossible is a new epoch opened.

mod arguments;
mod block;
mod budget;
mod citing;
mod context;
mod controls;
mod cost;
mod decision;
mod due;
mod epoch;
mod facts;
mod heading;
mod listing;
mod mode;
mod note;
mod notice;
mod opening;
mod originals;
mod passages;
mod policy;
mod recollection;
mod render;
mod repeats;
mod replay;
mod results;
mod section;
mod shape;

use std::{cell::OnceCell, collections::BTreeMap, sync::Arc};

pub use budget::{Budget, Limit};
pub use citing::{Documents, GivenPassage};
pub use controls::{Control, Controls, Slot, Slots};
pub use cost::message_cost;
pub use decision::{Decision, Reason};
pub use due::Due;
pub use epoch::{Advance, Cause, Epoch, Source, State};
use itertools::Itertools;
use jiff::{Timestamp, tz::TimeZone};
pub use mode::Mode;
pub use notice::Notice;
pub use policy::Policy;
pub use recollection::{Library, Reader, Recollection, Surroundings};
pub use render::{Kind, Prompt, Shown, WRITTEN_BY_MEMCAR, stands_for};
pub use results::{MemoryTool, ResultCap};
pub use section::{is_section, is_tool_data, neutralise};
pub use shape::NO_RESULT;

use self::{
    budget::Room,
    epoch::{Calibration, Piece},
    policy::Shares,
};
use crate::{
    session::{Message, PartKind, Revision, Role, SessionId, Shape, Thread, Turn, Unreadable, newer_than, turns},
    text::{Digest, Encoding, Margin, Tokenizer, Tokens},
};

#[derive(Debug)]
pub struct Request {
    pub session: SessionId,
    pub system: String,
    pub tools: Vec<String>,
    /// What the output format may add to a prompt.
    pub framing: Tokens,
    /// By the name of the tool.
    pub result_caps: BTreeMap<String, ResultCap>,
    pub turn_context: String,
    pub now: Timestamp,
    pub zone: TimeZone,
    pub documents: Documents,
    pub budget: Budget,
    pub policy: Arc<Policy>,
    pub model: String,
    pub tokenizer: Tokenizer,
    /// The provider's count of the session's last prompt.
    pub reported: Option<Tokens>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{what} {needed} tokens, {} more than the {budget} that {field} allows", *needed - *budget)]
    DoesNotFit { what: &'static str, needed: Tokens, budget: Tokens, field: &'static str },
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

/// Where in a user's memory a prompt is built.
pub struct Position<'a> {
    pub thread: Thread,
    /// The session's messages of all topics, from the first.
    pub branch: &'a [Revision],
    pub controls: &'a Controls,
    /// The thread's last prompt.
    pub last: Option<&'a Epoch>,
}

/// Builds a session's next prompt from its transcript, which already holds the new messages.
pub struct Builder<'a> {
    request: &'a Request,
    memory: Recollection<'a>,
    controls: &'a Controls,
    thread: Thread,
    last: Option<&'a Epoch>,
    /// The thread's turns.
    path: &'a [Revision],
    system: String,
    /// Of the one stored message that the system text is, if it is that.
    system_shape: Option<Arc<Shape>>,
    /// The last of the system messages that open the session, which are never part of the window.
    system_through: Option<Revision>,
    encoding: Encoding,
    calibration: Option<Calibration>,
    margin: Margin,
    system_tokens: Tokens,
    tool_tokens: Tokens,
    mode: Mode,
    room: Room,
    offers_expand: bool,
    /// The start of the user's newest message, read when a result is first condensed for it.
    task_query: OnceCell<String>,
}

impl<'a> Builder<'a> {
    pub fn new(request: &'a Request, memory: Recollection<'a>, position: Position<'a>) -> Result<Self, Error> {
        let Position { thread, branch, controls, last } = position;
        let session = memory.transcript.resolve(branch);
        let leading =
            session.filter(|it| !it.header.is_notification).take_while(|it| it.is(Role::System)).collect_vec();
        let mut system = request.system.clone();
        if system.is_empty() {
            let texts = leading.iter().map(|message| Ok(memory.bodies.read(&message.body)?.text.clone()));
            system = texts.collect::<Result<Vec<_>, Unreadable>>()?.join("\n\n");
        }
        let Tokenizer { encoding, margin } = request.tokenizer;
        let calibration = last.and_then(|epoch| epoch.calibrate(request));
        let margin = calibration.as_ref().map_or(margin, |calibration| calibration.margin);
        let system_tokens = if system.is_empty() { Tokens::ZERO } else { cost::of_text(encoding, &system) };
        let tool_tokens = request.tools.iter().map(|tool| encoding.count(tool)).sum();
        let mode = controls.mode().unwrap_or(request.policy.mode);
        let budget = if mode == Mode::Full {
            Budget { working: request.budget.ceiling, ..request.budget }
        } else {
            request.budget
        };
        Ok(Self {
            request,
            mode,
            memory,
            controls,
            last,
            path: memory.transcript.turns(&thread),
            thread,
            system,
            system_shape: leading
                .iter()
                .exactly_one()
                .ok()
                .filter(|_| request.system.is_empty())
                .and_then(|it| it.header.shape.clone()),
            system_through: leading.last().map(|message| message.revision),
            encoding,
            calibration,
            margin,
            system_tokens,
            tool_tokens,
            room: budget.room(margin, system_tokens + tool_tokens + request.framing + cost::REPLY),
            offers_expand: MemoryTool::Expand.is_among(&request.tools),
            task_query: OnceCell::new(),
        })
    }

    /// What the next prompt changes about the last.
    pub fn advance(&self) -> Result<Advance, Error> {
        let Some(epoch) = self.last else { return self.open(Cause::First) };
        if let Some(cause) = self.reason_to_end(epoch) {
            return self.open(cause);
        }
        self.extend(epoch)?.map_or_else(|| self.open(Cause::Compaction), Ok)
    }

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

    fn reason_to_summarise_anew(&self, epoch: &Epoch) -> Option<Cause> {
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
            let step = repeats.refer_back(self.shaper().first_showing(turn)?)?;
            if !left.spend(step.tokens(next.state.thinking_after)) {
                return Ok(None);
            }
            next.steps.push(Arc::new(step));
        }
        let user_turns = || {
            next.steps.iter().filter_map(|step| self.memory.transcript.get(step.last)).filter(|it| it.is(Role::User))
        };
        if self
            .kept_turns()
            .is_some_and(|most| user_turns().dedup_by(|a, b| a.revision == b.revision).count() > 2 * most)
        {
            return Ok(None);
        }
        let references = self.annotate(&mut next, new_turns.last(), Tokens::MAX)?;
        // An oversized turn that stands as it was would gain nothing from a compaction.
        let is_unchanged = next.steps.len() == kept && epoch.state.budget == self.request.budget.working;
        let fits = self.fits(next.tokens()) && (is_unchanged || next.tokens() <= self.room.working);
        Ok(fits.then(|| Advance { references, ..self.describe(next, cause, Some(kept)) }))
    }

    /// `next` as a change to the last epoch, whose opening and first `kept` steps stay if `kept` is given.
    fn describe(&self, next: Epoch, cause: Option<Cause>, kept: Option<usize>) -> Advance {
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
            tokens: self.preamble_tokens() + next.tokens(),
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

    /// Stays the same for as long as no more thinking is removed.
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

    /// The messages of the thread that follow `revision`.
    fn after(&self, revision: Option<Revision>) -> impl Iterator<Item = &'a Message> + use<'a> {
        self.memory
            .transcript
            .resolve(newer_than(self.path, revision.max(self.system_through)))
            .map(|message| &**message)
    }

    fn result_follows(&self, revision: Option<Revision>) -> bool {
        self.after(revision).find(|message| !message.is(Role::System)).is_some_and(|message| message.is(Role::Tool))
    }

    /// The user's newest message.
    fn task(&self) -> Option<&'a Message> {
        self.memory.transcript.resolve(self.path).map(|message| &**message).rfind(|message| message.is(Role::User))
    }

    fn shares(&self) -> &'a Shares {
        &self.request.policy.shares
    }

    fn preamble_tokens(&self) -> Tokens {
        self.system_tokens + self.tool_tokens + self.request.framing + cost::REPLY
    }

    fn preamble_digest(&self) -> Digest {
        Digest::of([&self.system].into_iter().chain(&self.request.tools))
    }

    fn fits(&self, beyond_preamble: Tokens) -> bool {
        self.margin.add_to(self.preamble_tokens() + beyond_preamble) <= self.request.budget.ceiling
    }

    fn does_not_fit(&self, what: &'static str, beyond_preamble: Tokens) -> Error {
        let Budget { ceiling, field, .. } = self.request.budget;
        let needed = self.margin.add_to(self.preamble_tokens() + beyond_preamble);
        Error::DoesNotFit { what, needed, budget: ceiling, field }
    }
}
