//! The embedder's settings, and the source of vectors that they name.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};

use super::{download, endpoint::Client};
use crate::models::remote;

#[derive(clap::Args, Clone)]
pub struct EmbedderArgs {
    /// The embedding model: minilm, none, a folder with an ONNX model, or the URL of an OpenAI-compatible endpoint
    #[arg(long, env = "MEMCAR_EMBEDDER", hide_env_values = true, value_name = "SOURCE", default_value = "minilm")]
    pub embedder: String,
    /// The model to ask the endpoint for
    #[arg(long, env = "MEMCAR_EMBEDDER_MODEL", value_name = "NAME")]
    pub embedder_model: Option<String>,
    /// The endpoint's API key; prefer the variable, since other processes can read a command line
    #[arg(long, env = "MEMCAR_EMBEDDER_API_KEY", hide_env_values = true, value_name = "KEY")]
    pub embedder_api_key: Option<String>,
    /// A file that holds the endpoint's API key
    #[arg(long, env = "MEMCAR_EMBEDDER_API_KEY_FILE", value_name = "FILE", conflicts_with = "embedder_api_key")]
    pub embedder_api_key_file: Option<PathBuf>,
    /// How long a request waits for the endpoint before it goes by words alone
    #[arg(long, env = "MEMCAR_EMBEDDER_DEADLINE", value_name = "DURATION", default_value = "500ms", value_parser = deadline)]
    pub embedder_deadline: Duration,
    /// Where downloaded models are kept [default: memcar/models, in the user's cache directory]
    #[arg(long, env = "MEMCAR_MODEL_CACHE", value_name = "DIR")]
    pub model_cache: Option<PathBuf>,
}

fn deadline(text: &str) -> anyhow::Result<Duration> {
    remote::parse_deadline(text, Duration::from_secs(60))
}

pub(super) enum Source {
    Default { hub: String, cache: Option<PathBuf> },
    Folder(PathBuf),
    Endpoint { client: Client, deadline: Duration },
}

impl EmbedderArgs {
    pub(super) fn source(&self) -> anyhow::Result<Option<Source>> {
        Ok(Some(match self.embedder.as_str() {
            "none" => return Ok(None),
            "minilm" => Source::Default {
                hub: env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or_else(|| download::HUB.into()),
                cache: self.model_cache.clone().or_else(|| Some(dirs::cache_dir()?.join("memcar/models"))),
            },
            url if url.starts_with("http://") || url.starts_with("https://") => Source::Endpoint {
                client: Client::new(url, self.embedder_model.clone(), self.api_key()?.as_deref())?,
                deadline: self.embedder_deadline,
            },
            folder => {
                ensure!(Path::new(folder).is_dir(), "--embedder must be minilm, none, a folder or an http(s) URL");
                Source::Folder(folder.into())
            }
        }))
    }

    fn api_key(&self) -> anyhow::Result<Option<String>> {
        remote::api_key(self.embedder_api_key.as_deref(), self.embedder_api_key_file.as_deref())
            .context("cannot read --embedder-api-key-file")
    }
}

impl Source {
    /// For the status and the log, so never a whole URL, which can hold a key.
    pub fn name(&self) -> String {
        match self {
            Self::Default { .. } => download::REPOSITORY.into(),
            Self::Folder(folder) => folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into(),
            Self::Endpoint { client, .. } => client.name().into(),
        }
    }
}
