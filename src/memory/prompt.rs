//! `BuildPrompt`: stage the new messages, build on them, and commit both in one write.

use super::{
    Append, Error, User,
    read::Reference,
    user::{Seen, session_key},
};
use crate::{
    journal::Record,
    prompt::{Builder, Epoch, Prompt, Request},
    session::Revision,
};

#[derive(Debug)]
pub struct Built {
    pub prompt: Prompt,
    /// The sources of each message of the prompt.
    pub references: Vec<Vec<Reference>>,
    pub message_ids: Vec<String>,
}

impl User {
    pub fn build_prompt(&mut self, append: Append, request: &Request, preview: bool) -> Result<Built, Error> {
        match self.seen(append.request)? {
            Seen::Never => {}
            Seen::Done(receipt_at, receipt) => {
                let prompt = self.prompt_again(receipt_at, request)?;
                return Ok(self.built(prompt, receipt.message_ids.clone()));
            }
            Seen::Erased => return Err(Error::Erased { field: "request_id" }),
        }
        let request_id = append.request;
        let (staged, appended) = self.stage(append)?;
        if appended.ends_erased {
            return Err(Error::Erased { field: "the last of messages" });
        }
        let last = staged.user.last_epoch(request);
        let builder = Builder::new(request, staged.user.recollection(), last)?;
        let advance = builder.advance()?;
        let built = staged.user.built(builder.render(&advance)?, appended.message_ids.clone());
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
    fn prompt_again(&self, receipt_at: Revision, request: &Request) -> Result<Prompt, Error> {
        let opened_at = self.epochs.get(&session_key(&request.session)).map(|running| running.opened_at);
        let start = opened_at.filter(|&opened_at| opened_at < receipt_at).unwrap_or_default();
        let mut epoch = Epoch::default();
        for (revision, record) in self.read_journal(Revision(start.0.saturating_sub(1)))? {
            let Record::Prompt(advance) = record else { continue };
            if revision.next() == receipt_at {
                return Ok(Builder::new(request, self.recollection(), Some(&epoch))?.render(&advance)?);
            } else if advance.session == request.session {
                epoch.apply(&advance);
            }
        }
        // That prompt quoted something which has been erased since.
        let builder = Builder::new(request, self.recollection(), self.last_epoch(request))?;
        Ok(builder.render(&builder.advance()?)?)
    }

    fn built(&self, prompt: Prompt, message_ids: Vec<String>) -> Built {
        let references =
            prompt.messages.iter().map(|shown| shown.sources.iter().map(|&source| self.reference(source)).collect());
        Built { references: references.collect(), prompt, message_ids }
    }
}
