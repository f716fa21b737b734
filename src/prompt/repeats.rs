//! Shows a large result once, and refers to it when it comes again.
//!
//! A reference only points back within the window. A branch cuts the window from its end, and a new window makes its
//! references anew, so none outlives what it points to.

use std::sync::Arc;

use foldhash::HashSet;

use super::{
    Builder, Error, ResultCap, cost,
    epoch::{Content, Piece, Shortened, Step},
};
use crate::{
    session::Message,
    text::{self, Digest, Tokens},
};

/// A result is large above a tenth of the budget, within these bounds. A smaller one is easier to read again than to
/// look up.
const LARGE_PERCENT: u32 = 10;
const LARGE_BOUNDS: (Tokens, Tokens) = (Tokens(200), Tokens(1_000));
const OPENING_BYTES: usize = 60;

pub(super) struct Repeats<'b, 'a> {
    builder: &'b Builder<'a>,
    shown_whole: HashSet<Digest>,
}

impl<'a> Builder<'a> {
    /// For the steps that follow `earlier`.
    pub(super) fn repeats_of(&self, earlier: &[Arc<Step>]) -> Repeats<'_, 'a> {
        let mut repeats = Repeats { builder: self, shown_whole: HashSet::default() };
        earlier.iter().flat_map(|step| &step.pieces).for_each(|piece| repeats.pass(piece));
        repeats
    }
}

impl<'a> Repeats<'_, 'a> {
    /// The next step of the window, with references in place of its repeats. It never grows.
    pub fn refer_back(&mut self, mut step: Step) -> Result<Step, Error> {
        let lead = step.pieces.first().and_then(|piece| self.message(piece));
        for piece in &mut step.pieces {
            if let (Some(lead), Some((result, call))) = (lead, self.result(piece))
                && self.shown_whole.contains(&result.body.digest)
                && !self.is_exempt(lead, call)?
            {
                let reference = self.reference(result, call)?;
                if reference.tokens < piece.tokens {
                    *piece = reference;
                }
            }
            self.pass(piece);
        }
        Ok(step)
    }

    fn pass(&mut self, piece: &Piece) {
        let large = self.builder.request.budget.working.percent(LARGE_PERCENT).clamp(LARGE_BOUNDS.0, LARGE_BOUNDS.1);
        if piece.tokens > large && piece.whole().is_some() {
            self.shown_whole.extend(self.result(piece).map(|(result, _)| result.body.digest));
        }
    }

    fn message(&self, piece: &Piece) -> Option<&'a Message> {
        let Content::Message { source, .. } = piece.content else { return None };
        self.builder.memory.transcript.get(source).map(|message| &**message)
    }

    /// The result that a piece shows, if it is only text, and the position of its call.
    fn result(&self, piece: &Piece) -> Option<(&'a Message, usize)> {
        let Content::Message { answers: Some(call), .. } = piece.content else { return None };
        self.message(piece).filter(|result| result.is_text_only).map(|result| (result, call))
    }

    fn is_exempt(&self, lead: &Message, call: usize) -> Result<bool, Error> {
        let lead = self.builder.memory.bodies.read(&lead.body)?;
        Ok(lead.calls.get(call).and_then(|call| self.builder.result_cap(&call.name)) == Some(ResultCap::Never))
    }

    /// It names the result by its opening words, because a call's id may change and not every model sees it.
    fn reference(&self, result: &Message, call: usize) -> Result<Piece, Error> {
        let (body, encoding) = (self.builder.memory.bodies.read(&result.body)?, self.builder.encoding);
        let opening = serde_json::Value::from(text::clip(body.text.trim_start(), OPENING_BYTES));
        let handle = result.body.digest.handle();
        let text = format!("[identical to the result above that begins {opening}; original intact, handle {handle}]");
        let tokens = cost::of_frame(encoding, &result.header.name, &[]) + encoding.count(&text);
        let shortened = Some(Box::new(Shortened { text: Some(text), refers_back: true, ..Shortened::default() }));
        let content =
            Content::Message { source: result.revision, answers: Some(call), shortened, thinking: Tokens::ZERO };
        Ok(Piece { content, tokens })
    }
}
