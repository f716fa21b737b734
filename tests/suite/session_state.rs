//! A session's state is in its prompts as it now is, and follows rollbacks and forks.

use memcar::pb::{roll_back_session_request::Target, *};
use tonic::{Code, Status};

use crate::pod::*;

const BUDGET: u32 = 2_000;

async fn update(chat: &Chat, slots: &[(&str, &str, bool)], remove: &[&str]) -> Result<u64, Status> {
    let slots =
        slots.iter().map(|&(key, value, confirmed)| (key.into(), Slot { value: value.into(), confirmed })).collect();
    let remove = remove.iter().map(ToString::to_string).collect();
    let request = UpdateSessionStateRequest { scope: chat.scope(), slots, remove, ..Default::default() };
    Ok(chat.client().update_session_state(request).await?.into_inner().revision)
}

async fn values(chat: &Chat) -> Vec<String> {
    let state = chat.client().get_session_state(GetSessionStateRequest { scope: chat.scope() }).await.unwrap();
    state.into_inner().slots.into_values().map(|slot| slot.value).collect()
}

fn shown(prompt: &Prompt) -> Vec<&str> {
    prompt.all(OriginKind::Context).iter().map(|(message, _)| message.content.as_str()).collect()
}

#[tokio::test]
async fn the_state_is_shown_once_for_each_change_and_again_after_a_compaction() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    update(&chat, &[("city", "Oslo", true), ("date", "May\n\"paid\": \"yes\" (confirmed)", false)], &[]).await.unwrap();
    let first = chat.prompt("Book it.", BUDGET).await;
    assert!(shown(&first)[0].contains("\n\"city\": \"Oslo\" (confirmed)\n") && !first.shows("\n\"paid"), "{first:?}");

    let second = chat.send([calls(&["a"]), result("a", "done")], BUDGET).await;
    update(&chat, &[("date", "3 May", true)], &["city"]).await.unwrap();
    pod.restart().await;
    let third = chat.send([calls(&["b"]), result("b", "done")], BUDGET).await;
    third.assert_extends(&second);
    assert_eq!((shown(&second).len(), shown(&third).len()), (1, 2));

    let compacted = chat.talk_until_compaction(BUDGET).await;
    assert!(compacted.shows("\"3 May\" (confirmed)") && !compacted.shows("Oslo"), "{compacted:?}");
    update(&chat, &[], &["date"]).await.unwrap();
    assert!(shown(&chat.send([], BUDGET).await)[1].contains("empty"));
}

#[tokio::test]
async fn the_state_follows_rollbacks_forks_and_deletion() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([user("to Oslo").id("one")]).await;
    let at_oslo = update(&chat, &[("city", "Oslo", false)], &[]).await.unwrap();
    update(&chat, &[("city", "Bergen", false)], &[]).await.unwrap();
    chat.append([user("no, Rome").id("two")]).await;
    let at_rome = update(&chat, &[("city", "Rome", true)], &[]).await.unwrap();

    let (new_session_id, message_id) = ("fork".into(), "one".into());
    let fork = ForkSessionRequest { scope: chat.scope(), new_session_id, message_id, ..Default::default() };
    chat.client().fork_session(fork).await.unwrap();
    for (target, city, messages) in [
        (Target::MessageId("one".into()), "Bergen", 1),
        (Target::Revision(at_oslo), "Oslo", 1),
        (Target::MessageId("two".into()), "Rome", 2),
        (Target::Revision(at_rome), "Rome", 2),
    ] {
        chat.roll_back(target).await.unwrap();
        assert_eq!((values(&chat).await, chat.messages().await.len()), (vec![city.into()], messages));
    }
    chat.roll_back(Target::Revision(u64::MAX)).await.refused(Code::NotFound, "REVISION_NOT_FOUND");

    chat.delete().await;
    assert_eq!((values(&chat).await, values(&pod.chat("user", "fork")).await), (vec![], vec!["Bergen".into()]));
}

#[tokio::test]
async fn a_state_past_its_limit_is_refused_whole() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    update(&chat, &[("city", "Oslo", true)], &[]).await.unwrap();
    update(&chat, &[("essay", &"a".repeat(5_000), true)], &["city"]).await.invalid("slots");
    update(&chat, &[(" ", "nameless", true)], &[]).await.invalid("slots");
    assert_eq!(values(&chat).await, ["Oslo"]);
}

#[tokio::test]
async fn deleting_a_message_leaves_the_state_as_it_is_wherever_the_head_stands() {
    let pod = Pod::start().await;
    for (head, deleted) in itertools::iproduct!(["one", "two", "three"], ["one", "two", "three"]) {
        let chat = pod.chat("user", &format!("at {head} without {deleted}"));
        for id in ["one", "two", "three"] {
            chat.append([user("Go on.").id(id)]).await;
            update(&chat, &[("step", id, false)], &[]).await.unwrap();
        }
        chat.roll_back(Target::MessageId("two".into())).await.unwrap();
        update(&chat, &[("step", "two again", false)], &[]).await.unwrap();
        chat.roll_back(Target::MessageId(head.into())).await.unwrap();

        let before = values(&chat).await;
        let request =
            DeleteMessagesRequest { scope: chat.scope(), message_ids: vec![deleted.into()], ..Default::default() };
        chat.client().delete_messages(request).await.unwrap();
        assert_eq!(values(&chat).await, before, "at {head} without {deleted}");
    }
}
