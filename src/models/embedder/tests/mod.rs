//! The embedder against endpoints and hubs on loopback.

mod downloads;
mod endpoints;
mod folders;
mod measure;
mod mock;

use std::{sync::Arc, time::Duration};

use clap::Parser;

use super::{Embedder, EmbedderArgs, State};

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    embedder: EmbedderArgs,
}

fn try_start(args: &[&str]) -> anyhow::Result<Arc<Embedder>> {
    Embedder::start(&Command::try_parse_from(["memcar"].iter().chain(args))?.embedder)
}

fn start(args: &[&str]) -> Arc<Embedder> {
    try_start(args).unwrap()
}

async fn until(embedder: &Embedder, state: State) {
    let reached = async {
        while embedder.status().state != state {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), reached).await.unwrap_or_else(|_| panic!("{:?}", embedder.status()));
}

#[tokio::test]
async fn none_is_off_and_settled() {
    let embedder = start(&["--embedder", "none"]);
    embedder.settled().await;
    assert_eq!(embedder.status().state, State::Off);
    assert!(embedder.model().is_none());
}

#[test]
fn a_setting_that_can_never_work_stops_the_start() {
    assert!(try_start(&["--embedder", "minilmm"]).is_err());
    assert!(try_start(&["--embedder", "http://"]).is_err());
    assert!(try_start(&["--embedder", "none", "--embedder-deadline", "0s"]).is_err());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn background_work_yields_to_requests() {
    let niceness = || rustix::process::getpriority_process(None).unwrap();
    let before = niceness();
    assert_eq!(crate::models::background(niceness).await, (before + 10).min(19));
    assert_eq!(niceness(), before);
}
