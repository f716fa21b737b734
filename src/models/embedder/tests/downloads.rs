//! Only a whole file with the right hash is ever used.

use std::{fs, thread};

use super::{
    super::{Embedder, Source, State, download::Pinned},
    mock::{Mock, Reply},
};

const FILE: Pinned =
    Pinned { path: "onnx/file", sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" };
const CONTENT: &str = "abc";

#[tokio::test(flavor = "multi_thread")]
async fn a_file_with_the_wrong_hash_is_refused_and_not_kept() {
    let (hub, cache) = (Mock::start(|_, _| Reply::Body("another model".into())).await, tempfile::tempdir().unwrap());
    let source = Source::Default { hub: hub.url.clone(), cache: Some(cache.path().into()) };
    let embedder = Embedder::load_in_background(source).unwrap();
    embedder.settled().await;
    assert_eq!(embedder.status().state, State::Unavailable);
    assert!(embedder.status().problem.contains("SHA-256"));
    assert!(embedder.model().is_none());
    assert!(!cache.path().join("Xenova/all-MiniLM-L6-v2/tokenizer.json").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn many_at_once_download_once() {
    let (hub, cache) = (Mock::start(|_, _| Reply::Body(CONTENT.into())).await, tempfile::tempdir().unwrap());
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| FILE.fetch(&hub.url, cache.path()).unwrap());
        }
    });
    assert_eq!(hub.calls(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_crash_left_is_replaced() {
    let (hub, cache) = (Mock::start(|_, _| Reply::Body(CONTENT.into())).await, tempfile::tempdir().unwrap());
    fs::create_dir(cache.path().join("onnx")).unwrap();
    for leftover in ["onnx/file", "onnx/file.partial", "onnx/file.lock"] {
        fs::write(cache.path().join(leftover), "torn bytes").unwrap();
    }
    FILE.fetch(&hub.url, cache.path()).unwrap();
    assert_eq!(fs::read_to_string(cache.path().join(FILE.path)).unwrap(), CONTENT);
    assert!(!cache.path().join("onnx/file.partial").exists());
}
