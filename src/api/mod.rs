//! How is it called? This layer checks and converts requests, and holds no rule of the domain.
//!
//! A request goes from `server` through `connections`, `gate` and `http` to `service`, which lists every RPC. Each is
//! served in the module of its subject, with `field` and `convert` for its checks, and `status` for its errors.

mod access;
mod admin;
mod background;
mod call;
mod connections;
mod convert;
mod documents;
mod erasure;
mod facts;
mod field;
mod gate;
mod graph;
mod history;
mod http;
mod inspector;
mod item_limit;
mod listeners;
mod messages;
mod mirror;
mod origin;
mod originals;
mod page;
mod prompts;
mod request_memory;
mod search;
mod server;
mod service;
mod sessions;
mod status;
mod store;
pub mod time;
mod tls;
mod tools;

use std::sync::Arc;

pub use access::Access;
pub use convert::message::CALL_ID_BYTES;
pub use field::NAME_BYTES;
pub use gate::Limits;
pub use listeners::Listeners;
pub use mirror::Mirror;
pub use server::{Guard, descriptors, serve};
pub use tls::Tls;

use crate::policies::{Policies, Watched};

/// Twice the largest tool output that agents are known to bring.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

/// What holds for a request that does not say.
pub struct Defaults {
    pub policies: Arc<Watched<Policies>>,
    pub time_zone: jiff::tz::TimeZone,
    pub collections: Vec<String>,
}
