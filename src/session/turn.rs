//! Groups messages so that no later code can part a tool call from its results.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Message, Revision, Role};

/// One message and, if it calls tools, their results. A tool message that leads a turn answers no call before it.
#[derive(Clone, Debug)]
pub struct Turn<'a> {
    pub lead: &'a Message,
    /// In the order stored, each with the position of the call that it answers.
    pub results: Vec<(usize, &'a Message)>,
    /// What arrived among `results` and must wait until after them: system messages, and results of no call.
    pub strays: Vec<&'a Message>,
}

impl<'a> Turn<'a> {
    pub fn messages(&self) -> impl Iterator<Item = &'a Message> {
        let results = self.results.iter().map(|&(_, result)| result);
        [self.lead].into_iter().chain(results).chain(self.strays.iter().copied())
    }

    pub fn last(&self) -> Revision {
        self.messages().map(|message| message.revision).fold(self.lead.revision, Revision::max)
    }

    /// The positions of the calls that have no result.
    pub fn unanswered(&self) -> Vec<usize> {
        let mut answered = vec![false; self.lead.call_ids.len()];
        self.results.iter().for_each(|&(call, _)| answered[call] = true);
        (0..answered.len()).filter(|&call| !answered[call]).collect()
    }
}

pub fn turns<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<Turn<'a>> {
    let mut messages = messages.into_iter().peekable();
    let mut turns = Vec::new();
    while let Some(lead) = messages.next() {
        let mut waiting = HashMap::<&str, VecDeque<usize>>::default();
        for (call, id) in lead.call_ids.iter().enumerate() {
            waiting.entry(id).or_default().push_back(call);
        }
        let mut turn = Turn { lead, results: Vec::new(), strays: Vec::new() };
        while turn.results.len() < lead.call_ids.len()
            && let Some(result) = messages.next_if(|message| message.is(Role::Tool) || message.is(Role::System))
        {
            match waiting
                .get_mut(result.header.tool_call_id.as_str())
                .filter(|_| result.is(Role::Tool))
                .and_then(VecDeque::pop_front)
            {
                Some(call) => turn.results.push((call, result)),
                None => turn.strays.push(result),
            }
        }
        turns.push(turn);
    }
    turns
}
