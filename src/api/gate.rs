//! What a request passes before its body is read: the token, and the limits on what may be in flight at once.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::StreamExt;
use tonic::Status;

use super::{
    access::Access,
    http,
    status::{overloaded, too_large},
};
use crate::{pb::memory_service_server::SERVICE_NAME, telemetry::metrics};

/// A caller that stalls in mid-request must not keep its place.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub requests: usize,
    /// Of all the requests that are being read or served.
    pub request_bytes: usize,
}

/// The memory that one request has taken.
type Held = Arc<Mutex<Option<OwnedSemaphorePermit>>>;

pub struct Gate {
    access: Arc<Access>,
    requests: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
    limits: Limits,
}

impl Gate {
    pub fn new(access: Arc<Access>, limits: Limits) -> Self {
        Self {
            access,
            requests: Arc::new(Semaphore::new(limits.requests)),
            bytes: Arc::new(Semaphore::new(limits.request_bytes)),
            limits,
        }
    }

    async fn admit(&self, mut request: Request, next: Next) -> Result<Response, Status> {
        let grant = self.access.grant(request.headers())?;
        request.extensions_mut().insert(grant);
        let place =
            self.requests.clone().try_acquire_owned().map_err(|_| overloaded("--max-requests requests are running"))?;
        // An import lets go of each user once that is stored, and has no end to wait for.
        if request.uri().path().ends_with("/ImportMemory") {
            return Ok(next.run(request).await);
        }
        let (is_export, held) = (request.uri().path().ends_with("/ExportMemory"), Held::default());
        let response = next.run(request.map(|body| self.charged(body, held.clone()))).await;
        // Any other answer is whole by now.
        Ok(if is_export {
            response.map(|body| Body::new(body.map_frame(move |frame| (frame, &place).0)))
        } else {
            response
        })
    }

    fn charged(&self, body: Body, held: Held) -> Body {
        let (bytes, most) = (self.bytes.clone(), self.limits.request_bytes);
        let charge = move |chunk: Bytes| {
            let permit =
                u32::try_from(chunk.len()).ok().and_then(|length| bytes.clone().try_acquire_many_owned(length).ok());
            let permit = permit.ok_or_else(|| {
                if held.lock().as_ref().map_or(0, OwnedSemaphorePermit::num_permits) + chunk.len() > most {
                    too_large(format!(
                        "the request is over the {} MiB that the memory limit leaves for one; raise that",
                        most >> 20
                    ))
                } else {
                    overloaded("the running requests fill the memory set aside for them")
                }
            });
            let permit = permit.inspect_err(|refusal| metrics::turned_away(refusal.code()))?;
            match &mut *held.lock() {
                Some(earlier) => earlier.merge(permit),
                none => *none = Some(permit),
            }
            Ok::<_, Status>(chunk)
        };
        Body::from_stream(body.into_data_stream().timeout(LONGEST_SILENCE).map(move |chunk| {
            let chunk = chunk.map_err(|_| Status::unavailable("the rest of the request did not come"))?;
            charge(chunk.map_err(|error| Status::from_error(error.into_inner()))?)
        }))
    }
}

/// Health, reflection and the inspector's files hold no data, and pass freely.
pub async fn pass(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    if !request.uri().path().trim_start_matches('/').starts_with(SERVICE_NAME) {
        return next.run(request).await;
    }
    let is_grpc = http::is_grpc(&request);
    gate.admit(request, next).await.unwrap_or_else(|refusal| {
        metrics::turned_away(refusal.code());
        if is_grpc { refusal.into_http() } else { http::refusal(&refusal) }
    })
}
