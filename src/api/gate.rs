//! What a request passes before its body is read: the token, and the limits on what may be in flight at once.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::StreamExt;
use tonic::Status;

use super::{access::Access, http, status::overloaded};
use crate::{pb::memory_service_server::SERVICE_NAME, telemetry::metrics};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub requests: usize,
    /// Of all the requests that are being read or served.
    pub request_bytes: usize,
}

pub struct Gate {
    access: Arc<Access>,
    requests: Semaphore,
    bytes: Arc<Semaphore>,
}

impl Gate {
    pub fn new(access: Arc<Access>, limits: Limits) -> Self {
        Self {
            access,
            requests: Semaphore::new(limits.requests),
            bytes: Arc::new(Semaphore::new(limits.request_bytes)),
        }
    }

    async fn admit(&self, mut request: Request, next: Next) -> Result<Response, Status> {
        let grant = self.access.grant(request.headers())?;
        request.extensions_mut().insert(grant);
        let _place = self.requests.try_acquire().map_err(|_| overloaded("--max-requests requests are running"))?;
        // An import lets go of each user once that is stored, and has no end to wait for.
        if request.uri().path().ends_with("/ImportMemory") {
            return Ok(next.run(request).await);
        }
        let held = Arc::new(Mutex::new(Vec::<OwnedSemaphorePermit>::new()));
        let (bytes, charged) = (self.bytes.clone(), held.clone());
        let charge = move |chunk: Result<axum::body::Bytes, axum::Error>| {
            let chunk = chunk.map_err(|error| Status::from_error(error.into_inner()))?;
            let permit =
                u32::try_from(chunk.len()).ok().and_then(|length| bytes.clone().try_acquire_many_owned(length).ok());
            charged
                .lock()
                .push(permit.ok_or_else(|| overloaded("the running requests fill the memory set aside for them"))?);
            Ok::<_, Status>(chunk)
        };
        let response = next.run(request.map(|body| Body::from_stream(body.into_data_stream().map(charge)))).await;
        drop(held);
        Ok(response)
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
