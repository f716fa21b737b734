//! The built-in dialogues, drawn out with detours until they are far longer than a prompt.

use std::collections::BTreeMap;

use anyhow::Context;
use itertools::Itertools;
use serde::Deserialize;

use super::replay::tokens_in;
use crate::pb::{Message, Role};

/// A language, its dialogues by kind, and its detours.
const SOURCES: [(&str, &str, &str); 2] = [
    ("en", include_str!("suite/en.toml"), include_str!("suite/detours_en.toml")),
    ("zh", include_str!("suite/zh.toml"), include_str!("suite/detours_zh.toml")),
];
/// The tokens of detours before a dialogue's first scene.
const OPENING_TOKENS: u32 = 1_000;
/// The tokens of detours that are shared out to follow each of its scenes.
const DETOUR_TOKENS: u32 = 8_000;

pub struct Dialogue {
    pub id: String,
    pub language: &'static str,
    pub kind: String,
    pub messages: Vec<Message>,
    pub question: Message,
    /// What the question's prompt must show. Only the scenes hold these.
    pub needs: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    /// In each, the user and the assistant take turns.
    scenes: Vec<Vec<String>>,
    ask: String,
    needs: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Detours {
    exchanges: Vec<[String; 2]>,
    /// What may stand for each `{slot}`, so that an exchange that comes again brings other names and numbers.
    words: BTreeMap<String, Vec<String>>,
    numbers: BTreeMap<String, [usize; 2]>,
}

pub fn built_in() -> anyhow::Result<Vec<Dialogue>> {
    let mut dialogues = Vec::new();
    for (language, scripts, detours) in SOURCES {
        let detours: Detours = toml::from_str(detours)?;
        for (kind, scripts) in toml::from_str::<BTreeMap<String, BTreeMap<String, Script>>>(scripts)? {
            for (name, script) in scripts {
                let id = format!("{language}/{kind}/{name}");
                let messages = script.drawn_out(detours.drawn(&id));
                let (question, needs) = (message(Role::User, script.ask), script.needs);
                dialogues.push(Dialogue { id, language, kind: kind.clone(), messages, question, needs });
            }
        }
    }
    Ok(dialogues)
}

/// So many exchanges about nothing in particular, with names and numbers by `seed`.
pub fn small_talk(language: &str, seed: &str, exchanges: usize) -> anyhow::Result<Vec<[String; 2]>> {
    let (.., detours) = SOURCES.iter().find(|(own, ..)| *own == language).context("there is no such language")?;
    Ok(toml::from_str::<Detours>(detours)?.drawn(seed).take(exchanges).collect())
}

impl Script {
    fn drawn_out(&self, detours: impl Iterator<Item = [String; 2]>) -> Vec<Message> {
        let gives_away = |text: &String| self.needs.iter().any(|need| text.contains(need));
        let mut detours = detours.filter(|exchange| !exchange.iter().any(gives_away));
        let mut detour = |length| {
            let mut tokens = 0;
            let is_short = |exchange: &[String; 2]| {
                tokens += tokens_in(&exchange.concat());
                tokens < length
            };
            detours.by_ref().take_while_inclusive(is_short).flatten().collect_vec()
        };
        let mut texts = detour(OPENING_TOKENS);
        for scene in &self.scenes {
            texts.extend_from_slice(scene);
            texts.extend(detour(DETOUR_TOKENS / self.scenes.len() as u32));
        }
        [Role::User, Role::Assistant].into_iter().cycle().zip(texts).map(|(role, text)| message(role, text)).collect()
    }
}

impl Detours {
    /// Without end. No exchange comes again before all have come.
    fn drawn(&self, seed: &str) -> impl Iterator<Item = [String; 2]> {
        (0_u32..).flat_map(move |round| {
            let seeded = self.exchanges.iter().enumerate().map(|(at, texts)| (format!("{seed} {round} {at}"), texts));
            let shuffled = seeded.sorted_by_cached_key(|(seed, _)| draw(seed, "place"));
            shuffled.map(|(seed, texts)| texts.each_ref().map(|text| self.fill(text, &seed)))
        })
    }

    fn fill(&self, text: &str, seed: &str) -> String {
        let words = self.words.iter().map(|(slot, words)| (slot, words[draw(seed, slot) % words.len()].clone()));
        let numbers = self
            .numbers
            .iter()
            .map(|(slot, [least, most])| (slot, (least + draw(seed, slot) % (most - least + 1)).to_string()));
        words.chain(numbers).fold(text.to_owned(), |text, (slot, value)| text.replace(&format!("{{{slot}}}"), &value))
    }
}

/// A hash stands in for a random generator, so that the dialogues are the same in every version.
fn draw(seed: &str, purpose: &str) -> usize {
    let [a, b, c, d, ..] = *blake3::hash(format!("{seed} {purpose}").as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d]) as usize
}

fn message(role: Role, content: String) -> Message {
    Message { role: role.into(), content, ..Message::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_question_needs_was_said_long_before_it() {
        for Dialogue { id, messages, question, needs, .. } in built_in().unwrap() {
            assert!(!needs.is_empty() && messages.len() % 2 == 0, "{id}");
            assert!(!messages.iter().any(|message| message.content.contains('{')), "{id}");
            for need in &needs {
                let said = messages.iter().rposition(|message| message.content.contains(need)).expect(need);
                let since: u32 = messages[said..].iter().map(|message| tokens_in(&message.content)).sum();
                assert!(since > 2_500 && !question.content.contains(need), "{id}: {need}");
            }
        }
    }
}
