//! Checks a summary that a model wrote against its source, and repairs its numbers with the source's own words.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use foldhash::HashSet;
use itertools::Itertools;

use super::sentence::clauses;
use crate::text::{self, Encoding, Lexicon, Term, Tokens, cues::answers::FAILURES};

/// How many of a summary's words must be the source's. Pairs of characters often straddle words, and recur less.
const SHARED_WORDS_PERCENT: usize = 40;
const SHARED_PAIRS_PERCENT: usize = 20;
/// How much of the source must be in the script that the summary is written in.
const SCRIPT_PERCENT: usize = 25;
/// An error or a refusal says so this early.
const OPENING_BYTES: usize = 80;
/// How much of a repaired summary is kept for the model's words, however many numbers it lost.
const PROSE_PERCENT: u32 = 40;
const USER: &str = "user";
const SPEAKERS: [&str; 4] = [USER, "assistant", "tool", "system"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Nothing, an error, a refusal, more dialogue, or a text about something else.
    NoSummary,
    WrongLanguage,
    /// Numbers and ids, by their values.
    Numbers {
        invented: Vec<String>,
        lost: Vec<String>,
    },
}

/// What was summarised.
pub struct Source<'a> {
    text: &'a str,
    is_dialogue: bool,
    terms: HashSet<Term>,
    unspaced_percent: usize,
    values: HashSet<String>,
    /// The user's clauses that hold numbers, each with those numbers.
    required: Vec<(&'a str, Vec<String>)>,
}

impl<'a> Source<'a> {
    /// `text` is lines of "speaker: text", or earlier summaries, all of whose numbers count as the user's.
    pub fn new(text: &'a str) -> Self {
        let mut speaker = USER;
        let lines = text.lines().map(|line| {
            let said;
            (speaker, said) = spoken(line).unwrap_or((speaker, line));
            (speaker, said)
        });
        let lines = lines.collect_vec();
        let by_user = lines.iter().filter(|(speaker, _)| *speaker == USER);
        let clauses = by_user.flat_map(|(_, said)| text::sentences(said)).map(without_list_mark).flat_map(clauses);
        Self {
            text,
            is_dialogue: text.lines().any(|line| spoken(line).is_some()),
            terms: text::terms(text).into_iter().collect(),
            unspaced_percent: unspaced_percent(&lines.iter().map(|(_, said)| said).join("\n")),
            values: values(text),
            required: clauses.map(|it| (it, certain(it).collect_vec())).filter(|(_, it)| !it.is_empty()).collect(),
        }
    }

    pub fn is_chinese(&self) -> bool {
        let is_other_script = |c: char| text::is_unspaced(c) && !matches!(c, '\u{3400}'..='\u{9fff}');
        self.unspaced_percent > 50 && !self.text.contains(is_other_script)
    }

    pub fn fault(&self, summary: &str) -> Option<Fault> {
        let is_unspaced = unspaced_percent(summary) > 50;
        let in_its_script = if is_unspaced { self.unspaced_percent } else { 100 - self.unspaced_percent };
        if summary.is_empty()
            || self.reports_failure(summary)
            || text::sentences(summary).any(|it| spoken(it).is_some())
        {
            return Some(Fault::NoSummary);
        }
        if in_its_script < SCRIPT_PERCENT {
            return Some(Fault::WrongLanguage);
        }
        if !self.is_subject_of(summary) {
            return Some(Fault::NoSummary);
        }
        let (invented, lost) = (self.invented(summary).collect_vec(), self.lost(summary));
        (!invented.is_empty() || !lost.is_empty()).then_some(Fault::Numbers { invented, lost })
    }

    /// `summary` without its sentences that invent numbers, and with quotes for those it lost, within `most`.
    ///
    /// A dialogue's summary holds all the user's numbers, or there is none. Summaries of summaries gather numbers
    /// without end, so they keep the newest that fit.
    pub fn repair(&self, summary: &str, most: Tokens) -> Option<String> {
        let mut kept = text::sentences(summary).filter(|it| self.invented(it).next().is_none()).collect_vec();
        loop {
            let prose = joined(&kept);
            if !matches!(self.fault(&prose), None | Some(Fault::Numbers { .. })) {
                return None;
            }
            let repaired = self.with_quotes(&prose, most);
            let is_whole = self.lost(&repaired).is_empty();
            if is_whole || kept.len() == 1 || fits(&prose, most.percent(PROSE_PERCENT)) {
                return ((is_whole || !self.is_dialogue) && fits(&repaired, most)).then_some(repaired);
            }
            kept.pop();
        }
    }

