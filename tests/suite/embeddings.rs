//! Recall goes by meaning when there is a model, and by words whatever becomes of it.

use memcar::pb::*;

use crate::pod::*;

const BEAGLE: &str = "My beagle chewed through another slipper.";
const CELLO: &str = "I practise the cello every evening.";
const TRAM: &str = "I ride a tram into town each morning.";
/// Each message, and a query that shares its meaning but none of its words.
const PAIRS: [(&str, &str); 3] = [(BEAGLE, "dog"), (CELLO, "instrument"), (TRAM, "commute")];

/// Stores the three, each in a session named for its query, among small talk. Returns a new session.
async fn tell(pod: &Pod) -> Chat {
    pod.chat("ada", "strolls").small_talk(10).await;
    for (said, query) in PAIRS {
        pod.chat("ada", query).append([user(said)]).await;
    }
    pod.chat("ada", "today")
}

async fn assert_found_by_meaning(chat: &Chat) {
    for (said, query) in PAIRS {
        assert_eq!(chat.found(query).await.first().map(String::as_str), Some(said), "{query}");
    }
}

/// Does not wait for background work.
async fn assert_found_by_words(chat: &Chat) {
    assert_eq!(chat.best("slipper").await.unwrap().text, BEAGLE);
    let question = chat.request([user("When do I practise the cello?")], 1_000);
    let prompt = chat.build(BuildPromptRequest { preview: true, ..question }).await;
    assert!(prompt.notes().contains(CELLO), "{prompt:?}");
}

#[tokio::test]
async fn without_an_embedder_only_words_match_and_the_status_says_so() {
    let pod = Pod::start().await;
    let chat = tell(&pod).await;

    assert_found_by_words(&chat).await;
    assert_eq!(chat.search("dog").await, []);
    let status = pod.status().await;
    assert_eq!((status.embedder_state(), &*status.embedder_model), (EmbedderState::Off, ""));
    assert_eq!(status.version, env!("CARGO_PKG_VERSION"));
}

#[tokio::test]
async fn the_default_model_recalls_what_shares_no_word_with_the_question() {
    let pod = Pod::start_with_model().await;
    let chat = tell(&pod).await;

    assert_found_by_meaning(&chat).await;
    let prompt = chat.prompt("Which musical instrument do I play?", 1_000).await;
    assert!(prompt.notes().contains(CELLO), "{prompt:?}");
    let status = pod.status().await;
    assert!(status.embedder_model.contains("MiniLM") && !status.embedder_reads_chinese, "{status:?}");
}

#[tokio::test]
async fn a_model_does_not_drag_memories_into_unrelated_turns() {
    let pod = Pod::start_with_model().await;
    tell(&pod).await.idle().await;

    for turn in ["Thanks!", "The printer jammed.", "What is the capital of Peru?", "Write a regex for hex colours."] {
        assert_eq!(pod.chat("ada", turn).prompt(turn, 4_000).await.notes(), "", "{turn}");
    }
}

#[tokio::test]
async fn an_english_model_leaves_chinese_as_it_is_on_words_alone() {
    let said =
        ["我平时爱喝普洱茶", "周末常去西湖边骑车", "妹妹在杭州开了一家茶馆", "家里的猫叫团子", "下个月要去成都出差"];
    let mut answers = Vec::new();
    for pod in [Pod::start().await, Pod::start_with_model().await] {
        for text in said {
            pod.chat("lin", text).append([user(text).at("2024-03-01T08:00:00Z")]).await;
        }
        let (chat, mut found) = (pod.chat("lin", "today"), Vec::new());
        for query in ["我爱喝什么茶？", "猫叫什么名字？", "去哪里出差？", "量子力学"] {
            found.push(chat.found(query).await);
        }
        answers.push(found);
    }

    assert_eq!(answers[0][0][0], said[0]);
    assert_eq!(answers[0], answers[1]);
}

