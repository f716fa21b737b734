//! What of a tool's output must stay?

use std::{borrow::Cow, collections::BTreeMap, fmt::Write, ops::Range};

use itertools::Itertools;

use crate::{
    recall::Index,
    text::{self, Encoding, Handle, Tokens},
};

const LINE_BYTES: usize = 240;
/// Room for the marker of the gap that a kept line may open.
const GAP: Tokens = Tokens(9);
/// Enough for any marker, even inside JSON.
pub const SMALLEST_BUDGET: Tokens = Tokens(40);

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub query: &'a str,
    pub budget: Tokens,
    pub encoding: Encoding,
    /// Where the original is kept, if it is.
    pub handle: Option<Handle>,
}

#[derive(Debug, thiserror::Error)]
#[error("the marker alone needs {needed} tokens, but the budget is {budget}")]
pub struct TooSmall {
    pub needed: Tokens,
    pub budget: Tokens,
}

impl Request<'_> {
    /// The line that opens a shortened text, and what it leaves of the budget.
    fn marker(&self, form: &str) -> Result<(String, Tokens), TooSmall> {
        let marker = match self.handle {
            Some(handle) => format!("[{form}; original intact, expand handle {handle}]\n"),
            None => format!("[{form}]\n"),
        };
        let needed = self.encoding.count(&marker);
        if needed > self.budget {
            return Err(TooSmall { needed, budget: self.budget });
        }
        Ok((marker, self.budget - needed))
    }
}

/// `text` if it fits, or else the lines that best match the query and then those nearest to its ends.
pub fn condense<'a>(text: &'a str, request: &Request) -> Result<Cow<'a, str>, TooSmall> {
    if request.encoding.fits(text, request.budget) {
        return Ok(text.into());
    }
    let (marker, mut left) = request.marker("condensed")?;
    let lines = lines(text);
    let mut index = Index::default();
    lines.iter().for_each(|line| index.add(&text::terms(&text[line.clone()]), |_| ()));
    let (strength, mut scores) = (index.strength(), BTreeMap::<usize, f32>::new());
    for term in text::terms(request.query).into_iter().unique() {
        let postings = index.postings(term, index.len());
        let rarity = Index::rarity(postings.len(), index.len());
        postings.iter().for_each(|&it| *scores.entry(it.passage as usize).or_default() += rarity * strength(it));
    }
    let most = request.budget.0 as usize;
    let matching = scores.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(line, _)| line).take(most);
    let from_the_ends = (0..lines.len()).interleave((0..lines.len()).rev()).take(most);
    let (mut kept, mut is_kept) = (Vec::new(), vec![false; lines.len() + 1]);
    for at in matching.chain(from_the_ends).unique() {
        let opens_gap = !is_kept[at + 1] && !is_kept[at.saturating_sub(1)];
        let cost = request.encoding.count(&text[lines[at].clone()]) + Tokens(1);
        if left.spend(if opens_gap { cost + GAP } else { cost }) {
            kept.push(at);
            is_kept[at] = true;
        }
    }
    while !kept.is_empty() {
        let condensed = render(&marker, text, &lines, &kept);
        if request.encoding.fits(&condensed, request.budget) {
            return Ok(condensed.into());
        }
        kept.truncate(kept.len() * 7 / 8);
    }
    Ok(marker.into())
}

/// `text` if it fits, or else its ids and numbers.
pub fn digest<'a>(text: &'a str, request: &Request) -> Result<Cow<'a, str>, TooSmall> {
    if request.encoding.fits(text, request.budget) {
        return Ok(text.into());
    }
    let (mut digest, mut left) = request.marker("first ids and numbers only")?;
    let words = text::values(text).unique().map(|value| format!(" {value}"));
    digest.extend(words.take_while(|word| left.spend(request.encoding.count(word))));
    Ok(digest.into())
}

/// The lines of `text`, long ones in pieces.
fn lines(text: &str) -> Vec<Range<usize>> {
    let starts =
        text.split_inclusive('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    starts
        .flat_map(|(start, line)| {
            text::passages(line, LINE_BYTES).map(move |piece| {
                let is_first = line[..piece.start].trim_start().is_empty() && piece.start <= LINE_BYTES;
                start + if is_first { 0 } else { piece.start }..start + piece.end
            })
        })
        .collect()
}

fn render(marker: &str, text: &str, lines: &[Range<usize>], kept: &[usize]) -> String {
    let (mut out, mut next) = (marker.to_owned(), 0_usize);
    for at in kept.iter().copied().sorted().chain([lines.len()]) {
        let shown_to = next.checked_sub(1).map_or(0, |last| lines[last].end);
        let line = lines.get(at).cloned().unwrap_or(text.len()..text.len());
        if at == next {
            out += &text[shown_to..line.end];
        } else {
            let omitted = text[shown_to..line.start].chars().count();
            let _ = write!(out, "{}[… {omitted} characters …]\n{}", if next > 0 { "\n" } else { "" }, &text[line]);
        }
        next = at + 1;
    }
    out
}
