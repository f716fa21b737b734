//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(if cfg!(test) { 100 } else { 1_000 });

/// Doubles with each failure in a row, up to `longest`.
pub(super) fn backoff(earlier_failures: u32, longest: Duration) -> Duration {
    FIRST.saturating_mul(2_u32.saturating_pow(earlier_failures)).min(longest)
}
