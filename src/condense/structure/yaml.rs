//! Reads YAML into a tree. Aliases stay as they were written, so a small text cannot grow.

use std::cell::OnceCell;

use itertools::Itertools;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::json;
use super::tree::{MAX_DEPTH, Node, bare};
use crate::condense::table::Cell;

/// Finding an alias's name walks its line, so how far is bounded.
const MAX_ALIAS_COLUMN: usize = 1000;

/// Several documents in a row are a list.
pub fn document(text: &str) -> Option<Node<'_>> {
    if !opens_like_yaml(text) {
        return None;
    }
    let lines = OnceCell::new();
    // The children so far of each open collection; a map's keys and values alternate.
    let mut open = vec![Vec::new()];
    for event in Parser::new_from_str(text) {
        let (event, span) = event.ok()?;
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= MAX_DEPTH => return None,
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Node::List(open.pop()?),
            Event::MappingEnd => map(open.pop()?)?,
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() || text == "~" => Node::Scalar(bare("null")),
            Event::Scalar(text, style, ..) => {
                Node::Scalar(Cell { is_string: style != ScalarStyle::Plain || !json::is_literal(&text), text })
            }
            Event::Alias(_) => {
                let line = lines.get_or_init(|| text.lines().collect::<Vec<_>>());
                let line = line.get(span.start.line().checked_sub(1)?)?;
                let (at, _) = line.char_indices().take(MAX_ALIAS_COLUMN).nth(span.start.col())?;
                Node::Scalar(bare(line[at..].split([' ', ',', ']', '}']).next()?))
            }
            _ => continue,
        };
        open.last_mut()?.push(node);
    }
    let mut documents = open.pop()?;
    documents.retain(|node| *node != Node::Scalar(bare("null")));
    match documents.len() {
        _ if documents.iter().any(Node::is_scalar) => None,
        0 | 1 => documents.pop(),
        _ => Some(Node::List(documents)),
    }
}

/// The lines that a tree has no place for.
pub fn comments(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| line.trim_start().starts_with('#')).collect()
}

fn map(children: Vec<Node<'_>>) -> Option<Node<'_>> {
    let pairs = children.into_iter().tuples();
    let fields = pairs.map(|(key, value)| if let Node::Scalar(key) = key { Some((key.text, value)) } else { None });
    fields.collect::<Option<_>>().map(Node::Map)
}

/// Nearly any text is a YAML scalar, so the first line must have a key.
fn opens_like_yaml(text: &str) -> bool {
    let mut lines = text.lines().take(100).map(str::trim);
    let first = lines.find(|line| !matches!(*line, "" | "-" | "---") && !line.starts_with(['#', '%']));
    first.and_then(|line| line.trim_start_matches("- {").trim_start_matches("- ").split_once(':')).is_some_and(
        |(key, value)| {
            (value.is_empty() || value.starts_with(' '))
                && key.chars().all(|c| c.is_alphanumeric() || "_-./\"'".contains(c))
        },
    )
}
