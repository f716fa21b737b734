//! What the client commands share: which server and user they mean, and how failures read.

use std::time::Duration;

use anyhow::{Context, anyhow};
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status};

use super::serve::DEFAULT_LISTEN;
use crate::pb::Scope;
use crate::pb::memory_service_client::MemoryServiceClient;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub type Client = MemoryServiceClient<Channel>;

/// One user's memory on one server.
#[derive(clap::Args)]
pub struct Target {
    /// The server: HOST:PORT or unix:PATH
    #[arg(long, env = "MEMCAR_ADDRESS", default_value = DEFAULT_LISTEN)]
    address: String,
    /// The user's tenant, if not the default one
    #[arg(long, env = "MEMCAR_TENANT")]
    tenant: Option<String>,
    /// Whose memory to use
    #[arg(long, env = "MEMCAR_USER", default_value = "default")]
    user: String,
}

impl Target {
    pub async fn connect(&self) -> anyhow::Result<Client> {
        connect(&self.address).await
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

/// The body of a response, or the server's own words for what went wrong, without the wire's details.
pub fn answer<T>(response: Result<Response<T>, Status>) -> anyhow::Result<T> {
    response.map(Response::into_inner).map_err(|status| anyhow!("{} ({:?})", status.message(), status.code()))
}
