//! What is it doing? Logs, traces and metrics, set up by the standard `OTEL_*` variables. None holds content or ids.

pub mod metrics;
mod otlp;

use anyhow::Context;
use axum::http::HeaderMap;
use opentelemetry::{
    KeyValue, global,
    propagation::TextMapPropagator,
    trace::{Status, TracerProvider},
};
use opentelemetry_http::HeaderExtractor;
use opentelemetry_sdk::{
    Resource, metrics::SdkMeterProvider, propagation::TraceContextPropagator, trace::SdkTracerProvider,
};
use tonic::Code;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{
    EnvFilter, Layer,
    filter::{FilterExt, filter_fn},
    layer::SubscriberExt,
    util::SubscriberInitExt,
};
use ureq::{config::ConfigBuilder, typestate::AgentScope};

/// A collector that does not answer must not hold up a stop.
const LAST_EXPORT: std::time::Duration = std::time::Duration::from_secs(2);
const NAME: &str = env!("CARGO_PKG_NAME");
/// These libraries log what passes through them: stored values, texts, keys and headers.
const SILENCED: &str = "sled=off,ureq=off,ureq_proto=off,hnsw_rs=off,h2=off,rustls=off,tokio_postgres=off";

pub struct Telemetry {
    traces: Option<SdkTracerProvider>,
    metrics: SdkMeterProvider,
}

impl Telemetry {
    /// Once for a process. `log` is a `tracing` filter, and `http` reaches a collector that takes no gRPC.
    pub fn start(log: &str, http: ConfigBuilder<AgentScope>) -> anyhow::Result<Self> {
        let filter = EnvFilter::try_new(format!("{log},{SILENCED}")).context("--log is not a valid filter")?;
        let resource = resource();
        let http = otlp::Blocking::new(http);
        let traces = otlp::spans(http.clone()).context("the OTEL_* variables for traces are refused")?;
        let traces = traces
            .map(|it| SdkTracerProvider::builder().with_resource(resource.clone()).with_batch_exporter(it).build());
        let scraped = opentelemetry_prometheus::exporter().with_registry(prometheus::default_registry().clone());
        let mut metrics =
            SdkMeterProvider::builder().with_resource(resource).with_reader(scraped.scope_info_enabled(false).build()?);
        if let Some(exporter) = otlp::metrics(http).context("the OTEL_* variables for metrics are refused")? {
            metrics = metrics.with_periodic_exporter(exporter);
        }
        let metrics = metrics.build();
        global::set_meter_provider(metrics.clone());

        let logs = tracing_subscriber::fmt::layer().json().flatten_event(true).with_writer(std::io::stderr);
        let spans = traces.as_ref().map(|traces| {
            let layer = tracing_opentelemetry::layer()
                .with_tracer(traces.tracer(NAME))
                .with_location(false)
                .with_threads(false);
            layer
                .with_tracked_inactivity(false)
                .with_filter(filter_fn(|it| it.is_span() && it.target().starts_with(NAME)))
        });
        tracing_subscriber::registry()
            .with(logs.with_filter(filter.and(filter_fn(|it| it.is_event()))))
            .with(spans)
            .init();
        Ok(Self { traces, metrics })
    }

    /// Sends what is still held. It blocks.
    pub fn stop(self) {
        let outcomes = [
            self.traces.map_or(Ok(()), |traces| traces.shutdown_with_timeout(LAST_EXPORT)),
            self.metrics.shutdown_with_timeout(LAST_EXPORT),
        ];
        outcomes.into_iter().filter_map(Result::err).for_each(|error| tracing::warn!(%error, "telemetry was lost"));
    }
}

fn resource() -> Resource {
    let given = Resource::builder()
        .build()
        .get(&"service.name".into())
        .filter(|name| !name.as_str().starts_with("unknown_service"));
    let version = KeyValue::new("service.version", env!("CARGO_PKG_VERSION"));
    Resource::builder().with_service_name(given.unwrap_or(NAME.into())).with_attribute(version).build()
}

pub fn prometheus_text() -> prometheus::Result<String> {
    prometheus::TextEncoder::new().encode_to_string(&prometheus::gather())
}

/// The span of one RPC, under the caller's trace if its headers name one.
pub fn rpc_span(method: &'static str, headers: &HeaderMap) -> Span {
    let span = tracing::info_span!(
        "rpc",
        otel.name = method,
        otel.kind = "server",
        rpc.system.name = "grpc",
        rpc.method = method
    );
    if !span.is_disabled() {
        let _ = span.set_parent(TraceContextPropagator::new().extract(&HeaderExtractor(headers)));
    }
    span
}

/// A caller's mistake is no error of the server's.
pub fn end_rpc_span(span: &Span, code: Code) {
    span.set_attribute("rpc.status_code", code_name(code));
    if matches!(code, Code::Unknown | Code::DeadlineExceeded | Code::Internal | Code::Unavailable | Code::DataLoss) {
        span.set_status(Status::error(code_name(code)));
    }
}

/// As in `google/rpc/code.proto`.
pub fn code_name(code: Code) -> &'static str {
    const NAMES: [&str; 17] = [
        "OK",
        "CANCELLED",
        "UNKNOWN",
        "INVALID_ARGUMENT",
        "DEADLINE_EXCEEDED",
        "NOT_FOUND",
        "ALREADY_EXISTS",
        "PERMISSION_DENIED",
        "RESOURCE_EXHAUSTED",
        "FAILED_PRECONDITION",
        "ABORTED",
        "OUT_OF_RANGE",
        "UNIMPLEMENTED",
        "INTERNAL",
        "UNAVAILABLE",
        "DATA_LOSS",
        "UNAUTHENTICATED",
    ];
    NAMES[code as usize]
}
