//! Finds a document's title, and puts its blocks under their headings.

use itertools::Itertools;

use super::pack::pack;
use super::{Block, Section, Split};
use crate::text::clip;

const MAX_HEADING_BYTES: usize = 200;
const MAX_DEPTH: usize = 6;

pub fn arrange(stated_title: Option<String>, mut blocks: Vec<Block>) -> Split {
    let mut title = stated_title;
    if let Some((at, heading)) = top_heading(&blocks)
        && title.get_or_insert_with(|| heading.to_owned()).contains(heading)
        && blocks.len() > 1
    {
        blocks.remove(at);
    }
    Split { title: title.as_deref().map(clipped), sections: sections(blocks) }
}

/// The first heading, if it is of the first level and no other is.
fn top_heading(blocks: &[Block]) -> Option<(usize, &str)> {
    let mut headings = blocks.iter().enumerate().filter_map(|(at, block)| match block {
        Block::Heading { level, text } => Some((at, *level, text.as_str())),
        _ => None,
    });
    let (at, level, text) = headings.next()?;
    (level == 1 && headings.all(|(_, level, _)| level > 1)).then_some((at, text))
}

fn sections(blocks: Vec<Block>) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut path: Vec<(usize, String)> = Vec::new();
    let mut blocks = blocks.into_iter().peekable();
    while let Some(block) = blocks.next() {
        let first = match block {
            Block::Heading { level, text } => {
                path.retain(|(outer, _)| *outer < level);
                path.truncate(MAX_DEPTH - 1);
                if blocks.peek().is_some_and(|next| lies_under(next, level)) {
                    path.push((level, clipped(&text)));
                    continue;
                }
                // A heading over nothing would be in no passage's path, and so be lost.
                Block::Paragraph(text)
            }
            block => block,
        };
        let rest = blocks.peeking_take_while(|block| !matches!(block, Block::Heading { .. }));
        let passages = pack(std::iter::once(first).chain(rest));
        if !passages.is_empty() {
            sections.push(Section { headings: path.iter().map(|(_, text)| text.clone()).collect(), passages });
        }
    }
    sections
}

fn lies_under(block: &Block, heading_level: usize) -> bool {
    !matches!(block, Block::Heading { level, .. } if *level <= heading_level)
}

fn clipped(heading: &str) -> String {
    clip(heading, MAX_HEADING_BYTES).to_owned()
}
