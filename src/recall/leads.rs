//! What is known from outside a corpus about which of its turns bear on a query.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// It mentions an entity that the query names, perhaps by an alias.
    NamesEntity,
    /// It mentions an entity that is related to one of those.
    RelatedEntity,
    /// It mentions an entity of the kind that the query asks for.
    AskedKind,
    /// A reference in the query points to it.
    Referent,
}

#[derive(Debug)]
pub struct Leads<S>(BTreeMap<S, u8>);

impl<S> Default for Leads<S> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<S: Copy + Ord> Leads<S> {
    pub fn add(&mut self, source: S, lead: Lead) {
        *self.0.entry(source).or_default() |= 1 << lead as u8;
    }

    pub(super) fn has(&self, source: S, lead: Lead) -> bool {
        self.0.get(&source).is_some_and(|leads| leads & 1 << lead as u8 != 0)
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = S> {
        self.0.keys().copied()
    }
}
