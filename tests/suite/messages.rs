//! Messages come back as they were given, by page, time and role.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

#[tokio::test]
async fn every_field_of_a_message_survives_a_restart() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let all_bytes: Vec<u8> = (0..=255).collect();
    let given = [
        Message {
            name: "Ada 阿达".into(),
            importance: Some(0.25),
            source: "email".into(),
            metadata: [("thread".into(), "t-19".into()), ("empty".into(), String::new())].into(),
            parts: vec![Part {
                kind: PartKind::File.into(),
                media_type: "application/pdf".into(),
                data: all_bytes.clone(),
                token_count: Some(0),
            }],
            ..user("  spaces, a NUL \0, CRLF\r\nand e\u{301} stay \n").id("one").at("1969-07-20T20:17:40.123456789Z")
        },
        Message {
            importance: Some(0.0),
            tool_calls: vec![ToolCall { id: "call 1".into(), name: "sum".into(), arguments: "{ \"n\": 1.10,".into() }],
            ..assistant("").id("two").at("2024-01-01T00:00:00Z").part(PartKind::Thinking, all_bytes)
        },
        result("call 1", "").id("three").at("2023-01-01T00:00:00Z").part(PartKind::Provider, "{}"),
    ];
    chat.append(given.clone()).await;
    let before = chat.messages().await;

    pod.restart().await;

    let stored = chat.messages().await;
    assert_eq!((&stored, stored.len()), (&before, 3));
    for ((stored, given), parent) in stored.iter().zip(given).zip(["", "one", "two"]) {
        assert!(stored.store_time.is_some());
        assert_eq!(*stored, Message { store_time: stored.store_time, parent_id: parent.into(), ..given });
        assert_eq!(chat.try_get(&stored.id).await.unwrap(), *stored);
    }
}

#[tokio::test]
async fn a_message_without_id_or_time_gets_them_from_the_server() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let now = at("2021-06-05T08:00:00Z");

    let appended = chat.append([user("By the clock.")]).await;
    let prompt = chat.build(BuildPromptRequest { now, ..chat.request([user("By the request.")], 1_000) }).await;

    let by_clock = chat.try_get(&appended.message_ids[0]).await.unwrap();
    assert!(by_clock.time.unwrap().seconds > now.unwrap().seconds);
    assert_eq!(chat.try_get(&prompt.message_ids[0]).await.unwrap().time, now);
}

#[tokio::test]
async fn pages_have_the_size_asked_for_within_the_limits() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let ids = chat.append(small_talk(525)).await.message_ids;

    for (page_size, expected) in [(0, 100), (400, 400), (525, 525), (5_000, 1_000)] {
        let pages = chat.pages(ListMessagesRequest { page_size, ..Default::default() }).await;

        assert_eq!((pages[0].messages.len(), pages.len()), (expected, ids.len().div_ceil(expected)));
        assert!(pages.iter().flat_map(|page| &page.messages).map(|message| &message.id).eq(&ids));
    }
}

#[tokio::test]
async fn messages_are_filtered_by_role_and_by_when_they_were_said() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([
        user("march").at("2024-03-01T00:00:00Z"),
        assistant("january").at("2024-01-01T00:00:00Z"),
        user("february").at("2024-02-01T00:00:00Z"),
        system("april").at("2024-04-01T00:00:00Z"),
    ])
    .await;
    let listed = async |start_time, end_time, roles: &[Role]| {
        let roles = roles.iter().map(|&role| role.into()).collect();
        let filter = ListMessagesRequest { start_time, end_time, roles, page_size: 1, ..Default::default() };
        chat.list(filter).await.into_iter().map(|message| message.content).collect::<Vec<_>>()
    };

    assert_eq!(listed(at("2024-02-01T00:00:00Z"), at("2024-04-01T00:00:00Z"), &[]).await, ["march", "february"]);
    assert_eq!(listed(None, None, &[Role::System, Role::Assistant]).await, ["january", "april"]);
    assert_eq!(listed(None, at("2024-03-01T00:00:00Z"), &[Role::User]).await, ["february"]);
}

#[tokio::test]
async fn sessions_are_listed_by_page_in_the_order_that_they_began() {
    let pod = Pod::start().await;
    let (start, last) = ("2024-05-01T09:00:00Z", "2024-05-03T09:00:00Z");
    let chat = pod.chat("ada", "zebra");
    chat.append([user("One.").at(start)]).await;
    pod.chat("ada", "aardvark").say("Two.").await;
    pod.chat("ada", "mole").say("Three.").await;
    chat.append([user("Four.").id("head").at(last)]).await;
    let page = async |page_token| {
        let request = ListSessionsRequest { scope: chat.scope(), page_size: 2, page_token };
        chat.client().list_sessions(request).await.unwrap().into_inner()
    };

    let first = page(String::new()).await;
    let second = page(first.next_page_token).await;

    let (id, head_message_id) = ("zebra".into(), "head".into());
    let zebra = Session {
        id,
        message_count: 2,
        start_time: at(start),
        last_time: at(last),
        head_message_id,
        ..first.sessions[0].clone()
    };
    assert_eq!(first.sessions[0], zebra);
    let ids: Vec<_> = first.sessions.iter().chain(&second.sessions).map(|session| &session.id).collect();
    assert_eq!(ids, ["zebra", "aardvark", "mole"]);
    assert_eq!(second.next_page_token, "");
}

#[tokio::test]
async fn a_user_who_does_not_exist_reads_as_empty() {
    let pod = Pod::start().await;
    let nobody = pod.chat("nobody", "never");

    assert!(nobody.messages().await.is_empty() && nobody.sessions().await.is_empty());
    assert!(nobody.facts().await.is_empty() && nobody.search("anything").await.is_empty());
    assert_eq!((nobody.delete().await, nobody.forget().await), (0, 0));
    nobody.try_get("missing").await.refused(Code::NotFound, "MESSAGE_NOT_FOUND");
    nobody.try_expand("missing").await.refused(Code::NotFound, "HANDLE_NOT_FOUND");
}
