//! `BuildPrompt`: stage the new messages, build on them, and commit both in one write.

use std::sync::Arc;

use super::{
    Append, Error, Memory, User,
    history::PastPrompt,
    read::Reference,
    user::{Seen, session_key},
};
use crate::{
    journal::{Record, UserKey},
    prompt::{Builder, Epoch, Prompt, Recollection, Request, Surroundings},
    session::Revision,
};

#[derive(Debug)]
pub struct Built {
    pub prompt: Prompt,
    /// The sources of each message of the prompt.
    pub references: Vec<Vec<Reference>>,
    pub message_ids: Vec<String>,
}

impl Memory {
    pub async fn build_prompt(
        self: &Arc<Self>,
        key: &UserKey,
        append: Append,
        request: &Request,
        preview: bool,
    ) -> Result<Built, Error> {
        let needs_shelf = |user: &User| {
            !request.documents.collections.is_empty() || user.last_epoch(request).is_some_and(Epoch::cites_documents)
        };
        self.with_surroundings(key, needs_shelf, |user, around| user.build_prompt(append, request, preview, around))
            .await
    }
}

impl User {
    fn build_prompt(
        &mut self,
        append: Append,
        request: &Request,
        preview: bool,
        around: Surroundings,
    ) -> Result<Built, Error> {
        match self.seen(append.request)? {
            Seen::Never => {}
            Seen::Done(receipt_at, receipt) => {
                let prompt = self.prompt_again(receipt_at, request, around)?;
                return Ok(Built::new(prompt, receipt.message_ids.clone(), &self.recollection(around)));
            }
            Seen::Erased => return Err(Error::Erased { field: "request_id" }),
        }
        let request_id = append.request;
        let (staged, appended) = self.stage(append)?;
        if appended.ends_erased {
            return Err(Error::Erased { field: "the last of messages" });
        }
        let last = staged.user.last_epoch(request);
        let memory = staged.user.recollection(around);
        let builder = Builder::new(request, memory, last)?;
        let advance = builder.advance()?;
        let built = Built::new(builder.render(&advance)?, appended.message_ids.clone(), &memory);
        if !preview {
            let is_worth_keeping = request_id.is_some() || last.is_none_or(|epoch| epoch.is_changed_by(&advance));
            staged.commit(is_worth_keeping.then_some(Record::Prompt(advance)), request_id, &appended)?;
        }
        Ok(built)
    }

    fn last_epoch(&self, request: &Request) -> Option<&Epoch> {
        self.epochs.get(&session_key(&request.session)).map(|running| &running.epoch)
    }

    /// The prompt that was committed with the receipt at `receipt_at`.
    fn prompt_again(&self, receipt_at: Revision, request: &Request, around: Surroundings) -> Result<Prompt, Error> {
        let opened_at = self.epochs.get(&session_key(&request.session)).map(|running| running.opened_at);
        let start = opened_at.filter(|&opened_at| opened_at < receipt_at).unwrap_or_default();
        let mut epoch = Epoch::default();
        let after = Revision(start.0.saturating_sub(1));
        for PastPrompt { revision, advance, .. } in self.past_prompts(&request.session, after)? {
            if revision.next() == receipt_at {
                let prompt = Builder::new(request, self.recollection(around), Some(&epoch))?.render(&advance)?;
                if !self.recollection(around).has_lost_a_document_of(&prompt) {
                    return Ok(prompt);
                }
            } else {
                epoch.apply(&advance);
            }
        }
        // That prompt quoted something which has been erased since.
        let builder = Builder::new(request, self.recollection(around), self.last_epoch(request))?;
        Ok(builder.render(&builder.advance()?)?)
    }
}

impl Built {
    pub(super) fn new(prompt: Prompt, message_ids: Vec<String>, memory: &Recollection) -> Self {
        let references = prompt
            .messages
            .iter()
            .map(|shown| shown.sources.iter().map(|&source| Reference::to(source, memory)).collect());
        Self { references: references.collect(), prompt, message_ids }
    }
}
