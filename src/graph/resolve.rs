//! What "it", "that supplier" and "the second option" point to.

use foldhash::HashSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Kind, Landmark, READ_BYTES, Sighting, USER, View, key_of,
    reading::{self, Reference, Wanted},
};
use crate::{
    session::{Bodies, Message, Revision, Unreadable},
    text,
};

/// A pronoun reaches back this many messages. "That supplier" reaches as far as the graph is searched.
const PRONOUN_REACH: usize = 6;
const SEARCHED: usize = 4_000;
/// How many of the newest possible referents are compared by the words around them.
const RIVALS: usize = 8;
const REFERENT_BYTES: usize = 200;

/// Part of the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    /// The user's words.
    pub phrase: String,
    /// An entity's name, or else a list's item, a command or a sentence.
    pub text: String,
    pub is_entity: bool,
    /// Whether the phrase says no more than "it" or "she", and so can only point to something just mentioned.
    pub is_pronoun: bool,
    pub source: Revision,
}

/// Words of a message that a reference could mean.
struct Referent {
    source: Revision,
    text: String,
    is_entity: bool,
}

impl<'a> View<'a> {
    /// The references in `text`, which is the user's turn `asker`.
    pub fn resolve(self, text: &str, asker: &Message, bodies: &dyn Bodies) -> Result<Vec<Resolved>, Unreadable> {
        let mut resolved = Vec::new();
        for Reference { bytes, wanted } in reading::references(text) {
            let is_pronoun = matches!(wanted, Wanted::Any | Wanted::Kind(_));
            let rivals = match wanted {
                Wanted::Any | Wanted::Kind(_) => self.just_mentioned(&wanted, asker).into_iter().collect(),
                Wanted::Role(role, kind) => self.in_role(role, kind, asker, bodies)?,
                Wanted::Item(number) => self.in_landmarks(Landmark::List, asker, bodies, |text| item(text, number))?,
                Wanted::Code => {
                    self.in_landmarks(Landmark::Code, asker, bodies, |text| Some(&text[reading::code(text)?]))?
                }
            };
            if let Some(Referent { source, text: referent, is_entity }) = self.likeliest(rivals, text, bodies)? {
                resolved.push(Resolved { phrase: text[bytes].into(), text: referent, is_entity, is_pronoun, source });
            }
        }
        Ok(resolved)
    }

    /// Newest message first, and within a message in the order said.
    fn sightings_before(self, asker: &Message) -> impl Iterator<Item = &'a Sighting> + use<'a> {
        let all = &self.graph.sightings;
        let earlier = &all[..all.partition_point(|it| it.source < asker.revision)];
        let (user, speaker) = (key_of(USER), key_of(&asker.header.name));
        let newest_first = earlier.chunk_by(|a, b| a.source == b.source).rev().flatten().take(SEARCHED);
        newest_first.filter(move |it| self.is_live(it.source) && it.name != user && it.name != speaker)
    }

    /// In the thread's last messages or, at its start, in the last of any session.
    fn just_mentioned(self, wanted: &Wanted, asker: &Message) -> Option<Referent> {
        let mut recent = self.transcript.around(asker).0.iter().rev().take(PRONOUN_REACH).copied().collect_vec();
        if recent.is_empty() {
            let earlier =
                self.transcript.messages().iter().rev().map(|it| it.revision).filter(|&it| it < asker.revision);
            recent.extend(earlier.take(PRONOUN_REACH));
        }
        let within_reach = self.sightings_before(asker).take_while(|it| Some(&it.source) >= recent.last());
        within_reach.filter(|it| recent.contains(&it.source) && it.is(wanted)).find_map(|it| self.referent(it))
    }

