//! `memcar bench`: times a real server, in a process of its own, beside the least that a request could take.

mod caller;
mod endpoint;
mod floor;
mod load;
mod rpcs;
mod server;
mod timing;

use clap::Parser;

use self::{floor::Floor, load::Load, rpcs::Person, server::Server};
use super::{eval::report::heads, serve, stdio};

#[derive(clap::Args)]
pub struct Args {
    /// The sizes of the users on whom each RPC is timed, in messages
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', default_value = "100,10000,100000", value_parser = clap::value_parser!(u32).range(2..))]
    messages: Vec<u32>,
    /// The languages that they write
    #[arg(long, value_name = "CODES", value_delimiter = ',', default_value = "en,zh", value_parser = ["en", "zh"])]
    languages: Vec<String>,
    /// Time only the RPCs whose names begin with one of these
    #[arg(long, value_name = "RPCS", value_delimiter = ',')]
    only: Vec<String>,
    /// How many users of 100 messages the store holds under load; 0 leaves the load out
    #[arg(long, value_name = "COUNT", default_value_t = 10_000)]
    users: u32,
    /// The most calls that are timed for one row
    #[arg(long, value_name = "COUNT", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    calls: u32,
    /// Flags for `memcar serve`
    #[arg(last = true)]
    flags: Vec<String>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let settings = serve::Args::try_parse_from(["serve"].into_iter().chain(args.flags.iter().map(String::as_str)))?;
    let floor = Floor::new(&settings.config.embedder).await?;
    for language in &args.languages {
        for &messages in &args.messages {
            let mut server = Server::start(&args.flags).await?;
            heading(&format!("{messages} messages in {language}"))?;
            let person = Person::new("reader", language)?;
            person.fill(&server.caller, messages).await?;
            let health = floor.measure(&server, &person, args.calls).await?;
            rpcs::measure(&mut server, &person, &args.only, args.calls, health).await?;
            server.print_size("after these calls")?;
        }
    }
    if let Some(language) = args.languages.first().filter(|_| args.users > 0) {
        heading(&format!("{} users in {language}", args.users))?;
        let (server, reader) = (Server::start(&args.flags).await?, Person::new("reader", language)?);
        let health = floor.measure(&server, &reader, args.calls).await?;
        Load { floor: &floor, server, reader, users: args.users, calls: args.calls, health }.measure().await?;
    }
    Ok(())
}

fn heading(subject: &str) -> anyhow::Result<()> {
    stdio::print(&format!("\n{}", heads(timing::COLUMNS, subject)))
}
