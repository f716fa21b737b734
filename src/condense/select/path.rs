//! Selects values of a structured document by a JSON path: `$.items[2:5].name`, `items[*]["a key"]`, `..id`.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{SELECTION_BYTES, bounded, listed};
use crate::condense::structure::tree::{self, Node};

enum Step<'p> {
    /// On a list, a key that is a number counts from 0, or back from -1.
    Key(&'p str),
    Slice(Option<i64>, Option<i64>),
    Children,
    /// The value itself and everything within it.
    Descendants,
}

/// Each value as JSON, on a line of its own.
pub fn select(text: &str, path: &str) -> Result<String, String> {
    let steps = steps(bounded(path)?)?;
    let root = tree::parse(text).ok_or("needs JSON, YAML or XML, which the original is not; use a pattern or lines")?;
    let mut found = vec![&root];
    for (at, step) in steps.iter().enumerate() {
        let next = found.iter().flat_map(|node| follow(node, step)).collect_vec();
        if next.is_empty() && matches!(step, Step::Key(_)) && !found.is_empty() {
            return Err(format!("finds nothing at step {}, where {}", at + 1, choices(&found)));
        }
        found = next;
    }
    let mut out = String::new();
    for node in found {
        out.extend([&node.to_json(), "\n"]);
        if out.len() > SELECTION_BYTES {
            return Err("selects too much; make it narrower".into());
        }
    }
    Ok(if out.is_empty() { "[no values match]\n".into() } else { out })
}

fn steps(path: &str) -> Result<Vec<Step<'_>>, String> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        let bracketed = r#"(?<all>\*?)|(?<from>-?[0-9]{1,18})?\s*(?<slice>:)\s*(?<to>-?[0-9]{1,18})?|(?<index>-?[0-9]+)|"(?<double>[^"]*)"|'(?<single>[^']*)'"#;
        Regex::new(&format!(r"^(?:(?<within>\.\.)|\.?\[\s*(?:{bracketed})\s*\]|\.?(?<key>[^.\[\]]+))"))
            .expect("a valid pattern")
    });
    let path = path.trim();
    let mut rest =
        path.strip_prefix('$').filter(|rest| rest.is_empty() || rest.starts_with(['.', '['])).unwrap_or(path);
    let mut steps = Vec::new();
    while !matches!(rest, "" | ".") {
        let step =
            STEP.captures(rest).ok_or("takes keys, [0], [*], [2:5] and ..key; to test values, use a row filter")?;
        let part = |name| step.name(name).map(|part| part.as_str());
        let bound = |name| part(name)?.parse().ok();
        steps.push(match ["key", "index", "double", "single"].into_iter().find_map(part) {
            _ if part("key") == Some("*") => Step::Children,
            Some(key) => Step::Key(key),
            None if part("slice").is_some() => Step::Slice(bound("from"), bound("to")),
            None if part("within").is_some() => Step::Descendants,
            None => Step::Children,
        });
        rest = &rest[step[0].len()..];
    }
    // Each one more would multiply the matches by the depth of the document.
    if steps.iter().filter(|step| matches!(step, Step::Descendants)).count() > 1 {
        return Err("may hold .. only once".into());
    }
    Ok(steps)
}

fn follow<'n, 'a>(node: &'n Node<'a>, step: &Step) -> Vec<&'n Node<'a>> {
    match (step, node) {
        (Step::Descendants, _) => {
            let within = follow(node, &Step::Children).into_iter().flat_map(|child| follow(child, step));
            [node].into_iter().chain(within).collect()
        }
        (Step::Children, Node::List(items)) => items.iter().collect(),
        (Step::Children, Node::Map(fields)) => fields.iter().map(|(_, value)| value).collect(),
        (Step::Key(key), Node::Map(fields)) => {
            fields.iter().filter(|(name, _)| name == key).map(|(_, value)| value).collect()
        }
        (Step::Key(key), Node::List(items)) => {
            key.parse().ok().and_then(|index| items.get(position(index, items.len())?)).into_iter().collect()
        }
        (Step::Slice(from, to), Node::List(items)) => {
            let end = |given: &Option<i64>, open| given.map_or(open, |index| position(index, items.len()).unwrap_or(0));
            items.iter().take(end(to, items.len())).skip(end(from, 0)).collect()
        }
        _ => Vec::new(),
    }
}

fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

fn choices(nodes: &[&Node]) -> String {
    let maps = nodes.iter().filter_map(|node| if let Node::Map(fields) = node { Some(fields) } else { None });
    let keys = listed(maps.flatten().map(|(key, _)| key));
    match nodes.first() {
        _ if !keys.is_empty() => format!("the keys are: {keys}"),
        Some(Node::List(items)) => format!("there is a list of {} items; use [0] or [*]", items.len()),
        _ => "there is nothing deeper".into(),
    }
}
