//! Writes an epoch out as the prompt to send, with what the caller is told about it.

use super::{
    Builder, Decision, Error, Kind, Mode, Notice, Shown,
    epoch::{Advance, Cause, Epoch},
};
use crate::{
    graph::Resolved,
    session::{Revision, Role},
    text::Tokens,
};

/// Counts are in the provider's tokens.
#[derive(Debug)]
pub struct Prompt {
    pub messages: Vec<Shown>,
    pub tokens: Tokens,
    pub tool_tokens: Tokens,
    pub budget: Tokens,
    pub epoch: u32,
    pub cause: Option<Cause>,
    /// How many messages, from the first, the session's last prompt had too.
    pub stable_messages: usize,
    pub stable_tokens: Tokens,
    pub omitted_pinned: u32,
    pub omitted_messages: u32,
    pub mode: Mode,
    pub decision: Option<Decision>,
    pub notice: Option<Notice>,
    pub references: Vec<Resolved>,
    /// The newest message of a tool loop that lost its thinking while it ran.
    pub closed_through: Option<Revision>,
}

impl Builder<'_> {
    /// The prompt that `advance` makes of the last one.
    pub fn render(&self, advance: &Advance) -> Result<Prompt, Error> {
        let epoch = self.advanced(advance);
        let mut messages = Vec::new();
        if !self.system.is_empty() {
            let system = Shown::written("system", Role::System, &self.system, Kind::System, self.system_tokens);
            messages.push(Shown { shape: self.system_shape.clone(), ..system });
        }
        let system_messages = messages.len();
        messages.extend(self.memory.show_all(&epoch)?);

        let lost_thinking = self.last.is_some_and(|last| last.state.thinking_after != epoch.state.thinking_after);
        let stable_messages = match (advance.same_preamble, advance.opening.is_some() || lost_thinking) {
            (false, _) => 0,
            (true, true) => system_messages,
            (true, false) => {
                messages.len() - advance.steps.iter().flat_map(|step| &step.pieces).filter(|it| epoch.shows(it)).count()
            }
        };
        let stable_tools = if advance.same_preamble { self.tool_tokens } else { Tokens::ZERO };
        let stable_tokens = stable_tools + messages[..stable_messages].iter().map(|message| message.tokens).sum();
        messages.iter_mut().for_each(|message| message.tokens = self.margin.add_to(message.tokens));
        Ok(Prompt {
            messages,
            tokens: self.margin.add_to(epoch.state.tokens),
            tool_tokens: self.margin.add_to(self.tool_tokens),
            budget: self.request.budget.ceiling,
            epoch: epoch.state.number,
            cause: advance.cause,
            mode: epoch.state.mode,
            decision: epoch.state.decision,
            closed_through: epoch.state.closed_through,
            references: advance.references.clone(),
            notice: advance.opening.as_ref().map(|opening| self.notice(opening)).transpose()?.flatten(),
            omitted_messages: epoch.omitted_messages(),
            stable_messages,
            stable_tokens: self.margin.add_to(stable_tokens),
            omitted_pinned: epoch.state.omitted_pinned + epoch.opening.map_or(0, |opening| opening.omitted_pinned),
        })
    }

    pub(super) fn advanced(&self, advance: &Advance) -> Epoch {
        let mut epoch = self.last.cloned().unwrap_or_default();
        epoch.apply(advance);
        epoch
    }
}
