//! OpenAI's Responses. All the items that the model gave in a row are one message.

use itertools::Itertools;

use super::{
    NAME_BYTES, attributed,
    chat::short_id,
    fill,
    json::{Json, object},
    media::{self, Media, PDF},
    plain_word,
    reading::{Object, Read, Value},
    sheet::Sheet,
};
use crate::{
    prompt::{Shown, stands_for},
    session::{Draft, Format, Node, PartKind, Role},
};

const FORMAT: Format = Format::OpenAiResponses;
const FOREIGN_BLOCKS: &[&str] = &["text", "image_url", "image", "tool_use", "tool_result"];

pub fn read<'a>(items: impl Iterator<Item = Value<'a>>) -> Read<Vec<Draft>> {
    let mut drafts = Vec::new();
    let mut reply: Option<(Sheet, Vec<Node>)> = None;
    let finish = |(sheet, items): (Sheet, Vec<Node>)| sheet.finish(Node::Array(items));
    for item in items {
        let (sheet, node) = if item.is_string() {
            let mut sheet = Sheet::new(FORMAT, Role::User);
            let fields = vec![("role".into(), Node::Json("\"user\"".into())), ("content".into(), sheet.text(&item)?)];
            (sheet, Node::Object(fields))
        } else {
            let item = item.object()?;
            item.refuse(&["tool_calls", "tool_call_id", "parts"])?;
            let role = role_of(&item)?;
            if role == Role::Assistant {
                let (sheet, items) = reply.get_or_insert_with(|| (Sheet::new(FORMAT, role), Vec::new()));
                items.push(read_item(sheet, item)?);
                continue;
            }
            let mut sheet = Sheet::new(FORMAT, role);
            let node = read_item(&mut sheet, item)?;
            (sheet, node)
        };
        drafts.extend(reply.take().map(finish));
        drafts.push(finish((sheet, vec![node])));
    }
    drafts.extend(reply.map(finish));
    Ok(drafts)
}

fn role_of(item: &Object) -> Read<Role> {
    let kind = item.optional("type")?;
    if !kind.is_empty() && kind != "message" {
        return Ok(if kind.ends_with("_call_output") { Role::Tool } else { Role::Assistant });
    }
    match item.string("role")?.as_str() {
        "system" | "developer" => Ok(Role::System),
        "user" => Ok(Role::User),
        "assistant" => Ok(Role::Assistant),
        _ => Err(item.need("role")?.malformed("must be system, developer, user or assistant")),
    }
}

fn read_item(sheet: &mut Sheet, mut item: Object) -> Read<Node> {
    let kind = item.optional("type")?;
    // An item that names its id is refused without the reasoning that came before it.
    if let Some(id) = item.get("id").filter(|_| sheet.has_thinking()) {
        item.hole("id", Node::WithThinking(id.json.into()));
    }
    if kind.is_empty() || kind == "message" {
        let content = sheet.content(&item.need("content")?, block)?;
        Ok(item.with_hole("content", content))
    } else if kind == "reasoning" {
        Ok(sheet.part(PartKind::Thinking, &item.value))
    } else if sheet.header.role == Role::Tool {
        sheet.is_special = kind != "function_call_output";
        output(sheet, item)
    } else if kind == "function_call" || (kind.ends_with("_call") && item.get("call_id").is_some()) {
        sheet.is_special |= kind != "function_call";
        call(sheet, item, &kind)
    } else {
        // A call that the provider ran itself is refused without its reasoning too, so it leaves with that.
        let follows_thinking = sheet.has_thinking() && kind.ends_with("_call");
        Ok(sheet.part(if follows_thinking { PartKind::Thinking } else { PartKind::Provider }, &item.value))
    }
}

fn block(sheet: &mut Sheet, mut block: Object) -> Read<Node> {
    if block.get("stdout").is_some() {
        block.hole("stdout", sheet.text(&block.need("stdout")?)?);
        return sheet.text_in(block, "stderr");
    }
    let kind = match block.kind(FOREIGN_BLOCKS)?.as_str() {
        "input_text" | "output_text" => return sheet.text_in(block, "text"),
        "input_image" | "computer_screenshot" => PartKind::Image,
        "input_file" | "input_audio" => PartKind::File,
        _ => PartKind::Provider,
    };
    Ok(sheet.part(kind, &block.value))
}

fn call(sheet: &mut Sheet, mut item: Object, kind: &str) -> Read<Node> {
    let keys = ["arguments", "input", "action", "operation", "actions"];
    let given = keys.into_iter().find_map(|key| Some((key, item.get(key)?)));
    let (name, arguments) = match &given {
        _ if kind == "function_call" => (item.string("name")?, item.string("arguments")?),
        Some((_, value)) if value.is_string() => (item.optional("name")?, value.string()?),
        given => (String::new(), given.as_ref().map(|(_, value)| value.json.into()).unwrap_or_default()),
    };
    let name = if name.is_empty() { kind.trim_end_matches("_call").into() } else { name };
    let at = sheet.call(&item, item.string("call_id")?, name, arguments)?;
    match given {
        Some((key, value)) if value.is_string() => item.hole(key, Node::Arguments(at)),
        Some((key, value)) if !value.is_array() => item.hole(key, Node::ArgumentsAsObject(at)),
        _ => {}
    }
    Ok(item.with_hole("call_id", Node::CallId(at)))
}

