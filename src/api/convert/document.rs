//! Collections, documents and passages.

use jiff::Timestamp;

use crate::{
    api::{
        field::{self, Invalid, NAME_BYTES},
        time,
    },
    documents::{CollectionName, Document, Format, Label},
    journal::UserKey,
    pb,
    prompt::{Documents, GivenPassage},
};

const MAX_DOCUMENTS: usize = 10_000;
const ID_BYTES: usize = 1_024;
const MAX_SYNONYM_LISTS: usize = 10_000;
const MAX_PHRASES: usize = 100;
const MAX_COLLECTIONS: usize = 100;
const MAX_GIVEN: usize = 1_000;
const DEFAULT_PASSAGES: u32 = 3;
const DEFAULT_RELEVANCE: f32 = 0.5;

/// The collection, and whose journal holds it.
pub fn collection(
    scope: Option<pb::Scope>,
    collection: Option<pb::Collection>,
) -> Result<(UserKey, CollectionName), Invalid> {
    let pb::Collection { name, shared } = collection.unwrap_or_default();
    let name = field::name("collection.name", name)?;
    let owner = if shared { super::tenant_scope(&scope)? } else { super::user(scope)? };
    Ok((owner, CollectionName { name: name.into(), shared }))
}

/// Splits the documents too, which takes a while.
pub fn documents(
    collection: &CollectionName,
    wire: Vec<pb::Document>,
    clock: Timestamp,
) -> Result<Vec<Document>, Invalid> {
    let mut ids = foldhash::HashSet::default();
    field::list("documents", wire, MAX_DOCUMENTS, |document| {
        let format =
            match document.format.try_into().map_err(|_| Invalid::new("format", "is not a known DocumentFormat"))? {
                pb::DocumentFormat::Unspecified | pb::DocumentFormat::Markdown => Format::Markdown,
                pb::DocumentFormat::Text => Format::Text,
                pb::DocumentFormat::Html => Format::Html,
            };
        let label = Label {
            collection: collection.clone(),
            id: field::at_most("id", field::required("id", document.id)?, ID_BYTES)?,
            title: field::at_most("title", document.title, NAME_BYTES)?,
            written: field::time("time", document.time)?,
            source: field::at_most("source", document.source, NAME_BYTES)?,
            metadata: field::metadata(document.metadata)?,
        };
        if !ids.insert(label.id.clone()) {
            return Err(Invalid::new("id", "is the id of an earlier document of this request"));
        }
        Ok(Document::new(label, &document.content, format, clock))
    })
}

pub fn synonyms(wire: Vec<pb::Synonyms>) -> Result<Vec<Vec<String>>, Invalid> {
    field::list("synonyms", wire, MAX_SYNONYM_LISTS, |pb::Synonyms { phrases }| {
        if phrases.len() < 2 {
            return Err(Invalid::new("phrases", "needs at least 2 items"));
        }
        field::list("phrases", phrases, MAX_PHRASES, |it| field::name("", it))
    })
}

/// Those that a request names, and those that the configuration does.
pub fn collection_names(named: Vec<String>, configured: &[String]) -> Result<Vec<String>, Invalid> {
    let named = field::list("collections", named, MAX_COLLECTIONS, |it| field::name("", it))?;
    Ok([&named, configured].concat())
}

/// Takes what a request says of documents out of it.
pub fn for_prompt(
    wire: &mut pb::BuildPromptRequest,
    configured: &[String],
    now: Timestamp,
) -> Result<Documents, Invalid> {
    let passage = |passage: pb::Passage| {
        Ok(GivenPassage {
            title: field::at_most("title", passage.title, NAME_BYTES)?,
            headings: passage.headings,
            text: field::required("text", passage.text)?,
            time: field::time("time", passage.time)?.unwrap_or(now),
            relevance: field::fraction("relevance", passage.relevance)?.unwrap_or(1.0),
        })
    };
    Ok(Documents {
        collections: collection_names(std::mem::take(&mut wire.collections), configured)?,
        passages: field::list("passages", std::mem::take(&mut wire.passages), MAX_GIVEN, passage)?,
        most: (wire.max_passages.unwrap_or(DEFAULT_PASSAGES) as usize).min(MAX_GIVEN),
        least_relevance: field::fraction("min_relevance", wire.min_relevance)?.unwrap_or(DEFAULT_RELEVANCE),
    })
}

impl From<&CollectionName> for pb::Collection {
    fn from(CollectionName { name, shared }: &CollectionName) -> Self {
        Self { name: name.to_string(), shared: *shared }
    }
}

impl From<&Document> for pb::Document {
    fn from(document: &Document) -> Self {
        let Label { id, title, source, metadata, .. } = &document.label;
        Self {
            id: id.clone(),
            title: title.clone(),
            time: Some(time::to_wire(document.time())),
            source: source.clone(),
            metadata: metadata.clone(),
            passage_count: document.passage_count() as u32,
            ..Self::default()
        }
    }
}
