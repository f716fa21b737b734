//! Shows a journalled prompt again without its request, and so without the system text and the tools.

use super::{Advance, Epoch, Error, Prompt, Recollection, epoch::Piece};
use crate::text::{Margin, Tokens};

impl Advance {
    /// The whole prompt in the provider's tokens.
    pub fn reported_tokens(&self) -> Tokens {
        self.with_margin(self.state.tokens)
    }

    /// What opening the reply added to it, which belongs to no layer.
    pub fn reply_tokens(&self) -> Tokens {
        self.with_margin(super::cost::REPLY)
    }

    fn with_margin(&self, tokens: Tokens) -> Tokens {
        self.margin.unwrap_or(Margin::NONE).add_to(tokens)
    }
}

impl Epoch {
    /// The tokens of the memory block, the window, and the notes, as `advance` reported them.
    pub fn layers(&self, advance: &Advance) -> [Tokens; 3] {
        let tokens = |piece: &Piece| piece.tokens(self.state.thinking_after);
        let block: Tokens = self.opening.iter().flat_map(|opening| &opening.block).map(tokens).sum();
        let notes: Tokens = self.pieces().filter(|piece| piece.annotates()).map(tokens).sum();
        [block, self.tokens() - block - notes, notes].map(|tokens| advance.with_margin(tokens))
    }

    pub fn number(&self) -> u32 {
        self.state.number
    }
}

impl Recollection<'_> {
    /// `epoch` is as `advance` left it. The counts that only the request could tell are zero.
    pub fn replay(&self, epoch: &Epoch, advance: &Advance) -> Result<Prompt, Error> {
        let mut messages = self.show_all(epoch)?;
        messages.iter_mut().for_each(|message| message.tokens = advance.with_margin(message.tokens));
        Ok(Prompt {
            messages,
            tokens: advance.reported_tokens(),
            tool_tokens: Tokens::ZERO,
            budget: Tokens::ZERO,
            epoch: epoch.number(),
            cause: advance.cause,
            stable_messages: 0,
            stable_tokens: Tokens::ZERO,
            omitted_pinned: 0,
            omitted_messages: epoch.omitted_messages(),
            decision: epoch.state.decision,
            closed_through: epoch.state.closed_through,
            references: advance.references.clone(),
            notice: None,
            mode: epoch.state.mode,
        })
    }

    /// Erasing a shared document leaves the users' journals as they are, so a replay has to look for itself.
    pub fn has_lost_a_document_of(&self, prompt: &Prompt) -> bool {
        let mut sources = prompt.messages.iter().flat_map(|shown| &shown.sources);
        sources.any(|&source| source.document().is_some() && self.is_gone(source))
    }
}
