//! Anthropic caches a prefix only where it is marked, and takes four marks at most. The caller's own come first.

use super::{
    anthropic::blocks,
    json::{Json, object},
};

const KEY: &str = "cache_control";
const MOST: usize = 4;

/// `stable` is the last message that the prompt before had too, and `memory` the memory block.
pub fn place<'a>(body: &mut Json<'a>, messages: &mut [Option<Json<'a>>], stable: Option<usize>, memory: Option<usize>) {
    let around = body.to_string();
    let mut marks =
        Marks { left: MOST.saturating_sub(around.matches(KEY).count()), has_ttl: around.contains("\"ttl\"") };
    for message in messages.iter_mut().rev().flatten() {
        marks.keep_newest(message);
    }
    // Lifetimes must shorten along a prompt, so a caller who sets any places all the marks.
    if marks.has_ttl {
        return;
    }
    // The provider looks back only twenty blocks from a mark, so the end of the last prompt gets its own.
    for at in [messages.iter().rposition(Option::is_some), stable].into_iter().flatten() {
        marks.add(messages.get_mut(at).and_then(Option::as_mut), "content");
    }
    marks.add(Some(body), "system");
    marks.add(memory.and_then(|at| messages[at].as_mut()), "content");
}

struct Marks {
    left: usize,
    has_ttl: bool,
}

impl Marks {
    /// Marks that were stored with messages add up as a session goes on.
    fn keep_newest(&mut self, holder: &mut Json) {
        let Some(Json::Array(blocks)) = holder.get_mut("content") else { return };
        for block in blocks.iter_mut().rev().filter(|block| !matches!(block, Json::Raw(json) if !json.contains(KEY))) {
            match block.get_mut(KEY).map(|mark| mark.to_string()).filter(|mark| mark != "null") {
                Some(mark) if self.left > 0 => {
                    self.left -= 1;
                    self.has_ttl |= mark.contains("ttl");
                }
                Some(_) => block.remove(KEY),
                None => {}
            }
            self.keep_newest(block);
        }
    }

    fn add(&mut self, holder: Option<&mut Json>, key: &str) {
        let Some(last) = holder.filter(|_| self.left > 0).and_then(|holder| blocks(holder, key)?.last_mut()) else {
            return;
        };
        let is_thinking = ["thinking", "redacted_thinking"].iter().any(|kind| last.open().has("type", kind));
        if !is_thinking && last.get(KEY).is_none_or(|mark| mark.to_string() == "null") {
            last.set(KEY, object! { "type": "ephemeral" });
            self.left -= 1;
        }
    }
}
