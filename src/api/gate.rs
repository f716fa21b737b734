//! What a request passes before its body is read: the token, and the limits on what may be in flight at once.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http_body_util::{BodyExt, Limited};
use tokio::sync::Semaphore;
use tonic::Status;

use super::{
    access::Access,
    http,
    request_memory::RequestMemory,
    status::{overloaded, too_large},
};
use crate::{pb::memory_service_server::SERVICE_NAME, telemetry::metrics};

/// The most that a request may have which needs no token and takes no place.
const FREE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub requests: usize,
    /// Of all the requests that are being read or served.
    pub request_bytes: usize,
}

pub struct Gate {
    access: Arc<Access>,
    places: Arc<Semaphore>,
    memory: RequestMemory,
}

impl Gate {
    pub fn new(access: Arc<Access>, limits: Limits) -> Self {
        let places = Arc::new(Semaphore::new(limits.requests));
        Self { access, places, memory: RequestMemory::new(limits.request_bytes) }
    }

    async fn admit(&self, mut request: Request, next: Next) -> Result<Response, Status> {
        let grant = self.access.grant(request.headers())?;
        let place =
            self.places.clone().try_acquire_owned().map_err(|_| overloaded("--max-requests requests are running"))?;
        let is_export = request.uri().path().ends_with("/ExportMemory");
        let share = self.memory.share(request.uri().path().ends_with("/ImportMemory"));
        request.extensions_mut().insert(grant);
        request.extensions_mut().insert(share.clone());
        let response = next.run(request.map(|body| share.clone().charged(body))).await;
        if !is_export {
            return Ok(response);
        }
        // An export's answer is not whole yet, so its body takes the place along.
        Ok(response.map(|body| {
            Body::new(body.map_frame(move |frame| {
                let _kept = &place;
                frame
            }))
        }))
    }
}

/// Health, reflection and the inspector's files hold no data, and pass freely.
pub async fn pass(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    if !request.uri().path().trim_start_matches('/').starts_with(SERVICE_NAME) {
        let refusal = |_| too_large(format!("a request outside the API may have {} KiB", FREE_BYTES >> 10));
        return next.run(request.map(|body| Body::new(Limited::new(body, FREE_BYTES).map_err(refusal)))).await;
    }
    let is_grpc = http::is_grpc(&request);
    gate.admit(request, next).await.unwrap_or_else(|refusal| {
        metrics::turned_away(refusal.code());
        if is_grpc { refusal.into_http() } else { http::refusal(&refusal) }
    })
}
