//! Writes a message back into the shape that it came in.

use std::borrow::Cow;

use super::{json::Json, media};
use crate::{
    prompt::Shown,
    session::{Format, Node, Part, PartKind, Shape},
};

/// How a format needs the ids of calls.
pub type Ids = fn(&str) -> Cow<'_, str>;

pub fn as_given(id: &str) -> Cow<'_, str> {
    id.into()
}

pub fn shape_in(format: Format, shown: &Shown) -> Option<&Shape> {
    shown.shape.as_deref().filter(|shape| shape.format == format)
}

/// The message as it came, if that was in `format`.
pub fn filled(format: Format, shown: &Shown, ids: Ids) -> Option<Json<'_>> {
    let shape = shape_in(format, shown)?;
    let (thinking, parts) = shown.body.parts.iter().partition(|part| part.kind == PartKind::Thinking);
    Filler { shown, shape, thinking, parts, ids }.fill(&shape.root)
}

struct Filler<'a> {
    shown: &'a Shown,
    shape: &'a Shape,
    thinking: Vec<&'a Part>,
    parts: Vec<&'a Part>,
    ids: Ids,
}

impl<'a> Filler<'a> {
    /// Nothing for what the prompt leaves out.
    fn fill(&self, node: &'a Node) -> Option<Json<'a>> {
        let (text, calls) = (self.shown.body.text.as_str(), &self.shown.body.calls);
        let field = |(key, node): &'a (String, Node)| Some((key.into(), self.fill(node)?));
        Some(match node {
            Node::Json(json) => Json::raw(json),
            Node::Object(fields) => Json::Object(fields.iter().filter_map(field).collect()),
            Node::Array(items) => Json::Array(items.iter().filter_map(|item| self.fill(item)).collect()),
            Node::Text(_) if self.shape.takes_any_text => text.into(),
            Node::Text(bytes) => text.get(bytes.clone())?.into(),
            Node::TextAsObject => Json::as_object(text, "output"),
            Node::CallId(call) => (self.ids)(&calls.get(*call)?.id).into(),
            Node::Arguments(call) => calls.get(*call)?.arguments.as_str().into(),
            Node::ArgumentsAsObject(call) => Json::as_object(&calls.get(*call)?.arguments, "arguments"),
            Node::AnsweredId => (self.ids)(&self.shown.tool_call_id).into(),
            Node::Thinking(at) => media::own(self.shape.format, self.thinking.get(*at)?)?,
            Node::Part(at) => media::own(self.shape.format, self.parts.get(*at)?)?,
            Node::WithThinking(json) => self.thinking.first().map(|_| Json::raw(json))?,
        })
    }
}
