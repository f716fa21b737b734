//! The RPCs that list sessions, and set their state, their topics and their end.

use std::collections::BTreeMap;

use jiff::Timestamp;
use tonic::Status;

use super::{
    convert,
    field::{self, Invalid, NAME_BYTES},
    page,
    service::Service,
    time,
};
use crate::{
    memory::{Overview, User},
    pb,
    prompt::{Slot, Slots},
    session::Revision,
};

impl Service {
    pub(super) async fn list_sessions(
        &self,
        wire: pb::ListSessionsRequest,
    ) -> Result<pb::ListSessionsResponse, Status> {
        let user = convert::user(wire.scope)?;
        let after = Revision(page::position(&wire.page_token)?);
        let size = page::size(wire.page_size);
        let idle = self.defaults.policies.current().of_tenant(&user.tenant).sessions.end_after.0;
        let list = |user: &mut User| {
            page::fill(user.sessions(after, Timestamp::now(), idle).map(|it| Ok((it.created.0, it.into()))), size)
        };
        let (sessions, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(pb::ListSessionsResponse { sessions, next_page_token })
    }

    pub(super) async fn end_session(&self, wire: pb::EndSessionRequest) -> Result<pb::EndSessionResponse, Status> {
        let request = convert::request_id("EndSession", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        self.memory.with_user(&user, |user| user.end_session(&session, Timestamp::now(), request)).await?;
        Ok(pb::EndSessionResponse {})
    }

    pub(super) async fn get_session_state(
        &self,
        wire: pb::GetSessionStateRequest,
    ) -> Result<pb::GetSessionStateResponse, Status> {
        let (user, session) = convert::session_scope(wire.scope)?;
        let slots = self.memory.with_user(&user, |user| Ok(user.state(&session))).await?;
        Ok(pb::GetSessionStateResponse { slots: to_wire(&slots) })
    }

    pub(super) async fn update_session_state(
        &self,
        wire: pb::UpdateSessionStateRequest,
    ) -> Result<pb::UpdateSessionStateResponse, Status> {
        let request = convert::request_id("UpdateSessionState", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let mut changes = Vec::from_iter(wire.remove.into_iter().map(|key| (key, None)));
        for (key, pb::Slot { value, confirmed }) in wire.slots {
            changes.push((field::required("a key of slots", key)?, Some(Slot { value, is_confirmed: confirmed })));
        }
        let update = |user: &mut User| Ok((user.update_state(&session, changes, request)?, user.revision()));
        let (slots, revision) = self.memory.with_user(&user, update).await?;
        Ok(pb::UpdateSessionStateResponse { slots: to_wire(&slots), revision: revision.0 })
    }

    pub(super) async fn merge_topics(&self, wire: pb::MergeTopicsRequest) -> Result<pb::MergeTopicsResponse, Status> {
        let request = convert::request_id("MergeTopics", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        if wire.from_topic == wire.into_topic {
            return Err(Invalid::new("into_topic", "must differ from from_topic").into());
        }
        let (from, into) = (wire.from_topic.into(), field::at_most("into_topic", wire.into_topic, NAME_BYTES)?.into());
        self.memory.with_user(&user, |user| user.merge_topics(&session, &from, &into, request)).await?;
        Ok(pb::MergeTopicsResponse {})
    }
}

fn to_wire(slots: &Slots) -> BTreeMap<String, pb::Slot> {
    let slot = |slot: &Slot| pb::Slot { value: slot.value.clone(), confirmed: slot.is_confirmed };
    slots.iter().map(|(key, own)| (key.clone(), slot(own))).collect()
}

impl From<Overview> for pb::Session {
    fn from(Overview { id, messages, ends, ended, topics, topic, .. }: Overview) -> Self {
        let topics =
            topics.iter().map(|(name, count)| pb::Topic { name: name.to_string(), message_count: *count as u32 });
        Self {
            id: id.to_string(),
            message_count: messages as u32,
            start_time: ends.as_ref().map(|(first, _)| time::to_wire(first.header.time)),
            last_time: ends.as_ref().map(|(_, head)| time::to_wire(head.header.time)),
            head_message_id: ends.map(|(_, head)| head.header.id.clone()).unwrap_or_default(),
            end_time: ended.map(time::to_wire),
            topics: topics.collect(),
            current_topic: topic.to_string(),
        }
    }
}
