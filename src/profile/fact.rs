//! One statement of a fact. These types are part of the stored format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Claim, Effect, Kind};
use crate::{
    session::{Message, Revision, SessionId},
    text::{Digest, ShortDigest},
};

/// Derived from what a fact says, so that repeating it makes no second fact.
pub type FactId = ShortDigest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Rules,
    Model,
    Caller,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    pub id: FactId,
    pub claim: Claim,
    pub origin: Origin,
    /// What a caller decided. Otherwise the kind decides.
    pub pin: Option<bool>,
    pub time: Timestamp,
    /// The message that stated it, or the record of the caller who put it.
    pub source: Revision,
    /// The same, unless that is a fork's copy: then the message that was copied.
    pub said: Revision,
    /// The only session that it holds in.
    pub session: Option<SessionId>,
    /// What the caller put it in place of.
    pub corrects: Option<FactId>,
}

impl Fact {
    pub fn found(claim: Claim, origin: Origin, message: &Message) -> Self {
        let session = (!claim.is_lasting).then(|| message.session.clone());
        let (id, time, source) = (id_of(&claim, session.as_deref()), message.header.time, message.revision);
        Self {
            id,
            claim,
            origin,
            pin: None,
            time,
            source,
            said: message.copy_of.unwrap_or(source),
            session,
            corrects: None,
        }
    }

    pub fn put(claim: Claim, pinned: bool, time: Timestamp, source: Revision, corrects: Option<FactId>) -> Self {
        let id = id_of(&claim, None);
        Self {
            id,
            claim,
            origin: Origin::Caller,
            pin: Some(pinned),
            time,
            source,
            said: source,
            session: None,
            corrects,
        }
    }

    pub fn text(&self) -> &str {
        &self.claim.text
    }

    pub(super) fn is_copy(&self) -> bool {
        self.said < self.source
    }

    /// A model's word alone puts nothing into every prompt.
    pub(super) fn is_binding(&self) -> bool {
        self.claim.kind == Kind::Constraint && self.origin == Origin::Rules && self.claim.effect != Effect::Retracts
    }

    pub fn holds_in(&self, session: &str) -> bool {
        self.session.as_deref().is_none_or(|own| own == session)
    }

    /// Whether the two were stated in the same words of one message.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.source == other.source && (self.text().contains(other.text()) || other.text().contains(self.text()))
    }
}

fn id_of(claim: &Claim, session: Option<&str>) -> FactId {
    let Claim { text, subject, attribute, value, effect, .. } = claim;
    let gist = if attribute.is_empty() || value.is_empty() {
        text.trim_end_matches(['.', '!', '。', '！']).to_lowercase()
    } else {
        format!("{attribute} {} {}", matches!(effect, Effect::Adds | Effect::Sets), value.to_lowercase())
    };
    Digest::of([subject, session.unwrap_or_default()].into_iter().chain(gist.split_whitespace())).short()
}
