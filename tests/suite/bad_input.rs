//! Bad input gets a stable reason and a message that names the field, and nothing of it is stored.

use memcar::pb::*;
use prost_types::Timestamp;

use crate::pod::*;

#[tokio::test]
async fn every_rpc_with_a_scope_needs_a_user() {
    let pod = Pod::start().await;
    let mut client = pod.client();
    macro_rules! refuses {
        ($($rpc:ident($request:ident { $($field:ident: $value:expr),* })),* $(,)?) => {$(
            #[allow(clippy::needless_update, reason = "some requests have no other field")]
            let request = $request { scope: pod.chat("", "monday").scope(), $($field: $value.into(),)* ..Default::default() };
            client.$rpc(request.clone()).await.invalid("scope.user_id");
            let mut request = request;
            request.scope = None;
            client.$rpc(request).await.invalid("scope");
        )*};
    }

    refuses!(
        build_prompt(BuildPromptRequest { max_prompt_tokens: 100_u32 }),
        append_messages(AppendMessagesRequest {}),
        list_messages(ListMessagesRequest {}),
        get_message(GetMessageRequest { message_id: "id" }),
        list_sessions(ListSessionsRequest {}),
        delete_session(DeleteSessionRequest {}),
        search(SearchRequest { query: "word" }),
        condense(CondenseRequest {}),
        expand(ExpandRequest { handle: "handle" }),
        put_fact(PutFactRequest { text: "fact" }),
        list_facts(ListFactsRequest {}),
        delete_fact(DeleteFactRequest { fact_id: "id" }),
        forget_user(ForgetUserRequest {}),
        wait_until_idle(WaitUntilIdleRequest {}),
    );
}

#[tokio::test]
async fn names_are_limited_in_bytes() {
    let pod = Pod::start().await;
    let append = async |chat: Chat| chat.try_append(chat.append_request([user("Hello.")])).await;
    let (tenant, name) = ("é".repeat(64), "é".repeat(128));

    append(pod.tenant_chat(&tenant, &name, &name)).await.unwrap();

    append(pod.tenant_chat(&format!("{tenant}x"), "ada", "monday")).await.invalid("scope.tenant");
    append(pod.chat(&format!("{name}x"), "monday")).await.invalid("scope.user_id");
    append(pod.chat("ada", &format!("{name}x"))).await.invalid("scope.session_id");
}

#[tokio::test]
async fn a_missing_session_is_not_taken_for_all_of_them() {
    let pod = Pod::start().await;
    let (chat, mut client) = (pod.chat("ada", ""), pod.client());
    let scope = || chat.scope();

    chat.try_append(chat.append_request([user("Hello.")])).await.invalid("scope.session_id");
    chat.try_build(chat.request([user("Hello.")], 1_000)).await.invalid("scope.session_id");
    chat.try_get("id").await.invalid("scope.session_id");
    client
        .list_messages(ListMessagesRequest { scope: scope(), ..Default::default() })
        .await
        .invalid("scope.session_id");
    client
        .delete_session(DeleteSessionRequest { scope: scope(), ..Default::default() })
        .await
        .invalid("scope.session_id");
}

#[tokio::test]
async fn one_bad_message_refuses_its_whole_request() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let long = |bytes| "x".repeat(bytes);

    for (field, bad) in [
        ("role", Message { role: 0, ..user("") }),
        ("role", Message { role: 99, ..user("") }),
        ("id", user("").id(&long(257))),
        ("name", Message { name: long(257), ..user("") }),
        ("source", Message { source: long(257), ..user("") }),
        ("importance", Message { importance: Some(1.5), ..user("") }),
        ("importance", Message { importance: Some(f32::NAN), ..user("") }),
        ("metadata", Message { metadata: [("key".into(), long(65 << 10))].into(), ..user("") }),
        ("time", Message { time: Some(Timestamp { seconds: i64::MAX, nanos: 0 }), ..user("") }),
        ("tool_calls", Message { role: Role::User.into(), ..calls(&["call"]) }),
        ("tool_calls[0].id", calls(&[&long(1_025)])),
        ("tool_call_id", Message { tool_call_id: "call".into(), ..user("") }),
        ("tool_call_id", result(&long(1_025), "")),
        ("parts[0].kind", user("").part(PartKind::Unspecified, "data")),
    ] {
        let (field, messages) = (format!("messages[1].{field}"), [user("Fine."), bad]);
        chat.try_append(chat.append_request(messages.clone())).await.invalid(&field);
        chat.try_build(chat.request(messages, 10_000)).await.invalid(&field);
    }

    assert!(chat.sessions().await.is_empty());
}

