//! A note comes only when the turn needs one, and holds only what earns its tokens.

use itertools::Itertools;
use memcar::pb::*;

use crate::pod::*;

const BUDGET: u32 = 4_000;

/// Stores each text in a session of its own, beside small talk. Returns a new session.
async fn after(pod: &Pod, said: &[&str]) -> Chat {
    pod.chat("ada", "strolls").small_talk(20).await;
    for (place, text) in said.iter().enumerate() {
        pod.chat("ada", &place.to_string()).append([user(text)]).await;
    }
    pod.chat("ada", "today")
}

#[tokio::test]
async fn a_pleasantry_recalls_nothing_though_its_words_are_in_memory() {
    let pod = Pod::start().await;
    after(
        &pod,
        &[
            "Thanks to the grant, we can continue the dig.",
            "Good morning light is great for photographs, and the violin sounds good there.",
            "谢谢你帮我订的机票，我会继续用这家航空公司。",
            "好的茶叶要密封保存。",
        ],
    )
    .await;

    for turn in [
        "thanks",
        "Thanks a lot!",
        "continue",
        "Sounds good.",
        "Good morning! How are you?",
        "继续",
        "好的，谢谢",
        "👍",
    ] {
        assert_eq!(pod.chat("ada", turn).prompt(turn, BUDGET).await.notes(), "", "{turn}");
    }
    assert!(pod.chat("ada", "today").prompt("Can we continue the dig?", BUDGET).await.notes().contains("grant"));
}

#[tokio::test]
async fn a_word_in_common_does_not_make_a_memory_relevant() {
    let pod = Pod::start().await;
    after(&pod, &["My sister gave me a long scarf for the winter.", "我姐姐送了我一条很长的围巾。"]).await;

    for turn in ["Ugh, the queue at the bakery was so long and slow.", "面包店门口排的队伍很长，等得我腿都酸了。"]
    {
        assert_eq!(pod.chat("ada", turn).prompt(turn, BUDGET).await.notes(), "", "{turn}");
    }
}

#[tokio::test]
async fn nothing_is_recalled_when_the_window_holds_the_answer() {
    let pod = Pod::start().await;
    for (older, shown, question) in [
        (
            "The gate needs a coat of paint.",
            "The code for the garden gate is 4821.",
            "What is the code for the garden gate?",
        ),
        ("花园该浇水了。", "花园大门的密码是4821。", "花园大门的密码是多少？"),
    ] {
        pod.chat(question, "strolls").small_talk(20).await;
        pod.chat(question, "older").append([user(older)]).await;
        let chat = pod.chat(question, "today");
        chat.say(shown).await;

        assert_eq!(chat.prompt(question, BUDGET).await.notes(), "");
        assert!(pod.chat(question, "tomorrow").prompt(question, BUDGET).await.notes().contains(shown));
    }
}

#[tokio::test]
async fn a_short_follow_up_is_searched_with_the_turn_before() {
    let pod = Pod::start().await;
    let shops = ["Fernhill", "Oakmoor", "Larkspur"].map(|shop| format!("Returns at {shop} take a receipt."));
    let shops_zh = ["青禾", "白云", "大海"].map(|shop| format!("{shop}退货需要小票。"));
    after(&pod, &shops.iter().chain(&shops_zh).map(String::as_str).collect_vec()).await;

    for (before, follow_up, wanted) in [
        ("Tell me about Fernhill.", "and returns?", &shops[0]),
        ("Tell me about Oakmoor.", "and returns?", &shops[1]),
        ("青禾包邮吗？", "那退货呢", &shops_zh[0]),
        ("白云包邮吗？", "那退货呢", &shops_zh[1]),
    ] {
        let chat = pod.chat("ada", before);
        // Stored without a prompt, so that the turn before has recalled nothing.
        chat.say(before).await;
        let question = BuildPromptRequest { preview: true, ..chat.request([user(follow_up)], BUDGET) };
        let mut notes = Vec::new();
        // The smallest note has room for the best passage alone.
        for max_prompt_tokens in (60..400).step_by(4) {
            notes.push(chat.build(BuildPromptRequest { max_prompt_tokens, ..question.clone() }).await.notes());
        }

        let smallest = notes.iter().find(|note| !note.is_empty());
        assert!(smallest.is_some_and(|note| note.contains(wanted)), "{before} {follow_up}: {smallest:?}");
        chat.delete().await;
    }
}

