//! A budget is taken at its word, and what cannot fit is refused with the numbers.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

#[tokio::test]
async fn a_system_text_that_cannot_fit_is_refused_with_the_budget_that_would_do() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let request = |budget| BuildPromptRequest { system: build_log(30), ..chat.request([user("Hello.")], budget) };
    let needed = REPLY_TOKENS
        + message_tokens(Encoding::O200kBase, &system(&build_log(30)))
        + message_tokens(Encoding::O200kBase, &user("Hello."));

    let message = chat.try_build(request(100)).await.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");

    assert!(message.contains("max_prompt_tokens") && message.contains(&needed.to_string()), "{needed}: {message}");
    chat.try_build(request(needed - 1)).await.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");
    assert!(chat.messages().await.is_empty());
    assert_eq!(chat.build(request(needed)).await.token_count, needed);
}

#[tokio::test]
async fn tool_definitions_come_out_of_the_budget() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let tools = vec![serde_json::json!({ "name": "make", "description": build_log(50) }).to_string()];
    let request = |budget| BuildPromptRequest { tools: tools.clone(), ..chat.request([user("Hello.")], budget) };

    chat.try_build(request(500)).await.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");
    let prompt = chat.build(request(2_000)).await;

    assert!(prompt.layers.unwrap().tools >= tokens(Encoding::O200kBase, &tools[0]));
    assert_eq!(prompt.sent(), [user("Hello.")]);
}

#[tokio::test]
async fn the_newest_user_message_stays_whole_whenever_it_can_fit() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(50).await;
    let pasted = build_log(200);

    let prompt = chat.prompt(&pasted, tokens(Encoding::O200kBase, &pasted) + 100).await;

    assert!(prompt.shows_as(OriginKind::Verbatim, &pasted), "{prompt:?}");
}

#[tokio::test]
async fn a_user_message_larger_than_the_budget_is_marked_and_can_be_expanded() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let pasted = build_log(2_000);

    let prompt = chat.prompt(&pasted, 1_000).await;

    assert!(chat.expands_to(handle_in(&prompt.only(OriginKind::Condensed).0.content), &pasted).await);
}

#[tokio::test]
async fn a_context_window_leaves_room_for_the_output() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let request = |max_output_tokens| BuildPromptRequest {
        context_window: 10_000,
        max_output_tokens,
        ..chat.request([user("Hello.")], 0)
    };

    assert_eq!(chat.build(request(None)).await.budget, 8_000);
    assert_eq!(chat.build(request(Some(500))).await.budget, 9_500);
    assert_eq!(chat.build(request(Some(0))).await.budget, 10_000);
    chat.try_build(request(Some(10_001))).await.invalid("max_output_tokens");
}

#[tokio::test]
async fn only_an_oversized_turn_takes_more_than_a_third_of_a_large_window() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let request = |text: &str| BuildPromptRequest { context_window: 120_000, ..chat.request([user(text)], 0) };
    chat.small_talk(1_300).await;

    let usual = chat.build(request("Hello.")).await;
    let oversized = chat.build(request(&build_log(4_000))).await;

    assert!(usual.token_count <= 40_000, "{} tokens", usual.token_count);
    assert!(oversized.shows(&build_log(4_000)));
    assert!((40_000..=96_000).contains(&oversized.token_count), "{} tokens", oversized.token_count);
}

#[tokio::test]
async fn a_known_model_needs_no_budget_and_an_unknown_one_does() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let request = |model: &str| BuildPromptRequest { model: model.into(), ..chat.request([user("Hello.")], 0) };

    let budget = chat.build(request("gpt-4o")).await.budget;

    assert!((32_000..=128_000 * 4 / 5).contains(&budget), "{budget}");
    chat.try_build(request("homemade-7b")).await.invalid("max_prompt_tokens");
}
