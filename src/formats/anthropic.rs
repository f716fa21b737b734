//! Anthropic's Messages.

use std::{borrow::Cow, ops::Range};

use super::{
    NAME_BYTES, breakpoints, fill,
    json::{Json, object},
    media::{self, Media, PDF, Source},
    plain_word,
    reading::{Object, Read},
    sheet::Sheet,
    turns::{self, Blocks, END_OF_STEPS, STEPS},
};
use crate::{
    prompt::{Kind, Prompt, Shown, neutralise},
    session::{Draft, Format, Node, PartKind, Revision, Role},
};

const FORMAT: Format = Format::Anthropic;
const FOREIGN_BLOCKS: &[&str] = &["image_url", "input_text", "output_text", "input_image"];
const ID_BYTES: usize = 128;

/// Of a response, only the role and the content can be sent back.
pub fn read(mut message: Object, is_response: bool, drafts: &mut Vec<Draft>) -> Read<()> {
    message.refuse(&["tool_calls", "tool_call_id", "parts", "call_id"])?;
    if is_response {
        message.retain(&["role", "content"]);
    }
    let role = match message.string("role")?.as_str() {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        _ => return Err(message.need("role")?.malformed("must be user or assistant")),
    };
    let content = message.need("content")?;
    if role == Role::User && content.is_array() {
        let is_result = |block: &Object| Ok(block.string("type")? == "tool_result");
        return Blocks { format: FORMAT, key: "content", is_result, read: block }.split(&message, drafts);
    }
    let mut sheet = Sheet::new(FORMAT, role);
    let content = sheet.content(&content, block)?;
    drafts.push(sheet.finish(message.with_hole("content", content)));
    Ok(())
}

fn block(sheet: &mut Sheet, mut own: Object) -> Read<Node> {
    let kind = match own.kind(FOREIGN_BLOCKS)?.as_str() {
        "text" => return sheet.text_in(own, "text"),
        "tool_use" => {
            let input = own.need("input")?.object()?.value.json.into();
            let at = sheet.call(&own, own.string("id")?, own.string("name")?, input)?;
            own.hole("id", Node::CallId(at));
            return Ok(own.with_hole("input", Node::ArgumentsAsObject(at)));
        }
        "tool_result" if sheet.header.role == Role::Tool && sheet.header.tool_call_id.is_empty() => {
            let id = own.need("tool_use_id")?;
            sheet.header.tool_call_id =
                Some(id.string()?).filter(|id| !id.is_empty()).ok_or_else(|| id.malformed("is empty"))?;
            if let Some(content) = own.get("content") {
                own.hole("content", sheet.content(&content, block)?);
            }
            return Ok(own.with_hole("tool_use_id", Node::AnsweredId));
        }
        "tool_result" => return Err(own.value.malformed("is a tool result, which belongs directly in a user's turn")),
        "image" => PartKind::Image,
        "document" => PartKind::File,
        "thinking" | "redacted_thinking" => PartKind::Thinking,
        _ => PartKind::Provider,
    };
    Ok(sheet.part(kind, &own.value))
}

pub fn write<'a>(
    body: &mut Json<'a>,
    system: Option<&'a Shown>,
    messages: &'a [Shown],
    prompt: &Prompt,
) -> Vec<Json<'a>> {
    if let Some(system) = system.filter(|system| !system.body.text.trim().is_empty()) {
        body.set("system", system.body.text.as_str());
    }
    let closed = prompt.closed_through.map(|last| closed_loop(messages, last)).unwrap_or_default();
    let write = |(at, shown): (usize, &'a Shown)| {
        let mut message = if closed.contains(&at) {
            retold(shown, at == closed.start, at + 1 == closed.end)
        } else {
            fill::filled(FORMAT, shown, id).unwrap_or_else(|| plain(shown))
        };
        message.get_mut("content").is_some_and(drop_blank_text).then_some(message)
    };
    let mut written = Vec::from_iter(messages.iter().enumerate().map(write));
    let system_messages = prompt.messages.len() - messages.len();
    let stable = prompt.stable_messages.checked_sub(system_messages + 1);
    let memory = messages.first().filter(|first| first.kind == Kind::Memory).map(|_| 0);
    breakpoints::place(body, &mut written, stable, memory);
    alternating(written.into_iter().flatten())
}

/// The messages after the user's last one, up to `last`. They have lost their thinking, without which the provider
/// takes no running tool loop, so they are retold in the user's turn.
fn closed_loop(messages: &[Shown], last: Revision) -> Range<usize> {
    let is_stored = |it: &Shown| matches!(it.kind, Kind::Verbatim | Kind::Condensed);
    let is_before = |it: &Shown| is_stored(it) && it.sources.iter().all(|source| source.revision() <= Some(last));
    let Some(newest) = messages.iter().rposition(is_before) else { return 0..0 };
    let stand_ins = messages[newest + 1..].iter().take_while(|it| it.role == Role::Tool).count();
    let task =
        messages[..=newest].iter().rposition(|it| it.role == Role::User && (is_stored(it) || it.kind == Kind::Memory));
    task.map_or(0, |task| task + 1)..newest + 1 + stand_ins
}

