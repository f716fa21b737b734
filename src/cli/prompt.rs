//! `memcar prompt`: shows the prompt that a model would get next.

use super::client::{Lookup, Target, answer};
use super::{show, stdio};
use crate::pb::{BuildPromptRequest, Message, Role};

#[derive(clap::Args)]
pub struct Args {
    /// What the user says next; without it, the session is shown as it stands
    message: Vec<String>,
    /// The session to continue
    #[arg(long, env = "MEMCAR_SESSION", default_value = "default")]
    session: String,
    /// The system text
    #[arg(long, env = "MEMCAR_SYSTEM")]
    system: Option<String>,
    /// The most tokens that the prompt may take
    #[arg(long, env = "MEMCAR_MAX_TOKENS", default_value_t = 4_000, value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// The model whose tokens to count
    #[arg(long, env = "MEMCAR_MODEL")]
    model: Option<String>,
    /// Store the message and the prompt, instead of previewing
    #[arg(long, env = "MEMCAR_STORE", value_parser = clap::builder::BoolishValueParser::new())]
    store: bool,
    #[command(flatten)]
    lookup: Lookup,
    #[command(flatten)]
    target: Target,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let message = Message { role: Role::User.into(), content: args.message.join(" "), ..Message::default() };
    let request = BuildPromptRequest {
        scope: Some(args.target.session(&args.session)),
        system: args.system.unwrap_or_default(),
        messages: if args.message.is_empty() { vec![] } else { vec![message] },
        max_prompt_tokens: args.max_tokens,
        model: args.model.unwrap_or_default(),
        collections: args.lookup.collections,
        time_zone: args.lookup.time_zone.unwrap_or_default(),
        preview: !args.store,
        ..BuildPromptRequest::default()
    };
    let prompt = answer(args.target.connect().await?.build_prompt(request).await)?;
    stdio::print(&show::prompt(&prompt))
}
