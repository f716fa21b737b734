//! A folder's configuration is honoured, and a broken folder is reported.

use std::fs;

use tempfile::TempDir;

use super::{
    super::{
        State,
        folder::{Folder, Pooling},
        network::pool,
    },
    start,
};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [("tokenizer.json", "{}"), ("onnx/any.onnx", "weights")].iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

#[test]
fn pooling_is_read_in_both_spellings() {
    let pooling =
        |json| Folder::read(folder(&[("1_Pooling/config.json", json)]).path()).map(|it| it.recipe.pooling).ok();
    assert_eq!(pooling("{}"), Some(Pooling::Mean));
    assert_eq!(pooling(r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}"#), Some(Pooling::First));
    assert_eq!(pooling(r#"{"pooling_mode": "lasttoken"}"#), Some(Pooling::Last));
    assert_eq!(pooling(r#"{"pooling_mode": ["mean", "max"]}"#), None);
}

#[test]
fn tokens_are_pooled_as_configured() {
    let states = [1.0, 9.0, 4.0, 2.0, 3.0, 0.0];
    assert_eq!(pool(Pooling::Mean, &states, 2, 0), [8.0, 11.0]);
    assert_eq!(pool(Pooling::Mean, &states, 2, 1), [7.0, 2.0]);
    assert_eq!(pool(Pooling::Max, &states, 2, 0), [4.0, 9.0]);
    assert_eq!(pool(Pooling::First, &states, 2, 0), [1.0, 9.0]);
    assert_eq!(pool(Pooling::Last, &states, 2, 0), [3.0, 0.0]);
}

#[test]
fn the_id_follows_the_content_and_not_the_place() {
    let prompts = ("config_sentence_transformers.json", r#"{"prompts": {"query": "q: ", "passage": "p: "}}"#);
    let recipe = Folder::read(folder(&[prompts]).path()).unwrap().recipe;
    assert_eq!([recipe.query_prefix, recipe.passage_prefix], ["q: ", "p: "]);

    let id = |files: &[_]| Folder::read(folder(files).path()).unwrap().id().unwrap();
    assert_eq!(id(&[]), id(&[]));
    for change in [prompts, ("onnx/any.onnx", "other"), ("onnx/any.onnx_data", "more"), ("tokenizer.json", "[]")] {
        assert_ne!(id(&[]), id(&[change]));
    }
}

#[tokio::test]
async fn a_broken_folder_is_named_as_the_problem() {
    let folder = folder(&[]);
    let embedder = start(&["--embedder", folder.path().to_str().unwrap()]);
    embedder.settled().await;
    assert_eq!(embedder.status().state, State::Unavailable);
    assert!(embedder.status().problem.contains("tokenizer.json"));
}
