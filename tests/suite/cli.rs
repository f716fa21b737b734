//! The command line, run as a person or a shell script would run it.

use std::{
    fs,
    io::{Seek, Write},
    process::{Command, Output, Stdio},
};

use memcar::pb::{ListSessionsRequest, Scope};
use serde_json::json;

use crate::pod::{Pod, memcar};

/// A command with `input` on its standard input, run outside the checkout.
fn command(args: &[&str], input: impl AsRef<[u8]>) -> Command {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).unwrap();
    stdin.rewind().unwrap();
    let mut command = memcar();
    command.args(args).stdin(stdin).current_dir(std::env::temp_dir());
    command
}

fn run(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    command(args, input).output().unwrap()
}

fn ask(pod: &Pod, args: &[&str], input: &str) -> Output {
    command(args, input).env("MEMCAR_ADDRESS", pod.address()).output().unwrap()
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn complaint(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
fn import(pod: &Pod, file: &str) -> String {
    printed(ask(pod, &["import", "-"], file))
}

/// One message a line, with the user and the assistant taking turns.
fn dialogue(turns: &[&str]) -> String {
    let turns = turns.iter().zip(["user", "assistant"].iter().cycle());
    turns.map(|(text, role)| json!({ "role": role, "content": text }).to_string() + "\n").collect()
}

/// How many messages each of the default user's sessions has.
async fn session_sizes(pod: &Pod) -> Vec<u32> {
    let scope = Some(Scope { user_id: "default".into(), ..Scope::default() });
    let page = pod.client().list_sessions(ListSessionsRequest { scope, ..Default::default() }).await.unwrap();
    page.into_inner().sessions.iter().map(|session| session.message_count).collect()
}

#[test]
fn the_demo_remembers_a_constraint_and_a_tool_result_days_later() {
    let story = printed(run(&["demo"], ""));
    let (_, last_day) = story.split_once("Day 6").unwrap();
    for expected in ["Never text me.", "held at customs", "of 1000 tokens", "go into a summary", "Epoch 2"] {
        assert!(last_day.contains(expected), "{story}");
    }
}

#[test]
fn a_switch_is_set_and_unset_by_its_variable() {
    let demo = |value| command(&["demo"], "").env("MEMCAR_LLM_FACTS", value).output().unwrap();
    assert!(complaint(demo("1")).contains("--llm-facts needs --llm-url"));
    printed(demo("false"));
}

#[tokio::test]
async fn an_imported_file_is_searched_and_recalled() {
    let pod = Pod::start().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("chat.json");
    let said = json!({ "role": "User", "content": "我平时爱喝普洱茶。Never text me.", "timestamp": "2023-05-24" });
    fs::write(&file, format!("\u{feff}{:#}\r\n", json!({ "id": "tea", "messages": [said] }))).unwrap();

    assert!(printed(ask(&pod, &["import", file.to_str().unwrap()], "")).contains("tea: 1 message, 1 new"));
    let hits = printed(ask(&pod, &["search", "普洱"], ""));
    assert!(hits.contains("2023-05-24") && hits.contains("我平时爱喝普洱茶"), "{hits}");
    assert!(printed(ask(&pod, &["prompt", "Any news?"], "")).contains("Never text me."));
    assert_eq!(printed(ask(&pod, &["search", "普洱", "--user", "other"], "")), "");
}

#[tokio::test]
async fn importing_again_adds_only_what_the_file_has_gained() {
    let pod = Pod::start().await;
    import(&pod, &dialogue(&["yes", "Sure?"]));
    assert!(import(&pod, &dialogue(&["yes", "Sure?"])).starts_with("Stored 0 new"));
    assert!(import(&pod, &dialogue(&["yes", "Sure?", "yes"])).starts_with("Stored 1 new"));
    assert_eq!(session_sizes(&pod).await, [3]);
}

#[tokio::test]
async fn conversations_that_share_an_opening_or_an_id_get_sessions_of_their_own() {
    let pod = Pod::start().await;
    let numbered = |text| json!({ "id": 1, "messages": [{ "id": 1, "role": "user", "content": text }] }).to_string();
    let files = [dialogue(&["hi", "Hello.", "tea"]), dialogue(&["hi", "Hello.", "jam"]), numbered("a"), numbered("b")];
    for file in files.iter().chain(files.iter().rev()) {
        import(&pod, file);
    }
    assert_eq!(session_sizes(&pod).await, [3, 3, 1, 1]);
}

#[tokio::test]
async fn a_named_session_takes_one_file_after_another() {
    let pod = Pod::start().await;
    for turns in [["tea", "Noted."], ["jam", "Noted."], ["jam", "Noted."], ["tea", "Noted."]] {
        printed(ask(&pod, &["import", "-", "--session", "pantry"], &dialogue(&turns)));
    }
    assert_eq!(session_sizes(&pod).await, [4]);
}

#[tokio::test]
async fn a_file_over_the_request_limit_goes_in_batches() {
    let pod = Pod::start().await;
    let image = json!({ "type": "image_url", "image_url": { "url": "A".repeat(4 << 20) } });
    let file = (json!({ "role": "user", "content": [image] }).to_string() + "\n").repeat(9);
    import(&pod, &file);
    assert!(import(&pod, &file).starts_with("Stored 0 new"));
    assert_eq!(session_sizes(&pod).await, [9]);
}

#[tokio::test]
async fn one_bad_line_keeps_the_whole_file_out() {
    let pod = Pod::start().await;
    let file = dialogue(&["hi", "Hello."]) + r#"{"role":"narrator","content":"Later."}"#;
    assert!(complaint(ask(&pod, &["import", "-"], &file)).contains("line 3, role"));
    assert!(session_sizes(&pod).await.is_empty());
}

#[tokio::test]
async fn a_prompt_is_a_preview_unless_it_is_stored() {
    let pod = Pod::start().await;
    assert!(printed(ask(&pod, &["prompt", "Good", "morning"], "")).contains("Good morning"));
    assert!(session_sizes(&pod).await.is_empty());
    printed(ask(&pod, &["prompt", "--store", "Good morning"], ""));
    assert_eq!(session_sizes(&pod).await, [1]);
}

#[tokio::test]
async fn a_unix_socket_serves_as_an_address() {
    let pod = Pod::start_embedded(&[]).await;
    let address = format!("unix:{}", pod.data_dir().join("memcar.sock").display());
    assert!(printed(run(&["prompt", "hello", "--address", &address], "")).contains("hello"));
}

#[test]
fn a_missing_server_is_named_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let address = format!("unix:{}", folder.path().join("memcar.sock").display());
    let said = complaint(run(&["search", "tea", "--address", &address], ""));
    assert!(said.contains(&address) && said.contains("memcar serve"), "{said}");
}

#[test]
fn condense_keeps_what_was_asked_for_and_passes_on_what_fits() {
    let log: String = (0..2_000).map(|n| format!("job {n} {}\n", if n == 1_234 { "walnut" } else { "done" })).collect();
    let short = printed(run(&["condense", "--query", "walnut", "--max-tokens", "200"], &log));
    assert!(short.contains("job 1234 walnut") && short.len() < 1_000, "{short}");
    assert_eq!(printed(run(&["condense"], b"\x1b[1mcaf\xe9\r\nend")), "\x1b[1mcaf\u{fffd}\r\nend");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["condense"], "a line\n").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
