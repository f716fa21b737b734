//! What one sentence says that is worth keeping. These types are part of the stored format.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Who the user is: name, age, birthday, nationality, languages.
    Identity,
    /// How they live: home, work, family, pets, health, habits, possessions.
    #[default]
    Circumstance,
    Preference,
    /// What must always be respected: a standing instruction, an allergy, a diet.
    Constraint,
    Goal,
    /// Something that the user has yet to do, or wants done later.
    Task,
    /// A value that the user settled on for the matter in hand: a time, a colour, a budget.
    Choice,
    /// What the assistant undertook to do later.
    Promise,
    /// What a tool found out. Only callers put these.
    Report,
}

/// What a claim may do to earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    #[default]
    Adds,
    /// Gives its attribute, which can have only one, its value.
    Sets,
    /// Says that something no longer holds, which is itself a fact.
    Retracts,
    /// Says that a task, goal or promise is done or called off, or that an instruction is taken back.
    /// It is no fact itself.
    Completes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The sentence, verbatim.
    pub text: String,
    pub kind: Kind,
    /// Empty for whoever spoke.
    pub subject: String,
    /// A lower-case English name, the same in every language, such as `home` or `employer`. Empty if unknown.
    pub attribute: String,
    /// A part of `text`. Empty if unknown.
    pub value: String,
    /// From 0 to 1.
    pub confidence: f32,
    /// Otherwise it holds only in the session that it was said in.
    pub is_lasting: bool,
    pub effect: Effect,
}
