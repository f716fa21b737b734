//! What a provider's request has around its messages. It comes back with the prompt.

use itertools::Itertools;

use super::reading::{Object, Read, Value};
use crate::session::Format;

#[derive(Debug)]
pub struct Surround {
    pub(super) format: Format,
    /// All of them, with a null for the messages.
    pub(super) fields: Vec<(String, String)>,
    /// The system messages that open it.
    pub(super) leading: Vec<String>,
    pub system: String,
    pub tools: Vec<String>,
    pub model: String,
}

impl Surround {
    /// It is empty for messages that came in no request.
    pub(super) fn read(format: Format, request: Option<&Object>) -> Read<Self> {
        let mut surround = Self {
            format,
            fields: Vec::new(),
            leading: Vec::new(),
            system: String::new(),
            tools: Vec::new(),
            model: String::new(),
        };
        let Some(request) = request else { return Ok(surround) };
        if let Some(state) = ["previous_response_id", "conversation"].iter().find_map(|key| request.get(key)) {
            return Err(state.malformed("has the provider add its own history to memcar's; leave it out"));
        }
        for (key, json) in request.fields() {
            surround.fields.push((key.into(), if key == format.messages_key() { "null" } else { json }.into()));
        }
        surround.model = request.optional("model")?;
        if let Some(tools) = request.get("tools") {
            surround.tools = tools.items()?.into_iter().map(String::from).collect();
        }
        if let Some(system) = format.system_key().and_then(|key| request.get(key)) {
            surround.system = text_of(&system)?;
        }
        Ok(surround)
    }
}

/// Of a string, of blocks, or of a content with parts.
fn text_of(system: &Value) -> Read<String> {
    if system.is_string() {
        return system.string();
    }
    let blocks = if system.is_array() { system.clone() } else { system.object()?.need("parts")? };
    blocks.objects()?.iter().map(|block| block.string("text")).process_results(|mut texts| texts.join("\n\n"))
}
