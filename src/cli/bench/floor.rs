//! What no request can beat: a health check on its connection, an fsync, and the embedding of a query. And what no
//! start can: loading the tokenizer and the model, and sled's own open.

use std::{
    os::unix::fs::FileExt,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::json;
use tokio::task::block_in_place;

use super::{
    caller::Way,
    rpcs::Person,
    server::Server,
    timing::{Timing, timed},
};
use crate::{
    models::{Embedder, EmbedderArgs},
    text::Encoding,
};

pub struct Floor {
    embedder: Arc<Embedder>,
    loading: Duration,
}

impl Floor {
    pub async fn new(args: &EmbedderArgs) -> anyhow::Result<Self> {
        let began = Instant::now();
        Encoding::default().load();
        let embedder = Embedder::start(args)?;
        embedder.settled().await;
        Ok(Self { embedder, loading: began.elapsed() })
    }

    pub fn has_model(&self) -> bool {
        self.embedder.is_on()
    }

    pub fn measure_start(&self, server: Server, health: f64) -> anyhow::Result<()> {
        Timing::in_turn(vec![self.loading]).print("floor: loading the tokenizer and the model", health)?;
        let directory = server.stop();
        let mut folders = directory.path().read_dir()?.flatten().map(|entry| entry.path());
        let Some(store) = folders.find(|folder| folder.join("db").is_file()) else { return Ok(()) };
        let (opened, took) = timed(|| sled::open(store));
        Timing::in_turn(vec![opened.map(|_| took)?]).print("floor: sled's own open, after a kill", health)
    }

    /// Returns the median of a health check over gRPC.
    pub async fn measure(&self, server: &Server, person: &Person, calls: u32) -> anyhow::Result<f64> {
        let check = async |way| {
            Timing::of(calls, async |_| Ok(server.caller.call(way, "Check", vec![json!({})]).await?.took)).await
        };
        let over_grpc = check(Way::Grpc).await?;
        let health = over_grpc.median();
        over_grpc.print("floor: a health check, gRPC", health)?;
        check(Way::Http).await?.print("floor: a health check, HTTP", health)?;

        let file = tempfile::tempfile_in(server.directory())?;
        let append = |number: u32| file.write_all_at(&[1; 512], u64::from(number) * 512).and_then(|()| file.sync_all());
        let sync = async |number| {
            let (synced, took) = timed(|| append(number));
            Ok(synced.map(|()| took)?)
        };
        Timing::of(calls, sync).await?.print("floor: an fsync", health)?;

        if let Some(model) = self.embedder.model().filter(|model| model.reads(person.question(0))) {
            let embed = async |number| Ok(timed(|| block_in_place(|| model.embed_query(person.question(number)))).1);
            Timing::of(calls, embed).await?.print("floor: a query embedding", health)?;
        }
        Ok(health)
    }
}
