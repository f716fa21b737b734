//! Whatever way something is deleted, no answer holds it at once, and no file after a purge.

use memcar::pb::*;

use crate::pod::*;

const BUDGET: u32 = 2_000;
const RARE: &str = "Zorblatt";

async fn delete_messages(chat: &Chat, ids: &[&str], handles: &[&str]) -> Result<u32, tonic::Status> {
    let [message_ids, handles] = [ids, handles].map(|names| names.iter().map(ToString::to_string).collect());
    let request = DeleteMessagesRequest { scope: chat.scope(), message_ids, handles, ..Default::default() };
    Ok(chat.client().delete_messages(request).await?.into_inner().message_count)
}

/// Puts the rare word into a message, two tool outputs, a fact and a summary, and has other prompts quote them.
/// Returns the ids of the fact, and the handle of the output that no message stands for.
async fn plant(pod: &Pod) -> (String, String) {
    let chat = pod.chat("user", "monday");
    let log = build_log_around(&format!("error: {RARE} refused ticket 4417"), 1_000);
    let condensed = chat.condense(&log, "error", 200).await;
    let loose = chat.condense(&format!("{log}again"), "error", 200).await;
    chat.send([user(&format!("Our supplier is {RARE} Metals Ltd. I work at {RARE} Labs.")).id("said")], BUDGET).await;
    chat.send([calls(&["a"]), result("a", &condensed.content).id("output")], BUDGET).await;
    let fact = chat.put_fact(&format!("Owes {RARE} money."), true).await;
    chat.talk_until_compaction(BUDGET).await;
    let (prompt, summary) = (Some(chat.request([], BUDGET)), format!("They buy from {RARE}."));
    chat.client().compact_session(CompactSessionRequest { prompt, summary, rebuild: false }).await.unwrap();
    let other = pod.chat("user", "friday").prompt("What became of that supplier, and of ticket 4417?", BUDGET).await;
    assert!(other.shows(RARE), "{other:?}");
    (fact, loose.handle)
}

/// What every RPC that reads has to say. An export shows the whole journal, large content included.
async fn every_answer(pod: &Pod) -> Vec<(&'static str, String)> {
    let mut answers = vec![("ExportMemory", pod.export().await)];
    for session in ["monday", "friday", "new"] {
        let (chat, mut client, name) = (pod.chat("user", session), pod.client(), format!("{RARE} Metals Ltd"));
        let scope = || chat.scope();
        let history = Some(list_facts_request::Period::IncludeHistory(true));
        let question = BuildPromptRequest {
            preview: true,
            ..chat.request([user("Who is that supplier? Where do I work?")], BUDGET)
        };
        answers.extend([
            (
                "ListMessages",
                format!("{:?}", chat.list(ListMessagesRequest { include_abandoned: true, ..Default::default() }).await),
            ),
            ("Search", format!("{:?}", chat.search(&format!("{RARE} supplier 4417")).await)),
            ("BuildPrompt", format!("{:?}", *chat.build(question).await)),
            (
                "ListFacts",
                format!(
                    "{:?}",
                    client.list_facts(ListFactsRequest { scope: scope(), period: history, ..Default::default() }).await
                ),
            ),
            (
                "ListEntities",
                format!(
                    "{:?}",
                    client.list_entities(ListEntitiesRequest { scope: scope(), ..Default::default() }).await
                ),
            ),
            (
                "GetTimeline",
                format!(
                    "{:?}",
                    client.get_timeline(GetTimelineRequest { scope: scope(), name, ..Default::default() }).await
                ),
            ),
        ]);
        for epoch in 0..6 {
            let request = ExplainPromptRequest { scope: scope(), epoch, ..Default::default() };
            answers.push(("ExplainPrompt", format!("{:?}", client.explain_prompt(request).await)));
        }
    }
    answers
}

