//! Probes and metrics, on a listener of their own: a kubelet cannot reach a loopback address, and must not reach the
//! API. Nothing here names a user.

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use tokio_util::sync::CancellationToken;

use crate::telemetry;

pub fn router(stopping: CancellationToken) -> Router {
    let probes = Router::new().route("/livez", get(async || "ok\n")).route("/readyz", get(ready));
    probes.route("/metrics", get(metrics)).with_state(stopping)
}

async fn ready(State(stopping): State<CancellationToken>) -> (StatusCode, &'static str) {
    if stopping.is_cancelled() { (StatusCode::SERVICE_UNAVAILABLE, "draining\n") } else { (StatusCode::OK, "ok\n") }
}

async fn metrics() -> impl IntoResponse {
    let text = telemetry::prometheus_text().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
    text.map(|text| ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}
