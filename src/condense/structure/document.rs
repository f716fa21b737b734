//! Turns a tree into parts: its record sets, a text that it only wraps, and the fields that remain.

use std::borrow::Cow;

use super::tree::{Node, bare};
use super::{Part, fields, records};

/// A string with this share of a document, and of this size, is what the document is there to carry.
const PAYLOAD_PERCENT: usize = 60;
const MIN_PAYLOAD_BYTES: usize = 512;

/// `wrappers` is how many more times a string may be read as a text of its own.
pub fn parts(mut root: Node<'_>, wrappers: usize) -> Vec<Part<'_>> {
    let mut lifted: Vec<_> = records::lift(&mut root).into_iter().map(Part::Table).collect();
    if lifted.is_empty() && wrappers > 0 {
        let least = MIN_PAYLOAD_BYTES.max(root.weight() * PAYLOAD_PERCENT / 100);
        if let Some(text) = take_payload(&mut root, least) {
            // Escapes hid these from the cleaning that the whole text had.
            let text = anstream::adapter::strip_str(&text.replace("\r\n", "\n")).to_string();
            lifted = super::recognise(&text, wrappers - 1).into_iter().map(Part::into_owned).collect();
        }
    }
    let only_marks_table = matches!(lifted[..], [Part::Table(_)]) && is_one_value(&root);
    if !only_marks_table {
        lifted.insert(0, Part::Fields(fields::write(&root)));
    }
    lifted
}

/// The parts, if there is a record set among them.
pub fn with_tables(root: Node<'_>) -> Option<Vec<Part<'_>>> {
    Some(parts(root, 0)).filter(|parts| parts.iter().any(|part| matches!(part, Part::Table(_))))
}

fn is_one_value(node: &Node<'_>) -> bool {
    match node {
        Node::Scalar(_) => true,
        Node::List(items) => matches!(&items[..], [only] if is_one_value(only)),
        Node::Map(fields) => matches!(&fields[..], [(_, only)] if is_one_value(only)),
    }
}

fn take_payload<'a>(node: &mut Node<'a>, least: usize) -> Option<Cow<'a, str>> {
    match node {
        Node::Scalar(cell) => (cell.text.len() >= least).then(|| std::mem::replace(cell, bare("[text below]")).text),
        Node::List(items) => items.iter_mut().find_map(|item| take_payload(item, least)),
        Node::Map(fields) => fields.iter_mut().find_map(|(_, value)| take_payload(value, least)),
    }
}
