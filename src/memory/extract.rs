//! Has a model propose the facts that the rules have missed. Each must quote words that the user really said.

use std::sync::Arc;

use itertools::Itertools;

use super::{Error, Memory, User, cache::Lease};
use crate::{
    journal::Record,
    models::Llm,
    profile::{Claim, Fact, Origin, rules},
    prompt::is_section,
    session::{Bodies, Message, Revision, Role},
    text::{Encoding, Tokens},
};

/// Of a long import only the end is worth a model's time.
const MOST_MESSAGES: usize = 400;

struct Batch {
    /// The user's newest record when it was made.
    as_of: Revision,
    /// The newest message that it accounts for.
    through: Revision,
    /// Each with the user's own sentences in it.
    messages: Vec<(Arc<Message>, String)>,
}

impl Memory {
    /// What an unavailable model leaves undone is taken up after the user's next request.
    pub(super) async fn extract_facts(&self, lease: &Lease) -> Result<(), Error> {
        let Some(llm) = self.extractor() else { return Ok(()) };
        while let Some(batch) = self.current(lease, |user| user.next_batch(llm.piece_tokens())).await?? {
            let said = batch.messages.iter().map(|(_, said)| said).join("\n");
            let Ok(claims) = llm.propose_facts(said).await else { break };
            self.keep(lease, |user| user.keep_proposed(&batch, claims.clone())).await?;
        }
        Ok(())
    }

    pub(super) fn extractor(&self) -> Option<&Arc<Llm>> {
        self.llm.as_ref().filter(|llm| llm.extracts_facts && llm.problem().is_none())
    }
}

impl User {
    pub(super) fn has_unread(&self) -> bool {
        self.transcript.messages().last().is_some_and(|newest| newest.revision > self.read_through)
    }

    fn next_batch(&mut self, mut room: Tokens) -> Result<Option<Batch>, Error> {
        let all = self.transcript.messages();
        let first =
            all.partition_point(|it| it.revision <= self.read_through).max(all.len().saturating_sub(MOST_MESSAGES));
        let mut batch = Batch { as_of: self.revision, through: self.read_through, messages: Vec::new() };
        for message in &all[first..] {
            if message.is(Role::User)
                && !message.header.is_notification
                && !self.transcript.is_abandoned(message.revision)
            {
                let body = self.blobs.recall(message)?;
                let mut half = room.percent(50).max(if batch.messages.is_empty() { Tokens::ZERO } else { room });
                let own = rules::own_statements(&body.text).filter(|_| !is_section(&body.text));
                let (sentences, rest): (Vec<_>, Vec<_>) =
                    own.partition(|it| half.spend(Encoding::default().count(it) + Tokens(1)));
                if !rest.is_empty() && !batch.messages.is_empty() {
                    break;
                }
                let said = sentences.join(" ");
                room -= Encoding::default().count(&said) + Tokens(1);
                batch.messages.extend((!said.is_empty()).then(|| (message.clone(), said)));
            }
            batch.through = message.revision;
        }
        if batch.messages.is_empty() {
            self.read_through = batch.through;
        }
        Ok((!batch.messages.is_empty()).then_some(batch))
    }

    /// After an erasure the batch is dropped, and what remains of it is read again.
    fn keep_proposed(&mut self, batch: &Batch, claims: Vec<Claim>) -> Result<(), Error> {
        if self.erased_at > batch.as_of {
            return Ok(());
        }
        let mut facts = Vec::<Fact>::new();
        for claim in claims {
            let Some((message, _)) = batch.messages.iter().rfind(|(_, said)| said.contains(&claim.text)) else {
                continue;
            };
            let is_admissible = rules::is_admissible(&self.blobs.recall(message)?.text, &claim.text);
            let fact = Fact::found(Claim { subject: message.header.name.clone(), ..claim }, Origin::Model, message);
            if is_admissible && !self.profile.stated_at(fact.source).chain(&facts).any(|known| known.overlaps(&fact)) {
                facts.push(fact);
            }
        }
        self.commit(facts.into_iter().map(Record::Fact).chain([Record::Read { through: batch.through }]).collect())
    }
}
