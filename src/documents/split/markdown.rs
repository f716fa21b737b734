//! Reads Markdown into blocks. Their text is the source as written, inline markup included.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::Block;
use crate::text::html::{is_space_at_wrap, readable, reflow};

const DIALECT: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);

/// An event, and the part of the source that it stands for.
type Located<'a> = (Event<'a>, Range<usize>);

/// The title in the front matter, and the blocks.
pub fn read(content: &str) -> (Option<String>, Vec<Block>) {
    let (front_matter, source) = part_front_matter(content);
    let mut events = Parser::new_ext(source, DIALECT).into_offset_iter();
    let mut blocks = Vec::new();
    while let Some((event, range)) = events.next() {
        if let Event::Start(tag) = event {
            blocks.extend(block(source, &tag, range, &mut inside(&mut events)));
        }
    }
    (title_in(front_matter), blocks)
}

/// The parser's own option would also swallow text between two rules further down.
fn part_front_matter(content: &str) -> (&str, &str) {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let may_have_it = content.starts_with(['-', '+']);
    match may_have_it.then(|| Parser::new_ext(content, options).into_offset_iter().next()).flatten() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => content.split_at(range.end),
        _ => ("", content),
    }
}

fn title_in(front_matter: &str) -> Option<String> {
    let value = front_matter.lines().find_map(|line| line.strip_prefix("title")?.trim().strip_prefix([':', '=']))?;
    let title = value.trim().trim_matches(['"', '\'']);
    title.contains(char::is_alphanumeric).then(|| title.to_owned())
}

/// The events up to the end of the element that has just begun.
fn inside<'a>(events: &mut dyn Iterator<Item = Located<'a>>) -> impl Iterator<Item = Located<'a>> {
    let mut depth = 1_usize;
    events.take_while(move |(event, _)| {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth > 0
    })
}

/// Uses up `inner`, the events within the block.
fn block(source: &str, tag: &Tag, range: Range<usize>, inner: &mut dyn Iterator<Item = Located>) -> Option<Block> {
    Some(match tag {
        Tag::Heading { level, .. } => {
            let text = Some(reflow(&words(inner))).filter(|text| !text.is_empty())?;
            Block::Heading { level: *level as usize, text }
        }
        Tag::List(_) => {
            let mut items = Vec::new();
            while let Some((_, item)) = inner.next() {
                items.push(unwrapped(source, item, &mut inside(inner)));
            }
            Block::List(items)
        }
        Tag::CodeBlock(_) => Block::Code(unwrapped(source, range, inner)),
        Tag::Table(_) => {
            let table = unwrapped(source, range, inner);
            let mut lines = table.lines().map(reflow);
            let header = lines.next().filter(|header| header.contains(char::is_alphanumeric)).unwrap_or_default();
            // The line of dashes under the header says nothing.
            Block::Table { header, rows: lines.skip(1).collect() }
        }
        Tag::HtmlBlock => {
            let text = readable(&unwrapped(source, range, inner)).markdown;
            Block::Paragraph(Some(text).filter(|text| !text.is_empty())?)
        }
        _ => {
            let text = unwrapped(source, range, inner);
            let unescaped =
                text.strip_prefix('\\').filter(|rest| rest.starts_with(['#', '<', '`', '~', '-', '=', '[']));
            Block::Paragraph(unescaped.unwrap_or(&text).to_owned())
        }
    })
}

/// The text of a heading, without its markup.
fn words(inner: &mut dyn Iterator<Item = Located>) -> String {
    let mut words = String::new();
    for (event, _) in inner {
        match event {
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::SoftBreak | Event::HardBreak => words.push('\n'),
            _ => {}
        }
    }
    words
}

/// The source in `range`, with hard-wrapped lines joined.
fn unwrapped(source: &str, range: Range<usize>, inner: &mut dyn Iterator<Item = Located>) -> String {
    let mut text = String::new();
    let mut from = range.start;
    for (_, wrap) in inner.filter(|(event, _)| *event == Event::SoftBreak) {
        text.push_str(source.get(from..wrap.start).unwrap_or_default().trim_end());
        let rest = source[wrap.end..].trim_start_matches([' ', '\t', '>']);
        if is_space_at_wrap(&text, rest) {
            text.push(' ');
        }
        from = source.len() - rest.len();
    }
    text + source.get(from..range.end).unwrap_or_default().trim_end()
}
