//! The forms that a statement takes: a subject, opening words, perhaps closing words, and a value.

use super::Effect::{self, Adds, Completes, Retracts, Sets};
use super::Kind::{self, Circumstance, Constraint, Goal, Identity, Preference, Promise, Task};
use crate::text::cues::facts::*;
use Subject::{Am, AsA, Have, I, IsMy, My, RemindMe};
use Value::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    I,
    Am,
    Have,
    My,
    /// "Ana is my wife".
    IsMy,
    /// "As a nurse".
    AsA,
    RemindMe,
}

/// Where the value stands, and what it must look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// The rest of the clause.
    Object,
    /// The opening words and the rest of the clause.
    Predicate,
    /// The noun phrase that comes next.
    Phrase,
    /// The proper name that comes next.
    Name,
    /// A person's name that fills the clause, with no word to say that it is one.
    Introduced,
    /// The rest of the clause, unless that makes it a compliment.
    Liked,
    /// The rest of the clause, which holds a digit or an `@`.
    Figures,
    /// A number of years.
    Age,
    /// The opening words themselves.
    Opening,
    /// The words between the opening and closing ones.
    Between,
    /// A noun phrase that ends in the closing words.
    Headed,
    /// What comes next, if the clause also names a time to come.
    Due,
    /// The opening words and what they are done to.
    Deed,
}

#[derive(Debug)]
pub struct Form {
    pub subjects: &'static [Subject],
    /// Empty if the value follows the subject at once.
    pub opening: &'static str,
    /// Empty if there are none.
    pub closing: &'static str,
    /// The most bytes that may stand between the opening and closing words.
    pub gap: usize,
    /// Words that rule the form out, later in the clause.
    pub unless: &'static str,
    pub value: Value,
    pub kind: Kind,
    pub attribute: &'static str,
    pub effect: Effect,
}

/// Gaps: none but a space, an adjective or two, and anything in the clause.
const NEXT: usize = 1;
const NEAR: usize = 30;
const FAR: usize = 100;

const fn form(
    subjects: &'static [Subject],
    opening: &'static str,
    value: Value,
    kind: Kind,
    attribute: &'static str,
) -> Form {
    Form { subjects, opening, closing: "", gap: 0, unless: "", value, kind, attribute, effect: Adds }
}

impl Form {
    const fn then(self, gap: usize, closing: &'static str) -> Self {
        Self { closing, gap, ..self }
    }

