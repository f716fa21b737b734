//! Between the API's messages and the domain's types.

pub mod document;
pub mod incoming;
pub mod message;
pub mod prompt;
pub mod search;

use super::{
    call::weighty,
    field::{self, Invalid, NAME_BYTES},
};
use crate::{
    journal::UserKey,
    memory::{Reference, RequestId},
    pb,
    session::{Role, SessionId},
    text::Digest,
};

const TENANT_BYTES: usize = 128;

/// The user, and the session, which may be empty.
pub fn scope(scope: Option<pb::Scope>) -> Result<(UserKey, SessionId), Invalid> {
    let pb::Scope { tenant, user_id, session_id } = scope.unwrap_or_default();
    let tenant = field::at_most("scope.tenant", tenant, TENANT_BYTES)?;
    let user = field::name("scope.user_id", user_id)?;
    Ok((UserKey { tenant, user }, field::at_most("scope.session_id", session_id, NAME_BYTES)?.into()))
}

/// For an RPC that takes no notice of the session.
pub fn user(wire: Option<pb::Scope>) -> Result<UserKey, Invalid> {
    scope(wire).map(|(user, _)| user)
}

/// The journal of the scope's shared collections, for which it need name no user.
pub fn tenant_scope(scope: &Option<pb::Scope>) -> Result<UserKey, Invalid> {
    let tenant = scope.as_ref().map(|scope| scope.tenant.clone()).unwrap_or_default();
    Ok(UserKey { tenant: field::at_most("scope.tenant", tenant, TENANT_BYTES)?, user: String::new() })
}

/// Checks the names of a journal that comes from outside. Its user is empty if it is a tenant's shelf.
pub fn stored_user(key: &UserKey) -> Result<(), Invalid> {
    field::at_most("a tenant of the export", &key.tenant, TENANT_BYTES)?;
    field::at_most("a user_id of the export", &key.user, NAME_BYTES).map(drop)
}

/// Reads an enum by a table of its values. Zero, which is unspecified, gives none.
pub fn from_wire<T: Copy, W: Copy + Into<i32>>(table: &[(T, W)], field: &str, wire: i32) -> Result<Option<T>, Invalid> {
    let found = table.iter().find(|(_, own)| (*own).into() == wire).map(|&(value, _)| value);
    if found.is_some() || wire == 0 { Ok(found) } else { Err(Invalid::new(field, "is not a known value")) }
}

pub fn to_wire<T: PartialEq, W: Copy + Into<i32>>(table: &[(T, W)], value: T) -> i32 {
    table.iter().find(|(own, _)| *own == value).map_or(0, |&(_, wire)| wire.into())
}

pub fn session_scope(wire: Option<pb::Scope>) -> Result<(UserKey, SessionId), Invalid> {
    let (user, session) = scope(wire)?;
    Ok((user, field::required("scope.session_id", session)?))
}

pub fn request_id<R: prost::Message>(rpc: &str, id: &str, request: &R) -> Result<Option<RequestId>, Invalid> {
    let id = field::at_most("request_id", id, NAME_BYTES)?;
    let fingerprint = || weighty(request.encoded_len(), || Digest::of([rpc.as_bytes(), &request.encode_to_vec()]));
    Ok((!id.is_empty()).then(|| RequestId { id: Digest::of([id]), fingerprint: fingerprint() }))
}

impl From<Reference> for pb::Source {
    fn from(Reference { message, fact, document }: Reference) -> Self {
        let mut source = Self { fact_id: fact.map(|id| id.to_string()).unwrap_or_default(), ..Self::default() };
        if let Some(message) = message {
            source.session_id = message.session.to_string();
            source.message_id.clone_from(&message.header.id);
            if message.is(Role::Tool) {
                source.handle = message.body.digest.handle().to_string();
            }
        }
        if let Some(document) = document {
            source.collection = Some((&document.label.collection).into());
            source.document_id.clone_from(&document.label.id);
        }
        source
    }
}
