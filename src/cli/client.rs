//! What the client commands share: which server and user they mean, and how failures read.

use std::time::Duration;

use anyhow::{Context, anyhow};
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status};

use super::serve::DEFAULT_LISTEN;
use crate::pb::Scope;
use crate::pb::memory_service_client::MemoryServiceClient;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Far under the request limit, so that a progress bar moves and the user's live requests get their turn.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_ITEMS: usize = 2_000;

pub type Client = MemoryServiceClient<Channel>;

#[derive(clap::Args)]
pub struct Server {
    /// The server: HOST:PORT or unix:PATH
    #[arg(long, env = "MEMCAR_ADDRESS", default_value = DEFAULT_LISTEN)]
    address: String,
}

impl Server {
    pub async fn connect(&self) -> anyhow::Result<Client> {
        connect(&self.address).await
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

pub async fn connect(address: &str) -> anyhow::Result<Client> {
    let has_scheme = address.starts_with("unix:") || address.contains("://");
    let uri = if has_scheme { address.to_owned() } else { format!("http://{address}") };
    let endpoint =
        Endpoint::from_shared(uri).ok().with_context(|| format!("{address:?} is neither HOST:PORT nor unix:PATH"))?;
    let channel = endpoint.connect_timeout(CONNECT_TIMEOUT).connect().await.map_err(|error| {
        let error = anyhow::Error::new(error);
        anyhow!("no server answers at {address}: {}. Start `memcar serve`, or give --address", error.root_cause())
    })?;
    // A prompt is as large as the budget that was asked for, which may be over gRPC's default limit.
    Ok(Client::new(channel).max_decoding_message_size(usize::MAX))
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
