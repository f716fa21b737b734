//! A model's summaries are prepared ahead, asked for once, and checked. No prompt waits for them or depends on them.

use axum::http::StatusCode;
use itertools::Itertools;
use memcar::pb::{roll_back_session_request::Target, *};

use crate::pod::*;

const BUDGET: u32 = 2_000;
const LIMIT: &str = "Keep the rent under 800,000.";

/// One user's session of strolls, on a server with a chat endpoint.
struct Walk {
    model: MockEndpoint,
    pod: Pod,
    chat: Chat,
    turns: usize,
}

impl Walk {
    async fn start(mood: Mood, flags: &[&str]) -> Self {
        let model = MockEndpoint::start(mood).await;
        let pod = Pod::start_with(&[&["--llm-url", &model.url], flags].concat()).await;
        let chat = pod.chat("ada", "monday");
        chat.prompt(&format!("Help me choose where to live. {LIMIT}"), BUDGET).await;
        Self { model, pod, chat, turns: 0 }
    }

    /// With a model that is never cut off, so that a prompt which waited for it would never come.
    async fn held_up() -> Self {
        let mut walk = Self::start(Mood::Silent, &["--llm-timeout", "1h"]).await;
        walk.hurry_to_compaction().await;
        eventually("the model is asked", || !walk.model.asked().is_empty()).await;
        walk
    }

    async fn turn(&mut self) -> Prompt {
        self.turns += 1;
        assert!(self.turns < 1_000, "the walk never ends");
        self.chat.send(stroll(self.turns), BUDGET).await
    }

    /// Lets the background work end after each turn.
    async fn reach_compaction(&mut self) -> Prompt {
        loop {
            let prompt = self.turn().await;
            self.chat.idle().await;
            if prompt.epoch_cause() == EpochCause::Compaction {
                return prompt;
            }
        }
    }

    async fn hurry_to_compaction(&mut self) -> Prompt {
        loop {
            let prompt = self.turn().await;
            if prompt.epoch_cause() == EpochCause::Compaction {
                return prompt;
            }
        }
    }

    /// The first piece is the one with the user's number.
    fn times_asked_about_the_limit(&self) -> usize {
        self.model.asked().iter().filter(|asked| !asked.is_merge() && asked.record.contains(LIMIT)).count()
    }
}

fn memory(prompt: &Prompt) -> &str {
    &prompt.only(OriginKind::Memory).0.content
}

fn with_the_limit(asked: &Asked) -> String {
    format!("{} {}", if asked.record.contains("800") { "The rent stays under 800k." } else { "" }, faithful(asked))
}

#[tokio::test]
async fn a_summary_is_prepared_from_three_quarters_on_and_shown_after_the_compaction() {
    let mut walk = Walk::start(Mood::Working, &["--llm-model", "small"]).await;
    walk.model.write_with(|asked| Ok(format!("<think>Perhaps 42 lanes.</think>{}", with_the_limit(asked))));
    let mut last = walk.turn().await;
    while walk.model.asked().is_empty() {
        let prompt = walk.turn().await;
        walk.chat.idle().await;
        prompt.assert_extends(&last);
        last = prompt;
    }
    assert!((BUDGET * 72 / 100..BUDGET * 80 / 100).contains(&last.token_count), "{last:?}");
    walk.turn().await.assert_extends(&last);

    let prompt = walk.reach_compaction().await;
    assert!(memory(&prompt).contains(&format!("The rent stays under 800k. {GIST} Laneb,")), "{prompt:?}");
    assert!(!prompt.shows("Perhaps"));
    assert_eq!(walk.times_asked_about_the_limit(), 1);
    assert_eq!(walk.model.asked()[0].body["model"], "small");
}

#[tokio::test]
async fn no_turn_is_summarised_twice_even_over_a_restart() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|asked| Ok(with_the_limit(asked)));
    while walk.model.asked().is_empty() {
        walk.turn().await;
        walk.chat.idle().await;
    }
    for _ in 0..3 {
        walk.pod.restart().await;
        assert!(walk.reach_compaction().await.shows(GIST));
    }
    let lanes = walk.model.asked().iter().filter(|asked| !asked.is_merge()).flat_map(Asked::lanes).collect_vec();
    assert!(lanes.len() > walk.turns / 2 && lanes.iter().all_unique(), "{lanes:?}");
}

#[tokio::test]
async fn every_piece_fits_the_model_with_its_answer() {
    let mut walk = Walk::start(Mood::Working, &["--llm-context", "1024"]).await;
    walk.chat.send([assistant("Go on."), user(&"The hedges there are tall. ".repeat(120))], BUDGET).await;
    walk.reach_compaction().await;
    assert!(walk.reach_compaction().await.shows(GIST));

    assert!(walk.model.asked().len() > 4);
    for Asked { task, record, body } in walk.model.asked() {
        // Even if its tokenizer takes twice as many for the record.
        let question = tokens(Encoding::O200kBase, &task) + 2 * tokens(Encoding::O200kBase, &record);
        assert!(u64::from(question) + body["max_tokens"].as_u64().unwrap() <= 1_024, "{body}");
    }
}

#[tokio::test]
async fn older_summaries_are_merged_when_they_outgrow_their_share() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|asked| {
        Ok(format!("{} {}", if asked.is_merge() { "The user strolled far." } else { "" }, with_the_limit(asked)))
    });
    while !walk.model.asked().iter().any(Asked::is_merge) {
        walk.turn().await;
        walk.chat.idle().await;
    }
    let prompt = walk.reach_compaction().await;
    assert!(memory(&prompt).contains("The user strolled far. The rent stays under 800k."), "{prompt:?}");
    assert_eq!(memory(&prompt).matches("800k").count(), 1);
}

