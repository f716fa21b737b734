//! What decides the order of hits besides their words, and what a filter lets through.
//!
//! Rival messages are alike but for the one thing tested, and each wins in turn, so that no prior can pass a test.

use itertools::Itertools;
use memcar::pb::*;

use crate::pod::*;

/// Stores each message in a session of its own, named by its place. Returns a new session.
async fn apart(pod: &Pod, messages: impl IntoIterator<Item = Message>) -> Chat {
    pod.chat("ada", "strolls")
        .append(small_talk(10).into_iter().map(|said| said.at("2020-01-01T12:00:00Z")).collect_vec())
        .await;
    for (place, message) in messages.into_iter().enumerate() {
        pod.chat("ada", &place.to_string()).append([message]).await;
    }
    pod.chat("ada", "today")
}

/// The sessions of the hits, best first.
async fn sessions(chat: &Chat, request: SearchRequest) -> Vec<String> {
    chat.try_search(request).await.unwrap().into_iter().map(|hit| hit.source.unwrap().session_id).collect()
}

async fn assert_winners(chat: &Chat, now: &str, winners: &[(&str, &str)]) {
    for (query, winner) in winners {
        let request = SearchRequest { now: at(now), ..chat.search_request(query) };
        assert_eq!(sessions(chat, request).await[0], *winner, "{query}");
    }
}

#[tokio::test]
async fn a_hit_meets_every_condition_of_the_filter() {
    let pod = Pod::start().await;
    let tags = |pairs: &[(&str, &str)]| pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let (email, urgent) = (String::from("email"), [("team", "sales"), ("urgent", "yes")]);
    let chat = apart(
        &pod,
        [
            Message {
                source: email.clone(),
                metadata: tags(&urgent),
                ..user("The invoice is late.").at("2024-01-10T00:00:00Z")
            },
            Message { source: email.clone(), ..assistant("I sent an invoice reminder.").at("2024-02-10T00:00:00Z") },
            Message { metadata: tags(&urgent[..1]), ..user("That invoice got paid.").at("2024-03-10T00:00:00Z") },
        ],
    )
    .await;
    chat.put_fact("Ada files each invoice by quarter.", false).await;
    let any = SearchFilter::default;

    // The fact has no session.
    for (filter, expected) in [
        (any(), vec!["", "0", "1", "2"]),
        (SearchFilter { session_ids: vec!["0".into(), "2".into()], ..any() }, vec!["0", "2"]),
        (SearchFilter { session_ids: vec!["unknown".into()], ..any() }, vec![]),
        (SearchFilter { roles: vec![Role::User.into()], ..any() }, vec!["0", "2"]),
        (
            SearchFilter { start_time: at("2024-02-10T00:00:00Z"), end_time: at("2024-03-10T00:00:00Z"), ..any() },
            vec!["1"],
        ),
        (SearchFilter { sources: vec![email.clone(), "sms".into()], ..any() }, vec!["0", "1"]),
        (SearchFilter { metadata: tags(&urgent[..1]), ..any() }, vec!["0", "2"]),
        (SearchFilter { metadata: tags(&urgent), ..any() }, vec!["0"]),
        (SearchFilter { sources: vec![email.clone()], roles: vec![Role::Assistant.into()], ..any() }, vec!["1"]),
        (SearchFilter { corpus: Corpus::Conversation.into(), ..any() }, vec!["", "0", "1", "2"]),
        (SearchFilter { corpus: Corpus::Documents.into(), ..any() }, vec![]),
    ] {
        let request = SearchRequest { filter: Some(filter.clone()), ..chat.search_request("invoice") };
        assert_eq!(sessions(&chat, request).await.iter().sorted().collect_vec(), expected, "{filter:?}");
    }
}

#[tokio::test]
async fn a_filter_finds_what_thousands_of_better_hits_would_bury() {
    let pod = Pod::start().await;
    pod.chat("ada", "strolls").small_talk(3_000).await;
    let chat = pod.chat("ada", "errands");
    let said = "After the bank, the post office and the cobbler, I had no time left for a stroll.";
    chat.append([user(said)]).await;

    let filter = Some(SearchFilter { session_ids: vec!["errands".into()], ..Default::default() });
    let hits =
        chat.try_search(SearchRequest { filter, limit: 1, ..chat.search_request("stroll pigeons") }).await.unwrap();

    assert_eq!(hits.iter().map(|hit| &hit.text).collect_vec(), [said]);
}

