//! Reference documents, in named collections. A shelf holds the collections of one user, or those that a tenant shares.

mod shelf;
pub mod split;

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
pub use shelf::{Collection, Shelf, Synonyms};
pub use split::Format;

use crate::{
    recall::Span,
    session::Revision,
    text::{self, Digest},
};

const TITLE_BYTES: usize = 256;
const FACET_BYTES: usize = 260;
/// What a text takes in memory beyond itself, by estimate.
const STRING_BYTES: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CollectionName {
    pub name: Arc<str>,
    pub shared: bool,
}

/// Names a document through all its versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DocumentKey(text::ShortDigest);

impl CollectionName {
    pub fn key(&self, document_id: &str) -> DocumentKey {
        DocumentKey(Digest::of([&[self.shared.into()], self.name.as_bytes(), document_id.as_bytes()]).short())
    }
}

/// What a caller says of a document, apart from its content.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub collection: CollectionName,
    pub id: String,
    pub title: String,
    pub written: Option<Timestamp>,
    pub source: String,
    pub metadata: BTreeMap<String, String>,
}

/// Stored as it was split, so that a citation means the same passage in every release.
#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    pub label: Label,
    pub stored: Timestamp,
    pub digest: Digest,
    /// The record that brought this content, and the first since the document was last deleted.
    pub version: Revision,
    pub first_version: Revision,
    /// The heading path of each section.
    sections: Vec<Vec<String>>,
    /// Each with its section.
    passages: Vec<(usize, String)>,
}

impl Document {
    pub fn new(mut label: Label, content: &str, format: Format, stored: Timestamp) -> Self {
        let split = split::split(content, format);
        if label.title.is_empty() {
            label.title = text::clip(split.title.as_ref().unwrap_or(&label.id), TITLE_BYTES).into();
        }
        let (mut sections, mut passages) = (Vec::new(), Vec::new());
        for section in split.sections {
            passages.extend(section.passages.into_iter().map(|passage| (sections.len(), passage)));
            sections.push(section.headings);
        }
        let digest = Digest::of(passages.iter().map(|(_, text)| text).chain(sections.iter().flatten()));
        Self {
            label,
            stored,
            digest,
            version: Revision::default(),
            first_version: Revision::default(),
            sections,
            passages,
        }
    }

    /// The document as it is stored at `revision`, in place of `old`.
    pub fn succeeding(self, old: Option<&Self>, revision: Revision) -> Self {
        let version = old.filter(|old| old.digest == self.digest).map_or(revision, |old| old.version);
        Self { version, first_version: old.map_or(revision, |old| old.first_version), ..self }
    }

    pub fn key(&self) -> DocumentKey {
        self.label.collection.key(&self.label.id)
    }

    pub fn time(&self) -> Timestamp {
        self.label.written.unwrap_or(self.stored)
    }

    /// False only for a damaged record.
    pub fn is_whole(&self) -> bool {
        self.passages.iter().all(|(section, _)| *section < self.sections.len())
    }

    pub fn passage_count(&self) -> usize {
        self.passages.len()
    }

    pub fn bytes(&self) -> usize {
        let texts = self.passages.iter().map(|(_, text)| text).chain(self.sections.iter().flatten());
        texts.map(|text| text.len() + STRING_BYTES).sum()
    }

    /// The headings above a passage, and its text.
    pub fn passage(&self, number: u32) -> (&[String], &str) {
        let (section, text) = &self.passages[number as usize];
        (&self.sections[*section], text)
    }

    /// The texts that a passage is found by. A vector of a whole passage blurs what one sentence or a heading says, so
    /// those stand for it too. The nearest heading goes with each, for it often names what the text only calls "it".
    fn facets(&self, number: u32) -> Vec<String> {
        let (headings, text) = self.passage(number);
        let heading = headings.last().unwrap_or(&self.label.title);
        let whole = format!("{}\n{text}", [&self.label.title].into_iter().chain(headings).tail(2).format(": "));
        let section = |number: u32| self.passages[number as usize].0;
        let opens_section =
            !headings.is_empty() && number.checked_sub(1).is_none_or(|before| section(before) != section(number));
        let pieces =
            text::passages(text, FACET_BYTES).filter(|piece| (FACET_BYTES / 5..text.len()).contains(&piece.len()));
        let pieces = pieces.map(|piece| format!("{heading}\n{}", &text[piece]));
        [whole].into_iter().chain(opens_section.then(|| heading.clone())).chain(pieces).collect()
    }

    /// The text of the facet with this span.
    pub fn facet(&self, span: &Span) -> String {
        self.facets(span.start).swap_remove(span.len())
    }
}
