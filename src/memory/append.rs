//! Adds messages to a session. They are staged in memory first, so that a prompt can be built on them and then be
//! committed with them in one write, or be previewed or refused and leave nothing.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Effort, Error, Memory, RequestId, User,
    align::{News, Resent},
    user::Seen,
};
use crate::{
    formats::Input,
    journal::{self, Record, UserKey},
    prompt::{WRITTEN_BY_MEMCAR, stands_for},
    session::{Checkpoint, Draft, Message, Revision, Role, SessionId},
    text::Digest,
};

/// So much is indexed within about a millisecond.
const BRIEF_MESSAGES: usize = 8;
const BRIEF_BYTES: usize = 4 << 10;

/// Which message the new ones follow.
#[derive(Debug)]
pub enum Continue {
    FromHead,
    FromStart,
    After(String),
    /// The last known one of a whole history, which is this or else the request's messages.
    Aligned(Option<Input>),
}

#[derive(Debug)]
pub struct Append {
    pub session: SessionId,
    pub from: Continue,
    pub messages: Vec<Draft>,
    pub clock: Timestamp,
    pub request: Option<RequestId>,
}

#[derive(Debug, Default)]
pub struct Appended {
    pub message_ids: Vec<String>,
    pub stored: usize,
    /// Whether the last message was dropped because it repeats an erased one.
    pub(super) ends_erased: bool,
}

/// Changes that are in memory but not in the journal. Unless they are committed, they are undone on drop.
pub(super) struct Staged<'u> {
    pub user: &'u mut User,
    session: SessionId,
    after: Revision,
    checkpoint: Checkpoint,
    records: Vec<Record>,
    resent: Option<Resent>,
}

impl Memory {
    /// Also returns the user's newest revision.
    pub async fn append(self: &Arc<Self>, key: &UserKey, append: Append) -> Result<(Appended, Revision), Error> {
        let is_brief = matches!(append.from, Continue::FromHead)
            && append.messages.len() <= BRIEF_MESSAGES
            && append.messages.iter().map(|draft| draft.body.bytes()).sum::<usize>() <= BRIEF_BYTES;
        let effort = if is_brief { Effort::Brief } else { Effort::Unknown };
        self.serve(key, effort, |user| Ok((user.append(append)?, user.revision))).await
    }
}

impl User {
    pub fn append(&mut self, append: Append) -> Result<Appended, Error> {
        match self.seen(append.request)? {
            Seen::Never => {}
            Seen::Done(_, receipt) => {
                return Ok(Appended { message_ids: receipt.message_ids.clone(), ..Appended::default() });
            }
            Seen::Erased => {
                let message_ids = append.messages.into_iter().map(|draft| draft.header.id).collect();
                return Ok(Appended { message_ids, ..Appended::default() });
            }
        }
        let request = append.request;
        let (staged, appended) = self.stage(append)?;
        staged.commit(None, request, &appended)?;
        Ok(appended)
    }

