//! Who may do what. Every way in ends at [`Grant::allows`], with the right that the RPC's entry in `service.rs` names.

use std::{collections::HashMap, str::FromStr, sync::Arc};

use axum::http::{HeaderMap, header::AUTHORIZATION};
use serde::Deserialize;
use toml::Spanned;
use tonic::{Code, Status};

use super::status::status;
use crate::{policies::Watched, text::Digest};

/// A shorter one could be guessed.
const SHORTEST_TOKEN: usize = 16;
const EVERY_TENANT: &str = "*";

/// Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Right {
    Read,
    Write,
    Admin,
}

/// Whose data a request touches.
#[derive(Clone, Copy, Debug)]
pub enum Reach<'a> {
    Nobody,
    Tenant(&'a str),
    Everyone,
}

#[derive(Debug)]
pub struct Grant {
    right: Right,
    tenants: Vec<String>,
}

impl Grant {
    pub fn allows(&self, right: Right, reach: Reach) -> Result<(), Status> {
        let has = |tenant: &str| self.tenants.iter().any(|own| own == tenant);
        let reaches = has(EVERY_TENANT)
            || matches!(reach, Reach::Nobody)
            || matches!(reach, Reach::Tenant(tenant) if has(tenant));
        if !reaches {
            let which = if matches!(reach, Reach::Everyone) { "every tenant" } else { "this tenant" };
            Err(status(Code::PermissionDenied, "WRONG_TENANT", format!("the token is not bound to {which}")))
        } else if self.right < right {
            Err(status(
                Code::PermissionDenied,
                "TOO_FEW_RIGHTS",
                format!("this RPC needs {right} rights, and the token has {}", self.right),
            ))
        } else {
            Ok(())
        }
    }
}

/// By the digest of each token, so that the time a look-up takes tells nothing of one.
pub struct Tokens(HashMap<Digest, Arc<Grant>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// A file with none lets nobody in.
    #[serde(default)]
    tokens: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    token: Spanned<String>,
    tenants: Vec<String>,
    rights: Right,
}

/// Its errors quote nothing of the file.
impl FromStr for Tokens {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let line = |at: usize| text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        let file: File = toml::from_str(text).map_err(|error| {
            let expected =
                "[[tokens]] tables, each with a token, a list of tenants, and rights of read, write or admin";
            anyhow::anyhow!("line {}: expected {expected}", line(error.span().map_or(0, |span| span.start)))
        })?;
        let mut grants = HashMap::new();
        for Entry { token, tenants, rights } in file.tokens {
            let (line, token) = (line(token.span().start), token.into_inner());
            let is_usable = token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic());
            anyhow::ensure!(
                is_usable,
                "line {line}: a token needs {SHORTEST_TOKEN} or more printable ASCII characters, and no space"
            );
            let repeated = grants.insert(Digest::of([token]), Arc::new(Grant { right: rights, tenants }));
            anyhow::ensure!(repeated.is_none(), "line {line}: this token is listed twice");
        }
        Ok(Self(grants))
    }
}

pub enum Access {
    /// Whoever reaches a listener has this grant: it is on loopback, or takes only known certificates.
    Open(Arc<Grant>),
    Tokens(Arc<Watched<Tokens>>),
}

impl Access {
    pub fn new(tokens: Option<Arc<Watched<Tokens>>>) -> Self {
        let everything = || Self::Open(Arc::new(Grant { right: Right::Admin, tenants: vec![EVERY_TENANT.into()] }));
        tokens.map_or_else(everything, Self::Tokens)
    }

    pub fn grant(&self, headers: &HeaderMap) -> Result<Arc<Grant>, Status> {
        let tokens = match self {
            Self::Open(grant) => return Ok(grant.clone()),
            Self::Tokens(tokens) => tokens.current(),
        };
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let token =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        let problem =
            if token.is_some() { "the token is not known" } else { "send the header Authorization: Bearer TOKEN" };
        let grant = token.and_then(|token| tokens.0.get(&Digest::of([token])));
        grant.cloned().ok_or_else(|| status(Code::Unauthenticated, "UNAUTHENTICATED", problem))
    }

    pub fn problem(&self) -> Option<String> {
        if let Self::Tokens(tokens) = self { tokens.problem() } else { None }
    }
}
