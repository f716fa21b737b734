//! A session's past prompts, read back from the journal, and what each compaction among them folded.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Error, User};
use crate::{
    journal::Record,
    prompt::{Advance, Cause, Epoch},
    session::{Message, Revision, Role, SessionId, Thread, Topic},
    text::Tokens,
};

pub(super) struct PastPrompt {
    pub revision: Revision,
    pub advance: Advance,
    /// The session's head at the time, if it moved in the part of the journal that was read.
    pub head: Option<Revision>,
}

#[derive(Debug)]
pub struct Compaction {
    pub epoch: u32,
    pub cause: Cause,
    pub time: Option<Timestamp>,
    pub tokens_before: Tokens,
    pub tokens_after: Tokens,
    /// Oldest first.
    pub folded: Vec<Arc<Message>>,
}

/// A prompt that changed something, and so has a number.
#[derive(Debug)]
pub struct Listed {
    pub number: u32,
    pub advance: Advance,
    pub layers: [Tokens; 3],
    pub omitted_messages: u32,
}

/// Applies prompts one after another, and numbers them within their epochs.
#[derive(Default)]
pub(super) struct Replay {
    pub epoch: Epoch,
    number: u32,
}

impl Replay {
    /// A repeat is journalled only if its request had an id, so it gets no number.
    pub fn apply(&mut self, advance: &Advance) -> Option<u32> {
        let (is_change, is_first) = (self.epoch.is_changed_by(advance), advance.state.number != self.epoch.number());
        self.number = if is_first { 1 } else { self.number + u32::from(is_change) };
        self.epoch.apply(advance);
        is_change.then_some(self.number)
    }
}

impl User {
    /// Of a topic, which is the current one unless it is given.
    pub fn prompts(
        &self,
        session: &SessionId,
        topic: Option<&Topic>,
    ) -> Result<impl Iterator<Item = Listed> + use<>, Error> {
        let (all, mut replay) =
            (self.past_prompts(&self.transcript.thread(session, topic), Revision::default())?, Replay::default());
        Ok(all.into_iter().filter_map(move |PastPrompt { advance, .. }| {
            let number = replay.apply(&advance)?;
            Some(Listed {
                number,
                layers: replay.epoch.layers(&advance),
                omitted_messages: replay.epoch.omitted_messages(),
                advance,
            })
        }))
    }

    /// Of a topic, which is the current one unless it is given.
    pub fn compactions(&self, session: &SessionId, topic: Option<&Topic>) -> Result<Vec<Compaction>, Error> {
        Ok(self.compactions_among(&self.past_prompts(&self.transcript.thread(session, topic), Revision::default())?))
    }

    pub(super) fn past_prompts(&self, thread: &Thread, after: Revision) -> Result<Vec<PastPrompt>, Error> {
        let (mut prompts, mut head) = (Vec::new(), None);
        for (revision, record) in self.read_journal(after)? {
            if record.session() != Some(&thread.session) {
                continue;
            }
            head = record.head(revision).unwrap_or(head);
            if let Record::Prompt(advance) = record
                && advance.topic == thread.topic
            {
                prompts.push(PastPrompt { revision, advance, head });
            }
        }
        Ok(prompts)
    }

    pub(super) fn compactions_among(&self, prompts: &[PastPrompt]) -> Vec<Compaction> {
        let (mut compactions, mut through, mut last) = (Vec::new(), None, None::<&Advance>);
        for PastPrompt { advance, .. } in prompts {
            let before = last.replace(advance);
            let Some(cause) = advance.cause else { continue };
            let through_before = through;
            through = advance.opening.as_ref().map_or(through, |opening| opening.summary.through);
            let (epoch, folded) = (advance.state.number, self.newly_folded(advance, through_before, through));
            if cause != Cause::First || !folded.is_empty() {
                // An erasure may have taken the epochs in between.
                let before = before.filter(|before| before.state.number + 1 == epoch);
                let tokens_before = before.map_or(Tokens::ZERO, Advance::reported_tokens);
                let (time, tokens_after) = (advance.time, advance.reported_tokens());
                compactions.push(Compaction { epoch, cause, time, tokens_before, tokens_after, folded });
            }
        }
        compactions
    }

    /// What a summary through `now` covers, and one through `before` did not. They may be on different branches.
    fn newly_folded(&self, advance: &Advance, before: Option<Revision>, now: Option<Revision>) -> Vec<Arc<Message>> {
        let mut covered = self.transcript.ancestry(before).map(|message| message.revision).peekable();
        let is_new = |message: &&Arc<Message>| {
            while covered.next_if(|&revision| revision > message.revision).is_some() {}
            covered.peek() != Some(&message.revision)
        };
        let new = self.transcript.ancestry(now).take_while(is_new);
        let mut folded: Vec<_> = new
            .filter(|it| !it.header.is_notification && self.is_in_topic_of(it, advance) && !self.is_system_text(it))
            .cloned()
            .collect();
        folded.reverse();
        folded
    }

    /// Whether a message of the prompt's session is of its topic, or has been merged into it.
    pub(super) fn is_in_topic_of(&self, message: &Message, prompt: &Advance) -> bool {
        let topic = message.topic();
        topic == prompt.topic || self.transcript.thread(&message.session, Some(&topic)).topic == prompt.topic
    }

    /// Whether it is one of the system messages that open its session, which are neither in a window nor folded.
    pub(super) fn is_system_text(&self, message: &Message) -> bool {
        self.transcript.ancestry(Some(message.revision)).all(|it| it.is(Role::System) || it.header.is_notification)
    }
}
