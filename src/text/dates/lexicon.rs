//! Cuts a text into runs of date words.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use smallvec::SmallVec;

use super::numbers;
use crate::text::cues::dates::{self, Cue, Doubt};

/// Several for each phrase, so that most words meet an empty one.
const BUCKET_BITS: u32 = 12;

/// The phrases by how they begin, longest first.
struct Lexicon(Vec<Vec<(&'static str, Cue)>>);

static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);

/// Calls `found` with each run of cues that only spaces part, and with the bytes of each cue.
pub fn for_each_run(text: &str, mut found: impl FnMut(&[Cue], &[Range<usize>])) {
    let (lexicon, bytes) = (&*LEXICON, text.as_bytes());
    let (mut cues, mut places) = (SmallVec::<[Cue; 16]>::new(), SmallVec::<[Range<usize>; 16]>::new());
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte == b' ' {
            at += 1;
            continue;
        }
        let (cue, length) = if byte.is_ascii_digit() { numbers::digits(text, at) } else { lexicon.read(&text[at..]) };
        if let Some(cue) = cue {
            cues.push(cue);
            places.push(at..at + length);
        } else if !cues.is_empty() {
            found(&cues, &places);
            cues.clear();
            places.clear();
        }
        at += length;
    }
    found(&cues, &places);
}

impl Lexicon {
    fn new() -> Self {
        let mut buckets = vec![Vec::new(); 1 << BUCKET_BITS];
        for &(cue, phrases) in dates::ALL.into_iter().flatten() {
            phrases.split('|').for_each(|phrase| buckets[bucket(phrase)].push((phrase, cue)));
        }
        buckets.iter_mut().for_each(|bucket| bucket.sort_by_key(|(phrase, _)| Reverse(phrase.len())));
        Self(buckets)
    }

    /// The cue that `text` opens with and its length, or else the length of its first word or character.
    fn read(&self, text: &str) -> (Option<Cue>, usize) {
        let phrase = self.phrases(text).find(|&(phrase, cue)| cue == Cue::Lookalike || !self.ends_astray(phrase, text));
        match phrase {
            Some((phrase, Cue::Lookalike)) => (None, phrase.len()),
            Some((phrase, Cue::Month(month, Doubt::Verb))) if text.starts_with(char::is_uppercase) => {
                (Some(Cue::Month(month, Doubt::Name)), phrase.len())
            }
            Some((phrase, cue)) => (Some(cue), phrase.len()),
            None => match text.bytes().take_while(|&byte| is_in_word(byte)).count() {
                0 => numbers::chinese(text).unwrap_or((None, text.ceil_char_boundary(1))),
                word => (None, word),
            },
        }
    }

    fn phrases(&self, text: &str) -> impl Iterator<Item = (&'static str, Cue)> {
        let bytes = text.as_bytes();
        self.0[bucket(text)].iter().copied().filter(move |(phrase, _)| {
            let end = phrase.len();
            bytes.get(..end).is_some_and(|start| start.eq_ignore_ascii_case(phrase.as_bytes()))
                && !(is_in_word(bytes[end - 1]) && bytes.get(end).is_some_and(|&next| is_in_word(next)))
        })
    }

    /// Whether the last character of a Chinese phrase belongs to the next word, as 一 does in 上周一起.
    fn ends_astray(&self, phrase: &str, text: &str) -> bool {
        let last = phrase.char_indices().next_back().filter(|(_, c)| !c.is_ascii());
        last.is_some_and(|(at, _)| self.phrases(&text[at..]).any(|(_, cue)| cue == Cue::Lookalike))
    }
}

/// A hash of the first word, or else of the first character.
fn bucket(text: &str) -> usize {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic);
    let key = match letters.fold(0, |key: u32, byte| key.rotate_left(5) ^ u32::from(byte.to_ascii_lowercase())) {
        0 => text.chars().next().map_or(0, u32::from),
        word => word,
    };
    (key.wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKET_BITS)) as usize
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
