//! Plays the built-in dialogues in each mode, and sets the score and the cost beside those of full history.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use itertools::Itertools;
use serde::Serialize;

use super::dialogues::{self, Dialogue};
use super::replay::{Replay, side_by_side};
use super::report::{Table, average, heads, rounded, row, title};
use super::{embedder, shown};
use crate::cli::client::Client;
use crate::cli::show::{self, count};
use crate::pb;

/// A budget that no built-in dialogue comes near.
const NO_LIMIT: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Auto,
    Compact,
    Summary,
    Retrieval,
    Full,
    /// Every message verbatim, with no budget: what the others are compared with.
    #[value(skip)]
    History,
}

/// Its fields are those of `--json`.
#[derive(Serialize)]
pub struct Report {
    embedder: Option<String>,
    dialogues: usize,
    budget: u32,
    modes: BTreeMap<Mode, Figures>,
}

#[derive(Serialize)]
struct Figures {
    /// The share of dialogues whose last prompt showed all that the question needs.
    score: f64,
    /// By language and by kind.
    scores: BTreeMap<String, f64>,
    mean_tokens: f64,
    /// As shares of full history's: over all prompts, and in the last, which is scored.
    token_share: f64,
    last_token_share: f64,
    /// With prefix caching, as a share of sending full history without it.
    bill: f64,
    /// By the id of the dialogue.
    missed: BTreeMap<String, Miss>,
}

#[derive(Serialize)]
struct Miss {
    lacks: Vec<String>,
    #[serde(skip)]
    prompt: pb::BuildPromptResponse,
}

pub async fn measure(client: &mut Client, modes: &[Mode], budget: u32) -> anyhow::Result<Report> {
    let dialogues = dialogues::built_in()?.into_iter().map(Arc::new).collect_vec();
    let play_all = |mode: Mode| {
        side_by_side(dialogues.iter().map(|dialogue| play(mode.replay(client, budget), dialogue.clone())).collect())
    };
    let history = play_all(Mode::History).await?;
    let mut figures = BTreeMap::from([(Mode::History, Figures::new(&dialogues, &history, &history))]);
    for &mode in modes.iter().sorted().dedup() {
        figures.insert(mode, Figures::new(&dialogues, &play_all(mode).await?, &history));
    }
    Ok(Report { embedder: embedder(client).await?, dialogues: dialogues.len(), budget, modes: figures })
}

async fn play(mut replay: Replay, dialogue: Arc<Dialogue>) -> anyhow::Result<Replay> {
    let played = async {
        for message in &dialogue.messages {
            replay.play(message).await?;
        }
        replay.play(&dialogue.question).await
    };
    played.await.with_context(|| format!("dialogue {}", dialogue.id))?;
    Ok(replay)
}

impl Mode {
    fn replay(self, client: &Client, budget: u32) -> Replay {
        let (mode, budget) = match self {
            Self::Auto => (pb::Mode::Auto, budget),
            Self::Compact => (pb::Mode::Compact, budget),
            Self::Summary => (pb::Mode::Summary, budget),
            Self::Retrieval => (pb::Mode::Retrieval, budget),
            Self::Full => (pb::Mode::Full, budget),
            Self::History => (pb::Mode::Full, NO_LIMIT),
        };
        Replay::new(client, mode, budget)
    }
}

impl Figures {
    /// `played` and `history` each have one replay for each of `dialogues`.
    fn new(dialogues: &[Arc<Dialogue>], played: &[Replay], history: &[Replay]) -> Self {
        let misses = dialogues.iter().zip(played).filter_map(|(dialogue, replay)| {
            let shown = shown(&replay.last);
            let lacks = dialogue.needs.iter().filter(|need| !shown.contains(*need)).cloned().collect_vec();
            (!lacks.is_empty()).then(|| (dialogue.id.clone(), Miss { lacks, prompt: replay.last.clone() }))
        });
        let missed: BTreeMap<_, _> = misses.collect();
        let score = |dialogue: &Arc<Dialogue>| f64::from(!missed.contains_key(&dialogue.id));
        let groups = dialogues.iter().flat_map(|one| {
            [format!("language {}", one.language), format!("kind {}", one.kind)].map(|group| (group, score(one)))
        });
        let share = |figure: fn(&Replay, &Replay) -> f64| {
            average(played.iter().zip(history).map(|(ours, whole)| figure(ours, whole)))
        };
        let total = |figure: fn(&Replay) -> f64| played.iter().map(figure).sum::<f64>();
        Self {
            score: average(dialogues.iter().map(score)),
            scores: groups.into_group_map().into_iter().map(|(group, scores)| (group, average(scores))).collect(),
            mean_tokens: rounded(total(|replay| replay.tokens) / total(|replay| replay.prompts.into())),
            token_share: share(|ours, whole| ours.tokens / whole.tokens),
            last_token_share: share(|ours, whole| f64::from(ours.last.token_count) / f64::from(whole.last.token_count)),
            bill: share(|ours, whole| ours.bill / whole.tokens),
            missed,
        }
    }
}

impl Report {
    pub fn failures(&self) -> String {
        let misses = self.modes.iter().flat_map(|(mode, figures)| figures.missed.iter().map(move |miss| (mode, miss)));
        let explained = misses.map(|(mode, (id, Miss { lacks, prompt }))| {
            format!("# {id} in {} mode lacks {lacks:?}\n\n{}\n", <&str>::from(mode), show::prompt(prompt))
        });
        explained.collect()
    }
}

impl Table for Report {
    /// A column for each mode.
    fn table(&self) -> String {
        let row = |figure: &dyn Fn(&Figures) -> f64, decimals, label: &str| {
            row(self.modes.values().map(figure), decimals, label)
        };
        let groups = self.modes.values().take(1).flat_map(|figures| figures.scores.keys());
        let subject = format!("{} at a budget of {}", count(self.dialogues, "built-in dialogue"), self.budget);
        [
            title(&subject, self.embedder.as_deref()),
            heads(self.modes.keys().map(Into::into), "mode"),
            row(&|mode| mode.score, 3, "score"),
            groups.map(|group| row(&|mode| mode.scores[group], 3, &format!("  {group}"))).collect(),
            row(&|mode| mode.mean_tokens, 0, "prompt tokens, mean"),
            row(&|mode| mode.token_share, 3, "  as a share of full history's"),
            row(&|mode| mode.last_token_share, 3, "  the same for the last prompt"),
            row(&|mode| mode.bill, 3, "bill, as a share of full history's without caching"),
        ]
        .concat()
    }
}
