//! An embeddings endpoint whose vectors are noise. A model would take half an hour to fill the store.

use std::hash::BuildHasher;

use axum::{Router, body::Bytes, routing::post};
use itertools::Itertools;
use serde::Deserialize;
use tokio::net::TcpListener;

/// As the default model has.
const DIMENSIONS: usize = 384;

#[derive(Default, Deserialize)]
struct Request {
    input: Vec<String>,
}

/// Returns its URL.
pub async fn start() -> anyhow::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/embeddings", post(answer))).into_future());
    Ok(url)
}

async fn answer(body: Bytes) -> String {
    let Request { input } = serde_json::from_slice(&body).unwrap_or_default();
    let item = |(index, text): (usize, &String)| {
        let mut noise = fastrand::Rng::with_seed(foldhash::fast::FixedState::default().hash_one(text));
        let numbers = (0..DIMENSIONS).map(|_| ["-2", "-1", "1", "2"][noise.usize(..4)]).collect_vec();
        format!(r#"{{"index":{index},"embedding":[{}]}}"#, numbers.join(","))
    };
    format!(r#"{{"data":[{}]}}"#, input.iter().enumerate().map(item).join(","))
}
