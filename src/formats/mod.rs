//! How does each provider spell it? Messages in, and prompts out, as JSON.
//!
//! A message is read into the same header and body as any other, and a `Shape` that remembers the rest. In its own
//! format it is written by filling that shape. In any other, it is written plainly from its body.

mod anthropic;
mod breakpoints;
mod chat;
mod fill;
mod gemini;
mod input;
mod json;
mod media;
mod reading;
mod responses;
mod sheet;
mod surrogates;
mod surround;
mod turns;

use std::borrow::Cow;

pub use input::Input;
pub use media::is_other_media;
pub use reading::Malformed;
pub use surrogates::without_lone_surrogates;
pub use surround::Surround;

use self::json::Json;
use crate::{
    prompt::{Kind, Prompt, Shown},
    session::{Format, Role},
    text::{Digest, Tokens},
};

/// The longest call id that every provider takes.
const ID_BYTES: usize = 40;
const NAME_BYTES: usize = 64;
/// The length of the digest that ends a respelled word.
const DIGEST_BYTES: usize = 16;

impl Format {
    /// What making a prompt valid may add to it: a first or last turn of the user's, and the markers of a closed loop.
    pub fn framing(self) -> Tokens {
        if self.is_openai() { Tokens::ZERO } else { Tokens(80) }
    }

    pub fn is_openai(self) -> bool {
        matches!(self, Self::OpenAiChat | Self::OpenAiResponses)
    }

    /// The field of a request that holds its messages.
    fn messages_key(self) -> &'static str {
        match self {
            Self::OpenAiChat | Self::Anthropic => "messages",
            Self::OpenAiResponses => "input",
            Self::Gemini => "contents",
        }
    }

    /// The field of a request that holds its system text, if that stands apart.
    fn system_key(self) -> Option<&'static str> {
        match self {
            Self::OpenAiChat => None,
            Self::OpenAiResponses => Some("instructions"),
            Self::Anthropic => Some("system"),
            Self::Gemini => Some("systemInstruction"),
        }
    }

    /// The body of a request. What the caller sent around its messages comes back, if that was in this format.
    pub fn write(self, prompt: &Prompt, surround: Option<&Surround>) -> String {
        let surround = surround.filter(|surround| surround.format == self);
        let fields = surround.iter().flat_map(|it| &it.fields).map(|(key, json)| (key.into(), Json::raw(json)));
        let mut body = Json::Object(fields.collect());
        let (system, messages) = match prompt.messages.split_first() {
            Some((first, rest)) if first.kind == Kind::System => (Some(first), rest),
            _ => (None, &prompt.messages[..]),
        };
        let system = system.filter(|_| surround.is_none_or(|it| it.system.is_empty()));
        let mut items = Vec::from_iter(surround.iter().flat_map(|it| &it.leading).map(|json| Json::raw(json)));
        match self {
            Self::OpenAiChat => items.extend(chat::write(system.into_iter().chain(messages))),
            Self::OpenAiResponses => items.extend(responses::write(system, messages)),
            Self::Anthropic => items = anthropic::write(&mut body, system, messages, prompt),
            Self::Gemini => items = gemini::write(&mut body, system, messages),
        }
        body.set(self.messages_key(), Json::Array(items));
        body.to_string()
    }
}

/// An id or a name as every provider accepts it. One that has to change stays apart from all others.
fn plain_word(word: &str, most_bytes: usize) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !word.is_empty() && word.len() <= most_bytes && word.chars().all(is_plain) {
        return word.into();
    }
    let kept: String = word.chars().filter(|&c| is_plain(c)).take(most_bytes - 1 - DIGEST_BYTES).collect();
    format!("{kept}_{}", Digest::of([word]).short()).into()
}

/// Whether a prompt would have shown `word` as `spelled`.
pub fn is_respelling(spelled: &str, word: &str) -> bool {
    spelled
        .rsplit_once('_')
        .is_some_and(|(_, end)| end.len() == DIGEST_BYTES && end == Digest::of([word]).short().to_string())
}

/// The text, behind its speaker where a format has no field for that.
fn attributed(shown: &Shown) -> Cow<'_, str> {
    let is_named = !shown.name.is_empty() && shown.role != Role::Tool && !shown.body.text.is_empty();
    if is_named { format!("{}: {}", shown.name, shown.body.text).into() } else { shown.body.text.as_str().into() }
}
