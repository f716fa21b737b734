//! From a URL to a pool of connections.

use std::{net::IpAddr, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use deadpool_postgres::{Manager, Pool, Runtime};
use rustls::{
    ClientConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::Verifier;
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::link::PATIENCE;

const CONNECT: Duration = Duration::from_secs(3);
/// Finds a connection that a firewall has dropped before a request does.
const KEEPALIVE: Duration = Duration::from_secs(30);

pub struct Settings {
    pub url: String,
    /// Trusted beside the system's own.
    pub authorities: Option<PathBuf>,
    pub connections: usize,
}

pub fn pool(settings: &Settings) -> anyhow::Result<Pool> {
    let config = config(&settings.url)?;
    let tls = MakeRustlsConnect::new(tls(settings, config.get_ssl_mode())?);
    let pool = Pool::builder(Manager::new(config, tls)).runtime(Runtime::Tokio1).max_size(settings.connections);
    Ok(pool.create_timeout(Some(CONNECT)).wait_timeout(Some(PATIENCE)).build()?)
}

fn config(url: &str) -> anyhow::Result<Config> {
    // The driver knows one word for TLS, and `tls` checks as much as the strictest.
    let url = ["sslmode=verify-full", "sslmode=verify-ca"]
        .iter()
        .fold(url.to_owned(), |url, mode| url.replace(mode, "sslmode=require"));
    // The driver's own error may quote the password.
    let mut config: Config = url
        .parse()
        .ok()
        .context("expected postgres://USER:PASSWORD@HOST:PORT/DATABASE, with only options that tokio-postgres knows")?;
    ensure!(!config.get_hosts().is_empty() || !config.get_hostaddrs().is_empty(), "the URL names no host");
    // Whoever stands between could turn a preference for TLS into none.
    if config.get_ssl_mode() == SslMode::Prefer {
        let is_local =
            config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        config.ssl_mode(if is_local { SslMode::Disable } else { SslMode::Require });
    }
    if config.get_application_name().is_none() {
        config.application_name("memcar");
    }
    config.keepalives_idle(KEEPALIVE);
    Ok(config)
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        Host::Unix(_) => true,
    }
}

fn tls(settings: &Settings, mode: SslMode) -> anyhow::Result<ClientConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    // A system with no authorities has no verifier, and needs none for this.
    if mode == SslMode::Disable {
        return Ok(builder.with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth());
    }
    let read = |path: &PathBuf| {
        let found = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let found = found.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!found.is_empty(), "{} holds no PEM certificate", path.display());
        Ok(found)
    };
    let authorities = settings.authorities.as_ref().map(read).transpose()?.unwrap_or_default();
    let verifier = Arc::new(Verifier::new_with_extra_roots(authorities, provider)?);
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_database_goes_without_tls_unasked() {
        for (url, mode) in [
            ("postgres://localhost/db", SslMode::Disable),
            ("postgres://[::1]/db", SslMode::Disable),
            ("host=/run/postgresql", SslMode::Disable),
            ("postgres://db.example/db", SslMode::Require),
            ("postgres://localhost,db.example/db?sslmode=prefer", SslMode::Require),
            ("postgres://localhost/db?hostaddr=192.0.2.1", SslMode::Require),
            ("postgres://localhost/db?sslmode=verify-full", SslMode::Require),
            ("postgres://db.example/db?sslmode=disable", SslMode::Disable),
        ] {
            assert_eq!(config(url).unwrap().get_ssl_mode(), mode, "{url}");
        }
    }
}
