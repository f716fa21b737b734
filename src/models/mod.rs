//! Which models does memcar run or call? One that is missing, slow or broken lowers quality, never availability.

mod background;
mod backoff;
mod breaker;
mod embedder;
mod http;

pub use background::background;
pub use embedder::{Embedder, EmbedderArgs, Model, State, Status};
