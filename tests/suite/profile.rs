//! What a user says of themselves holds in every session, until they say otherwise.

use memcar::pb::{list_facts_request::Period, *};
use tonic::Code;

use crate::pod::*;

const BUDGET: u32 = 2_000;

async fn listed(chat: &Chat, period: Period) -> Vec<Fact> {
    let request = ListFactsRequest { scope: chat.scope(), period: Some(period), ..Default::default() };
    chat.client().list_facts(request).await.unwrap().into_inner().facts
}

async fn put(chat: &Chat, request: PutFactRequest) -> Result<String, tonic::Status> {
    Ok(chat.client().put_fact(PutFactRequest { scope: chat.scope(), ..request }).await?.into_inner().fact_id)
}

#[tokio::test]
async fn a_fact_quotes_its_sentence_and_grows_surer_with_each_repeat() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([user("Morning! I live in Oslo. What's on?").id("m").at("2024-05-01T08:00:00Z")]).await;
    let first = chat.facts().await.remove(0);
    assert_eq!((&*first.text, &*first.attribute, &*first.value), ("I live in Oslo.", "home", "Oslo"));
    assert_eq!((first.time, &*first.source.unwrap().message_id), (at("2024-05-01T08:00:00Z"), "m"));

    pod.chat("user", "friday").say("Well, I live in Oslo, you see.").await;
    let [again] = &chat.facts().await[..] else { panic!("not one fact") };
    assert!(again.id == first.id && again.statement_count == 2 && again.confidence > first.confidence, "{again:?}");
}

#[tokio::test]
async fn what_is_not_the_users_own_word_about_themselves_is_no_fact() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    for text in [
        "My sister is allergic to nuts.",
        "If I were vegan I would miss cheese.",
        "Am I allergic to anything?",
        "Reply to this email:\nHello, I live in Oslo. I am a dentist.",
        "My password is hunter2-Xk91.",
        "我妹妹对坚果过敏。",
        "如果我住在上海就好了。",
    ] {
        chat.say(text).await;
    }
    chat.append([
        system("I live in Oslo."),
        calls(&["a"]),
        result("a", "I live in Oslo."),
        assistant("I live in Oslo."),
    ])
    .await;
    assert_eq!(chat.fact_texts().await, [""; 0]);
}

#[tokio::test]
async fn a_one_off_request_stays_in_its_session() {
    let pod = Pod::start().await;
    let (monday, friday) = (pod.chat("user", "monday"), pod.chat("user", "friday"));
    monday.say("Don't use bullet points here.").await;

    assert!(monday.talk_until_compaction(BUDGET).await.shows_as(OriginKind::Memory, "bullet points"));
    assert!(friday.facts().await.is_empty() && !friday.prompt("Hello.", BUDGET).await.shows("bullet points"));
}

#[tokio::test]
async fn a_change_of_mind_is_announced_and_then_only_the_new_value_is_shown() {
    let pod = Pod::start().await;
    for (first, second, [old, new], question) in [
        ("I'll take the blue one.", "Make it red after all.", ["blue", "red"], "Did I ask for the blue one earlier?"),
        ("预算控制在80万以内", "预算改成95万", ["80万", "95万"], "我之前说过80万的预算吗？"),
    ] {
        let chat = pod.chat(first, "monday");
        chat.say("Help me with the shopping for the new office.").await;
        chat.say(first).await;
        chat.small_talk(5).await;
        let before = chat.prompt("Go on.", BUDGET).await;

        let announced = chat.send([assistant("Sure."), user(second)], BUDGET).await;
        announced.assert_extends(&before);
        assert!(announced.notes().contains("No longer current") && announced.notes().contains(old), "{announced:?}");
        assert_eq!(chat.fact_texts().await, [second]);
        let history = listed(&chat, Period::IncludeHistory(true)).await;
        assert!(history[0].text == first && history[0].replaced_by_fact_id == history[1].id, "{history:?}");

        chat.talk_until_compaction(BUDGET).await;
        let later = chat.talk_until_compaction(BUDGET).await;
        assert!(later.shows_as(OriginKind::Memory, new) && !later.shows_as(OriginKind::Memory, old), "{later:?}");
        let recalled = chat.send([assistant("Sure."), user(question)], BUDGET).await;
        assert!(recalled.notes().contains(first) && recalled.notes().contains("replaced later]"), "{recalled:?}");
        assert!(chat.search(old).await.iter().any(|hit| hit.text == first && hit.outdated));
    }
}

#[tokio::test]
async fn an_instruction_that_is_taken_back_leaves_later_prompts() {
    let (pod, ban) = (Pod::start().await, "Never notify me by SMS.");
    for words in ["Actually, SMS is fine now", "You can text me by SMS again", "以后可以发短信了"] {
        let monday = pod.chat(words, "monday");
        monday.append([user(ban), user("Never call me.")]).await;
        monday.say("You can text me again if it is urgent.").await;
        assert!(pod.chat(words, "tuesday").prompt("Hello.", BUDGET).await.shows(ban));

        monday.say(words).await;
        let prompt = pod.chat(words, "friday").prompt("Hello.", BUDGET).await;
        assert!(!prompt.shows(ban) && prompt.shows("Never call me."), "{prompt:?}");
    }
}

