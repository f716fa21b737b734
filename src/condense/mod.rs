//! What of a tool's output must stay?
//!
//! The output is cleaned and cut into [parts](structure): tables of records, and text. If the parts fit once they are
//! written compactly, nothing is dropped. Otherwise each gets a share of the budget, and chooses whole rows or lines
//! by what the query [asks](ask) and by what an expert would look for unasked.

mod allowance;
mod ask;
mod clean;
mod digest;
mod needles;
mod outline;
pub mod select;
mod shapes;
mod structure;
mod table;
mod trouble;

use std::borrow::Cow;

pub use clean::clean;
pub use digest::{digest, failure_in};
use itertools::Itertools;
pub use shapes::is_source_code;

use self::{allowance::Allowance, ask::Ask, outline::Outline, structure::Part, table::Survey};
use crate::text::{Encoding, Handle, Tokens, html, pattern};

/// Enough for any marker, even inside JSON.
pub const SMALLEST_BUDGET: Tokens = Tokens(44);

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub query: &'a str,
    pub budget: Tokens,
    pub encoding: Encoding,
    /// Where the original is kept, if it is.
    pub handle: Option<Handle>,
    /// Whether the model can call `memory_expand`.
    pub offers_tool: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the marker alone needs {needed} tokens, but the budget is {budget}")]
pub struct TooSmall {
    pub needed: Tokens,
    pub budget: Tokens,
}

impl Request<'_> {
    /// Fails if [`condense`] would, for a text that does not fit.
    pub fn check_budget(&self) -> Result<(), TooSmall> {
        self.marker("condensed").map(drop)
    }

    /// The line that opens a shortened text, and what it leaves of the budget.
    fn marker(&self, form: &str) -> Result<(String, Allowance), TooSmall> {
        let how = if self.offers_tool { "call memory_expand with" } else { "expand" };
        let marker = match self.handle {
            Some(handle) => format!("[{form}; original intact, {how} handle {handle}]\n"),
            None => format!("[{form}]\n"),
        };
        let needed = self.encoding.count(&marker);
        if needed > self.budget {
            return Err(TooSmall { needed, budget: self.budget });
        }
        Ok((marker, Allowance { tokens: self.budget - needed, encoding: self.encoding }))
    }
}

/// A part, read and scored once, which can then be written at any size.
enum Scored<'a> {
    Table(Survey<'a>),
    Text(Outline<'a>),
}

impl<'a> Scored<'a> {
    fn new(part: &'a Part, ask: &'a Ask) -> Self {
        match part {
            Part::Table(table) => Self::Table(Survey::new(table, ask)),
            Part::Text(text) => Self::Text(shapes::outline(text, ask)),
            Part::Fields(text) => Self::Text(shapes::fields(text, ask)),
        }
    }

    /// Its claim on the budget. Size counts for little, and matching the query or reporting trouble for much.
    fn claim(&self) -> f32 {
        let (bytes, relevance) = match self {
            Self::Table(survey) => (survey.bytes(), survey.relevance()),
            Self::Text(outline) => (outline.text.len(), outline.relevance.max(outline.gravity)),
        };
        (bytes as f32 + 1.0).powf(0.3) * (1.0 + 3.0 * relevance)
    }

    fn write(&self, allowance: Allowance) -> String {
        match self {
            Self::Table(survey) => survey.write(allowance),
            Self::Text(outline) => outline.write(allowance),
        }
    }
}

/// `text` if it fits, or else what matters most of it.
pub fn condense<'a>(text: &'a str, request: &Request) -> Result<Cow<'a, str>, TooSmall> {
    if request.encoding.fits(text, request.budget) {
        return Ok(text.into());
    }
    let _span = tracing::info_span!("condense", bytes = text.len()).entered();
    let (marker, allowance) = request.marker("condensed")?;
    Ok((marker + &shorten(text, request.query, allowance)).into())
}

/// Compiles the patterns and word lists, which would otherwise slow the first request of each shape.
pub fn warm_up() {
    let allowance = Allowance { tokens: Tokens(20), encoding: Encoding::default() };
    for line in ["id,price\n1,2\n", "$ make\nerror: took 5 ms\n at a.c:1\n", "a.c:1:int f() {\n"] {
        shorten(&line.repeat(20), "the slowest over 1", allowance);
    }
}

fn shorten(text: &str, query: &str, allowance: Allowance) -> String {
    if let Some(description) = clean::describe_binary(text) {
        return allowance.first_fitting(|_| description.clone());
    }
    let text = clean(text);
    let parts = as_page(&text).map_or_else(|| structure::parts(&text), |page| vec![Part::Text(page.into())]);
    let wholes = parts.iter().map(|part| write_whole(part, allowance)).collect_vec();
    let whole = wholes.iter().map(Option::as_deref).collect::<Option<String>>();
    if let Some(whole) = whole.filter(|whole| allowance.covers(whole)) {
        return whole;
    }
    let ask = Ask::new(query);
    let scored = parts.iter().map(|part| Scored::new(part, &ask)).zip(wholes).collect_vec();
    allowance.first_fitting(|allowance| share_out(&scored, allowance))
}

/// What a reader would take from `text`, as Markdown, if it is a web page with any content.
fn as_page(text: &str) -> Option<String> {
    let page = shapes::is_html(text).then(|| html::readable(text)).filter(|page| !page.markdown.trim().is_empty())?;
    Some(page.title.map(|title| format!("# {title}\n\n")).unwrap_or_default() + &page.markdown)
}

/// The part with nothing dropped, unless that is plainly too long.
fn write_whole(part: &Part, allowance: Allowance) -> Option<String> {
    match part {
        Part::Table(table) => table.write_whole(allowance.most_bytes()),
        Part::Text(text) => clean::fold_repeats(text, allowance.most_bytes()),
        Part::Fields(text) => clean::fold_repeats(text, allowance.most_bytes()),
    }
}

/// The smallest claims are served first, so that what they leave goes to the larger ones.
fn share_out(parts: &[(Scored, Option<String>)], mut left: Allowance) -> String {
    let claims = parts.iter().map(|(part, _)| part.claim()).collect_vec();
    let mut unserved: f32 = claims.iter().sum();
    let mut written = vec![String::new(); parts.len()];
    for at in (0..parts.len()).sorted_by(|&a, &b| claims[a].total_cmp(&claims[b])) {
        let (part, whole) = &parts[at];
        let share = left.percent(((claims[at] / unserved * 100.0).round() as u32).min(100));
        written[at] = whole.clone().filter(|whole| share.covers(whole)).unwrap_or_else(|| part.write(share));
        left.tokens -= left.cost(&written[at]);
        unserved -= claims[at];
    }
    written.concat()
}
