//! How much memory the cache and the running requests may take, by the container's limit.

use std::fs;

use crate::api::MAX_REQUEST_BYTES;

const MIB: usize = 1 << 20;
/// The program, the tokenizer, the model, the store's own cache, and the threads.
const FIXED_BYTES: usize = 192 * MIB;
/// A sidecar with no limit stays small.
const DEFAULT_CACHE_BYTES: usize = 64 * MIB;
/// How many times its size a request can take: up to 29 while it is served, as JSON of small rows does, and then up
/// to 9 in a user who stays beside the cache.
const REQUEST_GROWTH: usize = 38;
const LEAST_REQUEST_BYTES: usize = 4 * MIB;
const LARGEST_AS_JSON: usize = 2 * MAX_REQUEST_BYTES + MIB;
const CACHE_BOUNDS: (usize, usize) = (16 * MIB, 8_192 * MIB);
/// Version 2, then version 1.
const LIMIT_FILES: [&str; 2] = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
/// Version 1 says "no limit" with a number near the largest.
const NO_REAL_LIMIT: usize = 1 << 50;

#[derive(Clone, Copy, Debug)]
pub struct Sizing {
    pub cache_bytes: usize,
    pub request_bytes: usize,
}

impl Sizing {
    /// With no limit given, the container's own holds.
    pub fn within(limit_mib: Option<u32>) -> Self {
        let of_container = || LIMIT_FILES.iter().find_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
        let limit =
            limit_mib.map(|mib| mib as usize * MIB).or_else(of_container).filter(|&bytes| bytes < NO_REAL_LIMIT);
        let Some(spare) = limit.map(|bytes| bytes.saturating_sub(FIXED_BYTES)) else {
            return Self { cache_bytes: DEFAULT_CACHE_BYTES, request_bytes: LARGEST_AS_JSON };
        };
        let cache_bytes = (spare / 4).clamp(CACHE_BOUNDS.0, CACHE_BOUNDS.1);
        Self {
            cache_bytes,
            request_bytes: (spare.saturating_sub(cache_bytes) / REQUEST_GROWTH).max(LEAST_REQUEST_BYTES),
        }
    }
}
