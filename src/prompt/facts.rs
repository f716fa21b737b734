//! Facts in a prompt: those that open an epoch, those that are news, those that a turn asks about, and word that one
//! has been replaced.

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    Builder,
    epoch::Source,
    heading::Heading,
    listing::{Listing, Place, Quote},
    note::OnShow,
};
use crate::{
    profile::{Fact, Kind, Origin, Outdated, Standing, View, rules},
    session::Revision,
    text::Tokens,
};

/// Of the facts found in other sessions since an epoch began, so many are announced. The rest can be recalled.
const NEWS: usize = 12;
/// The newest tasks and promises that a session inherits.
const OPEN_TASKS: usize = 8;

impl<'a> Builder<'a> {
    pub(super) fn profile(&self) -> View<'a> {
        self.memory.profile.on(self.memory.transcript)
    }

    /// Returns how many pinned ones did not fit, and the words of those shown.
    pub(super) fn add_opening_facts(
        &self,
        listing: &mut Listing,
        folded: Option<Revision>,
        outdated: &Outdated,
    ) -> (u32, Vec<&'a str>) {
        let all = self.profile().current().filter(|it| it.fact.holds_in(&self.thread.session));
        let (pinned, others): (Vec<_>, Vec<_>) = all.partition(|it| it.is_pinned);
        let (put, found): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.fact.origin == Origin::Caller);
        let omitted = listing.add_facts(&quotes(&pinned), listing.left() - self.room.share(self.shares().pinned));
        let reserve = listing.left() - self.room.share(self.shares().profile);
        listing.add_facts(&quotes(&put), reserve);

        let is_in_window =
            |it: &Standing| Some(it.fact.source) > folded && self.path.binary_search(&it.fact.source).is_ok();
        let found = found.into_iter().filter(|it| !is_in_window(it)).collect_vec();
        // The summary masks what these replaced, so they must not depend on winning a place in it.
        let changes = outdated.statements().filter_map(|old| self.profile().successor(old));
        for change in changes.filter(|it| !it.is_pinned && !is_in_window(it)).unique_by(|it| it.fact.id) {
            if let Some(text) = outdated.mask(change.fact.text(), change.fact.source, false) {
                listing.add(&Quote { text: &text, ..change.into() }, reserve);
            }
        }
        // Nobody asked for these, so a small budget is not made to pay the share's minimum for them.
        let reserve = reserve.max(listing.left() - self.room.share(self.shares().profile.without_least()));
        let of_kinds = |kinds: &'static [Kind]| found.iter().filter(|it| kinds.contains(&it.fact.claim.kind));
        for fact in of_kinds(&[Kind::Task, Kind::Promise]).take(OPEN_TASKS).chain(of_kinds(&[Kind::Identity])) {
            listing.add(&(*fact).into(), reserve);
        }
        let shown = pinned.iter().chain(&found).filter(|it| listing.has(source_of(it)));
        (omitted, shown.map(|it| it.fact.text()).collect())
    }

    /// The facts that were recorded after `as_of` and are not on show, the pinned ones first.
    pub(super) fn news(&self, as_of: Revision, on_show: &OnShow) -> Vec<Quote<'a>> {
        let recent = self.profile().since(as_of).filter(|it| it.fact.holds_in(&self.thread.session));
        let (pressing, found): (Vec<_>, Vec<_>) =
            recent.partition(|it| it.is_pinned || it.fact.origin == Origin::Caller);
        let news =
            pressing.into_iter().chain(found.into_iter().take(NEWS)).filter(|it| !shows_as_current(on_show, it.fact));
        news.map(Quote::from).sorted_by_key(|quote| quote.heading != Heading::Pinned).collect()
    }

    /// For what is on show and has been replaced since `as_of`.
    pub(super) fn announce_changes(&self, listing: &mut Listing, as_of: Revision, on_show: &mut OnShow) {
        for ended in self.profile().ended_since(as_of).unique_by(|it| it.fact.id).take(NEWS) {
            // It may have been stated again since, and even have ended again.
            let Some(old) = self.profile().last_said(ended.fact.id).filter(|it| it.ended_by.is_some()) else {
                continue;
            };
            let source = Source::Outdated(old.fact.source, old.fact.id);
            if (on_show.touches(ended.fact) || on_show.touches(old.fact)) && !on_show.quoted.contains(&source) {
                let text = marked(old.fact.text(), [old].into_iter().filter(|it| it.fact.claim.kind == Kind::Choice));
                listing.add(&Quote { heading: Heading::Outdated, text: &text, source, ..old.into() }, Tokens::ZERO);
                self.add_successor(listing, old, on_show, Tokens::ZERO);
            }
        }
    }

    /// The facts whose attribute the turn asks about, in whatever words.
    pub(super) fn add_asked_facts(&self, listing: &mut Listing, turn: &str, on_show: &mut OnShow, reserve: Tokens) {
        let attributes = rules::attributes_asked(turn);
        if attributes.is_empty() {
            return;
        }
        let lasting = self.profile().current().filter(|it| it.fact.claim.is_lasting);
        let asked =
            lasting.filter_map(|it| Some((attributes.iter().position(|name| *name == it.fact.claim.attribute)?, it)));
        for (_, fact) in asked.sorted_by_key(|(rank, it)| (*rank, it.fact.origin != Origin::Caller)) {
            self.add_fact(listing, fact, on_show, reserve);
        }
    }

    /// Adds words of a message or of a caller's fact. Whatever in them has been replaced is marked, and followed by
    /// what holds now. Words that are a fact and no more stand among the facts.
    pub(super) fn add_said(&self, listing: &mut Listing, quote: Quote, on_show: &mut OnShow, reserve: Tokens) -> bool {
        let stated = quote.source.revision().into_iter().flat_map(|source| self.profile().stated_at(source));
        let (ended, current): (Vec<_>, Vec<_>) =
            stated.filter(|it| quote.text.contains(it.fact.text())).partition(|it| it.ended_by.is_some());
        let is_all = |it: &&Standing| it.fact.claim.is_lasting && it.fact.text() == quote.text.trim();
        if let Some(&fact) =
            current.iter().find(is_all).filter(|_| ended.is_empty() && quote.heading != Heading::Originals)
        {
            return self.add_fact(listing, fact, on_show, reserve);
        }
        let is_added = listing.add(&Quote { text: &marked(quote.text, ended.iter().copied()), ..quote }, reserve);
        if is_added {
            ended.into_iter().for_each(|old| self.add_successor(listing, old, on_show, reserve));
        }
        is_added
    }

    fn add_successor(&self, listing: &mut Listing, old: Standing<'a>, on_show: &mut OnShow, reserve: Tokens) {
        if let Some(new) = self.profile().successor(old) {
            self.add_fact(listing, new, on_show, reserve);
        }
    }

    /// Returns whether the prompt shows it now.
    fn add_fact(&self, listing: &mut Listing, fact: Standing, on_show: &mut OnShow, reserve: Tokens) -> bool {
        let is_shown = shows_as_current(on_show, fact.fact) || listing.add(&fact.into(), reserve);
        on_show.facts.extend(is_shown.then_some(fact.fact.id));
        is_shown
    }
}

