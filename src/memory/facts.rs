//! Facts that callers put, pin and list.

use jiff::Timestamp;

use super::{Error, Reference, RequestId, User};
use crate::{
    journal::Record,
    profile::{Claim, Fact, FactId, Origin, Standing},
};

#[derive(Debug)]
pub struct Put {
    pub claim: Claim,
    pub pinned: bool,
    pub time: Timestamp,
    pub corrects: Option<FactId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Period {
    Now,
    AsOf(Timestamp),
    Ever,
}

impl User {
    pub fn put_fact(&mut self, put: Put, request: Option<RequestId>) -> Result<FactId, Error> {
        let fact = Fact::put(put.claim, put.pinned, put.time, self.revision.next(), put.corrects);
        let id = fact.id;
        if self.is_new(request)? {
            put.corrects.map(|id| self.current_fact(id, "replaces_fact_id")).transpose()?;
            let is_the_same = |old: Standing| {
                old.fact.origin == Origin::Caller && old.fact.claim == fact.claim && old.is_pinned == put.pinned
            };
            let is_news = put.corrects.is_some() || !self.current_fact(id, "").is_ok_and(is_the_same);
            self.record(is_news.then_some(Record::Fact(fact)), request)?;
        }
        Ok(id)
    }

    /// The pin keeps the fact's source, so that it is erased with that.
    pub fn pin_fact(&mut self, id: FactId, pinned: bool, request: Option<RequestId>) -> Result<(), Error> {
        if self.is_new(request)? {
            let old = self.current_fact(id, "fact_id")?;
            let fact =
                (old.is_pinned != pinned).then(|| Fact { pin: Some(pinned), corrects: None, ..old.fact.clone() });
            self.record(fact.map(Record::Fact), request)?;
        }
        Ok(())
    }

    /// Oldest first, each with its source. Of those that hold in one session alone, only `session`'s.
    pub fn facts(&self, session: &str, period: Period) -> impl Iterator<Item = (Standing<'_>, Reference)> {
        let profile = self.profile.on(&self.transcript);
        let mut facts: Vec<_> = match period {
            Period::Now => profile.current().collect(),
            Period::AsOf(time) => profile.as_of(time).collect(),
            Period::Ever => profile.history().collect(),
        };
        facts.retain(|it| it.fact.holds_in(session));
        facts.into_iter().rev().map(|it| {
            let message = self.transcript.get(it.fact.source).cloned();
            (it, Reference { message, fact: Some(it.fact.id), document: None })
        })
    }

    fn current_fact(&self, id: FactId, field: &'static str) -> Result<Standing<'_>, Error> {
        self.profile.on(&self.transcript).current().find(|it| it.fact.id == id).ok_or(Error::FactNotFound { field })
    }
}
