//! The terms that a text is searched by: stems of words, characters and their pairs in scripts without spaces,
//! and emoji.

use std::{hash::BuildHasher, sync::LazyLock};

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::{cues::stop_words, memo::Memo};

/// Longer words are encoded data, which nobody searches for.
const MAX_WORD_BYTES: usize = 128;

/// A hash of a normalised word. It is never stored, so the hash function is free to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    const STOP_WORD: Self = Self(0);

    fn hash(value: impl std::hash::Hash) -> Self {
        Self((foldhash::quality::FixedState::default().hash_one(value) as u32 & !1).max(2))
    }

    fn of_pair(pair: (char, char)) -> Self {
        Self(Self::hash(pair).0 | 1)
    }

    /// Two characters of a script without spaces. Many such pairs straddle two words, and mean nothing.
    pub fn is_pair(self) -> bool {
        self.0 & 1 == 1
    }

    fn of_word(word: &str) -> Self {
        static STEMS: LazyLock<Memo<32>> = LazyLock::new(Memo::default);
        Self(STEMS.get_or(word, || {
            // Accents, and the full-width forms that Chinese keyboards type, make no other word.
            let word: String = word.nfkd().filter(|c| !is_accent(*c)).flat_map(char::to_lowercase).collect();
            if is_stop_word(&word) {
                Self::STOP_WORD.0
            } else if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
                Self::hash(Stemmer::create(Algorithm::English).stem(&word)).0
            } else {
                Self::hash(word).0
            }
        }))
    }
}

/// For a word in lower case, or one Chinese character.
pub fn is_stop_word(word: &str) -> bool {
    static STOP_WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| stop_words::ENGLISH.split(' ').chain(stop_words::CHINESE.split_inclusive(|_| true)).collect());
    STOP_WORDS.contains(word)
}

/// The start that a word in lower case shares with its other forms.
pub fn stem_prefix(word: &str) -> &str {
    let stem = Stemmer::create(Algorithm::English).stem(word);
    // "Ferry" and "ferries" both stem to "ferri".
    &word[..word
        .chars()
        .zip(stem.trim_end_matches('i').chars())
        .take_while(|(a, b)| a == b)
        .map(|(c, _)| c.len_utf8())
        .sum()]
}

pub fn terms(text: &str) -> Vec<Term> {
    let mut found = Vec::new();
    for_each_term(text, |term| found.push(term));
    found
}

fn for_each_term(text: &str, mut found: impl FnMut(Term)) {
    let (mut word_start, mut unspaced) = (None, None);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if c.is_ascii_alphanumeric() || (!c.is_ascii() && !is_unspaced(c) && (c.is_alphanumeric() || is_accent(c))) {
            word_start.get_or_insert(at);
            unspaced = None;
            continue;
        }
        if let Some(start) = word_start.take().filter(|start| at - start <= MAX_WORD_BYTES) {
            let term = Term::of_word(&text[start..at]);
            if term != Term::STOP_WORD {
                found(term);
            }
        }
        let before = std::mem::replace(&mut unspaced, is_unspaced(c).then_some(c));
        if is_emoji(c) || (unspaced.is_some() && !stop_words::CHINESE.contains(c)) {
            found(Term::hash(c));
        }
        if let Some(pair) = before.zip(unspaced) {
            found(Term::of_pair(pair));
        }
    }
}

/// Chinese, Japanese, Korean and Thai, whose words no space reliably ends.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_word_share_a_term() {
        assert_eq!(terms("the Paintings of ＡＢ１２"), terms("painted ab12"));
        assert_eq!(terms("Café cafe\u{301}"), terms("cafe cafe"));
        assert_ne!(terms("painted"), terms("planted"));
    }

    #[test]
    fn a_chinese_word_is_found_inside_a_sentence() {
        let sentence = terms("周末想去喝龙井茶");
        assert_eq!(terms("龙井").iter().filter(|term| sentence.contains(term)).count(), 3);
    }
}
