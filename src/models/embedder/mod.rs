//! Turns text into vectors. The model loads in the background, and until it has, recall goes by words alone.

mod args;
mod download;
mod endpoint;
mod folder;
mod local;
mod model;
mod network;
mod probe;
mod sentences;
#[cfg(test)]
mod tests;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::anyhow;
pub use args::EmbedderArgs;
use args::Source;
pub use model::Model;
use tokio::sync::watch;

use super::backoff::backoff;

const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Embedder {
    name: String,
    progress: watch::Receiver<Progress>,
}

enum Progress {
    Off,
    Loading,
    Failed(String),
    Loaded(Arc<Model>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Off,
    Loading,
    Ready,
    /// The model cannot be had, or its endpoint is failing. It is tried again and again.
    Unavailable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub state: State,
    pub model: String,
    pub problem: String,
    pub reads_chinese: bool,
}

/// Some models embed a question differently from the text that answers it.
#[derive(Clone, Copy)]
enum Role {
    Query,
    Passage,
}

impl Embedder {
    /// Returns at once, and fails only for a setting that can never work.
    pub fn start(args: &EmbedderArgs) -> anyhow::Result<Arc<Self>> {
        match args.source()? {
            Some(source) => Self::load_in_background(source),
            None => Ok(Arc::new(Self { name: String::new(), progress: watch::channel(Progress::Off).1 })),
        }
    }

    pub fn is_on(&self) -> bool {
        !matches!(*self.progress.borrow(), Progress::Off)
    }

    pub fn status(&self) -> Status {
        let (state, problem) = match &*self.progress.borrow() {
            Progress::Off => (State::Off, String::new()),
            Progress::Loading => (State::Loading, String::new()),
            Progress::Failed(problem) => (State::Unavailable, problem.clone()),
            Progress::Loaded(model) => {
                model.problem().map_or((State::Ready, String::new()), |it| (State::Unavailable, it))
            }
        };
        let reads_chinese = self.model().is_some_and(|model| model.abilities.reads_chinese());
        Status { state, model: self.name.clone(), problem, reads_chinese }
    }

    /// Waits until the first attempt to load the model has ended, well or not.
    pub async fn settled(&self) {
        let _ = self.progress.clone().wait_for(|progress| !matches!(progress, Progress::Loading)).await;
    }

    /// Once there is a model, it stays the same for the life of the process.
    pub fn model(&self) -> Option<Arc<Model>> {
        match &*self.progress.borrow() {
            Progress::Loaded(model) => Some(model.clone()),
            _ => None,
        }
    }

    fn load_in_background(source: Source) -> anyhow::Result<Arc<Self>> {
        let (report, progress) = watch::channel(Progress::Loading);
        let name = source.name();
        thread::Builder::new().name("load-model".into()).spawn(move || keep_loading(&source, &report))?;
        Ok(Arc::new(Self { name, progress }))
    }
}

/// Ends when the model has loaded or the embedder is gone.
fn keep_loading(source: &Source, report: &watch::Sender<Progress>) {
    for failures in (0..).take_while(|_| !report.is_closed()) {
        // A damaged file can make its parser panic, and the status must still settle.
        let loaded = catch_unwind(AssertUnwindSafe(|| Model::load(source)));
        match loaded.unwrap_or_else(|_| Err(anyhow!("the model's files are damaged"))) {
            Ok(model) => {
                tracing::info!(model = source.name(), "the embedder is ready");
                report.send_replace(Progress::Loaded(Arc::new(model)));
                return;
            }
            Err(error) => {
                let problem = format!("{error:#}");
                tracing::warn!(problem, "recall goes by words alone until the embedding model can be loaded");
                report.send_replace(Progress::Failed(problem));
            }
        }
        thread::sleep(backoff(failures, LONGEST_WAIT));
    }
}
