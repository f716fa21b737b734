//! Counts a turn once, so that its size under any caps is known without shortening it.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Builder, Error, cost,
    results::Allowed,
    section::{Section, neutralise},
    shape::{NO_RESULT, STRAY_NOTICE},
};
use crate::{
    condense::SMALLEST_BUDGET,
    session::{Body, Message, PartKind, Role, Turn},
    text::Tokens,
};

/// Covers what joining a text to a marker or a section can add to the two counts.
const JOIN: Tokens = Tokens(4);

/// A message with the size of everything in it that can be shortened.
pub struct Weighed<'a> {
    pub message: &'a Message,
    pub body: Arc<Body>,
    pub answers: Option<usize>,
    pub frame: Tokens,
    pub text: Tokens,
    pub arguments: Vec<Tokens>,
    pub parts: Tokens,
    /// The marker that stands in for the parts, and its size.
    pub parts_marker: (String, Tokens),
    pub thinking: Tokens,
    allowed: Allowed,
}

impl Weighed<'_> {
    pub fn is_stray(&self) -> bool {
        self.message.is(Role::Tool) && self.answers.is_none()
    }

    pub fn text_cap(&self, caps: Caps) -> Tokens {
        let with_age = if self.allowed.shrinks_with_age { caps.aged } else { Tokens::MAX };
        self.allowed.tokens.min(with_age).min(caps.field)
    }

    pub fn drops_parts(&self, caps: Caps) -> bool {
        !caps.parts && self.parts > self.parts_marker.1
    }

    fn at_most(&self, caps: Caps) -> Tokens {
        let arguments = self.arguments.iter().map(|&size| size.min(caps.field)).sum();
        let parts = if self.drops_parts(caps) || self.is_stray() { self.parts_marker.1 } else { self.parts };
        self.frame + self.text.min(self.text_cap(caps)) + arguments + parts
    }
}

/// How far a turn is shortened.
#[derive(Clone, Copy)]
pub struct Caps {
    /// For the results of an old round.
    pub aged: Tokens,
    /// For every text and every call's arguments.
    pub field: Tokens,
    /// Whether images and files stay.
    pub parts: bool,
}

impl Caps {
    pub const NONE: Self = Self { aged: Tokens::MAX, field: Tokens::MAX, parts: true };
}

pub struct Measured<'a> {
    pub turn: &'a Turn<'a>,
    pub messages: Vec<Weighed<'a>>,
    /// Of all the stand-ins for missing results.
    stand_ins: Tokens,
}

impl Measured<'_> {
    pub fn at_most(&self, caps: Caps) -> Tokens {
        self.stand_ins + self.messages.iter().map(|message| message.at_most(caps)).sum()
    }

    /// The largest cap on fields that keeps the turn within `target`, or else the smallest there is.
    pub fn largest_field(&self, caps: Caps, target: Tokens) -> Tokens {
        let (mut fits, mut too_large) = (SMALLEST_BUDGET.0, target.0 + 1);
        while fits + 1 < too_large {
            let middle = fits.midpoint(too_large);
            if self.at_most(Caps { field: Tokens(middle), ..caps }) <= target {
                fits = middle;
            } else {
                too_large = middle;
            }
        }
        Tokens(fits)
    }

    /// The size of the turn's shortest form.
    pub fn least(&self) -> Tokens {
        self.at_most(Caps { field: SMALLEST_BUDGET, parts: false, ..Caps::NONE })
    }
}

impl Builder<'_> {
    pub(super) fn measure<'t>(&self, turn: &'t Turn<'t>) -> Result<Measured<'t>, Error> {
        let results = turn.results.iter().map(|&(call, result)| (result, Some(call)));
        let messages =
            [(turn.lead, None)].into_iter().chain(results).chain(turn.strays.iter().map(|&stray| (stray, None)));
        let mut messages: Vec<_> = messages.map(|(message, answers)| self.weigh(message, answers)).try_collect()?;
        let lead = messages.first().map(|lead| lead.body.clone()).unwrap_or_default();
        for result in messages.iter_mut().filter(|it| it.message.is(Role::Tool)) {
            let call = result.answers.and_then(|call| lead.calls.get(call));
            let tool = call.map_or(&result.message.header.name, |call| &call.name);
            result.allowed = self.allowed(tool, result.message, &result.body.text, result.text);
        }
        messages.retain(|weighed| !(weighed.message.is(Role::System) && weighed.body.text == self.system));
        let stand_ins = turn.unanswered().iter().map(|_| cost::of_text(self.encoding, NO_RESULT)).sum();
        Ok(Measured { turn, messages, stand_ins })
    }

    fn weigh<'t>(&self, message: &'t Message, answers: Option<usize>) -> Result<Weighed<'t>, Error> {
        let (body, encoding) = (self.memory.bodies.present(message)?, self.encoding);
        // A count that stops above every cap and limit decides the same as a full one.
        let count = |text: &str| encoding.count_up_to(text, self.room.ceiling.max(self.usual_result()));
        let (thinking, parts): (Vec<_>, Vec<_>) = body.parts.iter().partition(|part| part.kind == PartKind::Thinking);
        let mut parts_marker = (String::new(), Tokens::ZERO);
        if !parts.is_empty() {
            let kinds = parts.iter().map(|part| part.kind.label()).unique().join(", ");
            parts_marker.0 = format!("\n[{kinds} omitted; the stored message is intact]");
            parts_marker.1 = encoding.count(&parts_marker.0) + JOIN;
        }
        let mut weighed = Weighed {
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
        if weighed.is_stray() {
            weighed.frame = Section::ToolData.piece(STRAY_NOTICE, Vec::new(), encoding).tokens + JOIN;
            weighed.text = count(&neutralise(&body.text));
        }
        Ok(weighed)
    }
}
