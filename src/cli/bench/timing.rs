//! The times of one row.

use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::cli::{
    eval::report::{percentile, row},
    stdio,
};

pub const COLUMNS: [&str; 5] = ["p50 ms", "p99 ms", "x health", "a second", "calls"];
/// A slow row gets fewer calls.
const ROW_TIME: Duration = Duration::from_secs(1);

pub struct Timing {
    sorted_ms: Vec<f64>,
    /// What the calls took together, which is less than their sum if they overlapped.
    span: Duration,
}

impl Timing {
    /// Of at least one call.
    pub fn new(times: Vec<Duration>, span: Duration) -> Self {
        Self { sorted_ms: times.iter().map(|time| time.as_secs_f64() * 1e3).sorted_by(f64::total_cmp).collect(), span }
    }

    pub fn in_turn(times: Vec<Duration>) -> Self {
        let span = times.iter().sum();
        Self::new(times, span)
    }

    /// `call` is given its number, and times itself, so that it can prepare first.
    pub async fn of(most: u32, mut call: impl AsyncFnMut(u32) -> anyhow::Result<Duration>) -> anyhow::Result<Self> {
        let (began, mut times) = (Instant::now(), Vec::new());
        for number in (0..most).take_while(|&number| number == 0 || began.elapsed() < ROW_TIME) {
            times.push(call(number).await?);
        }
        Ok(Self::in_turn(times))
    }

    pub fn median(&self) -> f64 {
        percentile(&self.sorted_ms, 50)
    }

    /// `health` is the median of a health check.
    pub fn print(&self, label: &str, health: f64) -> anyhow::Result<()> {
        let (median, calls) = (self.median(), self.sorted_ms.len());
        let cells = [
            format!("{median:.3}"),
            format!("{:.3}", percentile(&self.sorted_ms, 99)),
            format!("{:.1}", median / health),
            format!("{:.0}", calls as f64 / self.span.as_secs_f64()),
            calls.to_string(),
        ];
        stdio::print(&row(cells, 10, label))
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    (work(), began.elapsed())
}
