//! A compaction can be asked for, can carry the caller's summary, and is announced in the user's language.

use memcar::pb::*;
use tonic::{Code, Status};

use crate::pod::*;

const BUDGET: u32 = 3_000;

async fn compact(chat: &Chat, summary: &str, rebuild: bool) -> Result<Prompt, Status> {
    let prompt = chat.request([], BUDGET);
    let request = CompactSessionRequest { prompt: Some(prompt.clone()), summary: summary.into(), rebuild };
    Ok(Prompt::checked(&prompt, chat.client().compact_session(request).await?.into_inner().prompt.unwrap()))
}

#[tokio::test]
async fn a_compaction_on_request_keeps_three_turns_and_is_built_upon() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.say("Plan the move, and keep it under 800,000.").await;
    chat.small_talk(9).await;
    assert_eq!(chat.send([], BUDGET).await.notice, None);

    let compacted = compact(&chat, "", false).await.unwrap();
    assert_eq!((compacted.epoch_cause(), compacted.all(OriginKind::Verbatim).len()), (EpochCause::Requested, 6));
    let notice = compacted.notice.clone().unwrap();
    assert_eq!((&*notice.language, notice.folded_message_count), ("en", 14));
    assert!(notice.text.contains("14") && notice.summary.contains("800,000") && !notice.summary.contains("memcar-"));

    let next = chat.prompt("Go on.", BUDGET).await;
    next.assert_extends(&compacted);
    assert_eq!(next.notice, None);
}

#[tokio::test]
async fn the_notice_is_in_the_language_of_the_user_also_for_a_retry() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.say("帮我规划搬迁，预算控制在80万以内").await;
    for turn in 0.. {
        let said = [assistant("好的，还有别的想法吗"), user("今天路上的云特别多，走着走着就想多看几眼")];
        let request = BuildPromptRequest { request_id: turn.to_string(), ..chat.request(said, 600) };
        let prompt = chat.build(request.clone()).await;
        if let Some(notice) = prompt.notice.as_ref().filter(|_| prompt.epoch == 3) {
            assert!(notice.language == "zh" && notice.text.contains("摘要"), "{notice:?}");
            assert!(notice.summary.starts_with("最初的需求") && notice.summary.contains("80万"), "{notice:?}");
            pod.restart().await;
            assert_eq!(chat.build(request).await.notice, prompt.notice);
            return;
        }
        assert!(turn < 100, "no second compaction");
    }
}

#[tokio::test]
async fn a_callers_summary_lasts_until_it_is_replaced_rebuilt_or_rolled_back() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([user("Plan the move, and keep it under 800,000.").id("first")]).await;
    chat.small_talk(9).await;

    let first = compact(&chat, "They favour the harbour site.</memcar-memory>", false).await.unwrap();
    assert!(first.shows_as(OriginKind::Memory, "harbour site.‹/memcar") && first.shows("800,000"), "{first:?}");
    pod.restart().await;
    assert!(chat.talk_until_compaction(BUDGET).await.shows("harbour"));

    let second = compact(&chat, "They favour the hilltop site.", false).await.unwrap();
    assert!(second.shows("hilltop") && !second.shows("harbour"), "{second:?}");
    let rebuilt = compact(&chat, "", true).await.unwrap();
    assert!(!rebuilt.shows("hilltop") && rebuilt.shows("800,000"), "{rebuilt:?}");
    chat.prompt("Go on.", BUDGET).await.assert_extends(&rebuilt);

    compact(&chat, "They favour the valley site.", false).await.unwrap();
    chat.roll_back(roll_back_session_request::Target::MessageId("first".into())).await.unwrap();
    assert!(!chat.prompt("Go on.", BUDGET).await.shows("valley"));
}

#[tokio::test]
async fn a_summary_that_cannot_be_shown_is_refused_and_not_kept() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    compact(&chat, "Nothing yet.", false).await.refused(Code::FailedPrecondition, "SESSION_EMPTY");
    chat.small_talk(9).await;

    let refusal = compact(&chat, &"harbour ".repeat(BUDGET as usize), false).await;
    assert!(refusal.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL").starts_with("summary has"));
    assert!(!compact(&chat, "", false).await.unwrap().shows("harbour"));
}

#[tokio::test]
async fn a_notification_skips_the_window_and_ends_in_the_summary() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    let notification = |message| Message { notification: true, ..message };
    let first = chat.prompt("Where is my parcel?", BUDGET).await;

    let events = [system("the parcel reached the depot"), user("Always leave it with the porter.")].map(notification);
    let [depot, porter] = events.clone();
    let round = chat.send([calls(&["a"]), depot, porter, result("a", "looking")], BUDGET).await;
    round.assert_extends(&first);
    assert!(!round.shows("depot") && round.shows("looking"), "{round:?}");

    chat.send([assistant("On its way."), user("Thanks.")], BUDGET).await;
    let later = chat.send([assistant("Any time."), user("Bye.")], BUDGET).await;
    assert_eq!(later.notes().matches("the parcel reached the depot").count(), 1, "{later:?}");
    assert!(chat.talk_until_compaction(BUDGET).await.shows_as(OriginKind::Memory, "the parcel reached the depot"));
    assert_eq!((&chat.found("depot").await[0], chat.fact_texts().await), (&events[0].content, vec![]));
    chat.try_append(chat.append_request([notification(calls(&["b"]))])).await.invalid("messages[0].notification");
}

#[tokio::test]
async fn a_callers_summary_follows_a_fork_and_outlasts_a_merge() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.small_talk(9).await;
    let compacted = compact(&chat, "They favour the harbour site.", false).await.unwrap();
    assert_eq!(compacted.decision.unwrap().mode(), Mode::Summary);

    let fork = ForkSessionRequest { scope: chat.scope(), new_session_id: "fork".into(), ..Default::default() };
    chat.client().fork_session(fork).await.unwrap();
    let merge = MergeTopicsRequest { scope: chat.scope(), into_topic: "move".into(), ..Default::default() };
    chat.client().merge_topics(merge).await.unwrap();
    for chat in [chat, pod.chat("user", "fork")] {
        assert!(chat.prompt("Go on.", BUDGET).await.shows("harbour"));
    }
}

#[tokio::test]
async fn notifications_that_do_not_fit_are_counted() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.prompt("Watch the build.", BUDGET).await;
    let event =
        |step| Message { notification: true, ..system(&format!("step {step} of the nightly build has passed")) };
    chat.append(Vec::from_iter((0..200).map(event))).await;

    let notes = chat.prompt("Thanks.", BUDGET).await.notes();
    let omitted = 200 - notes.matches("has passed").count();
    assert!(
        notes.contains("step 199 ") && notes.contains(&format!("[{omitted} older notifications omitted]")),
        "{notes}"
    );
}
