//! What does the model see?
//!
//! A session runs in epochs. Within one, each prompt is the last prompt plus the new turns, so a provider's cache
//! serves all but the end. Only when that is impossible is a new epoch opened.
//!
//! One [`Builder`] serves a request, and each file here gives it the methods for one job. To read them in order:
//!
//! 1. `advance` adds the new turns to the last `epoch`, or has `opening` begin another, with a memory `block`.
//! 2. `measure` and `shape` make a turn fit.
//! 3. `context` adds what goes with the newest turn, above all its `note`.
//! 4. `render` writes the result out.

mod advance;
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
mod measure;
mod mode;
mod note;
mod notice;
mod opening;
mod originals;
mod passages;
pub mod policy;
mod recollection;
mod render;
mod repeats;
mod replay;
mod request;
mod results;
mod section;
mod shape;
mod shown;

use std::{cell::OnceCell, sync::Arc};

pub use budget::{Budget, Limit};
pub use citing::{Documents, GivenPassage};
pub use controls::{Control, Controls, Slot, Slots};
pub use cost::message_cost;
pub use decision::{Decision, Reason};
pub use due::Due;
pub use epoch::{Advance, Cause, Epoch, Source, State};
use itertools::Itertools;
pub use mode::Mode;
pub use notice::Notice;
pub use policy::Policy;
pub use recollection::{Library, Reader, Recollection, Surroundings};
pub use render::Prompt;
pub use request::{Error, Position, Request};
pub use results::{MemoryTool, ResultCap};
pub use section::{is_section, is_tool_data, neutralise};
pub use shape::NO_RESULT;
pub use shown::{Kind, Shown, WRITTEN_BY_MEMCAR, stands_for};

use self::{budget::Room, epoch::Calibration, policy::Shares};
use crate::{
    session::{Message, Revision, Role, Shape, Thread, Unreadable, newer_than},
    text::{Digest, Encoding, Margin, Tokenizer, Tokens},
};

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
    /// Those two, and all else that every prompt of this request costs.
    preamble_tokens: Tokens,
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
        let system_shape = match leading[..] {
            [only] if request.system.is_empty() => only.header.shape.clone(),
            _ => None,
        };
        let Tokenizer { encoding, margin } = request.tokenizer;
        let calibration = last.and_then(|epoch| epoch.calibrate(request));
        let margin = calibration.as_ref().map_or(margin, |calibration| calibration.margin);
        let system_tokens = if system.is_empty() { Tokens::ZERO } else { cost::of_text(encoding, &system) };
        let tool_tokens = request.tools.iter().map(|tool| encoding.count(tool)).sum();
        let preamble_tokens = system_tokens + tool_tokens + request.framing + cost::REPLY;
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
            system_shape,
            system_through: leading.last().map(|message| message.revision),
            encoding,
            calibration,
            margin,
            system_tokens,
            tool_tokens,
            preamble_tokens,
            room: budget.room(margin, preamble_tokens),
            offers_expand: MemoryTool::Expand.is_among(&request.tools),
            task_query: OnceCell::new(),
        })
    }

    /// The messages of the thread that follow `revision`.
    fn after(&self, revision: Option<Revision>) -> impl Iterator<Item = &'a Message> + use<'a> {
        self.memory
            .transcript
            .resolve(newer_than(self.path, revision.max(self.system_through)))
            .map(|message| &**message)
    }

    /// Whether the next message, system messages aside, is a tool's result.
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

    fn preamble_digest(&self) -> Digest {
        Digest::of([&self.system].into_iter().chain(&self.request.tools))
    }

    fn fits(&self, beyond_preamble: Tokens) -> bool {
        self.margin.add_to(self.preamble_tokens + beyond_preamble) <= self.request.budget.ceiling
    }

    fn does_not_fit(&self, what: &'static str, beyond_preamble: Tokens) -> Error {
        let Budget { ceiling, field, .. } = self.request.budget;
        let needed = self.margin.add_to(self.preamble_tokens + beyond_preamble);
        Error::DoesNotFit { what, needed, budget: ceiling, field }
    }
}
