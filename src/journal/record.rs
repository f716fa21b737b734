//! The stored schema. It is MessagePack with named fields, and has nothing to do with the API's protos.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Error;
use crate::{
    documents::{Document, Synonyms},
    graph::Edit,
    profile::Fact,
    prompt::{Advance, Control, State},
    session::{Body, Message, Revision, SessionId},
    text::{Digest, ShortDigest},
};

/// One byte of LZ4 stands for at most so many.
const MOST_COMPRESSION: usize = 255;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Record {
    /// Becomes the head of its session.
    Message(Arc<Message>),
    /// A tool output that was condensed outside any prompt.
    Original(Arc<Message>),
    HeadMoved {
        session: SessionId,
        head: Option<Revision>,
    },
    Control {
        session: SessionId,
        control: Control,
    },
    /// One that a caller put or pinned, or a model found. The rules find theirs anew in the messages.
    Fact(Fact),
    /// A model has looked for facts in the messages up to here.
    Read {
        through: Revision,
    },
    Graph(Edit),
    /// Takes the place of any earlier one with its id.
    Document(Arc<Document>),
    Synonyms(Synonyms),
    Prompt(Advance),
    Receipt(Receipt),
    Tombstone(Tombstone),
}

/// Ends the commit of a request that had an id, so that its retry is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub request: Digest,
    pub fingerprint: Digest,
    pub session: Option<SessionId>,
    pub message_ids: Vec<String>,
}

impl Receipt {
    /// What a tombstone knows a request by. Its id alone is free again once the receipt is erased.
    pub fn identity(request: Digest, fingerprint: Digest) -> Digest {
        Digest::of([request, fingerprint])
    }
}

/// What stays of an erasure: no content, only enough to keep the erased from coming back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tombstone {
    /// The identities of messages and requests.
    pub erased: Vec<Digest>,
    /// Each erased message, with the one that its children follow instead.
    pub spliced: Vec<(Revision, Option<Revision>)>,
    /// The bytes of messages that stated an erased fact.
    pub forgotten: Vec<(Revision, Range<u32>)>,
    /// Names and relations that earlier messages no longer add to the graph.
    pub graph: Vec<ShortDigest>,
    /// The threads whose running epoch quoted something erased, each as a digest of its name, with that epoch's state.
    pub ended_epochs: Vec<(Digest, State)>,
}

impl Record {
    /// Where the record at `revision` puts its session's head, if it moves it.
    pub fn head(&self, revision: Revision) -> Option<Option<Revision>> {
        match self {
            Self::Message(_) => Some(Some(revision)),
            Self::HeadMoved { head, .. } => Some(*head),
            _ => None,
        }
    }

    /// The blob that it names, if any.
    pub fn blob(&self) -> Option<Digest> {
        match self {
            Self::Message(message) | Self::Original(message) if message.body.inline.is_none() => {
                Some(message.body.digest)
            }
            _ => None,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        encode(self) == encode(other)
    }

    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Message(message) | Self::Original(message) => Some(&message.session),
            Self::HeadMoved { session, .. } | Self::Control { session, .. } | Self::Prompt(Advance { session, .. }) => {
                Some(session)
            }
            Self::Receipt(receipt) => receipt.session.as_ref(),
            Self::Fact(_)
            | Self::Read { .. }
            | Self::Graph(_)
            | Self::Document(_)
            | Self::Synonyms(_)
            | Self::Tombstone(_) => None,
        }
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("stored types have no form that MessagePack lacks")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    rmp_serde::from_slice(bytes).map_err(|_| damaged(bytes))
}

/// Tool output shrinks to about a fifth, and compressing it takes less time than writing the rest would.
pub fn encode_blob(body: &Body) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(&encode(body))
}

pub fn decode_blob(bytes: &[u8]) -> Result<Arc<Body>, Error> {
    // The size is allocated before anything is read, and a damaged one can say 4 GiB.
    let is_possible = |&(size, packed): &(usize, &[u8])| size <= packed.len() * MOST_COMPRESSION;
    let (size, packed) =
        lz4_flex::block::uncompressed_size(bytes).ok().filter(is_possible).ok_or_else(|| damaged(bytes))?;
    decode(&lz4_flex::block::decompress(packed, size).map_err(|_| damaged(bytes))?)
}

/// A decoder's own message may quote what a user said, and this error is logged.
fn damaged(bytes: &[u8]) -> Error {
    Error::Unreadable(format!("a value of {} bytes is damaged", bytes.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_densest_blob_is_read_and_one_that_claims_more_is_damaged() {
        let body = Body::of_text("a".repeat(8 << 20));
        let mut blob = encode_blob(&body);
        assert_eq!(decode_blob(&blob).unwrap().digest(), body.digest());
        for size in [9 << 20, u32::MAX] {
            blob[..4].copy_from_slice(&size.to_le_bytes());
            assert!(decode_blob(&blob).is_err(), "{size}");
        }
    }
}
