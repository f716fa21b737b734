//! The memory that is set aside for running requests. Each takes its share as its bytes arrive.

use std::{sync::Arc, time::Duration};

use axum::body::Body;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::StreamExt;
use tonic::Status;

use super::status::{overloaded, too_large};
use crate::telemetry::metrics;

/// A caller that stalls must not keep its place.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// A byte of an import takes about a sixth of the memory that a byte of any other request can.
const IMPORT_DISCOUNT: usize = 6;

#[derive(Clone)]
pub struct RequestMemory {
    free: Arc<Semaphore>,
    bytes: usize,
}

/// What one request has taken, until it is dropped.
pub struct Share {
    memory: RequestMemory,
    is_import: bool,
    held: Mutex<Option<OwnedSemaphorePermit>>,
}

impl RequestMemory {
    pub fn new(bytes: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(bytes)), bytes }
    }

    pub fn share(&self, is_import: bool) -> Arc<Share> {
        Arc::new(Share { memory: self.clone(), is_import, held: Mutex::default() })
    }
}

impl Share {
    /// The same body, which fails once it stalls or finds no room.
    pub fn charged(self: Arc<Self>, body: Body) -> Body {
        Body::from_stream(body.into_data_stream().timeout(LONGEST_SILENCE).map(move |chunk| {
            let chunk = chunk.map_err(|_| Status::unavailable("the rest of the request did not come"))?;
            let chunk = chunk.map_err(|error| Status::from_error(error.into_inner()))?;
            self.take(chunk.len())?;
            Ok::<_, Status>(chunk)
        }))
    }

    /// Takes the room for a request of so many bytes, or else all there is, so that this one runs alone.
    pub fn grow_to(&self, bytes: usize) -> Result<(), Status> {
        let held = self.held.lock().as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        self.take(bytes.min(self.memory.bytes).saturating_sub(held))
    }

    /// Gives back all but the room for so many bytes.
    pub fn shrink_to(&self, bytes: usize) {
        let mut held = self.held.lock();
        *held = held.take().and_then(|mut all| all.split(self.cost(bytes).min(all.num_permits())));
    }

    fn take(&self, bytes: usize) -> Result<(), Status> {
        self.try_take(bytes).inspect_err(|refusal| metrics::turned_away(refusal.code()))
    }

    fn try_take(&self, bytes: usize) -> Result<(), Status> {
        let (cost, mut held) = (self.cost(bytes), self.held.lock());
        if held.as_ref().map_or(0, OwnedSemaphorePermit::num_permits) + cost > self.memory.bytes {
            let what = if self.is_import { "a user of the export" } else { "the request" };
            let mib = (self.memory.bytes * self.discount()) >> 20;
            return Err(too_large(format!(
                "{what} is over the {mib} MiB that the memory limit leaves for one; raise that (--memory-mib)"
            )));
        }
        let more = u32::try_from(cost).ok().and_then(|cost| self.memory.free.clone().try_acquire_many_owned(cost).ok());
        let more = more.ok_or_else(|| overloaded("the running requests fill the memory set aside for them"))?;
        match &mut *held {
            Some(earlier) => earlier.merge(more),
            None => *held = Some(more),
        }
        Ok(())
    }

    fn cost(&self, bytes: usize) -> usize {
        bytes.div_ceil(self.discount())
    }

    fn discount(&self) -> usize {
        if self.is_import { IMPORT_DISCOUNT } else { 1 }
    }
}
