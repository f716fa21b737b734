//! The shapes that text comes in. Each file tells its shape by a sample of lines, and says of every line what it is
//! worth unasked and which line it belongs under.

mod code;
mod diff;
mod listing;
mod matches;
mod prose;
mod report;
mod template;

use itertools::Itertools;

use super::{ask::Ask, outline::Outline, pattern};

const SAMPLED_LINES: usize = 300;

struct Shape {
    fits: fn(&Sample) -> bool,
    read: fn(&mut Outline, &Ask),
}

/// The first that fits is taken. A report is whatever is none of these.
const SHAPES: [Shape; 5] = [diff::SHAPE, matches::SHAPE, listing::SHAPE, code::SHAPE, prose::SHAPE];

/// Lines from all over a text, with the first and the last. None is blank.
struct Sample<'a>(Vec<&'a str>);

impl<'a> Sample<'a> {
    fn of(outline: &Outline<'a>) -> Self {
        let count = outline.units.len();
        // In runs, so that forms of several lines show.
        let runs = (0..count).step_by((count / (SAMPLED_LINES / 10)).max(10)).flat_map(|start| start..start + 10);
        let picked = runs.chain(count.saturating_sub(5)..count).filter(|&at| at < count).sorted().dedup();
        Self(picked.map(|at| crate::text::clip(outline.line(at), 1_000)).collect())
    }

    fn share(&self, holds: impl Fn(&str) -> bool) -> f32 {
        self.0.iter().filter(|line| holds(line)).count() as f32 / self.0.len().max(1) as f32
    }
}

pub fn outline<'a>(text: &'a str, ask: &Ask) -> Outline<'a> {
    let mut outline = Outline::of_lines(text);
    let sample = Sample::of(&outline);
    match SHAPES.iter().find(|shape| (shape.fits)(&sample)) {
        Some(shape) => (shape.read)(&mut outline, ask),
        None => report::read(&mut outline, ask),
    }
    outline.rank(ask)
}

/// The `key: value` lines that a document's fields were written as.
pub fn fields<'a>(text: &'a str, ask: &Ask) -> Outline<'a> {
    let mut outline = Outline::of_lines(text);
    report::read(&mut outline, ask);
    // Links that a machine would follow are the bulk of many an API's answer.
    for at in 0..outline.units.len() {
        outline.units[at].worth *= if outline.line(at).contains("://") { 0.4 } else { 1.0 };
    }
    outline.rank(ask)
}

pub fn is_source_code(text: &str) -> bool {
    let sample = Sample::of(&Outline::of_lines(text));
    !(diff::SHAPE.fits)(&sample) && !(matches::SHAPE.fits)(&sample) && (code::SHAPE.fits)(&sample)
}

pub fn is_html(text: &str) -> bool {
    let head = crate::text::clip(text.trim_start(), 2_000).to_ascii_lowercase();
    let tags = ["<div", "<p>", "<p ", "<a href", "<span", "<li>", "<body", "<h1", "<h2", "<td"]
        .iter()
        .filter(|tag| head.contains(**tag));
    head.starts_with('<') && (head.contains("<!doctype html") || head.contains("<html") || tags.count() >= 2)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// "core.py 80, types.py 12, …": the commonest few of `names`.
fn commonest<'a>(names: impl Iterator<Item = &'a str>) -> (usize, String) {
    const SHOWN: usize = 6;
    let counts = names.counts();
    let ranked = counts.iter().k_smallest_by_key(SHOWN, |&(name, count)| (std::cmp::Reverse(count), name));
    let listed = ranked
        .map(|(name, count)| format!("{} {count}", crate::text::clip(name, 80)))
        .chain((counts.len() > SHOWN).then(|| "…".into()));
    (counts.len(), listed.format(", ").to_string())
}
