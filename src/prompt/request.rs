//! What a prompt is built from, and why one may not be.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{Timestamp, tz::TimeZone};

use super::{Budget, Controls, Documents, Epoch, Policy, ResultCap};
use crate::{
    session::{Revision, SessionId, Thread, Unreadable},
    text::{Tokenizer, Tokens},
};

#[derive(Debug)]
pub struct Request {
    pub session: SessionId,
    pub system: String,
    pub tools: Vec<String>,
    /// What the output format may add to a prompt.
    pub framing: Tokens,
    /// By the name of the tool.
    pub result_caps: BTreeMap<String, ResultCap>,
    pub turn_context: String,
    pub now: Timestamp,
    pub zone: TimeZone,
    pub documents: Documents,
    pub budget: Budget,
    pub policy: Arc<Policy>,
    pub model: String,
    pub tokenizer: Tokenizer,
    /// The provider's count of the session's last prompt.
    pub reported: Option<Tokens>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{what} {needed} tokens, {} more than the {budget} that {field} allows", *needed - *budget)]
    DoesNotFit { what: &'static str, needed: Tokens, budget: Tokens, field: &'static str },
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

/// Where in a user's memory a prompt is built.
pub struct Position<'a> {
    pub thread: Thread,
    /// The session's messages of all topics, from the first.
    pub branch: &'a [Revision],
    pub controls: &'a Controls,
    /// The thread's last prompt.
    pub last: Option<&'a Epoch>,
}
