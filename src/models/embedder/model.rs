//! A loaded embedding model, whether it runs here or behind an endpoint.

use std::{path::Path, sync::Arc};

use anyhow::Context;

use super::{Role, args::Source, download, endpoint::Endpoint, local::Local, probe::Abilities};
use crate::{models::Unavailable, recall::vectors::Vector};

pub struct Model {
    id: u64,
    backend: Backend,
    pub(super) abilities: Abilities,
}

enum Backend {
    Local(Arc<Local>),
    Endpoint(Arc<Endpoint>),
}

impl Model {
    pub(super) fn load(source: &Source) -> anyhow::Result<Self> {
        match source {
            Source::Default { hub, cache } => {
                let cache = cache.as_ref().context("there is no home directory; set --model-cache")?;
                Self::from_folder(&download::default_model(hub, cache)?)
            }
            Source::Folder(folder) => Self::from_folder(folder),
            Source::Endpoint { client, deadline } => {
                let endpoint = Arc::new(Endpoint::new(client.clone(), *deadline));
                let abilities = Abilities::probe(|texts, _| Ok(endpoint.embed_all(texts)?))?;
                Ok(Self { id: endpoint.id(), backend: Backend::Endpoint(endpoint), abilities })
            }
        }
    }

    fn from_folder(folder: &Path) -> anyhow::Result<Self> {
        let local = Arc::new(Local::load(folder)?);
        let abilities =
            Abilities::probe(|texts, role| texts.iter().map(|text| local.embed_now(text, role).map(Some)).collect())?;
        Ok(Self { id: local.network.id, backend: Backend::Local(local), abilities })
    }

    /// The same on every run. Vectors can be compared only if their models' ids are equal.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// False for a text that is mostly in a script the model cannot read. Its vector would be noise.
    pub fn reads(&self, text: &str) -> bool {
        self.abilities.reads(text)
    }

    /// The mean cosine of unrelated sentences, and that of paraphrases, which is always the greater.
    pub fn scale(&self) -> (f32, f32) {
        self.abilities.scale
    }

    /// Blocks, for an endpoint at most until its deadline. `None` means that the query goes by words alone.
    pub fn embed_query(&self, text: &str) -> Option<Vector> {
        match &self.backend {
            _ if is_blank(text) => None,
            Backend::Local(local) => local.embed_now(text.trim(), Role::Query).ok(),
            Backend::Endpoint(endpoint) => endpoint.embed_query(text.trim()),
        }
    }

    /// One answer for each text, at low priority. A text that gets `None` always will; after an error, try again later.
    pub async fn embed_batch(&self, texts: Vec<String>) -> Result<Vec<Option<Vector>>, Unavailable> {
        let filled = texts.iter().filter(|text| !is_blank(text)).map(|text| text.trim().into()).collect();
        let vectors = match &self.backend {
            Backend::Local(local) => local.embed_batch(filled).await,
            Backend::Endpoint(endpoint) => endpoint.embed_batch(filled).await?,
        };
        let mut vectors = vectors.into_iter();
        Ok(texts.iter().map(|text| if is_blank(text) { None } else { vectors.next()? }).collect())
    }

    /// Why the model does not answer at the moment.
    pub(super) fn problem(&self) -> Option<String> {
        match &self.backend {
            Backend::Local(_) => None,
            Backend::Endpoint(endpoint) => endpoint.problem(),
        }
    }
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}
