//! Recalled passages in a note, packed by their chance for each token.

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Builder, Error,
    epoch::Source,
    heading::Heading,
    listing::{Listing, Place, Quote},
    note::OnShow,
};
use crate::{
    recall::{self, Need, Query, Ranked, Voice},
    session::Revision,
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

/// What recall must find before it is shown.
pub(super) struct Bar {
    /// How plainly some passage must match: see [`Ranked::strength`].
    strength: f32,
    /// The least chance of being the passage wanted.
    chance: f32,
}

impl Bar {
    /// A session's first turn has no window to lean on and room to spare. Later, every token of a note is paid for
    /// at the full price and brings the next compaction nearer.
    pub fn of(need: Need, opens_session: bool) -> Self {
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

impl Builder<'_> {
    /// What is on show competes too. Where it holds the answer, it leaves the rest no chance.
    pub(super) fn add_recalled(
        &self,
        listing: &mut Listing,
        query: &Query,
        ranked: &[Ranked<Revision>],
        bar: Bar,
        on_show: &mut OnShow,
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
        let mut newest = HashMap::with_capacity_and_hasher(likely.len(), Default::default());
        for &(it, _) in &likely {
            let kept = newest.entry(gist(it)).or_insert(it);
            *kept = std::cmp::max_by_key(*kept, it, |it| (it.time, it.source));
        }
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
            let heading = match it.voice {
                Voice::Tool => Heading::ToolData,
                Voice::Fact => Heading::Stated,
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
            misfits = if self.add_said(listing, quote, on_show, reserve) { 0 } else { misfits + 1 };
            if misfits == MISFITS {
                break;
            }
        }
        Ok(())
    }
}
