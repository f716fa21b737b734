//! Chinese names: people by their surnames, the rest by their endings.

use std::ops::Range;

use super::{Mention, cue::Cue, cues::Cues, roles};
use crate::{
    graph::Kind,
    text::{cues::entities::*, is_unspaced},
};

/// In characters, before the ending.
const MAX_STEM: usize = 10;
const MAX_WEAK_STEM: usize = 4;
/// Of a person, and of anything else that is said to be called so.
pub const MAX_PERSON_CHARACTERS: usize = 3;
const MAX_NAMED_CHARACTERS: usize = 6;

/// Adds them to `found`, in no order.
pub fn names(cues: &Cues, found: &mut Vec<Mention>) {
    for (cue, bytes) in cues.all.iter().filter(|(_, bytes)| !cues.text.as_bytes()[bytes.start].is_ascii()) {
        found.extend(match *cue {
            Cue::Known(kind, role) => stands_alone(cues, bytes).then(|| Mention::new(bytes.clone(), kind, role)),
            Cue::Suggestion => suggested(cues, bytes.end),
            Cue::Noun(Kind::Place) if cues.text[bytes.end..].starts_with([')', '）']) => chain(cues, bytes.start),
            Cue::TitleAfter => titled(cues, bytes),
            Cue::Role(_, Kind::Person) | Cue::Naming => full_name(cues, bytes.end, SURNAMES),
            Cue::Copula if roles::before(cues, bytes.end).is_some() => full_name(cues, bytes.end, SURNAMES),
            Cue::Lead => full_name(cues, bytes.end, PLAIN_SURNAMES),
            Cue::Adjective => familiar(cues, bytes.start),
            Cue::WeakEnding(kind) => weakly_ended(cues, bytes, kind),
            _ => cue.ending().and_then(|(kind, role)| Some(Mention::new(stem(cues, bytes)?..bytes.end, kind, role))),
        });
        if *cue == Cue::Naming {
            found.extend(named(cues, bytes.end));
        }
    }
    found.extend(cues.text.match_indices('小').filter_map(|(at, _)| familiar(cues, at)));
    let clauses = cues.text.match_indices(['，', '。', '！', '？']).map(|(at, mark)| at + mark.len());
    found.extend(clauses.chain([0]).filter_map(|at| full_name(cues, at, PLAIN_SURNAMES)));
    found.retain(|name| !is_in_branch(cues.text, &name.bytes));
}

fn is_hard_edge(c: char) -> bool {
    !c.is_alphanumeric() || HARD_EDGES_ZH.contains(c)
}

fn is_edge(c: char) -> bool {
    !is_unspaced(c) || EDGES_ZH.contains(c)
}

/// Whether a well-known name is not the start of a word or of a longer name.
fn stands_alone(cues: &Cues, name: &Range<usize>) -> bool {
    !cues.text[name.end..].starts_with(|c| PLACE_COMPOUNDS_ZH.contains(c))
        && cues.after(name.end, Cue::ending).is_none()
}

/// Whether the name only tells which branch is meant, as in (北京西站店).
fn is_in_branch(text: &str, name: &Range<usize>) -> bool {
    let rest = text[name.end..].trim_start_matches(char::is_alphanumeric);
    rest.starts_with([')', '）'])
        && text[..text.len() - rest.len()].ends_with('店')
        && text[..name.start].trim_end_matches(char::is_alphanumeric).ends_with(['(', '（'])
}

/// The 听涛居 of 推荐您去听涛居。
fn suggested(cues: &Cues, start: usize) -> Option<Mention> {
    let name = cues.text[start..].split(|c| !is_unspaced(c)).next()?;
    let name = &name[..PURPOSES_ZH.iter().filter_map(|it| name.find(it)).min().unwrap_or(name.len())];
    let bytes = start..start + name.len();
    let has_ending = cues.before(bytes.end, Cue::ending).is_some();
    let is_name = (3..=MAX_STEM).contains(&name.chars().count()) && !name.contains(is_edge);
    (is_name && !has_ending && !is_generic(cues, bytes.clone())).then(|| Mention::new(bytes, Kind::Place, None))
}

