//! The server's answers as text for a person.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use jiff::tz::TimeZone;

use crate::api::time::from_wire;
use crate::pb::{BuildPromptResponse, CollectionInfo, Document, Hit, Message, Origin, OriginKind, Role};

/// Each message under a heading, then where the tokens went.
pub fn prompt(prompt: &BuildPromptResponse) -> String {
    let messages = prompt.messages.iter().zip(&prompt.origins).map(|(shown, origin)| message(shown, origin));
    messages.chain([totals(prompt)]).join("\n")
}

/// A hit under a heading that says where it is from, then its signals, the strongest first.
pub fn hit(hit: &Hit, zone: &TimeZone) -> String {
    let (date, score) = (date(hit.time, zone), format!("score {:.2}", hit.score));
    let source = hit.source.clone().unwrap_or_default();
    let heading = match &source.collection {
        Some(collection) => {
            let path = [&hit.title].into_iter().chain(&hit.headings).join(" > ");
            heading(&["document", &path, &date, &collection.name, &source.document_id, &score])
        }
        None => heading(&[speaker(hit.role()), &hit.name, &date, &source.session_id, &score]),
    };
    let signals = hit.signals.iter().sorted_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.cmp(b.0)));
    let signals = signals.map(|(name, weight)| format!("{name} {weight:+.2}")).join(", ");
    let explanation = if signals.is_empty() { signals } else { format!("   signals: {signals}\n") };
    format!("{heading}\n{}\n{explanation}", hit.text.trim_end())
}

/// One line, with tabs between the fields, for `cut` and the like.
pub fn document(document: &Document) -> String {
    let (date, passages) = (date(document.time, &TimeZone::UTC), count(document.passage_count as usize, "passage"));
    format!("{}\t{date}\t{passages}\t{}\n", document.id, document.title)
}

/// One line, as for a document.
pub fn collection(info: &CollectionInfo) -> String {
    let collection = info.collection.clone().unwrap_or_default();
    let kind = if collection.shared { "shared" } else { "private" };
    let (documents, lists) =
        (count(info.document_count as usize, "document"), count(info.synonyms_count as usize, "list"));
    format!("{}\t{kind}\t{documents}\t{lists} of synonyms\n", collection.name)
}

/// Drawn on standard error, and only if that is a terminal.
pub fn progress_bar(total: usize, things: &'static str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left")?;
    Ok(ProgressBar::new(total as u64).with_style(style).with_message(things).with_finish(ProgressFinish::AndClear))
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

fn date(time: Option<prost_types::Timestamp>, zone: &TimeZone) -> String {
    time.and_then(from_wire).map(|time| zone.to_datetime(time).date().to_string()).unwrap_or_default()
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
