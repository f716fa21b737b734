//! The words of each language that rules look for, as tables in one place.

pub mod answers;
pub mod choices;
pub mod condense;
pub mod dates;
pub mod entities;
pub mod facts;
pub mod instructions;
pub mod numbers;
pub mod recall;
pub mod stop_words;
pub mod summary;
