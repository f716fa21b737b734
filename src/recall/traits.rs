//! What a passage is like, whatever the query. It is worked out once, when the passage is indexed.

use std::{hash::BuildHasher, sync::LazyLock};

use foldhash::quality::FixedState;
use smallvec::SmallVec;

use crate::text::{
    self, Lexicon, Term,
    cues::recall::{SAID, Said},
    dates::{self, When},
};

const MAX_DATES: usize = 4;
/// A longer passage says something, however politely.
const CHATTY_BYTES: usize = 160;

#[derive(Clone, Debug, Default)]
pub struct Traits {
    cues: [u8; SAID.len()],
    pub dates: SmallVec<[When; 1]>,
    /// An estimate, good enough to compare passages by.
    pub tokens: u16,
    pub questions: u8,
    pub ends_in_question: bool,
    pub numbers: u8,
    /// Capitalised words inside a sentence, and quoted titles.
    pub names: u8,
    pub is_small_talk: bool,
    /// The same for passages that differ only in spelling, punctuation, little words and pleasantries.
    pub gist: u64,
}

/// A passage ready to be indexed. Making one needs no lock.
#[derive(Debug)]
pub struct Analysed {
    pub terms: Vec<Term>,
    pub traits: Traits,
}

impl Analysed {
    /// For text that no person said, where only the words count.
    pub fn words_of(text: &str) -> Self {
        let wide = text.chars().filter(|c| c.len_utf8() > 2).count();
        let tokens = ((text.len() - 3 * wide) as f32 / 4.3 + wide as f32 * 0.8).ceil() as u16;
        let traits = Traits { tokens, gist: FixedState::default().hash_one(text), ..Traits::default() };
        Self { terms: text::terms(text), traits }
    }

    pub fn speech(text: &str) -> Self {
        static CUES: LazyLock<Lexicon<Said>> = LazyLock::new(|| Lexicon::new(SAID));
        let Self { terms, mut traits } = Self::words_of(text);
        let bump = |count: &mut u8| *count = count.saturating_add(1);
        let mut pleasantries = Vec::new();
        for (cue, at) in CUES.find(text) {
            bump(&mut traits.cues[cue as usize]);
            if cue == Said::Pleasantry && text.len() <= CHATTY_BYTES {
                pleasantries.push(at);
            }
        }
        let bare = (!pleasantries.is_empty()).then(|| text::terms(&text::blanked(text, pleasantries)));
        traits.is_small_talk = bare.as_ref().is_some_and(Vec::is_empty);
        let stance = [Said::Negation, Said::FirstPerson, Said::SecondPerson].map(|cue| traits.has(cue));
        traits.gist = FixedState::default().hash_one((bare.as_ref().unwrap_or(&terms), stance));
        let mut before = ['.', ' '];
        for c in text.chars() {
            match (before, c) {
                (_, '?' | '？') => bump(&mut traits.questions),
                ([_, last], '0'..='9') if !last.is_ascii_digit() => bump(&mut traits.numbers),
                (['a'..='z', ' '], 'A'..='H' | 'J'..='Z') | ([_, ' '], '"') | (_, '《' | '“' | '‘') => {
                    bump(&mut traits.names)
                }
                _ => {}
            }
            before = [before[1], c];
        }
        traits.ends_in_question = text.trim_end().ends_with(['?', '？']);
        traits.dates = dates::mentions(text).into_iter().map(|mention| mention.when).take(MAX_DATES).collect();
        Self { terms, traits }
    }
}

impl Traits {
    pub fn count(&self, cue: Said) -> f32 {
        self.cues[cue as usize].into()
    }

    pub fn has(&self, cue: Said) -> bool {
        self.cues[cue as usize] > 0
    }
}
