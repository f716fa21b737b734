//! The relations that a text states outright between its names and its speaker.

use super::{Link, Mention, Party, cue::Cue, cues::Cues, roles};
use crate::{
    graph::Kind,
    text::{
        cues::entities::{LIST_JOINTS, RELATIONS},
        is_unspaced,
    },
};

const MAX_FILLERS: usize = 4;

pub fn find(cues: &Cues, mentions: &[Mention]) -> Vec<Link> {
    let mut links = Vec::new();
    let mut last_verb: Option<(Party, &str)> = None;
    for (index, mention) in mentions.iter().enumerate() {
        let in_same_sentence = |_: &Party| cues.sentence(&mention.bytes).contains(&mentions[index - 1].bytes.start);
        let last_subject = last_verb.map(|it| it.0).filter(in_same_sentence);
        let listed = || last_verb.filter(|_| continues_list(cues, &mentions[index - 1], mention));
        last_verb =
            by_verb(cues, mentions, mention, last_subject).or_else(listed).filter(|it| takes(it.1, mention.kind));
        let to = Party::Mention(index);
        for (from, label) in by_role(cues, mentions, mention).into_iter().chain(last_verb) {
            if from != to && is_asserted(cues, mention) {
                links.push(Link { from, label, to });
            }
        }
    }
    links
}

/// Whether the sentence of a name neither asks, quotes, doubts nor denies.
fn is_asserted(cues: &Cues, mention: &Mention) -> bool {
    let sentence = cues.sentence(&mention.bytes);
    let before = cues.text[sentence.start..mention.bytes.start].trim_end_matches(['"', '“']);
    let is_quoted = before.matches(['"', '“', '”']).count() % 2 == 1;
    let denies = |(cue, bytes): (Cue, std::ops::Range<usize>)| {
        cue == Cue::Doubt || cue == Cue::Denial && bytes.end <= mention.bytes.start
    };
    !is_quoted && !cues.text[sentence.clone()].ends_with(['?', '？']) && !cues.within(sentence).any(denies)
}

/// Whether a relation with this label can lead to such an entity.
fn takes(label: &str, object: Kind) -> bool {
    match label {
        "lives_in" | "located_in" => object == Kind::Place,
        "visited" | "works_at" | "studied_at" | "part_of" => matches!(object, Kind::Place | Kind::Organisation),
        "bought" | "owns" | "read" | "watched" => object == Kind::Product,
        _ => object != Kind::Id,
    }
}

/// As Rome does in "I visited Paris and Rome."
fn continues_list(cues: &Cues, last: &Mention, next: &Mention) -> bool {
    let gap = cues.text[last.bytes.end..next.bytes.start].trim_matches([' ', '"', '《', '》']);
    let opens_clause =
        cues.after(next.bytes.end, |cue| matches!(cue, Cue::Verb(..) | Cue::Filler).then_some(())).is_some();
    last.kind == next.kind && LIST_JOINTS.contains(&gap) && !opens_clause
}

/// The name that ends at `at`, give or take a comma or a closing mark.
fn mention_before(cues: &Cues, mentions: &[Mention], at: usize) -> Option<Party> {
    let end = cues.text[..at].trim_end_matches([' ', '》', '"', '”']).len();
    let end = if cues.text[at..].starts_with("wh") { cues.text[..end].trim_end_matches(',').len() } else { end };
    mentions.iter().position(|it| it.bytes.end == end).map(Party::Mention)
}

/// "My sister Ana", "Ana's brother Tom".
fn by_role(cues: &Cues, mentions: &[Mention], mention: &Mention) -> Option<(Party, &'static str)> {
    let stated = roles::stated(cues, &mention.bytes).filter(|it| Some(it.role) == mention.role)?;
    if stated.kind != Kind::Person && !RELATIONS.contains(&stated.role) {
        return None;
    }
    if stated.is_owned {
        return Some((Party::Speaker, stated.role));
    }
    let lead = cues.text[..stated.start].trim_end();
    let owner = ["'s", "’s", "的"].iter().find_map(|mark| lead.strip_suffix(mark))?;
    Some((mention_before(cues, mentions, owner.len())?, stated.role))
}

/// `last_subject` also serves a second verb, as in "I work at Acme and live in Oslo."
fn by_verb(
    cues: &Cues,
    mentions: &[Mention],
    object: &Mention,
    last_subject: Option<Party>,
) -> Option<(Party, &'static str)> {
    let around = || {
        let verb = |cue| if let Cue::VerbAfter(label) = cue { Some(label) } else { None };
        let (label, _) = cues.after(object.bytes.end, verb)?;
        // One works in a city, not for it.
        let lead = cues.text[..object.bytes.start]
            .strip_suffix('在')
            .filter(|_| label == "lives_in" || object.kind == Kind::Organisation)?;
        Some((label, lead.len()))
    };
    let (label, verb) = cues.verb_before(object.bytes.start).map(|((label, _), at)| (label, at)).or_else(around)?;
    // In "I love Ana's cooking" the name is not the object.
    let rest = &cues.text[object.bytes.end..];
    if rest.starts_with(['\'', '’'])
        || label == "likes" && rest.starts_with(is_unspaced)
        || rest.starts_with('的') && !matches!(label, "lives_in" | "located_in" | "visited")
    {
        return None;
    }
    let subject = subject(cues, mentions, object, verb, last_subject)?;
    let is_agent = match subject {
        Party::Speaker => true,
        Party::Mention(index) => mentions[index].kind == Kind::Person,
    };
    let fits = match label {
        "located_in" => subject != Party::Speaker && !is_agent,
        "part_of" | "supplies" | "owns" => true,
        // After a name, "like" mostly compares.
        "likes" if cues.text[verb..].starts_with("like ") => subject == Party::Speaker,
        _ => is_agent,
    };
    fits.then_some((subject, label))
}

/// Who does what the verb that starts at `verb` says.
fn subject(cues: &Cues, mentions: &[Mention], object: &Mention, verb: usize, last: Option<Party>) -> Option<Party> {
    let starts = std::iter::successors(Some(verb), |&at| cues.back(at, &[Cue::Filler]));
    starts.take(MAX_FILLERS + 1).find_map(|at| {
        let lead = &cues.text[..at];
        if lead.ends_with(" and ") || lead.ends_with('，') {
            let introduces_self = || cues.text[cues.sentence(&object.bytes)].starts_with("我叫");
            return last.or_else(|| introduces_self().then_some(Party::Speaker));
        }
        // Chinese leaves out the "I" of 昨天去了杭州.
        let is_implied = lead.is_empty() && at < verb && cues.text.starts_with(is_unspaced);
        let is_speaker = is_implied || cues.back(at, &[Cue::Speaker]).is_some();
        if is_speaker { Some(Party::Speaker) } else { mention_before(cues, mentions, at) }
    })
}
