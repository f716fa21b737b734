//! What no request can beat: a health check on its connection, an fsync, and the embedding of a query.

use std::{os::unix::fs::FileExt, sync::Arc};

use serde_json::json;
use tokio::task::block_in_place;

use super::{
    caller::Way,
    rpcs::Person,
    server::Server,
    timing::{Timing, timed},
};
use crate::models::{Embedder, EmbedderArgs};

pub struct Floor(Arc<Embedder>);

impl Floor {
    pub async fn new(args: &EmbedderArgs) -> anyhow::Result<Self> {
        let embedder = Embedder::start(args)?;
        embedder.settled().await;
        Ok(Self(embedder))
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

        if let Some(model) = self.0.model().filter(|model| model.reads(person.question(0))) {
            let embed = async |number| Ok(timed(|| block_in_place(|| model.embed_query(person.question(number)))).1);
            Timing::of(calls, embed).await?.print("floor: a query embedding", health)?;
        }
        Ok(health)
    }
}
