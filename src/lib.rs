//! A memory sidecar for AI agents. `ARCHITECTURE.md` maps each module to the question it answers.

// The fuzzer is built without the server, which then need not be compiled to machine code.
#![cfg_attr(fuzzing, allow(dead_code))]

#[cfg(not(fuzzing))]
pub mod cli;
#[cfg(fuzzing)]
mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzz;

mod api;
mod condense;
mod documents;
mod formats;
mod graph;
mod journal;
mod memory;
mod models;
mod policies;
mod profile;
mod prompt;
mod recall;
mod session;
mod summary;
mod telemetry;
mod text;

/// The messages, client and server of the `memcar.v1` API.
pub mod pb {
    tonic::include_proto!("memcar.v1");
}
