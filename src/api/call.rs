//! What surrounds every RPC: its grant, its span and its timing.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::task::block_in_place;
use tonic::{Code, Request, Response, Status};
use tracing::{Instrument, Span};

use super::access::Grant;
use crate::telemetry::{self, metrics};

/// Work on less than this is over before handing it to another thread would be.
const HEAVY_BYTES: usize = 256 << 10;

/// How often a request is tried while other pods keep writing first, and the longest pause between.
const TRIES: u32 = 30;
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub struct Call {
    pub grant: Arc<Grant>,
    method: &'static str,
    span: Span,
    began: Instant,
    /// It stays `Cancelled` if the caller goes first.
    code: Code,
}

impl Drop for Call {
    fn drop(&mut self) {
        telemetry::end_rpc_span(&self.span, self.code);
        metrics::rpc(self.method, self.code, self.began.elapsed());
    }
}

impl Call {
    pub fn begin<T>(method: &'static str, request: Request<T>) -> Result<(Self, T), Status> {
        let grant = from_gate(&request)?;
        let (metadata, _, wire) = request.into_parts();
        let span = telemetry::rpc_span(method, &metadata.into_headers());
        Ok((Self { grant, method, span, began: Instant::now(), code: Code::Cancelled }, wire))
    }

    pub async fn run<T>(
        mut self,
        allowed: Result<(), Status>,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<Response<T>, Status> {
        let answer = match allowed {
            Ok(()) => work.instrument(self.span.clone()).await,
            Err(refusal) => Err(refusal),
        };
        self.code = answer.as_ref().map_or_else(Status::code, |_| Code::Ok);
        answer.map(Response::new)
    }
}

/// The grant or the share of memory that the gate has given a request.
pub fn from_gate<T: Send + Sync + 'static, R>(request: &Request<R>) -> Result<Arc<T>, Status> {
    request.extensions().get().cloned().ok_or_else(|| Status::internal("the request has not passed the gate"))
}

/// A request makes at most one commit, so one that has lost a race has changed nothing.
pub async fn retrying<R: Clone, T, F>(has_rivals: bool, request: R, serve: impl Fn(R) -> F) -> Result<T, Status>
where
    F: Future<Output = Result<T, Status>>,
{
    let retries = if has_rivals { TRIES - 1 } else { 0 };
    for tried in 0..retries {
        match serve(request.clone()).await {
            Err(status) if status.code() == Code::Aborted => {}
            answer => return answer,
        }
        let pause = Duration::from_millis(1 << tried).min(LONGEST_PAUSE);
        tokio::time::sleep(pause.mul_f32(fastrand::f32())).await;
    }
    serve(request).await
}

/// Keeps the async threads free while `work` goes through so many bytes.
pub fn weighty<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes < HEAVY_BYTES { work() } else { block_in_place(work) }
}
