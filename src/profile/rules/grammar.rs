//! Marks the words of a sentence that the forms of statement are made of, in one pass.

use std::ops::Range;

use itertools::Itertools;

use super::forms::{Form, Subject};
use crate::text::Lexicon;
use crate::text::cues::facts::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Subject(Subject),
    /// The opening words of the form with this index.
    Opening(usize),
    /// The closing words of the form with this index.
    Closing(usize),
    /// Words that rule out the form with this index.
    Unless(usize),
    Break,
    Joint,
    LeadIn,
    Adverb,
    Question,
    Request,
    Passing,
    Vague,
    Pointing,
    Link,
    Trailer,
    Later,
    Negation,
    Contrast,
    Bygone,
    Change,
}

const SUBJECTS: [(Cue, &str); 7] = [
    (Cue::Subject(Subject::I), I),
    (Cue::Subject(Subject::Am), I_AM),
    (Cue::Subject(Subject::Have), I_HAVE),
    (Cue::Subject(Subject::My), MY),
    (Cue::Subject(Subject::IsMy), IS_MY),
    (Cue::Subject(Subject::AsA), AS_A),
    (Cue::Subject(Subject::RemindMe), REMIND_ME),
];

const FRAME: [(Cue, &str); 16] = [
    (Cue::Break, BREAKS),
    (Cue::Joint, JOINTS),
    (Cue::LeadIn, LEAD_INS),
    (Cue::Adverb, ADVERBS),
    (Cue::Question, QUESTIONS),
    (Cue::Request, REQUESTS),
    (Cue::Passing, PASSING),
    (Cue::Vague, VAGUE),
    (Cue::Pointing, POINTING),
    (Cue::Link, LINKS),
    (Cue::Trailer, TRAILERS),
    (Cue::Later, LATER),
    (Cue::Negation, NEGATIONS),
    (Cue::Contrast, CONTRASTS),
    (Cue::Bygone, BYGONE),
    (Cue::Change, CHANGES_ZH),
];

pub struct Grammar {
    pub forms: &'static [Form],
    /// The indexes of the forms whose value follows the subject at once.
    pub without_opening: Vec<usize>,
    subjects: Lexicon<Cue>,
    words: Lexicon<Cue>,
}

impl Grammar {
    pub fn new(forms: &'static [Form]) -> Self {
        let parts = forms.iter().enumerate();
        let parts = parts.flat_map(|(n, form)| {
            [(Cue::Opening(n), form.opening), (Cue::Closing(n), form.closing), (Cue::Unless(n), form.unless)]
        });
        let tables: Vec<_> = parts.filter(|(_, words)| !words.is_empty()).chain(SUBJECTS).chain(FRAME).collect();
        let without_opening = forms.iter().positions(|form| form.opening.is_empty()).collect();
        Self { forms, without_opening, subjects: Lexicon::new(&SUBJECTS), words: Lexicon::new(&tables) }
    }

    /// Whether the speaker is mentioned at all.
    pub fn has_subject(&self, text: &str) -> bool {
        self.subjects.find(text).next().is_some()
    }

    pub fn scan<'a>(&self, text: &'a str) -> Scan<'a> {
        // The marks in "1,200", "9:30" and "well-known" end no clause.
        let is_inside_word = |range: &Range<usize>| {
            range.len() == 1
                && text.as_bytes().get(range.end).is_some_and(|next| match text.as_bytes()[range.start] {
                    b'-' => *next != b' ',
                    _ => next.is_ascii_digit(),
                })
        };
        let mut cues = Vec::with_capacity(text.len() / 2);
        cues.extend(self.words.find(text).filter(|(cue, range)| *cue != Cue::Break || !is_inside_word(range)));
        cues.sort_by_key(|(_, range)| range.start);
        Scan { text, cues }
    }
}

/// A sentence and its cues, in the order that they start.
pub struct Scan<'a> {
    pub text: &'a str,
    cues: Vec<(Cue, Range<usize>)>,
}

impl Scan<'_> {
    /// The cues that start within `starts`.
    pub fn within(&self, starts: Range<usize>) -> impl Iterator<Item = (Cue, Range<usize>)> {
        let first = self.cues.partition_point(|(_, range)| range.start < starts.start);
        self.cues[first..].iter().take_while(move |(_, range)| range.start < starts.end).cloned()
    }

    pub fn all(&self, cue: Cue, starts: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.within(starts).filter(move |(found, _)| *found == cue).map(|(_, range)| range)
    }

    pub fn first(&self, cue: Cue, starts: Range<usize>) -> Option<Range<usize>> {
        self.all(cue, starts).next()
    }

    pub fn has(&self, cue: Cue, starts: Range<usize>) -> bool {
        self.first(cue, starts).is_some()
    }

    /// Where the longest `cue` that starts at `at` ends.
    pub fn end_of(&self, cue: Cue, at: usize) -> Option<usize> {
        self.all(cue, at..at + 1).map(|range| range.end).max()
    }

    /// Where the next word starts, from `at` on.
    pub fn word_at(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start().len()
    }

    /// Where a verb may stand: at the next word from `at` on, and after each adverb that follows.
    pub fn verb_places(&self, at: usize) -> impl Iterator<Item = usize> {
        let after_adverb = |&at: &usize| self.end_of(Cue::Adverb, at).map(|end| self.word_at(end));
        std::iter::successors(Some(self.word_at(at)), after_adverb)
    }

    /// Where the clause that holds `at` ends.
    pub fn clause_end(&self, at: usize) -> usize {
        self.first(Cue::Break, at..self.text.len()).map_or(self.text.len(), |range| range.start)
    }
}
