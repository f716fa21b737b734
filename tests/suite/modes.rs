//! A mode shares the budget its own way, and holds until another is set.

use memcar::pb::*;

use crate::pod::*;

const BUDGET: u32 = 3_000;
const QUESTION: &str = "Where did I leave the spare key?";

/// A long session with something to summarise and something to recall at its start, asked about in `mode`.
async fn asked_in(pod: &Pod, mode: Mode) -> (Chat, Prompt) {
    let chat = pod.chat(mode.as_str_name(), "monday");
    chat.say("Help me plan the office move.").await;
    chat.say("Keep it under 800,000.").await;
    chat.say("the spare key is below the fern").await;
    chat.small_talk(200).await;
    let prompt = chat.build(BuildPromptRequest { mode: mode.into(), ..chat.request([user(QUESTION)], BUDGET) }).await;
    (chat, prompt)
}

#[tokio::test]
async fn each_mode_has_its_own_layers() {
    let pod = Pod::start().await;
    for (mode, summarises, recalls) in [
        (Mode::Auto, true, true),
        (Mode::Compact, true, false),
        (Mode::Summary, true, false),
        (Mode::Retrieval, false, true),
        (Mode::Full, false, false),
    ] {
        let (_, prompt) = asked_in(&pod, mode).await;
        let layers = (prompt.shows_as(OriginKind::Memory, "800,000"), prompt.shows_as(OriginKind::Note, "fern"));
        assert_eq!((prompt.mode(), layers), (mode, (summarises, recalls)), "{prompt:?}");
    }
}

#[tokio::test]
async fn full_keeps_the_newest_history_that_fits_and_counts_the_rest() {
    let pod = Pod::start().await;
    let (chat, prompt) = asked_in(&pod, Mode::Full).await;

    assert!(prompt.layers.unwrap().window > BUDGET * 3 / 4, "{prompt:?}");
    let shown = prompt.all(OriginKind::Verbatim).len();
    assert_eq!(shown + prompt.omitted_message_count as usize, chat.messages().await.len());
}

#[tokio::test]
async fn compact_keeps_three_to_six_turns_and_grows_between_cuts() {
    let pod = Pod::start().await;
    let (chat, mut last) = asked_in(&pod, Mode::Compact).await;
    let turns =
        |prompt: &Prompt| prompt.all(OriginKind::Verbatim).iter().filter(|(it, _)| it.role() == Role::User).count();

    let mut counts = vec![turns(&last)];
    for turn in small_talk(6)[1..].chunks_exact(2) {
        let prompt = chat.send(turn, BUDGET).await;
        prompt.assert_follows(&last);
        counts.push(turns(&prompt));
        last = prompt;
    }
    assert_eq!(counts, [3, 4, 5, 6, 3, 4]);
}

#[tokio::test]
async fn a_mode_outlives_a_restart_and_a_change_summarises_anew() {
    let mut pod = Pod::start().await;
    let (chat, first) = asked_in(&pod, Mode::Retrieval).await;
    pod.restart().await;

    let second = chat.send([assistant("Below the fern."), user("Thanks.")], BUDGET).await;
    second.assert_extends(&first);
    assert_eq!(second.mode(), Mode::Retrieval);

    let third = chat.build(BuildPromptRequest { mode: Mode::Summary.into(), ..chat.request([], BUDGET) }).await;
    assert_eq!(third.epoch_cause(), EpochCause::ModeChanged);
    assert!(third.shows_as(OriginKind::Memory, "800,000"), "{third:?}");
    chat.try_build(BuildPromptRequest { mode: 99, ..chat.request([], BUDGET) }).await.invalid("mode");
}
