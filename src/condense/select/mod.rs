//! Which part of an original is asked for? A selector makes one text of it, and that text is read in pages.

mod filter;
mod lines;
mod page;
mod path;
mod rows;

use std::borrow::Cow;

use itertools::Itertools;
pub use page::{Page, fitting};
use regex::{Regex, RegexBuilder};

use super::{Request, TooSmall, clean, condense};
use crate::text;

const SELECTOR_BYTES: usize = 4 << 10;
const COMPILED_REGEX_BYTES: usize = 1 << 20;
/// An error travels in a header, which clients keep small.
const LISTED_BYTES: usize = 800;
/// Overlapping matches can select more than the original holds.
const SELECTION_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub enum Selector {
    Everything,
    /// From 1, or back from -1. Both ends are included, and 0 leaves one open.
    Lines {
        first: i32,
        last: i32,
    },
    Path(String),
    Pattern {
        regex: String,
        context: u32,
    },
    Rows {
        filter: String,
        columns: Vec<String>,
    },
    Query(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{field} {problem}")]
    Selector { field: &'static str, problem: String },
    #[error("max_tokens is too small for the next character")]
    NoRoom,
    #[error(transparent)]
    TooSmall(#[from] TooSmall),
}

/// The page of the selection that begins at its byte `start`, within the request's budget.
pub fn read(original: &str, selector: &Selector, start: usize, request: &Request) -> Result<Page, Error> {
    let blame = |field| move |problem| Error::Selector { field, problem };
    let selection: Cow<str> = match selector {
        Selector::Everything => original.into(),
        Selector::Lines { first, last } => lines::range(original, *first, *last).map_err(blame("lines"))?.into(),
        Selector::Path(path) => path::select(&clean(original), path).map_err(blame("json_path"))?.into(),
        Selector::Pattern { regex, context } => {
            lines::matching(&clean(original), &compile(regex).map_err(blame("pattern"))?, *context as usize).into()
        }
        Selector::Rows { filter, columns } => {
            let filter = filter::parse(filter).map_err(blame("filter"))?;
            rows::select(&clean(original), &filter, columns)?.into()
        }
        Selector::Query(query) => condense(original, &Request { query, ..*request })?,
    };
    page::at(&selection, start, request.budget, request.encoding)
}

fn bounded(selector: &str) -> Result<&str, String> {
    if selector.len() > SELECTOR_BYTES {
        Err(format!("is over the limit of {SELECTOR_BYTES} bytes"))
    } else {
        Ok(selector)
    }
}

fn compile(regex: &str) -> Result<Regex, String> {
    if regex.is_empty() {
        return Err("needs a regular expression".into());
    }
    RegexBuilder::new(bounded(regex)?).size_limit(COMPILED_REGEX_BYTES).build().map_err(|error| {
        // The lines before the last quote the expression.
        let error = error.to_string();
        format!(
            "has a bad regular expression: {}",
            error.lines().last().unwrap_or_default().trim_start_matches("error: ")
        )
    })
}

/// Names to choose from, for an error.
fn listed<T: AsRef<str>>(names: impl Iterator<Item = T>) -> String {
    let all = names.take(LISTED_BYTES).map(|name| name.as_ref().to_owned()).unique().join(", ");
    let shown = text::clip(&all, LISTED_BYTES);
    format!("{shown}{}", if shown.len() < all.len() { " …" } else { "" })
}