#[tokio::test]
async fn a_failing_endpoint_is_reported_and_used_again_when_it_recovers() {
    for (mood, problem) in [(Mood::Failing(500), "500"), (Mood::Failing(429), "429"), (Mood::Babbling, "wrong form")] {
        let mut walk = Walk::start(mood, &[]).await;
        let prompt = walk.reach_compaction().await;
        assert!(memory(&prompt).contains(LIMIT) && !prompt.shows(GIST), "{prompt:?}");
        assert!(walk.pod.status().await.llm_problem.contains(problem));
        assert_eq!(walk.model.asked().len(), 1);

        walk.model.turn(Mood::Working);
        eventually("the endpoint is tried again", || walk.pod.log().contains("answers again")).await;
        assert!(walk.reach_compaction().await.shows(GIST));
        assert_eq!(walk.pod.status().await.llm_problem, "");
    }
}

#[tokio::test]
async fn no_prompt_waits_for_a_model_that_never_answers() {
    let mut walk = Walk::held_up().await;
    assert!(memory(&walk.hurry_to_compaction().await).contains(LIMIT));
    walk.pod.terminate();
    assert!(walk.pod.exit_status().await.success());
}

#[tokio::test]
async fn a_call_ends_at_its_deadline() {
    let mut walk = Walk::start(Mood::Silent, &["--llm-timeout", "100ms"]).await;
    assert!(memory(&walk.reach_compaction().await).contains(LIMIT));
    assert!(walk.pod.status().await.llm_problem.contains("no answer in time"));
}

#[tokio::test]
async fn an_error_text_is_never_shown_and_not_asked_for_again() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|_| Ok("Error: the upstream model is overloaded.".into()));
    for _ in 0..2 {
        let prompt = walk.reach_compaction().await;
        assert!(memory(&prompt).contains(LIMIT) && !prompt.shows("overloaded"), "{prompt:?}");
        walk.pod.restart().await;
    }
    assert_eq!(walk.times_asked_about_the_limit(), 2);
}

#[tokio::test]
async fn a_second_try_is_told_which_number_was_lost() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|it| Ok(if it.task.contains("800000") { with_the_limit(it) } else { faithful(it) }));
    assert!(walk.reach_compaction().await.shows("The rent stays under 800k."));
    assert_eq!(walk.times_asked_about_the_limit(), 2);
}

#[tokio::test]
async fn a_wrong_number_gives_way_to_the_users_own_words() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|asked| Ok(format!("The rent stays under 900,000. {}", faithful(asked))));
    let prompt = walk.reach_compaction().await;
    assert!(memory(&prompt).contains(&format!("past the hedges. “{LIMIT}”")) && !prompt.shows("900,000"), "{prompt:?}");
}

#[tokio::test]
async fn a_text_that_the_endpoint_refuses_holds_up_no_other() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|it| if it.record.contains(LIMIT) { Err(StatusCode::BAD_REQUEST) } else { Ok(faithful(it)) });
    assert!(memory(&walk.reach_compaction().await).contains(LIMIT));
    assert!(walk.reach_compaction().await.shows(GIST));
}

#[tokio::test]
async fn a_reasoning_model_gets_the_fields_that_it_takes() {
    let mut walk = Walk::start(Mood::Working, &[]).await;
    walk.model.write_with(|asked| match asked.body.get("max_tokens").or(asked.body.get("temperature")) {
        Some(_) => Err(StatusCode::BAD_REQUEST),
        None => Ok(faithful(asked)),
    });
    assert!(walk.reach_compaction().await.shows(GIST));
}

#[tokio::test]
async fn only_so_many_calls_run_at_once() {
    let model = MockEndpoint::start(Mood::Silent).await;
    let pod = Pod::start_with(&["--llm-url", &model.url, "--llm-concurrency", "2", "--llm-timeout", "1h"]).await;
    let chats = ["ada", "bo", "cy", "di", "ed"].map(|name| pod.chat(name, "monday"));
    for chat in &chats {
        chat.send((0..80).flat_map(stroll).collect_vec(), BUDGET).await;
    }
    eventually("both calls have begun", || model.most_at_once() >= 2).await;
    model.turn(Mood::Working);
    for chat in &chats {
        chat.idle().await;
    }
    assert!(model.asked().len() >= chats.len());
    assert_eq!(model.most_at_once(), 2);
}

#[tokio::test]
async fn a_summary_of_turns_that_went_meanwhile_is_dropped() {
    for deletes in [true, false] {
        let mut walk = Walk::held_up().await;
        if deletes {
            walk.chat.delete().await;
        } else {
            let target = Some(Target::ToStart(true));
            let request = RollBackSessionRequest { scope: walk.chat.scope(), target, ..Default::default() };
            walk.chat.client().roll_back_session(request).await.unwrap();
        }
        walk.model.turn(Mood::Working);
        walk.chat.idle().await;
        assert!(!walk.pod.store_holds(GIST));

        let prompt = walk.reach_compaction().await;
        assert!(prompt.shows(GIST) && !prompt.shows("Laneb,") && !prompt.shows("800,000"), "{prompt:?}");
    }
}

#[tokio::test]
async fn the_key_is_sent_and_neither_it_nor_any_text_is_logged() {
    let mut walk = Walk::start(Mood::Working, &["--llm-api-key", "open-sesame", "--log", "trace"]).await;
    walk.reach_compaction().await;
    walk.model.write_with(|_| Err(StatusCode::UNAUTHORIZED));
    walk.reach_compaction().await;
    assert_eq!(walk.model.authorization(), "Bearer open-sesame");

    walk.pod.kill();
    let log = walk.pod.log();
    assert!(log.contains("repaired") && log.contains("HTTP status 401"));
    assert!(!["open-sesame", "strolled", "800,000"].iter().any(|secret| log.contains(secret)));
}
