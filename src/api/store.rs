//! The RPCs that move or clean a store.

use tokio::{sync::mpsc, task::block_in_place};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Status, Streaming};

use super::{
    access::{Grant, Reach, Right},
    convert,
    field::{self, Invalid, NAME_BYTES},
    page,
    request_memory::Share,
    service::Service,
    status::request_too_large,
};
use crate::{
    journal::export::{Exported, Reader},
    memory::Extent,
    pb::{self, export_memory_request::Extent as Wire},
};

pub type Pieces = ReceiverStream<Result<pb::ExportMemoryResponse, Status>>;

impl Service {
    pub(super) async fn export_memory(&self, wire: pb::ExportMemoryRequest) -> Result<Pieces, Status> {
        let extent = match wire.extent {
            Some(Wire::Scope(scope)) => Extent::User(convert::user(Some(scope))?),
            Some(Wire::Tenant(tenant)) => Extent::Tenant(field::at_most("tenant", tenant, NAME_BYTES)?),
            Some(Wire::All(true)) => Extent::Store,
            _ => return Err(Invalid::new("scope", "or tenant or all is required").into()),
        };
        let (sender, receiver) = mpsc::channel(2);
        let memory = self.memory.clone();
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
        share: &Share,
    ) -> Result<pb::ImportMemoryResponse, Status> {
        let mut reader = Reader::default();
        let mut counts = pb::ImportMemoryResponse::default();
        let mut next = next_piece(&mut pieces).await?;
        let scope = next.as_mut().and_then(|first| first.scope.take());
        let new_key = scope.map(|scope| convert::user(Some(scope))).transpose()?;
        let mut renamed = None;
        while let Some(piece) = next {
            for mut user in block_in_place(|| reader.read(&piece.data))? {
                if let Some(key) = &new_key {
                    user.key = key.clone();
                }
                convert::stored_user(&user.key)?;
                grant.allows(Right::Admin, Reach::Tenant(&user.key.tenant))?;
                if new_key.is_none() {
                    self.import_user(user, &mut counts).await?;
                    // Only what this piece holds of later users is still in memory.
                    share.shrink_to(piece.data.len());
                } else if renamed.replace(user).is_some() {
                    return Err(Invalid::new("scope", "can be given only for an export of one user").into());
                }
            }
            next = next_piece(&mut pieces).await?;
        }
        reader.finish()?;
        // It was held back until the export had shown that it has no other user.
        if let Some(user) = renamed {
            self.import_user(user, &mut counts).await?;
        }
        Ok(counts)
    }

    async fn import_user(&self, user: Exported, counts: &mut pb::ImportMemoryResponse) -> Result<(), Status> {
        if self.memory.import(user).await? {
            counts.imported_count += 1;
        } else {
            counts.skipped_count += 1;
        }
        Ok(())
    }

    pub(super) async fn list_users(&self, wire: pb::ListUsersRequest) -> Result<pb::ListUsersResponse, Status> {
        let tenant = convert::tenant_scope(&wire.scope)?.tenant;
        let size = page::size(wire.page_size);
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
        self.memory.purge()?;
        Ok(pb::PurgeResponse {})
    }
}

/// tonic refuses an oversized piece as OUT_OF_RANGE, and with no reason.
async fn next_piece(
    pieces: &mut Streaming<pb::ImportMemoryRequest>,
) -> Result<Option<pb::ImportMemoryRequest>, Status> {
    pieces.message().await.map_err(|error| if error.code() == Code::OutOfRange { request_too_large() } else { error })
}
