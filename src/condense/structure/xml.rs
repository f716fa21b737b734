//! Reads XML into a tree: attributes and children become fields, and children of one name a list.

use std::borrow::Cow;

use foldhash::HashMap;
use itertools::Itertools;

use super::tree::{MAX_DEPTH, Node, bare};
use crate::condense::table::Cell;

/// The parser compares each attribute of an element with every other.
const MAX_ATTRIBUTES: usize = 300;
/// Elements that mark a page or a piece of one, whose text is to be read in order.
const HTML: [&str; 10] = ["html", "body", "div", "p", "span", "table", "ul", "ol", "section", "article"];

pub fn document(text: &str) -> Option<Node<'static>> {
    let text = text.trim();
    if !text.starts_with('<') || !text.ends_with('>') {
        return None;
    }
    within_bounds(text)?;
    let document = roxmltree::Document::parse(text).ok()?;
    let root = document.root_element();
    let name = root.tag_name().name();
    let is_html = HTML.iter().any(|tag| tag.eq_ignore_ascii_case(name));
    (!is_html).then(|| Node::Map(vec![(name.to_owned().into(), element(root))]))
}

fn element(node: roxmltree::Node<'_, '_>) -> Node<'static> {
    let scalar = |text: String| Node::Scalar(bare(text));
    let mut groups: Vec<(&str, Vec<Node<'static>>)> = Vec::new();
    let mut places = HashMap::default();
    let attributes = node.attributes().map(|attribute| (attribute.name(), scalar(attribute.value().to_owned())));
    let children = node.children().filter(|c| c.is_element()).map(|child| (child.tag_name().name(), element(child)));
    for (name, value) in attributes.chain(children) {
        let at = *places.entry(name).or_insert(groups.len());
        if at == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[at].1.push(value);
    }
    let texts = node.children().filter(|child| child.is_text()).filter_map(|child| child.text());
    let text = texts.map(str::trim).filter(|text| !text.is_empty()).join(" ");
    if groups.is_empty() {
        return Node::Scalar(Cell { is_string: text.is_empty(), text: text.into() });
    }
    if !text.is_empty() {
        groups.push(("text", vec![scalar(text)]));
    }
    let field = |(name, values): (&str, Vec<Node<'static>>)| {
        (Cow::Owned(name.to_owned()), <[_; 1]>::try_from(values).map_or_else(Node::List, |[only]| only))
    };
    Node::Map(groups.into_iter().map(field).collect())
}

/// The parser recurses, so depth is measured first. An element may take two levels of a tree.
fn within_bounds(mut rest: &str) -> Option<()> {
    let mut depth = 0usize;
    while let Some((_, tag)) = rest.split_once('<') {
        let opaque = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((inside, end)) = opaque.iter().find_map(|(start, end)| Some((tag.strip_prefix(start)?, end))) {
            rest = inside.split_once(end)?.1;
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = tag.bytes().position(|byte| {
            match quote {
                Some(open) if open == byte => (quote, attributes) = (None, attributes + 1),
                None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
                _ => {}
            }
            quote.is_none() && byte == b'>'
        })?;
        depth =
            if tag.starts_with('/') { depth.checked_sub(1)? } else { depth + usize::from(!tag[..end].ends_with('/')) };
        if depth >= MAX_DEPTH / 2 || attributes > MAX_ATTRIBUTES {
            return None;
        }
        rest = &tag[end..];
    }
    Some(())
}
