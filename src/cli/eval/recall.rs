//! Asks the questions of a labelled set through the real prompt path, and scores the evidence in the prompts.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use indicatif::ProgressBar;
use itertools::Itertools;

use super::report::{Outcome, Report};
use super::{embedder, shown, squeeze};
use crate::api::time::to_wire;
use crate::cli::client::{Client, answer};
use crate::cli::labelled::{self, Conversation, Question};
use crate::cli::show::progress_bar;
use crate::pb::{BuildPromptRequest, Message, Role, Scope};

pub async fn measure<'a>(
    client: &mut Client,
    path: &Path,
    set: &'a [Conversation],
    budgets: &[u32],
) -> anyhow::Result<Report<'a>> {
    let bar = progress_bar(budgets.len() * set.iter().map(|one| one.questions.len()).sum::<usize>(), "prompts")?;
    let mut outcomes = Vec::new();
    for conversation in set {
        let asked = ask_all(client, conversation, budgets, &bar).await;
        outcomes.extend(asked.with_context(|| format!("{}: conversation {:?}", path.display(), conversation.id))?);
    }
    drop(bar);
    Ok(Report::new(path, embedder(client).await?, budgets, &outcomes))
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

    let shown = shown(&prompt);
    let found = evidence.iter().filter(|text| shown.contains(text.as_str())).count();
    let recall = found as f64 / evidence.len() as f64;
    Ok(Outcome { category: &question.category, budget, recall, tokens: prompt.token_count, latency })
}
