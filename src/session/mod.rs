//! The first tier: messages, the tree that they form, and the turns that a prompt shows them in.

mod message;
mod shape;
mod thread;
mod transcript;
mod turn;

pub use message::{Bodies, Body, Draft, Header, Message, Part, PartKind, Revision, Role, Stowed, ToolCall, Unreadable};
pub use shape::{Format, Node, Shape};
pub use thread::{Thread, Topic, newer_than};
pub use transcript::{Checkpoint, SessionId, Transcript};
pub use turn::{Turn, turns};
