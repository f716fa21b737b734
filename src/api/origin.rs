//! Keeps out web pages: those of another origin, and those whose own name has been pointed at this address.

use std::net::IpAddr;

use axum::http::{HeaderValue, header, request::Parts, uri::Authority};
use tonic::{Code, Status};

use super::status::status;

/// The names under which the API may be called over HTTP.
pub enum Hosts {
    /// With tokens or TLS, for a page under a rebound name has neither the token nor the certificate.
    Any,
    /// These, `localhost` and addresses.
    Only(Vec<String>),
}

impl Hosts {
    pub fn admit(&self, head: &Parts) -> Result<(), Status> {
        let denied = |reason, problem| Err(status(Code::PermissionDenied, reason, problem));
        let header = |name| head.headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let named = head.uri.authority().cloned().or_else(|| header(header::HOST)?.parse::<Authority>().ok());
        let Some(authority) = named.filter(|it| self.include(it.host())) else {
            return denied("HOST_NOT_ALLOWED", "the Host header names no host of --http-hosts");
        };
        let is_same = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(authority.as_str()))
        };
        if !header(header::ORIGIN).is_none_or(is_same) {
            return denied("ORIGIN_NOT_ALLOWED", "a web page of another origin cannot call this API");
        }
        Ok(())
    }

    fn include(&self, host: &str) -> bool {
        let Self::Only(names) = self else { return true };
        host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || names.iter().map(String::as_str).chain(["localhost"]).any(|name| name.eq_ignore_ascii_case(host))
    }
}
