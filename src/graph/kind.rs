//! The kinds of entity. Part of the stored format.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Person,
    Organisation,
    Place,
    /// Also a work: a book, a film, a game.
    Product,
    /// Of an order, a ticket, a booking.
    Id,
    #[default]
    Other,
}
