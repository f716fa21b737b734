//! Putting and listing documents. A tenant's shared shelf is kept exactly like a user who has no messages.

use std::{ops::Bound, sync::Arc};

use super::{Error, RequestId, User};
use crate::{
    documents::{Collection, Document, Synonyms},
    journal::Record,
    session::Revision,
};

impl User {
    /// Returns those that were not stored like this already.
    pub fn put_documents(
        &mut self,
        documents: Vec<Document>,
        request: Option<RequestId>,
    ) -> Result<Vec<Arc<Document>>, Error> {
        if !self.is_new(request)? {
            return Ok(Vec::new());
        }
        let stored = |document: &Document| self.library.shelf.find(document.key());
        let is_news =
            |new: &Document| stored(new).is_none_or(|(_, old)| (old.digest, &old.label) != (new.digest, &new.label));
        let place = |(new, revision): (Document, u64)| {
            let old = stored(&new).map(|(_, old)| &**old);
            Arc::new(new.succeeding(old, Revision(revision)))
        };
        let news: Vec<_> = documents.into_iter().filter(is_news).zip(self.revision.next().0..).map(place).collect();
        let replaced = news.iter().filter_map(|document| Some(stored(document)?.0)).collect();
        let records =
            news.iter().cloned().map(Record::Document).chain(request.map(|request| request.receipt(None, &[])));
        self.commit_replacing(self.revision, &Vec::from_iter(records), replaced)?;
        self.is_stale = self.library.shelf.is_cluttered();
        Ok(news)
    }

    pub fn put_synonyms(&mut self, synonyms: Synonyms, request: Option<RequestId>) -> Result<(), Error> {
        if !self.is_new(request)? {
            return Ok(());
        }
        self.record([Record::Synonyms(synonyms)], request)
    }

    /// In the order stored.
    pub fn documents(&self, collection: &str, after: Revision) -> impl Iterator<Item = (&Revision, &Arc<Document>)> {
        let collection = self.library.shelf.collections.get(collection);
        collection.into_iter().flat_map(move |it| it.documents.range((Bound::Excluded(after), Bound::Unbounded)))
    }

    /// By name.
    pub fn collections(&self) -> impl Iterator<Item = (&Arc<str>, &Collection)> {
        self.library.shelf.collections.iter().filter(|(_, it)| !it.documents.is_empty() || !it.synonyms.is_empty())
    }
}
