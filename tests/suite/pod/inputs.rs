//! Short ways to write messages, and filler that no test asks about.

use itertools::Itertools;
use memcar::pb::{Message, Part, PartKind, Role, ToolCall};
use prost_types::Timestamp;

pub fn system(text: &str) -> Message {
    message(Role::System, text)
}

pub fn user(text: &str) -> Message {
    message(Role::User, text)
}

pub fn assistant(text: &str) -> Message {
    message(Role::Assistant, text)
}

/// An assistant message that makes these calls in parallel.
pub fn calls(ids: &[&str]) -> Message {
    let call = |id: &&str| ToolCall { id: (*id).into(), name: "shell".into(), arguments: r#"{"run":"make"}"#.into() };
    Message { tool_calls: ids.iter().map(call).collect(), ..assistant("") }
}

pub fn result(call_id: &str, text: &str) -> Message {
    Message { tool_call_id: call_id.into(), ..message(Role::Tool, text) }
}

fn message(role: Role, text: &str) -> Message {
    Message { role: role.into(), content: text.into(), ..Default::default() }
}

pub trait MessageExt {
    fn id(self, id: &str) -> Self;
    fn at(self, time: &str) -> Self;
    fn by(self, name: &str) -> Self;
    fn part(self, kind: PartKind, data: impl Into<Vec<u8>>) -> Self;
}

impl MessageExt for Message {
    fn id(self, id: &str) -> Self {
        Self { id: id.into(), ..self }
    }

    fn at(self, time: &str) -> Self {
        Self { time: at(time), ..self }
    }

    fn by(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    fn part(mut self, kind: PartKind, data: impl Into<Vec<u8>>) -> Self {
        self.parts.push(Part { kind: kind.into(), data: data.into(), ..Default::default() });
        self
    }
}

/// From RFC 3339.
pub fn at(time: &str) -> Option<Timestamp> {
    Some(time.parse().unwrap())
}

/// Turns of a user message and a reply, about 45 tokens a turn. They hold no figures, which a summary would keep.
pub fn small_talk(turns: usize) -> Vec<Message> {
    const TOPICS: [&str; 7] = ["clouds", "pigeons", "puddles", "bicycles", "hedges", "lanterns", "chimneys"];
    const DIGITS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    (0..turns)
        .flat_map(|turn| {
            let topic = TOPICS[turn % TOPICS.len()];
            let turn = turn.to_string().bytes().map(|digit| DIGITS[usize::from(digit - b'0')]).join(" ");
            [
                user(&format!("On stroll {turn} there seemed to be rather more {topic} about than usual.")),
                assistant(&format!("That sounds pleasant, and {topic} do tend to come and go with the seasons.")),
            ]
        })
        .collect()
}

/// A dull tool output, about 15 tokens and 50 bytes a line.
pub fn build_log(lines: usize) -> String {
    (0..lines).map(|line| format!("step {line}: compiled unit_{line} in {} ms, all fine\n", line * 37 % 900)).collect()
}

/// A dull tool output with something in the middle.
pub fn build_log_around(text: &str, lines: usize) -> String {
    let half = build_log(lines / 2);
    format!("{half}{text}\n{}", half.replace("compiled", "linked"))
}
