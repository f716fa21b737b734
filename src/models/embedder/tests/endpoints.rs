//! A broken endpoint lowers quality, never availability.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::{
    super::{Embedder, Model, State, sentences::CHINESE},
    mock::{Mock, Reply},
    start, until,
};
use crate::recall::vectors::Vector;

const PRIVATE: &str = "my private words";

/// A model that sees letters and no meaning.
fn letters(text: &str) -> Vec<f32> {
    let mut counts = vec![0.0; 251];
    text.chars().for_each(|letter| counts[letter as usize % 251] += 1.0);
    counts
}

/// Answers in reverse, since only the indexes give the order.
fn embed_by(request: &str, embed: impl Fn(&str) -> Vec<f32>) -> Reply {
    let request: Value = serde_json::from_str(request).unwrap();
    let texts = request["input"].as_array().unwrap().iter().enumerate().rev();
    let data = texts.map(|(index, text)| json!({ "index": index, "embedding": embed(text.as_str().unwrap()) }));
    Reply::Body(json!({ "data": data.collect::<Vec<_>>() }).to_string())
}

fn healthy(_: &HeaderMap, request: &str) -> Reply {
    embed_by(request, letters)
}

async fn connect(mock: &Mock, more: &[&str]) -> (Arc<Embedder>, Arc<Model>) {
    let embedder = start(&[&["--embedder", &mock.url], more].concat());
    until(&embedder, State::Ready).await;
    (embedder.clone(), embedder.model().unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn each_text_gets_its_own_vector() {
    let (_, model) = connect(&*Mock::start(healthy).await, &[]).await;
    let texts: Vec<_> = (0..70).map(|at| if at % 9 == 0 { String::new() } else { format!("text {at}") }).collect();
    let expected: Vec<_> = texts.iter().map(|text| Vector::from_floats(&letters(text))).collect();
    assert_eq!(model.embed_batch(texts).await.unwrap(), expected);
    assert_eq!(model.embed_query("text 1"), expected[1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failing_endpoint_is_reported_and_used_again_when_it_recovers() {
    let faults: [fn(&HeaderMap, &str) -> Reply; _] = [
        |_, _| Reply::Status(500),
        |_, _| Reply::Status(429),
        |_, _| Reply::Status(400),
        |_, _| Reply::Body(json!({ "data": PRIVATE }).to_string()),
        |_, _| Reply::Body(json!({ "data": [] }).to_string()),
        |_, request| embed_by(request, |_| vec![1.0; 3]),
    ];
    let mock = Mock::start(healthy).await;
    let (embedder, model) = connect(&mock, &["--embedder-deadline", "30s"]).await;
    for fault in faults {
        mock.answer(fault);
        assert!(model.embed_query(PRIVATE).is_none());
        let error = model.embed_batch(vec![PRIVATE.into()]).await.unwrap_err();
        assert_eq!(embedder.status().state, State::Unavailable);
        assert!(!format!("{error} {:?}", embedder.status()).contains(PRIVATE));

        let calls = mock.calls();
        for _ in 0..100 {
            assert!(model.embed_query(PRIVATE).is_none() && model.embed_batch(vec![PRIVATE.into()]).await.is_err());
        }
        assert!(mock.calls() < calls + 20);

        mock.answer(healthy);
        until(&embedder, State::Ready).await;
        assert!(model.embed_query(PRIVATE).is_some() && model.embed_batch(vec![PRIVATE.into()]).await.is_ok());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_endpoint_costs_one_deadline() {
    let mock = Mock::start(healthy).await;
    let (embedder, model) = connect(&mock, &["--embedder-deadline", "200ms"]).await;
    mock.answer(|_, _| Reply::Silence);
    let began = Instant::now();
    assert!((0..100).all(|_| model.embed_query("anyone there?").is_none()));
    assert!(began.elapsed() < Duration::from_secs(5));
    assert!(embedder.status().problem.contains("no answer in time"));
}

#[tokio::test(flavor = "multi_thread")]
async fn one_refused_text_blocks_no_other() {
    for status in [400, 500] {
        let picky = move |headers: &HeaderMap, request: &str| match request.contains('☠') {
            true => Reply::Status(status),
            false => healthy(headers, request),
        };
        let (embedder, model) = connect(&*Mock::start(picky).await, &[]).await;
        let texts = ["one", "☠ is never taken", "three", "this one is taken once its end is cut ☠"];
        let vectors = model.embed_batch(texts.map(String::from).into()).await.unwrap();
        assert_eq!(vectors.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false, true, true]);
        assert_eq!(embedder.status().state, State::Ready);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endpoint_that_starts_late_is_waited_for() {
    let mock = Mock::start(|_, _| Reply::Status(503)).await;
    let embedder = start(&["--embedder", &mock.url]);
    embedder.settled().await;
    assert!(embedder.status().problem.contains("503") && embedder.model().is_none());
    mock.answer(healthy);
    until(&embedder, State::Ready).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_key_is_sent_and_the_id_follows_the_model() {
    let locked = |headers: &HeaderMap, request: &str| match headers["authorization"] == "Bearer key" {
        true => healthy(headers, request),
        false => Reply::Status(401),
    };
    let (mock, file) = (Mock::start(locked).await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "key\n").unwrap();
    let file = file.path().to_str().unwrap();
    let id = async |name| connect(&mock, &["--embedder-model", name, "--embedder-api-key-file", file]).await.1.id();
    assert_eq!(id("small").await, id("small").await);
    assert_ne!(id("small").await, id("large").await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_script_is_read_only_if_meaning_wins_over_letters() {
    let mock = Mock::start(healthy).await;
    let (embedder, model) = connect(&mock, &[]).await;
    assert!(!embedder.status().reads_chinese);
    assert!(model.reads("We had 饺子 for dinner, 12 of them.") && model.reads("42"));
    assert!(!["我的 iPhone 屏幕坏了", "Где мой заказ?", "ขอบคุณมาก"].iter().any(|text| model.reads(text)));

    let meaning = |text: &str| letters(CHINESE.iter().find(|trial| trial[1] == text).map_or(text, |trial| trial[0]));
    mock.answer(move |_, request| embed_by(request, meaning));
    let (embedder, model) = connect(&mock, &[]).await;
    assert!(embedder.status().reads_chinese && model.reads("我的 iPhone 屏幕坏了") && !model.reads("Где мой заказ?"));
}
