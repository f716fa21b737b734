//! Names in the Latin alphabet: runs of capitalised words, judged by what stands around them.

use std::ops::Range;

use super::{Mention, cue::Cue, cues::Cues, roles};
use crate::{
    graph::Kind,
    text::{
        cues::entities::{COMMON_ENDINGS, JOINERS},
        is_stop_word, is_unspaced,
    },
};

const MAX_WORDS: usize = 6;
/// Without a cue, a longer run is more often a heading than a name.
const MAX_PLAIN_WORDS: usize = 2;
/// A longer sentence that ends in a name is seldom spoken to its bearer.
const MAX_EXCLAMATION_BYTES: usize = 60;

/// Adds them to `found`.
pub fn names(cues: &Cues, found: &mut Vec<Mention>) {
    let (text, mut at, mut is_code) = (cues.text, 0, false);
    while let Some(step) = text[at..].find(|c: char| c.is_uppercase() || c == '`') {
        at += step;
        if text[at..].starts_with('`') {
            (at, is_code) = (cues.past(at, &['`']), !is_code);
            continue;
        }
        // "iPhone" starts before its capital.
        let start = text[..at].trim_end_matches(is_letter).len();
        let word = start..word_end(text, at);
        let is_word = (at == start || at == start + 1 && word.len() > 2)
            && !text[..start].ends_with(['/', '_', '-', '\'', '’', '<', '=', '#', '@', '\\']);
        at = word.end;
        if !is_code && is_word && is_name_word(cues, &word) {
            let (run, words) = run(cues, word);
            at = run.end;
            found.extend(judge(cues, run, words, found.last()));
        }
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

/// Takes in "O'Neil" and "Jean-Luc", but not "'s" or "-based".
fn word_end(text: &str, from: usize) -> usize {
    let mut characters = text[from..].char_indices().skip(1).map(|(at, c)| (from + at, c));
    let joins = |at: usize, c: char| {
        "-'’&".contains(c) && text[at + c.len_utf8()..].starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
    };
    characters.find(|&(at, c)| !is_letter(c) && !joins(at, c)).map_or(text.len(), |it| it.0)
}

fn is_name_word(cues: &Cues, word: &Range<usize>) -> bool {
    let is_other_cue = |cue| {
        matches!(
            cue,
            Cue::NotName | Cue::Title | Cue::Greeting | Cue::Doubt | Cue::Verb(..) | Cue::Role(_, Kind::Person)
        )
    };
    word.len() > 1 && !cues.at(word.clone()).any(is_other_cue) && !is_stop_word(&cues.text[word.clone()].to_lowercase())
}

/// The name that starts with `first`, and how many words it has.
fn run(cues: &Cues, first: Range<usize>) -> (Range<usize>, usize) {
    let (text, mut end, mut words) = (cues.text, first.end, 1);
    while let Some(joiner) = JOINERS.iter().find(|&&it| text[end..].starts_with(it)) {
        let mut next = end + joiner.len();
        // The initial of "Ada K. Moss".
        if matches!(text.as_bytes()[next..], [b'A'..=b'Z', b'.', b' ', ..]) && words == 1 {
            next += 3;
        }
        let word = next..word_end(text, next);
        // "Ana of Acme" is two names, "Bank of China" one.
        let parts = joiner.contains("of") && cues.at(first.start..end).any(|cue| cue == Cue::GivenName);
        if parts || !text[next..].starts_with(char::is_uppercase) || !is_name_word(cues, &word) {
            break;
        }
        (end, words) = (word.end, words + 1);
    }
    (first.start..end, words)
}

/// What a run of so many capitalised `words` names, if anything. `last` is the name before it.
fn judge(cues: &Cues, run: Range<usize>, words: usize, last: Option<&Mention>) -> Option<Mention> {
    let (before, name, after) = (&cues.text[..run.start], &cues.text[run.clone()], &cues.text[run.end..]);
    let in_code =
        after.starts_with(['(', '_', '=', '/']) || after.strip_prefix('.').is_some_and(|it| it.starts_with(is_letter));
    let is_common =
        |cue| matches!(cue, Cue::NotAlone | Cue::Role(..) | Cue::Plural(..) | Cue::Noun(_) | Cue::Ending(_));
    if words > MAX_WORDS || in_code || before.ends_with('.') || cues.at(run.clone()).any(is_common) {
        return None;
    }
    if let Some((kind, role)) = cues.at(run.clone()).find_map(Cue::known) {
        return Some(Mention::new(run, kind, role));
    }
    let lead = before.trim_end_matches(' ');
    let has_title = cues.back(lead.strip_suffix('.').unwrap_or(lead).len(), &[Cue::Title]).is_some();
    let is_inside = lead.ends_with(|c: char| c.is_lowercase() || c == ',' || is_unspaced(c));
    let is_label = !is_inside && after.trim_start_matches('*').starts_with(':') || is_heading(before);
    let is_possessive = after.starts_with(['\'', '’']);
    let stated = roles::stated(cues, &run)
        .filter(|it| !is_possessive && (is_inside || it.is_owned || words > 1 || it.start < run.start));
    let head = run.start + name.find(" of ").unwrap_or(name.len());
    let ending = cues.before(head, Cue::ending).map(|it| it.0).filter(|_| words > 1);
    let opens_with = |cue| cues.on(run.start, &[cue]).is_some_and(|end| !cues.text[end..].starts_with('-'));
    // "Project Heron is", unlike "Project Management is".
    let is_project = || {
        let is_ordinary = name.split(' ').any(looks_common) || name.ends_with('s');
        opens_with(Cue::Role("project", Kind::Other)) && !is_ordinary && cues.on(run.end, &[Cue::Copula]).is_some()
    };
    let (kind, role) = match (ending, stated) {
        _ if has_title => (Kind::Person, None),
        (Some(ending), _) if !is_label || words > 2 => ending,
        _ if is_label => return None,
        (_, Some(stated)) if !is_adjective(name, after) => (stated.kind, Some(stated.role)),
        _ if words == 2 && is_project() => (Kind::Other, Some("project")),
        _ if words > 1 && opens_with(Cue::PlaceOpening) => (Kind::Place, None),
        _ if words <= 2 && opens_with(Cue::GivenName) => (Kind::Person, None),
        _ if words <= 2 && is_addressed(cues, &run, last) => (Kind::Person, None),
        _ if is_inside => return inside(cues, run, words),
        _ => (subject_kind(cues, run.end)?, None),
    };
    Some(Mention::new(run, kind, role))
}

/// Whether it ends as ordinary words do.
fn looks_common(word: &str) -> bool {
    word.len() > 5 && COMMON_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// Whether what comes after `before` is in a heading, a table or bold type.
fn is_heading(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.trim_start().starts_with(['#', '|']) || line.contains('*') && line.matches("**").count() % 2 == 1
}

/// As "Italian" is in "my friend is Italian", and "API" in "the client API".
fn is_adjective(name: &str, after: &str) -> bool {
    name.ends_with("ese")
        || name.ends_with("ish")
        || name.len() > 6 && name.ends_with("ian")
        || after.starts_with('-')
        || name.bytes().all(|b| b.is_ascii_uppercase())
}

/// "Hey Mel", or "Good luck, Mel!"
fn is_addressed(cues: &Cues, run: &Range<usize>, last: Option<&Mention>) -> bool {
    let (lead, after) = (cues.text[..run.start].trim_end_matches(' '), &cues.text[run.end..]);
    let comma = lead.strip_suffix(',');
    let ends_clause = after.is_empty() || after.starts_with(['!', '?', '.', ',']) || after.starts_with(" -");
    let is_greeted =
        cues.back(comma.unwrap_or(lead).len(), &[Cue::Greeting]).is_some() && (comma.is_none() || ends_clause);
    let is_listed = last.is_some_and(|it| it.bytes.end + 2 >= run.start);
    let is_exclaimed = comma.is_some()
        && cues.sentence(run).len() <= MAX_EXCLAMATION_BYTES
        && after.starts_with(['!', '?'])
        && !is_listed;
    (is_greeted || is_exclaimed) && cues.text[run.clone()].ends_with(char::is_lowercase)
}

/// At the start of a sentence a capital proves nothing, but "works at" after it does.
fn subject_kind(cues: &Cues, end: usize) -> Option<Kind> {
    let ((label, _), verb_end) = cues.after(end, Cue::verb)?;
    let has_name = cues.text[verb_end..].trim_start().starts_with(char::is_uppercase);
    match label {
        "works_at" | "lives_in" | "studied_at" if has_name => Some(Kind::Person),
        "supplies" if has_name || cues.on(verb_end, &[Cue::Owner]).is_some() => Some(Kind::Organisation),
        _ => None,
    }
}

/// A run in the middle of a sentence, whose capitals are the only sign of a name.
fn inside(cues: &Cues, mut run: Range<usize>, words: usize) -> Option<Mention> {
    let (name, after) = (&cues.text[run.clone()], &cues.text[run.end..]);
    let by_verb = cues.verb_before(run.start).map(|it| it.0).filter(|&(label, _)| label != "part_of").map(|it| it.1);
    let by_lead =
        cues.before(run.start, |cue| if let Cue::LeadTo(kind) = cue { Some(kind) } else { None }).map(|it| it.0);
    let mut kind = by_lead.or(by_verb).or_else(|| subject_kind(cues, run.end)).unwrap_or_default();
    let has_author = after.strip_prefix(" by ").is_some_and(|it| it.starts_with(char::is_uppercase));
    let has_number = after.strip_prefix(' ').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let has_hump = name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    if kind == Kind::Other && (has_author && words > 1 || has_number && has_hump) {
        kind = Kind::Product;
    }
    if after.starts_with(['\'', '’']) && words == 1 && kind != Kind::Person {
        kind = Kind::Other;
    }

    let is_acronym = |word: &str| word.trim_end_matches('s').ends_with(|c: char| !c.is_lowercase());
    let is_doubtful = match kind {
        Kind::Other => words > MAX_PLAIN_WORDS || name.split(' ').any(|word| looks_common(word) || is_acronym(word)),
        Kind::Organisation => false,
        _ => words == 1 && is_adjective(name, after),
    };
    if is_doubtful || kind == Kind::Other && is_fragment(cues.text, &run) || after.starts_with(['-', ':']) {
        return None;
    }
    if name.starts_with(char::is_lowercase) {
        kind = Kind::Product;
    }
    if kind == Kind::Product && has_number {
        run.end = word_end(cues.text, run.end + 1);
    }
    (kind != Kind::Other || !is_written_plainly(cues.text, name)).then(|| Mention::new(run, kind, None))
}

/// Whether the run is only part of something: of a quotation, of "Studio 9" or of "Things We Lost".
fn is_fragment(text: &str, run: &Range<usize>) -> bool {
    let line = text[..run.start].rsplit('\n').next().unwrap_or_default();
    let mut earlier = line.split(' ').rev().skip(1);
    let follows_capital = earlier.next().is_some_and(|word| {
        word.len() > 1 && word.trim_start_matches(['\'', '*']).starts_with(char::is_uppercase) && !word.ends_with(',')
    }) && earlier.next().is_some_and(|word| word.ends_with(char::is_alphabetic));
    let next =
        text[run.end..].strip_prefix(' ').and_then(|rest| rest.split([' ', '\'', '’']).next()).unwrap_or_default();
    let goes_on = next != "I" && next.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit());
    let follows_of = line
        .strip_suffix(" of ")
        .and_then(|it| it.rsplit(' ').next())
        .is_some_and(|it| it.starts_with(char::is_uppercase));
    follows_capital || follows_of || goes_on || line.matches(['"', '“', '”']).count() % 2 == 1
}

/// Whether the text also has the name's last word in lower case, which makes it an ordinary word.
fn is_written_plainly(text: &str, name: &str) -> bool {
    let word = name.rsplit(' ').next().unwrap_or(name);
    text.contains(&format!(" {}", word.to_lowercase()))
}