fn output(sheet: &mut Sheet, mut item: Object) -> Read<Node> {
    let id = if sheet.is_special && item.get("call_id").is_none() { "id" } else { "call_id" };
    sheet.header.tool_call_id = item.string(id)?;
    item.hole(id, Node::AnsweredId);
    if !sheet.is_special || item.get("output").is_some() {
        let output = item.need("output")?;
        let node = if output.is_string() || output.is_array() {
            sheet.content(&output, block)?
        } else {
            block(sheet, output.object()?)?
        };
        item.hole("output", node);
    }
    Ok(item.node())
}

pub fn write<'a>(system: Option<&'a Shown>, messages: &'a [Shown]) -> Vec<Json<'a>> {
    let mut items = Vec::new();
    let rounds = messages.chunk_by(|_, next| next.role == Role::Tool);
    for round in system.map(std::slice::from_ref).into_iter().chain(rounds) {
        // A special call takes only its own kind of output. Where either has lost its shape, all become functions.
        let shape = |shown| fill::shape_in(FORMAT, shown);
        let has_special = round.iter().any(|it| shape(it).is_some_and(|shape| shape.is_special));
        let is_whole = round.iter().all(|it| shape(it).is_some() && (it.role == Role::Tool || !it.has_shortened_calls));
        let keeps_shapes = !has_special || (is_whole && shape(&round[0]).is_some_and(|lead| lead.is_special));
        let ids = if keeps_shapes && shape(&round[0]).is_some() { fill::as_given } else { short_id };
        for shown in round {
            let filled = keeps_shapes.then(|| fill::filled(FORMAT, shown, ids)).flatten();
            let mut own = filled.map_or_else(|| plain_with(shown, ids), Json::into_items);
            // Reasoning is refused unless the item that it led to follows.
            while own.pop_if(|last| shown.role == Role::Assistant && last.open().has("type", "reasoning")).is_some() {}
            if shown.role == Role::Assistant && stands_for(&shown.id).is_some() {
                own.iter_mut().for_each(as_input);
            }
            items.extend(own);
        }
    }
    items
}

/// A message of the model's that has lost its id is taken only in the form that a caller would write.
fn as_input(item: &mut Json) {
    let Some(Json::Array(blocks)) =
        item.get("content").filter(|_| item.get("id").is_none() && item.has("role", "assistant"))
    else {
        return;
    };
    let text = blocks.iter().filter_map(|block| block.get("text")?.text()).join("\n");
    item.set("content", text);
    item.remove("status");
}

pub fn plain(shown: &Shown) -> Vec<Json<'_>> {
    plain_with(shown, short_id)
}

/// With no reasoning, for these items have no ids to tie it to.
fn plain_with(shown: &Shown, ids: fill::Ids) -> Vec<Json<'_>> {
    let (body, text) = (&shown.body, attributed(shown));
    if shown.role == Role::Assistant {
        let said = [text.into_owned()].into_iter().chain(media::gaps(body)).filter(|text| !text.is_empty()).join("\n");
        let message = (!said.is_empty()).then(|| object! { "role": "assistant", "content": said });
        let calls = body.calls.iter().map(|call| {
            let (name, arguments) = (plain_word(&call.name, NAME_BYTES), call.arguments.as_str());
            object! { "type": "function_call", "call_id": ids(&call.id), "name": name, "arguments": arguments }
        });
        return message.into_iter().chain(calls).collect();
    }
    let is_content = |block: &mut Json| !block.open().has("type", "computer_screenshot");
    let mut parts = Vec::from_iter(media::blocks(FORMAT, body, converted, text_block));
    parts.retain_mut(is_content);
    let content = media::content(text, parts, text_block);
    vec![match shown.role {
        Role::Tool => {
            object! { "type": "function_call_output", "call_id": ids(&shown.tool_call_id), "output": content }
        }
        role => object! { "role": role.label(), "content": content },
    }]
}

fn text_block(text: Json) -> Json {
    object! { "type": "input_text", "text": text }
}

fn converted<'a>(media: Media) -> Option<Json<'a>> {
    match media.mime.as_str() {
        _ if media.is_common_image() => {
            Some(object! { "type": "input_image", "image_url": media.into_url(), "detail": "auto" })
        }
        PDF => Some(object! { "type": "input_file", "filename": "file.pdf", "file_data": media.into_url() }),
        "" => Some(object! { "type": "input_file", "file_url": media.into_url() }),
        _ => None,
    }
}
