//! Times each row of `rpcs.toml` on one user.

use std::{collections::HashMap, time::Duration};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{
    caller::{Answer, Caller, Way},
    server::Server,
    timing::Timing,
};
use crate::cli::eval::dialogues::small_talk;

const ROWS: &str = include_str!("rpcs.toml");
const SESSION_MESSAGES: usize = 500;
/// More than a row has calls, so that no cache knows the next one.
const QUESTIONS: usize = 2_000;
const LOG_LINES: usize = 1_000;

#[derive(Deserialize)]
struct Rows {
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    /// What tells it from other rows of its RPC.
    case: Option<String>,
    #[serde(flatten)]
    timed: Step,
    #[serde(default)]
    before: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    rpc: String,
    #[serde(default)]
    request: serde_json::Map<String, Value>,
}

#[derive(Clone)]
pub struct Person {
    id: String,
    language: String,
    questions: std::sync::Arc<[String]>,
}

impl Person {
    pub fn new(id: &str, language: &str) -> anyhow::Result<Self> {
        let questions =
            small_talk(language, "questions", QUESTIONS)?.into_iter().map(|[question, _]| question).collect();
        Ok(Self { id: id.into(), language: language.into(), questions })
    }

    pub fn named(&self, id: String) -> Self {
        Self { id, ..self.clone() }
    }

    pub fn question(&self, number: u32) -> &str {
        &self.questions[number as usize % self.questions.len()]
    }

    pub fn scope(&self, session: &str) -> Value {
        json!({ "user_id": self.id, "session_id": session })
    }

    /// Stores so many messages, of which the newest are in the session `past0`, and waits until they are indexed.
    pub async fn fill(&self, caller: &Caller, messages: u32) -> anyhow::Result<()> {
        let texts = small_talk(&self.language, &self.id, messages as usize / 2)?.concat();
        for (number, texts) in texts.chunks(SESSION_MESSAGES).enumerate().rev() {
            let roles = ["ROLE_USER", "ROLE_ASSISTANT"].into_iter().cycle();
            let messages = roles
                .zip(texts)
                .enumerate()
                .map(|(at, (role, text))| json!({ "id": format!("m{at}"), "role": role, "content": text }));
            caller
                .grpc(
                    "AppendMessages",
                    json!({ "scope": self.scope(&format!("past{number}")), "messages": messages.collect_vec() }),
                )
                .await?;
        }
        self.settle(caller).await
    }

    async fn settle(&self, caller: &Caller) -> anyhow::Result<()> {
        caller.grpc("WaitUntilIdle", json!({ "scope": self.scope("") })).await.map(drop)
    }

    pub async fn append(&self, caller: &Caller, number: u32) -> anyhow::Result<Duration> {
        let message = json!({ "role": "ROLE_USER", "content": self.question(number) });
        Ok(caller.grpc("AppendMessages", json!({ "scope": self.scope("writing"), "messages": [message] })).await?.took)
    }

    /// A prompt that recalls, and stores nothing.
    pub async fn preview(&self, caller: &Caller, number: u32) -> anyhow::Result<Duration> {
        let message = json!({ "role": "ROLE_USER", "content": self.question(number) });
        let request =
            json!({ "scope": self.scope("new"), "messages": [message], "max_prompt_tokens": 4000, "preview": true });
        Ok(caller.grpc("BuildPrompt", request).await?.took)
    }
}

pub fn log(lines: usize, seed: u32) -> String {
    let line = |at: usize| {
        format!(
            "2025-03-01T10:{:02}:{:02}Z INFO worker-{} finished job {seed}-{at} in {} ms\n",
            at / 60 % 60,
            at % 60,
            at % 7,
            at * 37 % 900
        )
    };
    (0..lines).map(line).collect()
}

pub async fn measure(
    server: &mut Server,
    person: &Person,
    only: &[String],
    calls: u32,
    health: f64,
) -> anyhow::Result<()> {
    let is_wanted = |name: &str| only.is_empty() || only.iter().any(|start| name.starts_with(start));
    if is_wanted("BuildPrompt") {
        server.restart().await?;
        // The first request of a process also pays for its tables.
        person.named("other".into()).preview(&server.caller, 0).await?;
        Timing::in_turn(vec![person.preview(&server.caller, 0).await?])
            .print("BuildPrompt, the first for this user, gRPC", health)?;
    }
    let (caller, mut number) = (&server.caller, 0);
    for row in toml::from_str::<Rows>(ROWS)?.rows {
        let name = [&row.timed.rpc].into_iter().chain(&row.case).join(", ");
        let method = caller.method(&row.timed.rpc)?;
        let is_unary = !method.is_client_streaming() && !method.is_server_streaming();
        for way in Way::iter().filter(|&way| is_wanted(&name) && (is_unary || way == Way::Grpc)) {
            person.settle(caller).await?;
            let call = async |_| {
                number += 1;
                row.run(caller, way, person, number).await
            };
            Timing::of(calls, call).await?.print(&format!("{name}, {way}"), health)?;
        }
    }
    Ok(())
}

impl Row {
    async fn run(&self, caller: &Caller, way: Way, person: &Person, number: u32) -> anyhow::Result<Duration> {
        let known = [("user", &*person.id), ("question", person.question(number)), ("n", &number.to_string())];
        let mut words: HashMap<_, _> =
            known.into_iter().map(|(name, word)| (name.to_owned(), word.to_owned())).collect();
        let (mut pieces, mut took) = (Vec::<Value>::new(), Duration::ZERO);
        for (step, way) in self.before.iter().map(|step| (step, Way::Grpc)).chain([(&self.timed, way)]) {
            let request = step.filled(&words, number);
            let requests = if caller.method(&step.rpc)?.is_client_streaming() {
                import(&pieces, &request["scope"])
            } else {
                vec![request]
            };
            Answer { took, responses: pieces } = caller.call(way, &step.rpc, requests).await?;
            let fields = pieces.iter().take(1).filter_map(Value::as_object).flatten();
            words.extend(fields.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))));
        }
        Ok(took)
    }
}

/// The requests that load an export as the user of `scope`.
pub fn import(export: &[Value], scope: &Value) -> Vec<Value> {
    export.iter().map(|piece| json!({ "scope": scope, "data": piece["data"] })).collect()
}

impl Step {
    fn filled(&self, words: &HashMap<String, String>, number: u32) -> Value {
        let mut request = Value::Object(self.request.clone());
        let mut open = vec![&mut request];
        while let Some(value) = open.pop() {
            match value {
                Value::Object(fields) => open.extend(fields.values_mut()),
                Value::Array(items) => open.extend(items),
                Value::String(text) if text == "{log}" => *text = log(LOG_LINES, number),
                Value::String(text) => {
                    words.iter().for_each(|(name, word)| *text = text.replace(&format!("{{{name}}}"), word))
                }
                _ => {}
            }
        }
        request
    }
}
