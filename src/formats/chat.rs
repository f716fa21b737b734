//! OpenAI's Chat Completions.

use std::borrow::Cow;

use super::{
    ID_BYTES, NAME_BYTES, attributed, fill,
    json::{Json, object},
    media::{self, Media, PDF, Source},
    plain_word,
    reading::{Object, Read},
    sheet::Sheet,
};
use crate::{
    prompt::Shown,
    session::{Draft, Format, Node, PartKind, Role},
};

const FORMAT: Format = Format::OpenAiChat;
const FOREIGN_BLOCKS: &[&str] = &["tool_use", "tool_result", "input_text", "output_text", "input_image"];
/// Where compatible servers put a model's thinking.
const THINKING_FIELDS: [&str; 4] = ["reasoning_content", "reasoning", "reasoning_details", "thinking_blocks"];

pub fn read(mut message: Object) -> Read<Draft> {
    message.refuse(&["parts", "call_id"])?;
    let role = match message.string("role")?.as_str() {
        "system" | "developer" => Role::System,
        "user" => Role::User,
        "assistant" => Role::Assistant,
        "tool" => Role::Tool,
        _ => return Err(message.need("role")?.malformed("must be system, developer, user, assistant or tool")),
    };
    let mut sheet = Sheet::new(FORMAT, role);
    sheet.header.name = message.optional("name")?;
    if role == Role::Tool {
        sheet.header.tool_call_id = message.string("tool_call_id")?;
        message.hole("tool_call_id", Node::AnsweredId);
    }
    if role != Role::Assistant || message.get("content").is_some() {
        let content = sheet.content(&message.need("content")?, block)?;
        message.hole("content", content);
    }
    for key in THINKING_FIELDS {
        if let Some(thinking) = message.get(key) {
            message.hole(key, sheet.part(PartKind::Thinking, &thinking));
        }
    }
    if let Some(calls) = message.get("tool_calls") {
        let calls = calls.objects()?.into_iter().map(|it| call(&mut sheet, it)).collect::<Read<_>>()?;
        message.hole("tool_calls", Node::Array(calls));
    }
    Ok(sheet.finish(message.node()))
}

fn block(sheet: &mut Sheet, block: Object) -> Read<Node> {
    let kind = match block.kind(FOREIGN_BLOCKS)?.as_str() {
        "text" => return sheet.text_in(block, "text"),
        "image_url" => PartKind::Image,
        "file" | "input_audio" => PartKind::File,
        "thinking" | "redacted_thinking" | "reasoning" => PartKind::Thinking,
        _ => block.refuse(&["source"]).map(|()| PartKind::Provider)?,
    };
    Ok(sheet.part(kind, &block.value))
}

fn call(sheet: &mut Sheet, mut call: Object) -> Read<Node> {
    let (key, arguments) = if call.get("custom").is_some() { ("custom", "input") } else { ("function", "arguments") };
    let inner = call.need(key)?.object()?;
    let at = sheet.call(&call, call.string("id")?, inner.string("name")?, inner.string(arguments)?)?;
    call.hole("id", Node::CallId(at));
    Ok(call.with_hole(key, inner.with_hole(arguments, Node::Arguments(at))))
}

pub fn write<'a>(messages: impl Iterator<Item = &'a Shown>) -> Vec<Json<'a>> {
    // A compatible server's own ids go back to it as they are. Each result follows its call in that.
    let mut ids: fill::Ids = fill::as_given;
    let write = |shown: &'a Shown| {
        if shown.role != Role::Tool {
            ids = if fill::shape_in(FORMAT, shown).is_some() { fill::as_given } else { short_id };
        }
        let mut message = fill::filled(FORMAT, shown, ids).unwrap_or_else(|| plain_with(shown, ids));
        if shown.role == Role::Assistant && shown.body.calls.is_empty() {
            mend_empty_reply(&mut message);
        }
        message
    };
    messages.map(write).collect()
}

/// Servers answer with these two, and refuse to be sent them.
fn mend_empty_reply(reply: &mut Json) {
    let is_set = |reply: &Json, key| reply.get(key).is_some_and(|it| !matches!(it, Json::Raw(json) if json == "null"));
    if is_set(reply.open(), "tool_calls") {
        reply.remove("tool_calls");
    }
    if !["content", "refusal", "audio", "function_call"].into_iter().any(|key| is_set(reply, key)) {
        reply.set("content", "");
    }
}

pub fn plain(shown: &Shown) -> Json<'_> {
    plain_with(shown, short_id)
}

fn plain_with(shown: &Shown, ids: fill::Ids) -> Json<'_> {
    let has_name = shown.role != Role::Tool && plain_word(&shown.name, NAME_BYTES) == shown.name;
    let text = if has_name { shown.body.text.as_str().into() } else { attributed(shown) };
    let convert = |media| (shown.role == Role::User).then(|| converted(media)).flatten();
    let parts = Vec::from_iter(media::blocks(FORMAT, &shown.body, convert, text_block));
    let only_calls = text.is_empty() && parts.is_empty() && !shown.body.calls.is_empty();
    let content = if only_calls { Json::raw("null") } else { media::content(text, parts, text_block) };
    let mut message = object! { "role": shown.role.label(), "content": content };
    if has_name {
        message.set("name", shown.name.as_str());
    }
    if shown.role == Role::Tool {
        message.set("tool_call_id", ids(&shown.tool_call_id));
    }
    if !shown.body.calls.is_empty() {
        let calls = shown.body.calls.iter().map(|call| {
            let function = object! { "name": plain_word(&call.name, NAME_BYTES), "arguments": call.arguments.as_str() };
            object! { "id": ids(&call.id), "type": "function", "function": function }
        });
        message.set("tool_calls", Vec::from_iter(calls));
    }
    message
}

pub fn short_id(id: &str) -> Cow<'_, str> {
    plain_word(id, ID_BYTES)
}

fn text_block(text: Json) -> Json {
    object! { "type": "text", "text": text }
}

fn converted<'a>(media: Media) -> Option<Json<'a>> {
    if media.is_common_image() {
        Some(object! { "type": "image_url", "image_url": object! { "url": media.into_url() } })
    } else {
        let is_pdf = media.mime == PDF && matches!(media.source, Source::Base64(_));
        is_pdf.then(
            || object! { "type": "file", "file": object! { "filename": "file.pdf", "file_data": media.into_url() } },
        )
    }
}
