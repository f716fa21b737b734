//! Builds regexes from the tables of cue words.

use itertools::Itertools;
use regex_automata::meta::Regex;

use crate::text::cues::instructions::*;

/// Defines a regex that matches where any of its shapes does. In a shape, `{name}` stands for the pattern that is
/// bound to that name before the arrow.
macro_rules! shapes {
    ($(#[$doc:meta])* $visibility:vis $regex:ident: $($name:ident = $words:expr),* => $($shape:literal),+ $(,)?) => {
        $(#[$doc])*
        $visibility static $regex: std::sync::LazyLock<regex_automata::meta::Regex> = std::sync::LazyLock::new(|| {
            $(let $name = $words;)*
            $crate::profile::rules::shapes::compile(&[$(format!($shape)),+])
        });
    };
}
pub(super) use shapes;

/// Together the shapes' caches take about 3 MB, and are slow until they are warm. So there is a set for each core,
/// where the default would make one for each of 8 threads.
pub fn compile(shapes: &[String]) -> Regex {
    let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let regex =
        Regex::builder().configure(Regex::config().pool_capacity(cores)).build(&format!("(?i){}", shapes.join("|")));
    regex.expect("the shapes are constant, and tested")
}

/// A pattern for any phrase of `tables`.
pub fn any(tables: &[Table]) -> String {
    // Unicode word boundaries and case folding are slow to compile, and push Chinese text off the fast path.
    let edge = |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphabetic()) { r"\b" } else { "" };
    let mut phrases = tables.iter().copied().flatten().map(|phrase| {
        let spelled = regex::escape(phrase).replace('\'', "(?:'|’)?");
        format!("{}{spelled}{}", edge(phrase.chars().next()), edge(phrase.chars().next_back()))
    });
    format!("(?-u:{})", phrases.join("|"))
}

/// What may come before an English imperative in its clause.
pub fn lead_in() -> String {
    format!("(?:{}[,:]? +)*", any(&[FILLERS, DEMANDS]))
}

/// The start of an English sentence, up to where its verb may stand.
pub fn opening() -> String {
    format!(r"^(?:[-*•] +|[0-9]+[.)] +)?\**{}", lead_in())
}

/// The start of any English clause outside a quotation, up to where its verb may stand.
pub fn clause() -> String {
    format!(r#"(?:{}|^[^"“`]*(?:[,;:] +| - | ?[–—] ?){})"#, opening(), lead_in())
}

/// The start of a Chinese sentence, up to where its verb may stand.
pub fn opening_zh() -> String {
    format!("^(?:[-*•] *|[0-9]+[.、] *)?(?:{}[，,：:]?)*", any(&[FILLERS_ZH]))
}

/// The start of any Chinese clause outside a quotation, up to where its verb may stand.
pub fn clause_zh() -> String {
    format!(r#"(?:{}|^[^"“‘「`]*[，,；：] ?{}*)"#, opening_zh(), any(&[FILLERS_ZH]))
}

pub fn verbs() -> String {
    any(&[ASSISTANT_VERBS, CONTACT_VERBS, OTHER_VERBS])
}

pub fn verbs_zh() -> String {
    any(&[ASSISTANT_VERBS_ZH, CONTACT_VERBS_ZH])
}
