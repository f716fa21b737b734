//! The least that is worth keeping of an old output: how it ended, and its ids and numbers.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Allowance, Request, TooSmall, clean, trouble};
use crate::text;

const LINES_READ: usize = 2_000;
const CONCLUSIONS: usize = 3;
const CONCLUSION_BYTES: usize = 200;

/// `text` if it fits, or else its conclusions, ids and numbers.
pub fn digest<'a>(text: &'a str, request: &Request) -> Result<Cow<'a, str>, TooSmall> {
    if request.encoding.fits(text, request.budget) {
        return Ok(text.into());
    }
    let (marker, mut left) = request.marker("digest")?;
    let text = clean(text);
    let conclusions = conclusions(&text, left.percent(50)).filter(|line| left.spend(line)).join("");
    let values = text::values(&text).filter(|value| !conclusions.contains(value)).unique();
    let words = std::iter::once("[ids and numbers]".to_owned()).chain(values.map(|value| format!(" {value}")));
    let values = words.take_while(|word| left.spend(word)).join("");
    Ok((marker + &conclusions + &values).into())
}

/// The last few that fit, in their order.
fn conclusions(text: &str, mut left: Allowance) -> impl Iterator<Item = String> {
    let found = text.lines().rev().take(LINES_READ).filter(|line| trouble::of(line).is_conclusion());
    let last = found.map(|line| text::clip(line.trim(), CONCLUSION_BYTES)).unique().take(CONCLUSIONS);
    last.map(|line| format!("{line}\n")).filter(|line| left.spend(line)).collect_vec().into_iter().rev()
}

/// The line in which an output reports its failure, if it opens or closes with one.
pub fn failure_in(text: &str) -> Option<&str> {
    // A record or a file may well hold the word "error" far into a line.
    let reports_failure = |line: &&str| trouble::of(text::clip(line, 60)).gravity >= 0.9;
    text.lines().take(2).chain(text.lines().rev().take(3)).map(str::trim).find(reports_failure)
}
