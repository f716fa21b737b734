//! A session's past prompts, read back from the journal, and what each compaction among them folded.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Error, User};
use crate::{
    journal::Record,
    prompt::{Advance, Cause},
    session::{Message, Revision, Role},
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

impl User {
    pub fn compactions(&self, session: &str) -> Result<Vec<Compaction>, Error> {
        Ok(self.compactions_among(&self.past_prompts(session, Revision::default())?))
    }

    pub(super) fn past_prompts(&self, session: &str, after: Revision) -> Result<Vec<PastPrompt>, Error> {
        let (mut prompts, mut head) = (Vec::new(), None);
        for (revision, record) in self.read_journal(after)? {
            if record.session().is_none_or(|own| **own != *session) {
                continue;
            }
            match record {
                Record::Message(_) => head = Some(revision),
                Record::HeadMoved { head: moved, .. } => head = moved,
                Record::Prompt(advance) => prompts.push(PastPrompt { revision, advance, head }),
                _ => {}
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
            let (epoch, folded) = (advance.state.number, self.newly_folded(through_before, through));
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
    fn newly_folded(&self, before: Option<Revision>, now: Option<Revision>) -> Vec<Arc<Message>> {
        let mut covered = self.transcript.ancestry(before).map(|message| message.revision).peekable();
        let is_new = |message: &&Arc<Message>| {
            while covered.next_if(|&revision| revision > message.revision).is_some() {}
            covered.peek() != Some(&message.revision)
        };
        let new = self.transcript.ancestry(now).take_while(is_new);
        let mut folded: Vec<_> = new.filter(|message| !self.is_system_text(message)).cloned().collect();
        folded.reverse();
        folded
    }

    /// Whether it is one of the system messages that open its session, which are neither in a window nor folded.
    pub(super) fn is_system_text(&self, message: &Message) -> bool {
        self.transcript.ancestry(Some(message.revision)).all(|message| message.is(Role::System))
    }
}
