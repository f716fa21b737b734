//! Names that the text marks out: labelled ids, quoted titles and aliases.

use std::ops::Range;

use super::{Mention, chinese::MAX_PERSON_CHARACTERS, cue::Cue, cues::Cues, roles};
use crate::{
    graph::Kind,
    text::{cues::entities::WORKS, is_stop_word, is_unspaced},
};

const MAX_NAME_BYTES: usize = 64;
/// The one kind of id that may have no digit.
const BOOKING_CODE_BYTES: usize = 6;
const QUOTES: [(char, char); 4] = [('《', '》'), ('“', '”'), ('「', '」'), ('"', '"')];

/// The ids that follow a label such as "order".
pub fn ids(cues: &Cues) -> impl Iterator<Item = Mention> {
    cues.all.iter().filter_map(|(cue, label)| {
        let (role, _) = cue.role().filter(|it| it.1 == Kind::Id)?;
        Some(Mention::new(id_after(cues, label.end)?, Kind::Id, Some(role)))
    })
}

fn id_after(cues: &Cues, label: usize) -> Option<Range<usize>> {
    const GAP: [char; 11] = [' ', '_', ':', '：', '"', '\'', '=', '*', '[', '`', '为'];
    let mark =
        cues.on(cues.past(label, &GAP), &[Cue::IdMark]).map(|end| end + usize::from(cues.text[end..].starts_with('.')));
    let at = mark.unwrap_or(label);
    let at = cues.past(cues.on(at, &[Cue::Copula]).unwrap_or(at), &GAP);
    let start = cues.past(at, &['#']);
    let id = cues.text[start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next()?;
    let id = id.trim_end_matches(['-', '_']);
    let rest = &cues.text[start + id.len()..];
    let digits = id.bytes().filter(u8::is_ascii_digit).count();
    let is_code = id.starts_with(|c: char| c.is_ascii_uppercase()) && !id.contains(char::is_lowercase);
    let is_date = id.split('-').map(str::len).take(2).eq([4, 2]);
    let is_amount = rest.starts_with(['元', '年', '件', '个'])
        || rest.strip_prefix(['.', ',', ':']).is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let counts_nothing =
        || rest.strip_prefix(' ').is_none_or(|it| it.split([' ', '\'', '’']).next().is_some_and(is_stop_word));
    // After "order number" little proof is needed. After "order" alone, a figure may be what is ordered.
    let is_id = if mark.is_some() {
        (digits > 0 && id.len() >= 3) || (is_code && id.len() == BOOKING_CODE_BYTES)
    } else {
        let is_bare_figure = digits >= 4 && !id.ends_with(char::is_lowercase) && counts_nothing();
        (is_code && digits > 0 && id.len() >= 5) || is_bare_figure || digits >= 7
    };
    (is_id && !is_date && !is_amount && id.len() <= MAX_NAME_BYTES).then_some(start..start + id.len())
}

/// What stands in 《》, and what stands in quotes and is either introduced as a name or written as a title.
pub fn titles(cues: &Cues) -> impl Iterator<Item = Mention> {
    let short = quotations(cues.text).filter(|(_, bytes)| (2..=MAX_NAME_BYTES).contains(&bytes.len()));
    short.filter_map(|(open, bytes)| {
        let kind = if open == '《' { Kind::Product } else { kind_of_quoted(cues, &bytes)? };
        Some(Mention::new(bytes, kind, None))
    })
}

/// The opening mark and the inside of each quotation that closes on its line.
fn quotations(text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut read = 0;
    text.char_indices().filter_map(move |(at, open)| {
        let &(_, close) = QUOTES.iter().find(|it| it.0 == open).filter(|_| at >= read)?;
        let start = at + open.len_utf8();
        let end = start + text[start..].find([close, '\n']).filter(|&it| text[start + it..].starts_with(close))?;
        read = end + close.len_utf8();
        Some((open, start..start + text[start..end].trim_end_matches([',', '.', ' ']).len()))
    })
}

/// Nothing if the quoted words are no name.
fn kind_of_quoted(cues: &Cues, bytes: &Range<usize>) -> Option<Kind> {
    let name = &cues.text[bytes.clone()];
    let is_titled = name.starts_with(char::is_uppercase)
        && name.split(' ').all(|word| !word.starts_with(char::is_lowercase) || is_stop_word(word));
    let is_chinese_name = |kind: Kind| {
        let is_short = kind != Kind::Person || name.chars().count() <= MAX_PERSON_CHARACTERS;
        name.starts_with(is_unspaced) && is_short && !name.contains(['，', '？', '！'])
    };
    let stated = roles::before(cues, bytes.start).map(|it| it.kind).filter(|&kind| is_titled || is_chinese_name(kind));
    stated.or_else(|| (is_titled && is_work(cues, bytes)).then_some(Kind::Product))
}

fn is_work(cues: &Cues, title: &Range<usize>) -> bool {
    let is_object = cues.verb_before(title.start).is_some_and(|((_, kind), _)| kind == Kind::Product);
    let has_author = cues.text[title.end..].trim_start_matches(['"', '”', '*']).starts_with(" by ");
    let is_noun_of_work = |cue| matches!(cue, Cue::Role(role, _) | Cue::Plural(role, _) if WORKS.contains(&role));
    let speaks_of_works = || cues.within(cues.sentence(title)).any(|(cue, _)| is_noun_of_work(cue));
    cues.text[title.clone()].starts_with("The ") || is_object || has_author || speaks_of_works()
}

/// Gives each name its alias, which is then no mention of its own.
pub fn fold_aliases(cues: &Cues, mentions: &mut Vec<Mention>) {
    let mut taken = 0;
    mentions.retain_mut(|mention| {
        let is_free = mention.bytes.start >= taken;
        if is_free {
            mention.alias = alias(cues, &mention.bytes);
            taken = mention.alias.as_ref().map_or(taken, |alias| alias.end);
        }
        is_free
    });
}

fn alias(cues: &Cues, name: &Range<usize>) -> Option<Range<usize>> {
    let at = cues.past(name.end, &[' ', ',', '，', '(', '（', '》', '”', '"']);
    let cue = cues.on(cues.on(at, &[Cue::Copula]).unwrap_or(at), &[Cue::Alias]);
    if cue.is_none() && !cues.text[name.end..at].contains(['(', '（']) {
        return None;
    }
    let start = cues.past(cue.unwrap_or(at), &[' ', '"', '“', '「']);
    let clause = cues.text[start..].split(|c: char| !c.is_alphanumeric() && !" &-".contains(c)).next()?;
    let words = clause.split(' ').take_while(|word| word.starts_with(char::is_uppercase));
    let length = if clause.starts_with(is_unspaced) {
        clause.len()
    } else {
        words.map(|word| word.len() + 1).sum::<usize>().checked_sub(1)?
    };
    let (alias, full) = (&clause[..length], &cues.text[name.clone()]);
    // Brackets hold all sorts of things, so there it must be drawn from the name.
    let mut letters = full.chars();
    let shortens = alias.len() < full.len() && alias.chars().all(|c| letters.any(|it| it == c));
    let is_alias = cue.is_some() || shortens && cues.text[start + length..].starts_with([')', '）', '"', '”']);
    (is_alias && (2..=MAX_NAME_BYTES / 2).contains(&length)).then_some(start..start + length)
}
