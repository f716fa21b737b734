//! Counts are exact where memcar has the tokenizer, and carry a stated margin where it has not.

use memcar::pb::*;

use crate::pod::*;

const MIXED: &str = "Überraschung! 今晚的渡轮取消了。 🦀🦀 fn main() { let x = 12345; } <|endoftext|>\n\n  done";

async fn count(pod: &Pod, request: CountTokensRequest) -> CountTokensResponse {
    pod.client().count_tokens(request).await.unwrap().into_inner()
}

fn text(text: &str, model: &str, encoding: Encoding) -> CountTokensRequest {
    CountTokensRequest { text: text.into(), model: model.into(), encoding: encoding.into(), ..Default::default() }
}

#[tokio::test]
async fn the_model_or_the_encoding_chooses_an_exact_count() {
    use Encoding::{Cl100kBase, O200kBase, Unspecified};
    let pod = Pod::start().await;
    let long = MIXED.repeat(500);
    assert_ne!(tokens(O200kBase, &long), tokens(Cl100kBase, &long));

    for (model, asked, used) in [
        ("", Unspecified, O200kBase),
        ("gpt-4o-mini", Unspecified, O200kBase),
        ("gpt-4", Unspecified, Cl100kBase),
        ("gpt-3.5-turbo", Unspecified, Cl100kBase),
        ("gpt-4o", Cl100kBase, Cl100kBase),
        ("claude-sonnet-4-5", O200kBase, O200kBase),
    ] {
        let counted = count(&pod, text(&long, model, asked)).await;
        let expected = (tokens(used, &long), used, 0);
        assert_eq!((counted.token_count, counted.encoding(), counted.margin_percent), expected, "{model} {asked:?}");
    }
}

#[tokio::test]
async fn a_message_costs_what_the_reference_says() {
    let pod = Pod::start().await;
    let mut priced = user("").part(PartKind::Image, "tiny");
    priced.parts[0].token_count = Some(85);
    let messages = vec![
        user(""),
        Message { name: "Ingrid".into(), ..user(MIXED) },
        calls(&["one", "two"]),
        result("one", MIXED),
        user("Look.").part(PartKind::Image, [0; 9]).part(PartKind::File, [0; 9]),
        assistant("Yes.").part(PartKind::Thinking, MIXED).part(PartKind::Provider, "{}"),
        priced,
    ];
    let expected: Vec<_> = messages.iter().map(|message| message_tokens(Encoding::O200kBase, message)).collect();

    let counted = count(&pod, CountTokensRequest { messages, ..Default::default() }).await;

    assert_eq!(counted.message_token_counts, expected);
    assert_eq!(counted.token_count, expected.iter().sum::<u32>());
}

#[tokio::test]
async fn another_vendors_model_is_counted_with_a_margin() {
    let pod = Pod::start().await;
    let exact = tokens(Encoding::O200kBase, &build_log(100));

    let counted = count(&pod, text(&build_log(100), "claude-sonnet-4-5", Encoding::Unspecified)).await;

    assert_eq!(counted.margin_percent, 35);
    assert_eq!(counted.token_count, (exact * 135).div_ceil(100));
}

#[tokio::test]
async fn a_reported_count_tightens_the_margin_while_the_session_keeps_its_model() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let ask = async |model: &str, reported_prompt_tokens| {
        let request = chat.request([user(&build_log(50))], 20_000);
        let prompt = chat.build(BuildPromptRequest { model: model.into(), reported_prompt_tokens, ..request }).await;
        let messages = prompt.messages.iter().map(|message| message_tokens(Encoding::O200kBase, message));
        let exact = REPLY_TOKENS + messages.sum::<u32>();
        (exact, (prompt.token_count - exact) * 100 / exact)
    };
    let (exact, margin) = ask("claude-sonnet-4-5", 0).await;
    assert_eq!(margin, 35);

    let (_, measured) = ask("claude-sonnet-4-5", exact * 110 / 100).await;
    assert!((14..=16).contains(&measured), "{measured}%");

    pod.restart().await;
    assert_eq!(ask("claude-sonnet-4-5", 0).await.1, measured);
    assert_eq!(ask("gemini-2.5-pro", 0).await.1, 35);
}

#[tokio::test]
async fn text_that_trips_tokenizers_is_stored_counted_and_found() {
    let pod = Pod::start().await;
    let spaces = format!("{}marzipan", " ".repeat(1 << 20));

    for (session, content, query, least_tokens) in [
        ("special", "The corpus splits on <|endoftext|> markers.", "endoftext", 12),
        ("spaces", &spaces, "marzipan", 8_000),
        ("emoji", "🦩🪗🦩", "🪗", 3),
    ] {
        let chat = pod.chat("ada", session);
        // Past the harness, whose own tokenizer gives up on that many spaces.
        let prompt = chat.client().build_prompt(chat.request([user(content)], 20_000)).await.unwrap().into_inner();

        assert!((least_tokens..=20_000).contains(&prompt.token_count), "{session}: {}", prompt.token_count);
        assert!(count(&pod, text(content, "", Encoding::Unspecified)).await.token_count >= least_tokens);
        assert!(chat.texts().await == [content], "{session} is not stored as given");
        assert!(chat.found(query).await.iter().any(|hit| hit.contains(query)), "{session} is not found");
    }
}

#[tokio::test]
async fn a_measured_margin_survives_a_retry_and_an_erasure() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let fact = chat.put_fact("Prefers trains.", true).await;
    let request =
        |messages: Vec<Message>| BuildPromptRequest { model: "claude".into(), ..chat.request(messages, 9_000) };
    let first = chat.build(request(small_talk(3))).await;
    let long = vec![user(&build_log(40)).id("long")];
    let reporting = BuildPromptRequest { reported_prompt_tokens: first.token_count * 2, ..request(long) };
    let measured = chat.build(reporting.clone()).await;

    assert_eq!(chat.build(reporting).await.token_count, measured.token_count);
    chat.delete_fact(&fact).await;
    assert_eq!(chat.build(request(vec![])).await.origins.last(), measured.origins.last());
}
