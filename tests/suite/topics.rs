//! Each topic of a session has its own window, until it is merged into another.

use memcar::pb::*;
use tonic::{Code, Status};

use crate::pod::*;

const BUDGET: u32 = 2_000;

fn on(topic: &str, message: Message) -> Message {
    Message { topic: Some(topic.into()), ..message }
}

fn window(prompt: &Prompt) -> Vec<&str> {
    prompt.all(OriginKind::Verbatim).iter().map(|(message, _)| message.content.as_str()).collect()
}

async fn merge(chat: &Chat, from: &str, into: &str) -> Result<(), Status> {
    let (from_topic, into_topic) = (from.into(), into.into());
    let request = MergeTopicsRequest { scope: chat.scope(), from_topic, into_topic, ..Default::default() };
    chat.client().merge_topics(request).await.map(drop)
}

#[tokio::test]
async fn coming_back_to_a_topic_extends_its_own_last_prompt() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    let flights = chat.send([system("Be brief."), on("flights", user("to Oslo").id("oslo"))], BUDGET).await;
    let hotels = chat.send([assistant("when?"), on("hotels", user("by the sea"))], BUDGET).await;
    assert_eq!((window(&hotels), &*hotels.messages[0].content), (vec!["by the sea"], "Be brief."));
    chat.talk_until_compaction(BUDGET).await;
    pod.restart().await;

    let back =
        chat.send([on("flights", calls(&["a"])), on("hotels", result("a", "sold out")), user("in May")], BUDGET).await;
    back.assert_extends(&flights);
    assert_eq!(window(&back), ["to Oslo", "when?", "", "sold out", "in May"]);

    let (topic, message_id) = (Some("hotels".into()), "oslo".into());
    let request = ExplainPromptRequest { scope: chat.scope(), topic, message_id, ..Default::default() };
    let fate = chat.client().explain_prompt(request).await.unwrap().into_inner().fate.unwrap();
    assert_eq!(fate.absence(), Absence::OtherTopic);
}

#[tokio::test]
async fn merged_topics_share_one_window_in_the_order_said() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    for (topic, text) in [("flights", "one"), ("hotels", "two"), ("cars", "three"), ("flights", "four")] {
        chat.send([on(topic, user(text))], BUDGET).await;
    }
    merge(&chat, "hotels", "flights").await.unwrap();
    pod.restart().await;

    let merged = chat.send([on("hotels", user("five"))], BUDGET).await;
    assert_eq!((merged.epoch_cause(), window(&merged)), (EpochCause::TopicsMerged, vec!["one", "two", "four", "five"]));
    chat.send([user("six")], BUDGET).await.assert_extends(&merged);
    let session = chat.sessions().await.remove(0);
    let topics: Vec<_> = session.topics.iter().map(|it| (&*it.name, it.message_count)).collect();
    assert_eq!((&*session.current_topic, topics), ("flights", vec![("flights", 5), ("cars", 1)]));

    merge(&chat, "boats", "cars").await.refused(Code::NotFound, "TOPIC_NOT_FOUND");
    merge(&chat, "cars", "cars").await.invalid("into_topic");
}

#[tokio::test]
async fn a_preview_or_a_rollback_leaves_no_topic_behind() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    let first = chat.send([user("one").id("one")], BUDGET).await;
    chat.build(BuildPromptRequest { preview: true, ..chat.request([on("hotels", user("two"))], BUDGET) }).await;
    chat.send([], BUDGET).await.assert_extends(&first);

    chat.send([on("hotels", user("three"))], BUDGET).await;
    chat.roll_back(roll_back_session_request::Target::MessageId("one".into())).await.unwrap();
    assert_eq!(window(&chat.prompt("four", BUDGET).await), ["one", "four"]);
    assert_eq!(chat.sessions().await[0].topics.len(), 1);
}

#[tokio::test]
async fn an_answer_is_never_paired_with_another_topics_question() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([
        on("trip", assistant("Shall I book the ferry for 850 euros?")),
        on("db", assistant("Shall I drop table 4417?")),
        on("trip", user("Yes")),
    ])
    .await;
    chat.small_talk(100).await;
    let verified = chat.prompt("What exactly did you say about the ferry?", BUDGET).await;
    assert!(
        verified.notes().contains("850 euros?\nuser: Yes") && !verified.notes().contains("?\nassistant: Shall I drop"),
        "{verified:?}"
    );

    merge(&chat, "db", "trip").await.unwrap();
    assert!(!chat.prompt("Go on.", BUDGET).await.shows("[asked: Shall I drop"));
}
