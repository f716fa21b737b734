//! One call of an OpenAI-compatible chat API.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use serde::Deserialize;
use serde_json::json;

use crate::{
    models::remote::{Failed, Remote},
    text::Tokens,
};

const MAX_ANSWER_BYTES: u64 = 1 << 20;

pub struct Client {
    remote: Remote,
    model: Option<String>,
    deadline: Duration,
    /// OpenAI's reasoning models refuse `max_tokens` and a temperature, while many servers know nothing else.
    is_strict: AtomicBool,
}

/// What is asked. The task is kept apart from the data, which is not to be obeyed.
pub struct Question<'a> {
    pub task: &'a str,
    pub data: &'a str,
    /// In the model's own tokens.
    pub answer_tokens: Tokens,
}

#[derive(Debug, Default, PartialEq)]
pub struct Completion {
    /// Without the model's thinking.
    pub text: String,
    /// Whether it ran out of tokens.
    pub is_cut: bool,
}

#[derive(Deserialize)]
struct Answer {
    choices: [Choice; 1],
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

impl Client {
    pub fn new(remote: Remote, model: Option<String>, deadline: Duration) -> Self {
        Self { remote, model: model.filter(|model| !model.is_empty()), deadline, is_strict: AtomicBool::new(false) }
    }

    pub fn call(&self, question: &Question) -> Result<Completion, Failed> {
        match self.post(question, self.is_strict.load(Relaxed)) {
            Err(failed) if failed.is_bad_request() && self.adopt_strict_fields() => self.post(question, true),
            answer => answer,
        }
    }

    /// Asks what any working endpoint answers.
    pub fn trial(&self) -> Result<(), Failed> {
        self.call(&TRIAL).map(drop)
    }

    /// Whether the fields were the cause of a refusal, and not the text.
    fn adopt_strict_fields(&self) -> bool {
        let needs_them =
            self.post(&TRIAL, false).is_err_and(|it| it.is_bad_request()) && self.post(&TRIAL, true).is_ok();
        self.is_strict.fetch_or(needs_them, Relaxed);
        needs_them
    }

    fn post(&self, question: &Question, is_strict: bool) -> Result<Completion, Failed> {
        let mut request = match is_strict {
            true => json!({ "max_completion_tokens": question.answer_tokens }),
            false => json!({ "max_tokens": question.answer_tokens, "temperature": 0 }),
        };
        request["messages"] =
            json!([{ "role": "system", "content": question.task }, { "role": "user", "content": question.data }]);
        if let Some(model) = &self.model {
            request["model"] = json!(model);
        }
        let Answer { choices: [choice] } = self.remote.post(request, self.deadline, MAX_ANSWER_BYTES)?;
        Ok(Completion {
            text: without_thinking(&choice.message.content.unwrap_or_default()).into(),
            is_cut: choice.finish_reason.as_deref() == Some("length"),
        })
    }
}

const TRIAL: Question = Question { task: "Answer in one word.", data: "Are you there?", answer_tokens: Tokens(64) };

/// Some chat templates open the block themselves, and an answer that is cut short never closes it.
fn without_thinking(content: &str) -> &str {
    let after = content.rsplit("</think>").next().unwrap_or_default();
    after.split("<think>").next().unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_no_part_of_the_answer() {
        for content in ["Done.", "<think>Hmm.</think>\n\nDone.", "Hmm.</think>Done.", "Done.<think>Or is"] {
            assert_eq!(without_thinking(content), "Done.");
        }
        assert_eq!(without_thinking("<think>Let me see"), "");
    }
}
