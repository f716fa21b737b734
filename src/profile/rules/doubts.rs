//! What else in its sentence speaks against a claim, or against its ending an earlier one.

use std::sync::LazyLock;

use super::{Claim, Effect};
use crate::text::{
    Lexicon,
    cues::facts::{AND, BESIDES, IN_VAIN, NOT_HOMES, PET_HATES},
    dates,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Doubt {
    NoHome,
    Jest,
    Besides,
    InVain,
    Several,
}

fn has(text: &str, wanted: Doubt) -> bool {
    static DOUBTS: LazyLock<Lexicon<Doubt>> = LazyLock::new(|| {
        Lexicon::new(&[
            (Doubt::NoHome, NOT_HOMES),
            (Doubt::Jest, PET_HATES),
            (Doubt::Besides, BESIDES),
            (Doubt::InVain, IN_VAIN),
            (Doubt::Several, AND),
        ])
    });
    DOUBTS.find(text).any(|(doubt, _)| doubt == wanted)
}

/// The claim as far as it stands: whole, only beside earlier ones, or not at all.
pub fn weigh(claim: Claim, sentence: &str) -> Option<Claim> {
    let is_dated = || dates::mentions(sentence).iter().any(|it| !it.when.is_relative() && !it.when.lacks_year());
    match (claim.effect, claim.attribute.as_str()) {
        (_, "home" | "housing") if has(&claim.value, Doubt::NoHome) => None,
        (_, "allergy") if has(&claim.value, Doubt::Jest) => None,
        (Effect::Completes, "task") if has(sentence, Doubt::InVain) => None,
        (Effect::Sets, "home" | "employer" | "job title") if has(sentence, Doubt::Besides) || is_dated() => {
            Some(Claim { effect: Effect::Adds, ..claim })
        }
        _ => Some(claim),
    }
}

pub fn names_several_errands(task: &Claim) -> bool {
    has(&task.text, Doubt::Several)
}
