//! A model behind an endpoint: deadlines, circuit breakers, and finding the text that spoils a batch.

mod client;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

pub use client::Client;
use client::Failure;

use crate::{
    models::{Unavailable, background::Lanes, breaker::Breaker},
    recall::vectors::Vector,
    text::clip,
};

/// The most that common servers take by default.
const TEXTS_PER_CALL: usize = 32;
const MAX_BYTES: usize = 2_048;
const BATCH_DEADLINE: Duration = Duration::from_secs(60);
/// A text that any working endpoint embeds.
const TRIAL: &str = "Is the service working?";

static LANES: LazyLock<Lanes> = LazyLock::new(|| Lanes::new("embed-remote", 4));

pub struct Endpoint {
    client: Client,
    query_deadline: Duration,
    /// Apart, because an endpoint that is too slow for queries can still work off the backlog.
    queries: Breaker,
    batches: Breaker,
}

impl Endpoint {
    pub fn new(client: Client, query_deadline: Duration) -> Self {
        Self { client, query_deadline, queries: Breaker::default(), batches: Breaker::default() }
    }

    pub fn id(&self) -> u64 {
        self.client.id()
    }

    pub fn problem(&self) -> Option<String> {
        self.batches.problem().or_else(|| self.queries.problem())
    }

    pub fn embed_query(&self, text: &str) -> Option<Vector> {
        let call = || self.client.call(&[clip(text, MAX_BYTES)], self.query_deadline);
        self.guarded(&self.queries, self.query_deadline, call).ok()?.pop()?
    }

    pub async fn embed_batch(self: &Arc<Self>, texts: Vec<String>) -> Result<Vec<Option<Vector>>, Unavailable> {
        // Checked before the wait for a lane too, as the lanes may be held by calls that are timing out.
        self.batches.check()?;
        let this = self.clone();
        LANES.run(move || this.guarded(&this.batches, BATCH_DEADLINE, || this.embed_all(&texts))).await
    }

    pub fn embed_all(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Option<Vector>>, Failure> {
        let texts: Vec<_> = texts.iter().map(|text| clip(text.as_ref(), MAX_BYTES)).collect();
        let calls = texts.chunks(TEXTS_PER_CALL).map(|texts| self.embed_or_split(texts));
        Ok(calls.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn guarded<T>(
        &self,
        breaker: &Breaker,
        trial_deadline: Duration,
        work: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Unavailable> {
        breaker.check()?;
        work().inspect(|_| breaker.succeeded()).map_err(|failure| {
            let client = self.client.clone();
            breaker.open(failure.to_string(), failure.retry_after(), move || {
                client.call(&[TRIAL], trial_deadline).is_ok()
            });
            Unavailable(failure.to_string())
        })
    }

    fn embed_or_split(&self, texts: &[&str]) -> Result<Vec<Option<Vector>>, Failure> {
        if let Some(vectors) = self.unless_refused(texts)? {
            return Ok(vectors);
        }
        if let [text] = texts {
            // Once more as it is, in case of a passing fault. Then its start, in case it is too long.
            for text in [text, clip(text, text.len() / 4)].into_iter().filter(|text| !text.is_empty()) {
                if let Some(vector) = self.unless_refused(&[text])? {
                    return Ok(vector);
                }
            }
            return Ok(vec![None]);
        }
        let (left, right) = texts.split_at(texts.len() / 2);
        Ok([self.embed_or_split(left)?, self.embed_or_split(right)?].concat())
    }

    /// `None` if the endpoint refuses these texts though it takes another.
    fn unless_refused(&self, texts: &[&str]) -> Result<Option<Vec<Option<Vector>>>, Failure> {
        match self.client.call(texts, BATCH_DEADLINE) {
            Err(failure) if failure.may_be_the_text() => self.client.call(&[TRIAL], BATCH_DEADLINE).map(|_| None),
            answer => answer.map(Some),
        }
    }
}
