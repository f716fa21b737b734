//! One tree for JSON, JSON Lines, YAML and XML, so that what follows need not know the format.

use std::borrow::Cow;

use super::{json, xml, yaml};
use crate::condense::table::Cell;

/// Anything nested deeper is left as text, which bounds every recursion over a tree.
pub(super) const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Node<'a> {
    Scalar(Cell<'a>),
    List(Vec<Node<'a>>),
    /// In document order, repeated keys included.
    Map(Vec<(Cow<'a, str>, Node<'a>)>),
}

/// The list or map that the text holds. JSON Lines are a list, without the stray lines among them.
pub fn parse(text: &str) -> Option<Node<'_>> {
    json::document(text)
        .or_else(|| json::lines(text).map(|(records, _)| records))
        .or_else(|| xml::document(text))
        .or_else(|| yaml::document(text))
}

/// A value that is not a string: a number, a keyword, or text from a format without types.
pub(super) fn bare<'a>(text: impl Into<Cow<'a, str>>) -> Cell<'a> {
    Cell { text: text.into(), is_string: false }
}

pub(super) fn owned(cell: Cell<'_>) -> Cell<'static> {
    Cell { text: cell.text.into_owned().into(), is_string: cell.is_string }
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl<'a> Node<'a> {
    /// Compact and valid JSON, with numbers as they were written.
    pub fn to_json(&self) -> String {
        let mut out = String::new();
        self.write_json(&mut out);
        out
    }

    fn write_json(&self, out: &mut String) {
        match self {
            Node::Scalar(cell) if !cell.is_string && json::is_literal(&cell.text) => out.push_str(&cell.text),
            Node::Scalar(cell) => out.push_str(&quoted(&cell.text)),
            Node::List(items) => {
                out.push('[');
                for (at, item) in items.iter().enumerate() {
                    out.push_str(if at == 0 { "" } else { "," });
                    item.write_json(out);
                }
                out.push(']');
            }
            Node::Map(fields) => {
                out.push('{');
                for (at, (key, value)) in fields.iter().enumerate() {
                    out.push_str(if at == 0 { "" } else { "," });
                    out.push_str(&quoted(key));
                    out.push(':');
                    value.write_json(out);
                }
                out.push('}');
            }
        }
    }

    /// About its bytes without layout.
    pub(super) fn weight(&self) -> usize {
        2 + match self {
            Node::Scalar(cell) => cell.text.len(),
            Node::List(items) => items.iter().map(Node::weight).sum(),
            Node::Map(fields) => fields.iter().map(|(key, value)| key.len() + value.weight()).sum(),
        }
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Node::Scalar(_))
    }

    pub(super) fn as_list(&self) -> Option<&[Node<'a>]> {
        if let Node::List(items) = self { Some(items) } else { None }
    }

    pub(super) fn as_map(&self) -> Option<&[(Cow<'a, str>, Node<'a>)]> {
        if let Node::Map(fields) = self { Some(fields) } else { None }
    }

    pub(super) fn into_owned(self) -> Node<'static> {
        match self {
            Node::Scalar(cell) => Node::Scalar(owned(cell)),
            Node::List(items) => Node::List(items.into_iter().map(Node::into_owned).collect()),
            Node::Map(fields) => Node::Map(
                fields.into_iter().map(|(key, value)| (key.into_owned().into(), value.into_owned())).collect(),
            ),
        }
    }
}
