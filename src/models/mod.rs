//! Which models does memcar run or call? One that is missing, slow or broken lowers quality, never availability.

mod background;
mod backoff;
mod breaker;
mod embedder;
pub mod http;
mod llm;
mod remote;

pub use background::background;
pub use embedder::{Embedder, EmbedderArgs, Model, State, Status};
pub use llm::{Llm, LlmArgs};

/// The model does not answer at the moment. The message holds no key and none of the texts.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(String);
