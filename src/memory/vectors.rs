//! A user's vectors. They are a cache beside the journal: each records its model, and another model's are replaced.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Error, User};
use crate::{
    journal::StoredVector,
    models::Model,
    prompt::Reader,
    recall::{Corpus, Span, vectors::Vector},
    session::Revision,
};

#[derive(Clone, Debug)]
pub(super) enum CorpusName {
    Said,
    Collection(Arc<str>),
}

impl User {
    /// Those that are embedded. Tool output is searched by its words alone.
    pub(super) fn corpora(&self) -> impl Iterator<Item = (CorpusName, &Corpus<Revision>)> {
        let collections =
            self.library.shelf.collections.iter().map(|(name, it)| (CorpusName::Collection(name.clone()), &it.corpus));
        [(CorpusName::Said, &self.library.said)].into_iter().chain(collections)
    }

    pub(super) fn corpus(&mut self, name: &CorpusName) -> Option<&mut Corpus<Revision>> {
        match name {
            CorpusName::Said => Some(&mut self.library.said),
            CorpusName::Collection(name) => self.library.shelf.collections.get_mut(name).map(|it| &mut it.corpus),
        }
    }

    /// Loads what the model made earlier of the records that follow `after`.
    pub(super) fn load_vectors(&mut self, after: Revision) -> Result<(), Error> {
        let Some(model) = self.model.as_ref().map(|model| model.id()) else { return Ok(()) };
        let collections = self.library.shelf.collections.iter();
        let shelved = collections
            .flat_map(|(name, it)| it.documents.keys().map(|&source| (source, CorpusName::Collection(name.clone()))));
        let shelved: HashMap<_, _> = shelved.collect();
        for StoredVector { source, span, bytes } in self.blobs.journal.vectors(&self.blobs.key, model, after)? {
            if let (Some(corpus), Some(vector)) =
                (self.corpus(shelved.get(&source).unwrap_or(&CorpusName::Said)), Vector::from_bytes(&bytes))
            {
                corpus.embed(source, &span, Some(&vector));
            }
        }
        Ok(())
    }

    pub(super) fn texts(&self, corpus: &CorpusName, passages: &[(Revision, Span)]) -> Result<Vec<String>, Error> {
        let mut reader = Reader::new(&self.transcript, &self.profile, &self.blobs);
        let text = |(source, span): &(Revision, Span)| match corpus {
            CorpusName::Said => Ok(reader.excerpt(*source, span.clone())?.text().trim().to_owned()),
            CorpusName::Collection(name) => {
                let document = self.library.shelf.collections.get(name).and_then(|it| it.documents.get(source));
                Ok(document.map(|document| document.facet(span)).unwrap_or_default())
            }
        };
        passages.iter().map(text).collect()
    }

    /// A passage that was erased meanwhile is no longer waiting, and its vector is dropped.
    pub(super) fn keep_vectors(
        &mut self,
        model: &Model,
        corpus: &CorpusName,
        vectors: impl Iterator<Item = ((Revision, Span), Option<Vector>)>,
    ) -> Result<(), Error> {
        let Some(corpus) = self.corpus(corpus) else { return Ok(()) };
        let wanted = vectors.filter(|((source, span), vector)| corpus.embed(*source, span, vector.as_ref()));
        let stored: Vec<_> = wanted
            .filter_map(|((source, span), vector)| Some(StoredVector { source, span, bytes: vector?.to_bytes() }))
            .collect();
        if !stored.is_empty() {
            self.blobs.journal.keep_vectors(&self.blobs.key, model.id(), self.revision, &stored)?;
        }
        Ok(())
    }
}
