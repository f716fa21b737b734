//! Articles, manuals and web pages. Unasked, the lead matters, then the headings, then how each section opens.

use super::{Sample, Shape, indentation};
use crate::{
    condense::{
        ask::Ask,
        outline::{Nesting, Outline},
    },
    text,
};

pub const SHAPE: Shape = Shape { fits, read };

/// A shorter paragraph is a byline or a caption, and not yet the lead.
const PARAGRAPH_BYTES: usize = 60;

fn is_sentence_like(line: &str) -> bool {
    let is_word = |word: &&str| {
        word.trim_matches(|c: char| c.is_ascii_punctuation()).chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let (words, all) = (line.split_whitespace().filter(is_word).count(), line.split_whitespace().count());
    let is_stamped =
        line.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit()) && text::clip(line, 24).contains(':');
    let has_little_words = line.split_whitespace().any(text::is_stop_word);
    !is_stamped
        && ((words >= 6 && words * 5 >= all * 4 && has_little_words)
            || (line.contains(['，', '。']) && line.len() > 45))
}

fn fits(sample: &Sample) -> bool {
    let bytes = |holds: fn(&str) -> bool| {
        sample.0.iter().filter(|line| holds(line)).map(|line| line.len()).sum::<usize>() as f32
    };
    let share = bytes(is_sentence_like) / bytes(|_| true);
    let is_punctuated = sample
        .share(|line| (line.ends_with(['.', '。', '?', '？']) && !line.ends_with("..")) || line.contains(". "))
        > 0.1;
    (share > 0.55 && is_punctuated) || (share > 0.2 && sample.0.first().is_some_and(|line| line.starts_with("# ")))
}

/// The level of the heading that the unit is, if it is one: marked, underlined, or standing out above indented text.
fn level(outline: &Outline, at: usize) -> Option<usize> {
    let line = outline.line(at);
    let marks = line.len() - line.trim_start_matches('#').len();
    if marks > 0 && line[marks..].starts_with(' ') {
        return Some(marks);
    }
    let next = outline
        .units
        .get(at + 1)
        .map(|_| outline.line(at + 1))
        .filter(|_| line.len() < 80 && outline.follows_blank(at))?;
    let is_underlined = next.len() > 2 && next.chars().all(|c| "=-~^*".contains(c));
    let stands_alone = outline.follows_blank(at + 1)
        && line.len() < 50
        && line.starts_with(char::is_alphanumeric)
        && line.ends_with(char::is_alphanumeric);
    let hangs = indentation(next) > indentation(line) + 1;
    (is_underlined || hangs || stands_alone).then(|| if is_underlined { 2 } else { 7 + indentation(line) })
}

fn read(outline: &mut Outline, _: &Ask) {
    let mut open = Nesting::default();
    let (mut is_fenced, mut bytes_read, mut bytes_in_section) = (false, 0, 0);
    for at in 0..outline.units.len() {
        let line = outline.line(at);
        is_fenced ^= line.trim_start().starts_with("```");
        let level = level(outline, at).filter(|_| !is_fenced);
        if let Some(level) = level {
            open.close(level);
            bytes_in_section = 0;
        }
        let lead = 1.0 / (1.0 + (bytes_read as f32 / 1_200.0).powi(2));
        let worth = match level {
            Some(_) => lead.max(0.5 / (1.0 + open.levels() as f32 / 4.0)),
            None if line.len() < PARAGRAPH_BYTES && outline.follows_blank(at) => lead * 0.4,
            None => lead.max(0.25 / (1.0 + bytes_in_section as f32 / 100.0)),
        };
        (outline.units[at].parent, outline.units[at].worth) = (open.innermost(), worth);
        // The title is about everything, so a query that matches it says nothing of the lines below.
        if let Some(level @ 2..) = level {
            open.push(level, at);
        }
        if level.is_none() && is_sentence_like(text::clip(line, 1_000)) {
            (bytes_read, bytes_in_section) = (bytes_read + line.len(), bytes_in_section + line.len());
        }
    }
    outline.spill = 0.7;
}