    fn with_quotes(&self, prose: &str, most: Tokens) -> String {
        let (mut held, mut quotes) = (values(prose), String::new());
        for (clause, numbers) in self.required.iter().rev() {
            if numbers.iter().any(|number| !held.contains(number)) {
                let more = format!(" “{}”{quotes}", clause.trim_matches(['“', '”']));
                if fits(&format!("{prose}{more}"), most) {
                    held.extend(numbers.iter().cloned());
                    quotes = more;
                }
            }
        }
        format!("{prose}{quotes}")
    }

    fn invented(&self, summary: &str) -> impl Iterator<Item = String> {
        certain(summary).filter(|value| !self.values.contains(value)).unique()
    }

    fn lost(&self, summary: &str) -> Vec<String> {
        let held = values(summary);
        let required = self.required.iter().flat_map(|(_, numbers)| numbers);
        required.filter(|number| !held.contains(*number)).unique().cloned().collect()
    }

    /// A conversation about an error may be summarised in those words.
    fn reports_failure(&self, summary: &str) -> bool {
        static CUES: LazyLock<Lexicon<()>> = LazyLock::new(|| Lexicon::new(&[((), FAILURES)]));
        let source = self.text.to_lowercase();
        let opening = text::clip(summary, OPENING_BYTES);
        CUES.find(opening).any(|(_, at)| !source.contains(&opening[at].to_lowercase()))
    }

    fn is_subject_of(&self, summary: &str) -> bool {
        let (pairs, words): (Vec<_>, Vec<_>) = text::terms(summary).into_iter().unique().partition(|it| it.is_pair());
        let shares = |terms: &[Term], percent: usize| {
            100 * terms.iter().filter(|term| self.terms.contains(term)).count() >= percent * terms.len()
        };
        words.len() > 1 && shares(&words, SHARED_WORDS_PERCENT) && shares(&pairs, SHARED_PAIRS_PERCENT)
    }
}

/// One paragraph of the whole sentences of `answer` that fit `most`, each once. The last of a cut answer is not whole.
pub fn tidy(answer: &str, is_cut: bool, most: Tokens) -> String {
    let mut sentences = text::sentences(answer).map(without_list_mark).collect_vec();
    sentences.truncate(sentences.len().saturating_sub(is_cut.into()));
    let mut kept = Vec::new();
    for sentence in sentences.into_iter().filter(|it| it.contains(char::is_alphanumeric)).unique() {
        kept.push(sentence);
        if !fits(&joined(&kept), most) {
            kept.pop();
            break;
        }
    }
    joined(&kept)
}

fn joined(sentences: &[&str]) -> String {
    let gap = |sentence: &str| match sentence.chars().next_back() {
        Some('。' | '！' | '？') => "",
        // An item of a list has no full stop.
        Some(last) if last.is_alphanumeric() => "; ",
        _ => " ",
    };
    let text: String = sentences.iter().flat_map(|sentence| [sentence, gap(sentence)]).collect();
    text.trim_end_matches([';', ' ']).into()
}

fn fits(text: &str, most: Tokens) -> bool {
    Encoding::O200k.fits(text, most)
}

/// The role that opens `line`, as in "user:" or "user (Ada):", and the rest.
fn spoken(line: &str) -> Option<(&'static str, &str)> {
    let (label, said) = line.split_once(':')?;
    let name = label.split_once(" (").filter(|_| label.ends_with(')')).map_or(label, |(role, _)| role);
    Some((SPEAKERS.into_iter().find(|speaker| speaker.eq_ignore_ascii_case(name))?, said.trim_start()))
}

fn without_list_mark(sentence: &str) -> &str {
    static MARK: LazyLock<regex::Regex> = LazyLock::new(|| text::pattern(r"^(?:[-*•] |\d{1,2}(?:[.)] |、))"));
    &sentence[MARK.find(sentence).map_or(0, |mark| mark.end())..]
}

fn values(text: &str) -> HashSet<String> {
    text::numbers(text).into_iter().map(|number| number.value).collect()
}

fn certain(text: &str) -> impl Iterator<Item = String> + use<> {
    text::numbers(text).into_iter().filter(|number| number.is_certain).map(|number| number.value)
}

/// Among the words of `text`, where each character of a script without spaces counts as one.
fn unspaced_percent(text: &str) -> usize {
    let unspaced = text.chars().filter(|c| text::is_unspaced(*c)).count();
    let spaced = text.split(|c: char| !c.is_alphabetic() || text::is_unspaced(c)).filter(|it| !it.is_empty()).count();
    100 * unspaced / (unspaced + spaced).max(1)
}
