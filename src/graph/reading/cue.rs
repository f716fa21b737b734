//! The kinds of cue word that names are read by, and the table of words for each.

use std::sync::LazyLock;

use crate::{
    graph::Kind,
    text::{Lexicon, cues::entities as words},
};

/// [`TABLES`] leads from each to its words, where they are described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Role(&'static str, Kind),
    Plural(&'static str, Kind),
    /// A noun that tells only the kind.
    Noun(Kind),
    Known(Kind, Option<&'static str>),
    GivenName,
    Title,
    TitleAfter,
    Greeting,
    Ending(Kind),
    WeakEnding(Kind),
    PlaceOpening,
    LeadTo(Kind),
    Suggestion,
    Near,
    Lead,
    /// The label of a link, and the likely kind of its object.
    Verb(&'static str, Kind),
    VerbAfter(&'static str),
    Naming,
    Copula,
    Alias,
    Speaker,
    Owner,
    Article,
    Adjective,
    Filler,
    Doubt,
    Denial,
    NotName,
    NotAlone,
    Generic,
    IdMark,
    Pointing,
    Recalling,
    Pronoun(Kind),
    CodeNoun,
    ItemNoun,
    NotReference,
    Which,
    Asks(Kind),
    Program,
}

impl Cue {
    pub fn role(self) -> Option<(&'static str, Kind)> {
        if let Self::Role(role, kind) = self { Some((role, kind)) } else { None }
    }

    pub fn verb(self) -> Option<(&'static str, Kind)> {
        if let Self::Verb(label, kind) = self { Some((label, kind)) } else { None }
    }

    /// The kind and role of a well-known name.
    pub fn known(self) -> Option<(Kind, Option<&'static str>)> {
        if let Self::Known(kind, role) = self { Some((kind, role)) } else { None }
    }

    /// The kind and role of a name that ends in this.
    pub fn ending(self) -> Option<(Kind, Option<&'static str>)> {
        match self {
            Self::Role(role, _) if words::NOT_ENDINGS.contains(&role) => None,
            Self::Role(role, kind @ (Kind::Organisation | Kind::Place)) => Some((kind, Some(role))),
            Self::Ending(kind) => Some((kind, None)),
            _ => None,
        }
    }
}

#[rustfmt::skip]
const TABLES: &[(Cue, &str)] = {
    use {Cue::*, Kind::*, words::*};
    &[
        (Noun(Person), ANY_PERSON), (Noun(Organisation), ANY_ORGANISATION), (Noun(Place), ANY_PLACE),
        (Noun(Product), ANY_PRODUCT),
        (Known(Place, Some("country")), COUNTRIES), (Known(Place, Some("city")), CITIES), (Known(Place, None), REGIONS),
        (Known(Organisation, Some("company")), COMPANIES),
        (GivenName, GIVEN_NAMES), (Title, TITLES), (TitleAfter, TITLES_ZH), (Greeting, GREETINGS),
        (Ending(Organisation), ORGANISATION_ENDINGS), (Ending(Place), PLACE_ENDINGS),
        (WeakEnding(Organisation), WEAK_ORGANISATION_ENDINGS), (WeakEnding(Place), WEAK_PLACE_ENDINGS),
        (PlaceOpening, PLACE_OPENINGS),
        (LeadTo(Place), PLACE_LEADS), (LeadTo(Person), PERSON_LEADS), (LeadTo(Product), PRODUCT_LEADS),
        (Suggestion, SUGGESTIONS_ZH), (Near, NEARNESS), (Lead, LEADS_ZH),
        (Naming, NAMING), (Copula, COPULAS), (Alias, ALIASES), (Speaker, SPEAKER), (Owner, OWNERS),
        (Article, ARTICLES), (Adjective, ADJECTIVES), (Filler, FILLERS), (Doubt, DOUBTS), (Denial, DENIALS),
        (NotName, NOT_NAMES), (NotAlone, NOT_ALONE), (Generic, GENERIC_ZH), (IdMark, ID_MARKS),
        (Pointing, POINTING), (Recalling, RECALLING),
        (Pronoun(Person), PERSON_PRONOUNS), (Pronoun(Place), PLACE_PRONOUNS), (Pronoun(Other), THING_PRONOUNS),
        (CodeNoun, CODE_NOUNS), (ItemNoun, ITEM_NOUNS), (NotReference, NOT_REFERENCES),
        (Which, WHICH), (Asks(Person), WHO), (Asks(Place), WHERE), (Program, PROGRAMS),
    ]
};

pub static LEXICON: LazyLock<Lexicon<Cue>> = LazyLock::new(|| {
    use {Kind::*, words::*};
    let with_kinds = |tables: &'static [(Nouns, Kind)]| {
        tables.iter().flat_map(|&(nouns, kind)| nouns.iter().map(move |&(name, phrases)| (name, kind, phrases)))
    };
    #[rustfmt::skip]
    let roles = with_kinds(&[
        (PERSON_ROLES, Person), (ORGANISATION_ROLES, Organisation), (PLACE_ROLES, Place), (PRODUCT_ROLES, Product),
        (ID_ROLES, Id), (OTHER_ROLES, Other),
    ]);
    #[rustfmt::skip]
    let verbs = with_kinds(&[
        (VERBS_TO_ORGANISATIONS, Organisation), (VERBS_TO_PLACES, Place), (VERBS_TO_PRODUCTS, Product), (VERBS_TO_ANYTHING, Other),
    ]);
    let nouns = TABLES.iter().copied().filter(|(cue, _)| matches!(cue, Cue::Noun(_)));
    let plurals: Vec<_> = (roles.clone().map(|(role, kind, phrases)| (Cue::Plural(role, kind), phrases)).chain(nouns))
        .flat_map(|(cue, phrases)| phrases.split('|').filter(|it| it.is_ascii()).map(move |it| (cue, plural(it))))
        .collect();
    let mut tables = TABLES.to_vec();
    tables.extend(roles.map(|(role, kind, phrases)| (Cue::Role(role, kind), phrases)));
    tables.extend(verbs.map(|(label, kind, phrases)| (Cue::Verb(label, kind), phrases)));
    tables.extend(VERBS_AFTER.iter().map(|&(label, phrases)| (Cue::VerbAfter(label), phrases)));
    tables.extend(plurals.iter().map(|(cue, phrase)| (*cue, phrase.as_str())));
    Lexicon::new(&tables)
});

fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if noun.ends_with(['s', 'h']) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}
