//! The words that point back at something, and the kinds of thing that a question asks for.

use std::{cmp::Reverse, ops::Range};

use super::{Mention, code, cue::Cue, cues::Cues, lists, names};
use crate::{
    graph::Kind,
    text::{
        cues::entities::{CLAUSE_OPENERS, IT_IS, ITEM_MEASURES_ZH, NUMERAL_COMPOUNDS_ZH, NUMERALS_ZH, PERIODS_ZH},
        is_stop_word,
    },
};

const MAX_REFERENCES: usize = 8;
/// "Option 30" is a name, not a place in a list.
const MAX_POSITION: i8 = 20;
/// How far from a pronoun an idiom that holds it can start or end.
const IDIOM_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Any,
    Kind(Kind),
    Role(&'static str, Kind),
    /// Of a list, from 1; -1 is the last.
    Item(i8),
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub bytes: Range<usize>,
    pub wanted: Wanted,
}

/// Leaves out those whose referent the text itself has named before.
pub fn references(text: &str) -> Vec<Reference> {
    let cues = Cues::of(text);
    let mut found: Vec<_> = cues.all.iter().filter_map(|(cue, bytes)| pointer(&cues, *cue, bytes)).collect();
    found.extend(chinese_items(cues.text));
    if found.is_empty() {
        return found;
    }
    let mentions = names(&cues);
    found.sort_by_key(|it| (it.bytes.start, Reverse(it.bytes.end)));
    found.dedup_by(|next, kept| next.bytes.start < kept.bytes.end);
    found.into_iter().filter(|it| !is_answered(&cues, &mentions, it)).take(MAX_REFERENCES).collect()
}

pub fn kinds_asked(query: &str) -> Vec<Wanted> {
    let cues = Cues::of(query);
    let mut asked = Vec::new();
    for (cue, bytes) in &cues.all {
        let wanted = match *cue {
            Cue::Asks(kind) => Some(Wanted::Kind(kind)),
            Cue::Which => noun_after(&cues, bytes.end).map(|it| it.0),
            _ => None,
        };
        asked.extend(wanted.filter(|it| *it != Wanted::Code && !asked.contains(it)));
    }
    asked
}

fn noun(cue: Cue) -> Option<Wanted> {
    match cue {
        Cue::Role(role, kind) | Cue::Plural(role, kind) => Some(Wanted::Role(role, kind)),
        Cue::Noun(kind) => Some(Wanted::Kind(kind)),
        Cue::CodeNoun => Some(Wanted::Code),
        _ => None,
    }
}

/// The noun at `at`, or one describing word further on, and its end.
fn noun_after(cues: &Cues, at: usize) -> Option<(Wanted, usize)> {
    cues.after(at, noun).or_else(|| {
        let word = cues.text[at..].strip_prefix(' ')?.split(' ').next()?;
        let describes = word.chars().all(char::is_alphanumeric) && (!is_stop_word(word) || word == "other");
        cues.after(at + 1 + word.len(), noun).filter(|_| describes)
    })
}

/// The reference that begins with this cue.
fn pointer(cues: &Cues, cue: Cue, bytes: &Range<usize>) -> Option<Reference> {
    let (wanted, end) = match cue {
        Cue::Pronoun(_) | Cue::Pointing if is_idle(cues, bytes) => return None,
        Cue::Pronoun(Kind::Other) => (Wanted::Any, bytes.end),
        Cue::Pronoun(kind) => (Wanted::Kind(kind), bytes.end),
        // Before a plural, "that" opens a clause, unlike "those" and "the same".
        Cue::Pointing => noun_after(cues, bytes.end).filter(|&(_, end)| {
            let is_plural =
                cues.follows(end, |cue| matches!(cue, Cue::Plural(..))) || cues.text[..end].ends_with("people");
            let takes_plural = cues.text[bytes.clone()].ends_with('e');
            !is_plural || takes_plural
        })?,
        Cue::Article if cues.text[bytes.clone()].eq_ignore_ascii_case("the") => english_item(cues, bytes.end)
            .or_else(|| noun_after(cues, bytes.end).filter(|it| cues.on(it.1, &[Cue::Recalling]).is_some()))?,
        Cue::ItemNoun if !cues.text[bytes.clone()].eq_ignore_ascii_case("one") => labelled_item(cues.text, bytes.end)?,
        _ => return None,
    };
    Some(Reference { bytes: bytes.start..end, wanted })
}

