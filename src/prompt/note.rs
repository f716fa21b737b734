//! The note before a user's turn: only what the prompt does not show yet, and only what earns its tokens.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    Builder, Error, Mode,
    budget::Share,
    decision::Signs,
    epoch::{Epoch, Piece, Source},
    heading::Heading,
    listing::{Listing, Place, Quote},
    policy::Cue,
    section::Section,
};
use crate::{
    profile::FactId,
    recall::{self, Need, Query, Ranked, Voice},
    session::{Message, Revision, Role},
    text::Tokens,
};

/// What a line costs beyond its text: the speaker, and a share of a date.
const LINE_TOKENS: f32 = 6.0;
/// Packing ends when this many passages in a row have been too long for what is left.
const MISFITS: usize = 12;
/// The share of a passage's chance that the other passages of its message get.
const REST_OF_MESSAGE: f32 = 0.5;
/// How many of the best passages are asked whether anything matches well enough.
pub(super) const WITNESSES: usize = 8;
/// What whole messages leave of a note to single passages.
const PASSAGES_PERCENT: u32 = 30;

/// What recall must find before it is shown.
struct Bar {
    /// How plainly some passage must match: see [`Ranked::strength`].
    strength: f32,
    /// The least chance of being the passage wanted.
    chance: f32,
}

impl Bar {
    /// A session's first turn has no window to lean on and room to spare. Later, every token of a note is paid for
    /// at the full price and brings the next compaction nearer.
    fn of(need: Need, opens_session: bool) -> Self {
        let (strength, chance) = match (need, opens_session) {
            (Need::Much, true) => (0.05, 0.0001),
            (Need::Some, true) => (0.15, 0.0001),
            (Need::Little, true) => (0.35, 0.005),
            (Need::Much, false) => (0.1, 0.004),
            (Need::Some, false) => (0.3, 0.02),
            (Need::Little, false) => (0.6, 0.1),
            (Need::Nothing, _) => (f32::INFINITY, 1.0),
        };
        Self { strength, chance }
    }
}

/// What the prompt shows already.
pub(super) struct OnShow {
    /// The newest message that has left the window.
    pub folded: Revision,
    pub whole: HashSet<Revision>,
    pub quoted: HashSet<Source>,
    facts: HashSet<FactId>,
}

impl OnShow {
    fn of(epoch: &Epoch, turn: &Message) -> Self {
        let quoted: HashSet<_> = epoch.pieces().flat_map(Piece::quoted).copied().collect();
        let quoted_whole = quoted.iter().filter(|it| matches!(it, Source::Whole(_))).filter_map(|it| it.revision());
        let whole = epoch.pieces().filter_map(Piece::whole).chain(quoted_whole).chain([turn.revision]).collect();
        Self { folded: epoch.folded().unwrap_or_default(), whole, quoted, facts: HashSet::default() }
    }

    pub fn has(&self, source: Source) -> bool {
        self.quoted.contains(&source) || source.revision().is_some_and(|revision| self.whole.contains(&revision))
    }
}

