//! `memcar eval` scores labelled sets and its own dialogues by what real prompts hold.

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

/// One value is replaced, one is too short, one is not said literally, and one is the assistant's. Three count.
fn labelled_facts() -> String {
    let messages = json!([
        { "id": "m0", "role": "user", "text": "Book a table for 4 at Zanzibar at 19:30." },
        { "id": "m1", "role": "assistant", "text": "Zanzibar has a table on the terrace." },
        { "id": "m2", "role": "user", "text": "Move the table to 20:15 tomorrow, under the name Okonkwo." },
    ]);
    let facts = json!([
        { "message": "m0", "key": "seats", "value": "4" },
        { "message": "m0", "key": "place", "value": "Zanzibar Grill", "said": "Zanzibar" },
        { "message": "m0", "key": "time", "value": "19:30" },
        { "message": "m1", "key": "area", "value": "terrace" },
        { "message": "m2", "key": "time", "value": "20:15", "replaces": "m0" },
        { "message": "m2", "key": "date", "value": "2024-05-09" },
        { "message": "m2", "key": "name", "value": "Okonkwo" },
    ]);
    json!({ "id": "dinner", "messages": messages, "facts": facts }).to_string()
}

fn filler(messages: usize) -> String {
    let messages = ["user", "assistant"].iter().cycle().zip(0..messages).map(|(role, id)| {
        json!({ "id": id, "role": role, "text": "the garden looks a little greener after all of that rain" })
    });
    let session = json!({ "id": "s", "time": "2024-05-08T12:00:00Z", "messages": messages.collect::<Vec<_>>() });
    json!({ "id": "garden", "sessions": [session] }).to_string()
}

async fn eval(set: &str, flags: &[&str]) -> Output {
    eval_among(&[("set.jsonl", set)], &[&["set.jsonl"], flags].concat()).await
}

async fn eval_facts(facts: &str, filler: &str, flags: &[&str]) -> Output {
    let files = [("facts.jsonl", facts), ("filler.jsonl", filler)];
    eval_among(&files, &[&["--facts", "facts.jsonl", "--filler", "filler.jsonl", "--json"], flags].concat()).await
}

/// Runs on a thread of its own, so that a mock endpoint can answer meanwhile.
async fn eval_among(files: &[(&str, &str)], arguments: &[&str]) -> Output {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(dir.path().join(name), text).unwrap();
    }
    let mut command = memcar();
    command.current_dir(dir.path()).arg("eval").args(arguments);
    tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
}

async fn report(flags: &[&str]) -> Value {
    figures(eval(&labelled_set(), &[&["--json"], flags].concat()).await)
}

fn figures(output: Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

async fn complaint(set: &str, flags: &[&str]) -> String {
    refusal(eval(set, flags).await)
}

fn refusal(output: Output) -> String {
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

    assert!(pod.store_holds("another slipper"));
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

#[tokio::test]
async fn on_the_built_in_dialogues_auto_scores_above_nine_tenths_on_two_fifths_of_the_tokens() {
    let report = figures(eval_among(&[], &["--embedder", "minilm", "--modes", "auto,full", "--json"]).await);

    let figure = |mode: &str, name: &str| report["modes"][mode][name].as_f64().unwrap();
    assert!(report["dialogues"].as_u64().unwrap() >= 50);
    assert_eq!((figure("history", "score"), figure("full", "score")), (1.0, 0.0), "the window alone must not score");
    assert!(figure("auto", "score") > 0.9, "{:#}", report["modes"]["auto"]);
    assert!(figure("auto", "token_share") <= 0.4, "{:#}", report["modes"]["auto"]);
}

#[tokio::test]
async fn facts_count_if_they_are_final_and_the_user_said_them() {
    let report = figures(eval_facts(&labelled_facts(), &filler(600), &["--budgets", "1000"]).await);

    assert_eq!(report["values"], 3);
    assert_eq!(report["repeated_request"], json!({ "kept": 1.0, "unaided_values": 2, "unaided_kept": 1.0 }));
    assert_eq!(report["summary"], json!({ "kept": 1.0, "unaided_values": 3, "unaided_kept": 1.0 }));
}

#[tokio::test]
async fn facts_are_lost_where_no_memory_fits() {
    let report = figures(eval_facts(&labelled_facts(), &filler(600), &["--budgets", "70"]).await);

    assert_eq!((&report["repeated_request"]["unaided_kept"], &report["summary"]["kept"]), (&json!(0.0), &json!(0.0)));
}

#[tokio::test]
async fn faulty_facts_or_filler_are_refused_with_their_place() {
    let (facts, filler) = (labelled_facts(), filler(10));
    let second = |right, wrong| format!("{facts}\n{}", facts.replace(right, wrong));

    for (facts, filler, expected) in [
        (
            &*second(r#""message":"m1""#, r#""message":"m7""#),
            &*filler,
            r#"facts.jsonl: line 2: facts[3].message is "m7""#,
        ),
        (&second(r#""replaces":"m0""#, r#""replaces":[]"#), &filler, "facts.jsonl: line 2: facts[4].replaces must be"),
        (&second(r#""key""#, r#""slot""#), &filler, "facts.jsonl: line 2: facts[0].key is missing"),
        ("", &filler, "facts.jsonl: it holds no value"),
        (&facts, &facts, "filler.jsonl: line 1: sessions is missing"),
        (&facts, &filler, "the filler is too short for 2 compactions"),
        (&facts, "", "the filler is too short"),
    ] {
        let refusal = refusal(eval_facts(facts, filler, &[]).await);
        assert!(refusal.contains(expected), "{refusal}");
    }
}
