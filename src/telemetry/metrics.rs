//! Every metric. A label takes its value from a fixed list, never from a caller.

use std::{sync::LazyLock, time::Duration};

use opentelemetry::{
    KeyValue, global,
    metrics::{Counter, Gauge, Histogram},
};
use tonic::Code;

use super::{NAME, code_name};
use crate::pb;

/// The advised buckets begin at 5 ms, where most of our requests have long ended.
const SECONDS: [f64; 15] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0, 300.0];
const SHARES: [f64; 9] = [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1.0];

struct Instruments {
    rpc_duration: Histogram<f64>,
    turned_away: Counter<u64>,
    prompts: Counter<u64>,
    prompt_tokens: Counter<u64>,
    stable_tokens: Counter<u64>,
    saved_tokens: Counter<u64>,
    budget_use: Histogram<f64>,
    epochs: Counter<u64>,
    recall_hits: Counter<u64>,
    reference_hits: Counter<u64>,
    summary_checks: Counter<u64>,
    background_lag: Histogram<f64>,
    cache_bytes: Gauge<u64>,
}

static ALL: LazyLock<Instruments> = LazyLock::new(|| {
    let meter = global::meter(NAME);
    let counter = |name: &'static str, about: &'static str| meter.u64_counter(name).with_description(about).build();
    let histogram = |name: &'static str, unit: &'static str, bounds: &[f64], about: &'static str| {
        meter.f64_histogram(name).with_unit(unit).with_boundaries(bounds.into()).with_description(about).build()
    };
    Instruments {
        rpc_duration: histogram("rpc.server.call.duration", "s", &SECONDS, "How long an RPC took"),
        turned_away: counter("memcar.turned_away", "Requests refused before they were read"),
        prompts: counter("memcar.prompts", "Prompts, by the mode that served them"),
        prompt_tokens: counter("memcar.prompt.tokens", "Tokens in prompts, by layer"),
        stable_tokens: counter("memcar.prompt.stable_tokens", "Tokens that repeat the prompt before"),
        saved_tokens: counter("memcar.saved_tokens", "Tokens left out, at an estimate of four bytes each"),
        budget_use: histogram("memcar.prompt.budget_use", "", &SHARES, "The share of its budget that a prompt took"),
        epochs: counter("memcar.epochs", "Epochs begun, by cause"),
        recall_hits: counter("memcar.recall.hits", "Messages, facts and passages in new notes"),
        reference_hits: counter("memcar.reference.hits", "References that were resolved"),
        summary_checks: counter("memcar.summary.checks", "The LLM's summaries, by the outcome of their check"),
        background_lag: histogram(
            "memcar.background.lag",
            "s",
            &SECONDS,
            "From a request to the end of its background work",
        ),
        cache_bytes: meter
            .u64_gauge("memcar.cache.size")
            .with_unit("By")
            .with_description("What the cached users weigh")
            .build(),
    }
});

/// Starts the counters that may long stay at zero, so that a graph of them shows zero and not nothing.
pub fn start_at_zero() {
    for counter in [&ALL.turned_away, &ALL.summary_checks, &ALL.recall_hits, &ALL.reference_hits, &ALL.saved_tokens] {
        counter.add(0, &[]);
    }
}

pub fn rpc(method: &'static str, code: Code, took: Duration) {
    let labels = [("rpc.system.name", "grpc"), ("rpc.method", method), ("rpc.status_code", code_name(code))];
    ALL.rpc_duration.record(took.as_secs_f64(), &labels.map(|(key, value)| KeyValue::new(key, value)));
}

pub fn turned_away(code: Code) {
    ALL.turned_away.add(1, &[KeyValue::new("rpc.status_code", code_name(code))]);
}

/// `history_bytes` is the size of all the session's messages.
pub fn prompt(prompt: &pb::BuildPromptResponse, history_bytes: usize) {
    let word = |name: &'static str, prefix: &str| &name[prefix.len()..];
    let decision = prompt.decision.unwrap_or_default();
    let mode = KeyValue::new("mode", word(decision.mode().as_str_name(), "MODE_"));
    ALL.prompts.add(1, &[mode, KeyValue::new("reason", word(decision.reason().as_str_name(), "MODE_REASON_"))]);
    let pb::LayerTokens { system, tools, memory, window, notes } = prompt.layers.unwrap_or_default();
    for (layer, tokens) in
        [("system", system), ("tools", tools), ("memory", memory), ("window", window), ("notes", notes)]
    {
        ALL.prompt_tokens.add(tokens.into(), &[KeyValue::new("layer", layer)]);
    }
    ALL.stable_tokens.add(prompt.stable_token_count.into(), &[]);
    saved("prompt", history_bytes, memory + window + notes);
    ALL.budget_use.record(f64::from(prompt.token_count) / f64::from(prompt.budget.max(1)), &[]);
    if prompt.epoch_cause() != pb::EpochCause::Unspecified {
        ALL.epochs.add(1, &[KeyValue::new("cause", word(prompt.epoch_cause().as_str_name(), "EPOCH_CAUSE_"))]);
    }
    let new = prompt.origins.iter().skip(prompt.stable_message_count as usize);
    let hits: usize = new.filter(|it| it.kind() == pb::OriginKind::Note).map(|note| note.sources.len()).sum();
    ALL.recall_hits.add(hits as u64, &[]);
    ALL.reference_hits.add(prompt.references.len() as u64, &[]);
}

pub fn saved(by: &'static str, original_bytes: usize, shown_tokens: u32) {
    ALL.saved_tokens.add((original_bytes as u64 / 4).saturating_sub(shown_tokens.into()), &[KeyValue::new("by", by)]);
}

pub fn summary_checked(outcome: &'static str) {
    ALL.summary_checks.add(1, &[KeyValue::new("outcome", outcome)]);
}

pub fn background(work: &'static str, lag: Duration) {
    ALL.background_lag.record(lag.as_secs_f64(), &[KeyValue::new("work", work)]);
}

pub fn cache(bytes: usize) {
    ALL.cache_bytes.record(bytes as u64, &[]);
}
