//! The words of each language that rules look for, as tables in one place.

pub mod instructions;
pub mod stop_words;
