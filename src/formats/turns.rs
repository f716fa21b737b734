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
        let mut said = None::<(Sheet, Vec<Node>)>;
        let mut around = turn.clone();
        let mut finish = |(sheet, blocks): (Sheet, _)| {
            let root = around.clone().with_hole(self.key, Node::Array(blocks));
            // The turn's other fields stay with its first message. A copy for each would multiply the request.
            around.retain(&["role", self.key]);
            sheet.finish(root)
        };
        for block in turn.need(self.key)?.objects()? {
            let is_result = (self.is_result)(&block)?;
            let text = text_if_marked(&block).unwrap_or_default();
            if text == STEPS {
                drafts.extend(said.take().map(&mut finish));
            }
            if is_result || is_section(&text) {
                let mut sheet = Sheet::new(self.format, if is_result { Role::Tool } else { Role::User });
                let node = (self.read)(&mut sheet, block)?;
                drafts.extend(said.take().into_iter().chain([(sheet, vec![node])]).map(&mut finish));
            } else {
                let (sheet, blocks) = said.get_or_insert_with(|| (Sheet::new(self.format, Role::User), Vec::new()));
                blocks.push((self.read)(sheet, block)?);
                drafts.extend(said.take_if(|_| text == END_OF_STEPS).map(&mut finish));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::Input;

    #[test]
    fn the_other_fields_of_a_turn_are_kept_once_however_many_results_it_has() {
        for (format, key, result) in [
            (Format::Anthropic, "content", r#"{"type":"tool_result","tool_use_id":"c"}"#),
            (Format::Gemini, "parts", r#"{"functionResponse":{"name":"f","response":{}}}"#),
        ] {
            for other in ["note", "role", key] {
                let (results, bulk) = ([result; 200].join(","), "x".repeat(100_000));
                let json = format!(r#"[{{"role":"user","{key}":[{results}],"{other}":"{bulk}"}}]"#);
                let drafts = Input::split(format, json, true, Default::default(), false).unwrap().0.read(0).unwrap();
                let bytes: usize = drafts.iter().flat_map(|it| &it.header.shape).map(|it| it.root.bytes()).sum();
                assert!((bulk.len()..3 * bulk.len()).contains(&bytes), "{format:?} {other}: {bytes}");
            }
        }
    }
}
