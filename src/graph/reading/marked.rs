//! Names that the text marks out: labelled ids, quoted titles and aliases.

use std::ops::Range;

use super::{
    Mention,
    cues::{Cue, Cues},
    roles,
};
use crate::{
    graph::Kind,
    text::{is_stop_word, is_unspaced},
};

const MAX_NAME_BYTES: usize = 64;
const QUOTES: [(char, char); 4] = [('《', '》'), ('“', '”'), ('「', '」'), ('"', '"')];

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
    let is_id = match mark {
        Some(_) => digits > 0 && id.len() >= 3 || is_code && id.len() == 6,
        None => {
            is_code && digits > 0 && id.len() >= 5
                || digits >= 4 && !id.ends_with(char::is_lowercase) && counts_nothing()
                || digits >= 7
        }
    };
    (is_id && !is_date && !is_amount && id.len() <= MAX_NAME_BYTES).then_some(start..start + id.len())
}

/// What stands in 《》, and what stands in quotes and is either introduced as a name or written as a title.
pub fn titles(cues: &Cues) -> impl Iterator<Item = Mention> {
    let mut at = 0;
    let quoted = std::iter::from_fn(move || {
        loop {
            let pair = |(step, c)| QUOTES.iter().find(|it| it.0 == c).map(|&it| (step, it));
            let (step, (open, close)) = cues.text[at..].char_indices().find_map(pair)?;
            let start = at + step + open.len_utf8();
            at = start;
            if let Some(length) =
                cues.text[start..].find([close, '\n']).filter(|&it| cues.text[start + it..].starts_with(close))
            {
                at += length + close.len_utf8();
                return Some((
                    open,
                    start..start + cues.text[start..start + length].trim_end_matches([',', '.', ' ']).len(),
                ));
            }
        }
    });
    quoted.filter(|(_, bytes)| (2..=MAX_NAME_BYTES).contains(&bytes.len())).filter_map(|(open, bytes)| {
        let name = &cues.text[bytes.clone()];
        let is_titled = name.starts_with(char::is_uppercase)
            && name.split(' ').all(|word| !word.starts_with(char::is_lowercase) || is_stop_word(word));
        let stated = roles::before(cues, bytes.start).filter(|it| {
            is_titled || name.starts_with(is_unspaced) && (it.kind != Kind::Person || name.chars().count() <= 3) && !name.contains(['，', '？', '！'])
        });
        let is_work = || {
            let is_object = cues.verb_before(bytes.start).is_some_and(|((_, kind), _)| kind == Kind::Product);
            let has_author = cues.text[bytes.end..].trim_start_matches(['"', '”', '*']).starts_with(" by ");
            let speaks_of_works = || cues.within(cues.sentence(&bytes)).any(|(cue, _)| matches!(cue, Cue::Role(role, _) | Cue::Plural(role, _) if matches!(role, "book" | "film" | "show" | "song" | "album" | "podcast" | "game")));
            is_titled && (name.starts_with("The ") || is_object || has_author || speaks_of_works())
        };
        let kind = if open == '《' { Kind::Product } else { stated.map(|it| it.kind).or_else(|| is_work().then_some(Kind::Product))? };
        Some(Mention::new(bytes, kind, None))
    })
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
