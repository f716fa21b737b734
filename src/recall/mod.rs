//! What is relevant to a query?

mod index;

pub use index::{Index, Match};
