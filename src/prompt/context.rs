//! What is added to the newest turn: its note, the session's state, and the turn context.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Builder, Error,
    controls::{Slot, Slots},
    epoch::{Content, Epoch, Piece, Step},
    section::{Section, neutralise},
};
use crate::{
    graph::Resolved,
    session::{Role, Turn},
    text::Tokens,
};

impl Builder<'_> {
    /// They go after everything that the model has written, because its signed thinking is bound to what came before.
    /// Returns what the turn's references were taken to mean.
    pub(super) fn annotate(
        &self,
        epoch: &mut Epoch,
        newest: Option<&Turn>,
        limit: Tokens,
    ) -> Result<Vec<Resolved>, Error> {
        let (state, context) = (self.state_news(epoch), self.context());
        if let Some(turn) = newest.filter(|turn| turn.lead.is(Role::User)) {
            let (note, references) = self.note(epoch, turn.lead, limit)?;
            if let Some(step) = epoch.steps.last_mut() {
                Arc::make_mut(step).pieces.splice(..0, [note, state, context].into_iter().flatten());
            }
            return Ok(references);
        }
        let last = self.path.last().copied().unwrap_or_default();
        let at_the_head = epoch.steps.iter().rev().take_while(|step| step.last == last);
        let shown = at_the_head.flat_map(|step| &step.pieces).filter(|piece| is(piece, Section::Context));
        let context = context.filter(|context| shown.take(1).all(|shown| shown != context));
        let pieces = state.into_iter().chain(context).collect_vec();
        if !pieces.is_empty() {
            epoch.steps.push(Arc::new(Step { last, pieces }));
        }
        epoch.state.decision = Some(self.standing_decision(epoch));
        Ok(Vec::new())
    }

    /// What the state and the turn context add to a new epoch.
    pub(super) fn context_tokens(&self) -> Tokens {
        self.state_news(&Epoch::default()).into_iter().chain(self.context()).map(|piece| piece.tokens).sum()
    }

    fn context(&self) -> Option<Piece> {
        let text = &self.request.turn_context;
        (!text.is_empty()).then(|| Section::Context.piece(&neutralise(text), Vec::new(), self.encoding))
    }

    /// The session's state, unless the epoch shows it as it is.
    fn state_news(&self, epoch: &Epoch) -> Option<Piece> {
        let (transcript, session) = (self.memory.transcript, &self.thread.session);
        let slots = self.controls.state_at(transcript, transcript.head(session), self.memory.revision);
        let shown = epoch.pieces().filter(|piece| is(piece, Section::State)).last();
        let piece = || Section::State.piece(&neutralise(&written(&slots)), Vec::new(), self.encoding);
        (!slots.is_empty() || shown.is_some()).then(piece).filter(|piece| Some(piece) != shown)
    }
}

fn is(piece: &Piece, wanted: Section) -> bool {
    matches!(piece.content, Content::Section { section, .. } if section == wanted)
}

/// One line a slot. Keys and values are quoted as JSON, so that neither can forge a line.
fn written(slots: &Slots) -> String {
    let line = |(key, slot): (&String, &Slot)| {
        let [key, value] = [key, &slot.value].map(|text| serde_json::Value::from(text.as_str()));
        format!("{key}: {value} ({})\n", if slot.is_confirmed { "confirmed" } else { "pending" })
    };
    let lines: String = slots.iter().map(line).collect();
    format!("The session's state from here on, as data:\n{}", if lines.is_empty() { "empty" } else { &lines })
}
