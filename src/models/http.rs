//! What all outgoing HTTP shares: the platform's certificates, and errors that are safe to log.

use ureq::{
    Agent, Error,
    config::ConfigBuilder,
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

pub fn client() -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("memcar/", env!("CARGO_PKG_VERSION")))
}

/// Some of ureq's messages quote the address or the answer, which can hold a key or a user's text.
pub(super) fn describe(error: &Error) -> String {
    match error {
        Error::StatusCode(status) => format!("HTTP status {status}"),
        Error::Timeout(_) | Error::BodyStalled => "no answer in time".into(),
        Error::Io(_) | Error::HostNotFound | Error::ConnectionFailed | Error::Tls(_) | Error::Rustls(_) => {
            error.to_string()
        }
        Error::InvalidProxyUrl | Error::ConnectProxyFailed(_) => "the proxy failed".into(),
        Error::BadUri(_) | Error::Http(_) => "an address that is not valid".into(),
        _ => "an answer of the wrong form".into(),
    }
}
