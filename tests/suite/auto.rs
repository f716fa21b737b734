//! `auto` chooses a mode for each turn by rules, says why, and never breaks the cached prefix to do so.

use memcar::pb::*;

use crate::pod::*;

const BUDGET: u32 = 2_000;

fn decided(prompt: &Prompt) -> (Mode, ModeReason) {
    prompt.decision.map(|it| (it.mode(), it.reason())).unwrap()
}

/// A session whose `opening` left the window long ago, and its last prompt.
async fn long_after(pod: &Pod, user_id: &str, opening: [Message; 3]) -> (Chat, Prompt) {
    let chat = pod.chat(user_id, "monday");
    chat.say("Hello, I have a few things on my mind today.").await;
    chat.append(opening).await;
    chat.small_talk(120).await;
    let last = chat.prompt("Thanks.", BUDGET).await;
    (chat, last)
}

#[tokio::test]
async fn a_wish_to_verify_adds_the_originals_and_their_neighbours() {
    let pod = Pod::start().await;
    for (question, [before, said, after]) in [
        (
            "What exactly did I say about the ceiling?",
            ["is there anything else", "the ceiling is firm. do not go a penny over it", "understood, it is noted"],
        ),
        ("帮我核对一下上次说的押金", ["还有别的事吗", "押金那块先别动。等房东回了再定", "行，已经记下"]),
    ] {
        let (chat, last) = long_after(&pod, question, [assistant(before), user(said), assistant(after)]).await;
        let prompt = chat.send([assistant("Any time."), user(question)], BUDGET).await;

        prompt.assert_extends(&last);
        assert_eq!(decided(&prompt), (Mode::Full, ModeReason::Verification));
        assert!(
            prompt.notes().contains(&format!("assistant: {before}\nuser: {said}\nassistant: {after}")),
            "{prompt:?}"
        );
    }
}

#[tokio::test]
async fn a_mode_holds_through_tool_rounds_and_follow_ups_and_no_longer() {
    let pod = Pod::start().await;
    let opening = [user("the spare key is below the fern"), assistant("Noted."), user("the alarm fob is in the piano")];
    let (chat, mut last) = long_after(&pod, "user", opening).await;
    assert_eq!(decided(&last), (Mode::Summary, ModeReason::ManyTurns));

    for (messages, expected) in [
        (
            vec![assistant("Sure."), user("Where did I leave the spare key?")],
            (Mode::Retrieval, ModeReason::OlderMemory),
        ),
        (vec![calls(&["a"]), result("a", "done")], (Mode::Retrieval, ModeReason::OlderMemory)),
        (vec![assistant("Below the fern."), user("And the fob?")], (Mode::Retrieval, ModeReason::FollowUp)),
        (vec![assistant("In the piano."), user("Thanks.")], (Mode::Summary, ModeReason::ManyTurns)),
    ] {
        let prompt = chat.send(messages, BUDGET).await;
        prompt.assert_extends(&last);
        assert_eq!(decided(&prompt), expected, "{prompt:?}");
        last = prompt;
    }
}

#[tokio::test]
async fn a_growing_session_goes_from_compact_to_summary_and_never_back() {
    let pod = Pod::start().await;
    let (chat, mut reasons) = (pod.chat("user", "monday"), Vec::new());
    for _ in 0..150 {
        let prompt = chat.send([assistant("Here is some more of the tale, as asked."), user("Go on.")], 1_000).await;
        reasons.push(decided(&prompt).1);
    }
    reasons.dedup();
    assert_eq!(reasons, [ModeReason::ShortSession, ModeReason::BudgetFilling, ModeReason::ManyTurns]);
}

#[tokio::test]
async fn decide_mode_answers_as_the_prompt_would_and_stores_nothing() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    let passage = Passage { text: "Refunds take five days.".into(), ..Default::default() };
    let plain = || chat.request([user("How long do refunds take?")], BUDGET);
    for (request, mode, reason) in [
        (plain(), Mode::Compact, ModeReason::ShortSession),
        (BuildPromptRequest { passages: vec![passage], ..plain() }, Mode::Retrieval, ModeReason::Documents),
        (BuildPromptRequest { mode: Mode::Full.into(), ..plain() }, Mode::Full, ModeReason::SetByHand),
    ] {
        let answer = chat.client().decide_mode(DecideModeRequest { prompt: Some(request) }).await.unwrap().into_inner();
        assert_eq!(answer.decision, Some(ModeDecision { mode: mode.into(), reason: reason.into() }));
    }
    assert!(chat.sessions().await.is_empty());
    assert_eq!(chat.build(plain()).await.mode(), Mode::Auto);
    chat.client().decide_mode(DecideModeRequest::default()).await.invalid("prompt");
}
