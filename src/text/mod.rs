//! Tokens, terms, sentences and the cue words of each language.

pub mod binary;
mod bits;
pub mod cues;
pub mod dates;
mod digest;
pub mod html;
mod language;
mod lexicon;
mod memo;
mod numbers;
mod pattern;
mod split;
mod terms;
mod tokenizer;
mod tokens;
mod values;

pub use bits::bits;
pub use digest::{Digest, Handle, ShortDigest};
pub use language::Language;
pub use lexicon::{Lexicon, blanked};
pub use numbers::numbers;
pub use pattern::pattern;
pub use split::{clip, passages, sentences, stands_apart, tail};
pub use terms::{Term, is_stop_word, is_unspaced, stem_prefix, terms};
pub use tokenizer::{Margin, Tokenizer};
pub use tokens::{Encoding, Tokens};
pub use values::values;