    pub(super) fn stage(&mut self, append: Append) -> Result<(Staged<'_>, Appended), Error> {
        let Append { session, from, mut messages, clock, .. } = append;
        let (after, checkpoint) = (self.revision, self.transcript.checkpoint(&session));
        let mut staged = Staged { user: self, session, after, checkpoint, records: Vec::new(), resent: None };
        let mut head = match &from {
            Continue::FromHead => staged.head(),
            Continue::FromStart => None,
            Continue::Aligned(input) => {
                let News { after, messages: new } = staged.user.news(&staged.session, input.as_ref(), messages)?;
                messages = new;
                after
            }
            Continue::After(id) => {
                Some(staged.find(id).ok_or(Error::MessageNotFound { field: "after_message_id" })?.revision)
            }
        };
        let mut appended = Appended::default();
        for (index, Draft { mut header, body }) in messages.into_iter().enumerate() {
            let revision = staged.user.revision.next();
            if header.id.is_empty() {
                let unique = Digest::of([staged.session.as_bytes(), &revision.0.to_le_bytes()]);
                header.id = format!("msg_{}", unique.short());
            }
            appended.message_ids.push(header.id.clone());
            let digest = body.digest();
            let identity = header.identity(&staged.session, digest);
            appended.ends_erased = false;
            let transcript = &staged.user.transcript;
            let stored = staged.find(&header.id);
            if stored.is_some_and(|stored| stored.identity() != identity) {
                return Err(Error::MessageConflict { index });
            }
            let shown = || {
                transcript.get(stands_for(&header.id)?).filter(|it| it.session == staged.session && !it.is_original())
            };
            if let Some(known) = stored.or_else(shown).map(|known| Some(known.revision)) {
                // A resent message is either behind the head, or on the branch that the first try of an edit made.
                if !matches!(from, Continue::FromHead) && transcript.leads_to(head, known) {
                    head = known;
                } else if !transcript.leads_to(known, head) {
                    return Err(Error::OnAnotherBranch { index });
                }
            } else if staged.user.erased.contains(&identity) {
                appended.ends_erased = true;
            } else if !header.id.starts_with(WRITTEN_BY_MEMCAR) && !staged.user.has_shown(&body.text) {
                if header.topic.is_none() || header.role == Role::Tool || header.is_notification {
                    header.topic = head.and_then(|head| transcript.get(head)?.header.topic.clone());
                }
                let message =
                    staged.user.new_message(staged.session.clone(), head, Draft { header, body }, digest, clock);
                staged.apply(Record::Message(message))?;
                (head, appended.stored) = (Some(revision), appended.stored + 1);
            }
        }
        if head != staged.head() {
            staged.apply(Record::HeadMoved { session: staged.session.clone(), head })?;
        }
        if let Continue::Aligned(Some(input)) = &from {
            staged.resent = Resent::of(input, head);
        }
        Ok((staged, appended))
    }

    /// A message for the next revision. `digest` is its body's.
    pub(super) fn new_message(
        &mut self,
        session: SessionId,
        parent: Option<Revision>,
        Draft { header, body }: Draft,
        digest: Digest,
        stored: Timestamp,
    ) -> Arc<Message> {
        let call_ids = header.call_ids(&body);
        let is_text_only = body.calls.is_empty() && body.parts.is_empty();
        let body = self.stow(Arc::new(body), digest);
        Arc::new(Message {
            revision: self.revision.next(),
            session,
            parent,
            stored,
            header,
            body,
            call_ids,
            is_text_only,
            copy_of: None,
            forgotten: Vec::new(),
        })
    }
}

impl Staged<'_> {
    pub fn commit(
        mut self,
        prompt: Option<Record>,
        request: Option<RequestId>,
        appended: &Appended,
    ) -> Result<(), Error> {
        let receipt = request.map(|request| request.receipt(Some(&self.session), &appended.message_ids));
        let applied = self.records.len();
        self.records.extend(prompt.into_iter().chain(receipt));
        let committed = self.user.start_commit(self.after, &self.records);
        if matches!(committed, Err(Error::Journal(journal::Error::Conflict))) && self.user.blobs.journal.is_shared() {
            // Nothing was written, and taking these back is far quicker than loading the user anew.
            self.records.truncate(applied);
            self.user.is_stale = false;
        } else {
            self.records.clear();
            self.user.resent.extend(self.resent.map(|resent| (self.session.clone(), resent)));
        }
        committed
    }

    pub fn apply(&mut self, record: Record) -> Result<(), Error> {
        let applied = self.user.apply(self.user.revision.next(), &record);
        self.records.push(record);
        applied
    }

    fn head(&self) -> Option<Revision> {
        self.user.transcript.head(&self.session)
    }

    fn find(&self, message_id: &str) -> Option<&Arc<Message>> {
        self.user.transcript.find(&self.session, message_id)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if !self.records.is_empty() {
            self.user.transcript.rewind(&self.checkpoint);
            self.user.unapply(&self.session, self.after, &self.records);
        }
    }
}