#[tokio::test]
async fn a_rare_word_is_gone_from_every_answer_and_file_whichever_way_it_is_deleted() {
    for way in ["messages", "session", "user"] {
        let mut pod = Pod::start().await;
        let ((fact, handle), chat) = (plant(&pod).await, pod.chat("user", "monday"));
        let before = every_answer(&pod).await;
        assert!(before.iter().all(|(rpc, _)| before.iter().any(|(own, answer)| own == rpc && answer.contains(RARE))));
        assert!(pod.store_holds(RARE));

        match way {
            "messages" => {
                assert_eq!(delete_messages(&chat, &["said", "output", "unknown"], &[&handle]).await.unwrap(), 4)
            }
            "session" => _ = chat.delete().await,
            _ => _ = chat.forget().await,
        }
        chat.delete_fact(&fact).await;
        for _ in 0..2 {
            for (rpc, answer) in every_answer(&pod).await {
                assert!(!answer.contains(RARE), "{rpc} still has it after deleting the {way}: {answer}");
            }
            assert!(chat.try_expand(&handle).await.is_err());
            pod.client().purge(PurgeRequest {}).await.unwrap();
            assert!(!pod.store_holds(RARE), "a file still has it after deleting the {way}");
            pod.restart().await;
        }
    }
}

#[tokio::test]
async fn a_deleted_fact_is_remembered_nowhere_but_in_its_own_transcript() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.say(&format!("The gate code is 4821. I work at {RARE} Labs.")).await;
    chat.talk_until_compaction(BUDGET).await;
    assert!(pod.chat("user", "friday").prompt("Where do I work?", BUDGET).await.shows(RARE));

    assert!(chat.delete_fact(&chat.facts().await[0].id).await);
    let fork = ForkSessionRequest { scope: chat.scope(), new_session_id: "new".into(), ..Default::default() };
    chat.client().fork_session(fork).await.unwrap();
    pod.restart().await;
    for (rpc, answer) in every_answer(&pod).await {
        assert!(!answer.contains(RARE) || ["ListMessages", "ExportMemory"].contains(&rpc), "{rpc}: {answer}");
    }
    assert_eq!(chat.found("gate code").await[0], "The gate code is 4821. […]");
    assert!(chat.texts().await[0].contains(RARE));
}

#[tokio::test]
async fn the_messages_after_a_deleted_one_take_its_place_on_every_branch() {
    let mut pod = Pod::start_embedded(&[]).await;
    let chat = pod.chat("user", "monday");
    let said = |id: &str| user(id).id(id);
    chat.append(["a", "b", "c", "old"].map(said)).await;
    chat.try_append(AppendMessagesRequest { after_message_id: "c".into(), ..chat.append_request([said("new")]) })
        .await
        .unwrap();

    for (id, left) in [("b", &["a", "c", "new"][..]), ("new", &["a", "c"]), ("a", &["c"]), ("c", &[])] {
        assert_eq!(delete_messages(&chat, &[id], &[]).await.unwrap(), 1);
        pod.restart().await;
        assert_eq!(chat.texts().await, left);
    }
    chat.roll_back(roll_back_session_request::Target::MessageId("old".into())).await.unwrap();
    assert_eq!(chat.append([said("b")]).await.stored_count, 0);
    assert_eq!(chat.texts().await, ["old"]);
    delete_messages(&chat, &[], &[]).await.invalid("message_ids");
    delete_messages(&chat, &[], &["no handle"]).await.invalid("handles[0]");
    assert!(pod.verify().contains("is whole"));
}

#[tokio::test]
async fn a_purge_that_is_killed_at_any_point_loses_nothing_and_is_finished_later() {
    let mut pod = Pod::start_embedded(&[]).await;
    let (kept, mut rng) = (pod.chat("kept", "monday"), fastrand::Rng::with_seed(6));
    kept.small_talk(1_500).await;
    let started = std::time::Instant::now();
    pod.chat("first", "monday").say(RARE).await;
    pod.chat("first", "monday").forget().await;
    pod.client().purge(PurgeRequest {}).await.unwrap();
    let length = started.elapsed();

    for round in 0..12 {
        let gone = pod.chat(&round.to_string(), "monday");
        gone.say(RARE).await;
        gone.forget().await;
        let mut client = pod.client();
        tokio::spawn(async move { client.purge(PurgeRequest {}).await });
        tokio::time::sleep(length.mul_f32(rng.f32())).await;
        kept.append([user("during a purge")]).await;
        pod.restart().await;
        assert_eq!((kept.sessions().await[0].message_count, gone.texts().await.len()), (3_001 + round, 0));
    }
    pod.client().purge(PurgeRequest {}).await.unwrap();
    assert!(!pod.store_holds(RARE) && pod.store_holds("during a purge"));
    assert!(pod.verify().contains("is whole"));
}
