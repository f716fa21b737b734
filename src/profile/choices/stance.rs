//! Tells whether a sentence asks for something, changes it, or only tells of it.

use std::{ops::Range, sync::LazyLock};

use smallvec::SmallVec;

use crate::text::{
    Lexicon,
    cues::choices::{CUES, Cue, LOOKALIKES, QUESTIONS},
};

/// A lookalike is no cue.
static LEXICON: LazyLock<Lexicon<Option<Cue>>> = LazyLock::new(|| {
    let cues = CUES.iter().map(|&(cue, phrases)| (Some(cue), phrases));
    Lexicon::new(&cues.chain([(None, LOOKALIKES)]).collect::<Vec<_>>())
});

/// The kinds of cue that some text holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance(u16);

impl Stance {
    pub fn of(text: &str) -> Self {
        let found: SmallVec<[_; 16]> = LEXICON.find(text).collect();
        let is_lookalike =
            |at: &Range<usize>| found.iter().any(|(cue, it)| cue.is_none() && it.start <= at.start && at.end <= it.end);
        Self(found.iter().fold(0, |bits, (cue, at)| match *cue {
            Some(Cue::Objects) if at.start > 0 => bits,
            Some(Cue::Narrates) if is_lookalike(at) => bits,
            Some(cue) => bits | 1 << cue as u16,
            None => bits,
        }))
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u16 != 0
    }

    pub fn has_any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|&cue| self.has(cue))
    }

    /// With those of `cues` that `other` has.
    pub fn sharing(self, other: Self, cues: &[Cue]) -> Self {
        Self(cues.iter().fold(self.0, |bits, &cue| bits | other.0 & 1 << cue as u16))
    }

    pub fn corrects(self) -> bool {
        self.has_any(&[Cue::Changes, Cue::Wavers, Cue::Objects])
    }
}

/// Whether `text` holds any of the cues without which only the answer to a question is a choice.
pub fn may_choose(text: &str) -> bool {
    use Cue::*;
    LEXICON.find(text).any(|(cue, _)| matches!(cue, Some(Decides | Wishes | Changes | Wavers | Objects | Denies)))
}

/// The attributes that the assistant asked for.
pub fn wanted(asked: &str) -> SmallVec<[&'static str; 4]> {
    static ASKING: LazyLock<Lexicon<&str>> = LazyLock::new(|| Lexicon::new(&QUESTIONS));
    let questions = crate::text::sentences(asked).filter(|sentence| sentence.ends_with(['?', '？']));
    questions.flat_map(|question| ASKING.find(question)).map(|(attribute, _)| attribute).collect()
}
