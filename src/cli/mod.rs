//! What can a person type? Each command has a module, and those that need a server call it like any other client.

mod bench;
mod client;
mod condense;
mod config;
mod demo;
mod documents;
mod eval;
mod fit;
mod import;
mod json_lines;
mod labelled;
mod mcp;
mod placement;
mod prompt;
mod search;
mod serve;
mod show;
mod stdio;
mod store;
pub(crate) mod transcript;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Run the sidecar
    Serve(Box<serve::Args>),
    /// Offer one user's memory as MCP tools, over standard input and output
    Mcp(mcp::Args),
    /// Check a policy file, or show what it comes to
    Config(config::Args),
    /// Play a short story through a throwaway server, and print its prompts
    Demo(demo::Args),
    /// Load OpenAI-style transcripts into a running server
    Import(import::Args),
    /// Print the prompt that a running server builds for a message
    Prompt(prompt::Args),
    /// Search a user's memory in a running server
    Search(search::Args),
    /// Shorten a tool output to a token budget; needs no server
    Condense(condense::Args),
    /// Manage the reference documents of a running server
    Documents(documents::Args),
    /// Write the memory in a running server as JSON Lines
    Export(store::Export),
    /// Load an export into a running server
    Restore(store::Restore),
    /// Have a running server take deleted bytes out of its files now
    Purge(client::Server),
    /// Check a data directory that no server is using
    Verify(serve::DataDir),
    /// Measure what prompts hold, on the built-in dialogues or on labelled files
    Eval(eval::Args),
    /// Refit the ranker's weights to labelled conversations
    Fit(fit::Args),
    /// Time every RPC of a throwaway server, and measure its memory and disk
    Bench(bench::Args),
}

pub fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("memcar: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(args) => serve::run(*args).await,
        Command::Mcp(args) => mcp::run(args).await,
        Command::Config(args) => config::run(args),
        Command::Demo(args) => demo::run(args).await,
        Command::Import(args) => import::run(args).await,
        Command::Prompt(args) => prompt::run(args).await,
        Command::Search(args) => search::run(args).await,
        Command::Condense(args) => condense::run(args),
        Command::Documents(args) => documents::run(args).await,
        Command::Export(args) => store::export(args).await,
        Command::Restore(args) => store::restore(args).await,
        Command::Purge(server) => store::purge(server).await,
        Command::Verify(data_dir) => store::verify(data_dir),
        Command::Eval(args) => eval::run(args).await,
        Command::Fit(args) => fit::run(args).await,
        Command::Bench(args) => bench::run(args).await,
    }
}
