//! Tokens, terms, sentences and the cue words of each language.

pub mod cues;
mod digest;
mod memo;
mod split;
mod terms;
mod tokenizer;
mod tokens;
mod values;

pub use digest::{Digest, Handle};
pub use split::{clip, passages, sentences};
pub use terms::{Term, for_each_term, terms};
pub use tokenizer::{Margin, Tokenizer};
pub use tokens::{Encoding, Tokens};
pub use values::values;
