//! The messages that the graph suggests for a query, though they may share no word with it.

use itertools::Itertools;

use super::{
    NameKey, Resolved, Sighting, USER, View, key_of,
    reading::{self, Wanted},
};
use crate::{
    recall::{Lead, Leads},
    session::Revision,
    text,
};

/// As much of a query as is searched for names, and the longest name in words or in characters.
const QUERY_BYTES: usize = 400;
const NAME_WORDS: usize = 4;
const NAME_CHARACTERS: usize = 8;
/// The newest mentions of one name.
const MENTIONS: usize = 40;
/// An entity with more relations is a speaker, and is related to everything.
const HUB_RELATIONS: usize = 24;
/// How far back the entities of a kind are looked for.
const SIGHTINGS: usize = 4_000;

impl View<'_> {
    pub fn leads(self, query: &str, resolved: &[Resolved]) -> Leads<Revision> {
        let mut leads = Leads::default();
        if self.graph.sightings.is_empty() && resolved.is_empty() {
            return leads;
        }
        let user = key_of(USER);
        let referents = resolved.iter().filter(|it| it.is_entity).map(|it| key_of(&it.text));
        for name in self.names_in(text::clip(query, QUERY_BYTES)).into_iter().chain(referents).unique() {
            let family = self.graph.family(name);
            if family.iter().map(|(_, it)| it.relations.len()).sum::<usize>() > HUB_RELATIONS {
                continue;
            }
            self.mentions(name).for_each(|source| leads.add(source, Lead::NamesEntity));
            for (relation, other) in self.relations(name) {
                leads.add(relation.source, Lead::RelatedEntity);
                if other != user && self.graph.names[&other].relations.len() <= HUB_RELATIONS {
                    self.mentions(other).for_each(|source| leads.add(source, Lead::RelatedEntity));
                }
            }
        }
        for wanted in reading::kinds_asked(query) {
            let recent = self.graph.sightings.iter().rev().take(SIGHTINGS);
            recent.filter(|it| it.is(&wanted)).for_each(|it| leads.add(it.source, Lead::AskedKind));
        }
        resolved.iter().for_each(|it| leads.add(it.source, Lead::Referent));
        leads
    }

    fn mentions(self, name: NameKey) -> impl Iterator<Item = Revision> {
        let newest =
            self.graph.family(name).into_iter().flat_map(|(_, name)| name.sightings.iter().rev().take(MENTIONS));
        newest.map(|&at| self.graph.sightings[at].source)
    }

    /// The known names in a text, in any letter case.
    fn names_in(self, query: &str) -> Vec<NameKey> {
        let is_inside = |c: char| c.is_alphanumeric() && !text::is_unspaced(c) || c == '-';
        let words = query.split(|c| !is_inside(c)).filter(|word| !word.is_empty()).collect_vec();
        let spaced = (1..=NAME_WORDS).flat_map(|length| words.windows(length)).map(|words| words.join(" "));
        let runs = query.split(|c| !text::is_unspaced(c)).map(|run| run.chars().collect_vec()).collect_vec();
        let unspaced = runs.iter().flat_map(|run| (2..=NAME_CHARACTERS).flat_map(|length| run.windows(length)));
        let spellings =
            spaced.filter(|it| !text::is_stop_word(&it.to_lowercase())).chain(unspaced.map(String::from_iter));
        spellings
            .map(|it| key_of(&it))
            .filter(|key| self.graph.names.contains_key(key) && *key != key_of(USER))
            .collect()
    }
}

impl Sighting {
    pub(super) fn is(&self, wanted: &Wanted) -> bool {
        match *wanted {
            Wanted::Any => self.kind != super::Kind::Person,
            Wanted::Kind(kind) => self.kind == kind,
            Wanted::Role(role, _) => self.role.as_deref() == Some(role),
            Wanted::Item(_) | Wanted::Code => false,
        }
    }
}
