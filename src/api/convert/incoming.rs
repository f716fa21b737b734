//! The messages of a request, in whichever form, and where in the session they go.

use itertools::Itertools;
use jiff::Timestamp;

use super::message;
use crate::{
    api::{call::weighty, field::Invalid},
    formats::{Input, Malformed, Surround},
    memory::Continue,
    pb,
    session::{Draft, Format, Role},
};

/// As much JSON as takes the same time as checking one message.
const MESSAGE_BYTES: usize = 64;
const FORMATS: [(Format, pb::Format); 4] = [
    (Format::OpenAiChat, pb::Format::OpenaiChat),
    (Format::OpenAiResponses, pb::Format::OpenaiResponses),
    (Format::Anthropic, pb::Format::Anthropic),
    (Format::Gemini, pb::Format::Gemini),
];

/// The fields that AppendMessages and BuildPrompt share.
pub struct Wire {
    pub messages: Vec<pb::Message>,
    pub provider_messages: Option<pb::ProviderMessages>,
    pub whole_history: bool,
    pub after_message_id: String,
    pub from_start: bool,
}

pub struct Incoming {
    pub from: Continue,
    pub messages: Vec<Draft>,
    /// The system text that came with them.
    pub system: String,
    pub provider: Option<(Format, Surround)>,
}

pub fn format(field: &str, wire: i32) -> Result<Option<Format>, Invalid> {
    super::from_wire(&FORMATS, field, wire)
}

impl Wire {
    pub fn read(self, now: Timestamp) -> Result<Incoming, Invalid> {
        let bytes = self.provider_messages.as_ref().map_or(self.messages.len() * MESSAGE_BYTES, |it| it.json.len());
        weighty(bytes, || self.convert(now))
    }

    fn convert(self, now: Timestamp) -> Result<Incoming, Invalid> {
        let mut from = match (self.after_message_id.is_empty(), self.from_start, self.whole_history) {
            (true, false, false) => Continue::FromHead,
            (true, true, false) => Continue::FromStart,
            (false, false, false) => Continue::After(self.after_message_id),
            (true, false, true) => Continue::Aligned(None),
            (.., false) => return Err(Invalid::new("from_start", "cannot be set together with after_message_id")),
            (.., true) => {
                return Err(Invalid::new(
                    "whole_history",
                    "cannot be set together with after_message_id or from_start",
                ));
            }
        };
        let mut messages = message::drafts(self.messages, now)?;
        let Some(pb::ProviderMessages { format: named, json, interrupted }) = self.provider_messages else {
            let is_system =
                |it: &&Draft| self.whole_history && it.header.role == Role::System && !it.header.is_notification;
            let leading = messages.iter().take_while(is_system).count();
            let system = messages.drain(..leading).map(|draft| draft.body.text).join("\n\n");
            return Ok(Incoming { from, messages, system, provider: None });
        };
        if !messages.is_empty() {
            return Err(Invalid::new("provider_messages", "cannot be set together with messages"));
        }
        let field = "provider_messages.format";
        let format = format(field, named)?.ok_or_else(|| Invalid::new(field, "is required"))?;
        let (input, surround) = Input::split(format, json, self.whole_history, now, interrupted)?;
        if self.whole_history {
            from = Continue::Aligned(Some(input));
        } else {
            messages = input.read(0)?;
        }
        Ok(Incoming { from, messages, system: surround.system.clone(), provider: Some((format, surround)) })
    }
}

impl From<Malformed> for Invalid {
    fn from(Malformed { path, problem }: Malformed) -> Self {
        Self::new(&path, problem)
    }
}
