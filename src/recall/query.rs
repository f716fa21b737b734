//! What a query asks for, and whether a turn needs recall at all.

use std::sync::LazyLock;

use itertools::Itertools;
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::vectors::Vector;
use crate::text::{
    self, Lexicon, Term,
    cues::recall::{ASKED, Asked},
    dates::{self, Days, When},
};

/// Of a longer turn only the two ends are searched with: that is where people say what they want.
const END_BYTES: usize = 500;
/// A turn with no more words of substance than this may lean on the one before.
const FOLLOW_UP_WORDS: usize = 3;
/// Only a term of full weight is missed in a passage that lacks it.
const ALMOST_OWN: f32 = 0.99;
const EARLIER_TURN_WEIGHT: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Thanks, a greeting, "go on".
    Nothing,
    /// A statement: only a memory that plainly bears on it is worth showing.
    Little,
    /// A question or a request.
    Some,
    /// A question about the past.
    Much,
}

/// A query's vector, and how to read cosines with it.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub vector: Vector,
    /// The model's usual cosine between unrelated sentences, and between paraphrases.
    pub scale: (f32, f32),
}

impl Meaning {
    /// About 0 for unrelated text and 1 for a paraphrase, whatever the model.
    pub(super) fn closeness(&self, cosine: f32) -> f32 {
        (cosine - self.scale.0) / (self.scale.1 - self.scale.0).max(0.01)
    }
}

#[derive(Clone, Debug)]
pub struct Query {
    /// Without any turn that it follows.
    pub own_text: String,
    /// What is embedded.
    pub text: String,
    pub meaning: Option<Meaning>,
    /// Distinct, in order, each with its weight.
    pub(super) terms: Vec<(Term, f32)>,
    pub(super) dates: Vec<When>,
    pub(super) zone: TimeZone,
    today: Date,
    cues: u32,
    /// How many words are left without the cue phrases and pleasantries.
    substance: usize,
}

impl Query {
    pub fn new(text: &str, now: Timestamp, zone: &TimeZone) -> Self {
        static CUES: LazyLock<Lexicon<Asked>> = LazyLock::new(|| Lexicon::new(ASKED));
        let head = text::clip(text, END_BYTES);
        let text = match text::tail(&text[head.len()..], END_BYTES) {
            tail if head.len() + tail.len() == text.len() => text.to_owned(),
            tail => format!("{head} {tail}"),
        };
        let found = CUES.find(&text).collect_vec();
        let without = |cues: &[Asked]| {
            text::blanked(&text, found.iter().filter(|(cue, _)| cues.contains(cue)).map(|(_, at)| at.clone()))
        };
        let terms = Some(text::terms(&without(&[Asked::Filler])))
            .filter(|terms| !terms.is_empty())
            .unwrap_or_else(|| text::terms(&text));
        let substance = without(&[Asked::Filler, Asked::Pleasantry]);
        // Two Chinese characters, one word, make three terms.
        let substance = text::terms(&substance).len().div_ceil(if substance.is_ascii() { 1 } else { 2 });
        let mut cues = found.iter().fold(0, |cues, &(cue, _)| cues | 1 << cue as u32);
        if !CUES.find(&without(&[Asked::Pleasantry])).any(|(cue, _)| cue == Asked::Something) {
            cues &= !(1 << Asked::Something as u32);
        }
        Self {
            terms: terms.into_iter().unique().map(|term| (term, 1.0)).collect(),
            dates: dates::mentions(&text).into_iter().map(|mention| mention.when).collect(),
            meaning: None,
            zone: zone.clone(),
            today: zone.to_datetime(now).date(),
            cues,
            substance,
            own_text: text.clone(),
            text,
        }
    }

    pub fn need(&self) -> Need {
        let asks = self.asks(Asked::Something);
        let is_about_the_past = self.asks(Asked::ToRemember) || self.asks(Asked::YourWords);
        let is_about_the_user = self.asks(Asked::FirstPerson) && !self.asks(Asked::ForAdvice);
        match (self.substance, asks) {
            _ if self.asks(Asked::LastSession) => Need::Much,
            (0, false) => Need::Nothing,
            (0, true) if !(is_about_the_past || is_about_the_user || self.asks(Asked::FollowUp)) => Need::Nothing,
            _ if is_about_the_past && (asks || self.asks(Asked::Filler)) => Need::Much,
            (_, true) => Need::Some,
            (_, false) => Need::Little,
        }
    }

    /// Makes it a question about the past, whatever its words.
    pub fn insist(&mut self) {
        self.cues |= 1 << Asked::Something as u32 | 1 << Asked::ToRemember as u32;
    }

    /// Whether it names no subject, as in "what exactly did I say?".
    pub fn is_bare(&self) -> bool {
        self.substance == 0
    }

    pub fn is_follow_up(&self) -> bool {
        self.substance <= FOLLOW_UP_WORDS && self.asks(Asked::FollowUp) && self.asks(Asked::Something)
    }

    /// Searches for this together with the turn that it follows.
    pub fn follow(&mut self, earlier: &Self) {
        self.text = format!("{} {}", earlier.text, self.text);
        self.widen(earlier.terms.iter().map(|&(term, _)| term), EARLIER_TURN_WEIGHT);
    }

    /// Searches for a name too, as if the query held it.
    pub fn refer_to(&mut self, name: &str) {
        self.widen(text::terms(name).into_iter(), ALMOST_OWN);
    }

    /// Lets any of `terms` stand in for those of them that the query has.
    pub fn allow_any_of(&mut self, terms: &[Term], weight: f32) {
        self.terms.iter_mut().filter(|(term, _)| terms.contains(term)).for_each(|(_, own)| *own = own.min(ALMOST_OWN));
        self.widen(terms.iter().copied(), weight);
    }

    pub fn counts_occasions(&self) -> bool {
        self.asks(Asked::When) || self.asks(Asked::HowMany)
    }

    fn widen(&mut self, terms: impl Iterator<Item = Term>, weight: f32) {
        let all = self.terms.drain(..).chain(terms.map(|term| (term, weight)));
        self.terms = all.unique_by(|&(term, _)| term).collect();
    }

    pub fn has_all(&self, terms: &[Term]) -> bool {
        !terms.is_empty() && terms.iter().all(|term| self.terms.iter().any(|(own, _)| own == term))
    }

    pub(super) fn asks(&self, cue: Asked) -> bool {
        self.cues & 1 << cue as u32 != 0
    }

    /// The periods that the query names, as seen from a message of `day`: "in June" is the June nearest to it.
    pub(super) fn periods(&self, day: Date) -> impl Iterator<Item = Days> {
        self.dates.iter().filter_map(move |when| when.resolve(if when.lacks_year() { day } else { self.today }))
    }
}
