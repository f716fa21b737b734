//! Adds to the graph what a message says and what a caller puts, and takes it back.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Graph, Kind, Name, NameKey, READ_BYTES, Relation, Sighting, USER, key_of,
    reading::{self, Link, Party, Reading},
    relation_key,
};
use crate::{
    session::{Message, Revision, Role},
    text::{self, ShortDigest},
};

/// What a caller does to the graph. Part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    Entity { name: String, kind: Kind, role: Option<String> },
    Relation { from: String, label: String, to: String, time: Timestamp },
    Alias { alias: String, of: String },
}

impl Edit {
    /// The names in it, and the relation if it is one.
    pub fn keys(&self) -> Vec<ShortDigest> {
        match self {
            Self::Entity { name, .. } => vec![key_of(name)],
            Self::Relation { from, label, to, .. } => {
                vec![key_of(from), key_of(to), relation_key(key_of(from), label, key_of(to))]
            }
            Self::Alias { alias, of } => vec![key_of(alias), key_of(of)],
        }
    }
}

impl Reading {
    /// `text` is what is remembered of the message.
    pub fn of(message: &Message, text: &str) -> Self {
        let text = text::clip(text, READ_BYTES);
        if message.is(Role::Tool) {
            Self { mentions: reading::ids(text), ..Self::default() }
        } else {
            reading::read(text)
        }
    }
}

impl Graph {
    /// To be called before anything is learned.
    pub fn keep_out(&mut self, deleted: ShortDigest, until: Revision) {
        self.deleted.insert(deleted, until);
    }

    /// `text` is what is remembered of the message.
    pub fn learn(&mut self, message: &Message, text: &str, reading: Reading) {
        let (source, Reading { mentions, links, landmarks }) = (message.revision, reading);
        self.landmarks.extend(landmarks.into_iter().map(|landmark| (source, landmark)));
        let mut names = Vec::new();
        for mention in mentions {
            let name = self.see(source, &text[mention.bytes], mention.kind, mention.role.map(Cow::Borrowed));
            let alias = mention.alias.and_then(|alias| self.see(source, &text[alias], mention.kind, None));
            if let Some((alias, name)) = alias.zip(name) {
                self.join(source, alias, name);
            }
            names.push(name);
        }
        let speaker =
            Some(&*message.header.name).filter(|it| !it.is_empty()).or(message.is(Role::User).then_some(USER));
        for Link { from, label, to } in links {
            let [from, to] = [from, to].map(|party| match party {
                Party::Speaker => self.see(source, speaker?, Kind::Person, None),
                Party::Mention(at) => names[at],
            });
            if let Some((from, to)) = from.zip(to) {
                self.relate(Relation { from, label: label.into(), to, source, time: message.header.time });
            }
        }
    }

    pub fn edit(&mut self, source: Revision, edit: &Edit) {
        let mut both =
            |a: &str, b: &str| self.see(source, a, Kind::Other, None).zip(self.see(source, b, Kind::Other, None));
        match edit {
            Edit::Entity { name, kind, role } => _ = self.see(source, name, *kind, role.clone().map(Cow::Owned)),
            Edit::Relation { from, label, to, time } => {
                if let Some((from, to)) = both(from, to) {
                    self.relate(Relation { from, label: label.clone().into(), to, source, time: *time });
                }
            }
            Edit::Alias { alias, of } => {
                if let Some((alias, of)) = both(alias, of) {
                    self.join(source, alias, of);
                }
            }
        }
    }

    /// Forgets what was learned after `revision`.
    pub fn rewind(&mut self, revision: Revision) {
        self.landmarks.truncate(self.landmarks.partition_point(|(source, _)| *source <= revision));
        while let Some((_, alias)) = self.joins.pop_if(|(source, _)| *source > revision) {
            let of = self.names.get_mut(&alias).and_then(|name| name.same_as.take());
            if let Some(of) = of.and_then(|of| self.names.get_mut(&of)) {
                of.aliases.pop();
            }
        }
        while let Some(Relation { from, to, .. }) = self.relations.pop_if(|it| it.source > revision) {
            for end in [from, to] {
                if let Some(name) = self.names.get_mut(&end) {
                    name.relations.pop();
                }
            }
        }
        while let Some(Sighting { name: key, .. }) = self.sightings.pop_if(|it| it.source > revision) {
            let Some(name) = self.names.get_mut(&key) else { continue };
            name.sightings.pop();
            if name.sightings.is_empty() {
                if let Some(longer) = first_word(&name.spelling).and_then(|word| self.by_first_word.get_mut(&word)) {
                    longer.pop_if(|last| *last == key);
                }
                self.names.remove(&key);
            }
        }
    }

    /// Nothing if the name has been deleted since.
    fn see(
        &mut self,
        source: Revision,
        spelling: &str,
        kind: Kind,
        role: Option<Cow<'static, str>>,
    ) -> Option<NameKey> {
        let key = Some(key_of(spelling)).filter(|key| !self.is_deleted(*key, source))?;
        let is_new = !self.names.contains_key(&key);
        let name = self.names.entry(key).or_insert_with(|| Name { spelling: spelling.into(), ..Name::default() });
        name.sightings.push(self.sightings.len());
        self.sightings.push(Sighting { name: key, source, kind, role });
        if is_new
            && matches!(kind, Kind::Person | Kind::Organisation)
            && let Some(word) = first_word(spelling)
        {
            self.by_first_word.entry(word).or_default().push(key);
        }
        // "Halden" is short for "Halden Metals", as long as nothing else is called that.
        if is_new
            && kind != Kind::Place
            && let Some(&[longer]) = self.by_first_word.get(&key).map(Vec::as_slice)
        {
            self.join(source, key, longer);
        }
        Some(key)
    }

    fn join(&mut self, source: Revision, alias: NameKey, of: NameKey) {
        let (alias, of) = (self.root(alias), self.root(of));
        if alias != of
            && let [Some(short), Some(long)] = self.names.get_disjoint_mut([&alias, &of])
        {
            short.same_as = Some(of);
            long.aliases.push(alias);
            self.joins.push((source, alias));
        }
    }

    fn relate(&mut self, relation: Relation) {
        let is_wanted = relation.from != relation.to && !self.is_deleted(relation.key(), relation.source);
        if is_wanted && let [Some(from), Some(to)] = self.names.get_disjoint_mut([&relation.from, &relation.to]) {
            from.relations.push(self.relations.len());
            to.relations.push(self.relations.len());
            self.relations.push(relation);
        }
    }

    fn is_deleted(&self, key: ShortDigest, source: Revision) -> bool {
        self.deleted.get(&key).is_some_and(|&until| source < until)
    }
}

fn first_word(spelling: &str) -> Option<NameKey> {
    spelling.split_once(' ').map(|(first, _)| key_of(first))
}
