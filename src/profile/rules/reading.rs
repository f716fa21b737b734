//! Reads what the speaker states in one sentence.

mod value;

use std::{cmp::Reverse, ops::Range};

use jiff::civil::{Date, date};

use super::forms::{Form, Subject};
use super::grammar::{Cue, Grammar, Scan};
use super::own::{ends_in_quotation, is_longer, is_unreal};
use super::{Claim, Effect, Kind, MAX_CLAIM_CHARS};
use crate::text::{cues::facts::FAVOURED, dates};

/// A longer sentence is not read at all, which keeps the cost of a message linear.
const MAX_SENTENCE_CHARS: usize = 2 * MAX_CLAIM_CHARS;
/// A single value is checked more strictly than a free object.
const CONFIDENCE_OF_SETTING: f32 = 0.9;
const CONFIDENCE: f32 = 0.8;
/// Stands in for the day of speaking. No part of its week, month or year is over.
const NEW_YEAR_MONDAY: Date = date(2001, 1, 1);

/// A form, as found in a sentence.
struct Statement {
    form: &'static Form,
    start: usize,
    /// Between the opening and closing words.
    gap: Range<usize>,
    value: Range<usize>,
    /// The rest of the sentence is about someone else.
    stands_alone: bool,
}

/// In order.
pub fn statements(grammar: &Grammar, sentence: &str) -> Vec<Claim> {
    if is_longer(sentence, MAX_SENTENCE_CHARS) || !grammar.has_subject(sentence) {
        return Vec::new();
    }
    let scan = grammar.scan(sentence);
    let mut found = find(grammar, &scan);
    // "I dislike tea; I prefer coffee" is one preference.
    found.dedup_by(|next, first| {
        let (next, first) = (next.form, first.form);
        let is_alike = next.kind == first.kind && (next.attribute == first.attribute || next.kind == Kind::Preference);
        is_alike && next.effect == Effect::Adds && first.effect == Effect::Adds
    });
    let nexts = found.iter().skip(1).map(|next| Some(next.start)).chain([None]);
    let claims = found.iter().zip(nexts).map(|(it, next)| claim(&scan, it, quote(&scan, it, next, found.len() == 1)));
    claims.filter(|claim| !is_longer(&claim.text, MAX_CLAIM_CHARS)).collect()
}

/// Whether any clause that `part` of `sentence` touches is a question.
pub fn asks(grammar: &Grammar, sentence: &str, part: Range<usize>) -> bool {
    let scan = grammar.scan(sentence);
    scan.has(Cue::Question, part.start..scan.clause_end(part.end - 1).max(part.end))
}

fn find(grammar: &Grammar, scan: &Scan) -> Vec<Statement> {
    let mut found: Vec<Statement> = Vec::new();
    for (cue, words) in scan.within(0..scan.text.len()) {
        let last = found.last();
        if last.is_some_and(|last| words.start < last.gap.end.max(last.start + 1)) {
            continue;
        }
        let statement = match cue {
            Cue::Subject(Subject::IsMy) => value::is_name(&scan.text[..words.start])
                .then(|| read(grammar, scan, Subject::IsMy, 0..words.end))
                .flatten(),
            Cue::Subject(subject) if opens_clause(scan, words.start) => read(grammar, scan, subject, words),
            // "I am a nurse and live in Oslo".
            Cue::Joint if last.is_some_and(|last| goes_on(scan, last, words.start)) => {
                let start = scan.word_at(words.end);
                read(grammar, scan, Subject::I, start..start)
            }
            _ => None,
        };
        found.extend(statement.filter(|it| {
            let before = &scan.text[..it.start];
            !ends_in_quotation(before) && !is_unreal(before)
        }));
    }
    found
}

/// Whether the joint at `at` comes right after a statement that named no one but the speaker.
fn goes_on(scan: &Scan, last: &Statement, at: usize) -> bool {
    !matches!(last.form.attribute, "family" | "pet") && (last.value.end..=scan.clause_end(last.value.end)).contains(&at)
}

fn opens_clause(scan: &Scan, at: usize) -> bool {
    let before = scan.text[..at].trim_end_matches([' ', '*', '•']);
    let is_lead_in =
        |(cue, words): (Cue, Range<usize>)| matches!(cue, Cue::Break | Cue::LeadIn) && words.end == before.len();
    before.is_empty() || scan.within(0..at).any(is_lead_in)
}

/// The first form that fits after the subject, which stands at `words`.
fn read(grammar: &Grammar, scan: &Scan, subject: Subject, words: Range<usize>) -> Option<Statement> {
    let first_fitting = |from: usize| {
        let openings = scan.verb_places(from).flat_map(|at| openings(grammar, scan, at));
        let of_subject = openings.filter(|&(n, _)| grammar.forms[n].subjects.contains(&subject));
        let fitting = of_subject.filter_map(|(n, opening)| {
            let statement = fit(scan, n, &grammar.forms[n], words.start, &opening)?;
            Some((n, opening, Statement { stands_alone: subject == Subject::IsMy, ..statement }))
        });
        fitting.min_by_key(|(n, opening, _)| (*n, Reverse(opening.end)))
    };
    let dated_change = || {
        let is_change = |at: usize| scan.has(Cue::Change, at..at + 1);
        first_fitting(end_of_past_time(scan, words.end)?)
            .filter(|(_, opening, statement)| is_change(opening.start) || is_change(statement.gap.end))
    };
    first_fitting(words.end).or_else(dated_change).map(|(.., statement)| statement)
}

