//! The note before a user's turn: only what the prompt does not show yet, and only what earns its tokens.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    Builder, Error, Mode,
    budget::Share,
    decision::Signs,
    epoch::{Content, Epoch, Piece, Source},
    heading::Heading,
    passages::Bar,
    policy::Cue,
    section::Section,
};
use crate::{
    graph::Resolved,
    profile::{Fact, FactId},
    recall::{self, Need, Query},
    session::{Message, Revision, Role},
    text::Tokens,
};

const ASKED_FACTS_PERCENT: u32 = 20;
/// What whole messages leave of a note to single passages.
const PASSAGES_PERCENT: u32 = 30;

/// What the prompt shows already.
pub(super) struct OnShow {
    /// The newest message that has left the window.
    pub folded: Revision,
    pub whole: HashSet<Revision>,
    pub quoted: HashSet<Source>,
    pub facts: HashSet<FactId>,
}

impl OnShow {
    fn of(epoch: &Epoch, turn: &Message) -> Self {
        let quoted: HashSet<_> = epoch.pieces().flat_map(Piece::quoted).copied().collect();
        let quoted_whole = quoted.iter().filter(|it| matches!(it, Source::Whole(_))).filter_map(|it| it.revision());
        let whole = epoch.pieces().filter_map(Piece::whole).chain(quoted_whole).chain([turn.revision]).collect();
        let facts = quoted.iter().filter_map(|source| source.fact()).collect();
        Self { folded: epoch.folded().unwrap_or_default(), whole, quoted, facts }
    }

    pub fn has_fact(&self, fact: &Fact) -> bool {
        self.facts.contains(&fact.id) || self.has(Source::Passage(fact.source, 0))
    }

    /// Whether the fact, or any words of its message, are on show.
    pub fn touches(&self, fact: &Fact) -> bool {
        self.has_fact(fact) || self.quoted.iter().any(|source| source.revision() == Some(fact.source))
    }

    pub fn has(&self, source: Source) -> bool {
        self.quoted.contains(&source) || source.revision().is_some_and(|revision| self.whole.contains(&revision))
    }
}

impl Builder<'_> {
    /// The note for `turn`, which is the last step of `epoch`, in at most `limit` tokens.
    pub(super) fn note(
        &self,
        epoch: &mut Epoch,
        turn: &Message,
        limit: Tokens,
    ) -> Result<(Option<Piece>, Vec<Resolved>), Error> {
        let mut on_show = OnShow::of(epoch, turn);
        let as_of = epoch.opening.as_ref().map_or(self.memory.revision, |opening| opening.as_of);
        let facts = self.news(as_of, &on_show);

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
        on_show
            .facts
            .extend(facts.iter().filter(|fact| listing.has(fact.source)).filter_map(|fact| fact.source.fact()));
        self.announce_changes(&mut listing, as_of, &mut on_show);
        self.announce_replacements(&mut listing, &on_show);
        self.add_notifications(&mut listing, Some(self.notified_through(epoch, as_of)))?;

        let (mut query, leans_on, mut signs) = self.query(turn)?;
        let graph = self.memory.graph.on(self.memory.transcript);
        let references = graph.resolve(&query.own_text, turn, self.memory.bodies)?;
        references.iter().filter(|it| it.is_entity).for_each(|it| query.refer_to(&it.text));
        let is_all_on_show =
            self.memory.transcript.messages().len() <= on_show.whole.len() && !self.memory.profile.has_put_facts();
        let recalls = self.mode.recalls() && query.need() > Need::Nothing && !is_all_on_show;
        let cites = query.need() > Need::Nothing && !collections.is_empty();
        if cites || (recalls && (opens_session || query.need() > Need::Little)) {
            self.memory.understand(&mut query, &collections);
        }
        let reserve = listing.left() - for_recall.percent(ASKED_FACTS_PERCENT);
        self.add_asked_facts(&mut listing, &query.own_text, &mut on_show, reserve);
        let reserve = listing.left() - for_all.percent(if recalls { 75 } else { 100 });
        self.add_documents(&mut listing, &query, if cites { &collections } else { &[] }, &on_show, reserve);
        let mut chances = HashMap::default();
        if recalls {
            let ranked =
                self.memory.rank(&query, &references, Some(turn.revision), 0, |source| !leans_on.contains(&source));
            chances.extend(ranked.iter().map(|it| it.source).zip(recall::chances(&ranked)).rev());
            let reserve = listing.left() - for_recall;
            let beside_passages = reserve + for_recall.percent(PASSAGES_PERCENT);
            if signs.wants_to_verify || signs.held == Some(Mode::Full) {
                self.add_originals(&mut listing, &ranked, &mut on_show, beside_passages)?;
            }
            let is_eager = self.mode == Mode::Retrieval || signs.held.is_some();
            let need = if is_eager && query.need() == Need::Some { Need::Much } else { query.need() };
            // On a session's first turn, passages have all the room that they can use.
            let referents = references.iter().filter(|it| !it.is_pronoun).map(|it| it.source);
            let matches = if opens_session { Vec::new() } else { self.exchanges(need, &ranked, &on_show) };
            self.add_exchanges(
                &mut listing,
                &referents.chain(matches).unique().collect_vec(),
                &mut on_show,
                beside_passages,
            )?;
            self.add_recalled(&mut listing, &query, &ranked, Bar::of(need, opens_session), &mut on_show, reserve)?;
            self.add_sequel(&mut listing, &query, &ranked, &mut on_show, reserve)?;
        }
        signs.cites = listing.has_any_under(&[Heading::Documents]);
        signs.recalls = listing.has_any_under(&[Heading::Conversation, Heading::ToolData]);
        epoch.state.decision = Some(self.decide(signs, epoch));
        let mut note = listing.finish();
        if let Some(Piece { content: Content::Section { sources, scores, .. }, .. }) = &mut note {
            scores.extend(sources.iter().map(|it| it.revision().and_then(|it| chances.get(&it)).unwrap_or(&0.0)));
        }
        Ok((note, references))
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
}