#[tokio::test]
async fn a_filter_or_zone_that_means_nothing_is_refused() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let filtered = |filter| SearchRequest { filter: Some(filter), ..chat.search_request("invoice") };
    let start_time = Some(prost_types::Timestamp { seconds: i64::MAX, nanos: 0 });
    let time_zone = String::from("Atlantis/Harbour");

    chat.try_search(filtered(SearchFilter { roles: vec![99], ..Default::default() })).await.invalid("roles");
    chat.try_search(filtered(SearchFilter { corpus: 99, ..Default::default() })).await.invalid("corpus");
    chat.try_search(filtered(SearchFilter { start_time, ..Default::default() })).await.invalid("start_time");
    chat.try_search(SearchRequest { time_zone: time_zone.clone(), ..chat.search_request("invoice") })
        .await
        .invalid("time_zone");
    chat.try_build(BuildPromptRequest { time_zone, ..chat.request([user("Hello.")], 500) }).await.invalid("time_zone");
}

#[tokio::test]
async fn signals_come_on_request_and_add_up_to_the_scores() {
    let pod = Pod::start().await;
    let chat = apart(&pod, [user("The red kayak leaks."), user("I keep a kayak in the shed behind the house.")]).await;

    let plain = chat.search("red kayak").await;
    let explained = chat.try_search(SearchRequest { explain: true, ..chat.search_request("red kayak") }).await.unwrap();

    assert_eq!(plain, explained.iter().map(|hit| Hit { signals: Default::default(), ..hit.clone() }).collect_vec());
    assert!(plain.iter().all(|hit| hit.score > 0.0) && plain.iter().map(|hit| hit.score).sum::<f32>() <= 1.001);
    assert!(explained.iter().all(|hit| hit.signals.contains_key("words") && !hit.signals.values().contains(&0.0)));
    let [first, second] = [0, 1].map(|place| explained[place].signals.values().sum::<f32>());
    assert!((first - second - (plain[0].score / plain[1].score).ln()).abs() < 0.01, "{explained:?}");
}

const LUNCH_TIMES: [&str; 4] =
    ["2023-02-15T12:00:00Z", "2024-03-05T12:00:00Z", "2024-05-17T12:00:00Z", "2024-06-11T12:00:00Z"];
const WEDNESDAY: &str = "2024-06-12T12:00:00Z";

