//! Summaries in other words than were said. They cannot be derived again, so they are journalled.

use serde::{Deserialize, Serialize};

use crate::session::{Revision, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    Model,
    Caller,
}

/// Part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    pub author: Author,
    pub topic: Topic,
    /// The first and the last message that it covers.
    pub first: Revision,
    pub last: Revision,
    /// Empty where a model gave nothing usable, so that it is not asked again.
    pub text: String,
}

impl Written {
    pub fn covers(&self, other: &Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}
