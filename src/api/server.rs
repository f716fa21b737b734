//! Puts the services behind their checks, serves them on the listeners, and drains them.

use std::{sync::Arc, time::Duration};

use axum::middleware::from_fn_with_state;
use prost_reflect::DescriptorPool;
use tokio_stream::wrappers::UnixListenerStream;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::{
    service::Routes,
    transport::{Server, server::TcpIncoming},
};
use tonic_health::{
    ServingStatus,
    pb::health_server::{Health, HealthServer},
};

use super::{
    Access, Defaults, Limits, Listeners, MAX_REQUEST_BYTES, Tls, admin,
    connections::Connections,
    gate::{self, Gate},
    http::{self, Gateway},
    origin::Hosts,
    service::Service,
};
use crate::{
    memory::Memory,
    pb::memory_service_server::{MemoryServiceServer, SERVICE_NAME},
};

const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
/// How long running requests get after the stop signal. Nothing is lost if they are cut off: an answer follows its fsync.
const DRAIN: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(60);
/// HTTP/2's default of 64 KiB would make a large tool output wait for hundreds of acknowledgements.
const FLOW_WINDOW: u32 = 4 << 20;

/// Who gets in, and how many.
pub struct Guard {
    pub access: Access,
    pub tls: Option<Tls>,
    /// The names under which the API may be called over HTTP.
    pub hosts: Vec<String>,
    pub limits: Limits,
}

/// Those of the API and of gRPC health.
pub fn descriptors() -> anyhow::Result<DescriptorPool> {
    let mut descriptors = DescriptorPool::decode(DESCRIPTORS)?;
    descriptors.decode_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)?;
    Ok(descriptors)
}

/// Serves until `stop` is cancelled and the running requests have finished.
pub async fn serve(
    memory: Arc<Memory>,
    defaults: Defaults,
    listeners: Listeners,
    guard: Guard,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
    let _expiry = AbortOnDropHandle::new(tokio::spawn(memory.clone().expire_sessions(defaults.policies.clone())));
    let Guard { access, tls, hosts, limits } = guard;
    let hosts = if matches!(access, Access::Open(_)) && tls.is_none() { Hosts::Only(hosts) } else { Hosts::Any };
    let routes = routes(Service { memory, defaults, access: Arc::new(access) }, health_service, hosts, limits)?;
    let server = || {
        Server::builder()
            .accept_http1(true)
            // A caller that vanishes in mid-request would otherwise keep its place for good.
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .initial_stream_window_size(FLOW_WINDOW)
            .initial_connection_window_size(2 * FLOW_WINDOW)
            .add_routes(routes.clone())
    };

    let connections = Connections::new(limits.requests);
    // Without nodelay, each small answer waits 40 ms for an acknowledgement.
    let incoming = TcpIncoming::from(listeners.api).with_nodelay(Some(true)).with_keepalive(Some(KEEP_ALIVE));
    let incoming = connections.admit(incoming);
    let over_tcp = async {
        match tls {
            Some(tls) => server().serve_with_incoming_shutdown(tls.accept(incoming), stop.cancelled()).await,
            None => server().serve_with_incoming_shutdown(incoming, stop.cancelled()).await,
        }
    };
    let over_socket = async {
        let Some((listener, _file)) = listeners.socket else { return Ok(()) };
        server()
            .serve_with_incoming_shutdown(connections.admit(UnixListenerStream::new(listener)), stop.cancelled())
            .await
    };
    let deadline = async {
        stop.cancelled().await;
        tracing::info!("draining");
        for service in ["", SERVICE_NAME] {
            health.set_service_status(service, ServingStatus::NotServing).await;
        }
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        drained = async { tokio::try_join!(over_tcp, over_socket) } => drop(drained?),
        failed = axum::serve(listeners.admin, admin::router(stop.clone())).into_future() => failed?,
        () = deadline => tracing::warn!("stopping with connections still open"),
    }
    Ok(())
}

/// A request passes the gate, then the gateway, and then reaches its service.
fn routes(service: Service, health: HealthServer<impl Health>, hosts: Hosts, limits: Limits) -> anyhow::Result<Routes> {
    let gate = Gate::new(service.access.clone(), limits);
    let gateway = Gateway { descriptors: descriptors()?, hosts };
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let router = Routes::new(MemoryServiceServer::new(service).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .into_axum_router()
        .layer(from_fn_with_state(Arc::new(gateway), http::translate))
        .layer(from_fn_with_state(Arc::new(gate), gate::pass));
    Ok(router.into())
}
