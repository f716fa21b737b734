//! Gemini's generateContent.

use itertools::Itertools;

use super::{
    NAME_BYTES, fill,
    json::{Json, object},
    media::{self, Media, Source},
    plain_word,
    reading::{Object, Read},
    sheet::Sheet,
    turns::{self, Blocks},
};
use crate::{
    prompt::Shown,
    session::{Draft, Format, Node, PartKind, Role},
};

const FORMAT: Format = Format::Gemini;
/// What Gemini's documentation gives for a call that it did not make itself, and so never signed.
const UNSIGNED: &str = "skip_thought_signature_validator";
/// A response that has just one of these, as a string, is that text.
const RESULT_KEYS: [&str; 4] = ["output", "result", "content", "error"];

pub fn read(content: Object, drafts: &mut Vec<Draft>) -> Read<()> {
    content.refuse(&["content", "tool_calls", "call_id"])?;
    match content.optional("role")?.as_str() {
        "" | "user" | "function" | "tool" => {
            let is_result = |part: &Object| Ok(part.get("functionResponse").is_some());
            Blocks { format: FORMAT, key: "parts", is_result, read: part }.split(&content, drafts)
        }
        "model" => {
            let mut sheet = Sheet::new(FORMAT, Role::Assistant);
            let parts = content.need("parts")?.objects()?.into_iter().map(|it| part(&mut sheet, it)).try_collect()?;
            drafts.push(sheet.finish(content.with_hole("parts", Node::Array(parts))));
            Ok(())
        }
        _ => Err(content.need("role")?.malformed("must be user or model")),
    }
}

fn part(sheet: &mut Sheet, part: Object) -> Read<Node> {
    part.refuse(&["type"])?;
    if let Some(call) = part.get("functionCall") {
        let mut call = call.object()?;
        let arguments = call.get("args").map(|args| args.object()).transpose()?.map_or("{}", |args| args.value.json);
        let at = sheet.call(&call, call.optional("id")?, call.string("name")?, arguments.into())?;
        call.hole("id", Node::CallId(at));
        Ok(part.with_hole("functionCall", call.with_hole("args", Node::ArgumentsAsObject(at))))
    } else if let Some(response) = part.get("functionResponse") {
        if sheet.header.role != Role::Tool {
            return Err(response.malformed("belongs in a user's turn"));
        }
        let response = read_response(sheet, response.object()?)?;
        Ok(part.with_hole("functionResponse", response))
    } else if part.get("thought").is_some_and(|thought| thought.json == "true") {
        Ok(sheet.part(PartKind::Thinking, &part.value))
    } else if part.get("text").is_some() {
        sheet.text_in(part, "text")
    } else {
        Ok(sheet.part(kind_of(&part)?, &part.value))
    }
}

fn kind_of(part: &Object) -> Read<PartKind> {
    let Some(data) = part.get("inlineData").or_else(|| part.get("fileData")) else { return Ok(PartKind::Provider) };
    Ok(if data.object()?.optional("mimeType")?.starts_with("image/") { PartKind::Image } else { PartKind::File })
}

fn read_response(sheet: &mut Sheet, mut response: Object) -> Read<Node> {
    (sheet.header.name, sheet.header.tool_call_id) = (response.string("name")?, response.optional("id")?);
    response.hole("id", Node::AnsweredId);
    if let Some(parts) = response.get("parts") {
        let parts = parts.objects()?.into_iter().map(|it| Ok(sheet.part(kind_of(&it)?, &it.value))).try_collect()?;
        response.hole("parts", Node::Array(parts));
    }
    let result = response.need("response")?.object()?;
    let only =
        result.fields().exactly_one().ok().filter(|(key, json)| RESULT_KEYS.contains(key) && json.starts_with('"'));
    let node = match only.map(|(key, _)| key.to_owned()) {
        Some(key) => sheet.text_in(result, &key)?,
        None => sheet.text_as_object(&result.value),
    };
    Ok(response.with_hole("response", node))
}

