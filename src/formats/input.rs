//! What a caller sends: an array of messages, one message, a whole request, or a whole response. It is only split at
//! first, so that the known start of a long history need not be read.

use std::{hash::BuildHasher, ops::Range};

use foldhash::quality::FixedState;
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::value::RawValue;

use super::{
    anthropic, chat, gemini,
    reading::{Malformed, Object, Read, Value},
    responses,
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
    /// The path of the array, unless there is just one item, and how many items of it were the system's.
    path: (String, Option<usize>),
    is_response: bool,
    time: Timestamp,
    is_interrupted: bool,
}

/// What a request has around its messages.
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

impl Input {
    /// In a whole history, as in a whole request, the system messages at the start are the system text.
    pub fn split(
        format: Format,
        json: String,
        is_whole: bool,
        time: Timestamp,
        is_interrupted: bool,
    ) -> Read<(Self, Surround)> {
        let root = Value { json: json.trim_start_matches('\u{feff}').trim(), path: FIELD.into() };
        let (fields, leading, tools) = (Vec::new(), Vec::new(), Vec::new());
        let mut surround = Surround { format, fields, leading, tools, system: String::new(), model: String::new() };
        let object = (!root.is_array()).then(|| root.object()).transpose()?;
        let request =
            object.as_ref().and_then(|it| Some((it, it.get(format.keys().0).filter(|_| it.get("call_id").is_none())?)));
        let reply = object.as_ref().filter(|_| request.is_none()).map(|it| reply_in(format, it)).transpose()?.flatten();
        let (is_request, is_response) = (request.is_some(), reply.is_some());
        if let Some((object, _)) = &request {
            surround.read(object)?;
        }
        let messages = request.map(|(_, messages)| messages).or(reply).unwrap_or(root);
        let mut items = if messages.is_array() {
            messages.parse::<Vec<&RawValue>>("an array")?.iter().map(|it| it.get()).collect()
        } else {
            vec![messages.json]
        };
        if items.len() > MOST_ITEMS {
            return Err(messages.malformed(format!("has {} items; the limit is {MOST_ITEMS}", items.len())));
        }
        let range = |item: &str| {
            let start = item.as_ptr().addr() - json.as_ptr().addr();
            start..start + item.len()
        };
        let is_system = |item: &&&str| {
            let role = Value { json: item, path: String::new() }.object().and_then(|it| it.string("role"));
            role.is_ok_and(|role| role == "system" || role == "developer")
        };
        let leading =
            items.iter().take_while(|_| format.is_openai() && (is_whole || is_request)).take_while(is_system).count();
        surround.leading = items[..leading].iter().map(ToString::to_string).collect();
        let (ranges, path) =
            (items.drain(..).map(range).collect(), (messages.path.clone(), messages.is_array().then_some(0)));

        let mut input = Self { format, items: ranges, path, is_response, time, is_interrupted, json };
        let system = input.read_range(0..leading)?.into_iter().map(|draft| draft.body.text);
        surround.system = [surround.system].into_iter().chain(system).filter(|text| !text.is_empty()).join("\n\n");
        input.items.drain(..leading);
        input.path.1 = input.path.1.map(|_| leading);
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

    fn read_range(&self, range: Range<usize>) -> Read<Vec<Draft>> {
        let value = |at: usize| {
            let (array, skipped) = &self.path;
            let path = skipped.map_or_else(|| array.clone(), |skipped| format!("{array}[{}]", at + skipped));
            Value { json: &self.json[self.items[at].clone()], path }
        };
        let mut drafts = Vec::new();
        match self.format {
            Format::OpenAiChat => drafts = range.map(|at| chat::read(value(at).object()?)).try_collect()?,
            Format::OpenAiResponses => drafts = responses::read(range.map(value))?,
            Format::Anthropic => range
                .into_iter()
                .try_for_each(|at| anthropic::read(value(at).object()?, self.is_response, &mut drafts))?,
            Format::Gemini => range.into_iter().try_for_each(|at| gemini::read(value(at).object()?, &mut drafts))?,
        }
        drafts.into_iter().map(|draft| self.finish(draft)).collect()
    }

    fn finish(&self, mut draft: Draft) -> Read<Draft> {
        let Draft { header, body } = &draft;
        let words =
            || body.calls.iter().flat_map(|call| [&call.id, &call.name]).chain([&header.name, &header.tool_call_id]);
        let problem = if words().any(|word| word.len() > WORD_BYTES) {
            Some(format!("has a name or a call id of over {WORD_BYTES} bytes"))
        } else {
            let is_bloated = header.shape.as_ref().is_some_and(|shape| shape.root.bytes() > SHAPE_BYTES);
            is_bloated.then(|| format!("has a message with over {} MiB in its other fields", SHAPE_BYTES >> 20))
        };
        if let Some(problem) = problem {
            return Err(Malformed { path: self.path.0.clone(), problem });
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
        is_simple && body.text.len() <= COMPARED_BYTES && {
            let shown = Shown::of(header, body.clone());
            let plain = match self.format {
                Format::OpenAiChat => chat::plain(&shown),
                Format::OpenAiResponses => responses::plain(&shown).into(),
                Format::Anthropic => anthropic::plain(&shown),
                Format::Gemini => gemini::plain(&shown, None),
            };
            super::fill::filled(self.format, &shown, super::fill::as_given)
                .is_some_and(|own| own.to_string() == plain.to_string())
        }
    }
}

impl Surround {
    fn read(&mut self, request: &Object) -> Read<()> {
        let (messages, system) = self.format.keys();
        if let Some(state) = ["previous_response_id", "conversation"].iter().find_map(|key| request.get(key)) {
            return Err(state.malformed("has the provider add its own history to memcar's; leave it out"));
        }
        let field = |(key, json): (&str, &str)| (key.into(), if key == messages { "null" } else { json }.into());
        self.fields = request.fields().map(field).collect();
        self.model = request.optional("model")?;
        let tools = request.get("tools").map(|tools| tools.parse::<Vec<&RawValue>>("an array")).transpose()?;
        self.tools = tools.into_iter().flatten().map(|tool| tool.get().into()).collect();
        self.system =
            system.and_then(|key| request.get(key)).map(|value| text_of(&value)).transpose()?.unwrap_or_default();
        Ok(())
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
