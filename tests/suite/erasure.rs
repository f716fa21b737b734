//! What is erased is gone from every answer at once, from the files soon after, and does not come back.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

const SECRET: &str = "Vexlorn";

/// Puts the secret into a message, a fact, a summary, two originals, and a prompt of the session `other`.
/// Returns the handles of the originals.
async fn spread_the_secret(chat: &Chat, other: &Chat) -> [String; 2] {
    chat.say("Our resin supplier is Vexlorn, account 77120.").await;
    chat.say("Never pay Vexlorn in advance.").await;
    let round = [user("Fetch the invoices."), calls(&["fetch"]), result("fetch", &build_log_around(SECRET, 2_000))];
    let shown = chat.send(round, 2_000).await.only(OriginKind::Condensed).1.sources[0].handle.clone();
    let condensed = chat.condense(&build_log_around(SECRET, 300), "", 200).await.handle;
    assert!(chat.talk_until_compaction(2_000).await.shows_as(OriginKind::Memory, SECRET));

    let prompt = other.prompt("Who is our resin supplier?", 2_000).await;
    assert!(prompt.shows_as(OriginKind::Note, SECRET) && prompt.shows_as(OriginKind::Memory, SECRET), "{prompt:?}");
    assert!(!other.found(SECRET).await.is_empty());
    [shown, condensed]
}

async fn assert_secret_is_gone(chat: &Chat, handles: &[String]) {
    assert_eq!(chat.found(SECRET).await, [""; 0]);
    assert_eq!(chat.fact_texts().await, [""; 0]);
    let prompt = chat.prompt("Tell me again: who is our resin supplier?", 2_000).await;
    assert!(!prompt.shows(SECRET), "{prompt:?}");
    for handle in handles {
        chat.try_expand(handle).await.refused(Code::NotFound, "HANDLE_NOT_FOUND");
    }
}

#[tokio::test]
async fn a_deleted_session_leaves_every_answer_and_stays_gone_after_a_restart() {
    let mut pod = Pod::start().await;
    let (chat, other) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    let handles = spread_the_secret(&chat, &other).await;
    let stored = chat.messages().await.len();

    assert_eq!(chat.delete().await as usize, stored);

    let prompt = other.prompt("Are you there?", 2_000).await;
    assert_eq!((prompt.epoch, prompt.epoch_cause()), (2, EpochCause::Erasure));
    assert!(prompt.shows_as(OriginKind::Verbatim, "Who is our resin supplier?"), "{prompt:?}");
    assert_secret_is_gone(&other, &handles).await;

    pod.restart().await;
    assert_secret_is_gone(&other, &handles).await;
    assert!(chat.messages().await.is_empty());
    assert_eq!(other.sessions().await.iter().map(|session| &session.id).collect::<Vec<_>>(), ["tuesday"]);
    assert_secret_is_gone(&chat, &handles).await;
}

#[tokio::test]
async fn a_deleted_session_leaves_the_files_and_the_rest_stays() {
    let mut pod = Pod::start_with(&["--purge-delay", "0s"]).await;
    let (chat, other) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    spread_the_secret(&chat, &other).await;
    assert!(pod.store_holds(SECRET));

    chat.delete().await;
    other.append([user("Said during the purge.")]).await;

    eventually("the secret leaves the files", || !pod.store_holds(SECRET)).await;
    pod.restart().await;
    assert!(!pod.store_holds(SECRET));
    assert_eq!(other.texts().await, ["Who is our resin supplier?", "Said during the purge."]);
}

#[tokio::test]
async fn a_forgotten_user_leaves_every_answer_and_file_though_the_server_dies_before_the_purge() {
    let mut pod = Pod::start().await;
    let (chat, bystander) = (pod.chat("ada", "monday"), pod.chat("adam", "monday"));
    let mut handles = spread_the_secret(&chat, &pod.chat("ada", "tuesday")).await.to_vec();
    handles.push(pod.chat("ada", "").condense(&build_log_around(SECRET, 400), "", 200).await.handle);
    chat.put_fact("Ada owns shares in Vexlorn.", false).await;
    bystander.append([user("I am still here.")]).await;
    let stored: u32 = chat.sessions().await.iter().map(|session| session.message_count).sum();
    assert!(pod.store_holds(SECRET));

    assert_eq!(chat.forget().await, stored);

    assert!(chat.sessions().await.is_empty());
    assert_secret_is_gone(&chat, &handles).await;
    pod.restart_with(&["--purge-delay", "0s"]).await;
    eventually("the secret leaves the files", || !pod.store_holds(SECRET)).await;
    assert_secret_is_gone(&chat, &handles).await;
    assert_eq!(bystander.texts().await, ["I am still here."]);
}

