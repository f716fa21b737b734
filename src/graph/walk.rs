//! Reads entities, and the ways between them.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{Graph, Kind, NameKey, Relation, Sighting, key_of};
use crate::session::{Revision, Transcript};

/// A graph as the sessions' heads now stand.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) graph: &'a Graph,
    pub(super) transcript: &'a Transcript,
}

#[derive(Debug)]
pub struct Entity<'a> {
    /// Of its name, and then of each alias.
    pub keys: Vec<NameKey>,
    pub name: &'a str,
    pub aliases: Vec<&'a str>,
    pub kind: Kind,
    pub roles: Vec<&'a str>,
    /// The messages that mention it, in the order stored.
    pub mentions: Vec<Revision>,
}

impl<'a> View<'a> {
    /// By its name or any alias.
    pub fn find(self, name: &str) -> Option<Entity<'a>> {
        self.entity(key_of(name))
    }

    /// In the order first mentioned.
    pub fn entities(self) -> impl Iterator<Item = Entity<'a>> {
        let roots = self.graph.sightings.iter().map(move |it| self.graph.root(it.name)).unique();
        roots.filter_map(move |root| self.entity(root))
    }

    /// The names of a relation's two ends.
    pub fn ends(self, relation: &Relation) -> [&'a str; 2] {
        [relation.from, relation.to]
            .map(|end| self.graph.names.get(&self.graph.root(end)).map_or("", |it| &it.spelling))
    }

    /// Every statement of a relation with this entity at one end, each with the other end, in the order stored.
    pub fn relations(self, entity: NameKey) -> Vec<(&'a Relation, NameKey)> {
        let (graph, root) = (self.graph, self.graph.root(entity));
        let all = graph
            .family(root)
            .into_iter()
            .flat_map(|(_, name)| &name.relations)
            .sorted()
            .map(|&at| &graph.relations[at]);
        let with_other_end = |it: &'a Relation| {
            Some((it, [it.from, it.to].into_iter().map(|end| graph.root(end)).find(|&end| end != root)?))
        };
        all.filter(|it| self.is_live(it.source)).filter_map(with_other_end).collect()
    }

    /// The entities within `depth` relations, nearest first and at most `most`, and the newest statement of each
    /// relation among them.
    pub fn neighbourhood(self, centre: NameKey, depth: usize, most: usize) -> (Vec<Entity<'a>>, Vec<&'a Relation>) {
        let reached = self.breadth_first(centre).take_while(|step| step.depth <= depth).take(most).collect_vec();
        let members: HashSet<_> = reached.iter().map(|step| step.entity).collect();
        let all = reached.iter().flat_map(|step| self.relations(step.entity).into_iter().rev());
        let among = all.filter(|(_, other)| members.contains(other)).map(|(relation, _)| relation);
        let distinct = among.unique_by(|it| (self.graph.root(it.from), &it.label, self.graph.root(it.to))).collect();
        (reached.iter().filter_map(|step| self.entity(step.entity)).collect(), distinct)
    }

    /// A shortest chain of relations, whatever their direction.
    pub fn path(self, from: NameKey, to: NameKey) -> Option<Vec<&'a Relation>> {
        let (to, mut came_by) = (self.graph.root(to), HashMap::default());
        self.breadth_first(from)
            .inspect(|step| came_by.extend(step.by.map(|by| (step.entity, by))))
            .find(|it| it.entity == to)?;
        let back = std::iter::successors(came_by.get(&to), |(_, earlier)| came_by.get(earlier));
        Some(back.map(|&(relation, _)| relation).collect_vec().into_iter().rev().collect())
    }

    fn breadth_first(self, start: NameKey) -> impl Iterator<Item = Step<'a>> {
        let start = self.graph.root(start);
        let (mut queue, mut seen) =
            (VecDeque::from([Step { entity: start, depth: 0, by: None }]), HashSet::from_iter([start]));
        std::iter::from_fn(move || {
            let step = queue.pop_front()?;
            let unseen = self.relations(step.entity).into_iter().rev().filter(|&(_, other)| seen.insert(other));
            queue.extend(unseen.map(|(by, entity)| Step {
                entity,
                depth: step.depth + 1,
                by: Some((by, step.entity)),
            }));
            Some(step)
        })
    }

    fn entity(self, name: NameKey) -> Option<Entity<'a>> {
        let mut family = self.graph.family(name);
        let live = |positions: &'a [usize]| {
            positions.iter().map(move |&at| &self.graph.sightings[at]).filter(move |it| self.is_live(it.source))
        };
        let keys = family.iter().map(|&(key, _)| key).collect();
        family.retain(|(_, name)| live(&name.sightings).next().is_some());
        let sightings =
            family.iter().flat_map(|(_, name)| live(&name.sightings)).sorted_by_key(|it| it.source).collect_vec();
        let (said, put): (Vec<&Sighting>, Vec<_>) =
            sightings.iter().partition(|it| self.transcript.get(it.source).is_some());
        // A caller's word outranks the commonest reading.
        let kinds =
            |sightings: &[&Sighting]| sightings.iter().map(|it| it.kind).filter(|&it| it != Kind::Other).collect_vec();
        let commonest = kinds(&said).into_iter().counts().into_iter().max_by_key(|&(kind, count)| (count, kind as u8));
        let mut spellings = family.into_iter().map(|(_, name)| name.spelling.as_str());
        Some(Entity {
            keys,
            name: spellings.next()?,
            aliases: spellings.collect(),
            kind: kinds(&put).pop().or(commonest.map(|(kind, _)| kind)).unwrap_or_default(),
            roles: sightings.iter().filter_map(|it| it.role.as_deref()).unique().collect(),
            mentions: said.iter().map(|it| it.source).dedup().collect(),
        })
    }

    pub(super) fn is_live(self, source: Revision) -> bool {
        !self.transcript.is_abandoned(source)
    }
}

struct Step<'a> {
    entity: NameKey,
    depth: usize,
    /// The relation that led here, and from which entity.
    by: Option<(&'a Relation, NameKey)>,
}
