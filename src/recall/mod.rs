//! What is relevant to a query?
//!
//! Words, vectors and dates each propose candidates. Every candidate is then described by the same [signals](Signal),
//! and its score is their weighted sum. No signal is a filter.

mod candidates;
mod corpus;
mod fit;
mod index;
mod leads;
mod query;
mod rank;
mod signals;
mod traits;
pub mod vectors;
mod weights;

pub use corpus::{Corpus, Origin, Span, Voice};
pub use fit::{Example, fit};
pub use index::Index;
pub use leads::{Lead, Leads};
pub use query::{Meaning, Need, Query};
pub use rank::{Ranked, chances, rank, relevances};
pub use signals::{Signal, Signals};
pub use traits::Analysed;
pub use weights::{Column, Weights};
