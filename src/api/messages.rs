//! The RPCs that store and read messages.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use prost::Message as _;
use tonic::Status;

use super::{
    convert::{
        self,
        incoming::{Incoming, Wire},
        message,
    },
    field,
    page::{self, PAGE_BYTES},
    service::Service,
};
use crate::{
    memory::{Append, MessageFilter, Whole},
    pb,
    session::Revision,
};

impl Service {
    pub(super) async fn append_messages(
        &self,
        wire: pb::AppendMessagesRequest,
    ) -> Result<pb::AppendMessagesResponse, Status> {
        let request = convert::request_id("AppendMessages", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let pb::AppendMessagesRequest {
            messages, provider_messages, whole_history, after_message_id, from_start, ..
        } = wire;
        let incoming = Wire { messages, provider_messages, whole_history, after_message_id, from_start };
        let clock = Timestamp::now();
        let Incoming { from, messages, .. } = incoming.read(clock)?;
        let append = Append { session, from, messages, clock, request };
        let (appended, revision) = self.memory.append(&user, append).await?;
        Ok(pb::AppendMessagesResponse {
            message_ids: appended.message_ids,
            stored_count: appended.stored as u32,
            revision: revision.0,
        })
    }

    pub(super) async fn list_messages(
        &self,
        wire: pb::ListMessagesRequest,
    ) -> Result<pb::ListMessagesResponse, Status> {
        let (user, session) = convert::session_scope(wire.scope)?;
        let filter = MessageFilter {
            after: Revision(page::position(&wire.page_token)?),
            start: field::time("start_time", wire.start_time)?,
            end: field::time("end_time", wire.end_time)?,
            roles: message::roles("roles", wire.roles)?,
            include_abandoned: wire.include_abandoned,
        };
        let mut oversized = BTreeMap::new();
        let listed = |whole: Whole| {
            let (position, handle) = (whole.message.revision.0, whole.message.body.digest.handle());
            let mut message = pb::Message::from(whole);
            if message.encoded_len() > PAGE_BYTES {
                message::hollow(&mut message);
                oversized.insert(message.id.clone(), handle.to_string());
            }
            (position, message)
        };
        let size = page::size(wire.page_size);
        let (messages, next_page_token) = self
            .memory
            .with_user(&user, |user| page::fill(user.messages(&session, &filter).map_ok(listed), size))
            .await?;
        oversized.retain(|id, _| messages.iter().any(|message| message.id == *id));
        Ok(pb::ListMessagesResponse { messages, next_page_token, oversized })
    }

    pub(super) async fn get_message(&self, wire: pb::GetMessageRequest) -> Result<pb::GetMessageResponse, Status> {
        let (user, session) = convert::session_scope(wire.scope)?;
        let id = field::required("message_id", wire.message_id)?;
        let whole = self.memory.with_user(&user, |user| user.message(&session, &id)).await?;
        Ok(pb::GetMessageResponse { message: Some(whole.into()) })
    }
}