#[tokio::test]
async fn a_model_that_cannot_be_had_leaves_words_and_a_status_that_says_why() {
    for (mood, problem) in [(Mood::Failing(503), "503"), (Mood::Babbling, "SHA-256")] {
        let (hub, cache) = (MockEndpoint::start(mood).await, tempfile::tempdir().unwrap());
        let flags = ["--embedder", "minilm", "--model-cache", cache.path().to_str().unwrap()];
        let pod = Pod::start_in(&[("HF_ENDPOINT", &hub.url)], &flags).await;
        let chat = tell(&pod).await;

        chat.idle().await;

        let status = pod.status().await;
        assert_eq!(status.embedder_state(), EmbedderState::Unavailable);
        assert!(status.embedder_problem.contains(problem), "{status:?}");
        assert_found_by_words(&chat).await;
    }
}

#[tokio::test]
async fn a_downloaded_model_needs_no_hub() {
    drop(Pod::start_with_model().await);
    let hub = MockEndpoint::start(Mood::Failing(503)).await;

    let pod = Pod::start_in(&[("HF_ENDPOINT", &hub.url)], &["--embedder", "minilm"]).await;

    assert_found_by_meaning(&tell(&pod).await).await;
}

#[tokio::test]
async fn what_is_said_while_the_model_loads_is_found_at_once_and_embedded_later() {
    let endpoint = MockEndpoint::start(Mood::Silent).await;
    let pod = Pod::start_with(&endpoint.flags("small-64")).await;

    let chat = tell(&pod).await;
    assert_found_by_words(&chat).await;
    assert_eq!(pod.status().await.embedder_state(), EmbedderState::Loading);

    endpoint.turn(Mood::Working);
    assert_found_by_meaning(&chat).await;
}

#[tokio::test]
async fn neither_a_write_nor_a_search_waits_for_an_endpoint_that_has_gone_silent() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let pod = Pod::start_with(&["--embedder", &endpoint.url, "--embedder-model", "small-64"]).await;
    pod.embedder_becomes(EmbedderState::Ready).await;
    endpoint.turn(Mood::Silent);

    let chat = tell(&pod).await;

    assert_found_by_words(&chat).await;
    assert_eq!(endpoint.times_embedded(BEAGLE), 0);
}

#[tokio::test]
async fn an_endpoint_gets_its_key_which_is_never_shown() {
    let endpoint = MockEndpoint::start(Mood::Failing(401)).await;
    let mut pod = Pod::start_in(&[("MEMCAR_EMBEDDER_API_KEY", "open-sesame")], &endpoint.flags("small-64")).await;

    let status = pod.embedder_becomes(EmbedderState::Unavailable).await;

    pod.kill();
    assert_eq!((&*endpoint.authorization(), &*status.embedder_model), ("Bearer open-sesame", "small-64"));
    assert!(status.embedder_problem.contains("401"), "{status:?}");
    assert!(!format!("{status:?}{}", pod.log()).contains("sesame"));
}

#[tokio::test]
async fn a_failing_endpoint_costs_meaning_only_until_it_recovers() {
    for mood in [Mood::Failing(500), Mood::Failing(429), Mood::Babbling] {
        let endpoint = MockEndpoint::start(Mood::Working).await;
        let pod = Pod::start_with(&endpoint.flags("small-64")).await;
        pod.embedder_becomes(EmbedderState::Ready).await;

        endpoint.turn(mood);
        let chat = tell(&pod).await;
        chat.idle().await;
        assert_ne!(pod.embedder_becomes(EmbedderState::Unavailable).await.embedder_problem, "");
        assert_found_by_words(&chat).await;

        endpoint.turn(Mood::Working);
        pod.embedder_becomes(EmbedderState::Ready).await;
        assert_found_by_meaning(&chat).await;
    }
}

