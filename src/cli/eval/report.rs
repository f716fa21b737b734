//! Sums up how the questions of one labelled set fared, and lays out the tables of every measure.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use crate::cli::show::count;
use crate::cli::stdio;

/// One question at one budget.
pub struct Outcome<'a> {
    pub category: &'a str,
    pub budget: u32,
    /// The share of its evidence that the prompt held whole.
    pub recall: f64,
    pub tokens: u32,
    pub latency: Duration,
}

type ByBudget = BTreeMap<u32, f64>;

/// Its fields are those of `--json`.
#[derive(Serialize)]
pub struct Report<'a> {
    file: String,
    /// Null when recall went by words alone.
    embedder: Option<String>,
    questions: usize,
    recall: ByBudget,
    categories: BTreeMap<&'a str, Category>,
    mean_tokens: ByBudget,
    p50_ms: ByBudget,
    p99_ms: ByBudget,
}

#[derive(Serialize)]
struct Category {
    questions: usize,
    recall: ByBudget,
}

impl<'a> Report<'a> {
    /// Every question has one outcome at each of `budgets`.
    pub fn new(file: &Path, embedder: Option<String>, budgets: &[u32], outcomes: &[Outcome<'a>]) -> Self {
        let all: Vec<_> = outcomes.iter().collect();
        let recall = |some: &[&Outcome]| by_budget(some, |outcome| outcome.recall, mean);
        let latency = |percent| by_budget(&all, |one| one.latency.as_secs_f64() * 1e3, |ms| percentile(ms, percent));
        let categories = outcomes.iter().into_group_map_by(|outcome| outcome.category).into_iter();
        Self {
            file: file.display().to_string(),
            embedder,
            questions: all.len() / budgets.len(),
            recall: recall(&all),
            categories: categories
                .map(|(name, some)| (name, Category { questions: some.len() / budgets.len(), recall: recall(&some) }))
                .collect(),
            mean_tokens: by_budget(&all, |outcome| outcome.tokens.into(), mean),
            p50_ms: latency(50),
            p99_ms: latency(99),
        }
    }
}

impl Table for Report<'_> {
    /// A column for each budget.
    fn table(&self) -> String {
        let row = |figures: &ByBudget, decimals, label: &str| row(figures.values(), decimals, label);
        let categories = self.categories.iter().map(|(name, category)| {
            row(&category.recall, 3, &format!("  {name} ({})", count(category.questions, "question")))
        });
        [
            title(&format!("{}: {}", self.file, count(self.questions, "question")), self.embedder.as_deref()),
            row(&self.recall.keys().map(|&budget| (budget, budget.into())).collect(), 0, "budget"),
            row(&self.recall, 3, "recall"),
            categories.collect(),
            row(&self.mean_tokens, 0, "prompt tokens, mean"),
            row(&self.p50_ms, 2, "latency in ms, p50"),
            row(&self.p99_ms, 2, "latency in ms, p99"),
        ]
        .concat()
    }
}

/// Figures that can be printed for a person, or as JSON.
pub trait Table: Serialize {
    fn table(&self) -> String;

    fn print(&self, as_json: bool) -> anyhow::Result<()> {
        stdio::print(&(if as_json { serde_json::to_string(self)? } else { self.table() } + "\n"))
    }
}

pub fn title(subject: &str, embedder: Option<&str>) -> String {
    format!("{subject}, {}\n", embedder.unwrap_or("words alone"))
}

/// The label comes last, where its width cannot push a column aside.
pub fn row(figures: impl IntoIterator<Item = impl Display>, decimals: usize, label: &str) -> String {
    format!("{}  {label}\n", figures.into_iter().map(|figure| format!("{figure:>10.decimals$}")).join(""))
}

/// The row that names the columns.
pub fn heads<'a>(names: impl IntoIterator<Item = &'a str>, label: &str) -> String {
    // Of a text, a precision is the most characters to show.
    row(names, 10, label)
}

/// The mean to three decimals; not a number if there are no figures.
pub fn average(figures: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    rounded(mean(&figures.into_iter().map(Into::into).collect_vec()))
}

pub fn rounded(figure: f64) -> f64 {
    (figure * 1e3).round() / 1e3
}

/// `sum_up` gets at least one figure, in rising order. Its result is kept to three decimals.
fn by_budget(outcomes: &[&Outcome], figure: impl Fn(&Outcome) -> f64, sum_up: impl Fn(&[f64]) -> f64) -> ByBudget {
    let groups = outcomes.iter().map(|outcome| (outcome.budget, figure(outcome))).into_group_map();
    let summed = groups.into_iter().map(|(budget, mut figures)| {
        figures.sort_by(f64::total_cmp);
        (budget, rounded(sum_up(&figures)))
    });
    summed.collect()
}

fn mean(figures: &[f64]) -> f64 {
    figures.iter().sum::<f64>() / figures.len() as f64
}

/// By nearest rank.
pub fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_question_weighs_the_same_whatever_its_category() {
        let outcomes = [("dates", 1.0, 4), ("dates", 0.5, 1), ("names", 0.0, 2)].map(|(category, recall, ms)| {
            Outcome { category, budget: 500, recall, tokens: 300, latency: Duration::from_millis(ms) }
        });
        let report = Report::new(Path::new("set"), None, &[500], &outcomes);
        assert_eq!((report.recall[&500], report.categories["dates"].recall[&500]), (0.5, 0.75));
        assert_eq!((report.p50_ms[&500], report.p99_ms[&500]), (2.0, 4.0));
    }
}
