//! One route of an OpenAI-compatible API: its address, its key, and a call with a deadline.

use std::{fmt, fs, path::Path, time::Duration};

use anyhow::{Context, ensure};
use serde::{Serialize, de::DeserializeOwned};
use ureq::{
    Agent,
    http::{
        HeaderValue, Uri,
        header::{AUTHORIZATION, RETRY_AFTER},
    },
};

use super::http;

#[derive(Clone)]
pub(super) struct Remote {
    agent: Agent,
    url: Uri,
    authorization: Option<HeaderValue>,
}

/// Shown without the address or the answer, which can hold a key or a user's text.
#[derive(Debug)]
pub struct Failed {
    error: ureq::Error,
    /// How long the server asked to be left alone.
    pub retry_after: Duration,
}

impl Remote {
    /// `flag` is the setting that gave `url`.
    pub fn new(flag: &str, url: &str, route: &str, api_key: Option<&str>) -> anyhow::Result<Self> {
        let api_key = api_key.map(str::trim).filter(|key| !key.is_empty());
        let authorization = api_key.map(|key| HeaderValue::try_from(format!("Bearer {key}"))).transpose();
        Ok(Self {
            // Users' text goes to the configured address and to no other.
            agent: http::client().max_redirects(0).http_status_as_error(false).build().new_agent(),
            url: address(url, route).with_context(|| format!("{flag} is not a valid http(s) URL"))?,
            authorization: authorization
                .with_context(|| format!("the API key for {flag} holds a control character"))?,
        })
    }

    pub fn host(&self) -> &str {
        self.url.host().unwrap_or_default()
    }

    pub fn post<T: DeserializeOwned>(
        &self,
        body: impl Serialize,
        deadline: Duration,
        max_answer_bytes: u64,
    ) -> Result<T, Failed> {
        let mut request = self.agent.post(&self.url).config().timeout_global(Some(deadline)).build();
        if let Some(authorization) = &self.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let answer = request.send_json(body)?;
        if !answer.status().is_success() {
            let seconds = answer.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            let error = ureq::Error::StatusCode(answer.status().as_u16());
            return Err(Failed { error, retry_after: Duration::from_secs(seconds.unwrap_or(0)) });
        }
        let body = answer.into_body().into_with_config().limit(max_answer_bytes).read_to_vec()?;
        Ok(serde_json::from_slice(&body).map_err(ureq::Error::from)?)
    }
}

impl Failed {
    pub fn is_bad_request(&self) -> bool {
        matches!(self.error, ureq::Error::StatusCode(400 | 422))
    }

    /// Whether a text may be the cause. Some servers answer 500 to one that is too long for them.
    pub fn may_be_the_text(&self) -> bool {
        self.is_bad_request() || matches!(self.error, ureq::Error::StatusCode(413 | 500))
    }
}

impl From<ureq::Error> for Failed {
    fn from(error: ureq::Error) -> Self {
        Self { error, retry_after: Duration::ZERO }
    }
}

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&http::describe(&self.error))
    }
}

/// The key that was given, or the one in `file`.
pub(super) fn api_key(given: Option<&str>, file: Option<&Path>) -> std::io::Result<Option<String>> {
    file.map_or_else(|| Ok(given.map(String::from)), |file| fs::read_to_string(file).map(Some))
}

pub(super) fn parse_deadline(text: &str, longest: Duration) -> anyhow::Result<Duration> {
    let deadline: Duration = text.parse::<jiff::SignedDuration>()?.try_into()?;
    ensure!(!deadline.is_zero() && deadline <= longest, "it must be above zero and at most {longest:?}");
    Ok(deadline)
}

/// Takes a bare host, a base URL as the OpenAI clients do, or the whole address.
fn address(url: &str, route: &str) -> Option<Uri> {
    let url: Uri = url.parse().ok().filter(|url: &Uri| url.host().is_some_and(|host| !host.is_empty()))?;
    let scheme = url.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    let base = match url.path().trim_end_matches('/') {
        "" => "/v1",
        path => path.strip_suffix(route).unwrap_or(path),
    };
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{}{base}{route}{query}", url.authority()?).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_may_be_a_host_a_base_or_the_whole_address() {
        for given in ["http://host:1", "http://host:1/v1/", "http://host:1/v1/embeddings"] {
            assert_eq!(address(given, "/embeddings").unwrap(), "http://host:1/v1/embeddings");
        }
        assert_eq!(address("https://host/a?v=2", "/chat/completions").unwrap(), "https://host/a/chat/completions?v=2");
        assert!(address("host:1", "/embeddings").or(address("ftp://host", "/embeddings")).is_none());
    }
}
