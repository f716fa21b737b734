//! A call and its results are never parted, however the history came to be. The harness checks that on every prompt.

use memcar::pb::*;

use crate::pod::*;

#[tokio::test]
async fn parallel_results_stay_with_their_calls_when_the_first_forces_a_compaction() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.small_talk(40).await;
    let before = chat.prompt("Build both targets.", 2_000).await;
    assert!(before.token_count > 1_600, "the window should be nearly full: {before:?}");

    let varied: String = small_talk(100).into_iter().map(|message| message.content + "\n").collect();
    let round = [calls(&["arm", "x86"]), result("arm", &varied), result("x86", "x86 is up to date")];
    let prompt = chat.send(round, 2_000).await;

    assert_eq!(prompt.epoch_cause(), EpochCause::Compaction);
    let [call, first, second] = prompt.messages.last_chunk().unwrap();
    assert_eq!(call.tool_calls, calls(&["arm", "x86"]).tool_calls);
    assert_eq!((&*first.tool_call_id, &*second.content), ("arm", "x86 is up to date"));
}

#[tokio::test]
async fn the_task_stays_in_view_through_two_hundred_tool_rounds() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let task = "Find out why the nightly export of ledger 4417 stalls, and fix it.";
    let mut last = chat.prompt(task, 3_000).await;

    for round in 0..200 {
        let (id, output) = (format!("call-{round}"), format!("round {round} says\n{}", build_log(6)));
        let prompt = chat.send([calls(&[&id]), result(&id, &output)], 3_000).await;
        assert!(prompt.shows(task) && prompt.shows(&output), "{prompt:?}");
        prompt.assert_follows(&last);
        last = prompt;
    }

    assert!((2..25).contains(&last.epoch), "compactions should happen, but rarely: {last:?}");
}

#[tokio::test]
async fn a_call_that_was_never_answered_gets_a_marker_but_is_stored_as_given() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let history = [user("Run the build."), calls(&["lost"]), user("Skip that, what day is it?")];

    let prompt = chat.send(history.clone(), 2_000).await;

    assert_eq!(prompt.only(OriginKind::Gap).0.tool_call_id, "lost");
    assert_eq!(chat.messages().await.iter().map(as_sent).collect::<Vec<_>>(), history);
}

#[tokio::test]
async fn a_result_that_comes_after_its_marker_takes_its_place_in_a_new_epoch() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.send([user("Build both."), calls(&["quick", "slow"]), result("quick", "one built")], 2_000).await;

    let prompt = chat.send([result("slow", "two built")], 2_000).await;

    assert_eq!(prompt.epoch_cause(), EpochCause::Branch);
    assert_eq!(prompt.sent().last(), Some(&result("slow", "two built")));
    assert!(prompt.all(OriginKind::Gap).is_empty(), "{prompt:?}");
}

#[tokio::test]
async fn a_result_with_no_call_is_quoted_as_data_but_stored_as_given() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let history = [user("Any news?"), result("unknown", "parcel 88 left the depot")];

    let prompt = chat.send(history.clone(), 2_000).await;

    let (quoted, _) = prompt.only(OriginKind::StrayResult);
    assert_eq!(quoted.role(), Role::User);
    assert!(quoted.content.starts_with("<memcar-tool-data") && quoted.content.contains("parcel 88 left the depot"));
    assert_eq!(chat.messages().await.iter().map(as_sent).collect::<Vec<_>>(), history);
}

#[tokio::test]
async fn reused_and_empty_call_ids_are_replaced_in_the_prompt_alone() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let mut history = vec![user("Try it three times.")];
    for (id, output) in [("same", "first"), ("same", "second"), ("", "third")] {
        history.extend([calls(&[id]), result(id, output)]);
    }

    let prompt = chat.send(history.clone(), 2_000).await;

    let results: Vec<_> = prompt.messages.iter().filter(|message| message.role() == Role::Tool).collect();
    assert_eq!(results.iter().map(|result| &result.content).collect::<Vec<_>>(), ["first", "second", "third"]);
    assert_eq!(results[0].tool_call_id, "same");
    assert_eq!(chat.messages().await.iter().map(as_sent).collect::<Vec<_>>(), history);
}

#[tokio::test]
async fn a_result_larger_than_the_budget_is_marked_and_can_be_expanded() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(3_000);

    let prompt = chat.send([user("Build it."), calls(&["build"]), result("build", &output)], 1_000).await;

    let (shown, origin) = prompt.only(OriginKind::Condensed);
    let handle = &origin.sources[0].handle;
    assert!(shown.content.contains(handle) && shown.content.contains("intact"), "{prompt:?}");
    assert!(chat.expands_to(handle, &output).await);
}

#[tokio::test]
async fn arguments_larger_than_the_budget_are_marked_and_can_be_expanded() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let arguments = serde_json::json!({ "path": "build.log", "text": build_log(3_000) }).to_string();
    let mut call = calls(&["write"]);
    call.tool_calls[0].arguments = arguments.clone();

    let prompt = chat.send([user("Save the log."), call, result("write", "saved")], 1_000).await;

    let shown = &prompt.only(OriginKind::Condensed).0.tool_calls[0].arguments;
    assert!(serde_json::from_str::<serde_json::Value>(shown).is_ok(), "providers parse arguments: {shown}");
    assert!(chat.expands_to(handle_in(shown), &arguments).await);
}

#[tokio::test]
async fn an_expanded_original_is_not_condensed_again_while_it_fits() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(130);
    let first = chat.send([user("Build it."), calls(&["build"]), result("build", &output)], 5_000).await;
    let original = chat.try_expand(&first.only(OriginKind::Condensed).1.sources[0].handle).await.unwrap();

    let prompt = chat.send([calls(&["expand"]), result("expand", &original)], 5_000).await;

    assert!(prompt.messages.last().unwrap().content == output, "{prompt:?}");
}

#[tokio::test]
async fn a_system_message_between_a_call_and_its_result_waits_for_the_result() {
    let pod = Pod::start().await;
    let history = [user("Build it."), calls(&["c"]), system("Time is short."), result("c", "ok")];
    let prompt = pod.chat("ada", "monday").send(history.clone(), 1_000).await;
    assert_eq!(prompt.sent(), [0, 1, 3, 2].map(|at| history[at].clone()));
}