/// The 听涛居 of 听涛居(西单店), given where that 店 is.
fn chain(cues: &Cues, shop: usize) -> Option<Mention> {
    let end = cues.text[..shop].trim_end_matches(char::is_alphanumeric).strip_suffix(['(', '（'])?.len();
    let start = left_edge(cues, end, is_hard_edge);
    let is_whole = !cues.text[..start].trim_end().ends_with(char::is_alphanumeric) || is_introduced(cues, start);
    let role = cues.before(end, Cue::ending).and_then(|((_, role), _)| role);
    (is_whole && cues.text[start..end].chars().count() >= 2).then(|| Mention::new(start..end, Kind::Place, role))
}

/// A surname at `start`, and one or two characters that are usual in given names.
fn full_name(cues: &Cues, start: usize, surnames: &str) -> Option<Mention> {
    let mut characters = cues.text[start..].chars();
    let surname = characters.next().filter(|&c| is_unspaced(c) && surnames.contains(c))?;
    let mut given: String = characters.take(2).take_while(|&c| GIVEN_CHARACTERS.contains(c)).collect();
    // In 张伟明天来, the 明 belongs to the next word.
    let second = given.char_indices().nth(1).map(|(at, _)| start + surname.len_utf8() + at);
    if second.is_some_and(|at| cues.on(at, &[Cue::Generic]).is_some()) {
        given.pop();
    }
    let end = start + surname.len_utf8() + given.len();
    // One character may be half of a longer name or word, unless something else clearly starts after it.
    let is_whole = given.chars().count() == 2
        || cues.text[end..].chars().next().is_none_or(is_edge)
        || cues.after(end, Some).is_some();
    let is_word = cues.on(start, &[Cue::Generic]).is_some() || cues.after(start, Cue::known).is_some();
    (!given.is_empty() && is_whole && !is_word).then(|| Mention::new(start..end, Kind::Person, None))
}

/// 王经理, or 王建国先生 without the title.
fn titled(cues: &Cues, title: &Range<usize>) -> Option<Mention> {
    let role = cues.at(title.clone()).find_map(Cue::role).map(|it| it.0);
    let mut starts = cues.text[..title.start].char_indices().rev();
    let (start, surname) = starts.next()?;
    let mut full = starts.take(2).filter_map(|(at, _)| full_name(cues, at, SURNAMES));
    if let Some(name) = full.find(|name| name.bytes.end == title.start) {
        return Some(Mention { role, ..name });
    }
    let is_short = cues.text[title.clone()].chars().count() == 1;
    let stands_apart = cues.text[..start].chars().next_back().is_none_or(is_edge);
    let goes_on = is_short && cues.text[title.end..].starts_with(|c| TITLE_COMPOUNDS_ZH.contains(c));
    let is_surname = PLAIN_SURNAMES.contains(surname)
        || stands_apart && SURNAMES.contains(surname) && !DOUBTFUL_SURNAMES.contains(surname);
    (is_surname && !goes_on).then(|| Mention::new(start..title.end, Kind::Person, role))
}

/// 老张, 小李.
fn familiar(cues: &Cues, start: usize) -> Option<Mention> {
    let rest = cues.text[start..].strip_prefix(['老', '小'])?.strip_prefix(|c| PLAIN_SURNAMES.contains(c))?;
    let is_word = rest.starts_with(|c| FAMILIAR_COMPOUNDS_ZH.contains(c));
    (!is_word).then(|| Mention::new(start..cues.text.len() - rest.len(), Kind::Person, None))
}

/// The short name that closes a clause such as 我的猫叫团子.
fn named(cues: &Cues, start: usize) -> Option<Mention> {
    let is_speaker = || cues.back(cues.back(start, &[Cue::Naming])?, &[Cue::Speaker]).map(|_| Kind::Person);
    let kind = roles::before(cues, start).map(|it| it.kind).or_else(is_speaker)?;
    let name = cues.text[start..].split(|c| !is_unspaced(c)).next()?;
    let longest = if kind == Kind::Person { MAX_PERSON_CHARACTERS } else { MAX_NAMED_CHARACTERS };
    let is_name = (2..=longest).contains(&name.chars().count()) && !name.contains(is_edge);
    (is_name && !name.contains(|c| NOT_NAMED_ZH.contains(c)))
        .then(|| Mention::new(start..start + name.len(), kind, None))
}

