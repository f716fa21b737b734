//! `ExplainPrompt`: replays a past prompt, and accounts for what it did with one message.

use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;

use super::{
    Built, Error, Memory, User,
    history::{PastPrompt, Replay},
    user::thread_key,
};
use crate::{
    journal::UserKey,
    prompt::{Kind, Prompt, Surroundings},
    session::{Message, Revision, SessionId, Topic},
};

/// A prompt, which is the latest unless said otherwise, and perhaps a message.
#[derive(Debug)]
pub struct Question {
    pub session: SessionId,
    pub topic: Option<Topic>,
    pub epoch: Option<u32>,
    pub number: Option<u32>,
    /// Its session and its id.
    pub message: Option<(SessionId, String)>,
}

#[derive(Debug)]
pub struct Explanation {
    pub built: Built,
    pub number: u32,
    pub time: Option<Timestamp>,
    pub fate: Option<Fate>,
}

#[derive(Debug)]
pub struct Fate {
    /// The positions of the prompt's messages that show or quote it.
    pub shown_at: Vec<usize>,
    pub absence: Option<Absence>,
}

/// Why a message was not in the window.
#[derive(Clone, Copy, Debug)]
pub enum Absence {
    Folded { epoch: u32 },
    Abandoned,
    SaidLater,
    OtherSession,
    OtherTopic,
    Notification,
    SystemText,
    NothingToShow,
}

impl Memory {
    pub async fn explain(self: &Arc<Self>, key: &UserKey, question: &Question) -> Result<Explanation, Error> {
        // Any past prompt may have cited a shared document.
        self.with_user(key, |user| self.surround(key, true, |around| user.explain(question, around))).await
    }
}

impl User {
    fn explain(&self, question: &Question, around: Surroundings) -> Result<Explanation, Error> {
        let thread = self.transcript.thread(&question.session, question.topic.as_ref());
        let running = self.epochs.get(&thread_key(&thread)).ok_or(Error::PromptNotFound)?;
        let wanted = question.epoch.unwrap_or(running.epoch.number());
        let prompts = self.past_prompts(&thread, Revision::default())?;
        let (mut replay, mut number, mut found) = (Replay::default(), 0, None);
        for (at, past) in prompts.iter().enumerate().take_while(|(_, past)| past.advance.state.number <= wanted) {
            if let Some(own) = replay.apply(&past.advance).filter(|_| past.advance.state.number == wanted) {
                (number, found) = (own, Some((past, &prompts[..=at])));
            }
            if question.number == Some(number) {
                break;
            }
        }
        let found = found.filter(|_| question.number.is_none_or(|asked| asked == number));
        let (past, so_far) = found.ok_or(Error::PromptNotFound)?;

        let memory = self.recollection(around);
        let prompt = memory.replay(&replay.epoch, &past.advance)?;
        if memory.has_lost_a_document_of(&prompt) {
            return Err(Error::PromptNotFound);
        }
        let find = |(session, id): &(SessionId, String)| {
            self.transcript.find(session, id).ok_or(Error::MessageNotFound { field: "message_id" })
        };
        let message = question.message.as_ref().map(find).transpose()?;
        let fate = message.map(|message| self.fate(message, &prompt, past, so_far));
        Ok(Explanation { built: Built::new(prompt, Vec::new(), &memory), number, time: past.advance.time, fate })
    }

    /// `so_far` is the session's prompts up to and including `past`.
    fn fate(&self, message: &Message, prompt: &Prompt, past: &PastPrompt, so_far: &[PastPrompt]) -> Fate {
        let shown = prompt.messages.iter();
        let shown_at = shown
            .positions(|shown| shown.sources.iter().any(|it| it.revision() == Some(message.revision)))
            .collect_vec();
        let is_in_window =
            |&at: &usize| matches!(prompt.messages[at].kind, Kind::Verbatim | Kind::Condensed | Kind::StrayResult);
        let absence = (!shown_at.iter().any(is_in_window)).then(|| self.absence(message, past, so_far));
        Fate { shown_at, absence }
    }

    fn absence(&self, message: &Message, past: &PastPrompt, so_far: &[PastPrompt]) -> Absence {
        if message.session != past.advance.session {
            Absence::OtherSession
        } else if message.revision > past.revision {
            Absence::SaidLater
        } else if !self.transcript.leads_to(Some(message.revision), past.head) {
            Absence::Abandoned
        } else if message.header.is_notification {
            Absence::Notification
        } else if self.is_system_text(message) {
            Absence::SystemText
        } else if !self.is_in_topic_of(message, &past.advance) {
            Absence::OtherTopic
        } else {
            let compactions = self.compactions_among(so_far);
            let folding = compactions.iter().rfind(|it| it.folded.iter().any(|it| it.revision == message.revision));
            folding.map_or(Absence::NothingToShow, |compaction| Absence::Folded { epoch: compaction.epoch })
        }
    }
}
