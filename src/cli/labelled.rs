//! Labelled sets: conversations, and questions that name the messages which answer them.
//!
//! A file has one conversation on each line. Other fields than these are ignored, and `?` marks the optional ones:
//!
//! ```text
//! {"id", "sessions": [{"id", "time", "messages": [{"id", "role", "name"?, "text"}]}],
//!  "questions": [{"text", "category"?, "evidence": [message ids], "time"?}]}
//! ```

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use prost::Message as _;

use super::client::{Client, answer, batches};
use super::json_lines::{self, Field};
use crate::api::time::to_wire;
use crate::pb::{AppendMessagesRequest, Message, Role, Scope, WaitUntilIdleRequest};

/// Keeps labelled conversations apart from a server's real users.
pub const TENANT: &str = "memcar-eval";
const NO_CATEGORY: &str = "uncategorised";

pub struct Conversation {
    pub id: String,
    pub sessions: Vec<Session>,
    pub questions: Vec<Question>,
}

pub struct Session {
    pub id: String,
    pub time: Timestamp,
    /// Their ids are unique in the conversation.
    pub messages: Vec<Message>,
}

pub struct Question {
    pub text: String,
    pub category: String,
    /// The ids of the messages that answer it; at least one.
    pub evidence: Vec<String>,
    /// When it is asked: by default, at the time of the last session.
    pub time: Timestamp,
}

impl Conversation {
    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.sessions.iter().flat_map(|session| &session.messages)
    }

    /// Changes with anything that is stored, and not with the questions.
    fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for session in &self.sessions {
            for message in &session.messages {
                hasher.update(&session.id.encode_length_delimited_to_vec());
                hasher.update(&message.encode_length_delimited_to_vec());
            }
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }
}

pub fn read(path: &Path) -> anyhow::Result<Vec<Conversation>> {
    json_lines::read(path, parse)
}

/// Stores a conversation as a user of its own, unless it is there already, and waits for the background work.
/// Returns that user's scope, with no session.
pub async fn store(client: &mut Client, conversation: &Conversation) -> anyhow::Result<Scope> {
    let user = Scope { tenant: TENANT.into(), user_id: conversation.fingerprint(), session_id: String::new() };
    for session in &conversation.sessions {
        let scope = Some(Scope { session_id: session.id.clone(), ..user.clone() });
        for batch in batches(&session.messages, Message::encoded_len) {
            let request =
                AppendMessagesRequest { scope: scope.clone(), messages: batch.to_vec(), ..Default::default() };
            answer(client.append_messages(request).await)
                .with_context(|| format!("cannot store session {:?}", session.id))?;
        }
    }
    answer(client.wait_until_idle(WaitUntilIdleRequest { scope: Some(user.clone()) }).await)?;
    Ok(user)
}

fn parse(text: &str) -> anyhow::Result<Vec<Conversation>> {
    let conversations = json_lines::records(text, conversation)?;
    ensure!(conversations.iter().any(|conversation| !conversation.questions.is_empty()), "it holds no questions");
    Ok(conversations)
}

pub fn conversation(root: Field) -> anyhow::Result<Conversation> {
    let mut ids = HashSet::new();
    let sessions = root.get("sessions").each(|field| session(field, &mut ids))?;
    let last = sessions.last().context("sessions is empty")?.time;
    let questions =
        root.get("questions").optional(|list| list.each(|field| question(field, &ids, last)))?.unwrap_or_default();
    Ok(Conversation { id: root.get("id").text()?, sessions, questions })
}

fn session(field: Field, ids: &mut HashSet<String>) -> anyhow::Result<Session> {
    let time = field.get("time").time()?;
    let messages = messages(&field, time, ids)?;
    Ok(Session { id: field.get("id").text()?, time, messages })
}

/// The `messages` of a record. Their ids join `ids`, and must be new there.
pub fn messages(record: &Field, time: Timestamp, ids: &mut HashSet<String>) -> anyhow::Result<Vec<Message>> {
    record.get("messages").each(|field| {
        let message = message(&field, time)?;
        ensure!(ids.insert(message.id.clone()), "{}.id is used twice in the conversation", field.path);
        Ok(message)
    })
}

fn message(field: &Field, time: Timestamp) -> anyhow::Result<Message> {
    let role = match field.get("role").text()?.as_str() {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        "system" => Role::System,
        "tool" => Role::Tool,
        _ => bail!("{}.role must be user, assistant, system or tool", field.path),
    };
    Ok(Message {
        id: field.get("id").text()?,
        role: role.into(),
        name: field.get("name").optional(Field::text)?.unwrap_or_default(),
        content: field.get("text").text()?,
        time: Some(to_wire(time)),
        ..Message::default()
    })
}

fn question(field: Field, ids: &HashSet<String>, default_time: Timestamp) -> anyhow::Result<Question> {
    let evidence = field.get("evidence").each(|field| {
        let id = field.text()?;
        ensure!(ids.contains(&id), "{} is {id:?}, which is no message of the conversation", field.path);
        Ok(id)
    })?;
    ensure!(!evidence.is_empty(), "{}.evidence is empty", field.path);
    Ok(Question {
        text: field.get("text").text()?,
        category: field.get("category").optional(Field::text)?.unwrap_or_else(|| NO_CATEGORY.into()),
        evidence,
        time: field.get("time").optional(Field::time)?.unwrap_or(default_time),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = concat!(
        r#"{"id":"c","sessions":[{"id":"s","time":"2024-05-08T08:00:00+08:00","messages":["#,
        r#"{"id":"m1","role":"user","text":"I keep bees."},{"id":"m2","role":"assistant","text":"Good."}]}],"#,
        r#""questions":[{"text":"What do I keep?","evidence":["m1"]}]}"#
    );

    #[test]
    fn a_file_saved_on_windows_is_read() {
        let read = parse(&format!("\u{feff}{LINE}\r\n\r\n{LINE}\r\n")).unwrap();
        assert_eq!(read.len(), 2);
        assert_eq!(read[0].questions[0].time.to_string(), "2024-05-08T00:00:00Z");
    }

    #[test]
    fn an_error_names_its_line_and_field() {
        for (right, wrong, error) in [
            (r#"["m1"]"#, r#"["m1","m9"]"#, r#"questions[0].evidence[1] is "m9""#),
            (r#"["m1"]"#, "[]", "questions[0].evidence is empty"),
            (r#""m2""#, r#""m1""#, "sessions[0].messages[1].id is used twice"),
            ("assistant", "bot", "sessions[0].messages[1].role must be"),
            (r#""text":"Good.""#, r#""content":"Good.""#, "sessions[0].messages[1].text is missing"),
            ("+08:00", "", "sessions[0].time must be a time"),
            ("]}]}", "]}]", "the JSON is broken"),
        ] {
            let text = format!("{LINE}\n\n{}", LINE.replace(right, wrong));
            let found = format!("{:#}", parse(&text).err().unwrap());
            assert!(found.starts_with(&format!("line 3: {error}")), "{found}");
        }
    }

    #[test]
    fn the_user_changes_with_what_is_stored_and_nothing_else() {
        let user = |from, to| parse(&LINE.replace(from, to)).unwrap()[0].fingerprint();
        assert_eq!(user("What", "Which"), user("What", "What"));
        assert_ne!(user("bees", "hens"), user("What", "What"));
        assert_ne!(user("05-08", "05-09"), user("What", "What"));
    }
}
