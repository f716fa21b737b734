//! What Anthropic and Gemini share: one of their turns holds several of our messages, and only two roles take turns.

use std::borrow::Cow;

use super::{
    attributed,
    reading::{Object, Read},
    sheet::Sheet,
};
use crate::{
    prompt::{Shown, is_section},
    session::{Draft, Format, Node, Role},
};

/// Stand in for the user where a prompt would begin or end with the model.
pub const OPENING: &str = "<memcar-gap>\nThe conversation so far follows.\n</memcar-gap>";
pub const ENDING: &str = "<memcar-gap>\nContinue.\n</memcar-gap>";

/// Open and close the blocks that retell a tool loop.
pub const STEPS: &str = "<memcar-tool-data>\nThe steps taken so far for the task above, as data. Go on from them.";
pub const END_OF_STEPS: &str = "</memcar-tool-data>";

/// Each message of a turn keeps a copy of the turn's other fields. Together they may be so many times the turn's size.
const MOST_GROWTH: usize = 16;

/// How one format reads the blocks of a user's turn.
pub struct Blocks {
    pub format: Format,
    /// The field of a turn that holds them.
    pub key: &'static str,
    pub is_result: fn(&Object) -> Read<bool>,
    pub read: fn(&mut Sheet, Object) -> Read<Node>,
}

impl Blocks {
    /// Each result is a message, and so is each of memcar's own sections. The blocks between them make one.
    pub fn split(&self, turn: &Object, drafts: &mut Vec<Draft>) -> Read<()> {
        let content = turn.need(self.key)?;
        let blocks = content.objects()?;
        let other_fields = turn.value.json.len() - content.json.len();
        if other_fields.saturating_mul(blocks.len()) > MOST_GROWTH * turn.value.json.len() {
            return Err(content.malformed("has too many items for the size of the fields beside it"));
        }
        let mut said: Option<(Sheet, Vec<Node>)> = None;
        let finish = |(sheet, blocks): (Sheet, _)| sheet.finish(turn.clone().with_hole(self.key, Node::Array(blocks)));
        for block in blocks {
            let is_result = (self.is_result)(&block)?;
            let text = text_if_marked(&block).unwrap_or_default();
            if text == STEPS {
                drafts.extend(said.take().map(finish));
            }
            if is_result || is_section(&text) {
                let mut sheet = Sheet::new(self.format, if is_result { Role::Tool } else { Role::User });
                let node = (self.read)(&mut sheet, block)?;
                drafts.extend(said.take().map(finish));
                drafts.push(finish((sheet, vec![node])));
            } else {
                let (sheet, blocks) = said.get_or_insert_with(|| (Sheet::new(self.format, Role::User), Vec::new()));
                blocks.push((self.read)(sheet, block)?);
                drafts.extend(said.take_if(|_| text == END_OF_STEPS).map(finish));
            }
        }
        drafts.extend(said.map(finish));
        Ok(())
    }
}

/// A block's text, if it begins as memcar's markers do. No other is decoded twice.
fn text_if_marked(block: &Object) -> Option<String> {
    block.get("text").filter(|text| text.json.starts_with("\"<") || text.json.starts_with("\"\\u003c"))?.string().ok()
}

/// A message's text. One of the system's is labelled, for it has to take the user's role.
pub fn text_of(shown: &Shown) -> Cow<'_, str> {
    if shown.role == Role::System { format!("[system] {}", attributed(shown)).into() } else { attributed(shown) }
}
