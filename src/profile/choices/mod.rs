//! The values that a user settles on for the matter in hand, and their changes of mind.

mod change;
mod matter;
mod said;
mod stance;
#[cfg(test)]
mod tests;
mod values;
mod words;

use self::{said::Said, values::UNKNOWN};
use super::{Claim, Effect, Kind};
use crate::text::cues::choices::Cue;

const MAX_CLAIMS: usize = 16;
const CONFIDENCE: f32 = 0.8;

/// Whether a message is worth reading for choices. `asked` is as for [`read`].
pub fn may_be_in(text: &str, asked: &str) -> bool {
    stance::may_choose(text) || !stance::wanted(asked).is_empty()
}

/// The choices in the user's own `sentences` of one message, each with the positions in `earlier` that it replaces.
///
/// `asked` is the end of the assistant's message before it. `earlier` holds the session's standing choices, oldest
/// first, each with how many messages ago it was said.
pub fn read(sentences: &[&str], asked: &str, earlier: &[(&Claim, u32)]) -> Vec<(Claim, Vec<usize>)> {
    let said = said::in_message(sentences, asked, earlier);
    let mut claims = Vec::<(Claim, Vec<usize>)>::new();
    for (at, new) in said.iter().enumerate() {
        let is_rival = |other: &&Said| other.attribute == new.attribute && other.subject == new.subject;
        let mut later = said[at + 1..].iter().filter(is_rival);
        if later.any(|other| other.sentence != new.sentence && other.stance.has(Cue::Changes)) {
            continue;
        }
        let is_alone = said.iter().filter(is_rival).count() == 1;
        let mut replaced = if is_alone { change::replaced(new, earlier) } else { Vec::new() };
        replaced.retain(|at| claims.iter().all(|(_, taken)| !taken.contains(at)));
        if !replaced.is_empty() || (new.is_request && new.attribute != UNKNOWN) {
            claims.push((claim(new, replaced.last().map(|&at| earlier[at].0)), replaced));
        }
    }
    claims
}

/// "Make it 4" is about whatever the choice that it replaces was about.
fn claim(new: &Said, replaced: Option<&Claim>) -> Claim {
    let attribute = replaced.map_or(new.attribute, |old| &old.attribute);
    let subject = replaced.filter(|_| new.subject.is_empty()).map_or(&new.subject, |old| &old.subject);
    Claim {
        text: new.sentence.into(),
        kind: Kind::Choice,
        subject: subject.clone(),
        attribute: attribute.into(),
        value: new.value.into(),
        confidence: CONFIDENCE,
        is_lasting: matches!(attribute, "budget" | "deadline") && matter::outlasts_a_chat(subject),
        effect: Effect::Sets,
    }
}