    const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    const fn that(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}

/// What a user says. Of the forms that fit, the first is taken.
pub const STATEMENTS: &[Form] = &[
    form(&[I], NO_LONGER_EATS, Object, Constraint, "diet").that(Retracts),
    form(&[I], DOES_NOT_EAT, Between, Constraint, "diet").then(FAR, ANY_MORE).unless(NOT_FOODS).that(Retracts),
    form(&[I, Am, Have], FINISHED, Phrase, Task, "task").that(Completes),
    form(&[I], NO_LONGER_LIKES, Object, Preference, "likes").that(Retracts),
    form(&[I], DISLIKES, Between, Preference, "likes").then(FAR, ANY_MORE).that(Retracts),
    form(&[I], MOVED_OUT, Name, Circumstance, "home").that(Retracts),
    form(&[I, Have], LEFT, Name, Circumstance, "employer").that(Retracts),
    form(&[I], "不在", Between, Circumstance, "employer").then(NEAR, "工作了|上班了").that(Retracts),
    form(&[I], "从", Between, Circumstance, "employer").then(NEAR, "离职了|辞职了").that(Retracts),
    form(&[I, Am], NO_LONGER, Object, Circumstance, "").unless(MOODS).that(Retracts),
    form(&[I, Am], NOT, Between, Circumstance, "").then(FAR, ANY_MORE).unless(MOODS).that(Retracts),
    form(&[I], "不是", Between, Circumstance, "").then(NEAR, "了").unless(MOODS).that(Retracts),
    form(&[I, Have], GAVE_UP, Phrase, Circumstance, "").unless(HALTS).that(Retracts),
    form(&[Am], ALLERGIC_TO, Object, Constraint, "allergy"),
    form(&[I, Am], "对|吃", Between, Constraint, "allergy").then(NEAR, ALLERGY),
    form(&[Have], ARTICLES, Headed, Constraint, "allergy").then(NEAR, ALLERGY),
    form(&[Have], "", Headed, Constraint, "allergy").then(NEAR, ALLERGY),
    form(&[I, Am, Have], DIETS, Opening, Constraint, "diet"),
    form(&[I, Am], FOLLOWS, Headed, Constraint, "diet").then(FAR, "diet"),
    form(&[I], DOES_NOT_EAT, Object, Constraint, "diet").unless(NOT_FOODS),
    form(&[I, Am, Have], ACCESS_NEEDS, Opening, Constraint, "accessibility"),
    form(&[My], NAME_IS, Name, Identity, "name").that(Sets),
    form(&[I], CALLED, Name, Identity, "name").that(Sets),
    form(&[Am], "", Age, Identity, "age").that(Sets),
    form(&[I], AGE_OPENINGS, Age, Identity, "age").that(Sets),
    form(&[My], BIRTHDAY_IS, Figures, Identity, "birthday").that(Sets),
    form(&[I, My], BORN, Name, Identity, "origin"),
    form(&[Am], FROM, Name, Identity, "origin"),
    form(&[Am], PEOPLES, Opening, Identity, "origin"),
    form(&[I, Am, My], SPEAKS, Name, Identity, "language"),
    form(&[My], EMAIL_IS, Figures, Identity, "email"),
    form(&[My], PHONE_IS, Figures, Identity, "phone"),
    form(&[My], ADDRESS_IS, Figures, Circumstance, "address").that(Sets),
    form(&[I, Am, Have], LIVES_IN, Name, Circumstance, "home").unless(NEIGHBOURHOODS).that(Sets),
    form(&[I], "住在", Phrase, Circumstance, "housing"),
    form(&[I], DWELLS, Predicate, Circumstance, "housing"),
    form(&[I, Am, Have], WORKS_AT, Name, Circumstance, "employer").that(Sets),
    form(&[I], IN_A_PLACE, Predicate, Circumstance, "work").then(0, AT_WORK),
    form(&[I, Am], "在", Between, Circumstance, "employer").then(NEAR, AT_WORK).unless(NOT_EMPLOYERS).that(Sets),
    form(&[I, Am, Have, My], WORKS_AS, Phrase, Circumstance, "job title").that(Sets),
    form(&[Am], ARTICLES, Headed, Circumstance, "job title").then(NEAR, JOBS).that(Sets),
    form(&[Am], JOBS, Opening, Circumstance, "job title").that(Sets),
    form(&[AsA], "", Headed, Circumstance, "work").then(NEAR, JOBS),
    form(&[I, Am, My], WORKS, Predicate, Circumstance, "work"),
    form(&[I, Am], IN_CHARGE, Predicate, Circumstance, "work").then(NEAR, CHARGES),
    form(&[My], TIME_ZONE_IS, Name, Circumstance, "time zone").that(Sets),
    form(&[Have], COUNTS, Headed, Circumstance, "family").then(NEAR, RELATIVES),
    form(&[My], RELATIVES, Name, Circumstance, "family").then(NEXT + 3, IS_NAMED),
    form(&[IsMy], RELATIVES, Opening, Circumstance, "family"),
    form(&[I, Am], STANDING, Opening, Circumstance, "family"),
    form(&[Have], COUNTS, Headed, Circumstance, "pet").then(NEAR, PETS),
    form(&[I, My], KEEPS, Headed, Circumstance, "pet").then(NEAR, PETS),
    form(&[My], PETS, Name, Circumstance, "pet").then(NEXT + 3, IS_NAMED),
    form(&[Am, Have], "", Headed, Circumstance, "health").then(NEAR / 2, AILMENTS),
    form(&[I, Have], SUFFERS, Object, Circumstance, "health"),
    form(&[I, My], OWNS, Phrase, Circumstance, "possession"),
    form(&[My], FAVOURITE, Object, Preference, "favourite").then(NEAR, "is|是").that(Sets),
    form(&[My], FAVOURITE, Object, Preference, "likes").then(NEAR, "are"),
    form(&[My], HOBBY_IS, Object, Preference, "hobby"),
    form(&[I], DISLIKES, Object, Preference, "dislikes"),
    form(&[I], LIKES, Liked, Preference, "likes"),
    form(&[Have], HAS_LIKED, Liked, Preference, "likes"),
    form(&[Am], KEEN, Liked, Preference, ""),
    form(&[Have], ARTICLES, Object, Preference, "").then(NEAR, LEANINGS),
    form(&[Have], NO_INTEREST, Object, Preference, "dislikes"),
    form(&[I], ONLY, Object, Preference, "").then(NEXT, CONSUMES),
    form(&[I], "find", Between, Preference, "dislikes").then(FAR, DISTASTEFUL),
    form(&[I], "对", Between, Preference, "").then(NEAR, FEELS_ABOUT),
    form(&[I], HABITUALLY, Predicate, Circumstance, "habit").then(NEAR / 3, ROUTINES),
    form(&[I], ROUTINES, Predicate, Circumstance, "habit").then(FAR, REGULARLY),
    form(&[I], HABIT_IS, Object, Circumstance, "habit"),
    form(&[My], GOAL_IS, Object, Goal, "goal"),
    form(&[I, Am], STRIVES, Object, Goal, "goal"),
    form(&[I, Am], LEARNS, Name, Goal, "goal"),
    form(&[I, Am], INTENDS, Predicate, Goal, "goal").then(NEAR, ONE_DAY),
    form(&[I], STILL_MUST, Phrase, Task, "task"),
    form(&[I, Have], MUST, Due, Task, "task"),
    form(&[I, Have], MUST, Predicate, Task, "task").then(NEXT, ERRANDS),
    form(&[RemindMe], ERRANDS, Predicate, Task, "task"),
    form(&[RemindMe], "to", Phrase, Task, "task"),
    form(&[RemindMe], "", Due, Task, "task"),
    form(&[Am], "", Introduced, Identity, "name"),
    form(&[I, Have], DID, Deed, Task, "task").that(Completes),
];

/// What an assistant says.
pub const UNDERTAKINGS: &[Form] = &[
    form(&[I, Am], WILL, Predicate, Promise, "").then(NEAR, FOLLOWS_UP),
    form(&[I, Am], WILL, Due, Promise, "").then(NEAR, DELIVERS),
    form(&[I, Have], FINISHED, Phrase, Promise, "").that(Completes),
    form(&[I, Have], DID, Deed, Promise, "").that(Completes),
];
