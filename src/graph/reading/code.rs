//! Finds the code in a message, which "that command" can point at.

use std::ops::Range;

use itertools::Itertools;

use super::{cue::Cue, cues::Cues};
use crate::text::{cues::entities::SUBCOMMANDS, is_stop_word};

const FENCE: &str = "```";
const MAX_SPANS: usize = 100;
/// So soon after a program's name, a flag, a path or a subcommand must show that it is being run.
const TELLING_WORDS: usize = 3;

/// The inside of the first fence, else the longest code span, else a shell command.
pub fn find(cues: &Cues) -> Option<Range<usize>> {
    let marked = cues.text.contains('`').then(|| fenced(cues.text).or_else(|| longest_span(cues.text))).flatten();
    let mut programs = cues.all.iter().filter(|(cue, _)| *cue == Cue::Program);
    marked.filter(|it| !it.is_empty()).or_else(|| programs.find_map(|(_, program)| command(cues.text, program)))
}

fn fenced(text: &str) -> Option<Range<usize>> {
    let open = text.find(FENCE)? + FENCE.len();
    let body = text[open..].split(FENCE).next()?;
    let code = body.split_once('\n').map_or(body, |(_language, code)| code);
    let start = open + body.len() - code.len();
    Some(start..start + code.trim_end().len())
}

/// Of equals, the first.
fn longest_span(text: &str) -> Option<Range<usize>> {
    let spans = text.match_indices('`').tuples().map(|((open, _), (close, _))| open + 1..close);
    spans.take(MAX_SPANS).min_by_key(|span| std::cmp::Reverse(span.len()))
}

/// From a program's name to the end of its clause.
fn command(text: &str, program: &Range<usize>) -> Option<Range<usize>> {
    if !text[program.start..].starts_with(char::is_lowercase) {
        return None;
    }
    let line = text[program.end..].strip_prefix(' ')?.split(|c: char| c == '\n' || !c.is_ascii()).next()?;
    let clause = line.split(". ").next()?.split(", ").next()?;
    let words = clause.split(' ').take_while(|word| !is_stop_word(word)).collect_vec();
    let is_telling =
        |word: &&str| (word.starts_with('-') && word.len() > 1) || word.contains('/') || SUBCOMMANDS.contains(word);
    let length = words.join(" ").trim_end_matches(['.', '?', '!', ' ']).len();
    words.iter().take(TELLING_WORDS).any(is_telling).then_some(program.start..program.end + 1 + length)
}
