//! `memcar eval`: scores what real prompts hold, for the built-in dialogues, labelled questions or labelled facts.

pub mod dialogues;
mod facts;
mod recall;
mod replay;
pub mod report;
mod suite;

use std::path::{Path, PathBuf};

use anyhow::bail;
use itertools::Itertools;

use self::report::Table;
use super::client::{self, Client, answer};
use super::labelled::{self, Conversation};
use super::serve::{Config, Scratch};
use super::stdio;
use crate::pb::{BuildPromptResponse, EmbedderState, GetStatusRequest};

const QUESTION_BUDGETS: &[u32] = &[500, 1000, 2000, 4000];
const DIALOGUE_BUDGETS: &[u32] = &[3000];

#[derive(clap::Args)]
pub struct Args {
    /// Sets of labelled questions, as JSON Lines; - is standard input. With none, the built-in dialogues are played
    files: Vec<PathBuf>,
    /// Measure how many of the labelled facts in these dialogues outlast compactions
    #[arg(long, value_name = "FILE", requires = "filler", conflicts_with = "files")]
    facts: Option<PathBuf>,
    /// The conversations that are played before and after each dialogue of --facts
    #[arg(long, value_name = "FILE", requires = "facts", conflicts_with = "files")]
    filler: Option<PathBuf>,
    /// The fewest compactions after each dialogue of --facts
    #[arg(long, value_name = "N", default_value_t = 2, requires = "facts", conflicts_with = "files")]
    compactions: u32,
    /// The modes in which to play the built-in dialogues
    #[arg(long, value_name = "MODE,…", value_delimiter = ',', conflicts_with_all = ["files", "facts"])]
    #[arg(default_value = "auto,compact,summary,retrieval,full")]
    modes: Vec<suite::Mode>,
    /// Print the last prompt of each built-in dialogue that fails, and what it lacks
    #[arg(long, conflicts_with_all = ["files", "facts", "json"])]
    explain: bool,
    /// The budgets of the prompts, in tokens [default: 500,1000,2000,4000 for questions, or else 3000]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    budgets: Vec<u32>,
    /// Print one line of JSON instead of each table
    #[arg(long)]
    json: bool,
    /// Test this running server instead of a throwaway one. The sets stay stored there, in the tenant memcar-eval
    // Not read from the environment, so that no real server is written to by accident.
    #[arg(long, conflicts_with = "keep")]
    address: Option<String>,
    /// Keep the throwaway server's data here, so that the next run need not embed it again
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten, next_help_heading = "The throwaway server")]
    config: Config,
}

enum Input<'a> {
    Suite,
    Questions(Vec<(&'a Path, Vec<Conversation>)>),
    Facts(facts::Set),
}

impl Args {
    fn read(&self) -> anyhow::Result<Input<'_>> {
        if let Some((facts, filler)) = self.facts.as_ref().zip(self.filler.as_ref()) {
            return facts::Set::read(facts, filler).map(Input::Facts);
        }
        let sets: Vec<_> =
            self.files.iter().map(|path| labelled::read(path).map(|set| (&**path, set))).try_collect()?;
        Ok(if sets.is_empty() { Input::Suite } else { Input::Questions(sets) })
    }

    fn budgets_or(&self, default: &[u32]) -> Vec<u32> {
        if self.budgets.is_empty() { default } else { &self.budgets }.iter().copied().sorted().dedup().collect()
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    // A fault in the last file should not cost the minutes that the others take.
    let input = args.read()?;
    if let Some(address) = &args.address {
        if let Some(flag) = typed_server_flag() {
            bail!("{flag} cannot change a server that is already running; leave out either it or --address");
        }
        return evaluate(address, &input, &args).await;
    }
    let server = Scratch::start(&args.config, args.keep.as_deref()).await?;
    let evaluated = evaluate(&server.address().to_string(), &input, &args).await;
    evaluated.and(server.stop().await)
}

/// clap's own check of conflicts would also object to the server's variables, which a pod may well have set.
fn typed_server_flag() -> Option<String> {
    let server = <Config as clap::Args>::augment_args(clap::Command::new("serve"));
    let mut flags = server.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
    flags.find(|flag| std::env::args_os().any(|typed| typed.to_string_lossy().split('=').next() == Some(flag)))
}

async fn evaluate(address: &str, input: &Input<'_>, args: &Args) -> anyhow::Result<()> {
    let client = &mut client::connect(address).await?;
    match input {
        Input::Suite => {
            for budget in args.budgets_or(DIALOGUE_BUDGETS) {
                let report = suite::measure(client, &args.modes, budget).await?;
                if args.explain {
                    stdio::print(&report.failures())?;
                }
                report.print(args.json)?;
            }
        }
        Input::Questions(sets) => {
            for (path, set) in sets {
                recall::measure(client, path, set, &args.budgets_or(QUESTION_BUDGETS)).await?.print(args.json)?;
            }
        }
        Input::Facts(set) => {
            for budget in args.budgets_or(DIALOGUE_BUDGETS) {
                facts::measure(client, set, budget, args.compactions).await?.print(args.json)?;
            }
        }
    }
    Ok(())
}

/// All the text of a prompt, squeezed.
fn shown(prompt: &BuildPromptResponse) -> String {
    squeeze(&prompt.messages.iter().map(|message| &message.content).join("\n"))
}

/// Folds white space, so that a match does not depend on how lines are laid out.
fn squeeze(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// The model behind the figures. Those from words alone must not pass for a model's.
async fn embedder(client: &mut Client) -> anyhow::Result<Option<String>> {
    let status = answer(client.get_status(GetStatusRequest {}).await)?;
    if status.embedder_state() == EmbedderState::Unavailable {
        eprintln!("memcar: the embedder is unavailable, so recall went by words alone: {}", status.embedder_problem);
    }
    Ok((status.embedder_state() == EmbedderState::Ready).then_some(status.embedder_model))
}
