//! The originals behind handles.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Error, RequestId, User, user::Seen};
use crate::{
    journal::Record,
    session::{Bodies, Body, Draft, SessionId},
    text::{Digest, Handle},
};

/// A stored text, which can be read after the user's lock is let go.
pub struct Original {
    body: Arc<Body>,
    call: Option<usize>,
}

impl Original {
    pub fn text(&self) -> &str {
        self.call.and_then(|call| self.body.calls.get(call)).map_or(&self.body.text, |call| &call.arguments)
    }
}

impl User {
    /// Stores a tool output, once for each session. `digest` is its body's.
    pub fn keep_original(
        &mut self,
        session: SessionId,
        output: Draft,
        digest: Digest,
        clock: Timestamp,
        request: Option<RequestId>,
    ) -> Result<(), Error> {
        match self.seen(request)? {
            Seen::Never => {}
            Seen::Done(..) => return Ok(()),
            Seen::Erased => return Err(Error::Erased { field: "request_id" }),
        }
        let receipt = request.map(|request| request.receipt(Some(&session), &[]));
        let is_new = !self.originals.contains(&(session.clone(), digest));
        let original = is_new.then(|| Record::Original(self.new_message(session, None, output, digest, clock)));
        self.commit(original.into_iter().chain(receipt).collect())
    }

    pub fn original(&self, handle: Handle) -> Result<Original, Error> {
        let body = self.blobs.read(&self.transcript.behind(handle).ok_or(Error::HandleNotFound)?.body)?;
        if handle.call.is_some_and(|call| call >= body.calls.len()) {
            return Err(Error::HandleNotFound);
        }
        Ok(Original { body, call: handle.call })
    }
}
