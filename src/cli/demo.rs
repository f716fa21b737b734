//! `memcar demo`: plays a short story through a real server, and prints the prompts that a model would get.

use std::net::SocketAddr;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use tokio::signal::unix::{SignalKind, signal};

use super::client::{self, Client, answer};
use super::eval::dialogues::small_talk;
use super::serve::Scratch;
use super::{show, stdio};
use crate::api::time::to_wire;
use crate::pb::{
    AppendMessagesRequest, BuildPromptRequest, BuildPromptResponse, CountTokensRequest, EpochCause, Message, Role,
    Scope, ToolCall, WaitUntilIdleRequest,
};

const SYSTEM: &str = "You are the assistant of a furniture shop.";
const SHIPMENTS: u32 = 400;
/// Several times what fills the default budget.
const MOST_SMALL_TALK: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// The most tokens that each prompt may take
    #[arg(long, env = "MEMCAR_MAX_TOKENS", default_value_t = 1_000, value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// Then keep the server running until Ctrl-C, so that its data can be seen in the inspector
    #[arg(long, env = "MEMCAR_INSPECT", value_parser = clap::builder::BoolishValueParser::new())]
    inspect: bool,
    #[command(flatten)]
    config: super::serve::Config,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let server = Scratch::start(&args.config, None).await?;
    let played = play(server.address(), args.max_tokens).await;
    if args.inspect && played.is_ok() {
        let mut interrupt = signal(SignalKind::interrupt())?;
        narrate(&format!("The inspector is at http://{}/ until you press Ctrl-C.", server.address()))?;
        interrupt.recv().await;
    }
    played.and(server.stop().await)
}

async fn play(address: SocketAddr, budget: u32) -> anyhow::Result<()> {
    let client = client::connect(&address.to_string()).await?;
    let mut story = Story { client, budget, began: Timestamp::now() - SignedDuration::from_hours(5 * 24) };

    let order = "I ordered a walnut desk, order 7291. Never text me. I only read email.";
    narrate(&format!("Day 1. A customer says: {order:?}"))?;
    story.append(1, vec![said(Role::User, order), said(Role::Assistant, "Understood. I will write by email.")]).await?;

    let report = shipping_report();
    let size = story.count(&report).await?;
    narrate(&format!("Day 2, a new session. A tool returns {size} tokens, and the budget is {budget}. The prompt:"))?;
    let call = ToolCall { id: "call_1".into(), name: "list_shipments".into(), arguments: "{}".into() };
    let result = Message { tool_call_id: call.id.clone(), ..said(Role::Tool, &report) };
    let call = Message { tool_calls: vec![call], ..said(Role::Assistant, "") };
    print(&story.prompt(2, vec![said(Role::User, "Where is order 7291?"), call, result]).await?)?;
    story.append(2, vec![said(Role::Assistant, "Your desk is held at customs in Rotterdam until Friday.")]).await?;

    narrate("Day 6, another session. The agent sends one new message and no history. The prompt:")?;
    print(&story.prompt(6, vec![said(Role::User, "Is my desk still held up? Let me know when it moves.")]).await?)?;

    let mut reply = "It leaves customs on Friday. I will email you when it does.".to_owned();
    for (turns, [question, next_reply]) in (1..).zip(small_talk("en", "demo", MOST_SMALL_TALK)?) {
        let prompt = story.prompt(6, vec![said(Role::Assistant, &reply), said(Role::User, &question)]).await?;
        if prompt.epoch_cause() == EpochCause::Compaction {
            let turns = show::count(turns, "turn");
            narrate(&format!("The customer chats on. After {turns}, the oldest go into a summary. The prompt:"))?;
            print(&prompt)?;
            break;
        }
        reply = next_reply;
    }

    narrate("No model was called, and nothing was kept. To go on, run `memcar serve` and `memcar import FILE`.")
}

/// One customer's days, each a session of its own.
struct Story {
    client: Client,
    budget: u32,
    began: Timestamp,
}

impl Story {
    async fn append(&mut self, day: i64, messages: Vec<Message>) -> anyhow::Result<()> {
        let messages = messages.into_iter().map(|message| Message { time: self.time(day), ..message }).collect();
        let request = AppendMessagesRequest { scope: scope(day), messages, ..AppendMessagesRequest::default() };
        answer(self.client.append_messages(request).await)?;
        // Days pass in the story, so background work would be done by the next one.
        answer(self.client.wait_until_idle(WaitUntilIdleRequest { scope: scope(day) }).await)?;
        Ok(())
    }

    async fn prompt(&mut self, day: i64, messages: Vec<Message>) -> anyhow::Result<BuildPromptResponse> {
        let request = BuildPromptRequest {
            scope: scope(day),
            system: SYSTEM.into(),
            messages,
            max_prompt_tokens: self.budget,
            now: self.time(day),
            ..BuildPromptRequest::default()
        };
        answer(self.client.build_prompt(request).await)
    }

    async fn count(&mut self, text: &str) -> anyhow::Result<u32> {
        let request = CountTokensRequest { text: text.into(), ..CountTokensRequest::default() };
        Ok(answer(self.client.count_tokens(request).await)?.token_count)
    }

    fn time(&self, day: i64) -> Option<prost_types::Timestamp> {
        Some(to_wire(self.began + SignedDuration::from_hours((day - 1) * 24)))
    }
}

fn scope(day: i64) -> Option<Scope> {
    Some(Scope { user_id: "customer".into(), session_id: format!("day-{day}"), ..Scope::default() })
}

fn said(role: Role, text: &str) -> Message {
    Message { role: role.into(), content: text.into(), ..Message::default() }
}

fn narrate(line: &str) -> anyhow::Result<()> {
    stdio::print(&format!("{line}\n\n"))
}

fn print(prompt: &BuildPromptResponse) -> anyhow::Result<()> {
    narrate(&show::prompt(prompt).lines().map(|line| format!("  │ {line}").trim_end().to_owned()).join("\n"))
}

/// Hundreds of shipments, of which one matters.
fn shipping_report() -> String {
    let items = ["oak shelf", "floor lamp", "wool rug", "linen sofa", "pine bench"].iter().cycle();
    let depots = ["Hamburg", "Lyon", "Porto"].iter().cycle();
    let lines = (7_000..7_000 + SHIPMENTS).zip(items.zip(depots)).map(|(order, (item, depot))| match order {
        7_291 => format!("order={order} item=\"walnut desk\" depot=Rotterdam status=\"held at customs until Friday\""),
        _ => format!("order={order} item=\"{item}\" depot={depot} status=\"on time\""),
    });
    lines.map(|line| line + "\n").collect()
}