/// The forms that may open at `at`, by their index, each with its opening words.
fn openings(grammar: &Grammar, scan: &Scan, at: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let worded = scan.within(at..at + 1).filter_map(|(cue, opening)| match cue {
        Cue::Opening(n) => Some((n, opening)),
        _ => None,
    });
    worded.chain(grammar.without_opening.iter().map(move |&n| (n, at..at)))
}

/// The statement of form `n` that begins at `start`, unless its clause speaks against it.
fn fit(scan: &Scan, n: usize, form: &'static Form, start: usize, opening: &Range<usize>) -> Option<Statement> {
    let end = scan.clause_end(opening.end);
    let closing = closing(scan, n, form, opening.end..end)?;
    let is_passing = !matches!(form.kind, Kind::Task | Kind::Promise) && scan.has(Cue::Passing, start..end);
    let is_bygone = form.effect == Effect::Sets && scan.has(Cue::Bygone, 0..end);
    if is_passing || is_bygone || scan.has(Cue::Question, start..end) || scan.has(Cue::Unless(n), opening.end..end) {
        return None;
    }
    let value = value::locate(scan, form, opening, &closing, end)?;
    Some(Statement { form, start, gap: opening.end..closing.start, value, stands_alone: false })
}

/// The end of a time that stands between a subject, which ends at `at`, and a change that has happened: 我上周搬到成都了.
fn end_of_past_time(scan: &Scan, at: usize) -> Option<usize> {
    let clause_end = scan.clause_end(at);
    if !scan.has(Cue::Change, at..clause_end) {
        return None;
    }
    let clause = &scan.text[at..clause_end];
    let time = dates::mentions(clause).into_iter().next()?;
    let days = time.when.resolve(NEW_YEAR_MONDAY)?;
    let (is_over, is_ahead) = (days.last < NEW_YEAR_MONDAY, days.first > NEW_YEAR_MONDAY);
    // 就…了 says that it is about to happen.
    let is_told_as_done = clause.contains('了') && !clause.contains('就');
    let has_happened =
        if time.when.is_relative() { is_over || (is_told_as_done && !is_ahead) } else { is_told_as_done };
    let follows_subject = scan.verb_places(at).any(|place| place == at + time.bytes.start);
    (follows_subject && has_happened).then_some(at + time.bytes.end)
}

/// The closing words of form `n` in the `rest` of its clause, or an empty range if it needs none.
fn closing(scan: &Scan, n: usize, form: &Form, rest: Range<usize>) -> Option<Range<usize>> {
    if form.closing.is_empty() {
        return Some(rest.start..rest.start);
    }
    let start = scan.first(Cue::Closing(n), rest.start..rest.end.min(rest.start + form.gap + 1))?.start;
    Some(start..scan.end_of(Cue::Closing(n), start)?).filter(|closing| closing.end <= rest.end)
}

/// The whole sentence, or only the stating clauses if the rest asks, is of the moment or makes another claim.
fn quote<'a>(scan: &Scan<'a>, statement: &Statement, next: Option<usize>, is_alone: bool) -> &'a str {
    let (text, clause_end) = (scan.text, scan.clause_end(statement.value.end));
    let is_ask = |(cue, _): &(Cue, Range<usize>)| matches!(cue, Cue::Question | Cue::Request | Cue::Passing);
    let ask = scan.within(clause_end..text.len()).find(is_ask).map(|(_, ask)| ask.start);
    let asked_before = scan.has(Cue::Question, 0..statement.start);
    let end = if statement.stands_alone || is_longer(text, MAX_CLAIM_CHARS) {
        clause_end
    } else if let Some(ask) = ask {
        let ask = scan.first(Cue::Contrast, clause_end..ask).map_or(ask, |contrast| contrast.start);
        scan.all(Cue::Break, clause_end..ask + 1).last().map_or(clause_end, |last| last.start)
    } else if is_alone && !asked_before {
        return text;
    } else {
        text.len()
    };
    let end = next.map_or(end, |next| next.min(end)).max(statement.value.end);
    let mut quote = &text[statement.start..end];
    // What joined it to the next clause goes.
    while let Some(joint) = scan.within(statement.value.end..end).find_map(|(cue, words)| {
        let ends_quote = statement.start + quote.trim_end().len() == words.end;
        (matches!(cue, Cue::Break | Cue::Joint) && ends_quote).then_some(words.start)
    }) {
        quote = &text[statement.start..joint];
    }
    quote.trim_end()
}

fn claim(scan: &Scan, statement: &Statement, quote: &str) -> Claim {
    let form = statement.form;
    let attribute = match form.attribute {
        "favourite" => favourite(&scan.text[statement.gap.clone()]),
        attribute => Some(attribute.to_owned()),
    };
    let effect = if attribute.is_some() { form.effect } else { Effect::Adds };
    Claim {
        text: quote.to_owned(),
        kind: form.kind,
        subject: String::new(),
        attribute: attribute.unwrap_or_else(|| "likes".to_owned()),
        value: scan.text[statement.value.clone()].to_owned(),
        confidence: if effect == Effect::Sets { CONFIDENCE_OF_SETTING } else { CONFIDENCE },
        is_lasting: true,
        effect,
    }
}

/// The attribute for a favourite `thing`, if that has an English name.
fn favourite(thing: &str) -> Option<String> {
    let thing = thing.trim().to_lowercase();
    let known = FAVOURED.iter().find(|(_, names)| names.split('|').any(|name| name == thing));
    let name = known.map_or(thing.as_str(), |(name, _)| name);
    (name.is_ascii() && !name.is_empty()).then(|| format!("favourite {name}"))
}
