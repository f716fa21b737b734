//! Turns one turn into the messages that show it, shortening what must be shortened.

use std::{borrow::Cow, sync::Arc};

use itertools::Itertools;

use super::{
    Builder, Error, arguments,
    budget::Share,
    cost,
    epoch::{Content, Piece, Shortened, Source, Step},
    results::Allowed,
    section::{Section, neutralise},
};
use crate::{
    condense::{self, SMALLEST_BUDGET, TooSmall},
    session::{Body, Message, PartKind, Role, Turn},
    text::{self, Tokens},
};

pub const NO_RESULT: &str = "[no result was recorded for this call]";
const STRAY_NOTICE: &str = "A tool result that answers no call above:";
/// Covers what joining a text to a marker or a section can add to the two counts.
const JOIN: Tokens = Tokens(4);
const QUERY_BYTES: usize = 1_000;

type Shorten = for<'t> fn(&'t str, &condense::Request) -> Result<Cow<'t, str>, TooSmall>;

/// A message with the size of everything in it that can be shortened.
struct Weighed<'a> {
    message: &'a Message,
    body: Arc<Body>,
    answers: Option<usize>,
    frame: Tokens,
    text: Tokens,
    arguments: Vec<Tokens>,
    parts: Tokens,
    /// The marker that stands in for the parts, and its size.
    parts_marker: (String, Tokens),
    thinking: Tokens,
    allowed: Allowed,
}

impl Weighed<'_> {
    fn is_stray(&self) -> bool {
        self.message.is(Role::Tool) && self.answers.is_none()
    }

    fn text_cap(&self, caps: Caps) -> Tokens {
        let with_age = if self.allowed.shrinks_with_age { caps.aged } else { Tokens::MAX };
        self.allowed.tokens.min(with_age).min(caps.field)
    }

    fn drops_parts(&self, caps: Caps) -> bool {
        !caps.parts && self.parts > self.parts_marker.1
    }

    fn at_most(&self, caps: Caps) -> Tokens {
        let arguments = self.arguments.iter().map(|&size| size.min(caps.field)).sum();
        let parts = if self.drops_parts(caps) || self.is_stray() { self.parts_marker.1 } else { self.parts };
        self.frame + self.text.min(self.text_cap(caps)) + arguments + parts
    }
}

#[derive(Clone, Copy)]
struct Caps {
    /// For the results of an old round.
    aged: Tokens,
    /// For every text and every call's arguments.
    field: Tokens,
    parts: bool,
}

impl Caps {
    const NONE: Self = Self { aged: Tokens::MAX, field: Tokens::MAX, parts: true };
}

pub struct Measured<'a> {
    turn: &'a Turn<'a>,
    messages: Vec<Weighed<'a>>,
    /// Of all the stand-ins for missing results.
    stand_ins: Tokens,
}

impl Measured<'_> {
    fn at_most(&self, caps: Caps) -> Tokens {
        self.stand_ins + self.messages.iter().map(|message| message.at_most(caps)).sum()
    }

    /// The size of the turn's shortest form.
    pub fn least(&self) -> Tokens {
        self.at_most(Caps { field: SMALLEST_BUDGET, parts: false, ..Caps::NONE })
    }
}

pub struct Shaper<'b, 'a>(&'b Builder<'a>);

impl<'a> Builder<'a> {
    pub(super) fn shaper(&self) -> Shaper<'_, 'a> {
        Shaper(self)
    }
}

impl Shaper<'_, '_> {
    /// Whole, but for results over their cap.
    pub fn first_showing(&self, turn: &Turn) -> Result<Step, Error> {
        self.show(&self.measure(turn)?, Caps::NONE, condense::condense)
    }

    /// With its results shrunk to their ids and numbers.
    pub fn digest(&self, turn: &Turn) -> Result<Step, Error> {
        self.show(&self.measure(turn)?, Caps { aged: self.0.room.share(Share::DIGEST), ..Caps::NONE }, condense::digest)
    }

    /// As [`Self::first_showing`] if that is within `limit`, and otherwise cut towards `target`, longest fields
    /// first. `limit` must cover [`Measured::least`].
    pub fn fit(&self, turn: &Measured, limit: Tokens, target: Tokens) -> Result<Step, Error> {
        let mut caps = Caps::NONE;
        if turn.at_most(caps) > limit {
            let shortest = Caps { field: SMALLEST_BUDGET, ..caps };
            caps.parts = turn.at_most(shortest) <= limit;
            let target = (target + turn.at_most(Caps { parts: caps.parts, ..shortest }) - turn.least()).min(limit);
            let (mut fits, mut too_large) = (SMALLEST_BUDGET.0, target.0 + 1);
            while fits + 1 < too_large {
                let middle = fits.midpoint(too_large);
                *if turn.at_most(Caps { field: Tokens(middle), ..caps }) <= target {
                    &mut fits
                } else {
                    &mut too_large
                } = middle;
            }
            caps.field = Tokens(fits);
        }
        self.show(turn, caps, condense::condense)
    }

