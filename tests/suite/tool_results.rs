//! A result in a prompt is condensed only where that helps the model.

use itertools::Itertools;
use memcar::pb::{result_cap::Cap, *};
use serde_json::{Value, json};

use crate::pod::*;

const REFERENCE: &str = "identical to the result above";

fn round(id: &str, tool: &str, output: &str) -> [Message; 2] {
    let mut call = calls(&[id]);
    call.tool_calls[0].name = tool.into();
    [call, result(id, output)]
}

fn newest(prompt: &Prompt) -> &str {
    &prompt.messages.last().unwrap().content
}

fn source(functions: usize) -> String {
    (0..functions)
        .map(|at| format!("fn area_{at}(side: u32) -> u32 {{\n    let area = side * {at};\n    area\n}}\n"))
        .join("\n")
}

#[tokio::test]
async fn source_code_stays_whole_while_it_fits() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.prompt("Fix the areas.", 4_000).await;

    assert_eq!(newest(&chat.send(round("small", "read", &source(80)), 4_000).await), source(80));
    assert!(newest(&chat.send(round("large", "read", &source(400)), 4_000).await).contains("intact"));
}

#[tokio::test]
async fn what_the_memory_tools_return_is_not_condensed() {
    let pod = Pod::start().await;

    for tool in ["memory_expand", "mcp__memcar__memory_search"] {
        let prompt = pod.chat(tool, "monday").send(round("read", tool, &build_log(130)), 4_000).await;
        assert_eq!(newest(&prompt), build_log(130));
    }
}

#[tokio::test]
async fn a_repeated_result_refers_to_the_first_only_while_that_is_shown() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(25);
    chat.send([user("Watch the build.").id("task")], 3_000).await;
    let mut references = 0;

    for at in 0..90 {
        let other = format!("round {at}\n{}", build_log(at % 7 * 3));
        let mut request =
            chat.request(round(&format!("call-{at}"), "shell", if at % 3 == 0 { &output } else { &other }), 3_000);
        if at % 30 == 6 {
            request.after_message_id = "task".into();
        }
        let prompt = chat.build(request).await;
        let whole = prompt.messages.iter().positions(|message| message.content == output).collect_vec();
        assert!(whole.len() <= 1, "{prompt:?}");
        if let Some(reference) = prompt.messages.iter().position(|message| message.content.contains(REFERENCE)) {
            assert!(whole.first().is_some_and(|&whole| whole < reference), "{prompt:?}");
            assert!(chat.expands_to(handle_in(&prompt.messages[reference].content), &output).await);
            references += 1;
        }
    }
    assert!(references > 20, "only {references} prompts had a reference");
}

#[tokio::test]
async fn a_result_is_condensed_then_whole_then_referred_to() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(130);

    assert!(newest(&chat.send(round("a", "shell", &output), 6_000).await).starts_with("[condensed"));
    assert_eq!(newest(&chat.send(round("b", "shell", &output), 6_000).await), output);
    assert!(newest(&chat.send(round("c", "shell", &output), 6_000).await).contains(REFERENCE));
}

#[tokio::test]
async fn a_marker_names_the_tool_only_where_it_is_offered() {
    let pod = Pod::start().await;
    let definitions =
        pod.client().get_tool_definitions(GetToolDefinitionsRequest::default()).await.unwrap().into_inner();
    let mention = json!({ "name": "shell", "description": "Unlike memory_expand, it runs things." }).to_string();

    for (tool, is_offered) in [(definitions.tools[0].json.clone(), true), (mention, false)] {
        let chat = pod.chat(&is_offered.to_string(), "monday");
        let request = chat.request(round("a", "shell", &build_log(500)), 3_000);
        let prompt = chat.build(BuildPromptRequest { tools: vec![tool], ..request }).await;
        assert_eq!(newest(&prompt).contains("memory_expand"), is_offered);

        let request =
            CondenseRequest { offers_expand_tool: is_offered, ..chat.condense_request(&build_log(500), "", 100) };
        let condensed = chat.client().condense(request).await.unwrap().into_inner();
        assert_eq!(condensed.content.contains("memory_expand"), is_offered);
    }
}

#[tokio::test]
async fn shortened_arguments_keep_their_keys_and_short_values() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let (text, ids) = (Value::from(build_log(2_000)), Value::from_iter(0..5_000));
    let arguments =
        format!(r#"{{"path":"a.log","rate":1.10,"edits":[{{"line":7,"text":{text}}}],"ids":{ids},"force":true}}"#);
    let mut call = calls(&["write"]);
    call.tool_calls[0].arguments = arguments.clone();

    let prompt = chat.send([user("Save the log."), call, result("write", "saved")], 1_500).await;

    let shown = &prompt.only(OriginKind::Condensed).0.tool_calls[0].arguments;
    assert!(shown.starts_with(r#"{"path":"a.log","rate":1.10,"edits":[{"line":7,"text":"[condensed"#), "{shown}");
    let parsed: Value = serde_json::from_str(shown).unwrap();
    assert!(parsed["ids"].is_array() && parsed["force"] == true, "{shown}");
    assert!(chat.expands_to(handle_in(shown), &arguments).await);
}

#[tokio::test]
async fn each_tool_can_have_a_cap_of_its_own() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let capped = |cap, id: &str, lines| BuildPromptRequest {
        result_caps: [("shell".into(), ResultCap { cap })].into(),
        ..chat.request(round(id, "shell", &build_log(lines)), 4_000)
    };

    let tight = chat.build(capped(Some(Cap::MaxTokens(100)), "a", 30)).await;
    assert!(tokens(Encoding::O200kBase, newest(&tight)) <= 100, "{tight:?}");
    assert_eq!(newest(&chat.build(capped(Some(Cap::Never(true)), "b", 200)).await), build_log(200));
    // The budget outranks the cap.
    assert!(newest(&chat.build(capped(Some(Cap::Never(true)), "c", 2_000)).await).contains("intact"));
    chat.build(capped(Some(Cap::MaxTokens(u32::MAX)), "d", 3_000)).await;
    chat.try_build(capped(None, "e", 1)).await.invalid("result_caps");
}

#[tokio::test]
async fn a_result_with_no_name_is_found_under_that_of_its_call() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let mut call = calls(&["a", "b"]);
    call.tool_calls[1].name = "track_parcel".into();
    chat.append([call, result("a", "done"), result("b", "it left the depot at noon")]).await;

    assert_eq!(chat.search("depot").await[0].name, "track_parcel");
}
