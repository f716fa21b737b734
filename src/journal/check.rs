//! Whether a user's journal is whole: everything that a record names exists, and is what the record says it is.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Error, Record, mend};
use crate::{
    prompt::Control,
    session::{Body, Message, Revision, SessionId},
    text::Digest,
};

/// No journal grows this long, and page tokens could not name its records.
const LAST_REVISION: Revision = Revision(u32::MAX as u64);

/// Quotes no content.
#[derive(Debug, thiserror::Error)]
#[error("the record at revision {}: {problem}", revision.0)]
pub struct Flaw {
    revision: Revision,
    problem: String,
}

pub fn check(records: &[(Revision, Record)], blob: impl Fn(Digest) -> Result<Arc<Body>, Error>) -> Result<(), Flaw> {
    let mut records = records.to_vec();
    mend(&mut records);
    let (mut sessions, mut last) = (HashMap::<Revision, &SessionId>::default(), Revision::default());
    for (revision, record) in &records {
        let revision = *revision;
        let require =
            |holds: bool, problem: &str| if holds { Ok(()) } else { Err(Flaw { revision, problem: problem.into() }) };
        require(last < revision && revision <= LAST_REVISION, "it is out of order")?;
        last = revision;
        let is_own =
            |message: Option<Revision>| message.is_none_or(|it| sessions.get(&it).copied() == record.session());
        match record {
            Record::Message(message) | Record::Original(message) => {
                let body = message.body.inline.clone().map_or_else(|| blob(message.body.digest), Ok);
                let body = body.map_err(|error| Flaw { revision, problem: error.to_string() })?;
                require(message.revision == revision, "its message has another revision")?;
                require(is_own(message.parent), "its parent is not an earlier message of its session")?;
                require(describes(message, &body), "its content does not match its digest or its calls")?;
                sessions.extend(matches!(record, Record::Message(_)).then_some((revision, &message.session)));
            }
            Record::HeadMoved { head, .. } | Record::Control { control: Control::State { head, .. }, .. } => {
                require(is_own(*head), "its head is not an earlier message of its session")?;
            }
            Record::Control { control: Control::Merged { from, into }, .. } => {
                require(from != into, "it merges a topic with itself")?
            }
            Record::Prompt(advance) => {
                require(advance.shown().all(|it| is_own(Some(it))), "it shows a message that is missing")?
            }
            Record::Fact(fact) => {
                require(fact.source <= revision && !fact.text().is_empty(), "its fact is empty or has a later source")?;
            }
            Record::Document(document) => require(document.is_whole(), "a passage of its document has no section")?,
            _ => {}
        }
    }
    Ok(())
}

fn describes(message: &Message, body: &Body) -> bool {
    body.digest() == message.body.digest
        && body.bytes() == message.body.bytes
        && message.header.call_ids(body) == message.call_ids
}
