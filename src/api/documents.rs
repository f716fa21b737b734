//! The RPCs on reference documents.

use jiff::Timestamp;
use tokio::task::block_in_place;
use tonic::Status;

use super::{
    convert::{self, document},
    field::Invalid,
    page,
    service::Service,
};
use crate::{
    documents::Synonyms,
    memory::{Error, Target, User},
    pb,
    session::Revision,
};

impl Service {
    pub(super) async fn put_documents(
        &self,
        wire: pb::PutDocumentsRequest,
    ) -> Result<pb::PutDocumentsResponse, Status> {
        let request = convert::request_id("PutDocuments", &wire.request_id, &wire)?;
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        let documents = block_in_place(|| document::documents(&collection, wire.documents, Timestamp::now()))?;
        let stored = self.memory.with_user(&owner, |owner| owner.put_documents(documents, request)).await?;
        let passage_count = stored.iter().map(|document| document.passage_count() as u32).sum();
        Ok(pb::PutDocumentsResponse { stored_count: stored.len() as u32, passage_count })
    }

    pub(super) async fn list_documents(
        &self,
        wire: pb::ListDocumentsRequest,
    ) -> Result<pb::ListDocumentsResponse, Status> {
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        let after = Revision(page::position(&wire.page_token)?);
        let size = page::size(wire.page_size);
        let list = |owner: &mut User| {
            page::fill(owner.documents(&collection.name, after).map(|(at, it)| Ok((at.0, it.as_ref().into()))), size)
        };
        let (documents, next_page_token) = self.memory.with_user(&owner, list).await?;
        Ok(pb::ListDocumentsResponse { documents, next_page_token })
    }

    pub(super) async fn delete_documents(
        &self,
        wire: pb::DeleteDocumentsRequest,
    ) -> Result<pb::DeleteDocumentsResponse, Status> {
        let request = convert::request_id("DeleteDocuments", &wire.request_id, &wire)?;
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        if wire.all != wire.document_ids.is_empty() {
            return Err(Invalid::new("document_ids", "or all is required, and not both").into());
        }
        let keys = wire.document_ids.iter().map(|id| collection.key(id)).collect();
        let target = if wire.all { Target::Collection(&collection.name) } else { Target::Documents(&keys) };
        let erased = self.memory.with_user(&owner, |owner| owner.erase(target, request)).await?;
        Ok(pb::DeleteDocumentsResponse { document_count: erased as u32 })
    }

    pub(super) async fn put_synonyms(&self, wire: pb::PutSynonymsRequest) -> Result<pb::PutSynonymsResponse, Status> {
        let request = convert::request_id("PutSynonyms", &wire.request_id, &wire)?;
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        let synonyms = Synonyms { collection, lists: document::synonyms(wire.synonyms)? };
        self.memory.with_user(&owner, |owner| owner.put_synonyms(synonyms, request)).await?;
        Ok(pb::PutSynonymsResponse {})
    }

    pub(super) async fn list_collections(
        &self,
        wire: pb::ListCollectionsRequest,
    ) -> Result<pb::ListCollectionsResponse, Status> {
        let (tenant, listed) = (convert::tenant_scope(&wire.scope)?, page::position(&wire.page_token)?);
        let mut owners = vec![(tenant, true)];
        if wire.scope.as_ref().is_some_and(|scope| !scope.user_id.is_empty()) {
            owners.push((convert::user(wire.scope)?, false));
        }
        let mut all = Vec::new();
        for (owner, shared) in owners {
            let list = |owner: &mut User| {
                all.extend(owner.collections().map(|(name, it)| pb::CollectionInfo {
                    collection: Some(pb::Collection { name: name.to_string(), shared }),
                    document_count: it.documents.len() as u32,
                    synonyms_count: it.synonyms.len() as u32,
                }));
                Ok(())
            };
            self.memory.with_user(&owner, list).await?;
        }
        let (collections, next_page_token) = page::numbered(all.into_iter(), listed, page::size(0), Ok::<_, Error>)?;
        Ok(pb::ListCollectionsResponse { collections, next_page_token })
    }
}
