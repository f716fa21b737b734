//! How much memory the cache and the running requests may take, by the container's limit.

use std::fs;

use crate::api::MAX_REQUEST_BYTES;

const MIB: usize = 1 << 20;
/// The program, the tokenizer, the model, the store's own cache, and what the allocator holds for busy threads.
const FIXED_BYTES: usize = 384 * MIB;
/// Of a container with no limit, so much is taken.
const UNLIMITED_BYTES: usize = FIXED_BYTES + 384 * MIB;
/// How many times its size a request can take while it is served.
const REQUEST_GROWTH: usize = 12;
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
        let spare = limit.unwrap_or(UNLIMITED_BYTES).saturating_sub(FIXED_BYTES);
        let for_cache = spare / 3;
        let request_bytes =
            limit.map_or(LARGEST_AS_JSON, |_| ((spare - for_cache) / REQUEST_GROWTH).max(LEAST_REQUEST_BYTES));
        Self { cache_bytes: for_cache.clamp(CACHE_BOUNDS.0, CACHE_BOUNDS.1), request_bytes }
    }
}
