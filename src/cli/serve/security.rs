//! The flags for tokens and TLS, and the rule that an API beyond loopback needs one of them.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, ensure};

use crate::{
    api::{Access, Tls},
    policies::Watched,
};

#[derive(clap::Args)]
pub struct Security {
    /// A TOML file of bearer tokens, which is read again when it changes; with it, every request needs one
    #[arg(long, env = "MEMCAR_TOKENS", value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// The API's certificate chain, in PEM
    #[arg(long, env = "MEMCAR_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, env = "MEMCAR_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Take only clients whose certificate one of these authorities has signed
    #[arg(long, env = "MEMCAR_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
}

impl Security {
    pub const NONE: Self = Self { tokens: None, tls_cert: None, tls_key: None, tls_client_ca: None };

    pub fn start(&self, listen: SocketAddr) -> anyhow::Result<(Access, Option<Tls>)> {
        let is_local = listen.ip().to_canonical().is_loopback();
        ensure!(
            is_local || self.tokens.is_some() || self.tls_client_ca.is_some(),
            "--listen {listen} would let anyone on the network read and delete every user's memory; \
             give --tokens or --tls-client-ca, or listen on loopback"
        );
        if !is_local && self.tls_cert.is_none() {
            tracing::warn!("without --tls-cert, tokens and memory cross the network as plain text");
        }
        let tokens = self.tokens.as_deref().map(Watched::start).transpose().context("--tokens is refused")?;
        let files = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        let tls = files.map(|(chain, key)| Tls::start(chain, key, self.tls_client_ca.as_deref())).transpose()?;
        Ok((Access::new(tokens), tls))
    }
}
