//! What a message costs beyond its text. The figures are at or above OpenAI's published ones.

use crate::{
    session::{Body, Part, PartKind, ToolCall},
    text::{Encoding, Tokens},
};

const MESSAGE: Tokens = Tokens(4);
const NAME: Tokens = Tokens(1);
const CALL: Tokens = Tokens(3);
/// Every prompt ends by opening the assistant's reply.
pub const REPLY: Tokens = Tokens(3);
const IMAGE: Tokens = Tokens(1_600);
const FILE: Tokens = Tokens(3_000);

pub fn message_cost(encoding: Encoding, name: &str, body: &Body) -> Tokens {
    let arguments = body.calls.iter().map(|call| encoding.count(&call.arguments));
    let parts = body.parts.iter().map(|part| of_part(encoding, part));
    of_frame(encoding, name, &body.calls) + encoding.count(&body.text) + arguments.chain(parts).sum()
}

/// A message that has nothing but text.
pub fn of_text(encoding: Encoding, text: &str) -> Tokens {
    MESSAGE + encoding.count(text)
}

/// What stays of a message however much it is shortened.
pub fn of_frame(encoding: Encoding, name: &str, calls: &[ToolCall]) -> Tokens {
    let name = if name.is_empty() { Tokens::ZERO } else { NAME + encoding.count(name) };
    MESSAGE + name + calls.iter().map(|call| CALL + encoding.count(&call.name)).sum()
}

pub fn of_part(encoding: Encoding, part: &Part) -> Tokens {
    part.token_count.map(Tokens).unwrap_or_else(|| match part.kind {
        PartKind::Image => IMAGE,
        PartKind::File => FILE,
        PartKind::Thinking | PartKind::Provider => encoding.count(&String::from_utf8_lossy(&part.data)),
    })
}
