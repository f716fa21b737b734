//! The chat side of the mock endpoint, and a conversation whose turns can be told apart in what it is asked.

use std::sync::{Arc, LazyLock};

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
};
use itertools::Itertools;
use memcar::pb::Message;
use serde_json::{Value, json};

use super::{
    assistant,
    endpoint::{MockEndpoint, Shared},
    user,
};

/// Opens each sentence of a faithful summary, and stands in no message.
pub const GIST: &str = "They strolled along";

/// A request for a summary or for facts.
#[derive(Clone, Debug)]
pub struct Asked {
    pub task: String,
    pub record: String,
    pub body: Value,
}

type Writer = fn(&Asked) -> Result<String, StatusCode>;

#[derive(Default)]
pub(super) struct Desk {
    writer: Option<Writer>,
    asked: Vec<Asked>,
    open: usize,
    most_open: usize,
}

impl MockEndpoint {
    /// In place of [`faithful`] summaries.
    pub fn write_with(&self, writer: Writer) {
        self.shared.chat.lock().writer = Some(writer);
    }

    /// Every request for a summary so far, answered or not.
    pub fn asked(&self) -> Vec<Asked> {
        self.shared.chat.lock().asked.clone()
    }

    /// The most chat requests that it has held at one time.
    pub fn most_at_once(&self) -> usize {
        self.shared.chat.lock().most_open
    }
}

impl Asked {
    pub fn is_merge(&self) -> bool {
        self.record.contains(GIST)
    }

    pub fn lanes(&self) -> Vec<String> {
        static LANE: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new("Lane[a-z]+").unwrap());
        LANE.find_iter(&self.record).map(|lane| lane.as_str().to_owned()).unique().collect()
    }
}

/// One sentence a turn, which is more than there is room for.
pub fn faithful(asked: &Asked) -> String {
    asked.lanes().iter().map(|lane| format!("{GIST} {lane}, past the hedges.")).join(" ")
}

/// A reply and a user message, about 45 tokens. It holds no number, and names a lane that no other turn does.
pub fn stroll(turn: usize) -> [Message; 2] {
    let lane: String = turn.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
    [
        assistant("That sounds pleasant, and hedges do tend to come and go with the seasons."),
        user(&format!("I strolled along Lane{lane}, where there seemed to be rather more hedges than usual.")),
    ]
}

pub(super) async fn completions(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
    body: String,
) -> (StatusCode, String) {
    let body: Value = serde_json::from_str(&body).unwrap();
    let [task, record] = [0, 1].map(|at| body["messages"][at]["content"].as_str().unwrap().to_owned());
    let asked = Asked { task, record, body };
    {
        let mut desk = shared.chat.lock();
        // The others only try whether the endpoint works.
        desk.asked
            .extend((asked.record.contains("<record>") || asked.record.contains("<messages>")).then(|| asked.clone()));
        desk.open += 1;
        desk.most_open = desk.most_open.max(desk.open);
    }
    let fault = shared.fault(&headers).await;
    let mut desk = shared.chat.lock();
    desk.open -= 1;
    fault.unwrap_or_else(|| match desk.writer.map_or_else(|| Ok(faithful(&asked)), |write| write(&asked)) {
        Ok(content) => {
            let choice = json!({ "message": { "role": "assistant", "content": content }, "finish_reason": "stop" });
            (StatusCode::OK, json!({ "choices": [choice] }).to_string())
        }
        // As some servers do, it quotes what it refuses.
        Err(status) => (status, asked.record),
    })
}
