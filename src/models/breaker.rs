//! A circuit breaker. While it is open callers fail at once, and a thread of its own finds out when to close it, so
//! that no request pays for the trial.

use std::{sync::Arc, thread, time::Duration};

use parking_lot::Mutex;

use super::{Unavailable, backoff::backoff};

const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A server that asks for a longer rest is tried again all the same.
const LONGEST_REST: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(super) struct Breaker(Arc<Mutex<Health>>);

#[derive(Default)]
struct Health {
    problem: Option<String>,
    /// Reset by real work only, so an endpoint that passes trials and fails work is used ever more rarely.
    failures: u32,
}

impl Breaker {
    /// Why the breaker is open, if it is.
    pub fn problem(&self) -> Option<String> {
        self.0.lock().problem.clone()
    }

    pub fn check(&self) -> Result<(), Unavailable> {
        self.problem().map(Unavailable).map_or(Ok(()), Err)
    }

    pub fn succeeded(&self) {
        self.0.lock().failures = 0;
    }

    /// Opens the breaker for at least `rest`, and until `trial` passes.
    pub fn open(&self, problem: String, rest: Duration, trial: impl Fn() -> bool + Send + 'static) {
        if self.0.lock().problem.replace(problem.clone()).is_some() {
            return;
        }
        tracing::warn!(problem, "a model endpoint is failing");
        let health = Arc::downgrade(&self.0);
        let recover = move || {
            thread::sleep(rest.min(LONGEST_REST));
            while let Some(wait) = health.upgrade().map(|health| health.lock().next_wait()) {
                thread::sleep(wait);
                if let Some(health) = health.upgrade().filter(|_| trial()) {
                    health.lock().problem = None;
                    return tracing::info!("a model endpoint answers again");
                }
            }
        };
        if thread::Builder::new().name("breaker".into()).spawn(recover).is_err() {
            // Nothing else would ever close it.
            self.0.lock().problem = None;
        }
    }
}

impl Health {
    fn next_wait(&mut self) -> Duration {
        self.failures = self.failures.saturating_add(1);
        backoff(self.failures - 1, LONGEST_WAIT)
    }
}