#[tokio::test]
async fn a_follow_up_with_no_subject_takes_that_of_the_turn_before() {
    let pod = Pod::start().await;
    let said = ["The greenhouse stands behind the barn.", "温室在谷仓后面。"];
    after(&pod, &said).await;

    for (before, follow_up, wanted) in
        [("I should air the greenhouse.", "Where is it?", said[0]), ("我得去给温室通风。", "它在哪？", said[1])]
    {
        let chat = pod.chat("ada", before);
        chat.say(before).await;

        let prompt = chat.prompt(follow_up, BUDGET).await;

        assert!(prompt.notes().contains(wanted), "{prompt:?}");
    }
}

#[tokio::test]
async fn what_was_said_many_times_is_shown_once() {
    let pod = Pod::start().await;
    let chat = after(
        &pod,
        &[
            "My passport is in the top drawer of the desk.",
            "My passport is in the top drawer of the desk.",
            "my passport is in the top drawer of the desk!",
            "Oh, my passport is in the top drawer of the desk",
            "My passport expires in the autumn.",
        ],
    )
    .await;

    let note = chat.prompt("Where is my passport, and when does it expire?", BUDGET).await.notes();

    assert_eq!((note.matches("top drawer").count(), note.matches("expires").count()), (1, 1), "{note}");
}

#[tokio::test]
async fn messages_that_differ_in_a_figure_or_a_not_are_no_duplicates() {
    let pod = Pod::start().await;
    for (said, question) in [
        (
            ["The budget for the new kitchen is 8000 euros.", "The budget for the new kitchen is 9500 euros."],
            "What is my kitchen budget?",
        ),
        (
            [
                "The spare room is free for guests in the summer.",
                "The spare room is not free for guests in the summer.",
            ],
            "Is my spare room free?",
        ),
        (["装修厨房的预算控制在80万以内。", "装修厨房的预算控制在95万以内。"], "我装修厨房的预算是多少？"),
    ] {
        for text in said {
            pod.chat(question, text).append([user(text)]).await;
        }

        let note = pod.chat(question, "today").prompt(question, BUDGET).await.notes();

        assert!(said.iter().all(|text| note.contains(text)), "{note}");
    }
}

#[tokio::test]
async fn small_talk_around_a_memory_stays_out() {
    let pod = Pod::start().await;
    let said = "I booked the ferry to the island for the ninth.";
    let earlier = pod.chat("ada", "earlier");
    earlier
        .append([
            user("Hi!"),
            assistant("Hello! How are you?"),
            user(said),
            assistant("Sounds great!"),
            user("Thanks, bye!"),
        ])
        .await;
    let chat = after(&pod, &[]).await;

    let prompt = chat.prompt("When is my ferry?", 100_000).await;

    assert!(prompt.notes().contains(said), "{prompt:?}");
    assert_eq!(prompt.only(OriginKind::Note).1.sources.len(), 1, "{prompt:?}");
}

#[tokio::test]
async fn a_note_is_in_time_order_under_the_callers_dates_and_names_its_speakers() {
    let pod = Pod::start().await;
    let said = ["The kiln arrived on a pallet.", "I wired the kiln into the shed.", "The kiln cracked its first bowl."];
    pod.chat("ada", "later").append([user(said[2]).by("Ada").at("2024-04-20T10:00:00Z")]).await;
    let earlier =
        [user(said[0]).by("Ada").at("2024-03-04T20:00:00Z"), user(said[1]).by("Bob").at("2024-03-04T21:00:00Z")];
    pod.chat("ada", "earlier").append(earlier).await;

    for (zone, day) in [("UTC", "2024-03-04"), ("+08:00", "2024-03-05")] {
        let chat = pod.chat("ada", "today");
        let question = chat.request([user("What happened with the kiln?")], BUDGET);
        let note = chat.build(BuildPromptRequest { time_zone: zone.into(), preview: true, ..question }).await.notes();

        let places = [day, "Ada", said[0], "Bob", said[1], "2024-04-20", said[2]].map(|text| note.find(text));
        assert!(places[0].is_some() && places.is_sorted() && note.matches(day).count() == 1, "{note}");
    }
}

