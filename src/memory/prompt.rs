//! `BuildPrompt`: stage the new messages, build on them, and commit both in one write.

use std::sync::Arc;

use super::{
    Append, Continue, Error, Memory, User,
    append::Staged,
    history::PastPrompt,
    read::Reference,
    user::{Seen, thread_key},
};
use crate::{
    journal::{Record, UserKey},
    prompt::{Builder, Control, Epoch, Mode, Position, Prompt, Recollection, Request, Source, Surroundings},
    session::{Revision, Thread},
    summary::{Author, Written},
};

/// What a request asks for, beyond the next prompt.
#[derive(Debug)]
pub struct Steering {
    /// With none, the session keeps the mode that it has.
    pub mode: Option<Mode>,
    pub compact: Option<Compact>,
    pub preview: bool,
}

#[derive(Debug)]
pub struct Compact {
    /// The caller's own, of all that the session's topic holds so far.
    pub summary: Option<String>,
    pub rebuild: bool,
}

#[derive(Debug)]
pub struct Built {
    pub prompt: Prompt,
    /// The sources of each message of the prompt.
    pub references: Vec<Vec<Reference>>,
    /// Where each of its resolved references points.
    pub referents: Vec<Reference>,
    pub message_ids: Vec<String>,
    /// The user's newest record, or none if nothing was stored.
    pub revision: Option<Revision>,
    /// The size of all the session's messages, if this request added the prompt to it.
    pub history_bytes: Option<usize>,
}

impl Memory {
    pub async fn build_prompt(
        self: &Arc<Self>,
        key: &UserKey,
        append: Append,
        request: &Request,
        steering: Steering,
    ) -> Result<Built, Error> {
        let needs_shelf = |user: &User, append: &Append| {
            let named = append.messages.iter().filter_map(|draft| draft.header.topic.as_ref());
            let mut threads =
                named.map(Some).chain([None]).map(|topic| user.transcript.thread(&request.session, topic));
            !request.documents.collections.is_empty()
                || (!matches!(append.from, Continue::FromHead) && user.has_cited_documents)
                || threads.any(|thread| user.last_epoch(&thread).is_some_and(Epoch::cites_documents))
        };
        let has_llm = self.llm.is_some();
        self.with_user(key, |user| {
            self.surround(key, needs_shelf(user, &append), |around| {
                user.build_prompt(append, request, steering, has_llm, around)
            })
        })
        .await
    }
}

impl User {
    fn build_prompt(
        &mut self,
        append: Append,
        request: &Request,
        steering: Steering,
        has_llm: bool,
        around: Surroundings,
    ) -> Result<Built, Error> {
        match self.seen(append.request)? {
            Seen::Never => {}
            Seen::Done(receipt_at, receipt) => {
                let prompt = self.prompt_again(receipt_at, request, around)?;
                let built = Built::new(prompt, receipt.message_ids.clone(), &self.recollection(around));
                return Ok(Built { revision: Some(receipt_at), ..built });
            }
            Seen::Erased => return Err(Error::Erased { field: "request_id" }),
        }
        let request_id = append.request;
        let (mut staged, appended) = self.stage(append)?;
        if appended.ends_erased {
            return Err(Error::Erased { field: "the last of messages" });
        }
        let thread = staged.user.transcript.thread(&request.session, None);
        staged.steer(&thread, request, &steering)?;
        let last = staged.user.last_epoch(&thread);
        let memory = staged.user.recollection(around);
        let builder = Builder::new(request, memory, staged.user.position(thread.clone()))?;
        let advance = match &steering.compact {
            Some(compact) => builder.compact(compact.summary.as_deref())?,
            None => builder.advance()?,
        };
        let built = Built::new(builder.render(&advance)?, appended.message_ids.clone(), &memory);
        if steering.preview {
            return Ok(built);
        }
        let due = has_llm.then(|| builder.due(&advance)).flatten();
        let is_worth_keeping = request_id.is_some() || last.is_none_or(|epoch| epoch.is_changed_by(&advance));
        staged.commit(is_worth_keeping.then_some(Record::Prompt(advance)), request_id, &appended)?;
        if let Some(due) = due {
            self.due.entry(thread).or_insert(due);
        }
        let history_bytes = Some(self.transcript.session(&request.session).map_or(0, |session| session.bytes));
        Ok(Built { revision: Some(self.revision), history_bytes, ..built })
    }

