//! What the client commands share: which server and user they mean, and how failures read.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, ensure};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Request, Response, Status};

use super::{serve::DEFAULT_LISTEN, stdio};
use crate::pb::Scope;
use crate::pb::memory_service_client::MemoryServiceClient;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Far under the request limit, so that a progress bar moves and the user's live requests get their turn.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_ITEMS: usize = 2_000;

pub type Client = MemoryServiceClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

#[derive(Default, clap::Args)]
pub struct Server {
    /// The server: HOST:PORT, https://HOST:PORT or unix:PATH
    #[arg(long, env = "MEMCAR_ADDRESS", default_value = DEFAULT_LISTEN)]
    address: String,
    /// A bearer token; prefer the variable, since other processes can read a command line
    #[arg(long, env = "MEMCAR_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The authority that signed the server's certificate, in PEM [default: the system's]
    #[arg(long, env = "MEMCAR_SERVER_CA", value_name = "FILE")]
    server_ca: Option<PathBuf>,
    /// A certificate and its key, in one PEM file, for a server that asks for one
    #[arg(long, env = "MEMCAR_CLIENT_CERT", value_name = "FILE")]
    client_cert: Option<PathBuf>,
}

impl Server {
    pub async fn connect(&self) -> anyhow::Result<Client> {
        let Self { address, token, .. } = self;
        let has_scheme = address.starts_with("unix:") || address.contains("://");
        let scheme = if self.server_ca.is_some() || self.client_cert.is_some() { "https" } else { "http" };
        let uri = if has_scheme { address.clone() } else { format!("{scheme}://{address}") };
        let is_tls = uri.starts_with("https:");
        ensure!(is_tls || scheme == "http", "--server-ca and --client-cert need TLS, which {address:?} turns off");
        let endpoint = Endpoint::from_shared(uri)
            .ok()
            .with_context(|| format!("{address:?} is neither HOST:PORT nor unix:PATH"))?;
        let endpoint = if is_tls { endpoint.tls_config(self.tls()?)? } else { endpoint };
        let channel = endpoint.connect_timeout(CONNECT_TIMEOUT).connect().await.map_err(|error| {
            let error = anyhow::Error::new(error);
            let advice =
                if is_tls { "Check --address and the certificates" } else { "Start `memcar serve`, or give --address" };
            anyhow!("no server answers at {address}: {}. {advice}", error.root_cause())
        })?;
        let bearer =
            token.as_ref().map(|token| format!("Bearer {}", token.trim()).parse().context("--token is not printable"));
        // A prompt is as large as the budget that was asked for, which may be over gRPC's default limit.
        Ok(MemoryServiceClient::with_interceptor(channel, Bearer(bearer.transpose()?))
            .max_decoding_message_size(usize::MAX))
    }

    fn tls(&self) -> anyhow::Result<ClientTlsConfig> {
        let mut tls = match &self.server_ca {
            Some(file) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(stdio::read(file)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let Some(pem) = self.client_cert.as_deref().map(stdio::read).transpose()? {
            tls = tls.identity(Identity::from_pem(&pem, &pem));
        }
        Ok(tls)
    }
}

/// One user's memory on one server.
#[derive(clap::Args)]
pub struct Target {
    #[command(flatten)]
    server: Server,
    /// The user's tenant, if not the default one
    #[arg(long, env = "MEMCAR_TENANT")]
    tenant: Option<String>,
    /// Whose memory to use
    #[arg(long, env = "MEMCAR_USER", default_value = "default")]
    user: String,
}

impl Target {
    pub async fn connect(&self) -> anyhow::Result<Client> {
        self.server.connect().await
    }

    /// The scope of one session of the user.
    pub fn session(&self, id: &str) -> Scope {
        Scope { session_id: id.to_owned(), ..self.user() }
    }

    /// The scope of all that the user has.
    pub fn user(&self) -> Scope {
        Scope { tenant: self.tenant.clone().unwrap_or_default(), user_id: self.user.clone(), session_id: String::new() }
    }
}

/// What a prompt or a search may draw on beside the conversation, and how it reads dates.
#[derive(clap::Args)]
pub struct Lookup {
    /// A collection of documents to draw on, the user's own or a shared one; may be repeated
    #[arg(long = "collection", env = "MEMCAR_COLLECTION", value_name = "NAME")]
    pub collections: Vec<String>,
    /// The user's time zone, as an IANA name or an offset such as +08:00; the default is the server's
    #[arg(long, env = "MEMCAR_TIME_ZONE", allow_hyphen_values = true)]
    pub time_zone: Option<String>,
}

/// To a server of this process's own.
pub async fn connect(address: &str) -> anyhow::Result<Client> {
    Server { address: address.into(), ..Server::default() }.connect().await
}

/// Runs of items that each make one request. An item over the limits goes alone.
pub fn batches<T>(mut items: &[T], size: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = items.iter().take(BATCH_ITEMS).take_while(|item| {
            bytes += size(item);
            bytes <= BATCH_BYTES
        });
        let length = fitting.count().max(1);
        items.split_off(..length)
    })
}

/// The body of a response, or the server's own words for what went wrong, without the wire's details.
pub fn answer<T>(response: Result<Response<T>, Status>) -> anyhow::Result<T> {
    response.map(Response::into_inner).map_err(explained)
}

pub fn explained(status: Status) -> anyhow::Error {
    anyhow!("{} ({:?})", status.message(), status.code())
}
