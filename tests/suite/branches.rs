//! Regenerating and editing move the head. What is left behind stays stored, but leaves prompts, search and facts.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

#[tokio::test]
async fn regenerating_drops_the_old_reply_from_the_prompt_but_not_from_the_store() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let history = [user("Name my boat.").id("ask"), assistant("Barnacle.").id("old"), user("Hm.").id("hm")];
    chat.send(history, 1_000).await;

    let prompt = chat.build(BuildPromptRequest { after_message_id: "ask".into(), ..chat.request([], 1_000) }).await;
    assert_eq!((prompt.epoch, prompt.epoch_cause()), (2, EpochCause::Branch));
    assert_eq!(prompt.sent(), [user("Name my boat.")]);

    pod.restart().await;
    chat.append([assistant("Petrel.").id("new")]).await;

    assert_eq!(chat.texts().await, ["Name my boat.", "Petrel."]);
    let all = chat.list(ListMessagesRequest { include_abandoned: true, ..Default::default() }).await;
    let tree: Vec<_> = all.iter().map(|message| (&*message.id, &*message.parent_id)).collect();
    assert_eq!(tree, [("ask", ""), ("old", "ask"), ("hm", "old"), ("new", "ask")]);
    let session = &chat.sessions().await[0];
    assert_eq!((session.message_count, &*session.head_message_id), (2, "new"));
}

#[tokio::test]
async fn an_edited_first_message_leaves_search_facts_and_other_sessions_prompts() {
    let pod = Pod::start().await;
    let (chat, other) = (pod.chat("ada", "monday"), pod.chat("ada", "tuesday"));
    chat.say("Never order anchovies for me.").await;
    assert!(other.prompt("Order a pizza.", 2_000).await.shows("anchovies"));

    let edit = chat.append_request([user("Never order olives for me.")]);
    chat.try_append(AppendMessagesRequest { from_start: true, ..edit }).await.unwrap();

    assert_eq!(chat.fact_texts().await, ["Never order olives for me."]);
    assert!(chat.found("anchovies").await.is_empty());
    let prompt = other.prompt("Make it a large one.", 2_000).await;
    assert_eq!(prompt.epoch_cause(), EpochCause::Erasure);
    assert!(prompt.shows("olives") && !prompt.shows("anchovies"), "{prompt:?}");
}

#[tokio::test]
async fn going_back_to_an_abandoned_message_revives_its_branch() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let append_after = async |id: &str, message| {
        let request = AppendMessagesRequest { after_message_id: id.into(), ..chat.append_request([message]) };
        chat.try_append(request).await.unwrap();
    };
    chat.append([user("Name my boat.").id("ask"), assistant("Barnacle.").id("first")]).await;
    append_after("ask", assistant("Petrel.")).await;

    append_after("first", user("That one.")).await;

    assert_eq!(chat.texts().await, ["Name my boat.", "Barnacle.", "That one."]);
    assert_eq!(chat.found("barnacle petrel").await, ["Barnacle."]);
}

#[tokio::test]
async fn rolling_back_past_a_compaction_takes_the_abandoned_turns_out_of_the_summary() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Hello.").id("hello"), user("Please cancel booking QK-55120.")]).await;
    assert!(chat.talk_until_compaction(3_000).await.shows_as(OriginKind::Memory, "QK-55120"));

    let request = chat.request([user("Which booking was it?")], 3_000);
    let prompt = chat.build(BuildPromptRequest { after_message_id: "hello".into(), ..request }).await;

    assert_eq!(prompt.sent(), [user("Hello."), user("Which booking was it?")]);
}

#[tokio::test]
async fn a_branch_needs_one_starting_point_in_its_own_session() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("Here.").id("here")]).await;
    pod.chat("ada", "tuesday").append([user("There.").id("there")]).await;
    let branch = |id: &str, from_start| AppendMessagesRequest {
        after_message_id: id.into(),
        from_start,
        ..chat.append_request([user("Lost.")])
    };

    chat.try_append(branch("there", false)).await.refused(Code::NotFound, "MESSAGE_NOT_FOUND");
    chat.try_append(branch("here", true)).await.invalid("from_start");

    assert_eq!(chat.texts().await, ["Here."]);
}

#[tokio::test]
async fn a_known_id_never_silently_undoes_an_edit_or_drops_a_turn() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let rest = [assistant("Sent.").id("2"), user("Thanks.").id("3")];
    chat.append([&[user("Send 100.").id("1")][..], &rest].concat()).await;

    let edited = chat.request([&[user("Send 5.").id("1b")][..], &rest].concat(), 1_000);
    let refusal = chat.try_build(BuildPromptRequest { from_start: true, ..edited }).await;
    assert!(refusal.refused(Code::AlreadyExists, "MESSAGE_ID_CONFLICT").contains("messages[1]"));

    let regenerated = chat.append_request([assistant("Done.").id("2b")]);
    chat.try_append(AppendMessagesRequest { after_message_id: "1".into(), ..regenerated }).await.unwrap();
    chat.try_build(chat.request([rest[1].clone()], 1_000)).await.refused(Code::AlreadyExists, "MESSAGE_ID_CONFLICT");
}

#[tokio::test]
async fn a_prompt_resent_from_the_start_keeps_the_result_that_it_showed_condensed() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let shown = chat.send([user("Build it."), calls(&["c"]), result("c", &build_log(500))], 2_000).await;

    let resent = chat.request([shown.messages.clone(), vec![assistant("Built."), user("Good.")]].concat(), 2_000);
    chat.build(BuildPromptRequest { from_start: true, ..resent }).await.assert_extends(&shown);
}

#[tokio::test]
async fn an_instruction_outlives_an_edit_of_its_repetition() {
    let pod = Pod::start().await;
    pod.chat("ada", "monday").say("Never text me.").await;
    let chat = pod.chat("ada", "tuesday");
    chat.prompt("Never text me.", 2_000).await;

    let prompt = chat.build(BuildPromptRequest { from_start: true, ..chat.request([user("Hello.")], 2_000) }).await;
    assert!(prompt.shows("Never text me."), "{prompt:?}");
}

#[tokio::test]
async fn a_revived_branch_loses_the_thinking_that_was_signed_over_its_context() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.build(BuildPromptRequest { turn_context: "9 am".into(), ..chat.request([user("Hi.")], 2_000) }).await;
    let thought = assistant("").part(PartKind::Thinking, "signed");
    let prompt = chat.send([thought, assistant("Hello."), user("More.").id("more")], 2_000).await;
    assert_eq!(prompt.parts(PartKind::Thinking).count(), 1);
    chat.build(BuildPromptRequest { from_start: true, ..chat.request([user("Hey.")], 2_000) }).await;

    let prompt = chat.build(BuildPromptRequest { after_message_id: "more".into(), ..chat.request([], 2_000) }).await;
    assert_eq!(prompt.sent(), [user("Hi."), assistant("Hello."), user("More.")]);
}
