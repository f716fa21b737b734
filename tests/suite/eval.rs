//! `memcar eval` scores a labelled set by what real prompts hold.

use std::{fs, process::Output};

use serde_json::{Value, json};

use crate::pod::*;

/// By words alone, its questions score 1, a half and 0. The last one's answer is found by meaning.
fn labelled_set() -> String {
    let said = ["I keep bees\non the roof.", "我平时爱喝普洱茶。", "My beagle chewed through another slipper."];
    let sessions = said.iter().enumerate().map(|(id, text)| {
        let messages = [json!({ "id": format!("m{id}"), "role": "user", "text": text })];
        json!({ "id": format!("s{id}"), "time": "2024-05-08T12:00:00Z", "messages": messages })
    });
    let questions = json!([
        { "text": "Where do I keep bees?", "category": "words", "evidence": ["m0"] },
        { "text": "我爱喝什么茶？", "category": "words", "evidence": ["m1", "m0"] },
        { "text": "What did my dog do?", "category": "meaning", "evidence": ["m2"] },
    ]);
    json!({ "id": "ada", "sessions": sessions.collect::<Vec<_>>(), "questions": questions }).to_string()
}

/// Runs on a thread of its own, so that a mock endpoint can answer meanwhile.
async fn eval(set: &str, flags: &[&str]) -> Output {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("set.jsonl"), set).unwrap();
    let mut command = memcar();
    command.current_dir(dir.path()).args(["eval", "set.jsonl"]).args(flags);
    tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
}

async fn report(flags: &[&str]) -> Value {
    let output = eval(&labelled_set(), &[&["--json"], flags].concat()).await;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

async fn complaint(set: &str, flags: &[&str]) -> String {
    let output = eval(set, flags).await;
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b""[..]));
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn recall_is_the_share_of_evidence_in_the_prompt_by_budget_and_category() {
    let report = report(&["--budgets", "1000,30"]).await;

    assert_eq!((&report["questions"], &report["embedder"]), (&json!(3), &Value::Null));
    assert_eq!(report["recall"], json!({ "30": 0.0, "1000": 0.5 }));
    assert_eq!(report["categories"]["words"], json!({ "questions": 2, "recall": { "30": 0.0, "1000": 0.75 } }));
    let figure = |name: &str, budget: &str| report[name][budget].as_f64().unwrap();
    assert!(figure("mean_tokens", "30") < figure("mean_tokens", "1000"), "{report}");
    assert!(0.0 < figure("p50_ms", "1000") && figure("p50_ms", "1000") <= figure("p99_ms", "1000"), "{report}");
}

#[tokio::test]
async fn the_table_has_a_column_for_each_budget() {
    let table = String::from_utf8(eval(&labelled_set(), &["--budgets", "30,1000"]).await.stdout).unwrap();

    let rows: Vec<_> = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[..3], ["set.jsonl: 3 questions, words alone", "30 1000 budget", "0.000 0.500 recall"], "{table}");
    assert!(rows.contains(&"0.000 0.750 words (2 questions)".into()), "{table}");
}

#[tokio::test]
async fn the_configuration_counts_and_a_kept_directory_saves_embedding_again() {
    let (endpoint, kept) = (MockEndpoint::start(Mood::Working).await, tempfile::tempdir().unwrap());
    let flags = [&endpoint.flags("small-64")[..], &["--keep", kept.path().to_str().unwrap()]].concat();

    for _ in 0..2 {
        let report = report(&flags).await;

        assert_eq!(report["embedder"], "small-64");
        assert_eq!(report["categories"]["meaning"]["recall"]["1000"], 1.0);
        assert_eq!(endpoint.times_embedded("beagle"), 1);
    }
}

#[tokio::test]
async fn figures_from_words_alone_do_not_pass_for_those_of_a_model() {
    let endpoint = MockEndpoint::start(Mood::Failing(503)).await;

    let output = eval(&labelled_set(), &endpoint.flags("small-64")).await;

    assert!(String::from_utf8(output.stdout).unwrap().contains("words alone"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("503"));
}

#[tokio::test]
async fn a_running_server_is_tested_apart_from_its_users_and_as_often_as_one_likes() {
    let pod = Pod::start().await;
    let (real, address) = (pod.chat("ada", "s0"), pod.address());
    real.append([user("I keep wasps.").id("m0")]).await;

    for _ in 0..2 {
        assert_eq!(report(&["--address", &address]).await["recall"]["1000"], 0.5);
    }

    assert!(pod.files_hold("another slipper"));
    assert_eq!(real.sessions().await.len(), 1);
    assert_eq!(real.texts().await, ["I keep wasps."]);
    let refusal = complaint(&labelled_set(), &["--address", &address, "--embedder=minilm"]).await;
    assert!(refusal.contains("--embedder cannot change"), "{refusal}");
}

#[tokio::test]
async fn a_faulty_set_or_budget_is_refused_with_its_place() {
    let set = labelled_set();
    let unknown_evidence = format!("{set}\n{}", set.replace(r#"["m2"]"#, r#"["m7"]"#));

    for (set, flags, expected) in [
        (&*unknown_evidence, &[][..], "set.jsonl: line 2: questions[2].evidence[0]"),
        ("", &[], "set.jsonl: it holds no questions"),
        (&set, &["missing.jsonl"], "cannot read missing.jsonl"),
        (&set, &["--budgets", "5"], "at a budget of 5"),
    ] {
        let complaint = complaint(set, flags).await;
        assert!(complaint.contains(expected), "{complaint}");
    }
}
