//! `memcar condense`: shortens a tool's output in a pipe, with no server.

use std::path::PathBuf;

use super::stdio;
use crate::condense::{Request, condense};
use crate::text::{Encoding, Tokens};

#[derive(clap::Args)]
pub struct Args {
    /// The text to shorten; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// What you are looking for; lines that match are kept first
    #[arg(long, short, env = "MEMCAR_QUERY")]
    query: Option<String>,
    /// The most tokens to print
    #[arg(long, env = "MEMCAR_MAX_TOKENS", default_value_t = 2_000)]
    max_tokens: u32,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let bytes = stdio::read(&args.file)?;
    let request = Request {
        query: args.query.as_deref().unwrap_or_default(),
        budget: Tokens(args.max_tokens),
        encoding: Encoding::O200k,
        handle: None,
        offers_tool: false,
    };
    stdio::print(&condense(&String::from_utf8_lossy(&bytes), &request)?)
}
