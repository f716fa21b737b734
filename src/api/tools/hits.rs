//! Writes search hits for a model: each one verbatim, under its date and its speaker or document.

use itertools::Itertools;
use jiff::tz::TimeZone;

use crate::{
    condense::select::{self, Page},
    memory::Hit,
    session::Role,
    text::{Encoding, Tokens},
};

const CUT: &str = "[…]\n";

/// Whole hits from the one at `start`. Only a hit that is too large for a page of its own is cut.
pub fn page(hits: &[Hit], start: usize, zone: &TimeZone, budget: Tokens, encoding: Encoding) -> Page {
    let mut text = String::new();
    for (at, hit) in hits.iter().enumerate().skip(start) {
        let entry = format!("[{}]\n{}\n", label(hit, zone), hit.text);
        if encoding.fits(&format!("{text}{entry}"), budget) {
            text += &entry;
        } else if text.is_empty() {
            text = [select::fitting(&entry, budget - encoding.count(CUT), encoding), CUT].concat();
        } else {
            return Page { text, next: Some(at) };
        }
    }
    Page { text: if text.is_empty() { "[nothing found]".into() } else { text }, next: None }
}

fn label(hit: &Hit, zone: &TimeZone) -> String {
    let date = zone.to_datetime(hit.time).date();
    match (&hit.reference.document, &hit.reference.message) {
        (Some(document), _) => {
            let title = if document.label.title.is_empty() { &document.label.id } else { &document.label.title };
            format!("document {}", [title].into_iter().chain(&hit.headings).dedup().join(" > "))
        }
        (None, Some(result)) if result.is(Role::Tool) => {
            let tool = if hit.name.is_empty() { "a tool" } else { &hit.name };
            format!("{date}, from the output of {tool}; original intact, handle {}", result.body.digest.handle())
        }
        (None, Some(message)) => format!("{date}, {}", message.header.speaker()),
        (None, None) => format!("{date}, fact"),
    }
}
