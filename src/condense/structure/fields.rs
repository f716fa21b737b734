//! Writes a tree as indented `key: value` lines, which cost fewer tokens than JSON and can be kept one by one.

use std::borrow::Cow;

use itertools::Itertools;

use super::json;
use super::tree::{Node, quoted};
use crate::condense::table::Cell;

/// The most that a flat object may weigh and still share one line.
const SMALL_OBJECT: usize = 120;
/// A longer list of scalars is wrapped, so that a piece of it can be kept.
const LIST_LINE_BYTES: usize = 400;

pub fn write(root: &Node<'_>) -> String {
    let mut out = String::new();
    match root {
        Node::Map(fields) if !fields.is_empty() => children(root, 0, &mut out),
        Node::List(items) if !items.iter().all(Node::is_scalar) => children(root, 0, &mut out),
        _ => entry("", root, 0, &mut out),
    }
    out
}

/// Bare, unless it could be taken for another type or its ends could not be seen.
pub fn scalar<'c>(cell: &'c Cell<'_>) -> Cow<'c, str> {
    let text = &*cell.text;
    let is_ambiguous = || json::is_literal(text) || text.starts_with(['"', '[', '{']) || !is_visible(text);
    if cell.is_string && is_ambiguous() { quoted(text).into() } else { text.into() }
}

fn is_visible(text: &str) -> bool {
    !text.is_empty() && text.trim().len() == text.len() && !text.contains(char::is_control)
}

fn key(name: &str) -> Cow<'_, str> {
    if is_visible(name) && !name.contains(": ") { name.into() } else { quoted(name).into() }
}

fn children(node: &Node<'_>, depth: usize, out: &mut String) {
    match node {
        Node::Scalar(_) => {}
        Node::List(items) => items.iter().for_each(|item| entry("-", item, depth, out)),
        Node::Map(fields) => {
            fields.iter().for_each(|(name, value)| entry(&format!("{}:", key(name)), value, depth, out))
        }
    }
}

fn entry(label: &str, node: &Node<'_>, depth: usize, out: &mut String) {
    let mut line = |depth: usize, label: &str, value: &str| {
        out.extend(std::iter::repeat_n(' ', depth));
        out.extend([label, if label.is_empty() || value.is_empty() { "" } else { " " }, value, "\n"]);
    };
    match node {
        Node::Scalar(cell) if cell.text.trim_end().contains('\n') => {
            line(depth, label, "");
            cell.text.lines().for_each(|text| line(depth + 1, "", text));
        }
        Node::Scalar(cell) => line(depth, label, &scalar(cell)),
        Node::List(items) if items.iter().all(is_one_line) => {
            let (mut depth, mut label, mut text) = (depth, label, String::from("["));
            let wrapped = depth + 1;
            for (at, item) in items.iter().enumerate() {
                if text.len() > LIST_LINE_BYTES {
                    line(depth, label, &(std::mem::take(&mut text) + ","));
                    (depth, label) = (wrapped, "");
                } else if at > 0 {
                    text.push_str(", ");
                }
                text.push_str(&inline(item));
            }
            line(depth, label, &(text + "]"));
        }
        Node::Map(fields) if fields.iter().all(|(_, value)| is_one_line(value)) && node.weight() <= SMALL_OBJECT => {
            let text = fields.iter().map(|(name, value)| format!("{}: {}", key(name), inline(value))).join(", ");
            line(depth, label, &format!("{{{text}}}"));
        }
        _ => {
            line(depth, label, "");
            children(node, depth + 1, out);
        }
    }
}

fn is_one_line(node: &Node<'_>) -> bool {
    matches!(node, Node::Scalar(cell) if !cell.text.contains('\n'))
}

/// A scalar among others on a line, where a comma would seem to end it.
fn inline<'n>(node: &'n Node<'_>) -> Cow<'n, str> {
    match node {
        Node::Scalar(cell) if !cell.text.contains(", ") => scalar(cell),
        _ => node.to_json().into(),
    }
}
