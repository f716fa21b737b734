//! Packs the best lines into an allowance, and marks the gaps between them.

use std::fmt::Write;

use itertools::Itertools;

use super::Outline;
use crate::{condense::Allowance, text::Tokens};

const GAP: Tokens = Tokens(7);
/// Only so many of the lines above a line are shown with it.
const CONTEXT_DEPTH: usize = 4;
/// Packing ends when this many lines in a row have been too long for what is left.
const MISFITS: usize = 60;

impl Outline<'_> {
    pub fn write(&self, mut left: Allowance) -> String {
        let description = Some(&self.description).filter(|it| !it.is_empty()).map(|it| format!("[{it}]\n"));
        let mut out = description
            .filter(|line| left.cost(line) <= left.tokens.percent(30) && left.spend(line))
            .unwrap_or_default();
        if !left.tokens.spend(GAP) {
            return out;
        }
        let (mut is_kept, mut misfits) = (vec![false; self.units.len()], 0);
        for &best in &self.order {
            // The best line of all is worth having even without the lines that it belongs under.
            let is_added = self.keep(best, CONTEXT_DEPTH, &mut is_kept, &mut left)
                || (best == self.order[0] && self.keep(best, 0, &mut is_kept, &mut left));
            misfits = if is_added { 0 } else { misfits + 1 };
            if misfits == MISFITS {
                break;
            }
        }
        self.render(&is_kept, &mut out);
        out
    }

    /// Keeps a unit and `depth` of the lines that it belongs under, if they fit with the gaps that they open.
    fn keep(&self, unit: usize, depth: usize, is_kept: &mut [bool], left: &mut Allowance) -> bool {
        let gap = if self.is_numbered { GAP + Tokens(4) } else { GAP };
        let lineage = std::iter::successors(Some(unit), |&at| self.units[at].parent).take(depth + 1);
        let new = lineage.filter(|&at| !is_kept[at]).collect_vec();
        let (mut cost, mut saved) = (Tokens::ZERO, Tokens::ZERO);
        for &at in &new {
            let is_closed = |other: usize| is_kept.get(other).is_none_or(|&kept| kept);
            match (is_closed(at.wrapping_sub(1)), is_closed(at + 1)) {
                (false, false) => cost += gap,
                (true, true) => saved += gap,
                _ => {}
            }
            let remark = self.units[at].remark.as_ref().map_or(Tokens::ZERO, |it| left.cost(it) + Tokens(2));
            cost += left.cost(self.line(at)) + Tokens(1) + remark;
            is_kept[at] = true;
        }
        let fits = left.tokens + saved >= cost;
        if fits {
            left.tokens = left.tokens + saved - cost;
        } else {
            new.iter().for_each(|&at| is_kept[at] = false);
        }
        fits
    }

    fn render(&self, is_kept: &[bool], out: &mut String) {
        let (mut shown_to, mut line_number, mut last) = (0, 1, None);
        for at in is_kept.iter().positions(|&kept| kept).chain([self.units.len()]) {
            let unit = self.units.get(at);
            let skipped = &self.text[shown_to..unit.map_or(self.text.len(), |unit| unit.bytes.start)];
            let breaks = memchr::memchr_iter(b'\n', skipped.as_bytes()).count();
            line_number += breaks;
            let is_adjacent = at == last.map_or(0, |last| last + 1);
            // What is skipped of the line that was shown last, and of the line that is shown next.
            let (rest, start) =
                (skipped.split('\n').next().unwrap_or_default(), skipped.rsplit('\n').next().unwrap_or_default());
            if breaks == 0 && unit.is_some() {
                *out += match (is_adjacent, skipped) {
                    (false, _) => " […] ",
                    (true, "") => "",
                    (true, _) => " ",
                };
            } else {
                if last.is_some() {
                    *out += if rest.trim().is_empty() { "\n" } else { " […]\n" };
                }
                let whole = (breaks + usize::from(last.is_none()) + usize::from(unit.is_none() && !start.is_empty()))
                    .saturating_sub(1);
                let _ = match (is_adjacent || whole == 0, self.is_numbered && unit.is_some()) {
                    (true, _) => Ok(()),
                    (false, true) => writeln!(out, "[… {whole} lines, to {}]", line_number - 1),
                    (false, false) => writeln!(out, "[… {whole} line{}]", if whole == 1 { "" } else { "s" }),
                };
                if unit.is_some() && !start.trim().is_empty() {
                    *out += "[…] ";
                }
            }
            let Some(unit) = unit else { break };
            *out += self.line(at);
            if let Some(remark) = &unit.remark {
                let _ = write!(out, " [{remark}]");
            }
            (shown_to, last) = (unit.bytes.end, Some(at));
        }
    }
}
