//! One call of an OpenAI-compatible embeddings API.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use ureq::{
    Agent,
    http::{HeaderValue, Uri, header::AUTHORIZATION},
};

use crate::{models::http, recall::vectors::Vector, text::Digest};

const MAX_ANSWER_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: Uri,
    model: Option<String>,
    authorization: Option<HeaderValue>,
    first_answer: Arc<OnceLock<Identity>>,
}

/// What an endpoint's answer tells about its model.
struct Identity {
    model: String,
    dimensions: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the embeddings endpoint failed: {}", http::describe(.0))]
    Http(ureq::Error),
    #[error("the embeddings endpoint did not answer with one vector of the usual length for each text")]
    Shape,
}

#[derive(Serialize)]
struct Request<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    input: &'a [&'a str],
}

#[derive(Deserialize)]
struct Answer {
    model: Option<String>,
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Client {
    pub fn new(url: &str, model: Option<String>, api_key: Option<&str>) -> anyhow::Result<Self> {
        let api_key = api_key.map(str::trim).filter(|key| !key.is_empty());
        let authorization = api_key.map(|key| HeaderValue::try_from(format!("Bearer {key}"))).transpose();
        Ok(Self {
            // Users' text goes to the configured address and to no other.
            agent: http::client().max_redirects(0).build().new_agent(),
            url: embeddings_url(url).context("--embedder is not a valid URL")?,
            model: model.filter(|model| !model.is_empty()),
            authorization: authorization.context("the embedder's API key holds a control character")?,
            first_answer: Arc::default(),
        })
    }

    pub fn name(&self) -> &str {
        self.model.as_deref().or(self.url.host()).unwrap_or_default()
    }

    /// Settled by the first answer. It takes in the name that the server gives, as some ignore the one asked for.
    pub fn id(&self) -> u64 {
        let (model, dimensions) = self.first_answer.get().map_or(("", 0), |first| (&first.model, first.dimensions));
        Digest::of([self.name(), model, &dimensions.to_string()]).short()
    }

    /// `None` for a text whose vector is all zeros.
    pub fn call(&self, texts: &[&str], deadline: Duration) -> Result<Vec<Option<Vector>>, Failure> {
        let Answer { model, mut data } = self.post(texts, deadline).map_err(Failure::Http)?;
        data.sort_by_key(|item| item.index);
        let dimensions = data.first().map_or(0, |item| item.embedding.len());
        let fits = |(at, item): (usize, &Item)| item.index.unwrap_or(at) == at && item.embedding.len() == dimensions;
        if dimensions == 0 || data.len() != texts.len() || !data.iter().enumerate().all(fits) {
            return Err(Failure::Shape);
        }
        let first = self.first_answer.get_or_init(|| Identity { model: model.unwrap_or_default(), dimensions });
        if first.dimensions != dimensions {
            return Err(Failure::Shape);
        }
        Ok(data.iter().map(|item| Vector::from_floats(&item.embedding)).collect())
    }

    fn post(&self, input: &[&str], deadline: Duration) -> Result<Answer, ureq::Error> {
        let mut request = self.agent.post(&self.url).config().timeout_global(Some(deadline)).build();
        if let Some(authorization) = &self.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let answer = request.send_json(Request { model: self.model.as_deref(), input })?;
        if answer.status().is_redirection() {
            return Err(ureq::Error::StatusCode(answer.status().as_u16()));
        }
        let body = answer.into_body().into_with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        Ok(serde_json::from_slice(&body)?)
    }
}

impl Failure {
    /// Whether a text may be the cause. Some servers answer 500 to one that is too long for them.
    pub fn may_be_the_text(&self) -> bool {
        matches!(self, Self::Http(ureq::Error::StatusCode(400 | 413 | 422 | 500)))
    }
}

/// Takes a bare host, a base URL as the OpenAI clients do, or the whole address.
pub fn embeddings_url(url: &str) -> Option<Uri> {
    let url: Uri = url.parse().ok().filter(|url: &Uri| url.host().is_some_and(|host| !host.is_empty()))?;
    let base = match url.path().trim_end_matches('/') {
        "" => "/v1",
        path => path.strip_suffix("/embeddings").unwrap_or(path),
    };
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{}://{}{base}/embeddings{query}", url.scheme()?, url.authority()?).parse().ok()
}
