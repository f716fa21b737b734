//! What an app can tell its user after a compaction, in the user's language.

use itertools::Itertools;
use strum::IntoEnumIterator;

use super::{
    Builder, Error,
    epoch::{Content, Epoch, Opening},
    heading::Heading,
};
use crate::{
    session::Role,
    text::{self, Language},
};

/// How many of the user's messages, and how much of each, tell their language.
const WITNESSES: usize = 5;
const WITNESS_BYTES: usize = 400;

#[derive(Debug)]
pub struct Notice {
    pub language: Language,
    pub text: String,
    pub folded_messages: u32,
    pub summary: String,
}

impl Builder<'_> {
    /// For a prompt that begins with `opening`, if that folds anything more than the last one.
    pub(super) fn notice(&self, opening: &Opening) -> Result<Option<Notice>, Error> {
        let folded_messages = opening.summary.messages.saturating_sub(self.last.map_or(0, Epoch::omitted_messages));
        if folded_messages == 0 {
            return Ok(None);
        }
        let mut sample = String::new();
        for message in self.memory.transcript.resolve(self.path).rev().filter(|it| it.is(Role::User)).take(WITNESSES) {
            sample.extend([text::clip(&self.memory.bodies.read(&message.body)?.text, WITNESS_BYTES), "\n"]);
        }
        let language = Language::of(&sample);
        let summary = match opening.block.as_ref().map(|block| &block.content) {
            Some(Content::Section { text, .. }) => summary_in(text, language),
            _ => String::new(),
        };
        let text = announcement(language, folded_messages, !summary.is_empty());
        Ok(Some(Notice { language, text, folded_messages, summary }))
    }
}

fn announcement(language: Language, count: u32, has_summary: bool) -> String {
    let messages = if count == 1 { "1 earlier message was".into() } else { format!("{count} earlier messages were") };
    match (language, has_summary) {
        (Language::English, true) => format!("{messages} summarised to make room. The originals are kept."),
        (Language::English, false) => format!("{messages} set aside to make room. The originals are kept."),
        (Language::Chinese, true) => format!("为腾出空间，已将较早的 {count} 条消息整理为摘要，原文仍然保留。"),
        (Language::Chinese, false) => format!("为腾出空间，已收起较早的 {count} 条消息，原文仍然保留。"),
    }
}

/// The lines of a memory block from the summary's first heading to the closing marker.
fn summary_in(block: &str, language: Language) -> String {
    let heading = |line: &str| Heading::iter().find(|heading| heading.line(Language::English).trim_end() == line);
    let inside = block.rsplit_once('\n').map_or("", |(inside, _)| inside).lines();
    let summary = inside.skip_while(|line| heading(line).is_none_or(Heading::is_of_profile));
    summary.map(|line| heading(line).map_or(line, |heading| heading.line(language).trim_end())).join("\n")
}
