//! A file that is read again when it changes. It is polled by its path, which also follows the swap of links by
//! which Kubernetes updates a ConfigMap or a Secret.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Arc, Weak},
    thread,
    time::Duration,
};

use anyhow::{Context, ensure};
use parking_lot::RwLock;

const POLL: Duration = Duration::from_millis(500);
/// As much as a ConfigMap holds.
const MOST_BYTES: u64 = 1 << 20;

pub struct Watched<T> {
    /// The last good content, and why the file is refused now, if it is.
    state: RwLock<(Arc<T>, Option<String>)>,
}

impl<T> Watched<T> {
    pub fn fixed(value: T) -> Arc<Self> {
        Arc::new(Self { state: RwLock::new((Arc::new(value), None)) })
    }

    pub fn current(&self) -> Arc<T> {
        self.state.read().0.clone()
    }

    pub fn problem(&self) -> Option<String> {
        self.state.read().1.clone()
    }
}

impl<T: FromStr<Err: Into<anyhow::Error>> + Send + Sync + 'static> Watched<T> {
    /// Fails if the file is bad now.
    pub fn start(path: &Path) -> anyhow::Result<Arc<Self>> {
        let text = text_of(path)?;
        let watched = Self::fixed(parse(path, &text)?);
        let (weak, path) = (Arc::downgrade(&watched), path.to_owned());
        thread::Builder::new().name("watch".into()).spawn(move || Self::poll(weak, path, text))?;
        Ok(watched)
    }

    fn poll(weak: Weak<Self>, path: PathBuf, first: String) {
        let mut taken = Ok(first);
        let mut seen = taken.clone();
        while let Some(watched) = weak.upgrade() {
            thread::sleep(POLL);
            let text = text_of(&path).map_err(|error| format!("{error:#}"));
            // Half of a file that is being written can be valid, so a change has to stand for a whole poll.
            let has_stood = std::mem::replace(&mut seen, text.clone()) == text;
            if !has_stood || text == taken {
                continue;
            }
            taken = text;
            match taken.clone().and_then(|text| parse(&path, &text).map_err(|error| format!("{error:#}"))) {
                Ok(value) => {
                    *watched.state.write() = (Arc::new(value), None);
                    tracing::info!(path = %path.display(), "reloaded");
                }
                Err(problem) => {
                    tracing::error!(problem, "a changed file was refused; the last good one still holds");
                    watched.state.write().1 = Some(problem);
                }
            }
        }
    }
}

pub fn read<T: FromStr<Err: Into<anyhow::Error>>>(path: &Path) -> anyhow::Result<T> {
    parse(path, &text_of(path)?)
}

fn parse<T: FromStr<Err: Into<anyhow::Error>>>(path: &Path, text: &str) -> anyhow::Result<T> {
    text.parse().map_err(Into::into).with_context(|| path.display().to_string())
}

fn text_of(path: &Path) -> anyhow::Result<String> {
    let mut text = String::new();
    let bytes = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_string(&mut text));
    let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes as u64 <= MOST_BYTES, "{} is over the limit of 1 MiB", path.display());
    Ok(text)
}
