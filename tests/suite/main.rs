//! memcar's promises, one module each, tested against the real binary over real sockets.

#![allow(clippy::unwrap_used, reason = "a helper that panics fails its test, which is what is wanted")]

mod pod;

mod auto;
mod bad_input;
mod bench;
mod branches;
mod budgets;
mod cli;
mod compacting;
mod condensing;
mod crashes;
mod documents;
mod embeddings;
mod epochs;
mod erasure;
mod eval;
mod expanding;
mod export;
mod facts;
mod forgetting;
mod graph;
mod history;
mod isolation;
mod large_content;
mod layers;
mod life_cycle;
mod llm;
mod messages;
mod modes;
mod notes;
mod policies;
mod profile;
mod quoting;
mod random_histories;
mod ranking;
mod recall;
mod retries;
mod serving;
mod session_state;
mod storage;
mod summaries;
mod tokens;
mod tool_calls;
mod tool_results;
mod topics;