/// A fact that the prompt has called outdated must be shown anew when it is stated anew.
fn shows_as_current(on_show: &OnShow, fact: &Fact) -> bool {
    let mentions = on_show.quoted.iter().filter_map(|source| match *source {
        Source::Fact(stated, id) if id == fact.id => Some((stated, false)),
        Source::Outdated(stated, id) if id == fact.id => Some((stated, true)),
        _ => None,
    });
    let is_called_outdated = || mentions.max().is_some_and(|(stated, is_outdated)| is_outdated && stated < fact.source);
    on_show.has(Source::Passage(fact.source, 0)) || (on_show.has_fact(fact) && !is_called_outdated())
}

fn marked<'t, 'f>(text: &'t str, ended: impl Iterator<Item = Standing<'f>>) -> Cow<'t, str> {
    let mark = |it: Standing| match it.fact.claim.value.as_str() {
        value if it.fact.claim.kind == Kind::Choice && !value.is_empty() => format!(" [{value} was replaced later]"),
        _ if matches!(it.fact.claim.kind, Kind::Task | Kind::Promise | Kind::Goal) => " [closed later]".into(),
        _ => " [replaced later]".into(),
    };
    let marks: String = ended.map(mark).unique().collect();
    if marks.is_empty() { text.into() } else { format!("{}{marks}", text.trim_end()).into() }
}

fn source_of(it: &Standing) -> Source {
    Source::Fact(it.fact.source, it.fact.id)
}

fn quotes<'a>(facts: &[Standing<'a>]) -> Vec<Quote<'a>> {
    facts.iter().copied().map(Quote::from).collect()
}

impl<'a> From<Standing<'a>> for Quote<'a> {
    fn from(standing: Standing<'a>) -> Self {
        let (fact, source) = (standing.fact, source_of(&standing));
        let heading = match fact.claim.kind {
            _ if standing.is_pinned => Heading::Pinned,
            Kind::Identity | Kind::Circumstance | Kind::Preference | Kind::Constraint => Heading::Stated,
            Kind::Goal | Kind::Task | Kind::Choice => Heading::Wanted,
            Kind::Promise => Heading::Promised,
            Kind::Report => Heading::Reported,
        };
        let speaker = match fact.origin {
            Origin::Caller if !fact.claim.attribute.is_empty() => "set by the application, which outranks the rest",
            // Where several people speak as the user, it matters whose words they are.
            Origin::Rules | Origin::Model if fact.claim.kind != Kind::Choice => &fact.claim.subject,
            _ => "",
        };
        Self { heading, time: fact.time, speaker, text: fact.text(), source, place: Place::ALONE }
    }
}
