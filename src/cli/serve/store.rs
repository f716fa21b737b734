//! The flags that say where the journal is, and opening it there.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use crate::journal::{self, Embedded, Journal, Postgres, postgres};

#[derive(clap::Args)]
pub struct Store {
    /// Keep memory in this PostgreSQL database, which any number of replicas can share, and not in the data directory
    #[arg(long, env = "MEMCAR_POSTGRES_URL", value_name = "URL", hide_env_values = true)]
    pub postgres_url: Option<String>,
    /// Authorities for the database's certificate, in PEM, beside the system's
    #[arg(long, env = "MEMCAR_POSTGRES_CA", value_name = "FILE")]
    postgres_ca: Option<PathBuf>,
    /// The most connections to the database
    #[arg(long, env = "MEMCAR_POSTGRES_CONNECTIONS", value_name = "COUNT", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    postgres_connections: u16,
    /// Writes are refused when the disk has less free space than this
    #[arg(long, env = "MEMCAR_MIN_FREE_MIB", value_name = "MIB", default_value_t = 64)]
    min_free_mib: u32,
    /// How long deleted bytes may stay in the data directory or, with PostgreSQL, in another replica's memory
    #[arg(long, env = "MEMCAR_PURGE_DELAY", value_name = "DURATION", default_value = "5m", value_parser = duration)]
    pub purge_delay: Duration,
}

fn duration(text: &str) -> anyhow::Result<Duration> {
    Ok(text.parse::<jiff::SignedDuration>()?.try_into()?)
}

impl Store {
    pub async fn open(&self, directory: &Path, failed: CancellationToken) -> anyhow::Result<Arc<dyn Journal>> {
        if let Some(url) = self.postgres_url.clone() {
            if Embedded::is_at(directory) {
                tracing::warn!(
                    "the memory in the data directory is not used with --postgres-url; export and restore it"
                );
            }
            let settings = postgres::Settings {
                url,
                authorities: self.postgres_ca.clone(),
                connections: self.postgres_connections.into(),
            };
            return Ok(Arc::new(Postgres::open(&settings).await.context("cannot use --postgres-url")?));
        }
        let settings = journal::Settings {
            directory: directory.into(),
            min_free_bytes: u64::from(self.min_free_mib) << 20,
            purge_delay: self.purge_delay,
        };
        let journal = block_in_place(|| Embedded::open(&settings, failed));
        Ok(Arc::new(journal.with_context(|| format!("cannot open the data directory {}", directory.display()))?))
    }
}