    /// Entities that were said to have the role. Failing that, one of its kind that was just mentioned, or whatever a
    /// message that used the word was about.
    fn in_role(
        self,
        role: &'static str,
        kind: Kind,
        asker: &Message,
        bodies: &dyn Bodies,
    ) -> Result<Vec<Referent>, Unreadable> {
        let holders = self.sightings_before(asker).filter(|it| it.is(&Wanted::Role(role, kind)));
        let holders = holders
            .unique_by(|it| self.graph.root(it.name))
            .filter_map(|it| self.referent(it))
            .take(RIVALS)
            .collect_vec();
        if !holders.is_empty() {
            return Ok(holders);
        }
        let just_mentioned = (kind != Kind::Other).then(|| self.just_mentioned(&Wanted::Kind(kind), asker)).flatten();
        let refers_to_it = |sentence: &str| {
            reading::references(sentence).iter().any(|it| matches!(it.wanted, Wanted::Role(own, _) if own == role))
        };
        let spoken_of = self.in_landmarks(Landmark::Role(role), asker, bodies, |text| {
            text::sentences(text).find(|it| reading::roles(it).contains(&role) && !refers_to_it(it))
        })?;
        let named_there = |referent: Referent| {
            let reply = self.transcript.get(referent.source).and_then(|it| self.transcript.around(it).1.first());
            let there =
                self.sightings_before(asker).filter(|it| it.source == referent.source || Some(&it.source) == reply);
            there
                .filter(|it| kind != Kind::Other && it.kind == kind)
                .find_map(|it| self.referent(it))
                .unwrap_or(referent)
        };
        Ok(spoken_of.into_iter().map(named_there).chain(just_mentioned).collect())
    }

    /// What `pick` takes from each of the newest messages that have the landmark.
    fn in_landmarks(
        self,
        wanted: Landmark,
        asker: &Message,
        bodies: &dyn Bodies,
        pick: impl Fn(&str) -> Option<&str>,
    ) -> Result<Vec<Referent>, Unreadable> {
        let landmarks = self.graph.landmarks.iter().rev().take(SEARCHED);
        let sources =
            landmarks.filter(|&&(source, it)| it == wanted && source < asker.revision && self.is_live(source));
        let mut referents = Vec::new();
        for message in sources.filter_map(|&(source, _)| self.transcript.get(source)).take(RIVALS) {
            let body = bodies.recall(message)?;
            let words = pick(text::clip(&body.text, READ_BYTES)).map(|words| text::clip(words.trim(), REFERENT_BYTES));
            referents.extend(words.map(|words| Referent {
                source: message.revision,
                text: words.into(),
                is_entity: false,
            }));
        }
        Ok(referents)
    }

    /// The one whose message, with the message before it, shares the most words with the turn; of equals, the first.
    fn likeliest(
        self,
        mut rivals: Vec<Referent>,
        turn: &str,
        bodies: &dyn Bodies,
    ) -> Result<Option<Referent>, Unreadable> {
        if rivals.len() <= 1 {
            return Ok(rivals.pop());
        }
        let terms: HashSet<_> = text::terms(turn).into_iter().collect();
        let (mut best, mut most_shared) = (0, 0);
        for (at, rival) in rivals.iter().enumerate() {
            let mut around = HashSet::default();
            for message in self.transcript.ancestry(Some(rival.source)).take(2).filter(|it| it.body.inline.is_some()) {
                around.extend(text::terms(text::clip(&bodies.recall(message)?.text, READ_BYTES)));
            }
            let shared = terms.intersection(&around).count();
            if shared > most_shared {
                (best, most_shared) = (at, shared);
            }
        }
        Ok(Some(rivals.swap_remove(best)))
    }

    fn referent(self, sighting: &Sighting) -> Option<Referent> {
        let text = self.graph.names.get(&sighting.name)?.spelling.clone();
        Some(Referent { source: sighting.source, text, is_entity: true })
    }
}

/// Counts from 1, or back from -1.
fn item(text: &str, number: i8) -> Option<&str> {
    let items = reading::items(text);
    let at = usize::try_from(number - 1).ok().or_else(|| items.len().checked_sub(number.unsigned_abs().into()))?;
    Some(&text[items.get(at)?.clone()])
}
