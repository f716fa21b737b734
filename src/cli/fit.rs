//! `memcar fit`: refits the ranker's weights to labelled conversations.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use indicatif::ProgressIterator;
use itertools::Itertools;

use super::{
    labelled,
    serve::{Config, Scratch},
};
use crate::{
    journal::UserKey,
    recall::{self, Column, Example, Query},
};

#[derive(clap::Args)]
pub struct Args {
    /// Labelled conversations, as for `memcar eval`. Each file counts the same, whatever its size
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the table, for `--weights`
    #[arg(long, short, env = "MEMCAR_FIT_OUT", value_name = "FILE")]
    out: PathBuf,
    /// Keep the stored conversations and their vectors here, to reuse them in the next run
    #[arg(long, env = "MEMCAR_KEEP", value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    config: Config,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let server = Scratch::start(&args.config, args.keep.as_deref()).await?;
    let mut client = super::client::connect(&server.address().to_string()).await?;
    let mut examples = Vec::<(Column, Example)>::new();
    for file in &args.files {
        let conversations = labelled::read(file)?;
        let questions: usize = conversations.iter().map(|conversation| conversation.questions.len()).sum();
        for conversation in conversations.iter().progress() {
            let scope = labelled::store(&mut client, conversation).await?;
            let user = UserKey { tenant: scope.tenant, user: scope.user_id };
            for question in &conversation.questions {
                let query = Query::new(&question.text, question.time, &args.config.time_zone);
                let seen = server.memory().examples(&user, query, &question.evidence).await?;
                examples.extend(
                    seen.into_iter()
                        .map(|(column, example)| (column, Example { weight: 1.0 / questions as f32, ..example })),
                );
            }
        }
    }
    server.stop().await?;
    ensure!(!examples.is_empty(), "no question has evidence among its candidates");

    let mut weights = args.config.weights()?;
    for column in [Column::Words, Column::Meaning] {
        let examples = examples.extract_if(.., |(own, _)| *own == column).map(|(_, example)| example).collect_vec();
        if !examples.is_empty() {
            weights[column] = recall::fit(&examples, &weights[column]);
            eprintln!("Fitted the column `{}` to {} questions.", <&str>::from(column), examples.len());
        }
    }
    std::fs::write(&args.out, weights.to_string()).with_context(|| format!("cannot write {}", args.out.display()))
}
