//! How is it called? This layer checks and converts requests, and holds no rule of the domain.

mod admin;
mod convert;
mod field;
mod history;
mod originals;
mod page;
mod server;
mod service;
mod size_limit;
mod status;
pub mod time;
mod tools;

pub use convert::message::CALL_ID_BYTES;
pub use field::NAME_BYTES;
pub use server::{Listeners, serve};

/// Twice the largest tool output that agents are known to bring.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

/// What holds for a request that does not say.
#[derive(Clone, Debug)]
pub struct Defaults {
    pub time_zone: jiff::tz::TimeZone,
    pub collections: Vec<String>,
}