pub fn write<'a>(body: &mut Json<'a>, system: Option<&'a Shown>, messages: &'a [Shown]) -> Vec<Json<'a>> {
    if let Some(system) = system {
        body.set("systemInstruction", object! { "parts": vec![text_part(system.body.text.as_str().into())] });
    }
    let mut contents = Vec::<(Role, Json)>::new();
    for round in messages.chunk_by(|_, next| next.role == Role::Tool) {
        let Some((lead, results)) = round.split_first() else { continue };
        let mut own = fill::filled(FORMAT, lead, fill::as_given).unwrap_or_else(|| plain(lead));
        let calls = calls_in(&mut own);
        add(&mut contents, lead.role, own);
        for (call, stored) in calls.into_iter().zip(&lead.body.calls) {
            let Some(result) = results.iter().find(|result| result.tool_call_id == stored.id) else { continue };
            let filled = fill::filled(FORMAT, result, fill::as_given).filter(|_| result.name == stored.name);
            add(&mut contents, Role::Tool, filled.unwrap_or_else(|| plain_response(result, call)));
        }
    }
    let said = |text: &'static str| (Role::User, object! { "role": "user", "parts": vec![text_part(text.into())] });
    if contents.first().is_none_or(|(role, _)| *role == Role::Assistant) {
        contents.insert(0, said(turns::OPENING));
    }
    if contents.last().is_some_and(|(role, _)| *role == Role::Assistant) {
        contents.push(said(turns::ENDING));
    }
    contents.into_iter().map(|(_, content)| content).collect()
}

/// A turn of responses holds nothing else, so it joins only others like it.
fn add<'a>(contents: &mut Vec<(Role, Json<'a>)>, role: Role, mut content: Json<'a>) {
    let role = if role == Role::System { Role::User } else { role };
    let Some(own) = parts(&mut content).filter(|own| !own.is_empty()) else { return };
    match contents.last_mut().filter(|(last, _)| *last == role).and_then(|(_, last)| parts(last)) {
        Some(earlier) => earlier.append(own),
        None => contents.push((role, content)),
    }
}

fn parts<'j, 'a>(content: &'j mut Json<'a>) -> Option<&'j mut Vec<Json<'a>>> {
    if let Json::Array(parts) = content.get_mut("parts")? { Some(parts) } else { None }
}

/// A call as it was written.
struct Call<'a> {
    name: Option<Json<'a>>,
    id: Option<Json<'a>>,
}

fn calls_in<'a>(content: &mut Json<'a>) -> Vec<Call<'a>> {
    let parts = parts(content).into_iter().flatten();
    let calls = parts.filter_map(|part| part.get("functionCall").or(part.get("function_call")));
    calls.map(|call| Call { name: call.get("name").cloned(), id: call.get("id").cloned() }).collect()
}

/// Responses go by their order and their names, and have an id only if their call has.
fn plain_response<'a>(result: &'a Shown, Call { name, id }: Call<'a>) -> Json<'a> {
    let output = [result.body.text.clone()].into_iter().chain(media::gaps(&result.body)).join("\n");
    let mut response = object! { "name": name.unwrap_or("".into()), "response": object! { "output": output } };
    if let Some(id) = id {
        response.set("id", id);
    }
    object! { "role": "user", "parts": vec![object! { "functionResponse": response }] }
}

pub fn plain(shown: &Shown) -> Json<'_> {
    let (body, text) = (&shown.body, turns::text_of(shown));
    let calls = body.calls.iter().enumerate().map(|(at, call)| {
        let (name, arguments) = (plain_word(&call.name, NAME_BYTES), Json::as_object(&call.arguments, "arguments"));
        let mut part = object! { "functionCall": object! { "name": name, "args": arguments } };
        if at == 0 {
            part.set("thoughtSignature", UNSIGNED);
        }
        part
    });
    let text = (!text.is_empty()).then(|| text_part(text.into()));
    let said = text.into_iter().chain(media::blocks(FORMAT, body, converted, text_part));
    let parts = media::own_thinking(FORMAT, body).chain(said).chain(calls).collect_vec();
    object! { "role": if shown.role == Role::Assistant { "model" } else { "user" }, "parts": parts }
}

fn text_part(text: Json) -> Json {
    object! { "text": text }
}

fn converted<'a>(media: Media) -> Option<Json<'a>> {
    Some(match media.source {
        Source::Base64(data) => object! { "inlineData": object! { "mimeType": media.mime, "data": data } },
        Source::Url(url) => object! { "fileData": object! { "fileUri": url } },
    })
}
