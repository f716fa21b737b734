//! The RPCs that delete messages, sessions and users.

use tonic::Status;

use super::{
    convert,
    field::{self, Invalid},
    service::Service,
};
use crate::{
    memory::{Target, User},
    pb,
    text::Handle,
};

const MOST_NAMED: usize = 1_000;

impl Service {
    pub(super) async fn delete_session(
        &self,
        wire: pb::DeleteSessionRequest,
    ) -> Result<pb::DeleteSessionResponse, Status> {
        let request = convert::request_id("DeleteSession", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let erased = self.memory.with_user(&user, |user| user.erase(Target::Sessions(&[session]), request)).await?;
        Ok(pb::DeleteSessionResponse { message_count: erased as u32 })
    }

    pub(super) async fn forget_user(&self, wire: pb::ForgetUserRequest) -> Result<pb::ForgetUserResponse, Status> {
        let request = convert::request_id("ForgetUser", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let erased = self.memory.with_user(&user, |user| user.erase(Target::Everything, request)).await?;
        Ok(pb::ForgetUserResponse { message_count: erased as u32 })
    }

    pub(super) async fn delete_messages(
        &self,
        wire: pb::DeleteMessagesRequest,
    ) -> Result<pb::DeleteMessagesResponse, Status> {
        let request = convert::request_id("DeleteMessages", &wire.request_id, &wire)?;
        let ids = field::few("message_ids", wire.message_ids, MOST_NAMED)?;
        let (user, session) =
            if ids.is_empty() { convert::scope(wire.scope)? } else { convert::session_scope(wire.scope)? };
        let handles = field::list("handles", wire.handles, MOST_NAMED, |handle| {
            handle.parse().map(|it: Handle| it.body).map_err(|_| Invalid::new("", "is not a handle"))
        })?;
        if ids.is_empty() && handles.is_empty() {
            return Err(Invalid::new("message_ids", "or handles is required").into());
        }
        let erase =
            |user: &mut User| user.erase(Target::Messages(&user.messages_named(&session, &ids, &handles)?), request);
        Ok(pb::DeleteMessagesResponse { message_count: self.memory.with_user(&user, erase).await? as u32 })
    }
}
