//! Reads a file of OpenAI-style messages into conversations, whichever of the usual layouts it has.

mod json;
mod message;
mod time;

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use blake3::{Hash, Hasher};
use prost::Message as _;

use self::json::{Json, Object};
use crate::formats::without_lone_surrogates;
use crate::pb::{Message, Role};
use crate::prompt::WRITTEN_BY_MEMCAR;

/// The fields by which a loose message names its conversation.
const SESSION_FIELDS: &[&str] = &["session_id", "conversation_id", "thread_id"];
/// Leaves room in a session's id for the suffix that tells two conversations of one name apart.
const MAX_CONVERSATION_ID_BYTES: usize = 240;

/// The messages of one session, each with an id that is the same on every reading.
#[derive(Debug, Default)]
pub struct Conversation {
    /// What the file calls it.
    pub id: Option<String>,
    pub messages: Vec<Message>,
}

/// Checks the whole file, and returns its conversations. None of them is empty.
pub fn parse(text: &str) -> Result<Vec<Conversation>> {
    let mut file = Drafts::default();
    for value in Json::values(&without_lone_surrogates(text.trim_start_matches('\u{feff}'))) {
        file.add(&value?)?;
    }
    let conversations: Vec<_> = file.drafts.into_iter().filter_map(Draft::finish).collect();
    ensure!(!conversations.is_empty(), "the file holds no messages");
    Ok(conversations)
}

/// What a message says, apart from its id and time, which the server may have filled in.
pub fn digest(message: &Message) -> Hash {
    let Message { role, name, content, tool_calls, tool_call_id, parts, .. } = message.clone();
    let said = Message { role, name, content, tool_calls, tool_call_id, parts, ..Message::default() };
    blake3::hash(&said.encode_to_vec())
}

impl Conversation {
    /// For each message, a hash of the conversation up to there. So "yes" said twice has two, and none changes when
    /// the conversation grows.
    pub fn fingerprints(&self) -> impl Iterator<Item = Hash> {
        self.messages.iter().scan(Hasher::new(), |so_far, message| {
            let seconds = message.time.map_or(0, |time| time.seconds);
            Some(so_far.update(digest(message).as_bytes()).update(&seconds.to_le_bytes()).finalize())
        })
    }
}

/// The conversations of a file that is being read.
#[derive(Default)]
struct Drafts {
    drafts: Vec<Draft>,
    /// Which draft takes the loose messages that name each conversation, or none.
    loose: HashMap<String, usize>,
}

impl Drafts {
    fn add(&mut self, value: &Json) -> Result<()> {
        if !value.is_array() {
            return self.add_object(value);
        }
        // An array's loose messages belong together, and not with those of the next array.
        let outer = std::mem::take(&mut self.loose);
        for item in value.items()? {
            if item.is_array() { self.add_list(String::new(), None, &item) } else { self.add_object(&item) }?;
        }
        self.loose = outer;
        Ok(())
    }

    fn add_object(&mut self, value: &Json) -> Result<()> {
        let mut object = value.object()?;
        if object.has("role") {
            let id = object.label(SESSION_FIELDS, MAX_CONVERSATION_ID_BYTES)?;
            let index = *self.loose.entry(id).or_insert_with_key(|id| {
                self.drafts.push(Draft::new(id.clone(), None));
                self.drafts.len() - 1
            });
            self.drafts[index].push(object)
        } else if let Some(messages) = object.take(&["messages"]) {
            let id = object.label(&[SESSION_FIELDS, &["id"]].concat(), MAX_CONVERSATION_ID_BYTES)?;
            self.add_list(id, time::take(&mut object)?, &messages)
        } else {
            Err(value.error("expected a message with a \"role\", or a conversation with \"messages\""))
        }
    }

    fn add_list(&mut self, id: String, time: Option<prost_types::Timestamp>, messages: &Json) -> Result<()> {
        let mut draft = Draft::new(id, time);
        for message in messages.items()? {
            draft.push(message.object()?)?;
        }
        self.drafts.push(draft);
        Ok(())
    }
}

/// A conversation that is being read.
#[derive(Default)]
struct Draft {
    conversation: Conversation,
    /// The last time given, which dates the messages that have none.
    time: Option<prost_types::Timestamp>,
    ids: HashSet<String>,
    /// The ids and tools of the last assistant message's calls that have no result yet.
    unanswered: Vec<(String, String)>,
}

impl Draft {
    fn new(id: String, time: Option<prost_types::Timestamp>) -> Self {
        let conversation = Conversation { id: Some(id).filter(|id| !id.is_empty()), messages: Vec::new() };
        Self { conversation, time, ..Self::default() }
    }

    fn push(&mut self, object: Object) -> Result<()> {
        let whole = object.whole.clone();
        let mut message = message::parse(object)?;
        // The server ignores what memcar itself wrote into a prompt.
        if message.id.starts_with(WRITTEN_BY_MEMCAR) {
            return Ok(());
        }
        if !message.id.is_empty() && !self.ids.insert(message.id.clone()) {
            return Err(whole.error(format!("the id {:?} is used twice in one conversation", message.id)));
        }
        self.time = message.time.or(self.time);
        message.time = self.time;
        self.pair(&mut message);
        self.conversation.messages.push(message);
        Ok(())
    }

    /// Joins results to their calls where the file has no call ids, as with the older `function_call`.
    fn pair(&mut self, message: &mut Message) {
        if message.role() != Role::Tool {
            let position = self.conversation.messages.len();
            for (i, call) in message.tool_calls.iter_mut().enumerate().filter(|(_, call)| call.id.is_empty()) {
                call.id = format!("call_{position}_{i}");
            }
            self.unanswered = message.tool_calls.iter().map(|call| (call.id.clone(), call.name.clone())).collect();
            return;
        }
        let answered = self.unanswered.iter().position(|(id, tool)| match message.tool_call_id.as_str() {
            "" => message.name.is_empty() || message.name == *tool,
            given => given == id,
        });
        if let Some(call) = answered {
            (message.tool_call_id, _) = self.unanswered.remove(call);
        }
    }

