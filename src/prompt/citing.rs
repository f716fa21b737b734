//! Passages of documents in a note, and word that one which was shown has been replaced.

use itertools::Itertools;
use jiff::Timestamp;

use super::{
    Builder,
    epoch::Source,
    heading::Heading,
    listing::{Listing, Place, Quote},
    note::OnShow,
};
use crate::{
    documents::Collection,
    recall::Query,
    text::{Digest, Tokens},
};

const REPLACED: &str = "[this document has been replaced; its passages shown earlier may be out of date]";

/// What a request says of documents.
#[derive(Debug)]
pub struct Documents {
    pub collections: Vec<String>,
    pub passages: Vec<GivenPassage>,
    pub most: usize,
    pub least_relevance: f32,
}

/// A passage that the caller's own retriever found.
#[derive(Debug)]
pub struct GivenPassage {
    pub title: String,
    pub headings: Vec<String>,
    pub text: String,
    pub time: Timestamp,
    pub relevance: f32,
}

struct Contender<'a> {
    relevance: f32,
    title: &'a String,
    headings: &'a [String],
    text: &'a str,
    time: Timestamp,
    source: Source,
}

impl Builder<'_> {
    /// One of the best that is on show already keeps its place, and is not repeated.
    pub(super) fn add_documents(
        &self,
        listing: &mut Listing,
        query: &Query,
        collections: &[&Collection],
        on_show: &OnShow,
        reserve: Tokens,
    ) {
        let Documents { passages, most, least_relevance, .. } = &self.request.documents;
        let given = passages.iter().map(|GivenPassage { title, headings, text, time, relevance }| {
            let source = Source::Given(Digest::of([title, text]).short());
            Contender { relevance: *relevance, title, headings, text, time: *time, source }
        });
        let citations = self.memory.cite(query, collections, *most, |_| true);
        let relevant = citations.iter().take_while(|it| it.relevance >= *least_relevance);
        let found = relevant.filter(|it| it.ranked.matches()).map(|it| {
            let (headings, text) = it.document.passage(it.ranked.span.start);
            let (title, time) = (&it.document.label.title, it.document.time());
            Contender { relevance: it.relevance, title, headings, text, time, source: it.source() }
        });
        let contenders = given.filter(|it| it.relevance >= *least_relevance).chain(found);
        let best_first = contenders.sorted_by(|a, b| b.relevance.total_cmp(&a.relevance)).unique_by(|it| it.text);
        let mut places = *most;
        for Contender { title, headings, text, time, source, .. } in best_first {
            if places == 0 {
                break;
            }
            let path = [title].into_iter().chain(headings).filter(|name| !name.is_empty()).join(" > ");
            let position = if let Source::Document { passage, .. } = source { passage } else { 0 };
            let place = Place::Item { position, joint: "\n…\n" };
            let quote = Quote { heading: Heading::Documents, time, speaker: &path, text, source, place };
            places -= usize::from(on_show.quoted.contains(&source) || listing.add(&quote, reserve));
        }
    }

    pub(super) fn announce_replacements(&self, listing: &mut Listing, on_show: &OnShow) {
        let replaced = on_show.quoted.iter().filter_map(|&source| {
            let Source::Document { key, version, .. } = source else { return None };
            Some((
                self.memory.document(key).filter(|document| document.version != version)?,
                Source::Replaced { key, version },
            ))
        });
        let news = replaced.filter(|(_, source)| !on_show.quoted.contains(source)).unique_by(|&(_, source)| source);
        for (document, source) in news.sorted_by_key(|(document, _)| (&document.label.id, document.version)) {
            let (time, speaker) = (document.time(), &document.label.title);
            listing.add(
                &Quote { heading: Heading::Documents, time, speaker, text: REPLACED, source, place: Place::ALONE },
                Tokens::ZERO,
            );
        }
    }
}
