//! Picks out the values that a message puts forward, from those that it only mentions.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::{
    Claim, MAX_CLAIMS,
    change::IN_HAND,
    matter,
    stance::{self, Stance},
    values::{self, UNKNOWN, Value},
    words,
};
use crate::{profile::rules::is_longer, text::cues::choices::Cue};

const MAX_SENTENCE_CHARS: usize = 300;
/// A message of at most so many bytes is a reply: its sentences make one point, about the matter in hand.
const MAX_REPLY_BYTES: usize = 200;
/// An answer of at most so many bytes may be a value and little else.
const MAX_ANSWER_BYTES: usize = 80;
/// With more words on other things in its clause, a value is only mentioned in passing.
const MAX_STRAYS: usize = 2;
/// The same, for a clause that says "budget" or "deadline", and for a whole sentence.
const MAX_STRAYS_BY_LIMIT: usize = 4;
const MAX_STRAYS_IN_ALL: usize = 6;
/// What one sentence of a reply says for all of them.
const SHARED: [Cue; 5] = [Cue::Changes, Cue::Wavers, Cue::Objects, Cue::Arranges, Cue::Adds];
const PLACES: [&str; 3] = ["place", "origin", "destination"];

/// A value that a sentence puts forward.
#[derive(Debug)]
pub struct Said<'a> {
    pub sentence: &'a str,
    pub stance: Stance,
    pub subject: String,
    pub attribute: &'static str,
    pub value: &'a str,
    /// The values that the sentence names as the old ones.
    pub turned_down: Vec<&'a str>,
    /// "A taxi" is a new matter, where "the taxi" is not.
    pub opens_matter: bool,
    /// Otherwise it is a choice only if it replaces one.
    pub is_request: bool,
    /// Otherwise it may be about something else, and replaces only what it names.
    pub is_to_the_point: bool,
}

/// A sentence that may hold a choice.
struct Sentence<'a> {
    text: &'a str,
    lower: String,
    own: Stance,
    /// With what the rest of its message adds.
    stance: Stance,
    /// Whether something is being arranged, so that a wish is a choice.
    is_in_context: bool,
    values: Vec<Value>,
}

/// The arguments are those of [`super::read`].
pub fn in_message<'a>(sentences: &[&'a str], asked: &str, earlier: &[(&Claim, u32)]) -> Vec<Said<'a>> {
    let bytes: usize = sentences.iter().map(|sentence| sentence.len()).sum();
    let is_reply = bytes <= MAX_REPLY_BYTES;
    let is_short = |it: &&str| !is_longer(it, MAX_SENTENCE_CHARS);
    let stances: SmallVec<[_; 8]> = sentences.iter().copied().filter(is_short).map(|it| (it, Stance::of(it))).collect();
    let whole = stances.iter().filter(|_| is_reply).fold(Stance::default(), |all, it| all.sharing(it.1, &SHARED));
    let is_in_hand = is_reply && earlier.iter().any(|&(_, ago)| ago <= IN_HAND);
    let is_offered = LazyCell::new(|| is_reply && Stance::of(asked).has(Cue::Arranges));
    let wanted = if bytes <= MAX_ANSWER_BYTES { stance::wanted(asked) } else { SmallVec::new() };

    let candidates = stances.into_iter().filter(|(_, own)| !own.has(Cue::Narrates)).filter_map(|(text, own)| {
        let stance = own.sharing(whole, &SHARED);
        let is_arranging = || stance.has(Cue::Arranges) || *is_offered;
        let is_in_context = own.has(Cue::Wishes) && (is_in_hand || !wanted.is_empty() || is_arranging());
        let may_ask = own.has_any(&[Cue::Decides, Cue::Changes]) || (own.has(Cue::Wishes) && bytes <= MAX_ANSWER_BYTES);
        let may_correct = is_reply && !earlier.is_empty() && (stance.corrects() || own.has(Cue::Denies));
        if !is_in_context && !may_ask && !may_correct && wanted.is_empty() {
            return None;
        }
        let with_places = !text.is_ascii()
            || PLACES.iter().any(|place| wanted.contains(place))
            || (is_reply && earlier.iter().any(|(old, _)| PLACES.contains(&old.attribute.as_str())))
            || is_arranging();
        let lower = text.to_ascii_lowercase();
        let values = values::values(text, &lower, stance, with_places);
        Some(Sentence { text, lower, own, stance, is_in_context, values })
    });
    let said = candidates.flat_map(|sentence| {
        let new = sentence.values.iter().filter(|value| !value.is_old).take(MAX_CLAIMS);
        new.filter_map(|value| sentence.puts_forward(value, wanted.contains(&value.attribute))).collect::<Vec<_>>()
    });
    said.take(MAX_CLAIMS).collect()
}

impl<'a> Sentence<'a> {
    /// Nothing if the value is one of several on offer, or is only mentioned. `is_wanted` if the assistant asked for it.
    fn puts_forward(&self, value: &Value, is_wanted: bool) -> Option<Said<'a>> {
        let Self { text, ref lower, own, stance, .. } = *self;
        let alike = self.values.iter().filter(|it| it.attribute == value.attribute || value.attribute == UNKNOWN);
        if (lower.contains(" or ") || lower.contains('或')) && alike.clone().count() > 1 {
            return None;
        }
        let turned_down: Vec<_> = alike.filter(|it| it.is_old).map(|it| &text[it.bytes.clone()]).collect();
        let clause = values::around(lower, words::clause(lower, &value.bytes), &self.values);
        let strays = words::strays(&matter::without_known(&clause));
        let whole = values::around(lower, 0..lower.len(), &self.values);
        let all_strays = words::strays(&matter::without_known(&whole));
        let is_limit = matches!(value.attribute, "budget" | "deadline")
            && Stance::of(&clause).has_any(&[Cue::Budget, Cue::Deadline]);
        let is_in_passing =
            if is_limit { strays > MAX_STRAYS_BY_LIMIT } else { strays > MAX_STRAYS || all_strays > MAX_STRAYS_IN_ALL };
        if is_in_passing {
            return None;
        }
        let is_plain = all_strays == 0;
        let is_outright = own.has_any(&[Cue::Decides, Cue::Changes]);
        let is_on_topic = strays == 0 || own.has(Cue::Arranges) || lower.contains("instead");
        let is_request = is_outright
            || (self.is_in_context && is_on_topic)
            || (is_wanted && strays <= 1)
            || (own.has(Cue::Wishes) && is_plain);
        (is_request || stance.corrects() || !turned_down.is_empty()).then(|| Said {
            sentence: text,
            stance,
            subject: matter::of(&clause, &whole),
            attribute: value.attribute,
            value: &text[value.bytes.clone()],
            turned_down,
            opens_matter: (!text.is_ascii() && !is_limit) || lower.split(' ').any(|word| matches!(word, "a" | "an")),
            is_request,
            is_to_the_point: is_plain || is_outright || (is_request && stance.corrects() && is_on_topic),
        })
    }
}
