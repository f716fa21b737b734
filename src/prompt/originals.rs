//! Whole messages in a note: for a turn that wants to verify, goes back to an earlier exchange, or repeats a request.

use itertools::Itertools;

use super::{
    Builder, Error,
    epoch::Source,
    heading::Heading,
    listing::{Listing, Place, Quote},
    note::OnShow,
    passages::WITNESSES,
    section::is_section,
};
use crate::{
    recall::{Need, Query, Ranked, Signal, Voice},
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

/// A match, the message that it answers or is answered by, and the user's next.
const EXCHANGE_MESSAGES: usize = 3;
/// A passage this close in meaning needs no rare word.
const CLOSE: f32 = 0.45;

/// How much less likely than an answer in the window an earlier message may be, in log-odds.
const BEHIND_THE_WINDOW: f32 = 2.0;

/// How far a turn looks for earlier exchanges: so many, among so many of the best passages, by a word so rare.
struct Reach {
    exchanges: usize,
    among: usize,
    rarity: f32,
}

impl Reach {
    fn of(need: Need) -> Self {
        let (exchanges, among, rarity) = match need {
            Need::Much => (4, 16, 0.4),
            Need::Some => (3, 12, 0.7),
            Need::Little | Need::Nothing => (1, 3, 0.85),
        };
        Self { exchanges, among, rarity }
    }
}

impl Builder<'_> {
    /// The best matches and then their neighbours.
    pub(super) fn add_originals(
        &self,
        listing: &mut Listing,
        ranked: &[Ranked<Revision>],
        on_show: &mut OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let transcript = self.memory.transcript;
        let said = ranked.iter().take(WITNESSES).filter(|it| it.matches() && it.voice != Voice::Tool);
        let mut wanted = said.map(|it| it.source).unique().take(VERIFIED_MESSAGES).collect_vec();
        let neighbours = transcript.resolve(&wanted).flat_map(|message| {
            let (before, after) = transcript.around(message);
            [before.last().copied(), after.first().copied()]
        });
        wanted.extend(neighbours.flatten().collect_vec());
        if wanted.is_empty() {
            wanted.extend(
                self.path.iter().rev().skip(newer_than(self.path, Some(on_show.folded)).len()).take(LAST_FOLDED),
            );
        }
        for message in transcript.resolve(&wanted).filter(|it| it.is(Role::User) || it.is(Role::Assistant)) {
            self.add_whole(listing, message, Heading::Originals, VERIFIED_BYTES, on_show, reserve)?;
        }
        Ok(())
    }

    /// A turn that shares a rare word with an earlier message goes back to it, however many other words it has.
    pub(super) fn exchanges(&self, need: Need, ranked: &[Ranked<Revision>], on_show: &OnShow) -> Vec<Revision> {
        let Reach { exchanges, among, rarity } = Reach::of(need);
        let said =
            ranked.iter().filter(|it| matches!(it.voice, Voice::User | Voice::Assistant) && !it.traits.is_small_talk);
        let is_in_window =
            |it: &Ranked<Revision>| it.source > on_show.folded && self.path.binary_search(&it.source).is_ok();
        // Where the window holds the answer, what is far behind it is not wanted.
        let answer = said.clone().find(|it| is_in_window(it) && !it.traits.ends_in_question);
        let least = answer.map_or(f32::MIN, |it| it.log_odds - BEHIND_THE_WINDOW);
        let earlier = said.take_while(|it| it.log_odds >= least).filter(|it| !is_in_window(it));
        let leaders = earlier.unique_by(|it| it.traits.gist).take(among);
        let close =
            leaders.filter(|it| it.signals[Signal::RarestWord] >= rarity || it.signals[Signal::Meaning] >= CLOSE);
        close.map(|it| it.source).unique().take(exchanges).collect()
    }

    /// What is wanted of a message that was found is as often in the reply, or in what the user said next.
    pub(super) fn add_exchanges(
        &self,
        listing: &mut Listing,
        found: &[Revision],
        on_show: &mut OnShow,
        reserve: Tokens,
    ) -> Result<(), Error> {
        let transcript = self.memory.transcript;
        // The best match's third message ranks with the third match itself.
        let wanted = transcript.resolve(found).enumerate().flat_map(|(rank, message)| {
            let (before, after) = transcript.around(message);
            let asked = before.last().filter(|_| message.is(Role::Assistant));
            (rank..).zip([&message.revision].into_iter().chain(asked).chain(after).take(EXCHANGE_MESSAGES).copied())
        });
        let wanted = wanted.sorted_by_key(|&(rank, _)| rank).map(|(_, revision)| revision).collect_vec();
        for message in transcript.resolve(&wanted).filter(|it| it.is(Role::User) || it.is(Role::Assistant)) {
            if !on_show.has(Source::Passage(message.revision, 0)) {
                self.add_whole(listing, message, Heading::Conversation, SEQUEL_BYTES, on_show, reserve)?;
            }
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
        let sequel = transcript.resolve(transcript.around(earlier).1);
        for (at, message) in sequel.take(SEQUEL_MESSAGES).enumerate() {
            let opening = Source::Passage(message.revision, 0);
            let is_wanted = message.is(Role::User) || (at == 0 && message.is(Role::Assistant));
            if is_wanted && !on_show.has(opening) && !listing.has(opening) {
                self.add_whole(listing, message, Heading::Conversation, SEQUEL_BYTES, on_show, reserve)?;
            }
        }
        Ok(())
    }

    fn add_whole(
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
        let body = self.memory.bodies.recall(message)?;
        let (text, time, speaker) = (body.text.trim(), message.header.time, message.header.speaker());
        let is_wanted = (1..=most_bytes).contains(&text.len()) && !is_section(text) && !listing.has_said(time, text);
        let quote = Quote { heading, time, speaker, text, source, place: Place::ALONE };
        if is_wanted && self.add_said(listing, quote, on_show, reserve) {
            on_show.whole.insert(message.revision);
        }
        Ok(())
    }
}