#[tokio::test]
async fn a_date_in_the_query_favours_what_was_said_then() {
    let pod = Pod::start().await;
    let dishes = ["soup", "rice", "stew", "fish"].iter().zip(LUNCH_TIMES);
    let chat = apart(&pod, dishes.map(|(dish, time)| user(&format!("I had {dish} for lunch.")).at(time))).await;

    assert_winners(
        &chat,
        WEDNESDAY,
        &[
            ("What did I have for lunch last year?", "0"),
            ("What did I have for lunch in February?", "0"),
            ("What did I have for lunch on 5 March, 2024?", "1"),
            ("What did I have for lunch last month?", "2"),
            ("What did I have for lunch yesterday?", "3"),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_chinese_date_in_the_query_favours_what_was_said_then() {
    let pod = Pod::start().await;
    let dishes = ["饺子", "炒面", "馄饨", "米线"].iter().zip(LUNCH_TIMES);
    let chat = apart(&pod, dishes.map(|(dish, time)| user(&format!("我午饭吃了{dish}。")).at(time))).await;

    assert_winners(
        &chat,
        WEDNESDAY,
        &[
            ("我去年午饭吃了什么？", "0"),
            ("我2月份午饭吃了什么？", "0"),
            ("我2024年3月5日午饭吃了什么？", "1"),
            ("我上个月午饭吃了什么？", "2"),
            ("我昨天午饭吃了什么？", "3"),
        ],
    )
    .await;
}

#[tokio::test]
async fn a_date_in_a_message_counts_from_when_it_was_said() {
    let pod = Pod::start().await;
    let said = ["I went hiking last month.", "I go hiking next month.", "我上个月去爬山。", "我下个月去爬山。"];
    let chat = apart(&pod, said.map(|text| user(text).at("2022-06-15T12:00:00Z"))).await;

    let winners =
        [("hiking in May 2022", "0"), ("hiking in July 2022", "1"), ("2022年5月爬山", "2"), ("2022年7月爬山", "3")];
    assert_winners(&chat, WEDNESDAY, &winners).await;
}

#[tokio::test]
async fn a_date_that_matches_nothing_hides_nothing() {
    let pod = Pod::start().await;
    let chat = apart(&pod, [user("I repotted the fig.").at(WEDNESDAY)]).await;

    assert_winners(&chat, "2001-01-01T00:00:00Z", &[("the fig I repotted in March 1999", "0")]).await;
}

#[tokio::test]
async fn the_time_zone_decides_which_day_a_message_was_said_on() {
    let pod = Pod::start_with(&["--time-zone", "Asia/Shanghai"]).await;
    // Shanghai's 5 March holds only the first, and that of UTC only the second.
    let calls = [("plumber", "2024-03-04T20:00:00Z"), ("builder", "2024-03-05T20:00:00Z")];
    let chat = apart(&pod, calls.map(|(who, time)| user(&format!("I phoned the {who}.")).at(time))).await;

    for query in ["Who did I phone on 5 March 2024?", "Who did I phone yesterday?"] {
        for (zone, winner) in [("", "0"), ("+08:00", "0"), ("UTC", "1"), ("America/New_York", "1")] {
            let request =
                SearchRequest { time_zone: zone.into(), now: at("2024-03-06T12:00:00Z"), ..chat.search_request(query) };
            assert_eq!(sessions(&chat, request).await[0], winner, "{query} in {zone:?}");
        }
    }
}

#[tokio::test]
async fn an_answer_is_recalled_by_the_words_of_its_question() {
    let pod = Pod::start().await;
    for (asked, answer, query) in [
        ("What is your sailboat called?", "Marigold, after an aunt.", "What is my sailboat called?"),
        ("你的帆船叫什么名字？", "海燕号，爷爷起的。", "我的帆船叫什么名字？"),
    ] {
        let earlier = pod.chat(query, "earlier");
        earlier.small_talk(20).await;
        earlier.append([assistant(asked), user(answer)]).await;
        earlier.small_talk(20).await;

        let prompt = pod.chat(query, "today").prompt(query, 300).await;

        assert!(prompt.notes().contains(answer), "{prompt:?}");
    }
}

#[tokio::test]
async fn a_name_in_the_query_favours_that_speaker() {
    let pod = Pod::start().await;
    let chat = apart(
        &pod,
        [
            user("Bob, I planted tulips.").by("Ada"),
            user("Ada, I planted onions.").by("Bob"),
            user("我种了番茄。").by("小林"),
            user("我种了黄瓜。").by("老周"),
        ],
    )
    .await;

    let winners =
        [("What did Ada plant?", "0"), ("What did Bob plant?", "1"), ("小林种了什么？", "2"), ("老周种了什么？", "3")];
    assert_winners(&chat, WEDNESDAY, &winners).await;
}

#[tokio::test]
async fn the_user_outranks_the_assistant_unless_asked_what_it_said() {
    let pod = Pod::start().await;
    let chat = apart(
        &pod,
        [
            user("The hotel is near the harbour."),
            assistant("The hotel is near the station."),
            user("酒店在码头旁边。"),
            assistant("酒店在车站旁边。"),
        ],
    )
    .await;

    assert_winners(
        &chat,
        WEDNESDAY,
        &[
            ("Where is my hotel?", "0"),
            ("You said where the hotel is. Where?", "1"),
            ("我的酒店在哪里？", "2"),
            ("你说酒店在哪里？", "3"),
        ],
    )
    .await;
}

#[tokio::test]
async fn importance_decides_between_equals() {
    let pod = Pod::start().await;
    let said = [("locker 12", 0.9), ("locker 34", 0.1), ("garage 56", 0.1), ("garage 78", 0.9)];
    let said =
        said.map(|(text, importance)| Message { importance: Some(importance), ..user(&format!("It is in {text}.")) });
    let chat = apart(&pod, said).await;

    assert_winners(&chat, WEDNESDAY, &[("locker", "0"), ("garage", "3")]).await;
}

#[tokio::test]
async fn a_restart_changes_neither_order_nor_scores() {
    let mut pod = Pod::start().await;
    let chat = apart(&pod, [user("Pigeons nested in the chimney last week.").by("Ada").at(WEDNESDAY)]).await;
    let request = SearchRequest { now: at(WEDNESDAY), explain: true, ..chat.search_request("Ada's pigeons in June") };
    let before = chat.try_search(request.clone()).await.unwrap();

    pod.restart().await;

    assert!(before.len() > 1);
    assert_eq!(chat.try_search(request).await.unwrap(), before);
}
