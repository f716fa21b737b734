//! Turns one turn into the messages that show it, shortening what must be shortened.

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    Builder, Error, arguments,
    budget::Share,
    cost,
    epoch::{Content, Piece, Shortened, Source, Step},
    measure::{Caps, Measured, Weighed},
    section::{Section, neutralise},
};
use crate::{
    condense::{self, SMALLEST_BUDGET, TooSmall},
    session::{PartKind, Turn},
    text::{self, Tokens},
};

pub const NO_RESULT: &str = "[no result was recorded for this call]";
pub const STRAY_NOTICE: &str = "A tool result that answers no call above:";
const QUERY_BYTES: usize = 1_000;

type Shorten = for<'t> fn(&'t str, &condense::Request) -> Result<Cow<'t, str>, TooSmall>;

impl Builder<'_> {
    /// Whole, but for results over their cap.
    pub(super) fn first_showing(&self, turn: &Turn) -> Result<Step, Error> {
        self.step(&self.measure(turn)?, Caps::NONE, condense::condense)
    }

    /// With its results shrunk to their ids and numbers.
    pub(super) fn digested(&self, turn: &Turn) -> Result<Step, Error> {
        self.step(&self.measure(turn)?, Caps { aged: self.room.share(Share::DIGEST), ..Caps::NONE }, condense::digest)
    }

    /// As [`Self::first_showing`] if that is within `limit`, and otherwise cut towards `target`, longest fields
    /// first. `limit` must cover [`Measured::least`].
    pub(super) fn fitted(&self, turn: &Measured, limit: Tokens, target: Tokens) -> Result<Step, Error> {
        let mut caps = Caps::NONE;
        if turn.at_most(caps) > limit {
            let shortest = Caps { field: SMALLEST_BUDGET, ..caps };
            caps.parts = turn.at_most(shortest) <= limit;
            let target = (target + turn.at_most(Caps { parts: caps.parts, ..shortest }) - turn.least()).min(limit);
            caps.field = turn.largest_field(caps, target);
        }
        self.step(turn, caps, condense::condense)
    }

    fn step(&self, turn: &Measured, caps: Caps, shorten: Shorten) -> Result<Step, Error> {
        let (strays, paired): (Vec<_>, Vec<_>) =
            turn.messages.iter().partition(|it| it.answers.is_none() && it.message.revision != turn.turn.lead.revision);
        let stand_ins = turn.turn.unanswered().into_iter().map(|answers| {
            Ok(Piece { content: Content::NoResult { answers }, tokens: cost::of_text(self.encoding, NO_RESULT) })
        });
        let piece = |message| self.piece(turn, message, caps, shorten);
        let pieces =
            paired.into_iter().map(piece).chain(stand_ins).chain(strays.into_iter().map(piece)).try_collect()?;
        Ok(Step { last: turn.turn.last(), pieces })
    }

    fn piece(&self, turn: &Measured, weighed: &Weighed, caps: Caps, shorten: Shorten) -> Result<Piece, Error> {
        let Weighed { message, body, answers, thinking, .. } = weighed;
        let (encoding, source, handle) = (self.encoding, message.revision, message.body.digest.handle());
        let text_cap = weighed.text_cap(caps);
        let query = if weighed.text > text_cap { self.wanted_for(turn, *answers)? } else { String::new() };
        let offers_tool = self.offers_expand;
        let request =
            condense::Request { query: &query, budget: text_cap, encoding, handle: Some(handle), offers_tool };
        let too_small = |small: TooSmall| self.does_not_fit("the system text and a marker need", small.needed);
        if weighed.is_stray() {
            let text = neutralise(&body.text);
            let text = shorten(&text, &request).map_err(too_small)?;
            let inside = format!("{STRAY_NOTICE}\n{}{}", neutralise(&text), weighed.parts_marker.0);
            return Ok(Section::ToolData.piece(&inside, vec![Source::Message(source)], encoding));
        }

        let mut shortened = Shortened { without_parts: weighed.drops_parts(caps), ..Shortened::default() };
        if weighed.text > text_cap {
            shortened.text = Some(shorten(&body.text, &request).map_err(too_small)?.into_owned());
        }
        if shortened.without_parts {
            shortened.text.get_or_insert_with(|| body.text.clone()).push_str(&weighed.parts_marker.0);
        }
        let mut tokens = weighed.frame + shortened.text.as_ref().map_or(weighed.text, |text| encoding.count(text));
        for (at, (call, &size)) in body.calls.iter().zip(&weighed.arguments).enumerate() {
            if size > caps.field {
                let request =
                    condense::Request { query: "", budget: caps.field, handle: Some(handle.of_call(at)), ..request };
                let arguments = arguments::shorten(&call.arguments, request).map_err(too_small)?;
                tokens += encoding.count(&arguments);
                shortened.arguments.push((at, arguments));
            } else {
                tokens += size;
            }
        }
        tokens += if shortened.without_parts { Tokens::ZERO } else { weighed.parts };
        let shortened = (shortened != Shortened::default()).then(|| Box::new(shortened));
        let is_only_thinking = body.text.is_empty()
            && body.calls.is_empty()
            && body.parts.iter().map(|part| part.kind).all_equal_value() == Ok(PartKind::Thinking);
        // Providers reject an empty message, so one that only thinks leaves with its thinking.
        let (tokens, thinking) =
            if is_only_thinking { (Tokens::ZERO, tokens + *thinking) } else { (tokens, *thinking) };
        Ok(Piece { content: Content::Message { source, answers: *answers, shortened, thinking }, tokens })
    }

    /// What a result is wanted for: the user's request and the call's arguments.
    fn wanted_for(&self, turn: &Measured, answers: Option<usize>) -> Result<String, Error> {
        let task = match (self.task_query.get(), self.task()) {
            (Some(task), _) => task,
            (None, task) => {
                let body = task.map(|task| self.memory.bodies.read(&task.body)).transpose()?.unwrap_or_default();
                self.task_query.get_or_init(|| text::clip(&body.text, QUERY_BYTES).to_owned())
            }
        };
        let call = answers.and_then(|call| turn.messages.first()?.body.calls.get(call));
        Ok(format!("{task}\n{}", call.map_or("", |call| text::clip(&call.arguments, QUERY_BYTES))))
    }
}
