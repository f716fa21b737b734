//! Reads a JSON object as models write it: fenced, encoded twice, in Python's spelling, or with a brace missing.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

pub fn object(text: &str) -> Option<Map<String, Value>> {
    let decoded = serde_json::from_str::<String>(text);
    let text = decoded.as_deref().unwrap_or(text);
    let text = &text[text.find('{')?..];
    // Whatever follows the object is passed over.
    let first = |text: &str| serde_json::Deserializer::from_str(text).into_iter().next()?.ok();
    first(text).or_else(|| first(&(repaired(text) + "}")))
}

fn repaired(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|,\s*[}\]]|[\w.$-]+"#).expect("a valid pattern")
    });
    let repair = |token: &Captures| match &token[0] {
        "None" | "null" => "null".into(),
        closing if closing.starts_with(',') => closing[1..].into(),
        quoted if quoted.starts_with(['"', '\'']) => Value::from(unescaped(&quoted[1..quoted.len() - 1])).to_string(),
        bare => Value::from(bare).to_string(),
    };
    TOKEN.replace_all(text, repair).into_owned()
}

/// An escape that is not for a quote, a backslash or white space is taken to belong to a regular expression.
fn unescaped(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\\(["'\\/nt])"#).expect("a valid pattern"));
    ESCAPE.replace_all(text, |escape: &Captures| escape[1].replace('n', "\n").replace('t', "\t")).into_owned()
}
