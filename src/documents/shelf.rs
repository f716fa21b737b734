//! Keeps the current version of each document, and an index for each collection.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{CollectionName, Document, DocumentKey};
use crate::{
    recall::{Analysed, Corpus, Origin, Query, Voice},
    session::Revision,
    text::{self, Term},
};

/// A synonym counts a little less than the word that was asked for.
const SYNONYM_WEIGHT: f32 = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Synonyms {
    pub collection: CollectionName,
    pub lists: Vec<Vec<String>>,
}

#[derive(Debug, Default)]
pub struct Collection {
    /// Its entries are facets. A span starts at the passage's number, and its length is the facet's.
    pub corpus: Corpus<Revision>,
    pub documents: BTreeMap<Revision, Arc<Document>>,
    /// Each phrase as its terms.
    pub synonyms: Vec<Vec<Vec<Term>>>,
    /// Passages of replaced documents, which the corpus still holds.
    retired: usize,
}

impl Collection {
    /// Lets the synonyms of its words answer a query too.
    pub fn widen(&self, query: &mut Query) {
        let asked = self.synonyms.iter().filter(|list| list.iter().any(|phrase| query.has_all(phrase))).collect_vec();
        asked.into_iter().for_each(|list| query.allow_any_of(&list.concat(), SYNONYM_WEIGHT));
    }
}

#[derive(Debug, Default)]
pub struct Shelf {
    pub collections: BTreeMap<Arc<str>, Collection>,
    by_key: HashMap<DocumentKey, (Revision, Arc<Document>)>,
}

impl Shelf {
    pub fn find(&self, key: DocumentKey) -> Option<&(Revision, Arc<Document>)> {
        self.by_key.get(&key)
    }

    /// Takes the place of any document with its id.
    pub fn put(&mut self, revision: Revision, document: &Arc<Document>) {
        let collection = self.collections.entry(document.label.collection.name.clone()).or_default();
        if let Some((replaced, _)) = self.by_key.insert(document.key(), (revision, document.clone())) {
            collection.documents.remove(&replaced);
            collection.retired += collection.corpus.retire(replaced);
        }
        collection.documents.insert(revision, document.clone());
        let thread = revision.0.to_string();
        let origin = Origin {
            source: revision,
            thread: Some(&thread),
            speaker: "",
            voice: Voice::Document,
            time: document.time(),
            importance: None,
        };
        for (_, section) in &(0..).zip(&document.passages).chunk_by(|(_, (section, _))| section) {
            let facets = section.flat_map(|(number, _)| {
                (number..).zip(document.facets(number)).map(move |(end, facet)| (number..end, facet))
            });
            let analysed = facets.map(|(span, facet)| (span, Analysed::words_of(&facet)));
            collection.corpus.add(origin, analysed.collect());
        }
    }

    pub fn set_synonyms(&mut self, Synonyms { collection, lists }: &Synonyms) {
        let lists = lists.iter().map(|list| list.iter().map(|phrase| text::terms(phrase)).collect());
        self.collections.entry(collection.name.clone()).or_default().synonyms = lists.collect();
    }

    /// Whether replaced documents have come to outweigh the current ones in some index.
    pub fn is_cluttered(&self) -> bool {
        self.collections.values().any(|collection| collection.retired * 2 > collection.corpus.len())
    }
}
