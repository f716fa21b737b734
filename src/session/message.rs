//! What a message is. These types are part of the stored format: a field may be added with a default, never renamed.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{SessionId, Shape, Topic};
use crate::text::Digest;

/// What a call or a part takes beside its fields. Stored sizes rest on it.
const ITEM_BYTES: usize = 72;
const INTERRUPTED: &str = "[interrupted]";
const GAP: &str = "[…]";

/// A position in one user's journal, from 1. It names the record there for good: revisions are never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Revision(pub u64);

impl Revision {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    System,
    #[default]
    User,
    Assistant,
    Tool,
}

impl Role {
    pub fn label(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartKind {
    Image,
    File,
    Thinking,
    Provider,
}

impl PartKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::File => "file",
            Self::Thinking => "thinking",
            Self::Provider => "provider field",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub kind: PartKind,
    pub media_type: String,
    #[serde(with = "crate::text::binary")]
    pub data: Vec<u8>,
    pub token_count: Option<u32>,
}

/// The part of a message that can be large.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

impl Body {
    pub fn of_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        let overhead = (self.calls.len() + self.parts.len()) * ITEM_BYTES;
        overhead + self.fields().map(<[u8]>::len).sum::<usize>()
    }

    pub fn digest(&self) -> Digest {
        let parts = self.parts.iter().map(|part| format!("{} {:?}", part.kind.label(), part.token_count));
        let layout: Vec<_> = parts.chain([self.calls.len().to_string()]).collect();
        Digest::of([Digest::of(layout).as_ref()].into_iter().chain(self.fields()))
    }

    fn fields(&self) -> impl Iterator<Item = &[u8]> {
        let calls = self.calls.iter().flat_map(|call| [&call.id, &call.name, &call.arguments]);
        let parts = self.parts.iter().flat_map(|part| [part.media_type.as_bytes(), &part.data]);
        [&self.text].into_iter().chain(calls).map(String::as_bytes).chain(parts)
    }
}

/// A body as a record holds it: a small one in place, a large one as the name of a blob.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stowed {
    pub digest: Digest,
    pub bytes: usize,
    pub inline: Option<Arc<Body>>,
}

#[derive(Debug, thiserror::Error)]
#[error("stored content cannot be read: {0}")]
pub struct Unreadable(pub String);

/// Reads bodies on demand, for code that must not know where bytes live.
pub trait Bodies {
    fn blob(&self, digest: Digest) -> Result<Arc<Body>, Unreadable>;

    fn read(&self, stowed: &Stowed) -> Result<Arc<Body>, Unreadable> {
        stowed.inline.clone().map_or_else(|| self.blob(stowed.digest), Ok)
    }

    /// A message's body as a window has it. Half a call cannot be answered, and half a thought has no signature.
    fn present(&self, message: &Message) -> Result<Arc<Body>, Unreadable> {
        let body = self.read(&message.body)?;
        if !message.header.is_interrupted {
            return Ok(body);
        }
        Ok(Arc::new(Body::of_text(format!("{}\n{INTERRUPTED}", body.text).trim_start())))
    }

    /// A message's body as memory holds it: with a gap, of the same length, for the words of each deleted fact.
    fn recall(&self, message: &Message) -> Result<Arc<Body>, Unreadable> {
        let mut body = self.read(&message.body)?;
        for words in message.forgotten.iter().map(|words| words.start as usize..words.end as usize) {
            if let Some(length) = body.text.get(words.clone()).map(str::len) {
                let gap = if length >= GAP.len() { GAP } else { "" };
                Arc::make_mut(&mut body).text.replace_range(words, &(gap.to_owned() + &" ".repeat(length - gap.len())));
            }
        }
        Ok(body)
    }
}

/// What a caller says of a message, apart from its body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub id: String,
    pub role: Role,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool_call_id: String,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub importance: Option<f32>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metadata: BTreeMap<String, String>,
    /// On its way in, a message with none takes that of the message before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_notification: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_interrupted: bool,
    /// None for a message that came in no provider's format, or was plain in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Arc<Shape>>,
}

impl Header {
    pub fn speaker(&self) -> &str {
        if self.name.is_empty() { self.role.label() } else { &self.name }
    }

    /// The ids of the calls that results can answer.
    pub fn call_ids(&self, body: &Body) -> Vec<String> {
        body.calls.iter().filter(|_| !self.is_interrupted).map(|call| call.id.clone()).collect()
    }

    /// What makes two messages the same one. Time and metadata are left out, because a retry may stamp them anew.
    pub fn identity(&self, session: &SessionId, body: Digest) -> Digest {
        let fields = [&**session, &self.id, self.role.label(), &self.name, &self.tool_call_id].map(str::as_bytes);
        Digest::of(fields.into_iter().chain([body.as_ref()]))
    }
}

/// A message on its way in.
#[derive(Debug)]
pub struct Draft {
    pub header: Header,
    pub body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub revision: Revision,
    pub session: SessionId,
    pub parent: Option<Revision>,
    pub stored: Timestamp,
    pub header: Header,
    pub body: Stowed,
    /// The ids of the body's calls, so that pairing them with results reads no blob.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call_ids: Vec<String>,
    pub is_text_only: bool,
    /// For a fork's copy, the message that was really said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<Revision>,
    /// The bytes of its text that stated facts which have been deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forgotten: Vec<Range<u32>>,
}

impl Message {
    pub fn identity(&self) -> Digest {
        self.header.identity(&self.session, self.body.digest)
    }

    /// As it was stored, whatever that has been merged into since.
    pub fn topic(&self) -> Topic {
        self.header.topic.clone().unwrap_or_default()
    }

    /// Whether it is what `Condense` kept, and no turn of its session. Only those have no id.
    pub fn is_original(&self) -> bool {
        self.header.id.is_empty()
    }

    pub fn is(&self, role: Role) -> bool {
        self.header.role == role
    }
}
