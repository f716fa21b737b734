//! Whole messages in a note: for a turn that wants to verify, and for one that repeats an earlier request.

use itertools::Itertools;

use super::{
    Builder, Error,
    epoch::Source,
    heading::Heading,
    listing::{Listing, Place, Quote},
    note::{OnShow, WITNESSES},
    section::is_section,
};
use crate::{
    recall::{Query, Ranked, Signal, Voice},
    session::{Message, Revision, Role, newer_than},
    text::Tokens,
};

/// How many matching messages a verification shows, each with the one before and after it.
const VERIFIED_MESSAGES: usize = 3;
/// A longer message is recalled by its passages.
const VERIFIED_BYTES: usize = 8 << 10;
/// With nothing to go by, "what exactly did I say?" is about what has just left the window.
const LAST_FOLDED: usize = 6;

/// A request repeats an earlier one that has this share of its words, unless it has fewer tokens than this.
const SAME_REQUEST: f32 = 0.9;
const SHORTEST_REQUEST: u32 = 8;
/// How far after the earlier request its sequel reaches, and the longest message in it that is shown.
const SEQUEL_MESSAGES: usize = 24;
const SEQUEL_BYTES: usize = 600;

impl Builder<'_> {
    /// The best matches and then their neighbours. `folded` is the newest message that has left the window.
    pub(super) fn add_originals(
        &self,
        listing: &mut Listing,
        ranked: &[Ranked<Revision>],
        folded: Option<Revision>,
        on_show: &mut OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let transcript = self.memory.transcript;
        let said = ranked.iter().take(WITNESSES).filter(|it| it.matches() && it.voice != Voice::Tool);
        let mut wanted = said.map(|it| it.source).unique().take(VERIFIED_MESSAGES).collect_vec();
        let neighbours = transcript.resolve(&wanted).flat_map(|message| {
            let next = newer_than(transcript.path(&message.session), Some(message.revision)).first();
            [message.parent, next.copied()]
        });
        wanted.extend(neighbours.flatten().collect_vec());
        if wanted.is_empty() {
            wanted.extend(self.path.iter().rev().skip(newer_than(self.path, folded).len()).take(LAST_FOLDED));
        }
        for message in transcript.resolve(&wanted).filter(|it| it.is(Role::User) || it.is(Role::Assistant)) {
            self.add_whole(listing, message, Heading::Originals, VERIFIED_BYTES, on_show, reserve)?;
        }
        Ok(())
    }

    /// A request that was made before brings back what came of it: the reply, and what the user went on to say.
    pub(super) fn add_sequel(
        &self,
        listing: &mut Listing,
        query: &Query,
        ranked: &[Ranked<Revision>],
        on_show: &mut OnShow,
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
        let sequel = transcript.resolve(newer_than(transcript.path(&earlier.session), Some(earlier.revision)));
        for (at, message) in sequel.take(SEQUEL_MESSAGES).enumerate() {
            let opening = Source::Passage(message.revision, 0);
            let is_wanted = message.is(Role::User) || (at == 0 && message.is(Role::Assistant));
            if is_wanted && !on_show.has(opening) && !listing.has(opening) {
                self.add_whole(listing, message, Heading::Conversation, SEQUEL_BYTES, on_show, reserve)?;
            }
        }
        Ok(())
    }

    pub(super) fn add_whole(
        &self,
        listing: &mut Listing,
        message: &Message,
        heading: Heading,
        most_bytes: usize,
        on_show: &mut OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let source = Source::Whole(message.revision);
        if on_show.has(source) {
            return Ok(());
        }
        let body = self.memory.bodies.read(&message.body)?;
        let (text, time, speaker) = (body.text.trim(), message.header.time, message.header.speaker());
        if (1..=most_bytes).contains(&text.len())
            && !is_section(text)
            && listing.add(&Quote { heading, time, speaker, text, source, place: Place::ALONE }, reserve)
        {
            on_show.whole.insert(message.revision);
        }
        Ok(())
    }
}
