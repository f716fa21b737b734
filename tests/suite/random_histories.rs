//! Whatever an agent does, every prompt is valid, fits, equals its preview, and extends the one before unless it
//! reports a new epoch. Validity and fit are checked by the harness, on every prompt.

mod agent;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    env,
    ops::Range,
    thread,
};

use memcar::pb::*;
use tonic::Code;

use self::agent::Agent;
use crate::pod::*;

const STEPS: usize = 40;
const STEPS_BETWEEN_RESTARTS: usize = 15;

#[tokio::test]
async fn every_prompt_of_a_random_history_keeps_the_promises() {
    let seen = play(Pod::start().await, seeds(0..48), Previews::Exact).await;

    // Histories that never reach a case would prove nothing about it.
    for case in ["Compaction", "Branch", "SystemChanged", "BudgetChanged", "Refused"] {
        assert!(seen.contains_key(case), "no {case} in {seen:?}");
    }
    for kind in ["Memory", "Condensed", "Note", "Context", "Gap", "StrayResult"] {
        assert!(seen.contains_key(kind), "no {kind} in {seen:?}");
    }
    assert!(seen["Continued"] > seen["Compaction"], "{seen:?}");
}

#[tokio::test]
async fn the_promises_hold_when_every_request_reloads_its_user() {
    play(Pod::start_with(&["--cache-mib", "0"]).await, seeds(100..112), Previews::MayDiffer).await;
}

