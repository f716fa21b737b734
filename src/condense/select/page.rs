//! Cuts a text into pages that join to it exactly.

use super::Error;
use crate::text::{Encoding, Tokens};

const PAGE_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct Page {
    pub text: String,
    /// Where the next page starts, if there is one.
    pub next: Option<usize>,
}

pub fn at(text: &str, start: usize, budget: Tokens, encoding: Encoding) -> Result<Page, Error> {
    let stray = || Error::Selector { field: "page_token", problem: "does not belong to this request".into() };
    let rest = text.get(start..).ok_or_else(stray)?;
    let mut page = fitting(&rest[..rest.floor_char_boundary(PAGE_BYTES)], budget, encoding);
    if page.len() == rest.len() {
        return Ok(Page { text: page.into(), next: None });
    }
    // A page ends with a line, unless that would leave it half empty.
    let whole_lines = page.rfind('\n').map(|end| &page[..=end]);
    page = whole_lines.filter(|lines| lines.len() * 2 > page.len() && fits(lines, budget, encoding)).unwrap_or(page);
    if page.is_empty() { Err(Error::NoRoom) } else { Ok(Page { text: page.into(), next: Some(start + page.len()) }) }
}

/// As much of the start of `text` as fits.
pub fn fitting(text: &str, budget: Tokens, encoding: Encoding) -> &str {
    let prefix = |bytes| &text[..text.floor_char_boundary(bytes)];
    if fits(text, budget, encoding) {
        return text;
    }
    let (mut enough, mut too_many) = (0, text.len());
    while enough + 1 < too_many {
        let middle = enough.midpoint(too_many);
        *if fits(prefix(middle), budget, encoding) { &mut enough } else { &mut too_many } = middle;
    }
    prefix(enough)
}

fn fits(text: &str, budget: Tokens, encoding: Encoding) -> bool {
    budget == Tokens::MAX || encoding.fits(text, budget)
}
