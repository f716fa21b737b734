//! Which of the two languages a text is in.

use super::is_unspaced;

/// Letters of an alphabet that say about as much as one Chinese character.
const LETTERS_PER_CHARACTER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    /// Whatever is not Chinese counts as English.
    pub fn of(text: &str) -> Self {
        let count = |is_counted: fn(char) -> bool| text.chars().filter(|&c| is_counted(c)).count();
        let (characters, letters) = (count(is_unspaced), count(|c| c.is_ascii_alphabetic()));
        if characters * LETTERS_PER_CHARACTER > letters { Self::Chinese } else { Self::English }
    }

    /// As in BCP 47.
    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }
}
