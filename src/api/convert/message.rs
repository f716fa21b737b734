//! Messages, in and out.

use jiff::Timestamp;
use prost::Message as _;

use crate::{
    api::{
        field::{self, Invalid, NAME_BYTES},
        page::PAGE_BYTES,
        time,
    },
    memory::Whole,
    pb,
    session::{Body, Draft, Header, Part, PartKind, Role, ToolCall},
};

const MAX_MESSAGES: usize = 100_000;
const MAX_ROLES: usize = 1_000;
pub const CALL_ID_BYTES: usize = 1_024;

pub fn drafts(messages: Vec<pb::Message>, now: Timestamp) -> Result<Vec<Draft>, Invalid> {
    field::list("messages", messages, MAX_MESSAGES, |message| draft(message, now))
}

fn draft(message: pb::Message, now: Timestamp) -> Result<Draft, Invalid> {
    let role = role("role", message.role)?;
    if role != Role::Assistant && !message.tool_calls.is_empty() {
        return Err(Invalid::new("tool_calls", "is only for ROLE_ASSISTANT"));
    }
    if role != Role::Tool && !message.tool_call_id.is_empty() {
        return Err(Invalid::new("tool_call_id", "is only for ROLE_TOOL"));
    }
    if role != Role::Assistant && message.interrupted {
        return Err(Invalid::new("interrupted", "is only for ROLE_ASSISTANT"));
    }
    let is_text = role != Role::Tool && message.tool_calls.is_empty() && message.parts.is_empty();
    if message.notification && (!is_text || message.content.trim().is_empty()) {
        return Err(Invalid::new("notification", "needs content, and can have no ROLE_TOOL, tool_calls or parts"));
    }
    let header = Header {
        id: field::at_most("id", message.id, NAME_BYTES)?,
        role,
        name: field::at_most("name", message.name, NAME_BYTES)?,
        tool_call_id: field::at_most("tool_call_id", message.tool_call_id, CALL_ID_BYTES)?,
        time: field::time("time", message.time)?.unwrap_or(now),
        importance: field::fraction("importance", message.importance)?,
        source: field::at_most("source", message.source, NAME_BYTES)?,
        metadata: field::metadata(message.metadata)?,
        topic: message.topic.map(|topic| field::at_most("topic", topic.into(), NAME_BYTES)).transpose()?,
        is_notification: message.notification,
        is_interrupted: message.interrupted,
        shape: None,
    };
    let calls = field::each("tool_calls", message.tool_calls, |pb::ToolCall { id, name, arguments }| {
        Ok(ToolCall {
            id: field::at_most("id", id, CALL_ID_BYTES)?,
            name: field::at_most("name", name, NAME_BYTES)?,
            arguments,
        })
    })?;
    Ok(Draft { header, body: Body { text: message.content, calls, parts: field::each("parts", message.parts, part)? } })
}

/// The roles of a filter.
pub fn roles(field: &str, wire: Vec<i32>) -> Result<Vec<Role>, Invalid> {
    field::list(field, wire, MAX_ROLES, |it| role("", it))
}

fn role(field: &str, role: i32) -> Result<Role, Invalid> {
    match role.try_into() {
        Ok(pb::Role::System) => Ok(Role::System),
        Ok(pb::Role::User) => Ok(Role::User),
        Ok(pb::Role::Assistant) => Ok(Role::Assistant),
        Ok(pb::Role::Tool) => Ok(Role::Tool),
        Ok(pb::Role::Unspecified) | Err(_) => {
            Err(Invalid::new(field, "must be ROLE_SYSTEM, ROLE_USER, ROLE_ASSISTANT or ROLE_TOOL"))
        }
    }
}

fn part(part: pb::Part) -> Result<Part, Invalid> {
    let kind = match part.kind() {
        pb::PartKind::Image => PartKind::Image,
        pb::PartKind::File => PartKind::File,
        pb::PartKind::Thinking => PartKind::Thinking,
        pb::PartKind::Provider => PartKind::Provider,
        pb::PartKind::Unspecified => return Err(Invalid::new("kind", "must be a PartKind other than unspecified")),
    };
    let media_type = field::at_most("media_type", part.media_type, NAME_BYTES)?;
    Ok(Part { kind, media_type, data: part.data, token_count: part.token_count })
}

impl From<Role> for pb::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::System => Self::System,
            Role::User => Self::User,
            Role::Assistant => Self::Assistant,
            Role::Tool => Self::Tool,
        }
    }
}

impl From<Part> for pb::Part {
    fn from(Part { kind, media_type, data, token_count }: Part) -> Self {
        let kind = match kind {
            PartKind::Image => pb::PartKind::Image,
            PartKind::File => pb::PartKind::File,
            PartKind::Thinking => pb::PartKind::Thinking,
            PartKind::Provider => pb::PartKind::Provider,
        };
        Self { kind: kind.into(), media_type, data, token_count }
    }
}

impl From<Body> for pb::Message {
    fn from(Body { text, calls, parts }: Body) -> Self {
        Self {
            content: text,
            tool_calls: calls
                .into_iter()
                .map(|ToolCall { id, name, arguments }| pb::ToolCall { id, name, arguments })
                .collect(),
            parts: parts.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }
}

impl From<Whole> for pb::Message {
    fn from(Whole { message, body, parent_id }: Whole) -> Self {
        let Header {
            id,
            role,
            name,
            tool_call_id,
            time,
            importance,
            source,
            metadata,
            topic,
            is_notification,
            is_interrupted,
            ..
        } = message.header.clone();
        Self {
            id,
            role: pb::Role::from(role).into(),
            name,
            tool_call_id,
            time: Some(time::to_wire(time)),
            store_time: Some(time::to_wire(message.stored)),
            importance,
            source,
            metadata,
            parent_id,
            topic: topic.map(|topic| topic.to_string()),
            notification: is_notification,
            interrupted: is_interrupted,
            ..std::sync::Arc::unwrap_or_clone(body).into()
        }
    }
}

/// Empties what made a message too large for a page.
pub fn hollow(message: &mut pb::Message) {
    message.content.clear();
    message.tool_calls.iter_mut().for_each(|call| call.arguments.clear());
    message.parts.iter_mut().for_each(|part| part.data.clear());
    if message.encoded_len() > PAGE_BYTES {
        message.tool_calls.clear();
        message.parts.clear();
    }
}
