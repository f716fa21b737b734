//! What was said in any session can be found, and is recalled when a turn needs it.

use memcar::pb::*;

use crate::pod::*;

#[tokio::test]
async fn a_hit_is_verbatim_and_says_who_said_it_where_and_when() {
    let pod = Pod::start().await;
    let said = user("We painted the shutters ochre.").id("paint").at("2022-08-14T15:00:00Z");
    let chat = pod.chat("ada", "summer");
    chat.small_talk(20).await;
    chat.append([Message { name: "Ada".into(), ..said.clone() }, user("The shutter squeaks.")]).await;

    // Without waiting for background work, which what was said does not need.
    let request = SearchRequest {
        scope: pod.chat("ada", "winter").scope(),
        query: "painting shutter".into(),
        ..Default::default()
    };
    let hits = pod.client().search(request).await.unwrap().into_inner().hits;

    assert_eq!((&hits[0].text, hits[0].role(), &*hits[0].name), (&said.content, Role::User, "Ada"));
    assert_eq!(hits[0].time, said.time);
    let source = hits[0].source.as_ref().unwrap();
    assert_eq!((&*source.session_id, &*source.message_id), ("summer", "paint"));
    assert!(hits[0].score > hits[1].score);
}

#[tokio::test]
async fn a_search_returns_ten_hits_unless_told_otherwise() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(1_100).await;

    for (limit, expected) in [(0, 10), (3, 3), (5_000, 1_000)] {
        let request = SearchRequest { scope: chat.scope(), query: "stroll".into(), limit, ..Default::default() };
        assert_eq!(chat.client().search(request).await.unwrap().into_inner().hits.len(), expected);
    }
}

#[tokio::test]
async fn a_chinese_word_is_found_inside_a_sentence() {
    let pod = Pod::start().await;
    let chat = pod.chat("lin", "monday");
    chat.append([user("周末我常去西湖边骑车"), user("明天的会议改到下午"), user("家里养了一只猫")]).await;

    assert_eq!(chat.found("西湖").await, ["周末我常去西湖边骑车"]);
    assert_eq!(chat.found("猫").await, ["家里养了一只猫"]);
}

#[tokio::test]
async fn tool_outputs_and_facts_are_found_and_system_messages_are_not() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log_around("the gearbox overheated", 3_000);
    chat.append([system("You are a zeppelin mechanic."), calls(&["check"]), result("check", &output)]).await;
    let fact = chat.put_fact("Ada prefers metric spanners.", false).await;

    for _ in 0..2 {
        let hit = chat.search("gearbox").await.remove(0);
        assert!(hit.text.contains("gearbox") && hit.text.len() < output.len() / 10 && output.contains(&hit.text));
        assert!(chat.expands_to(&hit.source.unwrap().handle, &output).await);
        assert_eq!(chat.search("spanner").await.remove(0).source.unwrap().fact_id, fact);
        assert!(chat.found("zeppelin").await.is_empty());
        pod.restart().await;
    }
}

#[tokio::test]
async fn recalled_messages_are_dated_by_when_they_were_said_not_imported() {
    let pod = Pod::start().await;
    let (later, earlier) = ("I sold the canoe yesterday.", "I bought a canoe last month.");
    pod.chat("ada", "later").append([user(later).at("2022-09-17T12:00:00Z")]).await;
    pod.chat("ada", "earlier").append([user(earlier).at("2019-04-06T12:00:00Z")]).await;

    let chat = pod.chat("ada", "today");
    let question = chat.request([user("What became of my canoe?")], 4_000);
    let prompt = chat.build(BuildPromptRequest { now: at("2020-01-01T00:00:00Z"), ..question }).await;

    let note = &prompt.only(OriginKind::Note).0.content;
    let places = ["2019-04-06", earlier, "2022-09-17", later].map(|text| note.find(text));
    assert!(places[0].is_some() && places.is_sorted(), "{note}");
}

#[tokio::test]
async fn a_turn_that_left_the_window_is_recalled_when_asked_about() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let said = "My grandmother's dumpling recipe uses caraway.";
    chat.small_talk(100).await;
    chat.say(said).await;
    chat.small_talk(100).await;
    let first = chat.prompt("Hello.", 2_000).await;
    assert!(!first.shows(said), "{first:?}");

    let second = chat.prompt("What is in my grandmother's dumplings?", 2_000).await;

    second.assert_extends(&first);
    assert!(second.shows_as(OriginKind::Note, said), "{second:?}");
    assert_eq!(second.sent().last(), Some(&user("What is in my grandmother's dumplings?")));
}

#[tokio::test]
async fn a_note_holds_nothing_irrelevant_and_nothing_already_shown() {
    let pod = Pod::start().await;
    pod.chat("ada", "sunday").append([user("The attic key hangs behind the barometer.")]).await;
    let chat = pod.chat("ada", "monday");

    assert!(chat.prompt("Good morning!", 4_000).await.all(OriginKind::Note).is_empty());
    chat.prompt("Where is the attic key?", 4_000).await;
    let prompt = chat.prompt("Sorry, where was the attic key?", 4_000).await;

    assert!(prompt.only(OriginKind::Note).0.content.contains("barometer"));
}
