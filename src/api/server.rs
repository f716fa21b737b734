//! Binds the listeners, serves on them, and drains them.

use std::{
    fs,
    net::SocketAddr,
    os::unix::fs::{FileTypeExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use prost_reflect::DescriptorPool;
use tokio::net::{TcpListener, UnixListener};
use tokio_stream::wrappers::UnixListenerStream;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::{
    service::Routes,
    transport::{Server, server::TcpIncoming},
};
use tonic_health::ServingStatus;

use super::{
    Access, Defaults, Limits, MAX_REQUEST_BYTES, Tls, admin,
    gate::{self, Gate},
    http,
    service::Service,
    size_limit,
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

pub struct Listeners {
    pub api: TcpListener,
    pub admin: TcpListener,
    socket: Option<(UnixListener, SocketFile)>,
}

/// Who gets in, and how many.
pub struct Guard {
    pub access: Access,
    pub tls: Option<Tls>,
    /// The names under which the API may be called over HTTP.
    pub hosts: Vec<String>,
    pub limits: Limits,
}

/// Removed on drop.
struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Listeners {
    pub async fn bind(api: SocketAddr, admin: SocketAddr) -> anyhow::Result<Self> {
        Ok(Self {
            api: TcpListener::bind(api).await.with_context(|| format!("cannot listen on {api} (--listen)"))?,
            admin: TcpListener::bind(admin)
                .await
                .with_context(|| format!("cannot listen on {admin} (--admin-listen)"))?,
            socket: None,
        })
    }

    /// Serves the API on a Unix socket too, in place of one that a killed process left.
    pub fn bind_socket(&mut self, path: &Path) -> anyhow::Result<()> {
        let context = || format!("cannot listen on {} (--socket)", path.display());
        if fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket()) {
            ensure!(std::os::unix::net::UnixStream::connect(path).is_err(), "{}: another process serves it", context());
            fs::remove_file(path).with_context(context)?;
        }
        self.socket = Some((UnixListener::bind(path).with_context(context)?, SocketFile(path.into())));
        // An agent in the same pod may run as another user, in the pod's group.
        fs::set_permissions(path, fs::Permissions::from_mode(0o660)).with_context(context)
    }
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
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let _expiry = AbortOnDropHandle::new(tokio::spawn(memory.clone().expire_sessions(defaults.policies.clone())));
    let Guard { access, tls, hosts, limits } = guard;
    let hosts = (matches!(access, Access::Open(_)) && tls.is_none()).then_some(hosts);
    let (gateway, access) = (http::Gateway { descriptors: descriptors()?, hosts }, Arc::new(access));
    let gate = Gate::new(access.clone(), limits);
    let routes: Routes = Routes::new(
        MemoryServiceServer::new(Service { memory, defaults, access }).max_decoding_message_size(MAX_REQUEST_BYTES),
    )
    .add_service(health_service)
    .add_service(reflection().build_v1()?)
    .add_service(reflection().build_v1alpha()?)
    .into_axum_router()
    .layer(axum::middleware::map_response(size_limit::explain))
    .layer(axum::middleware::from_fn_with_state(Arc::new(gateway), http::translate))
    .layer(axum::middleware::from_fn_with_state(Arc::new(gate), gate::pass))
    .into();
    let server = || {
        Server::builder()
            .accept_http1(true)
            // A caller that vanishes in mid-request would otherwise keep its place for good.
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .initial_stream_window_size(FLOW_WINDOW)
            .initial_connection_window_size(2 * FLOW_WINDOW)
            .add_routes(routes.clone())
    };

    // Without nodelay, each small answer waits 40 ms for an acknowledgement.
    let incoming = TcpIncoming::from(listeners.api).with_nodelay(Some(true)).with_keepalive(Some(KEEP_ALIVE));
    let over_tcp = async {
        match tls {
            Some(tls) => server().serve_with_incoming_shutdown(tls.accept(incoming), stop.cancelled()).await,
            None => server().serve_with_incoming_shutdown(incoming, stop.cancelled()).await,
        }
    };
    let over_socket = async {
        let Some((listener, _file)) = listeners.socket else { return Ok(()) };
        server().serve_with_incoming_shutdown(UnixListenerStream::new(listener), stop.cancelled()).await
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