#[tokio::test]
async fn an_open_session_hears_each_time_that_an_instruction_ends_or_returns() {
    let (pod, ban, lift) = (Pod::start().await, "Never text me.", "You can text me again.");
    let (phone, laptop) = (pod.chat("user", "phone"), pod.chat("user", "laptop"));
    phone.say(ban).await;
    laptop.prompt("Hello.", BUDGET).await;
    for (said, announcements) in
        [(&[lift, ban][..], (0, 0)), (&[lift], (1, 0)), (&[ban], (1, 1)), (&[ban], (1, 1)), (&[lift], (2, 1))]
    {
        phone.append(Vec::from_iter(said.iter().map(|&text| user(text)))).await;
        let notes = laptop.send([assistant("Sure."), user("Thanks.")], BUDGET).await.notes();
        let count = |heading| notes.matches(heading).count();
        assert_eq!((count("No longer current"), count("Standing instructions")), announcements, "{said:?}: {notes}");
    }
}

#[tokio::test]
async fn facts_are_ordered_by_when_they_were_said_and_can_be_read_as_of_a_date() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "");
    for (text, year) in [("I moved to Bergen.", 2022), ("I live in Turin now.", 2024), ("I live in Oslo.", 2020)] {
        pod.chat("user", text).append([user(text).at(&format!("{year}-05-24T12:00:00Z"))]).await;
    }
    assert_eq!(chat.fact_texts().await, ["I live in Turin now."]);
    for (year, homes) in [(2019, &[][..]), (2021, &["Oslo"]), (2023, &["Bergen"]), (2025, &["Turin"])] {
        let then = listed(&chat, Period::AsOfTime(at(&format!("{year}-01-01T00:00:00Z")).unwrap())).await;
        assert_eq!(Vec::from_iter(then.iter().map(|it| &it.value)), homes, "{year}");
    }
}

#[tokio::test]
async fn statements_that_can_both_hold_both_stay() {
    let pod = Pod::start().await;
    for (earlier, later) in [
        ("I work at Northwind.", "I run Northwind's build servers."),
        ("I love jazz.", "I love hiking."),
        ("I'm a nurse.", "I'm a volunteer firefighter."),
        ("I live in Oslo.", "I moved to Berlin in 2010."),
        ("I work at Acme.", "I work for Sarah."),
        ("Remind me to pay rent and file my taxes.", "I paid rent."),
        ("Remind me to call the dentist.", "I called the dentist but nobody answered."),
    ] {
        let chat = pod.chat(later, "monday");
        chat.append([user(earlier), user(later)]).await;
        let facts = chat.fact_texts().await;
        assert!(
            facts.first().is_some_and(|first| first == earlier)
                && facts.len() == 2 - usize::from(earlier.starts_with("Remind")),
            "{facts:?}"
        );
    }
}

#[tokio::test]
async fn a_replaced_value_stays_where_it_means_something_else() {
    let pod = Pod::start().await;
    let (chat, flight) = (pod.chat("user", "monday"), "My flight lands in Oslo at 9:40 on May 3.");
    for text in ["Help me plan the month.", "I live in Oslo.", flight, "I moved to Berlin."] {
        chat.say(text).await;
    }
    assert!(chat.talk_until_compaction(BUDGET).await.shows_as(OriginKind::Memory, flight));
}

#[tokio::test]
async fn a_fork_says_nothing_anew() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([user("I am allergic to peanuts."), user("I live in Oslo.").id("oslo"), user("I moved to Berlin.")])
        .await;
    let replaces_fact_id = chat.facts().await[0].id.clone();
    put(&chat, PutFactRequest { text: "Allergic to cashews.".into(), replaces_fact_id, ..Default::default() })
        .await
        .unwrap();

    let fork = ForkSessionRequest {
        scope: chat.scope(),
        new_session_id: "b".into(),
        message_id: "oslo".into(),
        ..Default::default()
    };
    chat.client().fork_session(fork).await.unwrap();
    assert_eq!(chat.fact_texts().await, ["I moved to Berlin.", "Allergic to cashews."]);
}

#[tokio::test]
async fn a_rollback_or_a_preview_brings_back_what_was_replaced() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([user("I live in Oslo.").id("oslo")]).await;
    chat.build(BuildPromptRequest { preview: true, ..chat.request([user("I moved to Turin.")], BUDGET) }).await;
    assert_eq!(chat.fact_texts().await, ["I live in Oslo."]);

    chat.say("I moved to Bergen.").await;
    assert_eq!(chat.fact_texts().await, ["I moved to Bergen."]);
    chat.roll_back(roll_back_session_request::Target::MessageId("oslo".into())).await.unwrap();
    assert_eq!(chat.fact_texts().await, ["I live in Oslo."]);
}

