//! `memcar eval`: asks the questions of labelled sets through the real prompt path, and scores what the prompts hold.

mod report;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;

use self::report::{Outcome, Report};
use super::client::{self, Client, answer};
use super::labelled::{self, Conversation, Question};
use super::serve::{Config, Scratch};
use super::stdio;
use crate::api::time::to_wire;
use crate::pb::{BuildPromptRequest, EmbedderState, GetStatusRequest, Message, Role, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// Labelled sets, as JSON Lines; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The budgets at which to ask each question, in tokens
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "500,1000,2000,4000")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    budgets: Vec<u32>,
    /// Print one line of JSON for each file, instead of tables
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

type Set<'a> = (&'a Path, Vec<Conversation>);

pub async fn run(args: Args) -> anyhow::Result<()> {
    // A fault in the last file should not cost the minutes that the others take.
    let sets: Vec<Set> = args.files.iter().map(|path| labelled::read(path).map(|set| (&**path, set))).try_collect()?;
    if let Some(address) = &args.address {
        if let Some(flag) = typed_server_flag() {
            bail!("{flag} cannot change a server that is already running; leave out either it or --address");
        }
        return evaluate(address, &sets, &args).await;
    }
    let server = Scratch::start(&args.config, args.keep.as_deref()).await?;
    let evaluated = evaluate(&server.address().to_string(), &sets, &args).await;
    evaluated.and(server.stop().await)
}

/// clap's own check of conflicts would also object to the server's variables, which a pod may well have set.
fn typed_server_flag() -> Option<String> {
    let server = <Config as clap::Args>::augment_args(clap::Command::new("serve"));
    let mut flags = server.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
    flags.find(|flag| std::env::args_os().any(|typed| typed.to_string_lossy().split('=').next() == Some(flag)))
}

async fn evaluate(address: &str, sets: &[Set<'_>], args: &Args) -> anyhow::Result<()> {
    let mut client = client::connect(address).await?;
    let budgets: Vec<_> = args.budgets.iter().copied().sorted().dedup().collect();
    for (path, conversations) in sets {
        let bar = progress_bar(budgets.len() * conversations.iter().map(|one| one.questions.len()).sum::<usize>())?;
        let mut outcomes = Vec::new();
        for conversation in conversations {
            let asked = ask_all(&mut client, conversation, &budgets, &bar).await;
            outcomes.extend(asked.with_context(|| format!("{}: conversation {:?}", path.display(), conversation.id))?);
        }
        drop(bar);
        let report = Report::new(path, embedder(&mut client).await?, &budgets, &outcomes);
        stdio::print(&(if args.json { serde_json::to_string(&report)? } else { report.table() } + "\n"))?;
    }
    Ok(())
}

async fn ask_all<'a>(
    client: &mut Client,
    conversation: &'a Conversation,
    budgets: &[u32],
    bar: &ProgressBar,
) -> anyhow::Result<Vec<Outcome<'a>>> {
    let user = labelled::store(client, conversation).await?;
    // The user's id is a hash over the ids of the stored sessions, so none of them has it.
    let scope = Scope { session_id: user.user_id.clone(), ..user };
    let texts: HashMap<_, _> =
        conversation.messages().map(|message| (&message.id, squeeze(&message.content))).collect();
    let mut outcomes = Vec::new();
    // Budgets are the outer loop, so that no question is timed right after itself.
    for (&budget, question) in budgets.iter().cartesian_product(&conversation.questions) {
        let evidence: Vec<_> = question.evidence.iter().filter_map(|id| texts.get(id)).collect();
        outcomes.push(ask(client, &scope, question, &evidence, budget).await?);
        bar.inc(1);
    }
    Ok(outcomes)
}

async fn ask<'a>(
    client: &mut Client,
    scope: &Scope,
    question: &'a Question,
    evidence: &[&String],
    budget: u32,
) -> anyhow::Result<Outcome<'a>> {
    let request = BuildPromptRequest {
        scope: Some(scope.clone()),
        messages: vec![Message { role: Role::User.into(), content: question.text.clone(), ..Message::default() }],
        max_prompt_tokens: budget,
        now: Some(to_wire(question.time)),
        preview: true,
        ..BuildPromptRequest::default()
    };
    let started = Instant::now();
    let prompt = answer(client.build_prompt(request).await).with_context(|| format!("at a budget of {budget}"))?;
    let latency = started.elapsed();

    let shown = squeeze(&prompt.messages.iter().map(|message| &message.content).join("\n"));
    let found = evidence.iter().filter(|text| shown.contains(text.as_str())).count();
    let recall = found as f64 / evidence.len() as f64;
    Ok(Outcome { category: &question.category, budget, recall, tokens: prompt.token_count, latency })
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

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(prompts: usize) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} prompts, {eta} left")?;
    Ok(ProgressBar::new(prompts as u64).with_style(style).with_finish(ProgressFinish::AndClear))
}
