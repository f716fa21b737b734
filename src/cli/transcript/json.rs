//! JSON values that know where in their file they stand, so that every error names a line and a field.
//!
//! Values stay as text until they are asked for. What is only carried along is never parsed, so `1.10` and ids above
//! 2^53 stay exact.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::text::pattern;

/// One value of a file.
#[derive(Clone)]
pub struct Json<'a> {
    file: &'a str,
    /// A slice of `file`.
    text: &'a str,
    /// The way to it from the top, such as `messages[2].role`.
    path: String,
}

/// The fields of an object that have not been taken yet.
pub struct Object<'a> {
    pub whole: Json<'a>,
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> Json<'a> {
    /// The top-level values of a file: one for JSON, many for JSON Lines.
    pub fn values(file: &'a str) -> impl Iterator<Item = Result<Self>> {
        serde_json::Deserializer::from_str(file).into_iter::<&RawValue>().map(move |value| match value {
            Ok(value) => Ok(Self { file, text: value.get(), path: String::new() }),
            Err(error) => Err(anyhow!("not JSON or JSON Lines: {error}")),
        })
    }

    pub fn is_array(&self) -> bool {
        self.text.starts_with('[')
    }

    pub fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_string(&self) -> bool {
        self.text.starts_with('"')
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let items: Vec<&RawValue> = self.parse("an array")?;
        Ok(items.into_iter().enumerate().map(|(i, item)| self.child(item, format!("{}[{i}]", self.path))).collect())
    }

    pub fn object(&self) -> Result<Object<'a>> {
        Ok(Object { whole: self.clone(), fields: self.parse("an object")? })
    }

    /// What a string holds, or any other value as compact JSON.
    pub fn text(&self) -> Result<String> {
        if self.is_string() { self.parse("valid Unicode") } else { Ok(self.compact()) }
    }

    /// A string or number that names something, and is at most `max_bytes` long.
    pub fn label(&self, max_bytes: usize) -> Result<String> {
        if self.is_array() || self.is_object() {
            return Err(self.expected("a string"));
        }
        let label = self.text()?;
        if label.len() > max_bytes {
            return Err(self.error(format!("is {} bytes long, but at most {max_bytes} are allowed", label.len())));
        }
        Ok(label)
    }

    pub fn compact(&self) -> String {
        compact(self.text)
    }

    pub fn expected(&self, what: &str) -> anyhow::Error {
        const SHOWN_CHARS: usize = 40;
        let found: String = self.text.lines().next().unwrap_or_default().chars().take(SHOWN_CHARS).collect();
        self.error(format!("expected {what}, found {found}{}", if found.len() < self.text.len() { "…" } else { "" }))
    }

    pub fn error(&self, problem: impl Display) -> anyhow::Error {
        let offset = self.text.as_ptr().addr() - self.file.as_ptr().addr();
        let line = self.file[..offset].matches('\n').count() + 1;
        match self.path.trim_start_matches('.') {
            "" => anyhow!("line {line}: {problem}"),
            path => anyhow!("line {line}, {path}: {problem}"),
        }
    }

    fn parse<T: Deserialize<'a>>(&self, what: &str) -> Result<T> {
        serde_json::from_str(self.text).map_err(|_| self.expected(what))
    }

    fn child(&self, value: &'a RawValue, path: String) -> Self {
        Self { file: self.file, text: value.get(), path }
    }
}

impl<'a> Object<'a> {
    /// Whether the field is there, even as null.
    pub fn has(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    /// Removes the first of these fields that is there and not null.
    pub fn take(&mut self, names: &[&str]) -> Option<Json<'a>> {
        let mut present = names.iter().filter_map(|&name| self.fields.remove_entry(name));
        let (name, value) = present.find(|(_, value)| value.get() != "null")?;
        Some(self.whole.child(value, format!("{}.{name}", self.whole.path)))
    }

    pub fn require(&mut self, name: &str) -> Result<Json<'a>> {
        self.take(&[name]).ok_or_else(|| self.whole.error(format!("the field {name:?} is missing")))
    }

    /// Removes a field as a [`Json::label`]. An absent one is empty.
    pub fn label(&mut self, names: &[&str], max_bytes: usize) -> Result<String> {
        self.take(names).map_or(Ok(String::new()), |value| value.label(max_bytes))
    }

    /// The fields that are left and hold something, as one JSON object.
    pub fn rest(self) -> Option<String> {
        let fields = self.fields.into_iter().map(|(name, value)| (name, compact(value.get())));
        let filled = fields.filter(|(_, value)| !matches!(value.as_str(), "null" | "[]" | "{}" | "\"\""));
        let body = filled.map(|(name, value)| format!("{}:{value}", serde_json::Value::String(name))).join(",");
        (!body.is_empty()).then(|| format!("{{{body}}}"))
    }
}

/// Drops the white space between tokens, which costs a model tokens and changes when a file is reformatted.
fn compact(json: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"|[^"\s]+"#));
    TOKEN.find_iter(json).map(|token| token.as_str()).collect()
}
