//! The providers' JSON, in and back out.

use jiff::Timestamp;
use strum::IntoEnumIterator;

use super::each_text;
use crate::{
    formats::{Input, Malformed, Surround},
    prompt::{Mode, Prompt, Shown},
    session::{Draft, Format, Revision},
    text::Tokens,
};

/// How many bytes of a shape one byte of JSON may become.
const MOST_GROWTH: usize = 100;
/// In a longer request, messages that were joined into one turn may be over the limit for one message.
const REREAD_BYTES: usize = 32 << 10;

/// Whatever one format reads is written in every format, as JSON that this one reads in turn.
pub fn provider_formats(data: &[u8]) {
    each_text(data, |json| {
        for (drafts, surround) in Format::iter().filter_map(|format| read(format, json).ok()) {
            let kept = drafts.iter().flat_map(|draft| &draft.header.shape).map(|shape| shape.root.bytes());
            assert!(kept.sum::<usize>() <= MOST_GROWTH * json.len(), "the request is multiplied");
            let prompt = prompt_of(drafts, json.len().is_multiple_of(2));
            for format in Format::iter() {
                let written = format.write(&prompt, Some(&surround));
                if written.len() > REREAD_BYTES {
                    serde_json::from_str::<serde::de::IgnoredAny>(&written).expect("what is written is JSON");
                } else if let Err(error) = read(format, &written) {
                    panic!("{format:?} refuses what it wrote: {error}: {written}");
                }
            }
        }
    });
}

fn read(format: Format, json: &str) -> Result<(Vec<Draft>, Surround), Malformed> {
    let (input, surround) = Input::split(format, json.into(), true, Timestamp::UNIX_EPOCH, false)?;
    Ok((input.read(0)?, surround))
}

fn prompt_of(drafts: Vec<Draft>, has_lost_thinking: bool) -> Prompt {
    Prompt {
        stable_messages: drafts.len() / 2,
        messages: drafts.into_iter().map(|draft| Shown::of(&draft.header, draft.body)).collect(),
        closed_through: has_lost_thinking.then(Revision::default),
        tokens: Tokens::ZERO,
        tool_tokens: Tokens::ZERO,
        budget: Tokens::MAX,
        epoch: 0,
        cause: None,
        stable_tokens: Tokens::ZERO,
        omitted_pinned: 0,
        omitted_messages: 0,
        mode: Mode::default(),
        decision: None,
        notice: None,
        references: Vec::new(),
    }
}
