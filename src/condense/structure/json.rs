//! Reads JSON without copying it: a document, one value after another, or what is whole of a cut array.

use std::borrow::Cow;
use std::ops::Range;

use hifijson::num::LexWrite as _;
use hifijson::str::LexAlloc as _;
use hifijson::token::Lex as _;
use hifijson::{Error, Expect, Read as _, SliceLexer};

use super::first_line;
use super::records::MIN_RECORDS;
use super::tree::{MAX_DEPTH, Node, bare};
use crate::condense::table::Cell;

/// How far into a text its first record may begin.
const LEAD_BYTES: usize = 4096;

pub fn document(text: &str) -> Option<Node<'_>> {
    whole(text, MAX_DEPTH)
}

/// The list or map that opens the text, and how many bytes were read, even in vain.
pub fn prefix(text: &str) -> (Option<Node<'_>>, usize) {
    read(text, MAX_DEPTH - 1)
}

/// As [`prefix`], for one that has the rest of its last line to itself. That is then read too.
pub fn whole_lines(text: &str) -> (Option<Node<'_>>, usize) {
    let (node, read) = prefix(text);
    let after = text.get(read..).map_or("", first_line);
    node.filter(|_| after.trim().is_empty()).map_or((None, read), |node| (Some(node), read + after.len()))
}

/// Whether JSON would read this as a number or a keyword.
pub fn is_literal(text: &str) -> bool {
    let mut lexer = SliceLexer::new(text.as_bytes());
    matches!(text, "null" | "true" | "false") || lexer.num_string().validated().is_ok() && lexer.as_slice().is_empty()
}

/// Values that each begin a line, as a list, and the other lines, if the values are most of the text.
pub fn lines(text: &str) -> Option<(Node<'_>, String)> {
    let (mut records, mut strays, mut rest) = (Vec::new(), String::new(), text);
    let mut one_line_records = 0;
    while !rest.is_empty() {
        let (node, read) = whole_lines(rest);
        if let Some(node) = node {
            records.push(node);
            one_line_records += usize::from(!rest.get(..read)?.trim().contains('\n'));
            rest = rest.get(read..)?;
            continue;
        }
        // Resuming on the line of the fault keeps the record after a cut one, and the scan linear.
        let fault = memchr::memrchr(b'\n', &rest.as_bytes()[..read.saturating_sub(1)]);
        let (stray, next) = rest.split_at(fault.map_or_else(|| first_line(rest).len(), |at| at + 1));
        strays.push_str(if stray.trim().is_empty() { "" } else { stray });
        rest = next;
        if strays.len() > text.len() / 2 || records.is_empty() && strays.len() > LEAD_BYTES {
            return None;
        }
    }
    // Indented values among other lines are dumps in a log, whose order matters.
    let is_stream = one_line_records * 2 > records.len() || strays.len() * 50 < text.len();
    (records.len() >= MIN_RECORDS && is_stream).then_some((Node::List(records), strays))
}

/// The whole records of the first array in a broken document, and where they are, if they are most of it.
pub fn salvage(text: &str) -> Option<(Node<'_>, Range<usize>)> {
    let lead = &text[..text.floor_char_boundary(LEAD_BYTES)];
    if !lead.trim_start().strip_prefix(['[', '{'])?.trim_start().starts_with(['{', '"']) {
        return None;
    }
    let start = lead.match_indices('[').map(|(at, _)| at + 1).find(|&at| lead[at..].trim_start().starts_with('{'))?;
    let (mut records, mut end) = (Vec::new(), start);
    while let (Some(record), read) = prefix(text.get(end..)?) {
        records.push(record);
        end += read;
        let Some(rest) = text.get(end..)?.trim_start().strip_prefix(',') else { break };
        end = text.len() - rest.len();
    }
    (records.len() >= MIN_RECORDS && end - start > text.len() / 2).then_some((Node::List(records), start..end))
}

fn whole(text: &str, depth: usize) -> Option<Node<'_>> {
    let (node, read) = read(text, depth);
    node.filter(|_| text.get(read..).is_some_and(|rest| rest.trim_start().is_empty()))
}

fn read(text: &str, depth: usize) -> (Option<Node<'_>>, usize) {
    let mut lexer = SliceLexer::new(text.as_bytes());
    let node = match lexer.ws_peek() {
        Some(next @ (b'[' | b'{')) => value(next, &mut lexer, depth).ok(),
        _ => None,
    };
    (node, text.len() - lexer.as_slice().len())
}

fn value<'a>(next: u8, lexer: &mut SliceLexer<'a>, depth: usize) -> Result<Node<'a>, Error> {
    let depth = depth.checked_sub(1).ok_or(Error::Depth)?;
    match next {
        b'"' => Ok(string(lexer.discarded().str_string()?, depth)),
        b'0'..=b'9' => Ok(Node::Scalar(bare(lexer.num_string().validated()?.0))),
        b'-' if !lexer.as_slice().starts_with(b"-I") => Ok(Node::Scalar(bare(lexer.num_string().validated()?.0))),
        b'[' => {
            let mut items = Vec::new();
            lexer
                .discarded()
                .seq(b']', SliceLexer::ws_peek, |next, lexer| value(next, lexer, depth).map(|item| items.push(item)))?;
            Ok(Node::List(items))
        }
        b'{' => {
            let mut fields = Vec::new();
            lexer.discarded().seq(b'}', SliceLexer::ws_peek, |next, lexer| {
                lexer.expect(|_| Some(next), b'"').ok_or(Expect::String)?;
                let key = lexer.str_string()?;
                lexer.expect(SliceLexer::ws_peek, b':').ok_or(Expect::Colon)?;
                value(lexer.ws_peek().ok_or(Expect::Value)?, lexer, depth).map(|value| fields.push((key, value)))
            })?;
            Ok(Node::Map(fields))
        }
        // The last three are not JSON, but common writers emit them.
        _ => ["null", "true", "false", "NaN", "Infinity", "-Infinity"]
            .into_iter()
            .find(|word| lexer.as_slice().starts_with(word.as_bytes()))
            .map(|word| {
                word.bytes().for_each(|_| _ = lexer.take_next());
                Node::Scalar(bare(word))
            })
            .ok_or(Expect::Value.into()),
    }
}

/// A string, or the JSON inside it. That has quotes, so only a string with escapes can hold any.
fn string(text: Cow<'_, str>, depth: usize) -> Node<'_> {
    if let Cow::Owned(text) = &text
        && let Some(inner) = whole(text, depth)
    {
        return inner.into_owned();
    }
    Node::Scalar(Cell { text, is_string: true })
}
