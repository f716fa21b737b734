//! tonic refuses an oversized request as soon as it has read the length, but as OUT_OF_RANGE and with no reason.
//! memcar uses that code for nothing else, so such an answer is swapped for the one that the API promises.

use axum::{body::Body, http::Response};
use tonic::{Code, Status};

use super::status::request_too_large;

pub async fn explain(response: Response<Body>) -> Response<Body> {
    let code = response.headers().get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()));
    if code == Some(Code::OutOfRange) { request_too_large().into_http() } else { response }
}
