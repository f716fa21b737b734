//! Cuts the large blocks of one section and joins the small ones, so that passages are of a like size.

use itertools::Itertools;

use super::Block;
use crate::text::{passages, sentences};

/// What passages are filled up to.
const TARGET_BYTES: usize = 700;
/// A sentence, a row or a block of code stays whole up to this size.
const MAX_WHOLE_BYTES: usize = 2_000;
/// A shorter paragraph with no closing mark, such as "Note", is a label for what follows.
const MAX_LABEL_BYTES: usize = 16;

pub fn pack(blocks: impl Iterator<Item = Block>) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    let mut follows_paragraph = false;
    for block in blocks {
        let is_paragraph = matches!(block, Block::Paragraph(_));
        let mut new = cut(block).into_iter();
        if let Some(lead_in) = pieces.last_mut().filter(|last| follows_paragraph && (!is_paragraph || is_label(last))) {
            lead_in.extend(new.next().map(|first| format!("\n{first}")));
        }
        pieces.extend(new);
        follows_paragraph = is_paragraph;
    }
    join(pieces, "\n\n", TARGET_BYTES)
}

fn is_label(paragraph: &str) -> bool {
    paragraph.len() <= MAX_LABEL_BYTES && paragraph.ends_with(char::is_alphabetic)
}

fn cut(block: Block) -> Vec<String> {
    match block {
        Block::Heading { text, .. } | Block::Paragraph(text) => by_sentence(&text),
        Block::List(items) => join(items.iter().flat_map(|item| item_pieces(item)), "\n", TARGET_BYTES),
        Block::Code(code) => within(&code, MAX_WHOLE_BYTES).collect(),
        Block::Table { mut header, mut rows } => {
            // Repeating a huge header would multiply the document.
            if header.len() > TARGET_BYTES / 2 || rows.is_empty() {
                rows.insert(0, std::mem::take(&mut header));
            }
            let rows = rows.iter().flat_map(|row| within(row, MAX_WHOLE_BYTES));
            let pieces = join(rows, "\n", TARGET_BYTES - header.len());
            pieces.iter().map(|rows| format!("{header}\n{rows}").trim_start().to_owned()).collect()
        }
    }
}

fn item_pieces(item: &str) -> Vec<String> {
    // To `sentences`, each line of code is one.
    if item.contains("```") { within(item, MAX_WHOLE_BYTES).collect() } else { by_sentence(item) }
}

fn by_sentence(text: &str) -> Vec<String> {
    // A small letter after a full stop shows that it closed an abbreviation.
    let starts = sentences(text)
        .map(|sentence| sentence.as_ptr().addr() - text.as_ptr().addr())
        .filter(|&at| at > 0 && (text[..at].ends_with('\n') || !text[at..].starts_with(char::is_lowercase)));
    let bounds = std::iter::once(0).chain(starts).chain([text.len()]);
    let whole = bounds.tuple_windows().map(|(start, end)| text[start..end].to_owned());
    // Pieces of a like size leave no last sentence stranded.
    let even = text.len() / text.len().div_ceil(TARGET_BYTES).max(1) + TARGET_BYTES / 5;
    join(whole, "", even.min(TARGET_BYTES)).iter().flat_map(|run| within(run, MAX_WHOLE_BYTES)).collect()
}

fn within(text: &str, max_bytes: usize) -> impl Iterator<Item = String> {
    passages(text, max_bytes).map(|range| text[range].to_owned())
}

/// Joins neighbours for as long as the result has at most `max_bytes`.
fn join(parts: impl IntoIterator<Item = String>, separator: &str, max_bytes: usize) -> Vec<String> {
    let join_two = |left: String, right: String| {
        let fits = left.len() + separator.len() + right.len() <= max_bytes;
        if fits { Ok(left + separator + &right) } else { Err((left, right)) }
    };
    parts.into_iter().coalesce(join_two).collect()
}
