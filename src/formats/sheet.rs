//! Collects one message from a provider's JSON, and hands out the holes for its shape.

use std::sync::Arc;

use super::{
    media,
    reading::{Object, Read, Value},
};
use crate::session::{Body, Draft, Format, Header, Node, Part, PartKind, Role, Shape, ToolCall};

pub struct Sheet {
    format: Format,
    pub header: Header,
    body: Body,
    texts: usize,
    thoughts: usize,
    pub is_special: bool,
}

impl Sheet {
    pub fn new(format: Format, role: Role) -> Self {
        let header = Header { role, ..Header::default() };
        Self { format, header, body: Body::default(), texts: 0, thoughts: 0, is_special: false }
    }

    /// Texts are joined by line breaks.
    pub fn text(&mut self, value: &Value) -> Read<Node> {
        let text = value.string()?;
        if text.is_empty() {
            return Ok(Node::Json(value.json.into()));
        }
        self.body.text.extend((self.texts > 0).then_some('\n'));
        let start = self.body.text.len();
        self.body.text += &text;
        self.texts += 1;
        Ok(Node::Text(start..self.body.text.len()))
    }

    /// An object with its text under `key`.
    pub fn text_in(&mut self, object: Object, key: &str) -> Read<Node> {
        let text = self.text(&object.need(key)?)?;
        Ok(object.with_hole(key, text))
    }

    pub fn text_as_object(&mut self, value: &Value) -> Node {
        (self.body.text, self.texts) = (value.json.into(), 1);
        Node::TextAsObject
    }

    /// Content that is either a string or an array of blocks.
    pub fn content(&mut self, value: &Value, mut block: impl FnMut(&mut Self, Object) -> Read<Node>) -> Read<Node> {
        if value.is_string() {
            return self.text(value);
        }
        if !value.is_array() {
            return Err(value.malformed("must be a string or an array"));
        }
        value.objects()?.into_iter().map(|object| block(self, object)).collect::<Read<_>>().map(Node::Array)
    }

    pub fn part(&mut self, kind: PartKind, value: &Value) -> Node {
        let (media_type, data) = (media::type_of(self.format).into(), value.json.into());
        self.body.parts.push(Part { kind, media_type, data, token_count: None });
        self.thoughts += usize::from(kind == PartKind::Thinking);
        if kind == PartKind::Thinking {
            Node::Thinking(self.thoughts - 1)
        } else {
            Node::Part(self.body.parts.len() - self.thoughts - 1)
        }
    }

    pub fn has_thinking(&self) -> bool {
        self.thoughts > 0
    }

    /// Returns its position. `at` is for the error, if the message is not the assistant's.
    pub fn call(&mut self, at: &Object, id: String, name: String, arguments: String) -> Read<usize> {
        if self.header.role != Role::Assistant {
            return Err(at.value.malformed("is a tool call, which only the model can make"));
        }
        self.body.calls.push(ToolCall { id, name, arguments });
        Ok(self.body.calls.len() - 1)
    }

    pub fn finish(mut self, root: Node) -> Draft {
        let shape = Shape { format: self.format, root, takes_any_text: self.texts == 1, is_special: self.is_special };
        self.header.shape = Some(Arc::new(shape));
        Draft { header: self.header, body: self.body }
    }
}