#[tokio::test]
async fn other_fields_are_named_when_they_are_at_fault() {
    let pod = Pod::start().await;
    let (chat, mut client) = (pod.chat("ada", "monday"), pod.client());
    let hello = || chat.request([user("Hello.")], 1_000);
    let fact = |text| PutFactRequest { scope: chat.scope(), text, ..Default::default() };
    let never = Some(Timestamp { seconds: i64::MIN, nanos: 0 });

    chat.try_build(BuildPromptRequest { max_prompt_tokens: 0, ..hello() }).await.invalid("max_prompt_tokens");
    chat.try_build(BuildPromptRequest { encoding: 99, ..hello() }).await.invalid("encoding");
    chat.try_build(BuildPromptRequest { now: never, ..hello() }).await.invalid("now");
    chat.try_build(BuildPromptRequest { request_id: "x".repeat(257), ..hello() }).await.invalid("request_id");
    chat.try_append(chat.append_request(vec![user(""); 100_001])).await.invalid("messages");
    chat.try_get("").await.invalid("message_id");
    client.search(SearchRequest { scope: chat.scope(), ..Default::default() }).await.invalid("query");
    client.put_fact(fact(String::new())).await.invalid("text");
    client.put_fact(fact("x".repeat(4_097))).await.invalid("text");
    client.delete_fact(DeleteFactRequest { scope: chat.scope(), ..Default::default() }).await.invalid("fact_id");
    let condense = CondenseRequest { tool_name: "x".repeat(257), ..chat.condense_request("", "", 0) };
    client.condense(condense).await.invalid("tool_name");

    assert!(chat.sessions().await.is_empty() && chat.facts().await.is_empty());
}

#[tokio::test]
async fn a_made_up_page_token_is_refused() {
    let pod = Pod::start().await;
    let (chat, mut client) = (pod.chat("ada", "monday"), pod.client());
    let handle = chat.condense(&build_log(100), "", 200).await.handle;
    let (scope, token) = (|| chat.scope(), || "not a token".to_owned());

    let messages = ListMessagesRequest { scope: scope(), page_token: token(), ..Default::default() };
    client.list_messages(messages).await.invalid("page_token");
    let sessions = ListSessionsRequest { scope: scope(), page_token: token(), page_size: 0 };
    client.list_sessions(sessions).await.invalid("page_token");
    client
        .list_facts(ListFactsRequest { scope: scope(), page_token: token(), page_size: 0, ..Default::default() })
        .await
        .invalid("page_token");
    client
        .expand(ExpandRequest { scope: scope(), page_token: token(), handle, ..Default::default() })
        .await
        .invalid("page_token");
}

#[tokio::test]
async fn the_largest_numbers_do_not_wrap_around() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let mut costly = user("Look.").part(PartKind::Image, "one").part(PartKind::Image, "two");
    costly.parts.iter_mut().for_each(|part| part.token_count = Some(1 << 31));

    let prompt = chat.send([costly], 1_000).await;
    assert!(prompt.shows_as(OriginKind::Condensed, "Look.") && prompt.parts(PartKind::Image).count() == 0);

    let chat = pod.chat("ada", "tuesday");
    let request = BuildPromptRequest { model: "homemade-7b".into(), ..chat.request([user("Hello.")], u32::MAX) };
    assert_eq!(chat.build(request).await.sent(), [user("Hello.")]);
}
