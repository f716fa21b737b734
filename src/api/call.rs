//! What surrounds every RPC: its grant, its span and its timing.

use std::{sync::Arc, time::Instant};

use tokio::task::block_in_place;
use tonic::{Code, Request, Response, Status};
use tracing::{Instrument, Span};

use super::access::Grant;
use crate::telemetry::{self, metrics};

/// Work on less than this is over before handing it to another thread would be.
const HEAVY_BYTES: usize = 256 << 10;

pub struct Call {
    pub grant: Arc<Grant>,
    method: &'static str,
    span: Span,
    began: Instant,
}

impl Call {
    pub fn begin<T>(method: &'static str, request: Request<T>) -> Result<(Self, T), Status> {
        let (metadata, mut extensions, wire) = request.into_parts();
        let grant = extensions.remove().ok_or_else(|| Status::internal("the request has not passed the gate"))?;
        let span = telemetry::rpc_span(method, &metadata.into_headers());
        Ok((Self { grant, method, span, began: Instant::now() }, wire))
    }

    pub async fn run<T>(
        &self,
        allowed: Result<(), Status>,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<Response<T>, Status> {
        let answer = match allowed {
            Ok(()) => work.instrument(self.span.clone()).await,
            Err(refusal) => Err(refusal),
        };
        let code = answer.as_ref().map_or_else(Status::code, |_| Code::Ok);
        telemetry::end_rpc_span(&self.span, code);
        metrics::rpc(self.method, code, self.began.elapsed());
        answer.map(Response::new)
    }
}

/// Keeps the async threads free while `work` goes through so many bytes.
pub fn weighty<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes < HEAVY_BYTES { work() } else { block_in_place(work) }
}