#[tokio::test]
async fn callers_outrank_correct_and_pin_facts() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.say("I live in Oslo. I love jazz.").await;
    let (attribute, value) = ("home".into(), "Turin".into());
    let turin =
        put(&chat, PutFactRequest { text: "Lives in Turin.".into(), attribute, value, ..Default::default() }).await;
    chat.say("I moved to Bergen.").await;
    assert_eq!(chat.fact_texts().await, ["I love jazz.", "Lives in Turin.", "I moved to Bergen."]);

    let correction = || PutFactRequest {
        text: "Lives in Milan.".into(),
        replaces_fact_id: turin.clone().unwrap(),
        ..Default::default()
    };
    put(&chat, correction()).await.unwrap();
    put(&chat, correction()).await.refused(Code::NotFound, "FACT_NOT_FOUND");
    let fact_id = chat.facts().await[0].id.clone();
    chat.client()
        .pin_fact(PinFactRequest { scope: chat.scope(), fact_id, pinned: true, ..Default::default() })
        .await
        .unwrap();
    pod.restart().await;

    let prompt = pod.chat("user", "friday").prompt("Hello.", BUDGET).await;
    assert!(prompt.shows("jazz") && prompt.shows("Milan") && !prompt.shows("Turin"), "{prompt:?}");
    chat.delete().await;
    assert_eq!(chat.fact_texts().await, ["Lives in Milan."]);
}

#[tokio::test]
async fn a_new_session_inherits_unfinished_tasks_under_their_headings() {
    let pod = Pod::start().await;
    let monday = pod.chat("user", "monday");
    monday.append([user("I need to renew my passport."), assistant("I'll send you the checklist tomorrow.")]).await;
    let report = PutFactRequest {
        text: "The passport expires in June.".into(),
        kind: FactKind::Report.into(),
        ..Default::default()
    };
    put(&monday, report).await.unwrap();

    let tuesday = pod.chat("user", "tuesday");
    let prompt = tuesday.prompt("Hello.", 4_000).await;
    let block = &prompt.only(OriginKind::Memory).0.content;
    let places = [
        "Wanted by the user",
        "renew my passport",
        "Promised by the assistant",
        "checklist",
        "Reported by tools",
        "June",
    ];
    assert!(
        places.map(|text| block.find(text).unwrap_or_else(|| panic!("no {text:?} in {block}"))).is_sorted(),
        "{block}"
    );

    tuesday.say("I've renewed my passport.").await;
    assert!(!pod.chat("user", "friday").prompt("Hello.", 4_000).await.shows("need to renew"));
}

#[tokio::test]
async fn a_question_about_the_user_finds_facts_that_share_no_word_with_it() {
    let pod = Pod::start().await;
    for (fact, question) in [("I moved to Bergen.", "Where do I live?"), ("我住在杭州。", "你都知道我些什么？我是谁？")]
    {
        pod.chat(question, "monday").say(fact).await;
        let chat = pod.chat(question, "friday");
        chat.small_talk(10).await;
        assert!(chat.prompt(question, BUDGET).await.shows(fact), "{question}");
    }
}

#[tokio::test]
async fn a_model_adds_only_facts_that_quote_the_user_and_reads_each_message_once() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    endpoint.write_with(|asked| {
        let quotes = [
            "Mornings and me have never got along.",
            "I own a yacht.",
            "Is tea bad for me?",
            "My API key is sk-4f9a8b7c6d5e4f3a2b1c.",
        ];
        let proposals =
            quotes.map(|quote| serde_json::json!({ "quote": quote, "kind": "Constraint", "value": "invented" }));
        Ok(if asked.record.contains("<messages>") {
            format!("```json\n{}\n```", serde_json::json!(proposals))
        } else {
            "{}".into()
        })
    });
    let mut pod = Pod::start_with(&["--llm-url", &endpoint.url, "--llm-facts"]).await;
    let chat = pod.chat("user", "monday");
    chat.say("Mornings and me have never got along. Is tea bad for me? My API key is sk-4f9a8b7c6d5e4f3a2b1c.").await;

    let [fact] = &chat.facts().await[..] else { panic!("{:?}", chat.facts().await) };
    assert_eq!(
        (&*fact.text, fact.origin(), fact.pinned, &*fact.value),
        ("Mornings and me have never got along.", FactOrigin::Model, false, "")
    );
    pod.restart().await;
    assert!(chat.delete_fact(&fact.id).await && chat.facts().await.is_empty());
    let [asked] = &endpoint.asked()[..] else { panic!("{:?}", endpoint.asked()) };
    assert!(!asked.record.contains("sk-4f9a"));
}
