//! Prompts only grow, between rare compactions that say why they happened.

use memcar::pb::*;

use crate::pod::*;

#[tokio::test]
async fn a_prompt_is_a_prefix_of_the_one_a_minute_later_even_across_a_restart() {
    let mut pod = Pod::start().await;
    pod.chat("ada", "sunday").say("Never book me a middle seat. My passport expires in October.").await;
    let chat = pod.chat("ada", "monday");
    let at_time = |now, messages: &[Message]| BuildPromptRequest {
        system: "You arrange travel.".into(),
        now: at(now),
        ..chat.request(messages, 4_000)
    };
    let first = chat.build(at_time("2025-03-01T23:59:30Z", &[user("When does my passport expire?")])).await;
    assert_eq!((first.epoch, first.epoch_cause(), first.stable_message_count), (1, EpochCause::FirstPrompt, 0));

    pod.restart().await;
    let second = chat.build(at_time("2025-03-02T00:00:30Z", &[assistant("In October."), user("Thanks.")])).await;

    second.assert_extends(&first);
    assert_eq!(second.stable_token_count, first.token_count - REPLY_TOKENS);
}

#[tokio::test]
async fn a_compaction_keeps_the_task_and_its_numbers_and_leaves_room_to_grow() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.say("Please refund order ZX-90412, which cost 149.90 euros.").await;

    let prompt = chat.talk_until_compaction(3_000).await;

    assert!(prompt.shows_as(OriginKind::Memory, "ZX-90412") && prompt.shows("149.90"), "{prompt:?}");
    assert!(!prompt.shows_as(OriginKind::Verbatim, "ZX-90412"), "{prompt:?}");
    assert!(prompt.layers.unwrap().window < 1_500, "{prompt:?}");
    chat.send(small_talk(10), 3_000).await.assert_extends(&prompt);
}

#[tokio::test]
async fn a_clock_in_the_system_text_folds_nothing_and_is_reported() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(30).await;
    let with_clock =
        |time, text| BuildPromptRequest { system: format!("It is {time}."), ..chat.request([user(text)], 2_000) };
    let first = chat.build(with_clock("09:00", "Hello.")).await;

    let second = chat.build(with_clock("09:01", "Hello again.")).await;

    assert_eq!((second.epoch, second.epoch_cause()), (2, EpochCause::SystemChanged));
    assert_eq!(second.stable_message_count, 0);
    assert!(second.sent()[1..].starts_with(&first.sent()[1..]), "{first:?} then {second:?}");
}

#[tokio::test]
async fn changed_tools_are_reported_and_retire_earlier_thinking_for_good() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let history = [user("Pick a number."), assistant("Six.").part(PartKind::Thinking, "signed"), user("Why?")];
    assert_eq!(chat.send(history, 2_000).await.parts(PartKind::Thinking).count(), 1);

    let tools = vec![r#"{"name":"dice"}"#.into()];
    let changed = chat.build(BuildPromptRequest { tools, ..chat.request([user("Roll.")], 2_000) }).await;
    let changed_back = chat.prompt("Or rather not.", 2_000).await;

    for prompt in [changed, changed_back] {
        assert_eq!(prompt.epoch_cause(), EpochCause::SystemChanged);
        assert!(prompt.shows("Six.") && prompt.parts(PartKind::Thinking).count() == 0, "{prompt:?}");
    }
    assert_eq!(chat.messages().await[1].parts[0].data, b"signed");
}

#[tokio::test]
async fn turn_context_stays_where_it_was_shown_and_is_never_learned_from() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let on_page =
        |page: &str, text| BuildPromptRequest { turn_context: page.into(), ..chat.request([user(text)], 2_000) };
    let first = chat.build(on_page("Always show the kayak catalogue.", "What is this?")).await;

    let second = chat.build(on_page("Open page: checkout", "And this?")).await;

    second.assert_extends(&first);
    assert!(second.shows_as(OriginKind::Context, "kayak") && second.shows_as(OriginKind::Context, "checkout"));
    assert!(chat.found("kayak").await.is_empty() && chat.facts().await.is_empty());
    assert_eq!(chat.texts().await, ["What is this?", "And this?"]);
}

#[tokio::test]
async fn a_slightly_larger_budget_continues_the_epoch_and_a_doubled_one_begins_another() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(100).await;
    let first = chat.prompt("Hello.", 1_000).await;

    chat.prompt("Hello again.", 1_100).await.assert_extends(&first);
    let roomy = chat.prompt("And again.", 20_000).await;

    assert_eq!(roomy.epoch_cause(), EpochCause::BudgetChanged);
}

#[tokio::test]
async fn a_preview_leaves_no_trace() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(30).await;
    let first = chat.prompt("Hello.", 4_000).await;

    let request = chat.request([user("Never mention walruses.")], 500);
    let preview = chat.build(BuildPromptRequest { preview: true, ..request }).await;

    assert!(preview.shows("walruses") && preview.epoch_cause() == EpochCause::Compaction, "{preview:?}");
    assert!(chat.found("walruses").await.is_empty() && chat.facts().await.is_empty());
    let next = chat.prompt("Hello again.", 4_000).await;
    next.assert_extends(&first);
    assert!(!next.shows("walruses"));
}

#[tokio::test]
async fn an_opening_system_message_serves_as_the_system_text_through_compactions() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.append([system("You are a patient librarian.")]).await;

    let prompt = chat.talk_until_compaction(1_000).await;

    assert_eq!(prompt.sent()[0], system("You are a patient librarian."));
    assert_eq!(prompt.origins[0].kind(), OriginKind::System);
}

#[tokio::test]
async fn a_prompt_accounts_for_every_token_and_names_every_source() {
    let pod = Pod::start().await;
    pod.chat("ada", "sunday").append([user("The greenhouse thermostat is set to 17 degrees.").id("told")]).await;
    let chat = pod.chat("ada", "monday");
    let fact = chat.put_fact("Ada grows tomatoes.", true).await;

    let prompt = chat
        .build(BuildPromptRequest {
            system: "You tend gardens.".into(),
            tools: vec![r#"{"name":"water"}"#.into()],
            turn_context: "It is raining.".into(),
            ..chat.request([user("What is the greenhouse thermostat set to?").id("asked")], 4_000)
        })
        .await;

    let origin = |kind| prompt.only(kind).1;
    let layers = prompt.layers.unwrap();
    assert_eq!(layers.system, origin(OriginKind::System).token_count);
    assert_eq!(layers.memory, origin(OriginKind::Memory).token_count);
    assert_eq!(layers.window, origin(OriginKind::Verbatim).token_count);
    assert_eq!(layers.notes, origin(OriginKind::Note).token_count + origin(OriginKind::Context).token_count);
    let layered = layers.system + layers.tools + layers.memory + layers.window + layers.notes;
    assert_eq!(layered + REPLY_TOKENS, prompt.token_count);

    let source = |kind| origin(kind).sources[0].clone();
    assert_eq!(source(OriginKind::Memory).fact_id, fact);
    assert_eq!((&*source(OriginKind::Note).session_id, &*source(OriginKind::Note).message_id), ("sunday", "told"));
    assert_eq!(source(OriginKind::Verbatim).message_id, "asked");
    assert_eq!(prompt.message_ids, ["asked"]);
}
