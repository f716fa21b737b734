//! A session can be rolled back and forked, and every past prompt can be replayed and explained.

use memcar::pb::{roll_back_session_request::Target, *};
use tonic::{Code, Response, Status};

use crate::pod::*;

async fn roll_back(chat: &Chat, target: Option<Target>, request_id: &str) -> Result<(), Status> {
    let request = RollBackSessionRequest { scope: chat.scope(), request_id: request_id.into(), target };
    chat.client().roll_back_session(request).await.map(drop)
}

fn to(id: &str) -> Option<Target> {
    Some(Target::MessageId(id.into()))
}

async fn fork(chat: &Chat, new_session: &str, message_id: &str, request_id: &str) -> Result<String, Status> {
    let (new_session_id, message_id, request_id) = (new_session.into(), message_id.into(), request_id.into());
    let request = ForkSessionRequest { scope: chat.scope(), new_session_id, message_id, request_id };
    Ok(chat.client().fork_session(request).await?.into_inner().head_message_id)
}

async fn explain(chat: &Chat, epoch: u32, prompt_number: u32) -> Result<ExplainPromptResponse, Status> {
    let request = ExplainPromptRequest { scope: chat.scope(), epoch, prompt_number, ..Default::default() };
    chat.client().explain_prompt(request).await.map(Response::into_inner)
}

/// What the last prompt of an epoch did with a message.
async fn fate(chat: &Chat, epoch: u32, session: &str, id: &str) -> (Vec<OriginKind>, Absence, u32) {
    let (message_session_id, message_id) = (session.into(), id.into());
    let request =
        ExplainPromptRequest { scope: chat.scope(), epoch, message_session_id, message_id, ..Default::default() };
    let fate = chat.client().explain_prompt(request).await.unwrap().into_inner().fate.unwrap();
    (fate.shown_as().collect(), fate.absence(), fate.folded_at_epoch)
}

#[tokio::test]
async fn a_rollback_can_be_undone_and_its_retry_moves_nothing() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Hello.").id("hello"), user("Never order anchovies for me.").id("rule")]).await;

    roll_back(&chat, to("hello"), "undo").await.unwrap();
    pod.restart().await;
    assert_eq!(chat.texts().await, ["Hello."]);
    assert!(chat.facts().await.is_empty() && chat.found("anchovies").await.is_empty());

    roll_back(&chat, to("rule"), "").await.unwrap();
    roll_back(&chat, to("hello"), "undo").await.unwrap();
    assert_eq!(chat.fact_texts().await, ["Never order anchovies for me."]);

    roll_back(&chat, None, "").await.invalid("to_start");
    roll_back(&chat, Some(Target::ToStart(false)), "").await.invalid("to_start");
    roll_back(&chat, to("nothing"), "").await.refused(Code::NotFound, "MESSAGE_NOT_FOUND");
    roll_back(&chat, Some(Target::ToStart(true)), "").await.unwrap();
    assert!(chat.texts().await.is_empty());
}

#[tokio::test]
async fn a_fork_and_its_source_each_outlive_the_other() {
    let mut pod = Pod::start().await;
    let (chat, early, whole) = (pod.chat("ada", "monday"), pod.chat("ada", "early"), pod.chat("ada", "whole"));
    let (log, original) = (build_log(2_000), build_log(900));
    let handle = chat.condense(&original, "", 300).await.handle;
    chat.append([user("Build it.").id("ask"), calls(&["c"]), result("c", &log), assistant("Built.").id("done")]).await;
    let texts = chat.texts().await;

    assert_eq!(fork(&chat, "early", "ask", "").await.unwrap(), "ask");
    assert_eq!(early.texts().await, ["Build it."]);
    fork(&chat, "spare", "", "").await.unwrap();
    assert_eq!(pod.chat("ada", "spare").delete().await, 4);
    assert!(chat.texts().await == texts);

    assert_eq!(fork(&chat, "whole", "", "").await.unwrap(), "done");
    chat.delete().await;
    early.delete().await;
    pod.restart().await;
    assert!(whole.texts().await == texts && whole.expands_to(&handle, &original).await);
    assert!(whole.prompt("Again.", 2_000).await.shows("Built."));
}

#[tokio::test]
async fn a_fork_happens_once_into_an_empty_session_and_revives_nothing_deleted() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    fork(&chat, "copy", "", "").await.refused(Code::FailedPrecondition, "SESSION_EMPTY");
    chat.append([user("Never text me.").id("rule")]).await;
    assert!(chat.delete_fact(&chat.facts().await[0].id).await);

    fork(&chat, "", "", "").await.invalid("new_session_id");
    fork(&chat, "copy", "nothing", "").await.refused(Code::NotFound, "MESSAGE_NOT_FOUND");
    fork(&chat, "copy", "", "once").await.unwrap();
    assert!(chat.facts().await.is_empty());
    pod.restart().await;
    assert!(chat.facts().await.is_empty());
    assert_eq!(fork(&chat, "copy", "", "once").await.unwrap(), "rule");
    fork(&chat, "copy", "", "twice").await.refused(Code::AlreadyExists, "SESSION_EXISTS");

    assert_eq!(pod.chat("ada", "copy").delete().await, 1);
    fork(&chat, "copy", "", "once").await.refused(Code::FailedPrecondition, "ERASED");
}