fn retold(shown: &Shown, is_first: bool, is_last: bool) -> Json<'_> {
    let text = match shown.role {
        Role::User => neutralise(&shown.body.text).into_owned(),
        _ if shown.role != Role::Tool && shown.body.text.is_empty() => String::new(),
        role => format!("{}: {}", role.label(), neutralise(&shown.body.text)),
    };
    let mut blocks = Vec::from_iter(is_first.then(|| text_block(STEPS.into())));
    blocks.push(text_block(text.into()));
    for call in &shown.body.calls {
        blocks.push(text_block(neutralise(&format!("call {} {}", call.name, call.arguments)).into_owned().into()));
    }
    if shown.role != Role::Assistant {
        blocks.extend(media::blocks(FORMAT, &shown.body, converted, text_block));
    }
    blocks.extend(is_last.then(|| text_block(END_OF_STEPS.into())));
    object! { "role": "user", "content": blocks }
}

pub fn plain(shown: &Shown) -> Json<'_> {
    let (body, is_models) = (&shown.body, shown.role == Role::Assistant);
    let convert = |media| (!is_models).then(|| converted(media)).flatten();
    let thinking = media::own_thinking(FORMAT, body).filter(|_| is_models);
    let calls = body.calls.iter().map(|call| {
        let (name, input) = (plain_word(&call.name, NAME_BYTES), Json::as_object(&call.arguments, "arguments"));
        object! { "type": "tool_use", "id": id(&call.id), "name": name, "input": input }
    });
    let content = if body.parts.is_empty() && body.calls.is_empty() {
        turns::text_of(shown).into()
    } else {
        let said = [text_block(turns::text_of(shown).into())]
            .into_iter()
            .chain(media::blocks(FORMAT, body, convert, text_block));
        Json::Array(thinking.chain(said).chain(calls).collect())
    };
    let content = match shown.role {
        Role::Tool => {
            vec![object! { "type": "tool_result", "tool_use_id": id(&shown.tool_call_id), "content": content }].into()
        }
        _ => content,
    };
    object! { "role": if is_models { "assistant" } else { "user" }, "content": content }
}

/// Returns whether anything is left of `content`.
fn drop_blank_text(content: &mut Json) -> bool {
    let is_blank = |text: Option<&Json>| text.and_then(Json::text).is_some_and(|text| text.trim().is_empty());
    let Json::Array(blocks) = content else { return !is_blank(Some(content)) };
    blocks.retain(|block| !(block.has("type", "text") && is_blank(block.get("text"))));
    for result in blocks.iter_mut().filter(|block| block.has("type", "tool_result")) {
        result.get_mut("content").map(drop_blank_text);
    }
    !blocks.is_empty()
}

fn alternating<'a>(messages: impl Iterator<Item = Json<'a>>) -> Vec<Json<'a>> {
    let is_users = |turn: &Json| turn.has("role", "user");
    let mut turns = Vec::new();
    for mut message in messages {
        let same_speaker = turns.last_mut().filter(|last| is_users(last) == is_users(&message));
        match same_speaker.and_then(|last| blocks(last, "content")) {
            Some(earlier) => earlier.extend(blocks(&mut message, "content").map(std::mem::take).unwrap_or_default()),
            None => turns.push(message),
        }
    }
    if !turns.first().is_some_and(is_users) {
        turns.insert(0, object! { "role": "user", "content": turns::OPENING });
    }
    if !turns.last().is_some_and(is_users) {
        turns.push(object! { "role": "user", "content": turns::ENDING });
    }
    turns
}

/// The blocks under `key`, where a string becomes the one block that it stands for.
pub fn blocks<'j, 'a>(holder: &'j mut Json<'a>, key: &str) -> Option<&'j mut Vec<Json<'a>>> {
    let content = holder.get_mut(key)?;
    if content.text().is_some() {
        *content = vec![text_block(content.clone())].into();
    }
    if let Json::Array(blocks) = content { Some(blocks) } else { None }
}

fn id(id: &str) -> Cow<'_, str> {
    plain_word(id, ID_BYTES)
}

fn text_block(text: Json) -> Json {
    object! { "type": "text", "text": text }
}

fn converted<'a>(media: Media) -> Option<Json<'a>> {
    let is_pdf = media.mime == PDF || matches!(&media.source, Source::Url(url) if url.ends_with(".pdf"));
    let kind = if media.is_common_image() { "image" } else { is_pdf.then_some("document")? };
    let source = match media.source {
        Source::Base64(data) => object! { "type": "base64", "media_type": media.mime, "data": data },
        Source::Url(url) => object! { "type": "url", "url": url },
    };
    Some(object! { "type": kind, "source": source })
}
