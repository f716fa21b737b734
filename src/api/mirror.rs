//! A shared collection that the server itself keeps in step with something, through the checks that any caller passes.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use tokio::task::block_in_place;

use super::convert::document;
use crate::{
    documents::CollectionName,
    journal::UserKey,
    memory::{Memory, Target, User},
    pb,
    session::Revision,
};

pub struct Mirror<'a> {
    memory: &'a Arc<Memory>,
    owner: UserKey,
    collection: CollectionName,
}

impl<'a> Mirror<'a> {
    pub fn new(memory: &'a Arc<Memory>, tenant: String, name: &str) -> anyhow::Result<Self> {
        let scope = pb::Scope { tenant, ..pb::Scope::default() };
        let (owner, collection) =
            document::collection(Some(scope), Some(pb::Collection { name: name.into(), shared: true }))?;
        Ok(Self { memory, owner, collection })
    }

    pub async fn put(&self, documents: Vec<pb::Document>) -> anyhow::Result<()> {
        if !documents.is_empty() {
            let documents = block_in_place(|| document::documents(&self.collection, documents, Timestamp::now()))?;
            self.memory.with_user(&self.owner, |owner| owner.put_documents(documents, None)).await?;
        }
        Ok(())
    }

    pub async fn keep_only(&self, ids: &HashSet<&str>) -> anyhow::Result<()> {
        let erase = |owner: &mut User| {
            let all = owner.documents(&self.collection.name, Revision::default());
            let gone: foldhash::HashSet<_> =
                all.filter(|(_, it)| !ids.contains(&*it.label.id)).map(|(_, it)| it.key()).collect();
            if gone.is_empty() { Ok(0) } else { owner.erase(Target::Documents(&gone), None) }
        };
        Ok(self.memory.with_user(&self.owner, erase).await.map(drop)?)
    }
}
