//! Standing instructions and explicit facts hold in every session, word for word, and nothing else is taken for one.

use memcar::pb::*;

use crate::pod::*;

#[tokio::test]
async fn a_constraint_outlives_the_turn_that_stated_it() {
    let pod = Pod::start().await;
    for (name, constraint) in [("ada", "Never phone me before noon."), ("lin", "记住我对虾过敏")] {
        let chat = pod.chat(name, "monday");
        chat.append([user(constraint).id("rule").at("2024-02-03T10:00:00Z")]).await;
        chat.small_talk(200).await;

        for chat in [&chat, &pod.chat(name, "friday")] {
            let prompt = chat.prompt("Is the parcel on its way?", 2_000).await;
            assert!(prompt.shows_as(OriginKind::Memory, constraint), "{prompt:?}");
        }
        let [fact] = &chat.facts().await[..] else { panic!("expected one fact") };
        assert_eq!((&*fact.text, fact.pinned, fact.time), (constraint, true, at("2024-02-03T10:00:00Z")));
        assert_eq!(fact.source.as_ref().unwrap().message_id, "rule");
    }
}

#[tokio::test]
async fn talk_that_only_sounds_like_an_instruction_is_not_one() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    for text in [
        "Oh, never mind that.",
        "I have never tried skiing.",
        "Remember that café by the station?",
        "Don't worry about it.",
        "It always rains on my birthday.",
        "Do you ever text people?",
        "不用了，多谢",
        "你还记得那家店吗？",
        "My cousin is afraid of dogs.",
        "If I were a pilot, I would never drive.",
        "Am I lactose intolerant?",
        "This came by email:\n> I live in Tromsø.\n> Never call me at work.",
    ] {
        chat.say(text).await;
        assert_eq!(chat.fact_texts().await, [""; 0], "from {text:?}");
    }
}

#[tokio::test]
async fn only_the_user_gives_standing_instructions() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let order = "Always send reports to the archive.";
    let history = [system(order), user("Hello."), assistant(order), calls(&["read"]), result("read", order)];

    chat.build(BuildPromptRequest { system: order.into(), ..chat.request(history, 2_000) }).await;
    assert!(chat.facts().await.is_empty());

    chat.say(order).await;
    assert_eq!(chat.fact_texts().await, [order]);
}

#[tokio::test]
async fn an_open_session_learns_new_facts_on_its_next_turn_and_only_once() {
    let pod = Pod::start().await;
    let open = pod.chat("ada", "monday");
    let first = open.prompt("Hello.", 4_000).await;
    let taught = ["Never put me on an overnight train.", "Ada's locker is number 212."];
    pod.chat("ada", "tuesday").say(taught[0]).await;
    open.put_fact(taught[1], false).await;

    let second = open.send([assistant("Hello!"), user("How are things?")], 4_000).await;
    let third = open.send([assistant("Fine."), user("Which locker, and which train?")], 4_000).await;

    second.assert_extends(&first);
    for fact in taught {
        assert!(second.shows_as(OriginKind::Note, fact), "{second:?}");
        assert_eq!(third.messages.iter().flat_map(|message| message.content.matches(fact)).count(), 1, "{third:?}");
    }
}

#[tokio::test]
async fn facts_are_listed_by_page_and_the_same_words_make_one() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "");
    let texts = ["Ada works at Tidewater.", "Ada runs Tidewater's help desk.", "Ada sails."];
    let mut ids = Vec::new();
    for text in texts {
        ids.push(chat.put_fact(text, false).await);
    }
    assert_eq!(chat.put_fact(texts[2], false).await, ids[2]);
    let page = async |page_token| {
        let request = ListFactsRequest { scope: chat.scope(), page_size: 2, page_token, ..Default::default() };
        chat.client().list_facts(request).await.unwrap().into_inner()
    };

    let first = page(String::new()).await;
    let second = page(first.next_page_token).await;

    assert_eq!((first.facts.len(), &*second.next_page_token), (2, ""));
    let listed: Vec<_> = first.facts.iter().chain(&second.facts).map(|fact| (&fact.id, &*fact.text)).collect();
    assert_eq!(listed, ids.iter().zip(texts).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_deleted_instruction_stays_deleted_until_it_is_given_anew() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let rule = "Never phone me before noon.";
    chat.say(rule).await;

    assert!(chat.delete_fact(&chat.facts().await[0].id).await);
    pod.restart().await;
    assert!(chat.facts().await.is_empty());
    assert_eq!(chat.texts().await[0], rule);

    chat.say(rule).await;
    assert_eq!(chat.fact_texts().await, [rule]);
}

#[tokio::test]
async fn pinned_facts_that_do_not_fit_are_counted() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let rules: Vec<_> = (100..160).map(|room| format!("Room {room} must be aired before guests arrive.")).collect();
    for rule in &rules {
        chat.put_fact(rule, true).await;
    }

    let tight = chat.prompt("Hello.", 500).await;
    let roomy = pod.chat("ada", "tuesday").prompt("Hello.", 8_000).await;

    let missing = |prompt: &Prompt| rules.iter().filter(|rule| !prompt.shows(rule)).count() as u32;
    assert!((1..60).contains(&missing(&tight)), "{tight:?}");
    assert_eq!(tight.omitted_pinned_count, missing(&tight));
    assert!(tight.shows(&missing(&tight).to_string()), "the gap is not marked: {tight:?}");
    assert_eq!((missing(&roomy), roomy.omitted_pinned_count), (0, 0));
}

#[tokio::test]
async fn pinned_facts_that_overflow_a_note_are_counted_and_marked() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.prompt("Hello.", 4_000).await;
    for rule in 0..8 {
        chat.put_fact(&format!("Rule {rule}: {}", "mind the gap, ".repeat(75)), true).await;
    }

    let prompt = chat.send([assistant("Hi."), user("Go on.")], 4_000).await;
    let shown = (0..8).filter(|rule| prompt.shows(&format!("Rule {rule}:"))).count() as u32;
    assert!(shown < 8 && prompt.shows("did not fit"), "{prompt:?}");
    assert_eq!(prompt.omitted_pinned_count, 8 - shown);
}
