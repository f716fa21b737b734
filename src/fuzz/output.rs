//! Tool outputs and documents: condensing, the selectors of `Expand`, and splitting.

use super::each_text;
use crate::{
    condense::{
        self, Request, SMALLEST_BUDGET,
        select::{self, Selector},
    },
    documents::{Format, split::split},
    text::{Digest, Encoding, Tokens},
};

const PAGES_READ: usize = 4;
/// Room for the markup that a passage gains, such as the header of its table.
const MOST_GROWTH: usize = 400;

/// The first line says what to do with the rest: a budget, an action and its argument, such as `200 query slowest`.
pub fn tool_output(data: &[u8]) {
    each_text(data, |text| _ = act(text));
}

fn act(input: &str) -> Option<()> {
    let (order, text) = input.split_once('\n')?;
    let mut words = order.splitn(3, ' ');
    let (budget, action, argument) = (words.next()?.parse::<u16>().ok()?, words.next()?, words.next().unwrap_or(""));
    let request = Request {
        query: argument,
        budget: Tokens(budget.into()),
        encoding: Encoding::default(),
        handle: Some(Digest::default().handle()),
        offers_tool: true,
    };
    match action {
        "query" => shorten(text, &request),
        "markdown" => split_up(text, Format::Markdown),
        "text" => split_up(text, Format::Text),
        "html" => split_up(text, Format::Html),
        _ => expand(text, &selector(action, argument)?, &request),
    }
    Some(())
}

fn selector(action: &str, argument: &str) -> Option<Selector> {
    let (first, second) = argument.split_once(';').unwrap_or((argument, ""));
    Some(match action {
        "all" => Selector::Everything,
        "lines" => Selector::Lines { first: first.parse().ok()?, last: second.parse().ok()? },
        "path" => Selector::Path(argument.into()),
        "pattern" => Selector::Pattern { regex: first.into(), context: second.parse().unwrap_or(0) },
        "rows" => {
            Selector::Rows { filter: first.into(), columns: second.split_terminator(',').map(Into::into).collect() }
        }
        _ => return None,
    })
}

fn shorten(text: &str, request: &Request) {
    for shortened in [condense::condense(text, request), condense::digest(text, request)] {
        match shortened {
            Ok(shortened) => assert!(request.encoding.fits(&shortened, request.budget), "over the budget"),
            Err(_) => assert!(request.budget < SMALLEST_BUDGET, "a budget that is large enough was refused"),
        }
    }
    condense::failure_in(text);
    condense::is_source_code(text);
}

fn expand(text: &str, selector: &Selector, request: &Request) {
    let Ok(whole) = select::read(text, selector, 0, &Request { budget: Tokens::MAX, ..*request }) else { return };
    let mut start = 0;
    for _ in 0..PAGES_READ {
        let Ok(page) = select::read(text, selector, start, request) else { return };
        assert!(request.encoding.fits(&page.text, request.budget), "a page is over the budget");
        assert!(whole.next.is_some() || whole.text[start..].starts_with(&page.text), "the pages do not join");
        start += page.text.len();
        if page.next != Some(start) {
            return assert_eq!(start, whole.text.len(), "the pages end early");
        }
    }
}

fn split_up(text: &str, format: Format) {
    let sections = split(text, format).sections;
    assert!(sections.iter().all(|section| !section.passages.is_empty()), "a section is empty");
    let kept = sections.iter().flat_map(|section| section.headings.iter().chain(&section.passages));
    assert!(kept.map(String::len).sum::<usize>() <= MOST_GROWTH * text.len(), "the document is multiplied");
}
