//! Fetches the default model once. A file appears under its name only when it is whole and its hash is right.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use sha2::{Digest, Sha256};

use crate::models::http;

pub const HUB: &str = "https://huggingface.co";
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";

const FILES: [Pinned; 2] = [
    Pinned { path: "tokenizer.json", sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0" },
    Pinned {
        path: "onnx/model_quantized.onnx",
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
];
const MAX_BYTES: u64 = 32 << 20;
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub struct Pinned<'a> {
    pub path: &'a str,
    pub sha256: &'a str,
}

/// The folder that holds the model.
pub fn default_model(hub: &str, cache: &Path) -> anyhow::Result<PathBuf> {
    let folder = cache.join(REPOSITORY);
    for file in &FILES {
        file.fetch(&format!("{}/{REPOSITORY}/resolve/main", hub.trim_end_matches('/')), &folder)?;
    }
    Ok(folder)
}

impl Pinned<'_> {
    pub fn fetch(&self, base_url: &str, folder: &Path) -> anyhow::Result<()> {
        let target = folder.join(self.path);
        // Checked before the lock too, so that a filled cache may be read-only.
        if self.is_at(&target) {
            return Ok(());
        }
        let _lock =
            lock(&target).with_context(|| format!("cannot write to {}; set --model-cache", folder.display()))?;
        if self.is_at(&target) {
            return Ok(());
        }
        tracing::info!(file = self.path, "downloading the embedding model");
        // One name for every process, so what a killed one left is overwritten.
        let partial = target.with_added_extension("partial");
        let fetched = self.download(base_url, &partial).and_then(|()| Ok(fs::rename(&partial, &target)?));
        let _ = fs::remove_file(&partial);
        fetched.with_context(|| format!("cannot download {}", self.path))
    }

    fn download(&self, base_url: &str, to: &Path) -> anyhow::Result<()> {
        let patience = Some(LONGEST_SILENCE);
        let client = http::client().timeout_resolve(patience).timeout_connect(patience).timeout_per_read(patience);
        let answer = client.build().new_agent().get(format!("{base_url}/{}", self.path)).call();
        let body = answer.map_err(|error| anyhow!(http::describe(&error)))?.into_body();
        io::copy(&mut body.into_with_config().limit(MAX_BYTES).reader(), &mut File::create(to)?)?;
        ensure!(self.is_at(to), "its SHA-256 is not the expected one");
        Ok(())
    }

    /// Run at every start, which also catches a file that a power cut has torn.
    fn is_at(&self, path: &Path) -> bool {
        sha256(path).is_ok_and(|found| found == self.sha256)
    }
}

/// Held until the file is dropped or the process dies.
fn lock(target: &Path) -> io::Result<File> {
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::create(target.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let read = bytes.len();
        file.consume(read);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
