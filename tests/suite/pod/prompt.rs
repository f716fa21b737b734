//! What must hold for every prompt, judged without any of memcar's own code.

use std::{collections::HashSet, fmt, ops::Deref};

use memcar::pb::*;

/// A response of BuildPrompt that has been found valid and within budget.
#[derive(Clone, PartialEq)]
pub struct Prompt(BuildPromptResponse);

impl Prompt {
    pub fn checked(request: &BuildPromptRequest, response: BuildPromptResponse) -> Self {
        let prompt = Self(response);
        prompt.assert_valid();
        prompt.assert_fits(request);
        if !request.system.is_empty() {
            assert_eq!((prompt.messages[0].role(), &prompt.messages[0].content), (Role::System, &request.system));
        }
        prompt
    }

    fn assert_valid(&self) {
        assert_eq!(self.origins.len(), self.messages.len(), "{self:?}");
        let (mut used, mut open) = (HashSet::new(), HashSet::new());
        for (message, origin) in self.entries() {
            assert!(message.role() != Role::Unspecified && origin.kind() != OriginKind::Unspecified, "{self:?}");
            if message.role() == Role::Tool {
                assert!(open.remove(&message.tool_call_id), "a result answers no open call: {self:?}");
                continue;
            }
            assert!(open.is_empty(), "calls {open:?} are parted from their results: {self:?}");
            for call in &message.tool_calls {
                assert!(!call.id.is_empty() && used.insert(&call.id), "a call id is empty or reused: {self:?}");
                open.insert(&call.id);
            }
        }
        assert!(open.is_empty(), "calls {open:?} have no results: {self:?}");
    }

    fn assert_fits(&self, request: &BuildPromptRequest) {
        let encoding = match (request.encoding(), request.model.as_str()) {
            (Encoding::Unspecified, "gpt-4") => Encoding::Cl100kBase,
            (encoding, _) => encoding,
        };
        let tools: u32 = request.tools.iter().map(|tool| tokens(encoding, tool)).sum();
        let messages: u32 = self.messages.iter().map(|message| message_tokens(encoding, message)).sum();
        let counted = REPLY_TOKENS + tools + messages;
        assert!(counted <= self.token_count, "it holds {counted} tokens: {self:?}");
        assert!(self.token_count <= self.budget, "over budget: {self:?}");
        if request.max_prompt_tokens > 0 {
            assert!(self.budget <= request.max_prompt_tokens, "over {}: {self:?}", request.max_prompt_tokens);
        }
    }

    /// Either this continues the epoch of `earlier`, the session's last prompt, or it says why not.
    #[track_caller]
    pub fn assert_follows(&self, earlier: &Self) {
        if self.epoch_cause() == EpochCause::Unspecified {
            self.assert_extends(earlier);
        } else {
            assert!(self.epoch > earlier.epoch, "{earlier:?} then {self:?}");
            let stable = self.stable_message_count as usize;
            assert!(self.sent().starts_with(&earlier.sent()[..stable]), "not stable: {earlier:?} then {self:?}");
        }
    }

    #[track_caller]
    pub fn assert_extends(&self, earlier: &Self) {
        let continues = self.epoch == earlier.epoch && self.epoch_cause() == EpochCause::Unspecified;
        assert!(continues && self.sent().starts_with(&earlier.sent()), "not extended: {earlier:?} then {self:?}");
        assert_eq!(self.stable_message_count as usize, earlier.messages.len(), "{earlier:?} then {self:?}");
    }

    /// The messages with only the fields that reach a model.
    pub fn sent(&self) -> Vec<Message> {
        self.messages.iter().map(as_sent).collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Message, &Origin)> {
        self.messages.iter().zip(&self.origins)
    }

    pub fn all(&self, kind: OriginKind) -> Vec<(&Message, &Origin)> {
        self.entries().filter(|(_, origin)| origin.kind() == kind).collect()
    }

    #[track_caller]
    pub fn only(&self, kind: OriginKind) -> (&Message, &Origin) {
        let all = self.all(kind);
        assert_eq!(all.len(), 1, "expected one {kind:?}: {self:?}");
        all[0]
    }

    pub fn shows(&self, text: &str) -> bool {
        self.messages.iter().any(|message| message.content.contains(text))
    }

    pub fn shows_as(&self, kind: OriginKind, text: &str) -> bool {
        self.all(kind).iter().any(|(message, _)| message.content.contains(text))
    }

    /// The text of all its notes.
    pub fn notes(&self) -> String {
        self.all(OriginKind::Note).iter().map(|(message, _)| message.content.as_str()).collect()
    }

    pub fn parts(&self, kind: PartKind) -> impl Iterator<Item = &Part> {
        self.messages.iter().flat_map(|message| &message.parts).filter(move |part| part.kind() == kind)
    }
}

impl Deref for Prompt {
    type Target = BuildPromptResponse;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// One line a message, so that a failure can be read.
impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "\nepoch {} ({:?}), {} of {} tokens",
            self.epoch,
            self.epoch_cause(),
            self.token_count,
            self.budget
        )?;
        for (message, origin) in self.entries() {
            let shown = if origin.kind() == OriginKind::Verbatim { 80 } else { 600 };
            let text: String = message.content.chars().take(shown).collect();
            let calls: Vec<_> = message.tool_calls.iter().map(|call| &call.id).collect();
            write!(f, "  {:?} {:?} {}, {} tokens, ", origin.kind(), message.role(), message.id, origin.token_count)?;
            writeln!(f, "calls {calls:?}, answers {:?}: {text:?}", message.tool_call_id)?;
        }
        Ok(())
    }
}

pub fn as_sent(message: &Message) -> Message {
    let Message { role, name, content, tool_calls, tool_call_id, parts, .. } = message.clone();
    Message { role, name, content, tool_calls, tool_call_id, parts, ..Default::default() }
}

/// The handle that a model would read from a marker.
#[track_caller]
pub fn handle_in(shown: &str) -> &str {
    let marker = regex::Regex::new(r"intact.*?handle ([^\]\s]+)").unwrap().captures(shown);
    marker.and_then(|marker| marker.get(1)).unwrap_or_else(|| panic!("no marker in {shown:?}")).as_str()
}

/// What primes the model's reply.
pub const REPLY_TOKENS: u32 = 3;

pub fn tokens(encoding: Encoding, text: &str) -> u32 {
    let tokenizer = match encoding {
        Encoding::Cl100kBase => tiktoken_rs::cl100k_base_singleton(),
        Encoding::O200kBase | Encoding::Unspecified => tiktoken_rs::o200k_base_singleton(),
    };
    tokenizer.count_ordinary(text) as u32
}

/// The cost that the API reference states.
pub fn message_tokens(encoding: Encoding, message: &Message) -> u32 {
    let count = |text: &str| tokens(encoding, text);
    let calls: u32 = message.tool_calls.iter().map(|call| 3 + count(&call.name) + count(&call.arguments)).sum();
    let parts = message.parts.iter().map(|part| match (part.token_count, part.kind()) {
        (Some(stated), _) => stated,
        (None, PartKind::Image) => 1_600,
        (None, PartKind::File) => 3_000,
        (None, _) => count(&String::from_utf8_lossy(&part.data)),
    });
    let name = if message.name.is_empty() { 0 } else { 1 + count(&message.name) };
    4 + count(&message.content) + name + calls + parts.sum::<u32>()
}
