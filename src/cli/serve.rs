//! `memcar serve`: reads the configuration once, opens the store, and serves until told to stop.

mod folder;
mod security;
mod sizing;
mod store;

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use clap::Parser;
use jiff::tz::TimeZone;
use tokio::{
    signal::unix::{SignalKind, signal},
    task::{JoinHandle, spawn_blocking},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use self::{folder::Folder, security::Security, sizing::Sizing, store::Store};
use crate::{
    api::{self, Listeners},
    memory::Memory,
    models::{Embedder, EmbedderArgs, Llm, LlmArgs},
    policies::{Policies, Watched},
    recall::Weights,
    telemetry::{Telemetry, metrics},
    text::Encoding,
};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:7411";
/// Long enough to load a model that is on disk, so that the first requests get it too. A download is not waited for.
const MODEL_WAIT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct DataDir {
    /// Where memory is stored [default: memcar, in the user's data directory]
    #[arg(long, env = "MEMCAR_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl DataDir {
    pub fn path(&self) -> anyhow::Result<PathBuf> {
        let default = || Some(dirs::data_dir()?.join("memcar"));
        let path = self.data_dir.clone().or_else(default).context("there is no home directory; set --data-dir")?;
        ensure!(!path.as_os_str().is_empty(), "--data-dir is empty");
        Ok(path)
    }
}

#[derive(Parser)]
pub struct Args {
    #[command(flatten)]
    data_dir: DataDir,
    /// The address of the API, gRPC health and reflection
    #[arg(long, env = "MEMCAR_LISTEN", value_name = "ADDR", default_value = DEFAULT_LISTEN, value_parser = address)]
    listen: SocketAddr,
    /// The host names, beside localhost and addresses, under which the API may be called over HTTP
    #[arg(long, env = "MEMCAR_HTTP_HOSTS", value_name = "NAMES", value_delimiter = ',')]
    http_hosts: Vec<String>,
    /// The address of the probes and metrics
    #[arg(long, env = "MEMCAR_ADMIN_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7412", value_parser = address)]
    admin_listen: SocketAddr,
    /// A Unix socket that serves the API too [default: memcar.sock in the data directory, if that is used]
    #[arg(long, env = "MEMCAR_SOCKET", value_name = "PATH")]
    socket: Option<PathBuf>,
    #[command(flatten)]
    store: Store,
    #[command(flatten)]
    security: Security,
    #[command(flatten)]
    pub config: Config,
    #[command(flatten)]
    folder: Folder,
    /// How many requests may run or wait at once; more are refused
    #[arg(long, env = "MEMCAR_MAX_REQUESTS", value_name = "COUNT", default_value_t = 480, value_parser = clap::value_parser!(u16).range(1..))]
    max_requests: u16,
    /// The memory that the cache and the running requests are sized to [default: the container's limit]
    #[arg(long, env = "MEMCAR_MEMORY_MIB", value_name = "MIB")]
    memory_mib: Option<u32>,
    /// What to log, as a level or a tracing filter
    #[arg(long, env = "MEMCAR_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
}

/// What decides the answers, wherever the server runs.
#[derive(Clone, clap::Args)]
pub struct Config {
    #[command(flatten)]
    pub embedder: EmbedderArgs,
    #[command(flatten)]
    llm: LlmArgs,
    /// A TOML file of policies, which is read again when it changes [default: the built-in policy]
    #[arg(long, env = "MEMCAR_POLICY", value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The ranker's weights, as `memcar fit` writes them [default: the built-in table]
    #[arg(long, env = "MEMCAR_WEIGHTS", value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The time zone of a request that names none
    #[arg(long, env = "MEMCAR_TIME_ZONE", value_name = "ZONE", default_value = "UTC", value_parser = api::time::zone, allow_hyphen_values = true)]
    pub time_zone: TimeZone,
    /// Collections that every prompt and search may draw on, separated by commas
    #[arg(long, env = "MEMCAR_COLLECTIONS", value_name = "NAMES", value_delimiter = ',')]
    collections: Vec<String>,
    /// How much memory the users that are not being served may keep [default: by the memory limit, or else 64]
    #[arg(long, env = "MEMCAR_CACHE_MIB", value_name = "MIB")]
    cache_mib: Option<u32>,
}

impl Config {
    pub fn weights(&self) -> anyhow::Result<Weights> {
        let Some(path) = &self.weights else { return Ok(Weights::default()) };
        let read = || anyhow::Ok(std::fs::read_to_string(path)?.parse()?);
        read().with_context(|| format!("cannot read --weights {}", path.display()))
    }
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    std::net::ToSocketAddrs::to_socket_addrs(text)?.min().context("the name has no address")
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let telemetry = Telemetry::start(&args.log, crate::models::http::client())?;
    metrics::start_at_zero();
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut server = Running::start(&args).await?;
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = server.store_failed.cancelled() => {
            // sled recovers only by a restart, and dropping it now could hang.
            tracing::error!("the store has failed; exiting so that a restart recovers it");
            std::process::exit(1);
        }
        failed = &mut server.task => return failed?,
    }
    let stopped = server.stop().await;
    spawn_blocking(|| telemetry.stop()).await?;
    stopped
}

