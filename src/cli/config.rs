//! `memcar config`: checks a policy file, and shows what it comes to.

use std::path::PathBuf;

use itertools::Itertools;

use super::stdio;
use crate::policies::{self, Policies};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say whether a server would accept a policy file
    Check {
        #[arg(env = "MEMCAR_POLICY")]
        file: PathBuf,
    },
    /// Print every value that holds, as a policy file
    Show {
        /// [default: the built-in policy]
        #[arg(env = "MEMCAR_POLICY")]
        file: Option<PathBuf>,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::Check { file } => {
            let names = policies::read::<Policies>(&file)?.all().map(|(name, _)| name).join(", ");
            stdio::print(&format!("{} is valid. Its policies: {names}\n", file.display()))
        }
        Action::Show { file } => {
            let policies: Policies = file.map(|file| policies::read(&file)).transpose()?.unwrap_or_default();
            stdio::print(&toml::to_string(&policies)?)
        }
    }
}
