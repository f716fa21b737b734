//! What a caller sends: an array of messages, one message, a whole request, or a whole response. It is only split at
//! first, so that the known start of a long history need not be read.

use std::{borrow::Cow, hash::BuildHasher, ops::Range};

use foldhash::quality::FixedState;
use itertools::Itertools;
use jiff::Timestamp;

use super::{
    Surround, anthropic, chat, fill, gemini,
    reading::{Malformed, Object, Read, Value},
    responses, without_lone_surrogates,
};
use crate::{
    prompt::Shown,
    session::{Draft, Format, Role},
};

const FIELD: &str = "provider_messages.json";
const MOST_ITEMS: usize = 100_000;
/// Ids and names, as for any message.
const WORD_BYTES: usize = 1_024;
/// What a message may have beside its text, calls and parts. It is kept in memory.
const SHAPE_BYTES: usize = 1 << 20;
/// A longer message keeps its shape without a look at whether that is the plain one.
const COMPARED_BYTES: usize = 4 << 10;

#[derive(Debug)]
pub struct Input {
    format: Format,
    json: String,
    items: Vec<Range<usize>>,
    /// Of the array, or of the one item.
    path: String,
    /// Where in the array the first of `items` stands, if there is an array.
    first_index: Option<usize>,
    is_response: bool,
    time: Timestamp,
    is_interrupted: bool,
}

/// The messages in what a caller sent, and the request that they came in, if any.
struct Found<'a> {
    messages: Value<'a>,
    request: Option<Object<'a>>,
    is_response: bool,
}