impl Builder<'_> {
    /// The note for `turn`, which is the last step of `epoch`, in at most `limit` tokens.
    pub(super) fn note(&self, epoch: &mut Epoch, turn: &Message, limit: Tokens) -> Result<Option<Piece>, Error> {
        let mut on_show = OnShow::of(epoch, turn);
        let as_of = epoch.opening.as_ref().map_or(self.memory.revision, |opening| opening.as_of);
        let facts = self.memory.profile.since(as_of, self.memory.transcript).map(Quote::from);
        let facts = facts.filter(|fact| !on_show.has(fact.source)).sorted_by_key(|fact| fact.heading).collect_vec();

        let opens_session = self.after(None).next().is_some_and(|first| first.revision == turn.revision);
        let collections = self.memory.collections(&self.request.documents.collections);
        let has_documents = !collections.is_empty() || !self.request.documents.passages.is_empty();
        let shares = self.shares();
        let [for_recall, for_all] = match (opens_session, has_documents) {
            (true, false) => [shares.note.unrivalled(); 2],
            (true, true) => [shares.note, shares.note_with_documents].map(Share::unrivalled),
            (false, true) => [shares.note, shares.note_with_documents],
            (false, false) => [shares.note; 2],
        }
        .map(|share| self.room.share(share).min(limit));
        let most = if facts.is_empty() { for_all } else { for_all.max(self.room.share(shares.pinned)).min(limit) };
        let mut listing = self.listing(Section::Note, most);
        epoch.state.omitted_pinned = listing.add_facts(&facts, Tokens::ZERO);
        on_show.quoted.extend(facts.iter().map(|fact| fact.source));
        on_show.facts.extend(on_show.quoted.iter().filter_map(|source| source.fact()));
        self.announce_replacements(&mut listing, &on_show);

        self.add_notifications(&mut listing, Some(self.notified_through(epoch, as_of)))?;

        let (mut query, leans_on, mut signs) = self.query(turn)?;
        let is_all_on_show =
            self.memory.transcript.messages().len() <= on_show.whole.len() && !self.memory.profile.has_put_facts();
        let recalls = self.mode.recalls() && query.need() > Need::Nothing && !is_all_on_show;
        let cites = query.need() > Need::Nothing && !collections.is_empty();
        if cites || (recalls && (opens_session || query.need() > Need::Little)) {
            self.memory.understand(&mut query, &collections);
        }
        let reserve = listing.left() - for_all.percent(if recalls { 75 } else { 100 });
        self.add_documents(&mut listing, &query, if cites { &collections } else { &[] }, &on_show, reserve);
        if recalls {
            let ranked = self.memory.rank(&query, Some(turn.revision), 0, |source| !leans_on.contains(&source));
            let reserve = listing.left() - for_recall;
            let beside_passages = reserve + for_recall.percent(PASSAGES_PERCENT);
            if signs.wants_to_verify || signs.held == Some(Mode::Full) {
                self.add_originals(&mut listing, &ranked, &mut on_show, beside_passages)?;
            }
            let is_eager = self.mode == Mode::Retrieval || signs.held.is_some();
            let need = if is_eager && query.need() == Need::Some { Need::Much } else { query.need() };
            if !opens_session {
                self.add_exchanges(&mut listing, need, &ranked, &mut on_show, beside_passages)?;
            }
            self.add_recalled(&mut listing, &query, &ranked, Bar::of(need, opens_session), &on_show, reserve)?;
            self.add_sequel(&mut listing, &query, &ranked, &mut on_show, reserve)?;
        }
        signs.cites = listing.has_any_under(&[Heading::Documents]);
        signs.recalls = listing.has_any_under(&[Heading::Conversation, Heading::ToolData]);
        epoch.state.decision = Some(self.decide(signs, epoch));
        Ok(listing.finish())
    }

    /// The newest notification that the epoch shows, or else `as_of`, its opening.
    fn notified_through(&self, epoch: &Epoch, as_of: Revision) -> Revision {
        let quoted = epoch.pieces().flat_map(Piece::quoted).filter_map(|source| source.revision());
        let shown =
            quoted.filter(|&it| self.memory.transcript.notifications(&self.thread.session).binary_search(&it).is_ok());
        shown.fold(as_of, Revision::max)
    }

    /// The query for a turn, the exchange that a short follow-up is searched together with, and what its cues ask for.
    fn query(&self, turn: &Message) -> Result<(Query, Vec<Revision>, Signs), Error> {
        let query_of = |message: &Message| {
            self.memory
                .bodies
                .read(&message.body)
                .map(|body| Query::new(&body.text, self.request.now, &self.request.zone))
        };
        let (mut query, mut exchange, cues) = (query_of(turn)?, Vec::new(), &self.request.policy.cues);
        let signs = Signs {
            wants_to_verify: self.mode == Mode::Auto && cues.has(&query.text, Cue::Verify),
            held: self.sticky_mode().filter(|_| query.is_follow_up()),
            ..Signs::default()
        };
        if signs.wants_to_verify || cues.has(&query.text, Cue::Recall) {
            query.insist();
        }
        if query.is_follow_up() || (signs.wants_to_verify && query.is_bare()) {
            // The user's last two messages at most: a follow-up may itself follow one.
            let mut reach = 2;
            for earlier in self.memory.transcript.resolve(self.path).rev().skip(1) {
                exchange.push(earlier.revision);
                if earlier.is(Role::User) {
                    let earlier = query_of(earlier)?;
                    query.follow(&earlier);
                    reach -= 1;
                    if reach == 0 || !earlier.is_follow_up() {
                        break;
                    }
                }
            }
        }
        Ok((query, exchange, signs))
    }

    /// What is on show competes too. Where it holds the answer, it leaves the rest no chance.
    fn add_recalled(
        &self,
        listing: &mut Listing,
        query: &Query,
        ranked: &[Ranked<Revision>],
        bar: Bar,
        on_show: &OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let is_shown = |it: &Ranked<Revision>| on_show.has(Source::Passage(it.source, it.span.start));
        let rivals = ranked
            .iter()
            .filter(|it| !(it.traits.is_small_talk || is_shown(it) && it.traits.ends_in_question))
            .collect_vec();
        let chances = recall::chances(rivals.iter().copied());
        // Half of a message is easily misread, so the rest of a likely one follows it where there is room.
        let mut best = HashMap::default();
        let with_the_rest = |(it, chance): (&Ranked<Revision>, f32)| {
            let best = *best.entry(it.source).or_insert(chance);
            if it.voice == Voice::Tool { chance } else { chance.max(best * REST_OF_MESSAGE) }
        };
        let chances = rivals.iter().copied().zip(chances).map(with_the_rest).collect_vec();
        let likely = rivals.into_iter().zip(chances).filter(|&(_, chance)| chance >= bar.chance);
        let (shown, mut likely): (Vec<_>, Vec<_>) = likely.partition(|(it, _)| is_shown(it));
        if !likely.iter().take(WITNESSES).any(|(it, _)| it.strength() >= bar.strength) {
            return Ok(());
        }
        let worth = |(it, chance): &(&Ranked<Revision>, f32)| chance / (f32::from(it.traits.tokens) + LINE_TOKENS);
        likely.sort_by(|a, b| worth(b).total_cmp(&worth(a)));

        // Of passages that say the same, the newest speaks for all, unless the occasions themselves are of interest.
        let gist = |it: &Ranked<Revision>| {
            let is_an_occasion = query.counts_occasions() || it.traits.dates.iter().any(|when| when.is_relative());
            (it.traits.gist, is_an_occasion.then(|| self.request.zone.to_datetime(it.time).date()))
        };
        let mut newest =
            likely.iter().map(|&(it, _)| (gist(it), it)).into_grouping_map().max_by_key(|_, it| (it.time, it.source));
        for (it, _) in shown {
            newest.remove(&gist(it));
        }
        let (mut reader, mut misfits) = (self.memory.reader(), 0);
        for it in likely
            .iter()
            .filter_map(|(it, _)| newest.remove(&gist(it)))
            .filter(|it| it.voice != Voice::Tool || it.matches())
        {
            let excerpt = reader.excerpt(it.source, it.span.clone())?;
            let is_a_fact_on_show = self.memory.profile.stated_at(it.source).is_some()
                && on_show.facts.contains(&FactId::of(excerpt.text().trim()));
            let heading = match it.voice {
                Voice::Tool => Heading::ToolData,
                Voice::Fact => Heading::Facts,
                _ => Heading::Conversation,
            };
            let quote = Quote {
                heading,
                time: excerpt.time,
                speaker: excerpt.message.map_or("", |message| message.header.speaker()),
                text: excerpt.text(),
                source: excerpt.source,
                place: Place::Passage { span: it.span.clone(), is_last: excerpt.ends_its_text() },
            };
            misfits = if is_a_fact_on_show || listing.add(&quote, reserve) { 0 } else { misfits + 1 };
            if misfits == MISFITS {
                break;
            }
        }
        Ok(())
    }
}
