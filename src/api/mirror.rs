//! A shared collection that the server itself keeps in step with something, through the checks that any caller passes.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;

use super::convert::document;
use crate::{
    documents::{CollectionName, Document},
    journal::UserKey,
    memory::{Memory, Target, User},
    pb,
    session::Revision,
};

pub struct Mirror {
    owner: UserKey,
    collection: CollectionName,
}

impl Mirror {
    pub fn new(tenant: String, name: &str) -> anyhow::Result<Self> {
        let scope = pb::Scope { tenant, ..pb::Scope::default() };
        let (owner, collection) =
            document::collection(Some(scope), Some(pb::Collection { name: name.into(), shared: true }))?;
        Ok(Self { owner, collection })
    }

    /// It blocks.
    pub fn check(&self, document: pb::Document) -> anyhow::Result<Vec<Document>> {
        Ok(document::documents(&self.collection, vec![document], Timestamp::now())?)
    }

    pub async fn put(&self, memory: &Arc<Memory>, documents: Vec<Document>) -> anyhow::Result<()> {
        Ok(memory.with_user(&self.owner, |owner| owner.put_documents(documents, None)).await.map(drop)?)
    }

    pub async fn keep_only(&self, memory: &Arc<Memory>, ids: &HashSet<String>) -> anyhow::Result<()> {
        let erase = |owner: &mut User| {
            let all = owner.documents(&self.collection.name, Revision::default());
            let gone: foldhash::HashSet<_> =
                all.filter(|(_, it)| !ids.contains(&*it.label.id)).map(|(_, it)| it.key()).collect();
            if gone.is_empty() { Ok(0) } else { owner.erase(Target::Documents(&gone), None) }
        };
        Ok(memory.with_user(&self.owner, erase).await.map(drop)?)
    }
}
