//! The memory block that opens an epoch: pinned facts, other facts, and the summary.

use std::sync::Arc;

use foldhash::HashSet;

use super::{
    Builder, Error,
    epoch::{Content, Opening, Source, Step},
    heading::Heading,
    listing::{Listing, OMISSION_NOTICE, Place, Quote},
    section::Section,
};
use crate::{
    profile::Outdated,
    session::{Revision, Role, newer_than},
    summary::{self, Author, Kind, Summary},
    text::{self, Tokens},
};

/// The heading and date above a written summary, which its share need not pay for.
const WRITTEN_FRAME: Tokens = Tokens(24);

impl Builder<'_> {
    /// The opening that goes before `window`, with a block of at most `limit` tokens.
    pub(super) fn opening(&self, summary: Summary, window: &[Arc<Step>], limit: Tokens) -> Result<Opening, Error> {
        let outdated = self.profile().outdated_in(&self.thread.session);
        let mut listing = self.listing(Section::Memory, limit);
        if summary.messages > 0 {
            listing.notice(&format!("[{} earlier messages omitted; they stay searchable]", summary.messages));
        }

        let (omitted_pinned, facts) = self.add_opening_facts(&mut listing, summary.through, &outdated);
        self.add_written(&mut listing, &summary, &outdated);
        self.add_summary(&mut listing, &summary, window, &facts, &outdated)?;
        self.add_notifications(&mut listing, summary.through)?;

        let (encoding, budget, as_of) = (self.encoding, self.request.budget.working, self.memory.revision);
        Ok(Opening { encoding, budget, as_of, block: listing.finish(), omitted_pinned, summary })
    }

    /// The caller's, and then a model's of folded turns, newest first.
    fn add_written(&self, listing: &mut Listing, summary: &Summary, outdated: &Outdated) {
        let reserve = listing.left() - self.room.share(self.shares().written_summary) - WRITTEN_FRAME;
        let all = self.controls.summaries(self.memory.transcript, &self.thread);
        let (callers, models): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.author == Author::Caller);
        let models = models.into_iter().rev().filter(|it| self.mode.summarises() && Some(it.first) <= summary.through);
        for written in callers.into_iter().chain(models).filter(|it| !it.text.is_empty()) {
            let Some(last) = self.memory.transcript.get(written.last) else { continue };
            let heading =
                if written.author == Author::Caller { Heading::CallersSummary } else { Heading::ModelsSummary };
            let (time, source) = (last.header.time, Source::Summary(written.last));
            let text = &outdated.mask_values(&written.text, written.last, true);
            listing.add(&Quote { heading, time, speaker: "", text, source, place: Place::ALONE }, reserve);
        }
    }

    /// The session's notifications that are newer than `after`, newest first, in a note's share.
    pub(super) fn add_notifications(&self, listing: &mut Listing, after: Option<Revision>) -> Result<(), Error> {
        let (transcript, reserve) = (self.memory.transcript, listing.left() - self.room.share(self.shares().note));
        let unseen = newer_than(transcript.notifications(&self.thread.session), after);
        for (shown, message) in transcript.resolve(unseen).rev().enumerate() {
            let text = &summary::notification(&*self.memory.bodies.recall(message)?);
            let (time, speaker, source) =
                (message.header.time, &message.header.name, Source::Message(message.revision));
            let quote = Quote { heading: Heading::Notifications, time, speaker, text, source, place: Place::ALONE };
            if !listing.add(&quote, reserve + OMISSION_NOTICE) {
                listing.notice(&format!("[{} older notifications omitted]", unseen.len() - shown));
                break;
            }
        }
        Ok(())
    }

    /// The items that neither the window nor `facts` show already, best first.
    fn add_summary(
        &self,
        listing: &mut Listing,
        summary: &Summary,
        window: &[Arc<Step>],
        facts: &[&str],
        outdated: &Outdated,
    ) -> Result<(), Error> {
        if summary.items.is_empty() {
            return Ok(());
        }
        let mut shown: HashSet<String> = facts.iter().map(|&fact| fact.to_owned()).collect();
        let mut whole = HashSet::default();
        for piece in window.iter().flat_map(|step| &step.pieces) {
            whole.extend(piece.whole());
            if let Content::Message { source, shortened, .. } = &piece.content {
                let (_, body) = self.memory.shown_body(*source, shortened.as_deref())?;
                let texts = body.calls.iter().map(|call| &call.arguments).chain([&body.text]);
                shown.extend(texts.flat_map(|text| text::values(text)).map(str::to_owned));
            }
        }
        let mut quoted = String::new();
        let reserve = listing.left() - self.summary_tokens(summary);
        for item in summary.items.iter().filter(|item| !whole.contains(&item.source)) {
            let Some(message) = self.memory.transcript.get(item.source) else { continue };
            let Some(text) = outdated.mask(&item.text, item.source, message.is(Role::Assistant)) else { continue };
            let quote = Quote {
                heading: heading(item.kind, summary.has_tool_use() && !message.is(Role::User)),
                time: message.header.time,
                speaker: if item.kind == Kind::Notification { &message.header.name } else { message.header.speaker() },
                text: &text,
                source: Source::Message(item.source),
                place: Place::Item { position: item.position.1, joint: joint(item.kind) },
            };
            if !shown.contains(&item.text) && !quoted.contains(&item.text) && listing.add(&quote, reserve) {
                quoted.extend([&item.text, "\n"]);
                shown.extend(text::values(&item.text).map(str::to_owned));
            }
        }
        Ok(())
    }
}

/// What parts an item from the one before it on its line.
fn joint(kind: Kind) -> &'static str {
    match kind {
        Kind::Entity => "; ",
        Kind::UsedId | Kind::ReturnedId => " ",
        _ => " … ",
    }
}

fn heading(kind: Kind, is_of_tool_use: bool) -> Heading {
    match kind {
        Kind::Goal => Heading::Goal,
        Kind::Verbatim => Heading::Verbatim,
        Kind::Notification => Heading::Notifications,
        Kind::Decision => Heading::Decisions,
        Kind::OpenQuestion => Heading::OpenQuestions,
        Kind::Promise => Heading::Promises,
        Kind::KeyFact => Heading::KeyFacts,
        Kind::Entity => Heading::Mentioned,
        Kind::UsedId if !is_of_tool_use => Heading::Mentioned,
        Kind::Call | Kind::Failure | Kind::Plan | Kind::UsedId | Kind::ReturnedId => Heading::Ledger,
        Kind::Topic => Heading::Topic,
    }
}