impl Input {
    /// In a whole history, as in a whole request, the system messages at the start are the system text.
    pub fn split(
        format: Format,
        json: String,
        is_whole: bool,
        time: Timestamp,
        is_interrupted: bool,
    ) -> Read<(Self, Surround)> {
        let json = match without_lone_surrogates(&json) {
            Cow::Owned(mended) => mended,
            Cow::Borrowed(_) => json,
        };
        let root = Value { json: json.trim_start_matches('\u{feff}').trim(), path: FIELD.into() };
        let Found { messages, request, is_response } = find_messages(format, root)?;
        let mut surround = Surround::read(format, request.as_ref())?;
        let items = items_of(&messages)?;
        if format.is_openai() && (is_whole || request.is_some()) {
            surround.leading = items.iter().take_while(|item| is_system(item)).map(ToString::to_string).collect();
        }
        let range = |item: &str| {
            let start = item.as_ptr().addr() - json.as_ptr().addr();
            start..start + item.len()
        };
        let items = items.into_iter().map(range).collect();
        let first_index = messages.is_array().then_some(0);
        let path = messages.path;
        let mut input = Self { format, json, items, path, first_index, is_response, time, is_interrupted };

        let system = input.take_first(surround.leading.len())?.into_iter().map(|draft| draft.body.text);
        surround.system = [surround.system].into_iter().chain(system).filter(|text| !text.is_empty()).join("\n\n");
        Ok((input, surround))
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Of the text of the first so many items.
    pub fn hash(&self, items: usize) -> Option<u64> {
        let items = self.items.get(..items)?;
        Some(FixedState::default().hash_one(&self.json.as_bytes()[items.first()?.start..items.last()?.end]))
    }

    /// The messages from this item on.
    pub fn read(&self, first: usize) -> Read<Vec<Draft>> {
        self.read_range(first..self.items.len())
    }

    fn take_first(&mut self, items: usize) -> Read<Vec<Draft>> {
        let drafts = self.read_range(0..items)?;
        self.items.drain(..items);
        self.first_index = self.first_index.map(|index| index + items);
        Ok(drafts)
    }

    fn read_range(&self, range: Range<usize>) -> Read<Vec<Draft>> {
        let mut values = range.map(|at| {
            let index = self.first_index.map(|first| format!("[{}]", first + at)).unwrap_or_default();
            Value { json: &self.json[self.items[at].clone()], path: format!("{}{index}", self.path) }
        });
        let mut drafts = Vec::new();
        match self.format {
            Format::OpenAiChat => drafts = values.map(|it| chat::read(it.object()?)).try_collect()?,
            Format::OpenAiResponses => drafts = responses::read(values)?,
            Format::Anthropic => {
                values.try_for_each(|it| anthropic::read(it.object()?, self.is_response, &mut drafts))?
            }
            Format::Gemini => values.try_for_each(|it| gemini::read(it.object()?, &mut drafts))?,
        }
        drafts.into_iter().map(|draft| self.finish(draft)).collect()
    }

    fn finish(&self, mut draft: Draft) -> Read<Draft> {
        let Draft { header, body } = &draft;
        let malformed = |problem| Err(Malformed { path: self.path.clone(), problem });
        let of_calls = body.calls.iter().flat_map(|call| [&call.id, &call.name]);
        if of_calls.chain([&header.name, &header.tool_call_id]).any(|word| word.len() > WORD_BYTES) {
            return malformed(format!("has a name or a call id of over {WORD_BYTES} bytes"));
        }
        if header.shape.as_ref().is_some_and(|shape| shape.root.bytes() > SHAPE_BYTES) {
            return malformed(format!("has a message with over {} MiB in its other fields", SHAPE_BYTES >> 20));
        }
        if self.is_plain(&draft) {
            draft.header.shape = None;
        }
        draft.header.time = self.time;
        draft.header.is_interrupted = self.is_interrupted && draft.header.role == Role::Assistant;
        Ok(draft)
    }

    /// Whether it would be written the same with no shape, as most messages would.
    fn is_plain(&self, draft: &Draft) -> bool {
        let Draft { header, body } = draft;
        let is_simple =
            matches!(header.role, Role::User | Role::Assistant) && body.calls.is_empty() && body.parts.is_empty();
        if !is_simple || body.text.len() > COMPARED_BYTES {
            return false;
        }
        let shown = Shown::of(header, body.clone());
        let plain = match self.format {
            Format::OpenAiChat => chat::plain(&shown),
            Format::OpenAiResponses => responses::plain(&shown).into(),
            Format::Anthropic => anthropic::plain(&shown),
            Format::Gemini => gemini::plain(&shown),
        };
        fill::filled(self.format, &shown, fill::as_given).is_some_and(|own| own.to_string() == plain.to_string())
    }
}

fn find_messages(format: Format, root: Value) -> Read<Found> {
    if root.is_array() {
        return Ok(Found { messages: root, request: None, is_response: false });
    }
    let object = root.object()?;
    // A custom tool's call has an `input` too.
    if let Some(messages) = object.get(format.messages_key()).filter(|_| object.get("call_id").is_none()) {
        return Ok(Found { messages, request: Some(object), is_response: false });
    }
    let reply = reply_in(format, &object)?;
    Ok(Found { is_response: reply.is_some(), messages: reply.unwrap_or(root), request: None })
}

fn items_of<'a>(messages: &Value<'a>) -> Read<Vec<&'a str>> {
    let items = if messages.is_array() { messages.items()? } else { vec![messages.json] };
    if items.len() > MOST_ITEMS {
        return Err(messages.malformed(format!("has {} items; the limit is {MOST_ITEMS}", items.len())));
    }
    Ok(items)
}

fn is_system(item: &str) -> bool {
    let role = Value { json: item, path: String::new() }.object().and_then(|it| it.string("role"));
    role.is_ok_and(|role| role == "system" || role == "developer")
}

/// The model's message or items, if `object` is a response.
fn reply_in<'a>(format: Format, object: &Object<'a>) -> Read<Option<Value<'a>>> {
    let first_of = |key: &str, inner: &str| {
        let Some(choices) = object.get(key) else { return Ok(None) };
        choices.objects()?.first().ok_or_else(|| choices.malformed("is empty"))?.need(inner).map(Some)
    };
    match format {
        Format::OpenAiChat => first_of("choices", "message"),
        Format::OpenAiResponses => Ok(object.get("output").filter(|_| object.get("type").is_none())),
        Format::Anthropic => {
            Ok(object.get("stop_reason").or_else(|| object.get("usage")).map(|_| object.value.clone()))
        }
        Format::Gemini => first_of("candidates", "content"),
    }
}