#[tokio::test]
async fn every_prompt_is_replayed_and_every_compaction_is_listed() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let (now, mut prompts) = (at("2025-03-01T09:00:00Z"), Vec::<Prompt>::new());
    for turn in small_talk(300)[1..].chunks_exact(2) {
        let (system, model) = ("Be brief.".into(), "counted-with-a-margin".into());
        prompts.push(chat.build(BuildPromptRequest { system, model, now, ..chat.request(turn, 1_000) }).await);
        if prompts.last().unwrap().epoch == 3 {
            break;
        }
    }
    pod.restart().await;

    for epoch in prompts.chunk_by(|a, b| a.epoch == b.epoch) {
        for (number, prompt) in (1..).zip(epoch) {
            let past = explain(&chat, prompt.epoch, number).await.unwrap();
            assert_eq!((&past.messages[..], &past.origins[..]), (&prompt.messages[1..], &prompt.origins[1..]));
            assert_eq!((past.token_count, past.time), (prompt.token_count, now));
        }
    }
    assert_eq!(explain(&chat, 0, 0).await.unwrap(), explain(&chat, 3, 1).await.unwrap());
    explain(&chat, 3, 2).await.refused(Code::NotFound, "PROMPT_NOT_FOUND");
    explain(&chat, 4, 0).await.refused(Code::NotFound, "PROMPT_NOT_FOUND");
    explain(&pod.chat("bob", "monday"), 0, 0).await.refused(Code::NotFound, "PROMPT_NOT_FOUND");

    let (stored, mut folded, mut page_token) = (chat.messages().await, 0, String::new());
    for pair in prompts.windows(2).filter(|pair| pair[0].epoch != pair[1].epoch) {
        let request = ListCompactionsRequest { scope: chat.scope(), page_size: 1, page_token, topic: None };
        let page = chat.client().list_compactions(request).await.unwrap().into_inner();
        let oldest_kept = pair[1].all(OriginKind::Verbatim)[0].0;
        let end = stored.iter().position(|message| message.id == oldest_kept.id).unwrap();
        let expected = Compaction {
            epoch: pair[1].epoch,
            cause: EpochCause::Compaction.into(),
            time: now,
            tokens_before: pair[0].token_count,
            tokens_after: pair[1].token_count,
            folded_message_count: (end - folded) as u32,
            first_folded_message_id: stored[folded].id.clone(),
            last_folded_message_id: stored[end - 1].id.clone(),
        };
        assert_eq!(page.compactions, [expected]);
        (folded, page_token) = (end, page.next_page_token);
    }
    assert!(folded > 0 && page_token.is_empty());
}

#[tokio::test]
async fn a_message_is_accounted_for_as_things_stood_at_the_time() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([system("Be brief.").id("system"), user("Please cancel booking QK-55120.").id("ask")]).await;
    chat.append([assistant("No.").id("no")]).await;
    roll_back(&chat, to("ask"), "").await.unwrap();
    chat.send([calls(&["c"]), result("c", &build_log(500)).id("log")], 3_000).await;
    let compacted = chat.talk_until_compaction(3_000).await.epoch;
    chat.append([user("Goodbye.").id("bye")]).await;
    roll_back(&chat, to("no"), "").await.unwrap();

    assert_eq!(fate(&chat, 1, "", "ask").await, (vec![OriginKind::Verbatim], Absence::Unspecified, 0));
    assert_eq!(fate(&chat, 1, "", "log").await, (vec![OriginKind::Condensed], Absence::Unspecified, 0));
    assert_eq!(fate(&chat, 0, "", "ask").await, (vec![OriginKind::Memory], Absence::Folded, compacted));
    assert_eq!(fate(&chat, 0, "", "no").await, (vec![], Absence::Abandoned, 0));
    assert_eq!(fate(&chat, 0, "", "bye").await, (vec![], Absence::SaidLater, 0));
    assert_eq!(fate(&chat, 0, "", "system").await, (vec![], Absence::SystemText, 0));
}

#[tokio::test]
async fn a_recalled_message_is_explained_until_it_is_erased() {
    let pod = Pod::start().await;
    let (earlier, chat) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    earlier.append([user("My locker code at the gym is 4417.").id("code")]).await;
    earlier.small_talk(20).await;
    assert!(chat.prompt("What is my locker code at the gym?", 2_000).await.notes().contains("4417"));

    assert_eq!(fate(&chat, 0, "monday", "code").await, (vec![OriginKind::Note], Absence::OtherSession, 0));

    earlier.delete().await;
    explain(&chat, 0, 0).await.refused(Code::NotFound, "PROMPT_NOT_FOUND");
}

#[tokio::test]
async fn a_listed_prompt_has_the_layers_that_it_was_built_with() {
    let pod = Pod::start().await;
    for system in ["", "You are a travel agent."] {
        let chat = pod.chat("ada", &format!("session {system}"));
        let built = chat.build(BuildPromptRequest { system: system.into(), ..chat.request([user("Hi.")], 500) }).await;

        let request = ListPromptsRequest { scope: chat.scope(), ..Default::default() };
        let listed = chat.client().list_prompts(request).await.unwrap().into_inner().prompts;
        assert_eq!(listed[0].layers, built.layers);
    }
}
