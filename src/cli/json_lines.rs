//! Reads files with one JSON record on each line, so that an error names the line and the field.

use std::path::Path;

use anyhow::{Context, anyhow};
use jiff::Timestamp;
use serde_json::Value;

use super::stdio;

/// Hands the file's text to `parse`, and puts the file's name before any error.
pub fn read<T>(path: &Path, parse: impl Fn(&str) -> anyhow::Result<T>) -> anyhow::Result<T> {
    parse(&stdio::read_text(path)?).with_context(|| path.display().to_string())
}

pub fn records<T>(text: &str, record: impl Fn(Field) -> anyhow::Result<T>) -> anyhow::Result<Vec<T>> {
    let parse = |line| {
        let value: Value = serde_json::from_str(line).map_err(|error| {
            anyhow!("the JSON is broken at column {}; each line must hold one whole conversation", error.column())
        })?;
        record(Field { value: &value, path: String::new() })
    };
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| parse(line).with_context(|| format!("line {number}"))).collect()
}

/// A JSON value that knows where it stands, so that an error can say so. A missing one is null.
pub struct Field<'a> {
    value: &'a Value,
    pub path: String,
}

impl Field<'_> {
    pub fn get(&self, name: &str) -> Self {
        let path = if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) };
        Self { value: &self.value[name], path }
    }

    pub fn optional<T>(&self, read: impl Fn(&Self) -> anyhow::Result<T>) -> anyhow::Result<Option<T>> {
        (!self.value.is_null() && self.value != "").then(|| read(self)).transpose()
    }

    pub fn each<T>(&self, mut read: impl FnMut(Self) -> anyhow::Result<T>) -> anyhow::Result<Vec<T>> {
        let items = self.value.as_array().ok_or_else(|| self.must_be("a list"))?;
        items.iter().enumerate().map(|(at, value)| read(Self { value, path: format!("{}[{at}]", self.path) })).collect()
    }

    /// Many sets number their ids and categories.
    pub fn text(&self) -> anyhow::Result<String> {
        match self.value {
            Value::String(text) if !text.trim().is_empty() => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(self.must_be("text that is not empty")),
        }
    }

    pub fn time(&self) -> anyhow::Result<Timestamp> {
        let time = self.value.as_str().and_then(|text| text.parse().ok());
        time.ok_or_else(|| self.must_be("a time with its offset, such as 2024-05-08T13:56:00Z"))
    }

    fn must_be(&self, expected: &str) -> anyhow::Error {
        anyhow!("{} {} be {expected}", self.path, if self.value.is_null() { "is missing; it must" } else { "must" })
    }
}
