//! The note before a user's turn: only what the prompt does not show yet, and only what earns its tokens.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    Builder, Error, Mode,
    budget::Share,
    epoch::{Epoch, Piece, Source},
    listing::{Heading, Listing, Place, Quote},
    section::{Section, is_section},
};
use crate::{
    profile::FactId,
    recall::{self, Need, Query, Ranked, Signal, Voice},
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
const WITNESSES: usize = 8;

/// A request repeats an earlier one that has this share of its words, unless it has fewer tokens than this.
const SAME_REQUEST: f32 = 0.9;
const SHORTEST_REQUEST: u32 = 8;
/// How far after the earlier request its sequel reaches, and the longest message in it that is shown.
const SEQUEL_MESSAGES: usize = 24;
const SEQUEL_BYTES: usize = 600;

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
    whole: HashSet<Revision>,
    pub quoted: HashSet<Source>,
    facts: HashSet<FactId>,
}

impl OnShow {
    fn has(&self, source: Source) -> bool {
        self.quoted.contains(&source) || source.revision().is_some_and(|revision| self.whole.contains(&revision))
    }
}

impl Builder<'_> {
    /// The note for `turn`, which is the last step of `epoch`, in at most `limit` tokens.
    pub(super) fn note(&self, epoch: &mut Epoch, turn: &Message, limit: Tokens) -> Result<Option<Piece>, Error> {
        let mut on_show = OnShow {
            whole: epoch.pieces().filter_map(Piece::whole).chain([turn.revision]).collect(),
            quoted: epoch.pieces().flat_map(Piece::quoted).copied().collect(),
            facts: HashSet::default(),
        };
        let as_of = epoch.opening.as_ref().map_or(self.memory.revision, |opening| opening.as_of);
        let facts = self.memory.profile.since(as_of, self.memory.transcript).map(Quote::from);
        let facts = facts.filter(|fact| !on_show.has(fact.source)).sorted_by_key(|fact| fact.heading).collect_vec();

        let opens_session = self.after(None).next().is_some_and(|first| first.revision == turn.revision);
        let collections = self.memory.collections(&self.request.documents.collections);
        let has_documents = !collections.is_empty() || !self.request.documents.passages.is_empty();
        let [for_recall, for_all] = match (opens_session, has_documents) {
            (true, _) => [Share::FIRST_NOTE; 2],
            (false, true) => [Share::NOTE, Share::NOTE_WITH_DOCUMENTS],
            (false, false) => [Share::NOTE; 2],
        }
        .map(|share| self.room.share(share).min(limit));
        let most = if facts.is_empty() { for_all } else { for_all.max(self.room.share(Share::PINNED)).min(limit) };
        let mut listing = self.listing(Section::Note, most);
        epoch.state.omitted_pinned = listing.add_facts(&facts, Tokens::ZERO);
        on_show.quoted.extend(facts.iter().map(|fact| fact.source));
        on_show.facts.extend(on_show.quoted.iter().filter_map(|source| source.fact()));
        self.announce_replacements(&mut listing, &on_show);

        let (mut query, leans_on) = self.query(turn)?;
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
            self.add_recalled(&mut listing, &query, &ranked, opens_session, &on_show, reserve)?;
            self.add_sequel(&mut listing, &query, &ranked, &on_show, reserve)?;
        }
        Ok(listing.finish())
    }

    /// The query for a turn and, for a short follow-up, the exchange that it is searched together with.
    fn query(&self, turn: &Message) -> Result<(Query, Vec<Revision>), Error> {
        let query_of = |message: &Message| {
            self.memory
                .bodies
                .read(&message.body)
                .map(|body| Query::new(&body.text, self.request.now, &self.request.zone))
        };
        let (mut query, mut exchange) = (query_of(turn)?, Vec::new());
        if query.is_follow_up() {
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
        Ok((query, exchange))
    }

    /// A request that was made before brings back what came of it: the reply, and what the user went on to say.
    fn add_sequel(
        &self,
        listing: &mut Listing,
        query: &Query,
        ranked: &[Ranked<Revision>],
        on_show: &OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let (transcript, length) = (self.memory.transcript, self.encoding.count(&query.text).0);
        let is_the_same = |it: &&Ranked<Revision>| {
            it.voice == Voice::User
                && it.signals[Signal::Coverage] >= SAME_REQUEST
                && u32::from(it.traits.tokens) <= 2 * length
        };
        let earlier = ranked.iter().take(WITNESSES).find(is_the_same).and_then(|it| transcript.get(it.source));
        let Some(earlier) = earlier.filter(|_| length >= SHORTEST_REQUEST) else { return Ok(()) };
        let path = transcript.path(&earlier.session);
        let sequel =
            transcript.resolve(&path[path.partition_point(|&it| it <= earlier.revision)..]).take(SEQUEL_MESSAGES);
        for (_, message) in
            sequel.enumerate().filter(|(at, it)| it.is(Role::User) || (*at == 0 && it.is(Role::Assistant)))
        {
            let (body, source) = (self.memory.bodies.read(&message.body)?, Source::Passage(message.revision, 0));
            let text = body.text.trim();
            if (1..=SEQUEL_BYTES).contains(&text.len())
                && !is_section(text)
                && !on_show.has(source)
                && !listing.has(source)
            {
                let (time, speaker) = (message.header.time, message.header.speaker());
                listing.add(
                    &Quote { heading: Heading::Conversation, time, speaker, text, source, place: Place::ALONE },
                    reserve,
                );
            }
        }
        Ok(())
    }

    /// What is on show competes too. Where it holds the answer, it leaves the rest no chance.
    fn add_recalled(
        &self,
        listing: &mut Listing,
        query: &Query,
        ranked: &[Ranked<Revision>],
        opens_session: bool,
        on_show: &OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let need = if self.mode == Mode::Retrieval && query.need() == Need::Some { Need::Much } else { query.need() };
        let bar = Bar::of(need, opens_session);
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
