//! What a model can do, found by trying it, since neither its files nor its endpoint say.

use anyhow::Context;
use itertools::Itertools;

use super::{
    Role,
    sentences::{self, PARAPHRASES, Trial},
};
use crate::{recall::vectors::Vector, text::clip};

const SCRIPTS: [(Script, &[Trial]); 6] = [
    (Script::Han, sentences::CHINESE),
    (Script::Kana, sentences::JAPANESE),
    (Script::Hangul, sentences::KOREAN),
    (Script::Cyrillic, sentences::CYRILLIC),
    (Script::Arabic, sentences::ARABIC),
    (Script::Devanagari, sentences::DEVANAGARI),
];
/// A model that reads this many of the scripts tried is taken to read those not tried.
const MULTILINGUAL_FROM: usize = 4;
/// Callers divide by the gap between the two ends of the scale.
const MIN_GAP: f32 = 0.05;
/// A model sees only the start of a text.
const SAMPLE_BYTES: usize = 2_048;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Script {
    Latin,
    Han,
    Kana,
    Hangul,
    Cyrillic,
    Arabic,
    Devanagari,
    Other,
}

#[derive(Debug)]
pub struct Abilities {
    scripts: Vec<Script>,
    pub scale: (f32, f32),
}

impl Abilities {
    pub fn probe(embed: impl Fn(&[&str], Role) -> anyhow::Result<Vec<Option<Vector>>>) -> anyhow::Result<Self> {
        let scale = scale(|texts, role| {
            embed(texts, role)?.into_iter().collect::<Option<_>>().context("the model cannot embed plain sentences")
        })?;
        let trials = || SCRIPTS.iter().flat_map(|(_, trials)| *trials);
        let asked = embed(&trials().map(|trial| trial[0]).collect_vec(), Role::Query)?;
        let offered = embed(&trials().flat_map(|trial| [trial[1], trial[2]]).collect_vec(), Role::Passage)?;
        let mut passes = asked.iter().zip(offered.iter().tuples()).map(|vectors| match vectors {
            (Some(asked), (Some(same), Some(alike))) => asked.cosine(same) > asked.cosine(alike),
            _ => false,
        });
        let mut scripts = Vec::new();
        for (script, trials) in SCRIPTS {
            let passed = passes.by_ref().take(trials.len()).filter(|&passed| passed).count();
            scripts.extend((3 * passed >= 2 * trials.len()).then_some(script));
        }
        scripts.extend((scripts.len() >= MULTILINGUAL_FROM).then_some(Script::Other));
        // Too many languages share this script for a trial in one to rule it out.
        scripts.push(Script::Latin);
        Ok(Self { scripts, scale })
    }

    /// Letters count by their bytes, which is roughly by how much they say.
    pub fn reads(&self, text: &str) -> bool {
        let letters = clip(text, SAMPLE_BYTES).chars().filter(|letter| letter.is_alphabetic());
        let vote = |letter| if self.scripts.contains(&Script::of(letter)) { 1 } else { -1 };
        letters.map(|letter| vote(letter) * letter.len_utf8() as isize).sum::<isize>() >= 0
    }

    pub fn reads_chinese(&self) -> bool {
        self.scripts.contains(&Script::Han)
    }
}

fn scale(embed: impl Fn(&[&str], Role) -> anyhow::Result<Vec<Vector>>) -> anyhow::Result<(f32, f32)> {
    let asked = embed(&PARAPHRASES.map(|pair| pair[0]), Role::Query)?;
    let offered = embed(&PARAPHRASES.map(|pair| pair[1]), Role::Passage)?;
    let mean = |paired: bool| {
        let pairs = (0..asked.len()).cartesian_product(0..offered.len()).filter(|(a, b)| (a == b) == paired);
        let cosines = pairs.map(|(a, b)| asked[a].cosine(&offered[b])).collect_vec();
        cosines.iter().sum::<f32>() / cosines.len() as f32
    };
    let unrelated = mean(false);
    Ok((unrelated, mean(true).max(unrelated + MIN_GAP)))
}

impl Script {
    fn of(letter: char) -> Self {
        match letter {
            '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' | 'Ａ'..='ｚ' => Self::Latin,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            '\u{600}'..='\u{6ff}' | '\u{750}'..='\u{77f}' => Self::Arabic,
            '\u{900}'..='\u{97f}' => Self::Devanagari,
            '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Self::Kana,
            '\u{1100}'..='\u{11ff}' | '\u{3130}'..='\u{318f}' | '\u{ac00}'..='\u{d7af}' => Self::Hangul,
            '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' => Self::Han,
            _ => Self::Other,
        }
    }
}