    pub fn measure<'t>(&self, turn: &'t Turn<'t>) -> Result<Measured<'t>, Error> {
        let results = turn.results.iter().map(|&(call, result)| (result, Some(call)));
        let messages =
            [(turn.lead, None)].into_iter().chain(results).chain(turn.strays.iter().map(|&stray| (stray, None)));
        let mut messages: Vec<_> = messages.map(|(message, answers)| self.size(message, answers)).try_collect()?;
        let lead = messages.first().map(|lead| lead.body.clone()).unwrap_or_default();
        for result in messages.iter_mut().filter(|it| it.message.is(Role::Tool)) {
            let call = result.answers.and_then(|call| lead.calls.get(call));
            let tool = call.map_or(&result.message.header.name, |call| &call.name);
            result.allowed = self.0.allowed(tool, result.message, &result.body.text, result.text);
        }
        messages.retain(|sized| !(sized.message.is(Role::System) && sized.body.text == self.0.system));
        let stand_ins = turn.unanswered().iter().map(|_| cost::of_text(self.0.encoding, NO_RESULT)).sum();
        Ok(Measured { turn, messages, stand_ins })
    }

    fn size<'t>(&self, message: &'t Message, answers: Option<usize>) -> Result<Weighed<'t>, Error> {
        let (body, encoding) = (self.0.memory.bodies.present(message)?, self.0.encoding);
        // A count that stops above every cap and limit decides the same as a full one.
        let count = |text: &str| encoding.count_up_to(text, self.0.room.ceiling.max(self.0.usual_result()));
        let (thinking, parts): (Vec<_>, Vec<_>) = body.parts.iter().partition(|part| part.kind == PartKind::Thinking);
        let mut parts_marker = (String::new(), Tokens::ZERO);
        if !parts.is_empty() {
            let kinds = parts.iter().map(|part| part.kind.label()).unique().join(", ");
            parts_marker.0 = format!("\n[{kinds} omitted; the stored message is intact]");
            parts_marker.1 = encoding.count(&parts_marker.0) + JOIN;
        }
        let mut sized = Weighed {
            message,
            answers,
            frame: cost::of_frame(encoding, &message.header.name, &body.calls),
            text: count(&body.text),
            arguments: body.calls.iter().map(|call| count(&call.arguments)).collect(),
            parts: parts.iter().map(|part| cost::of_part(encoding, part)).sum(),
            parts_marker,
            thinking: thinking.iter().map(|part| cost::of_part(encoding, part)).sum(),
            body: body.clone(),
            allowed: Allowed::WHOLE,
        };
        if sized.is_stray() {
            sized.frame = Section::ToolData.piece(STRAY_NOTICE, Vec::new(), encoding).tokens + JOIN;
            sized.text = count(&neutralise(&body.text));
        }
        Ok(sized)
    }

    fn show(&self, turn: &Measured, caps: Caps, shorten: Shorten) -> Result<Step, Error> {
        let (strays, paired): (Vec<_>, Vec<_>) =
            turn.messages.iter().partition(|it| it.answers.is_none() && it.message.revision != turn.turn.lead.revision);
        let stand_ins = turn.turn.unanswered().into_iter().map(|answers| {
            Ok(Piece { content: Content::NoResult { answers }, tokens: cost::of_text(self.0.encoding, NO_RESULT) })
        });
        let piece = |message| self.piece(turn, message, caps, shorten);
        let pieces =
            paired.into_iter().map(piece).chain(stand_ins).chain(strays.into_iter().map(piece)).try_collect()?;
        Ok(Step { last: turn.turn.last(), pieces })
    }

    fn piece(&self, turn: &Measured, sized: &Weighed, caps: Caps, shorten: Shorten) -> Result<Piece, Error> {
        let Weighed { message, body, answers, thinking, .. } = sized;
        let (encoding, source, handle) = (self.0.encoding, message.revision, message.body.digest.handle());
        let text_cap = sized.text_cap(caps);
        let query = if sized.text > text_cap { self.query(turn, *answers)? } else { String::new() };
        let offers_tool = self.0.offers_expand;
        let request =
            condense::Request { query: &query, budget: text_cap, encoding, handle: Some(handle), offers_tool };
        let too_small = |small: TooSmall| self.0.does_not_fit("the system text and a marker need", small.needed);
        if sized.is_stray() {
            let text = neutralise(&body.text);
            let text = shorten(&text, &request).map_err(too_small)?;
            let inside = format!("{STRAY_NOTICE}\n{}{}", neutralise(&text), sized.parts_marker.0);
            return Ok(Section::ToolData.piece(&inside, vec![Source::Message(source)], encoding));
        }

        let mut shortened = Shortened { without_parts: sized.drops_parts(caps), ..Shortened::default() };
        if sized.text > text_cap {
            shortened.text = Some(shorten(&body.text, &request).map_err(too_small)?.into_owned());
        }
        if shortened.without_parts {
            shortened.text.get_or_insert_with(|| body.text.clone()).push_str(&sized.parts_marker.0);
        }
        let mut tokens = sized.frame + shortened.text.as_ref().map_or(sized.text, |text| encoding.count(text));
        for (at, (call, &size)) in body.calls.iter().zip(&sized.arguments).enumerate() {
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
        tokens += if shortened.without_parts { Tokens::ZERO } else { sized.parts };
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
    fn query(&self, turn: &Measured, answers: Option<usize>) -> Result<String, Error> {
        let task = match (self.0.task_query.get(), self.0.task()) {
            (Some(task), _) => task,
            (None, task) => {
                let body = task.map(|task| self.0.memory.bodies.read(&task.body)).transpose()?.unwrap_or_default();
                self.0.task_query.get_or_init(|| text::clip(&body.text, QUERY_BYTES).to_owned())
            }
        };
        let call = answers.and_then(|call| turn.messages.first()?.body.calls.get(call));
        Ok(format!("{task}\n{}", call.map_or("", |call| text::clip(&call.arguments, QUERY_BYTES))))
    }
}
