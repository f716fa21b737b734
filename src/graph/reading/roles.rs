//! What a text says that a name is: "my sister Ana", "Acme is our supplier", 同事陈晓.

use std::ops::Range;

use itertools::Itertools;

use super::{Mention, cue::Cue, cues::Cues};
use crate::{graph::Kind, text::cues::entities::OF_PEOPLE_OR_FIRMS};

#[derive(Clone, Copy, Debug)]
pub struct Stated {
    pub role: &'static str,
    pub kind: Kind,
    /// Whether it is "my" or "our".
    pub is_owned: bool,
    /// Where the noun starts, with its adjectives.
    pub start: usize,
}

pub fn stated(cues: &Cues, name: &Range<usize>) -> Option<Stated> {
    before(cues, name.start).or_else(|| after(cues, name.end))
}

/// "My sister Ana", "a dog named Rex", "our supplier is Acme".
pub fn before(cues: &Cues, name: usize) -> Option<Stated> {
    let name = cues.text[..name].trim_end_matches([' ', '"', '“', '《', '*', '.']).len();
    let title = cues.back(name, &[Cue::Title]);
    if title.is_none() && cues.text[name..].starts_with('.') {
        return None;
    }
    let name = title.unwrap_or(name);
    let naming = cues.back(name, &[Cue::Naming]).map(|at| cues.back(at, &[Cue::Copula]).unwrap_or(at));
    let naming = naming.map(|at| cues.text[..at].trim_end_matches([' ', ',', '，']).len());
    let copula = cues.back(name, &[Cue::Copula]);
    let comma = cues.text[..name].trim_end_matches(' ').strip_suffix(',').map(str::len);
    let ((role, kind), noun) = cues.before(naming.or(copula).or(comma).unwrap_or(name), Cue::role)?;
    let start = std::iter::successors(Some(noun), |&at| cues.back(at, &[Cue::Adjective])).take(3).last()?;
    let is_owned = cues.back(start, &[Cue::Owner]).is_some();
    // The "Father" of "Our Father" is part of a name itself.
    if is_owned && cues.text[noun..].starts_with(char::is_uppercase) && comma.is_some() {
        return None;
    }
    let introduces = kind == Kind::Organisation && comma.is_some() && cues.back(start, &[Cue::Article]).is_some();
    let is_loose = naming.is_none() && copula.or(comma).is_some() && !introduces;
    // Words such as "book" and "order" are verbs as well.
    let is_bare = naming.is_none() && kind != Kind::Person && !is_owned && cues.text[noun..name].is_ascii();
    let is_noun = !is_bare || cues.back(start, &[Cue::Article]).is_some() || role == "supplier";
    let can_name = kind != Kind::Id && (kind != Kind::Other || naming.is_some() || is_owned && !is_loose);
    (can_name && is_noun && (is_owned || !is_loose)).then_some(Stated { role, kind, is_owned, start })
}

/// "Ana, my sister", "Acme is a supplier".
fn after(cues: &Cues, name: usize) -> Option<Stated> {
    let name = cues.past(name, &['"', '”', '》', '*']);
    let copula = cues.on(name, &[Cue::Copula]);
    let at = copula.or_else(|| cues.text[name..].starts_with(',').then_some(name + 1))?;
    let owner = cues.on(at, &[Cue::Owner]);
    let start = owner.or_else(|| cues.on(at, &[Cue::Article]))?;
    let nouns = std::iter::successors(Some(start), |&at| cues.on(at, &[Cue::Adjective]));
    let ((role, kind), end) = nouns.take(3).filter_map(|at| cues.after(at, Cue::role)).last()?;
    let rest = &cues.text[end..];
    let is_whole = !rest.starts_with(['\'', '’', '的', '-']) && (copula.is_some() || !rest.starts_with(' '));
    (is_whole && kind != Kind::Id).then_some(Stated { role, kind, is_owned: owner.is_some(), start })
}

/// Gives each name its stated role, or else the only role noun of a sentence in which it is the only name.
pub fn assign(cues: &Cues, mentions: &mut [Mention]) {
    for index in 0..mentions.len() {
        let mention = &mentions[index];
        let stated = stated(cues, &mention.bytes).filter(|it| fits(it.role, it.kind, mention.kind));
        let role = stated.map(|it| it.role).or_else(|| only_role(cues, mentions, mention)).or(mention.role);
        mentions[index].role = role;
    }
}

fn fits(role: &str, of_role: Kind, of_name: Kind) -> bool {
    of_role == of_name || (OF_PEOPLE_OR_FIRMS.contains(&role) && matches!(of_name, Kind::Person | Kind::Organisation))
}

fn only_role(cues: &Cues, mentions: &[Mention], mention: &Mention) -> Option<&'static str> {
    // A square or a province is a landmark for the sentence's restaurant, not that restaurant.
    // A person is too often just spoken to.
    let is_landmark =
        mention.kind == Kind::Place && cues.before(mention.bytes.end, |cue| cue.ending().or(cue.known())).is_some();
    if mention.kind == Kind::Person || is_landmark || mention.role.is_some_and(|role| role != "company") {
        return None;
    }
    let sentence = cues.sentence(&mention.bytes);
    if mention.kind == Kind::Place && cues.within(sentence.clone()).any(|(cue, _)| cue == Cue::Near) {
        return None;
    }
    let nouns =
        cues.within(sentence.clone()).filter(|(_, noun)| !mentions.iter().any(|it| it.bytes.contains(&noun.start)));
    let (role, kind) = nouns.filter_map(|(cue, _)| cue.role()).dedup().exactly_one().ok()?;
    let rivals = mentions.iter().filter(|it| it.kind == mention.kind && sentence.contains(&it.bytes.start));
    let fits = if mention.kind == Kind::Other {
        let precedes_noun = kind == Kind::Other && cues.after(mention.bytes.end, Cue::role).is_some();
        let follows_copula = kind != Kind::Person && cues.back(mention.bytes.start, &[Cue::Copula]).is_some();
        role == "supplier" || precedes_noun || follows_copula
    } else {
        kind == mention.kind
    };
    (fits && rivals.count() == 1).then_some(role)
}
