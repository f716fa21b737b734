//! A stand-in for an OpenAI-compatible endpoint, and for the model hub, on a loopback port.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode, header::AUTHORIZATION},
    routing::post,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch, task::JoinHandle};

use super::llm;

/// All that its models know: the words of one row mean the same.
const SYNONYMS: [&[&str]; 3] = [&["beagle", "dog"], &["cello", "instrument"], &["tram", "commute"]];
/// It refuses any batch that holds this word.
pub const UNEMBEDDABLE: &str = "gobbledygook";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Working,
    Failing(u16),
    /// Answers 200, with something else than was asked for.
    Babbling,
    /// Holds every request until the mood changes.
    Silent,
}

pub struct MockEndpoint {
    pub url: String,
    pub(super) shared: Arc<Shared>,
    task: JoinHandle<()>,
}

pub(super) struct Shared {
    mood: watch::Sender<Mood>,
    embedded: Mutex<Vec<String>>,
    authorization: Mutex<String>,
    pub chat: Mutex<llm::Desk>,
}

impl MockEndpoint {
    pub async fn start(mood: Mood) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Shared {
            mood: watch::Sender::new(mood),
            embedded: Mutex::default(),
            authorization: Mutex::default(),
            chat: Mutex::default(),
        });
        let routes = Router::new()
            .route("/v1/embeddings", post(embeddings))
            .route("/v1/chat/completions", post(llm::completions))
            .fallback(download)
            .with_state(shared.clone());
        Self { url, shared, task: tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }) }
    }

    /// The flags that choose one of its models. A model is named `KIND-WIDTH`, and no two agree on any vector.
    pub fn flags<'a>(&'a self, model: &'a str) -> [&'a str; 6] {
        // So long a deadline that a busy machine cannot miss it.
        ["--embedder", &self.url, "--embedder-model", model, "--embedder-deadline", "60s"]
    }

    pub fn turn(&self, mood: Mood) {
        self.shared.mood.send_replace(mood);
    }

    /// How many of the texts that it has embedded held `text`.
    pub fn times_embedded(&self, text: &str) -> usize {
        self.shared.embedded.lock().iter().filter(|embedded| embedded.contains(text)).count()
    }

    /// The header of the last request.
    pub fn authorization(&self) -> String {
        self.shared.authorization.lock().clone()
    }
}

impl Drop for MockEndpoint {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Shared {
    /// The answer that the mood gives in place of the right one.
    pub async fn fault(&self, headers: &HeaderMap) -> Option<(StatusCode, String)> {
        *self.authorization.lock() = headers.get(AUTHORIZATION).map_or("", |value| value.to_str().unwrap()).into();
        let mood = *self.mood.subscribe().wait_for(|mood| *mood != Mood::Silent).await.unwrap();
        match mood {
            Mood::Failing(status) => Some((StatusCode::from_u16(status).unwrap(), "out of order".into())),
            Mood::Babbling => Some((StatusCode::OK, "<html>Please sign in.</html>".into())),
            Mood::Working | Mood::Silent => None,
        }
    }
}

async fn download(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> (StatusCode, String) {
    shared.fault(&headers).await.unwrap_or((StatusCode::NOT_FOUND, String::new()))
}

async fn embeddings(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: String) -> (StatusCode, String) {
    if let Some(fault) = shared.fault(&headers).await {
        return fault;
    }
    if body.contains(UNEMBEDDABLE) {
        return (StatusCode::BAD_REQUEST, "invalid input".into());
    }
    let request: Value = serde_json::from_str(&body).unwrap();
    let model = request["model"].as_str().unwrap();
    let texts: Vec<String> = serde_json::from_value(request["input"].clone()).unwrap();
    // The API promises an index for each vector, and no order.
    let data =
        texts.iter().enumerate().rev().map(|(index, text)| json!({ "index": index, "embedding": vector(model, text) }));
    let answer = json!({ "model": model, "data": data.collect::<Vec<_>>() });
    shared.embedded.lock().extend(texts);
    (StatusCode::OK, answer.to_string())
}

/// A sum of one random direction for each word, in which the words that it knows weigh most.
fn vector(model: &str, text: &str) -> Vec<f32> {
    let mut sum = vec![0.0; model.rsplit('-').next().unwrap().parse().unwrap()];
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let (word, weight) = SYNONYMS.iter().find(|row| row.contains(&word)).map_or((word, 1.0), |row| (row[0], 8.0));
        let mut direction = blake3::Hasher::new().update(model.as_bytes()).update(word.as_bytes()).finalize_xof();
        let mut bytes = vec![0; sum.len()];
        direction.fill(&mut bytes);
        sum.iter_mut().zip(bytes).for_each(|(sum, byte)| *sum += weight * (f32::from(byte) - 127.5) / 128.0);
    }
    sum
}
