//! Threads that yield the processor to requests. They are not tokio's, so the process exits without waiting for them.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, LazyLock},
    thread,
};

use tokio::sync::{Semaphore, oneshot};

/// A sidecar without a CPU limit sees every core of its node, and should not take them all.
const MAX_CORES: usize = 4;

pub(super) static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_CORES));

/// Runs `work` at low priority. Once begun, it runs to its end even if the future is dropped.
pub async fn background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    // More threads than cores, so that short jobs get past a few long ones.
    static LANES: LazyLock<Lanes> = LazyLock::new(|| Lanes::new("background", 2 * *CORES + 2));
    LANES.run(work).await
}

/// A bound on the low-priority threads that one kind of work has at a time.
pub(super) struct Lanes {
    name: &'static str,
    free: Arc<Semaphore>,
}

impl Lanes {
    pub fn new(name: &'static str, count: usize) -> Self {
        Self { name, free: Arc::new(Semaphore::new(count)) }
    }

    /// Each job gets a thread of its own, since a thread cannot regain its priority. A panic reaches the caller.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let lane = self.free.clone().acquire_owned().await;
        let (done, outcome) = oneshot::channel();
        let job = move || {
            lower_priority();
            let _ = done.send(catch_unwind(AssertUnwindSafe(work)));
            drop(lane);
        };
        thread::Builder::new().name(self.name.into()).spawn(job).expect("the system can start a thread");
        outcome.await.expect("the thread always answers").unwrap_or_else(|panic| resume_unwind(panic))
    }
}

/// Threads started from this one inherit its priority. Only Linux has a niceness for each thread.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
