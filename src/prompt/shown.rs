//! Turns the journalled pieces of an epoch back into messages.

use std::sync::Arc;

use foldhash::HashSet;

use super::{
    Error, Recollection,
    epoch::{Content, Epoch, Piece, Shortened, Source},
    section::Section,
    shape::NO_RESULT,
};
use crate::{
    session::{Body, Header, Message, PartKind, Revision, Role, Shape, Unreadable},
    text::Tokens,
};

/// Begins the id of every message of a prompt that is not exactly a stored one, so that it is known if it comes back.
pub const WRITTEN_BY_MEMCAR: &str = "memcar:";
const FORM_OF: &str = "memcar:of:";

/// The stored message that an id in a prompt stands for, if the prompt showed it in another form.
pub fn stands_for(id: &str) -> Option<Revision> {
    id.strip_prefix(FORM_OF)?.parse().ok().map(Revision)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    System,
    Memory,
    Verbatim,
    Condensed,
    Note,
    Context,
    Gap,
    StrayResult,
}

/// One message of a prompt.
#[derive(Debug)]
pub struct Shown {
    pub id: String,
    pub role: Role,
    pub name: String,
    pub tool_call_id: String,
    pub body: Body,
    /// None where the body no longer fits it.
    pub shape: Option<Arc<Shape>>,
    pub has_shortened_calls: bool,
    pub kind: Kind,
    pub tokens: Tokens,
    pub sources: Vec<Source>,
    /// For a note, one for each source.
    pub scores: Vec<f32>,
}

impl Shown {
    /// A message as it is stored.
    pub fn of(header: &Header, body: Body) -> Self {
        Self {
            id: header.id.clone(),
            role: header.role,
            name: header.name.clone(),
            tool_call_id: header.tool_call_id.clone(),
            body,
            shape: header.shape.clone().filter(|_| !header.is_interrupted),
            has_shortened_calls: false,
            kind: Kind::Verbatim,
            tokens: Tokens::ZERO,
            sources: Vec::new(),
            scores: Vec::new(),
        }
    }

    /// A message of memcar's own.
    pub(super) fn written(id: impl std::fmt::Display, role: Role, text: &str, kind: Kind, tokens: Tokens) -> Self {
        let header = Header { id: format!("{WRITTEN_BY_MEMCAR}{id}"), role, ..Header::default() };
        Self { kind, tokens, ..Self::of(&header, Body::of_text(text)) }
    }
}

/// Gives each call of a prompt an id of its own, which some providers demand. Earlier ids never depend on later ones.
#[derive(Default)]
struct CallIds {
    used: HashSet<String>,
    /// Of the latest message that made calls.
    open: Vec<String>,
}

impl CallIds {
    /// Whether any id had to change.
    fn assign(&mut self, body: &mut Body) -> bool {
        let mut changed = false;
        if !body.calls.is_empty() {
            self.open.clear();
        }
        for call in &mut body.calls {
            let mut serial = self.used.len();
            while call.id.is_empty() || !self.used.insert(call.id.clone()) {
                (call.id, changed) = (format!("call_memcar_{serial}"), true);
                serial += 1;
            }
            self.open.push(call.id.clone());
        }
        changed
    }

    fn of(&self, call: usize) -> String {
        self.open.get(call).cloned().unwrap_or_default()
    }
}

impl Recollection<'_> {
    /// All that follows the system text, counted in our own tokens.
    pub(super) fn show_all(&self, epoch: &Epoch) -> Result<Vec<Shown>, Error> {
        let mut call_ids = CallIds::default();
        let pieces = epoch.pieces().filter(|piece| epoch.shows(piece));
        pieces.enumerate().map(|(at, piece)| self.show(epoch, at, piece, &mut call_ids)).collect()
    }

    fn show(&self, epoch: &Epoch, at: usize, piece: &Piece, call_ids: &mut CallIds) -> Result<Shown, Error> {
        let tokens = piece.tokens(epoch.state.thinking_after);
        Ok(match &piece.content {
            Content::Section { section, text, sources, scores } => {
                let kind = match section {
                    Section::Memory => Kind::Memory,
                    Section::Note => Kind::Note,
                    Section::Context | Section::State => Kind::Context,
                    Section::Gap => Kind::Gap,
                    Section::ToolData => Kind::StrayResult,
                };
                Shown {
                    sources: sources.clone(),
                    scores: scores.clone(),
                    ..Shown::written(at, Role::User, text, kind, tokens)
                }
            }
            Content::NoResult { answers } => Shown {
                tool_call_id: call_ids.of(*answers),
                ..Shown::written(at, Role::Tool, NO_RESULT, Kind::Gap, tokens)
            },
            Content::Message { source, answers, shortened, .. } => {
                let (Message { header, .. }, mut body) = self.shown_body(*source, shortened.as_deref())?;
                let parts = body.parts.len();
                body.parts.retain(|part| part.kind != PartKind::Thinking || *source > epoch.state.thinking_after);
                let has_new_ids = call_ids.assign(&mut body);
                let tool_call_id = answers.map(|call| call_ids.of(call)).unwrap_or_default();
                let is_as_stored = shortened.is_none()
                    && parts == body.parts.len()
                    && !has_new_ids
                    && !header.is_interrupted
                    && tool_call_id == header.tool_call_id;
                let shown = Shown::of(header, body);
                let keeps_text = shortened.as_ref().is_none_or(|it| it.text.is_none());
                Shown {
                    id: if is_as_stored { shown.id } else { format!("{FORM_OF}{}", source.0) },
                    tool_call_id,
                    shape: shown.shape.filter(|shape| keeps_text || shape.takes_any_text),
                    has_shortened_calls: shortened.as_ref().is_some_and(|it| !it.arguments.is_empty()),
                    kind: if shortened.is_some() { Kind::Condensed } else { Kind::Verbatim },
                    tokens,
                    sources: vec![Source::Message(*source)],
                    ..shown
                }
            }
        })
    }

    /// A stored message, and its body as a piece shows it.
    pub(super) fn shown_body(
        &self,
        source: Revision,
        shortened: Option<&Shortened>,
    ) -> Result<(&Message, Body), Error> {
        let message = self.transcript.get(source).ok_or_else(|| Unreadable(format!("no message at {source:?}")))?;
        let read = || self.bodies.present(message).map(Arc::unwrap_or_clone);
        let Some(Shortened { text, arguments, without_parts, .. }) = shortened else { return Ok((message, read()?)) };
        // A condensed result is shown on every turn, and its original may be megabytes.
        let mut body = if text.is_some() && message.is_text_only { Body::default() } else { read()? };
        if let Some(text) = text {
            body.text.clone_from(text);
        }
        for (call, arguments) in arguments {
            if let Some(call) = body.calls.get_mut(*call) {
                call.arguments.clone_from(arguments);
            }
        }
        body.parts.retain(|part| !without_parts || part.kind == PartKind::Thinking);
        Ok((message, body))
    }
}