    fn position(&self, thread: Thread) -> Position<'_> {
        let (branch, controls) = (self.transcript.path(&thread.session), self.controls(&thread.session));
        Position { branch, controls, last: self.last_epoch(&thread), thread }
    }

    fn last_epoch(&self, thread: &Thread) -> Option<&Epoch> {
        self.epochs.get(&thread_key(thread)).map(|running| &running.epoch)
    }

    /// The prompt that was committed with the receipt at `receipt_at`.
    fn prompt_again(&self, receipt_at: Revision, request: &Request, around: Surroundings) -> Result<Prompt, Error> {
        let memory = self.recollection(around);
        let committed = self.read_journal(Revision(receipt_at.0.saturating_sub(2)))?.into_iter().next();
        if let Some((_, Record::Prompt(advance))) = committed {
            let thread = advance.thread();
            let opened_at = self.epochs.get(&thread_key(&thread)).map(|running| running.opened_at);
            // An opening's notice counts from the epoch before it.
            let start = opened_at.filter(|&opened_at| opened_at.next() < receipt_at).unwrap_or_default();
            let mut epoch = Epoch::default();
            let earlier = self.past_prompts(&thread, Revision(start.0.saturating_sub(1)))?;
            for PastPrompt { advance, .. } in earlier.iter().take_while(|past| past.revision.next() < receipt_at) {
                epoch.apply(advance);
            }
            // The system messages that opened the session then may have been abandoned since.
            let newest = advance.steps.last().map_or(advance.state.newest, |step| step.last);
            let mut branch = Vec::from_iter(self.transcript.ancestry(Some(newest)).map(|message| message.revision));
            branch.reverse();
            let then = Position { branch: &branch, last: Some(&epoch), ..self.position(thread) };
            let prompt = Builder::new(request, memory, then)?.render(&advance)?;
            if !memory.has_lost_a_document_of(&prompt) {
                return Ok(prompt);
            }
        }
        // That prompt quoted something which has been erased since.
        let builder = Builder::new(request, memory, self.position(self.transcript.thread(&request.session, None)))?;
        Ok(builder.render(&builder.advance()?)?)
    }
}

impl Staged<'_> {
    /// Stages what the request sets, and the lapse of a mode whose session has ended meanwhile.
    fn steer(&mut self, thread: &Thread, request: &Request, steering: &Steering) -> Result<(), Error> {
        let User { transcript, .. } = &*self.user;
        let controls = self.user.controls(&thread.session);
        let checked = self.user.last_epoch(thread).map(Epoch::newest).unwrap_or_default();
        let idle = request.policy.sessions.end_after.0;
        let sets_mode = controls.has_idled(transcript, &thread.session, checked, request.now, idle)
            || steering.mode.is_some_and(|mode| Some(mode) != controls.mode());
        let mode = sets_mode.then_some(Control::Mode { mode: steering.mode, time: request.now });

        let (compact, topic, turns) = (steering.compact.as_ref(), &thread.topic, transcript.turns(thread));
        let rebuild = compact.filter(|it| it.rebuild).map(|_| Control::Rebuilt { topic: topic.clone() });
        let summary = compact.and_then(|it| it.summary.clone()).map(|text| {
            let (&first, &last) = turns.first().zip(turns.last()).ok_or(Error::SessionEmpty)?;
            let written = Written { author: Author::Caller, topic: topic.clone(), first, last, text };
            Ok::<_, Error>(Control::Summary(written.into()))
        });
        for control in [mode, rebuild, summary.transpose()?].into_iter().flatten() {
            self.apply(Record::Control { session: thread.session.clone(), control })?;
        }
        Ok(())
    }
}

impl Built {
    pub(super) fn new(prompt: Prompt, message_ids: Vec<String>, memory: &Recollection) -> Self {
        let references = prompt
            .messages
            .iter()
            .map(|shown| shown.sources.iter().map(|&source| Reference::to(source, memory)).collect());
        let referents = prompt.references.iter().map(|it| Reference::to(Source::Message(it.source), memory)).collect();
        Self { references: references.collect(), referents, prompt, message_ids, revision: None, history_bytes: None }
    }
}
