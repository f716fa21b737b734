//! HTTP/JSON for every unary RPC. A request is turned into the gRPC one by the protos' descriptors, and passes through
//! the same checks and handlers.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes, to_bytes},
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, Version, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use http_body_util::BodyExt;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, SerializeOptions};
use serde_json::json;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::{
    MAX_REQUEST_BYTES,
    call::weighty,
    inspector, item_limit,
    origin::Hosts,
    request_memory::Share,
    status::{request_too_large, status},
};
use crate::{formats::without_lone_surrogates, telemetry::code_name, text::clip};

const JSON: &str = "application/json";
/// Base64 and escapes make JSON longer than the request that it stands for.
const MAX_JSON_BYTES: usize = 2 * MAX_REQUEST_BYTES;
/// A byte that says whether a gRPC message is compressed, and four for its length.
const FRAME_HEADER: usize = 5;

pub struct Gateway {
    pub descriptors: DescriptorPool,
    pub hosts: Hosts,
}

/// No web page can send this content type to another origin without asking first, nor speak HTTP/2 without TLS.
pub fn is_grpc(request: &Request) -> bool {
    media_type(request.headers()).starts_with("application/grpc") && request.version() == Version::HTTP_2
}

pub async fn translate(State(gateway): State<Arc<Gateway>>, request: Request, next: Next) -> Response {
    if is_grpc(&request) {
        return gateway.pass(request, next).await.unwrap_or_else(Status::into_http);
    }
    gateway.answer(request, next).await.unwrap_or_else(|status| refusal(&status))
}

impl Gateway {
    /// Reads a gRPC request whole, and weighs it before it is decoded.
    async fn pass(&self, request: Request, next: Next) -> Result<Response, Status> {
        let Some(method) = self.method(request.uri().path()) else { return Ok(next.run(request).await) };
        let (head, body) = request.into_parts();
        let framed = whole(body, FRAME_HEADER + MAX_REQUEST_BYTES).await?;
        let wire = framed.get(FRAME_HEADER..).unwrap_or_default();
        weighty(wire.len(), || item_limit::check_protobuf(&method.input(), wire, share(&head)))?;
        Ok(next.run(Request::from_parts(head, framed.into())).await)
    }

    async fn answer(&self, request: Request, next: Next) -> Result<Response, Status> {
        let (mut head, body) = request.into_parts();
        self.hosts.admit(&head)?;
        if let Some(file) = inspector::at(head.uri.path()).filter(|_| head.method == Method::GET) {
            return Ok(file);
        }
        let problem = "this path names no unary RPC; one that does is /memcar.v1.MemoryService/BuildPrompt";
        let unary = self.method(head.uri.path()).filter(|it| !it.is_server_streaming());
        let method = unary.ok_or_else(|| status(Code::NotFound, "NO_SUCH_RPC", problem))?;
        if head.method != Method::POST || !media_type(&head.headers).eq_ignore_ascii_case(JSON) {
            return Err(status(
                Code::InvalidArgument,
                "NOT_JSON",
                format!("send a POST with the header Content-Type: {JSON}"),
            ));
        }
        let json = whole(body, MAX_JSON_BYTES).await?;
        let framed = weighty(json.len(), || framed(&method, &json, share(&head)))?;
        head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        head.headers.remove(header::CONTENT_LENGTH);

        let (head, body) = next.run(Request::from_parts(head, framed.into())).await.into_parts();
        let body = body.collect().await.map_err(|error| Status::from_error(error.into()))?;
        let outcome = Status::from_header_map(body.trailers().unwrap_or(&head.headers));
        if let Some(failure) = outcome.filter(|outcome| outcome.code() != Code::Ok) {
            return Err(failure);
        }
        let framed = body.to_bytes();
        let json =
            weighty(framed.len(), || unframed(&method, framed)).map_err(|error| Status::internal(error.to_string()))?;
        Ok(([(header::CONTENT_TYPE, JSON)], Body::from(json)).into_response())
    }

    /// The RPC at `path`, unless its request is a stream.
    fn method(&self, path: &str) -> Option<MethodDescriptor> {
        let (service, name) = path.trim_start_matches('/').split_once('/')?;
        let service = self.descriptors.get_service_by_name(service)?;
        service.methods().find(|it| it.name() == name && !it.is_client_streaming())
    }
}

/// A health check has none.
fn share(head: &Parts) -> Option<&Share> {
    head.extensions.get::<Arc<Share>>().map(AsRef::as_ref)
}

async fn whole(body: Body, most: usize) -> Result<Bytes, Status> {
    to_bytes(body, most)
        .await
        .map_err(|error| Status::try_from_error(error.into()).unwrap_or_else(|_| request_too_large()))
}

fn media_type(headers: &HeaderMap) -> &str {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

fn framed(method: &MethodDescriptor, json: &[u8], share: Option<&Share>) -> Result<Vec<u8>, Status> {
    item_limit::check_json(json, share)?;
    let invalid = |problem: String| status(Code::InvalidArgument, "INVALID_FIELD", problem);
    let json = str::from_utf8(json).map_err(|error| invalid(format!("the body is not UTF-8: {error}")))?;
    let json = without_lone_surrogates(json.trim_start_matches('\u{feff}').trim_ascii());
    let mut parser = serde_json::Deserializer::from_str(if json.is_empty() { "{}" } else { &json });
    let mut track = serde_path_to_error::Track::new();
    let parsed =
        DynamicMessage::deserialize(method.input(), serde_path_to_error::Deserializer::new(&mut parser, &mut track));
    let request = parsed.and_then(|request| parser.end().map(|()| request));
    let request = request.map_err(|error| invalid(format!("{}: {}", track.path(), clip(&error.to_string(), 200))))?;
    let mut framed = vec![0; FRAME_HEADER];
    request.encode(&mut framed).map_err(|_| request_too_large())?;
    let length = framed.len() - FRAME_HEADER;
    if length > MAX_REQUEST_BYTES {
        return Err(request_too_large());
    }
    framed[1..FRAME_HEADER].copy_from_slice(&(length as u32).to_be_bytes());
    Ok(framed)
}

/// Fields keep the names that the protos and the docs give them.
fn unframed(method: &MethodDescriptor, framed: Bytes) -> anyhow::Result<Vec<u8>> {
    let response = DynamicMessage::decode(method.output(), framed.slice(FRAME_HEADER.min(framed.len())..))?;
    let mut json = serde_json::Serializer::new(Vec::with_capacity(2 * framed.len()));
    response.serialize_with_options(&mut json, &SerializeOptions::new().use_proto_field_name(true))?;
    Ok(json.into_inner())
}

/// By the mapping in `google/rpc/code.proto`.
pub fn refusal(failure: &Status) -> Response {
    let http = match failure.code() {
        Code::InvalidArgument | Code::OutOfRange | Code::FailedPrecondition => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted => StatusCode::CONFLICT,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let reason = failure.get_details_error_info().map(|info| info.reason);
    let error =
        json!({ "error": { "status": code_name(failure.code()), "reason": reason, "message": failure.message() } });
    let challenge = (http == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    (http, challenge, [(header::CONTENT_TYPE, JSON)], error.to_string()).into_response()
}