/// Where the words before `end` start that could be a name, going back no further than a cue that introduces one.
fn left_edge(cues: &Cues, end: usize, is_edge: fn(char) -> bool) -> usize {
    let mut start = end;
    for (at, c) in cues.text[..end].char_indices().rev().take(MAX_STEM + 4) {
        let is_inside = WORDS_WITH_EDGES_ZH.iter().any(|word| cues.text[..start].ends_with(word));
        if !is_inside && (is_edge(c) || start < end && is_introduced(cues, start)) {
            break;
        }
        start = at;
    }
    start
}

fn is_introduced(cues: &Cues, at: usize) -> bool {
    let introduces = |cue| matches!(cue, Cue::Lead | Cue::Naming | Cue::Verb(..) | Cue::Role("supplier" | "client", _));
    cues.follows(at, introduces)
}

fn is_generic(cues: &Cues, stem: Range<usize>) -> bool {
    cues.within(stem).any(|(cue, _)| cue == Cue::Generic)
}

/// Where the name starts that has this ending.
fn stem(cues: &Cues, ending: &Range<usize>) -> Option<usize> {
    let start = left_edge(cues, ending.start, is_edge);
    let known = cues
        .within(left_edge(cues, ending.start, is_hard_edge)..ending.start)
        .find(|(cue, _)| cue.known().is_some())
        .map(|it| it.1);
    // A trade may close the stem of a firm's name, as in 星河科技公司.
    let trade = cues.back(ending.start, &[Cue::WeakEnding(Kind::Organisation)]).filter(|&at| at >= start);
    let end = trade.unwrap_or(ending.start);
    if let Some(known) = known {
        let is_plain = known.end == ending.start && !SOLE_ENDINGS_ZH.contains(&&cues.text[ending.clone()]);
        let ends_generic =
            cues.back(ending.start, &[Cue::Generic]).is_some_and(|at| at <= known.end + 3 || trade.is_none());
        return (!is_plain && !ends_generic).then_some(known.start);
    }
    let is_topic =
        !cues.text[..start].ends_with(is_unspaced) && cues.text[ending.end..].starts_with(['的', '(', '（', '是']);
    let is_name = (2..=MAX_STEM).contains(&cues.text[start..end].chars().count()) && !is_generic(cues, start..end);
    let is_whole = !cues.text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
    (is_name && is_whole && (is_topic || is_introduced(cues, start))).then_some(start)
}

/// 住在海淀区, 供应商宏达科技, or the 朝阳区 of 北京市朝阳区.
fn weakly_ended(cues: &Cues, ending: &Range<usize>, kind: Kind) -> Option<Mention> {
    let edge = left_edge(cues, ending.start, is_edge);
    let known = cues.within(edge..ending.start).filter(|(cue, _)| cue.known().is_some()).last();
    let is_district = known.is_some() && matches!(&cues.text[ending.clone()], "区" | "县");
    let start = known.map_or(edge, |(_, it)| cues.past(it.end, &['市', '省']).min(ending.start));
    let length = cues.text[start..ending.start].chars().count();
    // 宏达科技那边
    let is_pointed_at = kind == Kind::Organisation && cues.on(ending.end, &[Cue::Pronoun(Kind::Place)]).is_some();
    let is_object = || cues.verb_before(start).is_some_and(|((_, object), _)| object == kind);
    let has_role = || {
        let stated = roles::stated(cues, &(start..ending.end));
        stated.is_some_and(|it| it.is_owned || (matches!(it.role, "supplier" | "client") && length == 2))
    };
    let is_workplace =
        || cues.back(start, &[Cue::Lead]).is_some() && cues.on(ending.end, &[Cue::VerbAfter("works_at")]).is_some();
    let is_expected = || ((is_district || is_pointed_at) && length == 2) || is_object() || has_role() || is_workplace();
    let is_name = (2..=MAX_WEAK_STEM).contains(&length)
        && !is_generic(cues, start..ending.start)
        && cues.back(ending.end, &[Cue::Generic]).is_none_or(|at| at == ending.start);
    (is_name && is_expected()).then(|| Mention::new(start..ending.end, kind, None))
}
