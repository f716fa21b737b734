//! One OpenAI-style message, as the API's `Message`. What has no field there is kept as a part.

use anyhow::Result;
use prost::Message as _;

use super::json::{Json, Object};
use super::time;
use crate::api::{CALL_ID_BYTES, MAX_REQUEST_BYTES, NAME_BYTES};
use crate::pb::{Message, Part, PartKind, Role, ToolCall};

/// The API's limits are checked here too, so that a file is refused before any of it is stored.
/// Leaves room for the scope and a derived id.
const MAX_MESSAGE_BYTES: usize = MAX_REQUEST_BYTES - 4_096;

const ROLES: &[(&str, Role)] = &[
    ("system", Role::System),
    ("developer", Role::System),
    ("user", Role::User),
    ("human", Role::User),
    ("assistant", Role::Assistant),
    ("ai", Role::Assistant),
    ("model", Role::Assistant),
    ("tool", Role::Tool),
    ("function", Role::Tool),
];

const CONTENT_FIELDS: &[&str] = &["content", "text"];
const TEXT_TYPES: &[&str] = &["text", "input_text", "output_text"];
const PART_TYPES: &[(&str, PartKind)] = &[
    ("image_url", PartKind::Image),
    ("input_image", PartKind::Image),
    ("image", PartKind::Image),
    ("file", PartKind::File),
    ("input_file", PartKind::File),
    ("input_audio", PartKind::File),
    ("document", PartKind::File),
    ("thinking", PartKind::Thinking),
    ("redacted_thinking", PartKind::Thinking),
];

pub fn parse(mut object: Object) -> Result<Message> {
    let whole = object.whole.clone();
    let role = role(&object.require("role")?)?;
    let mut message = Message {
        role: role.into(),
        id: object.label(&["id"], NAME_BYTES)?,
        name: object.label(&["name"], NAME_BYTES)?,
        time: time::take(&mut object)?,
        ..Message::default()
    };
    match role {
        Role::Assistant => message.tool_calls = tool_calls(&mut object)?,
        Role::Tool => message.tool_call_id = object.label(&["tool_call_id"], CALL_ID_BYTES)?,
        _ => {}
    }
    // Text under another name would be stored as a part, and never found.
    if message.tool_calls.is_empty() && !CONTENT_FIELDS.iter().any(|name| object.has(name)) {
        return Err(whole.error("the field \"content\" is missing"));
    }
    if let Some(content) = object.take(CONTENT_FIELDS) {
        add_content(&mut message, &content)?;
    }
    message.parts.extend(object.rest().map(|fields| part(PartKind::Provider, fields)));
    match message.encoded_len() {
        ..=MAX_MESSAGE_BYTES => Ok(message),
        bytes => Err(whole.error(format!("the message is {bytes} bytes, but at most {MAX_MESSAGE_BYTES} are allowed"))),
    }
}

fn role(field: &Json) -> Result<Role> {
    let name = field.text()?;
    let known = ROLES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    known.map(|&(_, role)| role).ok_or_else(|| field.expected("system, developer, user, assistant, tool or function"))
}

fn tool_calls(message: &mut Object) -> Result<Vec<ToolCall>> {
    let mut calls = message.take(&["tool_calls"]).map_or(Ok(vec![]), |calls| calls.items())?;
    calls.extend(message.take(&["function_call"]));
    calls.iter().map(tool_call).collect()
}

fn tool_call(call: &Json) -> Result<ToolCall> {
    let mut call = call.object()?;
    let id = call.label(&["id"], CALL_ID_BYTES)?;
    let mut function = match call.take(&["function", "custom"]) {
        Some(function) => function.object()?,
        None => call,
    };
    Ok(ToolCall {
        id,
        name: function.require("name")?.label(NAME_BYTES)?,
        arguments: function.take(&["arguments", "args", "input"]).map_or(Ok(String::new()), |value| value.text())?,
    })
}

fn add_content(message: &mut Message, content: &Json) -> Result<()> {
    let items = if content.is_array() { content.items()? } else { vec![content.clone()] };
    // A tool may return any JSON. That is its text, unless it is plainly made of parts.
    if message.role() == Role::Tool && !items.iter().any(is_known_part) {
        message.content = content.text()?;
        return Ok(());
    }
    let mut texts = Vec::new();
    for item in items {
        match type_of(&item) {
            Some(name) if TEXT_TYPES.contains(&name.as_str()) => texts.push(item.object()?.require("text")?.text()?),
            Some(name) => message.parts.push(part(kind_of(&name).unwrap_or(PartKind::Provider), item.compact())),
            None => texts.push(item.text()?),
        }
    }
    message.content = texts.join("\n");
    Ok(())
}

fn type_of(item: &Json) -> Option<String> {
    item.is_object().then(|| item.object().ok()?.take(&["type"])?.text().ok())?
}

fn kind_of(type_name: &str) -> Option<PartKind> {
    PART_TYPES.iter().find(|(known, _)| *known == type_name).map(|&(_, kind)| kind)
}

/// A `type` such as "file" is as likely a tool's own word, so a part must also have the field that goes with it.
fn is_known_part(item: &Json) -> bool {
    let Some(name) = type_of(item) else { return false };
    let has = |field: &str| item.object().is_ok_and(|part| part.has(field));
    if TEXT_TYPES.contains(&name.as_str()) {
        return has("text");
    }
    kind_of(&name).is_some() && [name.as_str(), "image_url", "source"].into_iter().any(has)
}

fn part(kind: PartKind, json: String) -> Part {
    Part { kind: kind.into(), media_type: "application/json".into(), data: json.into_bytes(), token_count: None }
}
