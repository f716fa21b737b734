//! The originals behind handles.

use jiff::Timestamp;

use super::{Error, RequestId, User, user::Seen};
use crate::{
    journal::Record,
    session::{Bodies, Draft, SessionId},
    text::{Digest, Handle},
};

const PAGE_BYTES: usize = 1 << 20;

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

    /// One page of an original from the byte `start`, and where the next page starts.
    pub fn expand(&self, handle: Handle, start: usize) -> Result<(String, Option<usize>), Error> {
        let body = self.blobs.read(&self.transcript.behind(handle).ok_or(Error::HandleNotFound)?.body)?;
        let text = match handle.call {
            Some(call) => &body.calls.get(call).ok_or(Error::HandleNotFound)?.arguments,
            None => &body.text,
        };
        let rest = text.get(start..).ok_or(Error::BadPageToken)?;
        let page = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
        Ok((page.to_owned(), (page.len() < rest.len()).then_some(start + page.len())))
    }
}
