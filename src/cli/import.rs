//! `memcar import`: stores the conversations of a transcript file, each in a session of its own.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use prost::Message as _;

use super::client::{Client, Target, answer, batches};
use super::placement::Sessions;
use super::show::{count, progress_bar};
use super::{stdio, transcript};
use crate::pb::{AppendMessagesRequest, Message, Scope};

/// The report names this many sessions, and counts the rest.
const SESSIONS_LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// OpenAI-style messages, as JSON or JSON Lines; - is standard input
    file: PathBuf,
    /// Add the file's one conversation to this session, whatever the session holds
    #[arg(long, env = "MEMCAR_SESSION")]
    session: Option<String>,
    #[command(flatten)]
    target: Target,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let conversations = transcript::parse(&stdio::read_text(&args.file)?).context("nothing was imported")?;
    ensure!(
        args.session.is_none() || conversations.len() == 1,
        "--session takes one conversation, but the file holds {}. Leave it out, and each gets a session of its own",
        conversations.len()
    );
    let total = conversations.iter().map(|conversation| conversation.messages.len()).sum();

    let mut client = args.target.connect().await?;
    let mut sessions = Sessions::list(client.clone(), &args.target).await?;
    let bar = progress_bar(total, "messages")?;
    let (mut stored, mut lines) = (0, Vec::new());
    for conversation in &conversations {
        let place = match &args.session {
            Some(session) => sessions.named(session, conversation).await?,
            None => sessions.choose(conversation).await?,
        };
        bar.inc(place.held as u64);
        let new = append(&mut client, args.target.session(&place.session), &conversation.messages[place.held..], &bar)
            .await
            .with_context(|| format!("the import stopped in session {:?}; running it again resumes", place.session))?;
        stored += new;
        lines.push(format!("  {}: {}, {new} new\n", place.session, count(conversation.messages.len(), "message")));
    }
    drop(bar);
    stdio::print(&report(&args.target.user().user_id, total, stored, &lines))
}

/// Stores messages batch by batch, and returns how many were new.
async fn append(client: &mut Client, scope: Scope, messages: &[Message], bar: &ProgressBar) -> anyhow::Result<usize> {
    let mut stored = 0;
    for batch in batches(messages, Message::encoded_len) {
        let request =
            AppendMessagesRequest { scope: Some(scope.clone()), messages: batch.to_vec(), ..Default::default() };
        stored += answer(client.append_messages(request).await)?.stored_count as usize;
        bar.inc(batch.len() as u64);
    }
    Ok(stored)
}

fn report(user: &str, total: usize, stored: usize, sessions: &[String]) -> String {
    let mut report = format!("Stored {} for user {user:?}", count(stored, "new message"));
    if stored < total {
        report += &format!("; skipped {} already stored or since deleted", total - stored);
    }
    report += ". Sessions:\n";
    report.extend(sessions.iter().take(SESSIONS_LISTED).map(String::as_str));
    if sessions.len() > SESSIONS_LISTED {
        report += &format!("  and {} more\n", sessions.len() - SESSIONS_LISTED);
    }
    report
}
