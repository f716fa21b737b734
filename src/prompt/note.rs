//! The note before a user's turn: only what the prompt does not show yet.

use foldhash::HashSet;

use super::{
    Builder, Error,
    budget::Share,
    epoch::{Epoch, Piece, Source},
    listing::{Heading, Listing, Quote},
    section::Section,
};
use crate::{
    profile::FactId,
    session::{Message, Role},
    text::Tokens,
};

const CANDIDATES: usize = 120;
/// In a running session, the share of a turn's words that a memory must hold to be worth its tokens.
const LEAST_COVERAGE: f32 = 0.25;

impl Builder<'_> {
    /// The note for `turn`, which is the last step of `epoch`, in at most `limit` tokens.
    pub(super) fn note(&self, epoch: &mut Epoch, turn: &Message, limit: Tokens) -> Result<Option<Piece>, Error> {
        let opens_session = self.after(None).next().is_some_and(|first| first.revision == turn.revision);
        let allowance = self.room.share(if opens_session { Share::FIRST_NOTE } else { Share::NOTE });
        let whole: HashSet<_> = epoch.pieces().filter_map(Piece::whole).chain([turn.revision]).collect();
        let mut quoted: HashSet<_> = epoch.pieces().flat_map(Piece::quoted).copied().collect();

        let as_of = epoch.opening.as_ref().map_or(self.memory.revision, |opening| opening.as_of);
        let is_news = |source: Source| !whole.contains(&source.revision()) && !quoted.contains(&source);
        let facts = self.memory.profile.since(as_of, self.memory.transcript).map(Quote::from);
        let mut facts: Vec<_> = facts.filter(|fact| is_news(fact.source)).collect();
        facts.sort_by_key(|fact| fact.heading);
        let most = if facts.is_empty() { allowance } else { allowance.max(self.room.share(Share::PINNED)) }.min(limit);
        let mut listing = Listing::new(Section::Note, self.encoding, most);
        epoch.state.omitted_pinned = listing.add_facts(&facts, Tokens::ZERO);
        quoted.extend(facts.iter().map(|fact| fact.source));

        let query = self.memory.bodies.read(&turn.body)?;
        let mut matches = self.memory.matches(&query.text, CANDIDATES, |source| !whole.contains(&source));
        matches.retain(|found| opens_session || found.coverage >= LEAST_COVERAGE);
        let mut texts = HashSet::default();
        for excerpt in self.memory.excerpts(matches) {
            let excerpt = excerpt?;
            let as_fact = Source::Fact(excerpt.source.revision(), FactId::of(excerpt.text()));
            if quoted.contains(&excerpt.source) || quoted.contains(&as_fact) || !texts.insert(excerpt.text().to_owned())
            {
                continue;
            }
            let (heading, speaker) = match &excerpt.message {
                Some(message) if message.is(Role::Tool) => (Heading::ToolData, message.header.speaker()),
                Some(message) => (Heading::Conversation, message.header.speaker()),
                None => (Heading::Facts, ""),
            };
            let text = if excerpt.is_whole() { excerpt.text().to_owned() } else { format!("…{}…", excerpt.text()) };
            let position = if let Source::Passage(_, start) = excerpt.source { start } else { 0 };
            let (time, source) = (excerpt.time, excerpt.source);
            listing.add(&Quote { heading, time, speaker, text: &text, source, position, joint: " " }, most - allowance);
        }
        Ok(listing.finish())
    }
}
