//! A model in this process: which threads run it for a query, and which for a batch.

use std::{
    iter,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::{Arc, LazyLock},
};

use anyhow::anyhow;
use parking_lot::Mutex;
use rten::ThreadPool;
use tokio::task::JoinSet;

use super::{Role, network::Network};
use crate::{
    models::background::{CORES, Lanes},
    recall::vectors::Vector,
};

static LANES: LazyLock<Lanes> = LazyLock::new(|| Lanes::new("embed", *CORES));

pub struct Local {
    pub network: Network,
    /// One thread each: on a short text, more threads lose as much time in handing work over as they gain.
    query_threads: Vec<Arc<ThreadPool>>,
}

impl Local {
    /// To be called at normal priority, which the threads for queries inherit.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            network: Network::load(folder)?,
            query_threads: iter::repeat_with(one_thread).take(*CORES).collect(),
        })
    }

    pub fn embed_now(&self, text: &str, role: Role) -> anyhow::Result<Vector> {
        // A running query holds a reference to its thread.
        let least_busy = self.query_threads.iter().min_by_key(|thread| Arc::strong_count(thread));
        self.embed(text, role, &least_busy.cloned().unwrap_or_else(one_thread))
    }

    /// A core for each text gets more done than all cores on one text after another.
    pub async fn embed_batch(self: &Arc<Self>, texts: Vec<String>) -> Vec<Option<Vector>> {
        let mut vectors = vec![None; texts.len()];
        let waiting = Arc::new(Mutex::new(texts.into_iter().enumerate()));
        let lane = || {
            let (local, waiting) = (self.clone(), waiting.clone());
            LANES.run(move || {
                let thread = one_thread();
                let texts = iter::from_fn(|| waiting.lock().next());
                texts.map(|(at, text)| (at, local.embed(&text, Role::Passage, &thread).ok())).collect::<Vec<_>>()
            })
        };
        let lanes: JoinSet<_> = iter::repeat_with(lane).take(vectors.len().min(*CORES)).collect();
        for (at, vector) in lanes.join_all().await.into_iter().flatten() {
            vectors[at] = vector;
        }
        vectors
    }

    /// The network can be anyone's and the text anything, and a pair that panics must not stop other texts.
    fn embed(&self, text: &str, role: Role, threads: &Arc<ThreadPool>) -> anyhow::Result<Vector> {
        catch_unwind(AssertUnwindSafe(|| self.network.embed(text, role, threads)))
            .unwrap_or_else(|_| Err(anyhow!("the network failed")))
    }
}

fn one_thread() -> Arc<ThreadPool> {
    Arc::new(ThreadPool::with_num_threads(1))
}
