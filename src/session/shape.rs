//! How a provider spelled a message: its JSON, with holes where the body's text, calls and parts stood. Filling the
//! holes gives the original back, unknown fields included. Part of the stored format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumIter)]
pub enum Format {
    OpenAiChat,
    OpenAiResponses,
    Anthropic,
    Gemini,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Shape {
    pub format: Format,
    pub root: Node,
    /// Whether one hole takes all the text, so that a shortened text fits too.
    pub takes_any_text: bool,
    /// Whether it calls, or answers, a kind of tool that only its own provider has.
    pub is_special: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Node {
    Json(String),
    Object(Vec<(String, Node)>),
    Array(Vec<Node>),
    /// These bytes of the text, as a string.
    Text(Range<usize>),
    /// The text, which is a JSON object.
    TextAsObject,
    /// Of the call at this position.
    CallId(usize),
    Arguments(usize),
    ArgumentsAsObject(usize),
    /// The id of the call that the message answers.
    AnsweredId,
    /// By its position among the parts that are thinking.
    Thinking(usize),
    /// By its position among the other parts.
    Part(usize),
    /// JSON that a provider accepts only beside the message's thinking.
    WithThinking(String),
}

impl Node {
    /// Roughly what it keeps in memory.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Json(json) | Self::WithThinking(json) => json.len(),
                Self::Object(fields) => {
                    fields.iter().map(|(key, node)| size_of::<String>() + key.len() + node.bytes()).sum()
                }
                Self::Array(items) => items.iter().map(Self::bytes).sum(),
                _ => 0,
            }
    }
}
