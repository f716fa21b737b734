//! Buries dialogues with labelled facts in long sessions, and counts the values that prompts still hold.
//!
//! A file has one dialogue on each line. Other fields than these are ignored, and `?` marks the optional ones:
//!
//! ```text
//! {"id", "messages": [{"id", "role", "text"}], "facts": [{"message", "key", "value"?, "said"?, "replaces"?}]}
//! ```

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::replay::{NOW, Replay, side_by_side, tokens_in};
use super::report::{Table, average, heads, row, title};
use super::{embedder, shown, squeeze};
use crate::cli::client::Client;
use crate::cli::json_lines::{self, Field};
use crate::cli::labelled::{self, Conversation};
use crate::cli::show::count;
use crate::pb::{Message, Mode, Role};

/// A shorter value would be found in any prompt by chance.
const SHORTEST_VALUE: usize = 3;
/// How many budgets' worth of filler precede a dialogue, so that it meets a summary that is in use already.
const BUDGETS_BEFORE: u32 = 2;

pub struct Set {
    file: String,
    dialogues: Vec<Arc<Dialogue>>,
    filler: Arc<[Message]>,
}

struct Dialogue {
    id: String,
    messages: Vec<Message>,
    first_request: Message,
    /// The final values that the user said literally, each once.
    values: Vec<String>,
}

struct Fact {
    /// Where its message stands in the dialogue.
    at: usize,
    key: String,
    wording: Option<String>,
    is_change: bool,
}

/// How one value fared.
struct Outcome {
    is_shown: bool,
    /// Neither the filler nor the last turn holds it, so only memory can have shown it.
    is_unaided: bool,
}

/// Its fields are those of `--json`.
#[derive(Serialize)]
pub struct Report {
    file: String,
    embedder: Option<String>,
    dialogues: usize,
    values: usize,
    budget: u32,
    repeated_request: Figures,
    summary: Figures,
}

#[derive(Serialize)]
struct Figures {
    kept: f64,
    unaided_values: usize,
    unaided_kept: f64,
}

impl Set {
    pub fn read(facts: &Path, filler: &Path) -> anyhow::Result<Self> {
        let dialogues = json_lines::read(facts, |text| {
            let dialogues = json_lines::records(text, |record| dialogue(record).map(Arc::new))?;
            ensure!(dialogues.iter().any(|one| !one.values.is_empty()), "it holds no value that a user said literally");
            Ok(dialogues)
        })?;
        let filler = json_lines::read(filler, |text| json_lines::records(text, labelled::conversation))?;
        let filler = filler.iter().flat_map(Conversation::messages).cloned().collect();
        Ok(Self { file: facts.display().to_string(), dialogues, filler })
    }
}

fn dialogue(record: Field) -> anyhow::Result<Dialogue> {
    let messages = labelled::messages(&record, NOW, &mut HashSet::new())?;
    let first_request =
        messages.iter().find(|one| one.role() == Role::User).context("messages has none by the user")?.clone();
    let facts = record.get("facts").each(|field| fact(&field, &messages))?;
    let is_final = |fact: &&Fact| !facts.iter().any(|new| new.is_change && new.key == fact.key && new.at > fact.at);
    let values = facts.iter().filter(is_final).filter_map(|fact| {
        let (message, value) = (&messages[fact.at], squeeze(fact.wording.as_ref()?));
        let is_literal = message.role() == Role::User && squeeze(&message.content).contains(&value);
        (is_literal && value.chars().count() >= SHORTEST_VALUE).then_some(value)
    });
    let values = values.unique().collect();
    Ok(Dialogue { id: record.get("id").text()?, messages, first_request, values })
}

fn fact(field: &Field, messages: &[Message]) -> anyhow::Result<Fact> {
    let place = |field: &Field| {
        let id = field.text()?;
        let at = messages.iter().position(|message| message.id == id);
        at.with_context(|| format!("{} is {id:?}, which is no message of the dialogue", field.path))
    };
    Ok(Fact {
        at: place(&field.get("message"))?,
        key: field.get("key").text()?,
        wording: field.get("said").optional(Field::text)?.or(field.get("value").optional(Field::text)?),
        is_change: field.get("replaces").optional(place)?.is_some(),
    })
}

