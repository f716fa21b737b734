//! The RPCs that move or clean a store.

use tokio::{sync::mpsc, task::block_in_place};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

use super::{
    access::{Grant, Reach, Right},
    convert,
    field::{self, Invalid, NAME_BYTES},
    page,
    service::Service,
};
use crate::{
    journal::export::Reader,
    memory::Extent,
    pb::{self, export_memory_request::Extent as Wire},
};

pub type Pieces = ReceiverStream<Result<pb::ExportMemoryResponse, Status>>;

impl Service {
    pub(super) async fn export_memory(&self, wire: pb::ExportMemoryRequest) -> Result<Pieces, Status> {
        let extent = match wire.extent {
            Some(Wire::Scope(scope)) => Extent::User(convert::scope(Some(scope))?.0),
            Some(Wire::Tenant(tenant)) => Extent::Tenant(field::at_most("tenant", tenant, NAME_BYTES)?),
            Some(Wire::All(true)) => Extent::Store,
            _ => return Err(Invalid::new("scope", "or tenant or all is required").into()),
        };
        let ((sender, receiver), memory) = (mpsc::channel(2), self.memory.clone());
        tokio::spawn(async move {
            if let Err(error) = memory.export(&extent, &sender, |data| Ok(pb::ExportMemoryResponse { data })).await {
                let _ = sender.send(Err(error.into())).await;
            }
        });
        Ok(receiver.into())
    }

    pub(super) async fn import_memory(
        &self,
        mut pieces: Streaming<pb::ImportMemoryRequest>,
        grant: &Grant,
    ) -> Result<pb::ImportMemoryResponse, Status> {
        let (mut reader, mut counts, mut target, mut renamed) =
            (Reader::default(), pb::ImportMemoryResponse::default(), None, None);
        while let Some(piece) = pieces.message().await? {
            if target.is_none() {
                target = Some(piece.scope.map(|scope| convert::scope(Some(scope))).transpose()?.map(|(user, _)| user));
            }
            for mut user in block_in_place(|| reader.read(&piece.data))? {
                if let Some(Some(key)) = &target {
                    user.key = key.clone();
                    grant.allows(Right::Admin, Reach::Tenant(&key.tenant))?;
                    // Held back until the export has shown that it has no other user.
                    if renamed.replace(user).is_some() {
                        return Err(Invalid::new("scope", "can be given only for an export of one user").into());
                    }
                } else {
                    convert::stored_user(&user.key)?;
                    grant.allows(Right::Admin, Reach::Tenant(&user.key.tenant))?;
                    counts.add(self.memory.import(user).await?);
                }
            }
        }
        reader.finish()?;
        if let Some(user) = renamed {
            counts.add(self.memory.import(user).await?);
        }
        Ok(counts)
    }

    pub(super) async fn list_users(&self, wire: pb::ListUsersRequest) -> Result<pb::ListUsersResponse, Status> {
        let (tenant, size) = (convert::tenant_scope(&wire.scope)?.tenant, page::size(wire.page_size, 1_000));
        let mut user_ids =
            self.memory.users(&tenant, field::at_most("page_token", wire.page_token, NAME_BYTES)?, size + 1)?;
        let has_more = user_ids.len() > size;
        user_ids.truncate(size);
        Ok(pb::ListUsersResponse {
            next_page_token: user_ids.last().filter(|_| has_more).cloned().unwrap_or_default(),
            user_ids,
        })
    }

    pub(super) async fn purge(&self, _: pb::PurgeRequest) -> Result<pb::PurgeResponse, Status> {
        Ok(self.memory.purge().map(|()| pb::PurgeResponse {})?)
    }
}

impl pb::ImportMemoryResponse {
    fn add(&mut self, was_stored: bool) {
        *if was_stored { &mut self.imported_count } else { &mut self.skipped_count } += 1;
    }
}