struct Running {
    address: SocketAddr,
    memory: Arc<Memory>,
    task: JoinHandle<anyhow::Result<()>>,
    stop: CancellationToken,
    store_failed: CancellationToken,
    _chores: [AbortOnDropHandle<()>; 2],
}

impl Running {
    async fn start(args: &Args) -> anyhow::Result<Self> {
        let (access, tls) = args.security.start(args.listen)?;
        let directory = args.data_dir.path()?;
        let (stop, store_failed) = (CancellationToken::new(), CancellationToken::new());
        let Config { time_zone, mut collections, cache_mib, .. } = args.config.clone();
        collections.extend(args.folder.collection().context("--documents is refused")?);
        let sizing = Sizing::within(args.memory_mib);
        let cache_bytes = cache_mib.map_or(sizing.cache_bytes, |mib| (mib as usize) << 20);
        let limits = api::Limits { requests: args.max_requests.into(), request_bytes: sizing.request_bytes };
        let (weights, embedder) = (args.config.weights()?, Embedder::start(&args.config.embedder)?);
        let llm = Llm::start(&args.config.llm)?;
        let policies = match &args.config.policy {
            Some(path) => Watched::start(path).context("--policy is refused")?,
            None => Watched::fixed(Policies::default()),
        };
        let tokenizer = spawn_blocking(|| Encoding::default().load());
        let journal = args.store.open(&directory, store_failed.clone()).await?;
        tokenizer.await?;
        spawn_blocking(crate::condense::warm_up);
        spawn_blocking(crate::profile::rules::warm_up);
        let _ = tokio::time::timeout(MODEL_WAIT, embedder.settled()).await;

        let mut listeners = Listeners::bind(args.listen, args.admin_listen).await?;
        if let Some(path) = &args.socket {
            listeners.bind_socket(path)?;
        } else if args.store.postgres_url.is_none()
            && let Err(error) = listeners.bind_socket(&directory.join("memcar.sock"))
        {
            // Some volumes cannot hold a socket, and some paths are too long for one.
            tracing::warn!("serving on TCP alone: {error:#}");
        }
        let address = listeners.api.local_addr()?;
        tracing::info!(listen = %address, admin_listen = %listeners.admin.local_addr()?, data_dir = %directory.display(), cache_mib = cache_bytes >> 20, "serving");
        let memory = Memory::new(journal, embedder, llm, weights, cache_bytes);
        let folder = tokio::spawn(args.folder.clone().keep_in_step(memory.clone()));
        let _chores =
            [folder, tokio::spawn(memory.clone().drop_idle_users(args.store.purge_delay))].map(AbortOnDropHandle::new);
        let task = tokio::spawn(api::serve(
            memory.clone(),
            api::Defaults { policies, time_zone, collections },
            listeners,
            api::Guard { access, tls, hosts: args.http_hosts.clone(), limits },
            stop.clone(),
        ));
        Ok(Self { address, memory, task, stop, store_failed, _chores })
    }

    async fn stop(self) -> anyhow::Result<()> {
        self.stop.cancel();
        self.task.await?
    }
}

/// A real server on free ports, whose data is gone when it stops unless it is told where to keep it.
pub struct Scratch {
    server: Running,
    _directory: tempfile::TempDir,
}

impl Scratch {
    pub async fn start(config: &Config, keep_in: Option<&Path>) -> anyhow::Result<Self> {
        let directory = tempfile::tempdir()?;
        let any_port = SocketAddr::from(([127, 0, 0, 1], 0));
        let mut defaults = Args::try_parse_from(["serve"])?;
        defaults.store.postgres_url = None;
        let args = Args {
            data_dir: DataDir { data_dir: Some(keep_in.unwrap_or(directory.path()).into()) },
            config: config.clone(),
            listen: any_port,
            admin_listen: any_port,
            socket: None,
            security: Security::NONE,
            folder: defaults.folder.none(),
            ..defaults
        };
        Ok(Self { server: Running::start(&args).await?, _directory: directory })
    }

    pub fn memory(&self) -> &Arc<Memory> {
        &self.server.memory
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub async fn stop(self) -> anyhow::Result<()> {
        self.server.stop().await
    }
}
