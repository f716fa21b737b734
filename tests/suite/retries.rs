//! Sending something again is safe, and sending something else under the same id is an error.

use memcar::pb::*;
use tokio::task::JoinSet;
use tonic::Code;

use crate::pod::*;

#[tokio::test]
async fn the_same_append_many_times_at_once_is_stored_once() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    let appends: JoinSet<_> = (0..8)
        .map(|_| chat.clone())
        .map(|chat| async move { chat.append([user("Ping.").id("ping"), assistant("Pong.").id("pong")]).await })
        .collect();
    let responses = appends.join_all().await;

    assert!(responses.iter().all(|response| response.message_ids == ["ping", "pong"]));
    assert_eq!(responses.iter().map(|response| response.stored_count).sum::<u32>(), 2);
    assert_eq!(chat.texts().await, ["Ping.", "Pong."]);
}

#[tokio::test]
async fn a_resent_history_adds_only_what_is_new() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let history = [user("One.").id("1"), assistant("Two.").id("2"), user("Three.").id("3")];
    let first = chat.send(&history[..1], 1_000).await;

    chat.send(history, 1_000).await.assert_extends(&first);

    assert_eq!(chat.texts().await, ["One.", "Two.", "Three."]);
}

#[tokio::test]
async fn the_same_words_without_ids_are_said_twice() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let okay = user("okay").at("2024-01-01T00:00:00Z");

    let first = chat.append([okay.clone()]).await;
    let second = chat.append([okay]).await;

    assert_ne!(first.message_ids, second.message_ids);
    assert_eq!(chat.texts().await, ["okay", "okay"]);
}

#[tokio::test]
async fn a_message_id_with_other_content_refuses_the_whole_append() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Tea.").id("drink")]).await;

    for messages in [
        [user("Cake.").id("food"), user("Cocoa.").id("drink")],
        [user("Cake.").id("food"), assistant("Tea.").id("drink")],
        [user("Cake.").id("food"), user("Pie.").id("food")],
    ] {
        let refusal = chat.try_append(chat.append_request(messages)).await;
        let message = refusal.refused(Code::AlreadyExists, "MESSAGE_ID_CONFLICT");
        assert!(message.contains("messages[1]"), "{message}");
    }

    assert_eq!(chat.texts().await, ["Tea."]);
    assert_eq!(pod.chat("ada", "tuesday").append([user("Cocoa.").id("drink")]).await.stored_count, 1);
}

#[tokio::test]
async fn an_append_whose_reply_was_lost_is_stored_once_even_across_a_restart() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let request = AppendMessagesRequest { request_id: "r1".into(), ..chat.append_request([user("Ping.")]) };
    let first = chat.try_append(request.clone()).await.unwrap();

    pod.restart().await;
    let retry = chat.try_append(request).await.unwrap();

    assert_eq!(retry.message_ids, first.message_ids);
    assert_eq!(chat.texts().await, ["Ping."]);
}

#[tokio::test]
async fn a_retried_prompt_is_the_same_whatever_happened_since() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(60).await;
    let request = BuildPromptRequest { request_id: "r1".into(), ..chat.request([user("And the pigeons?")], 1_000) };
    let first = chat.build(request.clone()).await;
    assert_eq!(chat.build(request.clone()).await, first);

    chat.put_fact("Ada keeps pigeons.", true).await;
    let latest = chat.talk_until_compaction(1_000).await;
    pod.restart().await;

    assert_eq!(chat.build(request).await, first);
    chat.prompt("Hello.", 1_000).await.assert_extends(&latest);
}

#[tokio::test]
async fn a_request_id_cannot_serve_a_different_request_of_the_same_user() {
    let pod = Pod::start().await;
    let append = async |chat: Chat, text| {
        chat.try_append(AppendMessagesRequest { request_id: "r1".into(), ..chat.append_request([user(text)]) }).await
    };
    let chat = pod.chat("ada", "monday");
    append(chat.clone(), "Ping.").await.unwrap();

    append(chat.clone(), "Pong.").await.refused(Code::AlreadyExists, "REQUEST_ID_CONFLICT");
    append(pod.chat("ada", "tuesday"), "Ping.").await.refused(Code::AlreadyExists, "REQUEST_ID_CONFLICT");
    let delete = DeleteSessionRequest { scope: chat.scope(), request_id: "r1".into() };
    chat.client().delete_session(delete).await.refused(Code::AlreadyExists, "REQUEST_ID_CONFLICT");

    assert_eq!(chat.texts().await, ["Ping."]);
    assert_eq!(append(pod.chat("bo", "monday"), "Pong.").await.unwrap().stored_count, 1);
}

#[tokio::test]
async fn a_refused_request_does_not_use_up_its_id() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let request = |budget| BuildPromptRequest { request_id: "r1".into(), ..chat.request([user("Hello.")], budget) };

    chat.try_build(request(2)).await.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");

    assert!(chat.build(request(1_000)).await.shows("Hello."));
}

#[tokio::test]
async fn a_retried_erasure_spares_what_was_said_since() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let forget = ForgetUserRequest { scope: chat.scope(), request_id: "forget".into() };
    let delete = DeleteSessionRequest { scope: chat.scope(), request_id: "delete".into() };
    chat.say("First.").await;
    chat.client().forget_user(forget.clone()).await.unwrap();
    chat.say("Second.").await;
    chat.client().delete_session(delete.clone()).await.unwrap();
    chat.append([user("Third.")]).await;

    pod.restart().await;
    chat.client().forget_user(forget).await.unwrap();
    chat.client().delete_session(delete).await.unwrap();

    assert_eq!(chat.texts().await, ["Third."]);
}

#[tokio::test]
async fn a_late_retry_neither_brings_a_fact_back_nor_deletes_its_successor() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "");
    let put = PutFactRequest {
        scope: chat.scope(),
        text: "Ada rows.".into(),
        pinned: false,
        request_id: "put".into(),
        ..Default::default()
    };
    let fact_id = chat.client().put_fact(put.clone()).await.unwrap().into_inner().fact_id;
    let delete = DeleteFactRequest { scope: chat.scope(), fact_id, request_id: "delete".into() };
    chat.client().delete_fact(delete.clone()).await.unwrap();

    chat.client().put_fact(put).await.unwrap();
    assert!(chat.facts().await.is_empty());

    chat.put_fact("Ada rows.", false).await;
    chat.client().delete_fact(delete).await.unwrap();
    assert_eq!(chat.fact_texts().await, ["Ada rows."]);
}

#[tokio::test]
async fn the_id_of_an_erased_request_swallows_only_its_own_retry() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let say = |text| AppendMessagesRequest { request_id: "1".into(), ..chat.append_request([user(text)]) };
    chat.try_append(say("Before.")).await.unwrap();
    chat.forget().await;

    chat.try_append(say("Before.")).await.unwrap();
    chat.try_append(say("After.")).await.unwrap();
    assert_eq!(chat.texts().await, ["After."]);
}

#[tokio::test]
async fn a_retry_has_its_system_message_even_if_that_was_abandoned_since() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    let request =
        BuildPromptRequest { request_id: "r".into(), ..chat.request([system("Be brief."), user("Hi.")], 500) };
    let first = chat.build(request.clone()).await;
    chat.roll_back(roll_back_session_request::Target::ToStart(true)).await.unwrap();
    assert_eq!(chat.build(request).await, first);
}
