//! The OTLP exporters, over gRPC or HTTP. There are none unless an endpoint or an exporter is named.

use std::{env, time::Duration};

use anyhow::bail;
use axum::{
    body::Bytes,
    http::{Request, Response},
};
use opentelemetry_http::{HttpClient, HttpError};
use opentelemetry_otlp::{MetricExporter, SpanExporter, WithHttpConfig};
use ureq::{config::ConfigBuilder, typestate::AgentScope};

const TIMEOUT: Duration = Duration::from_secs(10);

enum Protocol {
    Grpc,
    Http,
}

pub fn spans(http: Blocking) -> anyhow::Result<Option<SpanExporter>> {
    let build = |protocol| match protocol {
        Protocol::Grpc => SpanExporter::builder().with_tonic().build(),
        Protocol::Http => SpanExporter::builder().with_http().with_http_client(http).build(),
    };
    Ok(protocol("TRACES")?.map(build).transpose()?)
}

pub fn metrics(http: Blocking) -> anyhow::Result<Option<MetricExporter>> {
    let build = |protocol| match protocol {
        Protocol::Grpc => MetricExporter::builder().with_tonic().build(),
        Protocol::Http => MetricExporter::builder().with_http().with_http_client(http).build(),
    };
    Ok(protocol("METRICS")?.map(build).transpose()?)
}

fn protocol(signal: &str) -> anyhow::Result<Option<Protocol>> {
    let variable =
        |name: &str| env::var(name).ok().map(|value| value.trim().to_lowercase()).filter(|value| !value.is_empty());
    let setting = |name: &str| {
        variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
            .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
    };
    let endpoint = setting("ENDPOINT");
    let is_wanted =
        variable(&format!("OTEL_{signal}_EXPORTER")).map_or(endpoint.is_some(), |names| names.contains("otlp"));
    if !is_wanted || variable("OTEL_SDK_DISABLED").is_some_and(|value| value == "true") {
        return Ok(None);
    }
    Ok(Some(match setting("PROTOCOL").as_deref() {
        Some("grpc") => Protocol::Grpc,
        None if endpoint.is_some_and(|endpoint| endpoint.trim_end_matches('/').ends_with(":4317")) => Protocol::Grpc,
        Some("http/protobuf") | None => Protocol::Http,
        Some(_) => bail!("OTEL_EXPORTER_OTLP_PROTOCOL must be grpc or http/protobuf"),
    }))
}

/// The exporters call from threads of their own, which may block.
#[derive(Clone, Debug)]
pub struct Blocking(ureq::Agent);

impl Blocking {
    pub fn new(client: ConfigBuilder<AgentScope>) -> Self {
        Self(client.timeout_global(Some(TIMEOUT)).http_status_as_error(false).build().new_agent())
    }
}

#[tonic::async_trait]
impl HttpClient for Blocking {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (head, mut body) = self.0.run(request.map(Vec::from))?.into_parts();
        Ok(Response::from_parts(head, body.read_to_vec()?.into()))
    }
}