/// Whether the word stands for nothing, as in "there is" and "it is hard to say".
fn is_idle(cues: &Cues, word: &Range<usize>) -> bool {
    let near = word.start.saturating_sub(IDIOM_BYTES)..word.end + IDIOM_BYTES;
    let in_idiom = cues.within(near).any(|(cue, it)| cue == Cue::NotReference && it.contains(&word.start));
    let rest = &cues.text[word.end..];
    let is_stated = IT_IS.iter().any(|it| rest.starts_with(it)) || cues.back(word.start, &[Cue::Copula]).is_some();
    let mut next = rest.split(['.', ',', '?', '!']).next().unwrap_or_default().split_whitespace().take(4);
    let is_it = cues.text[word.clone()].eq_ignore_ascii_case("it");
    in_idiom || (is_it && is_stated && next.any(|it| CLAUSE_OPENERS.contains(&it)))
}

/// The word after the space at `at`, and its end.
fn next_word(text: &str, at: usize) -> Option<(&str, usize)> {
    let word = text[at..].strip_prefix(' ')?.split(|c: char| !c.is_alphanumeric()).next()?;
    Some((word, at + 1 + word.len()))
}

/// The "2" or "B" after "option".
fn labelled_item(text: &str, at: usize) -> Option<(Wanted, usize)> {
    let (label, end) = next_word(text, at)?;
    let position = match label.as_bytes() {
        [letter @ b'A'..=b'E'] => (letter - b'A' + 1) as i8,
        _ => label.parse().ok()?,
    };
    (1..=MAX_POSITION).contains(&position).then_some((Wanted::Item(position), end))
}

/// The "second point" or "last one" after "the".
fn english_item(cues: &Cues, at: usize) -> Option<(Wanted, usize)> {
    let (word, end) = next_word(cues.text, at)?;
    let is_in_figures = |n: i8| word.len() == 3 && word.starts_with(&n.to_string()) && word.ends_with(['t', 'd', 'h']);
    let position = match word {
        "last" | "final" => -1,
        "latter" => return Some((Wanted::Item(-1), end)),
        _ => lists::ordinals().zip(1..).find(|&(ordinal, n)| ordinal == word || is_in_figures(n))?.1,
    };
    let closes = cues.text[end..].chars().next().is_none_or(|c| ".,?!".contains(c));
    let by_role = || cues.after(end, Cue::role).filter(|_| position > 1).map(|it| it.1);
    Some((Wanted::Item(position), cues.on(end, &[Cue::ItemNoun]).or_else(by_role).or(closes.then_some(end))?))
}

/// 第三个, 最后一点, 方案二.
fn chinese_items(text: &str) -> impl Iterator<Item = Reference> {
    ["第", "最后", "方案", "选项"].into_iter().flat_map(|lead| text.match_indices(lead)).filter_map(|(start, lead)| {
        let rest = &text[start + lead.len()..];
        let numeral = rest.chars().next()?;
        let spelled = NUMERALS_ZH.iter().position(|it| it.starts_with(numeral)).map(|it| it as i8 + 1);
        let position = spelled.or_else(|| numeral.to_digit(10).filter(|&it| it > 0).map(|it| it as i8))?;
        let rest = &rest[numeral.len_utf8()..];
        let rest = match lead {
            "第" | "最后" => rest
                .strip_prefix(|c| ITEM_MEASURES_ZH.contains(c))
                .filter(|it| !it.starts_with(|c| PERIODS_ZH.contains(c)))?,
            _ if rest.starts_with(|c| NUMERAL_COMPOUNDS_ZH.contains(c)) => return None,
            _ => rest,
        };
        let wanted = Wanted::Item(if lead == "最后" { -1 } else { position });
        Some(Reference { bytes: start..text.len() - rest.len(), wanted })
    })
}

/// Whether the text itself says what the reference means.
fn is_answered(cues: &Cues, mentions: &[Mention], reference: &Reference) -> bool {
    let Range { start, end } = reference.bytes;
    let mut earlier = mentions.iter().filter(|it| it.bytes.end <= start);
    // "My sister called. She..." needs no name, but "that supplier... it" has none yet.
    let mut nouns = cues
        .within(0..start)
        .filter_map(|(cue, it)| cue.role().filter(|_| cues.back(it.start, &[Cue::Pointing]).is_none()));
    let next = cues.on(cues.past(end, &['，']), &[Cue::Copula, Cue::Naming]).unwrap_or(end);
    let is_named_next = mentions.iter().any(|it| it.bytes.start == cues.past(next, &[' ', '《', '"', '“']));
    match reference.wanted {
        Wanted::Any => earlier.any(|it| it.kind != Kind::Person) || nouns.any(|it| it.1 != Kind::Person),
        Wanted::Kind(kind) => {
            earlier.any(|it| it.kind == kind || it.bytes.end == start) || nouns.any(|it| it.1 == kind)
        }
        Wanted::Role(role, kind) => {
            is_named_next && !cues.text.ends_with(['?', '？', '吗'])
                || earlier.any(|it| it.role.map_or(it.kind == kind, |it| it == role))
        }
        Wanted::Item(_) => lists::items(cues.text).first().is_some_and(|first| first.start <= end + 3),
        Wanted::Code => code::find(cues).is_some(),
    }
}
