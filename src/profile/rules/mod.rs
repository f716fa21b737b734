//! Finds facts in messages by rule, in English and Chinese.
//!
//! Precision comes first: a wrong fact misleads later prompts, while a missed one can still be recalled.

mod asked;
mod doubts;
mod ending;
mod forms;
mod grammar;
mod instructions;
mod lifting;
mod own;
mod reading;
mod shapes;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use asked::attributes_asked;
pub use ending::ends;
use grammar::Grammar;
pub use own::{is_longer, own_statements};

use super::{Claim, Effect, Kind};
use crate::text::cues::facts::{DID, FINISHED, WILL};
use crate::text::{Lexicon, terms};

/// A longer sentence is an explanation or pasted prose, and too costly to show.
const MAX_CLAIM_CHARS: usize = 300;
const LEAST_PROMISE_TERMS: usize = 3;
/// Bounds what one message can add.
const MAX_CLAIMS: usize = 32;

static USER: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(forms::STATEMENTS));
static ASSISTANT: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(forms::UNDERTAKINGS));
/// Answers are long and seldom promise anything, so only sentences with one of these words are read.
static UNDERTAKING: LazyLock<Lexicon<()>> = LazyLock::new(|| Lexicon::new(&[((), WILL), ((), DID), ((), FINISHED)]));

/// What a user's message says that is worth keeping, in order.
pub fn claims(text: &str) -> Vec<Claim> {
    let (may_instruct, may_lift) = (instructions::has_cue(text), lifting::has_cue(text));
    let may_state = USER.has_subject(text);
    if !may_instruct && !may_lift && !may_state {
        return Vec::new();
    }
    // Within a role play "I" is someone else, but an instruction is still the user's.
    let earnest = own::before_play(text).as_bytes().as_ptr_range();
    let of_sentence = |sentence: &str| {
        let is_earnest = earnest.contains(&sentence.as_ptr());
        let mut found = if may_state && is_earnest { reading::statements(&USER, sentence) } else { Vec::new() };
        if may_instruct && let Some(instruction) = instructions::instruction(sentence, text) {
            found = joined(instruction, found);
        }
        if may_lift && is_earnest {
            found.extend(lifting::lifting(sentence));
        }
        if found.is_empty() || own::may_hold_secret(sentence) { Vec::new() } else { found }
    };
    let weighed = |sentence| of_sentence(sentence).into_iter().filter_map(move |claim| doubts::weigh(claim, sentence));
    own::own_sentences(text).flat_map(weighed).take(MAX_CLAIMS).collect()
}

/// The claims of a sentence that both instructs and states.
fn joined(instruction: Claim, mut stated: Vec<Claim>) -> Vec<Claim> {
    if !instruction.is_lasting {
        stated.push(instruction);
        return stated;
    }
    // "Remember that I live in Oslo" is pinned once, and gives way when the user moves.
    match stated.pop() {
        Some(Claim { attribute, value, effect, .. })
            if stated.is_empty() && instruction.attribute.is_empty() && effect != Effect::Completes =>
        {
            vec![Claim { attribute, value, effect, ..instruction }]
        }
        _ => vec![instruction],
    }
}

/// What an assistant's message undertakes to do later, or says is done.
pub fn promises(text: &str) -> Vec<Claim> {
    let has_cue = |text: &str| UNDERTAKING.find(text).next().is_some();
    if !has_cue(text) {
        return Vec::new();
    }
    let candidates = own::own_sentences(text).filter(|sentence| has_cue(sentence));
    let found = candidates.flat_map(|sentence| reading::statements(&ASSISTANT, sentence));
    // "I'll let you know" would open every later session, and say nothing there.
    let says_what =
        |claim: &Claim| claim.effect == Effect::Completes || terms(&claim.text).len() >= LEAST_PROMISE_TERMS;
    found.filter(|claim| says_what(claim) && !own::may_hold_secret(&claim.text)).take(MAX_CLAIMS).collect()
}

/// Whether `quote`, which an LLM proposes as a fact, is something that the user stated in `message`.
pub fn is_admissible(message: &str, quote: &str) -> bool {
    let is_stated = |part: &str| {
        own_statements(message).any(|sentence| {
            sentence.find(part).is_some_and(|at| {
                !own::ends_in_quotation(&sentence[..at]) && !reading::asks(&USER, sentence, at..at + part.len())
            })
        })
    };
    let is_quoted = !quote.trim().is_empty() && !is_longer(quote, MAX_CLAIM_CHARS) && message.contains(quote);
    is_quoted && crate::text::sentences(quote).all(is_stated)
}

/// Compiles the patterns, so that the first message does not wait for it.
pub fn warm_up() {
    LazyLock::force(&USER);
    LazyLock::force(&ASSISTANT);
    LazyLock::force(&UNDERTAKING);
    asked::warm_up();
    instructions::warm_up();
    lifting::warm_up();
    own::warm_up();
}
