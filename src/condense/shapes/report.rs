//! Logs, build and test output, stack traces, indented fields, and several commands' output in a row.
//!
//! What matters is trouble with the lines that explain it, the summary at the end, and whatever is rare.

use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;
use regex::Regex;

use super::{
    indentation, pattern,
    template::{ALL_WELL, TEMPLATE_BYTES, Template},
};
use crate::{
    condense::{ask::Ask, outline::Outline, table::number, trouble},
    text::{
        self,
        cues::condense::{FOREIGN_FRAMES, Wish},
    },
};

/// The lines at the end of a run that may sum it up.
const CLOSING_LINES: usize = 12;
/// Of a line's worth, what reaches the next line, the next if it is indented, and the line before.
const EXPLAINS: f32 = 0.7;
const DETAILS: f32 = 0.87;
const LEADS_UP: f32 = 0.45;
const ENTRY_LINES: usize = 25;
const LONGEST: usize = 5;

pub fn read(outline: &mut Outline, ask: &Ask) {
    static PROMPT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\$|>>>|[\w.-]+@[\w.-]+:\S*[$#]|PS [^>]{1,80}>) \S"));
    outline.nest_by_indentation(|line| indentation(line) + usize::from(line.trim_start().starts_with("- ")));
    group_entries(outline);
    let count = outline.units.len();
    let (mut judged, mut repeats) = (HashMap::default(), HashMap::<u64, u32>::default());
    let judge = |at: usize| {
        let template = Template::of(outline.line(at));
        let trouble =
            *judged.entry((template.words, template.numbers)).or_insert_with(|| trouble::of(outline.line(at)));
        (trouble, template.kind(trouble))
    };
    let (troubles, kinds): (Vec<_>, Vec<_>) = (0..count).map(judge).unzip();
    kinds.iter().for_each(|&kind| *repeats.entry(kind).or_default() += 1);

    // The more a text repeats itself, the more a line that does not stands out.
    let monotony = 1.0 - repeats.len() as f32 / count as f32;
    let mut last_of_kind = foldhash::HashSet::default();
    let (mut to_end, mut gravity) = (0, vec![0.0; count]);
    for at in (0..count).rev() {
        let (line, trouble, repeats) = (trouble::unstamped(outline.line(at)), troubles[at], repeats[&kinds[at]]);
        let is_command = PROMPT.is_match(line);
        let is_trace = line.starts_with("+ ") || line.starts_with("++");
        let says_something = line.chars().any(char::is_alphanumeric);
        let closing = match (to_end, trouble.is_tally) {
            (..CLOSING_LINES, true) => 2.0 - 0.08 * to_end as f32,
            (_, true) => 0.35,
            (..4, false) => 0.6 - 0.1 * to_end as f32,
            _ if is_banner(line) => 0.75,
            _ => 0.0,
        };
        let rarity = (0.2 + 0.3 * monotony.powi(4)) / (repeats as f32).sqrt() / (1.0 + indentation(line) as f32 / 8.0)
            + 0.03 * (repeats as f32).ln().min(4.0);
        // Among failures, a rare one is more likely the cause than one of hundreds, and a late one more likely fatal.
        gravity[at] = trouble.gravity * (0.85 + 0.15 / repeats as f32) * (0.95 + 0.05 * at as f32 / count as f32);
        let worth = (gravity[at] + rarity * 0.2).max(closing).max(rarity).max(if at == 0 { 0.4 } else { 0.0 });
        let unit = &mut outline.units[at];
        unit.worth = if is_command {
            1.0
        } else if is_trace || !says_something {
            worth * 0.3
        } else {
            worth
        };
        // Of many like failures, the last is often the one that ended the run.
        let is_last_failure = trouble.gravity > 0.5 && last_of_kind.insert(kinds[at]);
        unit.kind = if is_command || closing > 0.8 || is_last_failure && repeats > 1 { 0 } else { kinds[at] };
        to_end = if is_command { 0 } else { to_end + usize::from(!is_trace) };
    }
    outline.gravity = gravity.iter().copied().fold(0.0, f32::max);
    explain(outline, &gravity);
    note_repeats(outline, &kinds, &repeats);
    favour_the_largest(outline, ask);
    outline.description = if count >= 50 { format!("{} lines", outline.text.lines().count()) } else { String::new() };
}

/// An entry runs from one opening word to the next, where one such as `commit` keeps following blank lines. Otherwise
/// it is a line with all that is indented under it.
fn group_entries(outline: &mut Outline) {
    let count = outline.units.len();
    let opener =
        |at: usize| outline.line(at).split(' ').next().filter(|word| !word.is_empty() && outline.follows_blank(at));
    let openers = (0..count).filter_map(opener).counts();
    let common = openers
        .iter()
        .max_by_key(|&(word, count)| (count, word))
        .filter(|(_, times)| **times >= 3 && **times * 2 > openers.values().sum());
    let starts =
        common.map(|(&word, _)| (0..count).filter(|&at| opener(at) == Some(word)).chain([count]).collect_vec());
    for (start, end) in starts.into_iter().flatten().tuple_windows().filter(|(start, end)| end - start <= ENTRY_LINES) {
        outline.units[start + 1..end].iter_mut().for_each(|unit| unit.parent = unit.parent.or(Some(start)));
    }
    let mut sizes = vec![1; count];
    for (at, parent) in (0..count).rev().filter_map(|at| Some((at, outline.units[at].parent?))) {
        sizes[parent] += sizes[at];
    }
    for (at, size) in sizes.into_iter().enumerate() {
        let inherited = outline.units[at].parent.and_then(|parent| outline.units[parent].entry);
        outline.units[at].entry = inherited.or((2..=ENTRY_LINES).contains(&size).then_some(at));
    }
}

/// A frame in the language's own runtime or in a dependency, which is seldom where the fault is.
fn is_foreign_frame(line: &str) -> bool {
    indentation(line) > 0 && FOREIGN_FRAMES.split('|').any(|place| line.contains(place))
}

/// `==== FAILURES ====`: the heading of a section, or the name of the test whose failure follows.
fn is_banner(line: &str) -> bool {
    ["===", "___", "---", "***", "###"].iter().any(|rule| line.starts_with(rule) && line.ends_with(rule))
}

/// The lines around a failure say where and why: its frames, its source, the values that differed.
fn explain(outline: &mut Outline, gravity: &[f32]) {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\w\.[a-z]{1,5}(?:"?, line |:)\d+"#));
    let (mut after, mut before, mut failure) = (0.0_f32, 0.0_f32, 0_u64);
    for (at, &own) in gravity.iter().enumerate() {
        let line = outline.line(at);
        if after > 0.1 && is_foreign_frame(line) {
            continue;
        }
        // A line that begins with a time, or after a blank one, begins another event.
        let is_new_event =
            line.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit()) && !line.contains(" | ");
        let is_detail = indentation(line) > 0 || line.contains(" | ");
        after *= match (is_detail, is_new_event || outline.follows_blank(at)) {
            (true, _) => DETAILS,
            (false, true) => 0.4,
            (false, false) => EXPLAINS,
        };
        if after > 0.1 {
            let unit = &mut outline.units[at];
            let names_place = PLACE.is_match(text::clip(line, TEMPLATE_BYTES));
            unit.worth = unit.worth.max(if names_place { after / DETAILS * 0.95 } else { after });
            // What explains one kind of failure is no repeat of what explains another, however like it looks.
            if own < after && unit.kind != 0 {
                unit.kind ^= failure.rotate_left(1);
            }
        }
        if own > after {
            (after, failure) = (own, outline.units[at].kind);
        }
    }
    for at in (0..gravity.len()).rev() {
        if before > 0.1 && is_foreign_frame(outline.line(at)) {
            continue;
        }
        before *= if indentation(outline.line(at)) > 0 { EXPLAINS } else { LEADS_UP };
        outline.units[at].worth = outline.units[at].worth.max(before);
        before = before.max(gravity[at]);
    }
}

/// The first line of each common kind says how many there are.
fn note_repeats(outline: &mut Outline, kinds: &[u64], repeats: &HashMap<u64, u32>) {
    for at in (0..kinds.len()).unique_by(|&at| kinds[at]).filter(|&at| repeats[&kinds[at]] > 3) {
        let (unit, kind) = (&mut outline.units[at], kinds[at]);
        let what = if kind == ALL_WELL { "lines report success" } else { "like this" };
        // A line under another is a field, which is expected to recur.
        unit.remark = unit.parent.is_none().then(|| format!("×{} {what}", repeats[&kind]).into());
        unit.worth *= 1.06;
    }
}

/// For "the slowest" or "the biggest": the lines with the largest time or size, or the largest number in front.
pub fn favour_the_largest(outline: &mut Outline, ask: &Ask) {
    static AMOUNT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^ *\d+(?:\.\d+)?[KMG]?[ \t]|\b\d+(?:\.\d+)? ?(?:ms|s|sec|seconds|min|[KMG]i?B)\b"));
    if !ask.wishes(Wish::Most) {
        return;
    }
    let amount = |at: usize| Some((number(AMOUNT.find(outline.line(at))?.as_str())?, at));
    let longest = (0..outline.units.len())
        .filter_map(amount)
        .k_largest_by(LONGEST, |a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
        .collect_vec();
    for ((_, at), worth) in longest.into_iter().zip([3.0, 2.0, 1.6, 1.2, 1.0]) {
        (outline.units[at].worth, outline.units[at].kind) = (worth, 0);
    }
}