#[tokio::test]
async fn a_deleted_fact_leaves_open_prompts_and_the_files() {
    let pod = Pod::start_with(&["--purge-delay", "0s"]).await;
    let chat = pod.chat("ada", "monday");
    let fact = chat.put_fact("Ada owns shares in Vexlorn.", true).await;
    assert!(chat.prompt("Hello.", 2_000).await.shows(SECRET) && pod.store_holds(SECRET));

    assert!(chat.delete_fact(&fact).await);

    assert_secret_is_gone(&chat, &[]).await;
    eventually("the secret leaves the files", || !pod.store_holds(SECRET)).await;
    assert!(!chat.delete_fact(&fact).await);
}

#[tokio::test]
async fn a_late_retry_cannot_bring_erased_messages_back() {
    let mut pod = Pod::start().await;
    let (deleted, forgotten) = (pod.chat("ada", "monday"), pod.chat("bo", "monday"));
    let by_message_id = |chat: &Chat| chat.append_request([user(SECRET).id("secret")]);
    let by_request_id =
        |chat: &Chat| AppendMessagesRequest { request_id: "r1".into(), ..chat.append_request([user(SECRET)]) };
    for chat in [&deleted, &forgotten] {
        chat.try_append(by_message_id(chat)).await.unwrap();
        chat.try_append(by_request_id(chat)).await.unwrap();
    }
    deleted.delete().await;
    forgotten.forget().await;

    pod.restart().await;

    for chat in [&deleted, &forgotten] {
        assert_eq!(chat.try_append(by_message_id(chat)).await.unwrap().stored_count, 0);
        chat.try_append(by_request_id(chat)).await.unwrap();
        chat.append([user("Something new under an old id.").id("secret")]).await;
        assert_eq!(chat.texts().await, ["Something new under an old id."]);
    }
}

#[tokio::test]
async fn a_retried_prompt_does_not_repeat_what_was_erased_since() {
    let pod = Pod::start().await;
    let (chat, other) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    chat.say("Our resin supplier is Vexlorn.").await;
    let question = other.request([user("Who is our resin supplier?")], 2_000);
    let request = BuildPromptRequest { request_id: "r1".into(), ..question };
    assert!(other.build(request.clone()).await.shows(SECRET));

    chat.delete().await;

    assert_eq!(other.build(request).await.sent(), [user("Who is our resin supplier?")]);
    assert_eq!(other.messages().await.len(), 1);
}

#[tokio::test]
async fn an_original_stays_while_another_session_holds_it_too() {
    let pod = Pod::start().await;
    let (chat, other) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    let output = build_log(3_000);
    chat.condense(&output, "", 200).await;
    let handle = other.condense(&output, "", 200).await.handle;

    chat.delete().await;
    assert!(other.expands_to(&handle, &output).await);

    other.delete().await;
    other.try_expand(&handle).await.refused(Code::NotFound, "HANDLE_NOT_FOUND");
}

#[tokio::test]
async fn deleting_a_session_that_a_prompt_never_quoted_keeps_its_epoch() {
    let pod = Pod::start().await;
    let (chat, other) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    chat.say("Our resin supplier is Vexlorn.").await;
    let first = other.prompt("Good morning.", 2_000).await;

    chat.delete().await;

    other.prompt("Lovely weather.", 2_000).await.assert_extends(&first);
}

#[tokio::test]
async fn a_note_that_came_back_without_its_id_does_not_outlive_what_it_quoted() {
    let pod = Pod::start().await;
    let (old, new) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    old.say("Our supplier is Zorblax.").await;
    let prompt = new.prompt("Who is our supplier?", 2_000).await;
    assert!(prompt.shows("Zorblax"));
    new.append(prompt.sent()).await;

    old.delete().await;
    assert!(!new.prompt("Go on.", 2_000).await.shows("Zorblax"));
}
