//! The memory block that opens an epoch: pinned facts, other facts, and the summary.

use std::sync::Arc;

use foldhash::HashSet;

use super::{
    Builder, Error,
    budget::Share,
    epoch::{Content, Opening, Piece, Source, Step},
    listing::{Heading, Listing, Quote},
    section::Section,
};
use crate::{
    profile::Fact,
    summary::Summary,
    text::{self, Tokens},
};

/// Room for the line that counts the pinned facts which did not fit.
const OMISSION_NOTICE: Tokens = Tokens(14);

impl Builder<'_> {
    /// The opening that goes before `window`, with a block of at most `limit` tokens.
    pub(super) fn opening(&self, summary: Summary, window: &[Arc<Step>], limit: Tokens) -> Result<Opening, Error> {
        let whole: HashSet<_> = window.iter().flat_map(|step| &step.pieces).filter_map(Piece::whole).collect();
        let facts = self.memory.profile.current(self.memory.transcript).filter(|fact| !whole.contains(&fact.source));
        let (pinned, others): (Vec<&Fact>, Vec<&Fact>) = facts.partition(|fact| fact.pinned);
        let mut listing = Listing::new(Section::Memory, self.encoding, limit);
        if summary.messages > 0 {
            listing.notice(&format!("[{} earlier messages omitted; they stay searchable]", summary.messages));
        }

        let mut add_within = |facts: &[&Fact], share, held_back| {
            let reserve = (listing.left() - self.room.share(share)).max(held_back);
            facts.iter().filter(|fact| !listing.add(&Quote::from(**fact), reserve)).count() as u32
        };
        let omitted_pinned = add_within(&pinned, Share::PINNED, OMISSION_NOTICE);
        add_within(&others, Share::PROFILE, OMISSION_NOTICE);
        if omitted_pinned > 0 {
            listing.notice(&format!("[{omitted_pinned} standing instructions did not fit]"));
        }
        self.add_summary(&mut listing, &summary, window, &pinned)?;

        let (encoding, budget, as_of) = (self.encoding, self.request.budget.working, self.memory.revision);
        Ok(Opening { encoding, budget, as_of, block: listing.finish(), omitted_pinned, summary })
    }

    fn add_summary(
        &self,
        listing: &mut Listing,
        summary: &Summary,
        window: &[Arc<Step>],
        pinned: &[&Fact],
    ) -> Result<(), Error> {
        if summary.items.is_empty() {
            return Ok(());
        }
        let mut shown: HashSet<String> = pinned.iter().map(|fact| fact.text.clone()).collect();
        let mut whole = HashSet::default();
        for piece in window.iter().flat_map(|step| &step.pieces) {
            whole.extend(piece.whole());
            if let Content::Message { source, shortened, .. } = &piece.content {
                let (_, body) = self.shown_body(*source, shortened.as_deref())?;
                let texts = body.calls.iter().map(|call| &call.arguments).chain([&body.text]);
                shown.extend(texts.flat_map(|text| text::values(text)).map(str::to_owned));
            }
        }
        let reserve = listing.left() - self.room.share(Share::SUMMARY);
        for item in summary.items.iter().filter(|item| !whole.contains(&item.source)) {
            let Some(message) = self.memory.transcript.get(item.source) else { continue };
            let quote = Quote {
                heading: Heading::Summary,
                time: message.header.time,
                speaker: message.header.speaker(),
                text: &item.text,
                source: Source::Message(item.source),
                position: item.position.1,
                joint: if item.kind.is_bare() { " " } else { " … " },
            };
            if !shown.contains(&item.text) && listing.add(&quote, reserve) {
                shown.extend(text::values(&item.text).map(str::to_owned));
            }
        }
        Ok(())
    }
}