pub async fn measure(client: &mut Client, set: &Set, budget: u32, compactions: u32) -> anyhow::Result<Report> {
    let bury_all = |mode| {
        let sessions = set.dialogues.iter().enumerate().map(|(at, dialogue)| {
            let (replay, dialogue) = (Replay::new(client, mode, budget), dialogue.clone());
            // Each dialogue meets another stretch of the filler.
            let start = at * set.filler.len() / set.dialogues.len();
            let burial = Burial { filler: set.filler.clone(), start, mode, budget, compactions };
            async move { burial.play(replay, &dialogue).await.with_context(|| format!("dialogue {:?}", dialogue.id)) }
        });
        side_by_side(sessions.collect())
    };
    let repeated_request = Figures::new(&bury_all(Mode::Auto).await?);
    let summary = Figures::new(&bury_all(Mode::Summary).await?);
    Ok(Report {
        file: set.file.clone(),
        embedder: embedder(client).await?,
        dialogues: set.dialogues.len(),
        values: set.dialogues.iter().map(|dialogue| dialogue.values.len()).sum(),
        budget,
        repeated_request,
        summary,
    })
}

struct Burial {
    filler: Arc<[Message]>,
    start: usize,
    mode: Mode,
    budget: u32,
    compactions: u32,
}

impl Burial {
    async fn play(&self, mut replay: Replay, dialogue: &Dialogue) -> anyhow::Result<Vec<Outcome>> {
        let mut filler = self.filler[self.start..].iter().chain(&self.filler[..self.start]);
        let mut played = Vec::new();
        let mut next_filler = || {
            let Some(message) = filler.next() else {
                bail!(
                    "the filler is too short for {} at a budget of {}",
                    count(self.compactions as usize, "compaction"),
                    self.budget
                );
            };
            played.push(squeeze(&message.content));
            Ok(message)
        };

        let (mut tokens, mut buried) = (0, dialogue.messages.len());
        while tokens < self.budget.saturating_mul(BUDGETS_BEFORE) {
            let message = next_filler()?;
            replay.play(message).await?;
            (tokens, buried) = (tokens + tokens_in(&message.content), buried + 1);
        }
        for message in &dialogue.messages {
            replay.play(message).await?;
        }
        let compactions = replay.compactions.saturating_add(self.compactions);
        while replay.compactions < compactions || (replay.last.omitted_message_count as usize) < buried {
            replay.play(next_filler()?).await?;
        }
        // A summary is judged by the prompt of the filler's last turn, which asks for none of the values.
        if self.mode != Mode::Summary {
            replay.play(&dialogue.first_request).await?;
            played.push(squeeze(&dialogue.first_request.content));
        }

        let shown = shown(&replay.last);
        let outcome = |value: &String| Outcome {
            is_shown: shown.contains(value),
            is_unaided: !played.iter().any(|text| text.contains(value)),
        };
        Ok(dialogue.values.iter().map(outcome).collect())
    }
}

impl Figures {
    fn new(dialogues: &[Vec<Outcome>]) -> Self {
        let all = || dialogues.iter().flatten();
        let unaided = || all().filter(|value| value.is_unaided);
        Self {
            kept: average(all().map(|value| value.is_shown)),
            unaided_values: unaided().count(),
            unaided_kept: average(unaided().map(|value| value.is_shown)),
        }
    }
}

impl Table for Report {
    fn table(&self) -> String {
        let both = [&self.repeated_request, &self.summary];
        let (values, dialogues) = (count(self.values, "value"), count(self.dialogues, "dialogue"));
        let subject = format!("{}: {values} in {dialogues} at a budget of {}", self.file, self.budget);
        [
            title(&subject, self.embedder.as_deref()),
            heads(["repeated", "summary"], "prompt"),
            row(both.map(|figures| figures.kept), 3, "kept"),
            row(both.map(|figures| figures.unaided_values), 0, "values in neither the filler nor the last turn"),
            row(both.map(|figures| figures.unaided_kept), 3, "  kept"),
        ]
        .concat()
    }
}
