//! The cue words of one text, found in one pass and then looked up by position.

use std::{ops::Range, sync::LazyLock};

use crate::{
    graph::Kind,
    text::{Lexicon, cues::entities as words},
};

/// Only the start of a long text is read.
const MAX_BYTES: usize = 4096;
/// No phrase in the tables is longer.
const LONGEST_PHRASE: usize = 24;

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

#[rustfmt::skip]
const TABLES: &[(Cue, &str)] = {
    use {Cue::*, Kind::*, words::*};
    &[
        (Noun(Person), ANY_PERSON), (Noun(Organisation), ANY_ORGANISATION), (Noun(Place), ANY_PLACE), (Noun(Product), ANY_PRODUCT),
        (Known(Place, Some("country")), COUNTRIES), (Known(Place, Some("city")), CITIES), (Known(Place, None), REGIONS),
        (Known(Organisation, Some("company")), COMPANIES), (GivenName, GIVEN_NAMES), (Title, TITLES), (TitleAfter, TITLES_ZH),
        (Greeting, GREETINGS), (Ending(Organisation), ORGANISATION_ENDINGS), (Ending(Place), PLACE_ENDINGS),
        (WeakEnding(Organisation), WEAK_ORGANISATION_ENDINGS), (WeakEnding(Place), WEAK_PLACE_ENDINGS),
        (PlaceOpening, PLACE_OPENINGS), (LeadTo(Place), PLACE_LEADS), (LeadTo(Person), PERSON_LEADS),
        (LeadTo(Product), PRODUCT_LEADS), (Suggestion, SUGGESTIONS_ZH), (Near, NEARNESS), (Lead, LEADS_ZH), (Naming, NAMING), (Copula, COPULAS),
        (Alias, ALIASES), (Speaker, SPEAKER), (Owner, OWNERS), (Article, ARTICLES), (Adjective, ADJECTIVES), (Filler, FILLERS),
        (Doubt, DOUBTS), (Denial, DENIALS), (NotName, NOT_NAMES), (NotAlone, NOT_ALONE), (Generic, GENERIC_ZH), (IdMark, ID_MARKS),
        (Pointing, POINTING), (Recalling, RECALLING), (Pronoun(Person), PERSON_PRONOUNS), (Pronoun(Place), PLACE_PRONOUNS),
        (Pronoun(Other), THING_PRONOUNS), (CodeNoun, CODE_NOUNS), (ItemNoun, ITEM_NOUNS), (NotReference, NOT_REFERENCES),
        (Which, WHICH), (Asks(Person), WHO), (Asks(Place), WHERE), (Program, PROGRAMS),
    ]
};

static LEXICON: LazyLock<Lexicon<Cue>> = LazyLock::new(|| {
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

pub type Found = (Cue, Range<usize>);

#[derive(Debug)]
pub struct Cues<'t> {
    pub text: &'t str,
    /// In the order that they end.
    pub all: Vec<Found>,
}

impl<'t> Cues<'t> {
    pub fn of(text: &'t str) -> Self {
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        let mut all = Vec::with_capacity(text.len() / 4);
        LEXICON.find(text).for_each(|found| all.push(found));
        Self { text, all }
    }

    fn ending_in(&self, first: usize, last: usize) -> impl Iterator<Item = Found> {
        let from = self.all.partition_point(|(_, it)| it.end < first);
        self.all[from..].iter().take_while(move |(_, it)| it.end <= last).cloned()
    }

    pub fn within(&self, bytes: Range<usize>) -> impl Iterator<Item = Found> {
        self.ending_in(bytes.start, bytes.end).filter(move |(_, it)| it.start >= bytes.start)
    }

    /// The cues that are exactly these bytes.
    pub fn at(&self, bytes: Range<usize>) -> impl Iterator<Item = Cue> {
        self.ending_in(bytes.end, bytes.end).filter(move |(_, it)| it.start == bytes.start).map(|(cue, _)| cue)
    }

    /// The longest cue that `pick` takes and that ends at `at`, spaces aside; and where it starts.
    pub fn before<T>(&self, at: usize, pick: impl Fn(Cue) -> Option<T>) -> Option<(T, usize)> {
        let end = self.text[..at].trim_end_matches(' ').len();
        self.ending_in(end, end).filter_map(|(cue, it)| Some((pick(cue)?, it.start))).min_by_key(|it| it.1)
    }

    /// The longest cue that `pick` takes and that starts at `at`, spaces aside; and where it ends.
    pub fn after<T>(&self, at: usize, pick: impl Fn(Cue) -> Option<T>) -> Option<(T, usize)> {
        let start = self.past(at, &[' ']);
        let found = self.ending_in(start, start + LONGEST_PHRASE).filter(|(_, it)| it.start == start);
        found.filter_map(|(cue, it)| Some((pick(cue)?, it.end))).last()
    }

    /// Where one of `cues` starts, if it ends at `at`.
    pub fn back(&self, at: usize, cues: &[Cue]) -> Option<usize> {
        self.before(at, |cue| cues.contains(&cue).then_some(())).map(|it| it.1)
    }

    /// Where one of `cues` ends, if it starts at `at`.
    pub fn on(&self, at: usize, cues: &[Cue]) -> Option<usize> {
        self.after(at, |cue| cues.contains(&cue).then_some(())).map(|it| it.1)
    }

    /// The first position from `at` on that holds none of `marks`.
    pub fn past(&self, at: usize, marks: &[char]) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(marks).len()
    }

    /// The verb whose object starts at `at`, and where that verb starts.
    pub fn verb_before(&self, at: usize) -> Option<((&'static str, Kind), usize)> {
        let at = self.text[..at].trim_end_matches(['"', '“', '《', '*']).len();
        let starts = std::iter::successors(Some(at), |&at| self.back(at, &[Cue::Article]));
        starts.take(3).find_map(|at| self.before(at, Cue::verb))
    }

    /// Every noun of a role, singular or plural.
    pub fn roles(&self) -> impl Iterator<Item = (&'static str, Kind, Range<usize>)> {
        self.all.iter().filter_map(|(cue, bytes)| match *cue {
            Cue::Role(role, kind) | Cue::Plural(role, kind) => Some((role, kind, bytes.clone())),
            _ => None,
        })
    }

    /// The sentence around `bytes`, with its closing mark.
    pub fn sentence(&self, bytes: &Range<usize>) -> Range<usize> {
        let ends = |&(at, mark): &(usize, &str)| {
            mark != "."
                || !self.text[at + 1..].starts_with(char::is_alphanumeric) && self.back(at, &[Cue::Title]).is_none()
        };
        let is_mark = |c| matches!(c, '\n' | '.' | '!' | '?' | '。' | '！' | '？');
        let start = self.text[..bytes.start].rmatch_indices(is_mark).find(ends);
        let end = self.text[bytes.end..].match_indices(is_mark).map(|(at, mark)| (bytes.end + at, mark)).find(ends);
        let past = |(at, mark): (usize, &str)| at + mark.len();
        start.map_or(0, past)..end.map_or(self.text.len(), past)
    }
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
            Self::Role("brand" | "supplier" | "country" | "city" | "attraction", _) => None,
            Self::Role(role, kind @ (Kind::Organisation | Kind::Place)) => Some((kind, Some(role))),
            Self::Ending(kind) => Some((kind, None)),
            _ => None,
        }
    }
}
