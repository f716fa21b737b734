//! What leaves the window leaves its numbers, decisions and promises behind, in the words that were said.

use memcar::pb::*;

use crate::pod::*;

/// The memory block after `history` has been through two compactions.
async fn summary_of(history: &[Message]) -> String {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.send([&[user("Help me plan the office move."), assistant("Gladly.")], history].concat(), 4_000).await;
    chat.talk_until_compaction(4_000).await;
    chat.talk_until_compaction(4_000).await.only(OriginKind::Memory).0.content.clone()
}

#[track_caller]
fn assert_under(summary: &str, heading: &str, text: &str) {
    let section = summary.split_once(heading).map(|(_, rest)| rest.split_once(":\n").map_or(rest, |(own, _)| own));
    assert!(section.is_some_and(|section| section.contains(text)), "{text:?} is not under {heading:?}: {summary}");
}

#[tokio::test]
async fn amounts_keep_the_words_that_give_them_meaning() {
    let summary = summary_of(&[
        user("It has been a long and rather tiresome week for all of us, but keep it under 800,000."),
        assistant("Understood."),
        user("最近大家都挺忙的，也没怎么顾得上这件事，装修预算控制在35万以内。"),
    ])
    .await;

    assert_under(&summary, "began with:\n", "Help me plan the office move.");
    assert_under(&summary, "win):\n", "keep it under 800,000");
    assert_under(&summary, "win):\n", "装修预算控制在35万以内");
    assert!(!summary.contains("tiresome"), "{summary}");
}

#[tokio::test]
async fn a_yes_is_kept_with_its_question_and_a_deferral_stays_open() {
    let summary = summary_of(&[
        assistant("Shall I sign the lease at 4,200 a month?"),
        user("Yes."),
        assistant("Which floor would you like?"),
        user("Not sure yet."),
        assistant("I will send the floor plans by March 3."),
    ])
    .await;

    assert_under(&summary, "Decisions:\n", "Yes. [asked: Shall I sign the lease at 4,200 a month?]");
    assert_under(&summary, "Open questions:\n", "Which floor would you like?");
    assert_under(&summary, "Promised:\n", "I will send the floor plans by March 3.");
}

#[tokio::test]
async fn tool_rounds_leave_their_calls_failures_and_ids() {
    let rounds =
        [calls(&["a"]), result("a", "Error: the van is booked"), calls(&["b"]), result("b", "Reserved as VAN-77120.")];
    let summary = summary_of(&rounds).await;

    for kept in [r#"shell {"run":"make"}"#, "Error: the van is booked", "VAN-77120"] {
        assert_under(&summary, "Tool use:\n", kept);
    }
}

#[tokio::test]
async fn what_the_caller_calls_important_stays_whole() {
    let important = Message { importance: Some(0.9), ..user("the lift is out of order on wet days") };
    let summary = summary_of(&[important, assistant("Noted."), user("the stairs are narrow in places")]).await;

    assert!(summary.contains("the lift is out of order on wet days") && !summary.contains("stairs"), "{summary}");
}

#[tokio::test]
async fn a_repeated_request_brings_back_what_came_of_it() {
    let pod = Pod::start().await;
    let request = "Could you find a quiet place for the team dinner?";
    pod.chat("ada", "monday").append([user(request), assistant("Try the boathouse.")]).await;
    pod.chat("ada", "monday").small_talk(4).await;
    pod.chat("ada", "monday").say("Somewhere serving dumplings would be better.").await;
    let chat = pod.chat("ada", "friday");
    chat.say("Good morning.").await;

    let prompt = chat.prompt(request, 4_000).await;
    assert!(prompt.shows("boathouse") && prompt.shows("dumplings"), "{prompt:?}");
}

/// The memory block once `said` has left the window, with room to spare.
async fn roomy_summary_of(pod: &Pod, said: &[Message]) -> String {
    let chat =
        pod.chat(&said.iter().map(|it| it.content.chars().take(20).collect::<String>()).collect::<String>(), "s");
    chat.say("Help me with a few errands today.").await;
    chat.append(said).await;
    chat.small_talk(250).await;
    chat.prompt("Go on.", 8_000).await.only(OriginKind::Memory).0.content.clone()
}

#[tokio::test]
async fn no_clause_is_parted_from_its_denial_or_condition() {
    let pod = Pod::start().await;
    for sentence in [
        "Whatever the bank tells you this week we will not, under any circumstances, transfer the 40,000 to them.",
        "I'd be happy to pay the full 9,000 deposit up front, but only if the landlord fixes the roof first.",
        "如果房东在下个月之前把屋顶和厨房都修好的话，我就付9000元押金。",
    ] {
        let summary = roomy_summary_of(&pod, &[user(sentence)]).await;
        assert!(summary.contains(sentence), "{summary}");
    }
}

#[tokio::test]
async fn a_short_answer_is_kept_whole_with_its_question() {
    let pod = Pod::start().await;
    for (question, after, answer, is_an_answer) in [
        ("Should I book the 9:15 flight?", "", "Yes. No wait, cancel that.", true),
        ("Should I cancel order 88213?", "", "Please don't.", true),
        ("Shall I wire $5,000 to Acme?", " Let me know.", "Yes", true),
        ("Shall we meet at 12 Park Rd. for lunch on 3 May?", "", "ok", true),
        ("要取消订单88213吗？", "", "先别取消", true),
        ("要现在付款吗？", "", "可以不付吗？", false),
    ] {
        let summary = roomy_summary_of(&pod, &[assistant(&format!("{question}{after}")), user(answer)]).await;
        assert_eq!(summary.contains(&format!("{answer} [asked: {question}]")), is_an_answer, "{summary}");
        assert!(!summary.contains("Tool use"), "{summary}");
    }
}