#[tokio::test]
async fn a_long_message_is_recalled_by_the_passage_that_matters() {
    let pod = Pod::start().await;
    let filler = small_talk(60).into_iter().map(|message| message.content).join(" ");
    let wanted = "The spare key to the boathouse is under the anchor.";
    let chat = after(&pod, &[&format!("{filler}\n\n{wanted}\n\n{filler}")]).await;

    let prompt = chat.prompt("Where is the boathouse key?", 600).await;

    assert!(prompt.notes().contains(wanted), "{prompt:?}");
}

#[tokio::test]
async fn a_repeated_statement_is_shown_at_its_newest_and_each_occasion_is_kept() {
    let pod = Pod::start().await;
    for (day, text) in [
        ("2021-01-01", "I moved to Paris."),
        ("2022-01-01", "I moved to Berlin."),
        ("2023-01-01", "I moved to Paris."),
        ("2024-03-01", "I went to the gym today."),
        ("2024-03-09", "I went to the gym today."),
    ] {
        pod.chat("ada", day).append([user(text).at(&format!("{day}T12:00:00Z"))]).await;
    }

    let moves = pod.chat("ada", "moves").prompt("Which city did I move to?", 2_000).await;
    assert!(moves.shows("2023-01-01") && !moves.shows("2021-01-01"), "{moves:?}");
    let visits = pod.chat("ada", "visits").prompt("Have I been to the gym?", 2_000).await;
    assert!(visits.shows("2024-03-01") && visits.shows("2024-03-09"), "{visits:?}");
}

#[tokio::test]
async fn a_question_about_last_time_gets_the_last_session() {
    let pod = Pod::start().await;
    pod.chat("ada", "new").append([user("The shed roof leaks badly.").at("2024-05-01T12:00:00Z")]).await;
    pod.chat("ada", "old").append([user("The car needs new tyres.").at("2024-01-01T12:00:00Z")]).await;

    for question in ["What did we talk about last time?", "Continue where we left off", "我们上次聊了什么？"] {
        let chat = pod.chat("ada", "now");
        let prompt = chat.build(BuildPromptRequest { preview: true, ..chat.request([user(question)], 2_000) }).await;
        assert!(prompt.shows("shed roof") && !prompt.shows("tyres"), "{prompt:?}");
    }
}

#[tokio::test]
async fn an_allergy_is_recalled_by_a_statement_that_touches_it() {
    let pod = Pod::start().await;
    for (allergy, plan) in
        [("I'm allergic to peanuts.", "I'm making peanut satay tonight."), ("我对花生过敏。", "我今晚想做花生酱拌面")]
    {
        pod.chat(allergy, "monday").say(allergy).await;
        let chat = pod.chat(allergy, "friday");
        chat.small_talk(3).await;
        assert!(chat.prompt(plan, 2_000).await.shows(allergy), "{plan}");
    }
}

#[tokio::test]
async fn a_preview_leaves_no_speaker_behind_and_a_fact_put_twice_is_found_once() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([user("My billing address is in Leeds."), user("My home address is in York.")]).await;
    chat.put_fact("Pays billing by card.", true).await;
    chat.put_fact("Pays billing by card.", false).await;
    let before = chat.search("billing address").await;
    assert_eq!(before.len(), 3);

    let named = Message { name: "billing".into(), ..user("Hello there, world.") };
    chat.build(BuildPromptRequest { preview: true, ..chat.request([named], 2_000) }).await;
    assert_eq!(chat.search("billing address").await, before);
}