/// `SEEDS=1000..1200` searches further than the usual run.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(seeds) = env::var("SEEDS") else { return usual };
    let (start, end) = seeds.split_once("..").expect("SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

#[derive(Clone, Copy, PartialEq)]
enum Previews {
    Exact,
    /// Loading a user starts background work, and a note depends on how far that has got.
    MayDiffer,
}

/// How often each case came up.
type Seen = BTreeMap<String, usize>;

/// The histories advance side by side, so that one restart serves them all. Each depends on its own seed alone.
async fn play(mut pod: Pod, seeds: Range<u64>, previews: Previews) -> Seen {
    let (mut histories, mut seen) = (Vec::new(), Seen::new());
    for seed in seeds {
        histories.push(History::begin(&pod, seed).await);
    }
    for step in 1..=STEPS {
        for history in &mut histories {
            let _place = Place { seed: history.seed, step };
            for case in history.step(previews).await {
                *seen.entry(case).or_default() += 1;
            }
        }
        if step % STEPS_BETWEEN_RESTARTS == 0 {
            pod.restart().await;
        }
    }
    for history in &histories {
        let _place = Place { seed: history.seed, step: STEPS };
        history.assert_stored().await;
    }
    seen
}

/// A session, and a simple model of what the server should hold for it.
struct History {
    seed: u64,
    chat: Chat,
    agent: Agent,
    /// The messages that are not abandoned.
    path: Vec<Message>,
    last: Option<Prompt>,
    /// For each piece of thinking, the tools and messages before it when it was first shown.
    signed_over: HashMap<Vec<u8>, (Vec<String>, Vec<Message>)>,
}

impl History {
    async fn begin(pod: &Pod, seed: u64) -> Self {
        let (mut agent, user) = (Agent::new(seed), format!("user-{seed}"));
        pod.chat(&user, "earlier").append(agent.earlier_conversation()).await;
        Self { seed, chat: pod.chat(&user, "now"), agent, path: Vec::new(), last: None, signed_over: HashMap::new() }
    }

    async fn step(&mut self, previews: Previews) -> Vec<String> {
        let request = BuildPromptRequest { scope: self.chat.scope(), ..self.agent.next_request(&self.path) };
        let mut path = self.path_after(&request);

        self.chat.idle().await;
        let preview = self.chat.try_build(BuildPromptRequest { preview: true, ..request.clone() }).await;
        if self.agent.only_previews() {
            self.assert_stored().await;
            return Vec::new();
        }
        self.chat.idle().await;
        let prompt = match self.chat.try_build(request.clone()).await {
            Ok(prompt) => prompt,
            refusal => {
                let message = refusal.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");
                assert_eq!(preview.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL"), message);
                assert!(request.max_prompt_tokens < surely_enough(&request, &path), "a needless refusal: {message}");
                self.assert_stored().await;
                return vec!["Refused".into()];
            }
        };

        let preview = preview.unwrap();
        if previews == Previews::Exact {
            assert!(preview.sent() == prompt.sent(), "the preview {preview:?} differs from {prompt:?}");
            assert_eq!((preview.epoch, preview.token_count), (prompt.epoch, prompt.token_count));
        }

        assert_eq!(prompt.message_ids.len(), request.messages.len());
        for (message, id) in path.iter_mut().rev().zip(prompt.message_ids.iter().rev()) {
            message.id = id.clone();
        }
        self.path = path;
        self.assert_faithful(&prompt);
        self.assert_thinking_is_in_place(&request, &prompt);
        match &self.last {
            Some(last) => prompt.assert_follows(last),
            None => assert_eq!((prompt.epoch, prompt.epoch_cause()), (1, EpochCause::FirstPrompt)),
        }

        let cause = match prompt.epoch_cause() {
            EpochCause::Unspecified => "Continued".into(),
            cause => format!("{cause:?}"),
        };
        let cases = prompt.origins.iter().map(|origin| format!("{:?}", origin.kind())).chain([cause]).collect();
        self.last = Some(prompt);
        cases
    }

    fn path_after(&self, request: &BuildPromptRequest) -> Vec<Message> {
        let kept = match self.path.iter().position(|message| message.id == request.after_message_id) {
            Some(parent) => parent + 1,
            None if request.from_start => 0,
            None => self.path.len(),
        };
        [&self.path[..kept], &request.messages].concat()
    }

    /// The window shows only live messages, unaltered where it says so, and the newest user message is among them.
    fn assert_faithful(&self, prompt: &Prompt) {
        let mut shown = HashSet::new();
        for (message, origin) in prompt.entries() {
            if matches!(origin.kind(), OriginKind::Verbatim | OriginKind::Condensed) {
                let id = &origin.sources[0].message_id;
                let stored = self.path.iter().find(|stored| stored.id == *id);
                let stored = stored.unwrap_or_else(|| panic!("{id} is not a live message: {prompt:?}"));
                assert!(shown.insert(id), "{id} is shown twice: {prompt:?}");
                let unaltered = stored.content == message.content;
                assert!(unaltered || origin.kind() == OriginKind::Condensed, "{id} was altered: {prompt:?}");
            }
        }
        if let Some(task) = self.path.iter().rfind(|message| message.role() == Role::User) {
            assert!(shown.contains(&task.id), "the newest user message, {}, is missing: {prompt:?}", task.id);
        }
    }

    /// A provider rejects thinking once anything before it has changed.
    fn assert_thinking_is_in_place(&mut self, request: &BuildPromptRequest, prompt: &Prompt) {
        let sent = prompt.sent();
        for (index, message) in sent.iter().enumerate() {
            for part in message.parts.iter().filter(|part| part.kind() == PartKind::Thinking) {
                let first_showing = || (request.tools.clone(), sent[..index].to_vec());
                let (tools, before) = self.signed_over.entry(part.data.clone()).or_insert_with(first_showing);
                let in_place = *tools == request.tools && *before == sent[..index];
                assert!(in_place, "what precedes the thinking of message {index} has changed: {prompt:?}");
            }
        }
    }

    async fn assert_stored(&self) {
        let stored = self.chat.messages().await;
        assert_eq!(stored.len(), self.path.len());
        for (stored, sent) in stored.iter().zip(&self.path) {
            assert!(stored.id == sent.id && as_sent(stored) == as_sent(sent), "{} is not stored as sent", sent.id);
        }
    }
}

/// A budget with room for what cannot be cut, and for a marker in place of each text of the newest turn.
fn surely_enough(request: &BuildPromptRequest, path: &[Message]) -> u32 {
    const MARKER: u32 = 100;
    let encoding = request.encoding();
    let uncut = request.tools.iter().chain([&request.system, &request.turn_context]);
    let round = path.iter().rposition(|message| message.role() == Role::Assistant).unwrap_or(0);
    let task = path[..round].iter().rfind(|message| message.role() == Role::User);
    let shortest = path[round..].iter().chain(task).map(|message| {
        let parts = Message { parts: message.parts.clone(), ..Default::default() };
        message_tokens(encoding, &parts) + MARKER * (1 + message.tool_calls.len() as u32)
    });
    uncut.map(|text| tokens(encoding, text)).chain(shortest).sum::<u32>() + 2 * MARKER
}

/// Says where a failure happened.
struct Place {
    seed: u64,
    step: usize,
}

impl Drop for Place {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("failed at step {} of SEEDS={}..{}", self.step, self.seed, self.seed + 1);
        }
    }
}
