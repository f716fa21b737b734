//! The server's answers as text for a person.

use itertools::Itertools;

use crate::api::time::from_wire;
use crate::pb::{BuildPromptResponse, Hit, Message, Origin, OriginKind, Role};

/// Each message under a heading, then where the tokens went.
pub fn prompt(prompt: &BuildPromptResponse) -> String {
    let messages = prompt.messages.iter().zip(&prompt.origins).map(|(shown, origin)| message(shown, origin));
    messages.chain([totals(prompt)]).join("\n")
}

/// A hit under a heading that says who said it, when and where.
pub fn hit(hit: &Hit) -> String {
    let date = hit.time.and_then(from_wire).map(|time| time.strftime("%F").to_string()).unwrap_or_default();
    let session = hit.source.as_ref().map_or("", |source| &source.session_id);
    let heading = heading(&[speaker(hit.role()), &hit.name, &date, session, &format!("score {:.2}", hit.score)]);
    format!("{heading}\n{}\n", hit.text.trim_end())
}

/// "1 message", "2 messages".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn message(message: &Message, origin: &Origin) -> String {
    let tokens = format!("{} tokens", origin.token_count);
    let heading = heading(&[speaker(message.role()), &message.name, remark(origin.kind()), &tokens]);
    let text = Some(message.content.trim_end().to_owned()).filter(|text| !text.is_empty());
    let calls = message.tool_calls.iter().map(|call| format!("→ {}({})", call.name, call.arguments));
    let parts = message.parts.iter().map(|part| {
        let kind = part.kind().as_str_name().trim_start_matches("PART_KIND_").to_lowercase();
        format!("({kind} part, {})", count(part.data.len(), "byte"))
    });
    [heading].into_iter().chain(text).chain(calls).chain(parts).join("\n") + "\n"
}

fn totals(prompt: &BuildPromptResponse) -> String {
    let layers = prompt.layers.unwrap_or_default();
    format!(
        "{} of {} tokens: system {}, memory {}, window {}, notes {}. Epoch {}; {} tokens repeat the last prompt.\n",
        prompt.token_count,
        prompt.budget,
        layers.system,
        layers.memory,
        layers.window,
        layers.notes,
        prompt.epoch,
        prompt.stable_token_count,
    )
}

fn heading(labels: &[&str]) -> String {
    format!("── {}", labels.iter().filter(|label| !label.is_empty()).join(" · "))
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool",
        // Only a fact that a caller put has no speaker.
        Role::Unspecified => "fact",
    }
}

fn remark(kind: OriginKind) -> &'static str {
    match kind {
        OriginKind::Unspecified | OriginKind::System | OriginKind::Verbatim => "",
        OriginKind::Memory => "memory block",
        OriginKind::Condensed => "condensed",
        OriginKind::Note => "recalled note",
        OriginKind::Context => "turn context",
        OriginKind::Gap => "gap",
        OriginKind::StrayResult => "result with no call",
    }
}
