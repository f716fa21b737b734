//! One call of an OpenAI-compatible embeddings API.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{
    models::remote::{Failed, Remote},
    recall::vectors::Vector,
    text::Digest,
};

const MAX_ANSWER_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Client {
    remote: Remote,
    model: Option<String>,
    first_answer: Arc<OnceLock<Identity>>,
}

/// What an endpoint's answer tells about its model.
struct Identity {
    model: String,
    dimensions: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the embeddings endpoint failed: {0}")]
    Http(Failed),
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
        Ok(Self {
            remote: Remote::new("--embedder", url, "/embeddings", api_key)?,
            model: model.filter(|model| !model.is_empty()),
            first_answer: Arc::default(),
        })
    }

    pub fn name(&self) -> &str {
        self.model.as_deref().unwrap_or(self.remote.host())
    }

    /// Settled by the first answer. It takes in the name that the server gives, as some ignore the one asked for.
    pub fn id(&self) -> u64 {
        let (model, dimensions) = self.first_answer.get().map_or(("", 0), |first| (&first.model, first.dimensions));
        Digest::of([self.name(), model, &dimensions.to_string()]).short().into()
    }

    /// `None` for a text whose vector is all zeros.
    pub fn call(&self, texts: &[&str], deadline: Duration) -> Result<Vec<Option<Vector>>, Failure> {
        let request = Request { model: self.model.as_deref(), input: texts };
        let Answer { model, mut data } =
            self.remote.post(request, deadline, MAX_ANSWER_BYTES).map_err(Failure::Http)?;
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
}

impl Failure {
    pub fn may_be_the_text(&self) -> bool {
        matches!(self, Self::Http(failed) if failed.may_be_the_text())
    }

    pub fn retry_after(&self) -> Duration {
        if let Self::Http(failed) = self { failed.retry_after } else { Duration::ZERO }
    }
}
