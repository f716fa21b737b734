//! What a model meant by its arguments. An error here is a sentence for the model to read.

use std::{str::FromStr, sync::LazyLock};

use itertools::Itertools;
use regex::Regex;
use serde_json::{Map, Value};

use super::lenient;
use crate::{
    condense::select::Selector,
    text::{Handle, pattern},
};

const MAX_BYTES: usize = 64 << 10;
/// Keys under which some models nest the arguments.
const WRAPPERS: [&str; 4] = ["arguments", "parameters", "input", "args"];
/// Each argument with the other names that models give it, in lower case and with no joints.
const ALIASES: [(&str, &[&str]); 12] = [
    ("handle", &["id", "ref"]),
    ("lines", &["line", "linerange", "range"]),
    ("first", &["start", "startline", "from"]),
    ("last", &["end", "endline", "to"]),
    ("pattern", &["regex", "grep"]),
    ("context", &["contextlines"]),
    ("json_path", &["jsonpath", "path"]),
    ("filter", &["where", "rowfilter"]),
    ("columns", &["column", "fields"]),
    ("query", &["q", "search", "question", "text"]),
    ("limit", &["k", "topk", "maxresults"]),
    ("page_token", &["pagetoken", "nextpagetoken", "cursor"]),
];

pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Text that is no object is taken for the `required` argument. Unknown and empty arguments are passed over.
    pub fn read(text: &str, required: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("the arguments are over the limit of {MAX_BYTES} bytes"));
        }
        if !text.contains('{') {
            return Ok(Self::known([(required.into(), text.trim().trim_matches('"').into())]));
        }
        let object = lenient::object(text).ok_or("the arguments are not a JSON object")?;
        let inner = WRAPPERS.iter().find_map(|key| lenient::object(&object.get(*key)?.to_string()));
        Ok(Self::known(inner.unwrap_or(object)))
    }

    fn known(given: impl IntoIterator<Item = (String, Value)>) -> Self {
        let known = |(key, value): (String, Value)| {
            let key = key.replace(['_', '-', ' '], "").to_ascii_lowercase();
            let (name, _) = ALIASES.iter().find(|(name, others)| *name == key || others.contains(&&*key))?;
            let is_empty = value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
            (!is_empty).then(|| ((*name).to_owned(), value))
        };
        Self(given.into_iter().filter_map(known).collect())
    }

    fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(as_text)
    }

    pub fn required(&self, name: &str) -> Result<String, String> {
        self.text(name).filter(|text| !text.trim().is_empty()).ok_or_else(|| format!("{name} is required"))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, String> {
        let parse = |text: String| {
            text.trim().trim_end_matches(".0").parse().map_err(|_| format!("{name} must be a whole number"))
        };
        self.text(name).map(parse).transpose()
    }

    /// It may come with the rest of its marker.
    pub fn handle(&self) -> Result<Handle, String> {
        static HANDLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9a-fA-F]{16}(-[0-9]+)?"));
        let given = self.required("handle")?;
        let handle = HANDLE.find_iter(&given).last().and_then(|handle| handle.as_str().parse().ok());
        handle.ok_or_else(|| "handle must be the 16 characters that follow \"handle\" in a marker".into())
    }

    pub fn selector(&self) -> Result<Selector, String> {
        let context = self.number("context")?.unwrap_or(0);
        let columns = self.0.get("columns").map(|columns| match columns {
            Value::Array(names) => names.iter().map(as_text).collect_vec(),
            names => {
                as_text(names).split(',').map(|name| name.trim_matches([' ', '[', ']', '"', '\'']).into()).collect()
            }
        });
        let filter = self.text("filter");
        let rows = (filter.is_some() || columns.is_some())
            .then(|| Selector::Rows { filter: filter.unwrap_or_default(), columns: columns.unwrap_or_default() });
        let pattern = self.text("pattern").map(|regex| Selector::Pattern { regex, context });
        let exact = [self.lines()?, pattern, self.text("json_path").map(Selector::Path), rows].into_iter().flatten();
        let exact = exact.at_most_one().map_err(|_| "give only one of lines, pattern, json_path and filter")?;
        // Beside an exact selector, a query only says why it is wanted.
        Ok(exact.or_else(|| self.text("query").map(Selector::Query)).unwrap_or(Selector::Everything))
    }

    fn lines(&self) -> Result<Option<Selector>, String> {
        static RANGE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[^0-9-]*(-?[0-9]+)(?:[^0-9][^0-9-]*(-?[0-9]+))?([^0-9]*)$"));
        let Some(range) = self.text("lines") else {
            let (first, last) = (self.number("first")?, self.number("last")?);
            return Ok(first.or(last).map(|_| Selector::Lines { first: first.unwrap_or(0), last: last.unwrap_or(0) }));
        };
        let read = || {
            let range = RANGE.captures(&range)?;
            let first: i32 = range[1].parse().ok()?;
            let is_open = first < 0 || range[3].contains(['-', ':', '.']);
            let last = range.get(2).map_or(Some(if is_open { 0 } else { first }), |last| last.as_str().parse().ok())?;
            Some(Selector::Lines { first, last })
        };
        read().map(Some).ok_or_else(|| "lines must be one range, such as 120-180".into())
    }
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