#[tokio::test]
async fn a_text_that_the_endpoint_refuses_holds_up_no_other() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let pod = Pod::start_with(&endpoint.flags("small-64")).await;
    let refused = format!("{UNEMBEDDABLE} is all that the old wireless in the pantry plays these days");
    pod.chat("ada", "radio").append([user(&refused)]).await;

    let chat = tell(&pod).await;

    assert_found_by_meaning(&chat).await;
    assert_eq!(chat.found("pantry").await[0], refused);
}

#[tokio::test]
async fn vectors_outlive_a_restart() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let mut pod = Pod::start_with(&endpoint.flags("small-64")).await;
    let chat = tell(&pod).await;
    chat.idle().await;
    // Vectors can be made again, so only a write that is synced after them makes sure of them.
    pod.chat("ada", "later").say("That is all for now.").await;

    pod.restart().await;

    assert_found_by_meaning(&chat).await;
    assert_eq!(endpoint.times_embedded(BEAGLE), 1);
}

#[tokio::test]
async fn a_change_of_model_embeds_everything_again_whatever_its_width() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let mut pod = Pod::start().await;
    let chat = tell(&pod).await;

    for (model, times) in [("small-64", 1), ("other-64", 2), ("wide-200", 3)] {
        endpoint.turn(Mood::Silent);
        pod.restart_with(&endpoint.flags(model)).await;
        assert_found_by_words(&chat).await;

        endpoint.turn(Mood::Working);
        assert_found_by_meaning(&chat).await;
        assert_eq!(endpoint.times_embedded(BEAGLE), times, "{model}");
    }

    pod.restart_with(&[]).await;
    assert_found_by_words(&chat).await;
    assert_eq!(chat.search("dog").await, []);
}

#[tokio::test]
async fn what_is_erased_or_abandoned_is_not_found_by_its_meaning() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let mut pod = Pod::start_with(&endpoint.flags("small-64")).await;
    let chat = tell(&pod).await;
    assert_found_by_meaning(&chat).await;

    pod.chat("ada", "dog").delete().await;
    let edited = pod.chat("ada", "commute");
    let edit = AppendMessagesRequest { from_start: true, ..edited.append_request([user("I work from home.")]) };
    edited.try_append(edit).await.unwrap();

    for _ in 0..2 {
        assert!(!chat.found("dog").await.contains(&BEAGLE.into()));
        assert!(!chat.found("commute").await.contains(&TRAM.into()));
        assert_eq!(chat.found("instrument").await[0], CELLO);
        pod.restart().await;
    }
    chat.forget().await;
    assert_eq!(chat.search("instrument").await, []);
}

#[tokio::test]
async fn meaning_crosses_neither_users_nor_filters() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let pod = Pod::start_with(&endpoint.flags("small-64")).await;
    let chat = tell(&pod).await;
    let other = pod.chat("bob", "monday");
    other.small_talk(3).await;
    assert_found_by_meaning(&chat).await;

    assert!(!other.found("dog").await.contains(&BEAGLE.into()));
    let filter = Some(SearchFilter { session_ids: vec!["commute".into()], ..Default::default() });
    let hits = chat.try_search(SearchRequest { filter, ..chat.search_request("dog") }).await.unwrap();
    assert!(hits.iter().all(|hit| hit.text == TRAM), "{hits:?}");
}

#[tokio::test]
async fn system_text_and_tool_outputs_are_never_sent_to_be_embedded() {
    let endpoint = MockEndpoint::start(Mood::Working).await;
    let pod = Pod::start_with(&endpoint.flags("small-64")).await;
    let chat = pod.chat("ada", "monday");
    let (rules, output) = ("You are a zeppelin mechanic.", "the gearbox overheated twice");

    chat.append([system(rules), user(BEAGLE), calls(&["check"]), result("check", output)]).await;
    chat.idle().await;

    assert_eq!([BEAGLE, rules, output].map(|text| endpoint.times_embedded(text)), [1, 0, 0]);
}