    fn finish(self) -> Option<Conversation> {
        let mut conversation = self.conversation;
        let fingerprints: Vec<_> = conversation.fingerprints().collect();
        for (message, fingerprint) in conversation.messages.iter_mut().zip(fingerprints) {
            if message.id.is_empty() {
                message.id = fingerprint.to_hex()[..24].to_owned();
            }
        }
        (!conversation.messages.is_empty()).then_some(conversation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pb::PartKind;

    const HI: &str = r#"{"role":"user","content":"hi"}"#;
    const HELLO: &str = r#"{"role":"assistant","content":"hello"}"#;

    fn messages(text: &str) -> Vec<Message> {
        let [conversation] = parse(text).unwrap().try_into().unwrap();
        conversation.messages
    }

    fn lengths(text: &str) -> Vec<usize> {
        parse(text).unwrap().iter().map(|conversation| conversation.messages.len()).collect()
    }

    #[test]
    fn every_layout_of_one_conversation_reads_the_same() {
        let expected = messages(&format!("[{HI},{HELLO}]"));
        for text in [
            format!("{HI}\n{HELLO}"),
            format!("\u{feff}{HI}\r\n\r\n{HELLO}\r\n"),
            format!(r#"{{"model":"m","messages":[{HI},{HELLO}]}}"#),
            format!(r#"[{{"messages":[{HI},{HELLO}]}}]"#),
            format!(r#"[{{"role":"USER","content":[{{"type":"text","text":"hi"}}],"refusal":null}},{HELLO}]"#),
        ] {
            assert_eq!(messages(&text), expected, "{text}");
        }
    }

    #[test]
    fn conversations_stay_apart() {
        assert_eq!(lengths(&format!("[{HI},{HELLO}]\n[{HI}]")), [2, 1]);
        assert_eq!(lengths(&format!("[[{HI},{HELLO}],[],[{HI}]]")), [2, 1]);
        assert_eq!(lengths(&format!("{{\"messages\":[{HI}]}}\n{{\"messages\":[{HI},{HELLO}]}}")), [1, 2]);
        let line = |session| format!(r#"{{"session_id":{session},"role":"user","content":"hi"}}"#);
        assert_eq!(lengths(&[line(1), line(2), line(1)].join("\n")), [2, 1]);
    }

    #[test]
    fn ids_differ_for_repeats_and_survive_growth() {
        let (short, long) = (messages(HI), messages(&format!("{HI}\n{HI}")));
        assert_eq!(short[0].id, long[0].id);
        assert_ne!(long[0].id, long[1].id);
    }

    #[test]
    fn a_function_result_is_joined_to_its_call_and_numbers_stay_exact() {
        let [call, result] = messages(
            r#"{"role":"assistant","content":null,"function_call":{"name":"f","arguments":{"v": 1.10, "s": "a \" b"}}}
               {"role":"function","name":"f","content":[{"type":"file", "id": 90071992547409931234}]}"#,
        )
        .try_into()
        .unwrap();
        assert_eq!(call.tool_calls[0].arguments, r#"{"v":1.10,"s":"a \" b"}"#);
        assert_eq!(result.tool_call_id, call.tool_calls[0].id);
        assert_eq!(result.content, r#"[{"type":"file","id":90071992547409931234}]"#);
    }

    #[test]
    fn a_text_that_was_cut_inside_an_emoji_is_read() {
        assert_eq!(messages(r#"{"role":"user","content":"hi \ud83d"}"#)[0].content, "hi \u{fffd}");
    }

    #[test]
    fn images_and_unknown_fields_become_parts() {
        let image = r#"{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}"#;
        let message = messages(&format!(r#"{{"role":"user","content":["look",{image}],"mood":"calm"}}"#)).remove(0);
        let parts: Vec<_> = message.parts.iter().map(|part| (part.kind(), part.data.as_slice())).collect();
        assert_eq!(message.content, "look");
        assert_eq!(parts, [(PartKind::Image, image.as_bytes()), (PartKind::Provider, br#"{"mood":"calm"}"#)]);
    }

    #[test]
    fn a_message_without_a_time_takes_the_last_one_given() {
        let later = r#"{"role":"user","content":"back","timestamp":1716508900}"#;
        let dated = messages(&format!(r#"{{"created":1716508800,"messages":[{HI},{later},{HELLO}]}}"#));
        let seconds: Vec<_> = dated.iter().map(|message| message.time.unwrap().seconds).collect();
        assert_eq!(seconds, [1_716_508_800, 1_716_508_900, 1_716_508_900]);
    }

    #[test]
    fn errors_name_the_line_and_the_field() {
        for (text, expected) in [
            (format!("{{\"messages\":[\n{HI},\n{{\"role\":\"robot\"}}]}}"), "line 3, messages[1].role: expected"),
            (format!("{HI}\n{{\"role\":\"user\",\"content\":\"\",\"time\":\"1/2/24\"}}"), "line 2, time: expected"),
            (format!("{HI}\n{{\"role\":\"user\",\"body\":\"hi\"}}"), "line 2: the field \"content\" is missing"),
            (format!("{HI}\n{{\"role\" \"user\"}}"), "at line 2"),
            (r#"{"id":1,"role":"user","content":"a"}"#.repeat(2), "the id \"1\" is used twice"),
            ("[]".to_owned(), "no messages"),
        ] {
            let error = parse(&text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
