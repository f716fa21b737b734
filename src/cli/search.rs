//! `memcar search`: finds what a user's memory holds about some words.

use itertools::Itertools;

use super::client::{Target, answer};
use super::{show, stdio};
use crate::pb::SearchRequest;

#[derive(clap::Args)]
pub struct Args {
    /// The words to look for
    #[arg(required = true)]
    query: Vec<String>,
    /// The most hits to print
    #[arg(long, env = "MEMCAR_LIMIT", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    target: Target,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let request = SearchRequest { scope: Some(args.target.user()), query: args.query.join(" "), limit: args.limit };
    let hits = answer(args.target.connect().await?.search(request).await)?.hits;
    if hits.is_empty() {
        eprintln!("Nothing found for user {:?}.", args.target.user().user_id);
    }
    stdio::print(&hits.iter().map(show::hit).join("\n"))
}
