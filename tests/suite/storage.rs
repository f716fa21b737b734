//! The data directory is guarded, and what is in memory is only ever a copy of it.

use std::{fs, path::PathBuf};

use memcar::pb::*;
use tokio::task::JoinSet;
use tonic::Code;

use crate::pod::*;

fn sled_dir(pod: &Pod) -> PathBuf {
    let mut entries = fs::read_dir(pod.data_dir()).unwrap().map(Result::unwrap);
    entries.find(|entry| entry.file_name().to_string_lossy().starts_with("sled-")).unwrap().path()
}

#[tokio::test]
async fn a_second_process_on_the_directory_is_turned_away_and_harms_nothing() {
    let pod = Pod::start_embedded(&[]).await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Before.")]).await;

    let complaint = pod.failed_start().await;

    assert!(complaint.contains("in use by another memcar process"), "{complaint}");
    let socket = connect(&format!("unix://{}", pod.data_dir().join("memcar.sock").display())).await;
    Client::new(socket).append_messages(chat.append_request([user("After.")])).await.unwrap();
    assert_eq!(chat.texts().await, ["Before.", "After."]);
}

#[tokio::test]
async fn a_newer_format_is_refused_and_left_alone() {
    let mut pod = Pod::start_embedded(&[]).await;
    let (chat, format) = (pod.chat("ada", "monday"), pod.data_dir().join("FORMAT"));
    chat.append([user("Hello.")]).await;
    pod.kill();
    let current = fs::read_to_string(&format).unwrap();
    assert_eq!(current.trim(), "1");

    fs::write(&format, "2\n").unwrap();
    let complaint = pod.failed_start().await;

    assert!(complaint.to_lowercase().contains("format"), "{complaint}");
    assert_eq!(fs::read_to_string(&format).unwrap(), "2\n");
    fs::write(&format, current).unwrap();
    pod.restart().await;
    assert_eq!(chat.texts().await, ["Hello."]);
}

#[tokio::test]
async fn a_snapshot_that_a_kill_left_half_written_does_not_stop_the_next_start() {
    let mut pod = Pod::start_embedded(&[]).await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Hello.")]).await;
    pod.kill();

    fs::write(sled_dir(&pod).join("snap.0000000000000001.generating"), "half a snapshot").unwrap();
    pod.restart().await;

    assert_eq!(chat.texts().await, ["Hello."]);
}

/// sled never syncs the files under `blobs/`, so a write that lands there could be lost with the power.
#[tokio::test]
async fn large_writes_stay_out_of_the_files_that_sled_never_syncs() {
    let pod = Pod::start_embedded(&[]).await;
    let chat = pod.chat("ada", "monday");

    chat.append([result("build", &build_log(40_000)), user("Look.").part(PartKind::Image, vec![7; 1 << 20])]).await;
    chat.small_talk(3_000).await;
    for lines in (20..1_500).step_by(40) {
        let metadata = [("log".into(), build_log(lines.min(1_000)))].into();
        chat.append([Message { metadata, ..user(&build_log(lines)) }]).await;
    }
    chat.build(BuildPromptRequest { turn_context: build_log(5_000), ..chat.request([user("Hello.")], 500_000) }).await;

    assert_eq!(fs::read_dir(sled_dir(&pod).join("blobs")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_nearly_full_disk_refuses_writes_and_still_serves_reads() {
    let mut pod = Pod::start_embedded(&[]).await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Before.")]).await;

    pod.restart_with(&["--min-free-mib", "4000000000"]).await;

    chat.try_append(chat.append_request([user("During.")])).await.refused(Code::ResourceExhausted, "DISK_FULL");
    let request = chat.request([user("During.")], 1_000);
    chat.try_build(request.clone()).await.refused(Code::ResourceExhausted, "DISK_FULL");
    assert!(chat.build(BuildPromptRequest { preview: true, ..request }).await.shows("Before."));
    assert_eq!(chat.texts().await, ["Before."]);
    assert!(chat.found("during").await.is_empty());
}

#[tokio::test]
async fn eviction_changes_no_answer() {
    async fn story(pod: Pod) -> (Vec<Vec<Message>>, Vec<String>, Vec<String>) {
        let earlier = user("Never phone me before noon. The pigeons roost in the belfry.");
        pod.chat("ada", "sunday").append([earlier.at("2024-01-01T00:00:00Z")]).await;
        let chat = pod.chat("ada", "monday");
        let mut prompts = Vec::new();
        for turn in small_talk(40)[1..].chunks_exact(2) {
            let request = BuildPromptRequest { now: at("2024-01-02T00:00:00Z"), ..chat.request(turn, 1_000) };
            prompts.push(chat.build(request).await.sent());
        }
        (prompts, chat.found("pigeons").await, chat.fact_texts().await)
    }

    let cached = story(Pod::start_embedded(&[]).await).await;
    let evicted = story(Pod::start_embedded(&["--cache-mib", "0"]).await).await;

    assert!(cached == evicted);
}

#[tokio::test]
async fn concurrent_writes_to_a_user_who_keeps_being_evicted_form_one_chain() {
    let pod = Pod::start_embedded(&["--cache-mib", "0"]).await;
    let chat = pod.chat("ada", "monday");

    let mut writers = JoinSet::new();
    for chat in vec![chat.clone(); 8] {
        writers.spawn(async move {
            for _ in 0..10 {
                chat.say("Ping.").await;
            }
        });
    }
    writers.join_all().await;

    let stored = chat.messages().await;
    assert_eq!(stored.len(), 160);
    assert!(stored.windows(2).all(|pair| pair[1].parent_id == pair[0].id && pair[1].role != pair[0].role));
}

#[tokio::test]
async fn a_user_larger_than_the_cache_still_has_large_outputs_searched() {
    let pod = Pod::start_embedded(&["--cache-mib", "1"]).await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Build."), calls(&["c"]), result("c", &build_log_around("a marmot escaped", 40_000))]).await;
    assert_eq!(chat.found("marmot").await.len(), 1);
}

#[tokio::test]
async fn damage_that_would_cut_off_later_writes_stops_the_start() {
    for damaged in [2, 15] {
        let mut pod = Pod::start_embedded(&[]).await;
        for number in 0..20 {
            pod.chat("ada", "monday").append([user(&format!("Message {number} of many."))]).await;
        }
        pod.kill();
        let (file, text) =
            (sled_dir(&pod).join("db"), regex::bytes::Regex::new(&format!("Message {damaged} of")).unwrap());
        let bytes =
            text.replace_all(&fs::read(&file).unwrap(), format!("Massage {damaged} of").as_bytes()).into_owned();
        fs::write(&file, bytes).unwrap();

        let complaint = pod.failed_start().await;

        assert!(complaint.contains("synced writes are missing"), "{complaint}");
        assert!(pod.verify().contains("damaged"));
        fs::remove_file(pod.data_dir().join("SYNCED")).unwrap();
        pod.restart().await;
        assert_eq!(pod.chat("ada", "monday").texts().await.len(), damaged);
    }
}
