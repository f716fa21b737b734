//! Facts that callers put and list.

use jiff::Timestamp;

use super::{Error, Reference, RequestId, User, user::Seen};
use crate::{
    journal::Record,
    profile::{Fact, FactId},
};

impl User {
    pub fn put_fact(
        &mut self,
        text: String,
        pinned: bool,
        time: Timestamp,
        request: Option<RequestId>,
    ) -> Result<FactId, Error> {
        let id = FactId::of(&text);
        if let Seen::Never = self.seen(request)? {
            let is_put = |fact: &Fact| self.transcript.get(fact.source).is_none();
            let current = self.profile.current(&self.transcript).find(|fact| fact.id == id);
            let is_news = !current.is_some_and(|fact| is_put(fact) && fact.text == text && fact.pinned == pinned);
            let fact = is_news.then(|| Record::Fact(Fact { id, text, pinned, time, source: self.revision.next() }));
            self.commit(fact.into_iter().chain(request.map(|request| request.receipt(None, &[]))).collect())?;
        }
        Ok(id)
    }

    /// Oldest first.
    pub fn facts(&self) -> impl Iterator<Item = (&Fact, Reference)> {
        let current: Vec<_> = self.profile.current(&self.transcript).collect();
        current.into_iter().rev().map(|fact| {
            (
                fact,
                Reference { message: self.transcript.get(fact.source).cloned(), fact: Some(fact.id), document: None },
            )
        })
    }
}
