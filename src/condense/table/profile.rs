//! What kind of column a column is, and how much it is worth showing.

use foldhash::HashMap;

use super::{
    Cell, Column,
    value::{moment, number},
};
use crate::{condense::ask::Ask, text};

/// Counting stops at this many different values: beyond it, a column names its rows and does not sort them into kinds.
const MAX_COUNTED: usize = 2_000;
const MAX_CATEGORIES: usize = 12;
const SAMPLED_CELLS: usize = 40;
const LABELS: [&str; 12] =
    ["name", "title", "subject", "id", "key", "number", "path", "login", "sha", "名称", "名字", "标题"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Amount,
    Time,
}

impl Measure {
    pub fn read(self, text: &str) -> Option<f64> {
        if self == Self::Amount { number(text) } else { moment(text) }
    }
}

pub struct Profile<'a> {
    pub bytes: usize,
    pub measure: Option<Measure>,
    /// How often each value occurs. Empty if there are too many.
    pub counts: HashMap<&'a Cell<'a>, u32>,
    pub constant: Option<&'a Cell<'a>>,
    pub is_identifier: bool,
    /// Each from 0 to about 1: how plainly the query names it, how well it tells rows apart, and its worth unasked.
    pub named: f32,
    pub as_label: f32,
    pub worth: f32,
}

impl<'a> Profile<'a> {
    pub fn of(column: &'a Column, rows: u32, ask: &Ask) -> Self {
        let cells = || column.cells.iter().map(|(_, cell)| cell);
        let mut counts = HashMap::<&Cell, u32>::default();
        for cell in cells() {
            *counts.entry(cell).or_default() += 1;
            if counts.len() > MAX_COUNTED {
                counts.clear();
                break;
            }
        }
        let sample: Vec<_> = cells()
            .step_by(column.cells.len() / SAMPLED_CELLS + 1)
            .filter(|cell| !cell.is_blank())
            .map(|cell| &*cell.text)
            .collect();
        let share = |holds: &dyn Fn(&str) -> bool| {
            sample.iter().filter(|text| holds(text)).count() as f32 / sample.len().max(1) as f32
        };
        let measure = [Measure::Time, Measure::Amount]
            .into_iter()
            .find(|measure| share(&|text| measure.read(text).is_some()) >= 0.8);

        let bytes: usize = cells().map(|cell| cell.text.len()).sum();
        let (filled, width) =
            (column.cells.len() as f32 / rows as f32, bytes as f32 / column.cells.len().max(1) as f32);
        let variety = if counts.is_empty() { filled } else { counts.len() as f32 / rows as f32 };
        let depth = column.name.matches(['.', '[']).count() as f32;
        let words = words(&column.name);
        let last_word = words.last().map_or("", String::as_str);
        let is_opaque = share(&|text| {
            text.contains("://")
                || (text.len() >= 20 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'='))
        }) > 0.5;
        let plainness = if is_opaque { 0.15 } else { 1.0 } / (1.0 + 0.4 * depth) / (1.0 + (width / 90.0).powi(2));
        let is_called_label =
            LABELS.iter().any(|label| last_word == *label || (!label.is_ascii() && last_word.ends_with(label)));
        let by_kind = match (is_called_label, measure) {
            (true, None) => 1.3,
            (true, Some(_)) => 1.0,
            (false, None) => 0.7,
            (false, Some(Measure::Time)) => 0.6,
            (false, Some(Measure::Amount)) => 0.05,
        };
        Self {
            bytes,
            measure,
            constant: counts.iter().find(|(_, count)| **count == rows && rows > 1).map(|(cell, _)| *cell),
            is_identifier: matches!(last_word, "id" | "number" | "pid" | "port" | "zip" | "code" | "group" | "电话")
                && measure == Some(Measure::Amount),
            named: named(&words, ask) * if is_opaque { 0.7 } else { 1.0 } / (1.0 + 0.15 * depth),
            as_label: by_kind * variety.powf(0.3) * filled * plainness,
            worth: 0.5 * plainness * filled.sqrt() * (0.6 + 0.4 * variety) / (1.0 + width / 60.0),
            counts,
        }
    }

    /// Whether a few values sort the rows into kinds.
    pub fn is_category(&self) -> bool {
        let rows: u32 = self.counts.values().sum();
        (1..=MAX_CATEGORIES).contains(&self.counts.len())
            && self.counts.len() as u32 * 2 <= rows
            && self.bytes <= rows as usize * 40
    }
}

/// The words of a name such as `user.createdAt` or `MEMORY(bytes)`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some(' ').into_iter().chain(c.to_lowercase()));
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The share of a name's words that the query has or means. A name may be cut short, as `pop` is for population.
fn named(words: &[String], ask: &Ask) -> f32 {
    let asked = || ask.text.split(|c: char| !c.is_ascii_alphanumeric());
    let strength = |word: &String| {
        let is_said = if word.is_ascii() {
            ask.find(word) != 0
                || asked().any(|asked| {
                    asked.strip_suffix('s') == Some(word)
                        || (word.len() >= 3 && asked.len() > word.len() + 3 && asked.starts_with(word.as_str()))
                })
        } else {
            ask.text.contains(word.as_str()) || ask.find(word) != 0
        };
        let is_meant = || {
            ask.column_hints
                .iter()
                .any(|hint| if hint.is_ascii() { word.starts_with(hint) } else { word.contains(hint) })
        };
        if is_said {
            1.0
        } else if is_meant() {
            0.8
        } else {
            0.0
        }
    };
    let strengths: Vec<f32> = words.iter().filter(|word| !text::is_stop_word(word)).map(strength).collect();
    let best = strengths.iter().copied().fold(0.0, f32::max);
    0.4 * best + 0.6 * strengths.iter().sum::<f32>() / strengths.len().max(1) as f32
}
