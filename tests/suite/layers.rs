//! The source keeps to the table of folders in `ARCHITECTURE.md`.

use std::{collections::HashMap, fs, path::Path};

use regex::Regex;
use walkdir::WalkDir;

const FIRST_PURE_FOLDER: &str = "formats";

/// The row of each folder, from the top.
fn rows() -> HashMap<&'static str, usize> {
    let folder = Regex::new(r"`(\w+)/`").unwrap();
    let cells = include_str!("../../ARCHITECTURE.md").lines().filter_map(|line| line.split('|').nth(1));
    let mut rows = HashMap::new();
    for (row, cell) in cells.enumerate() {
        rows.extend(folder.captures_iter(cell).map(|found| (found.get(1).unwrap().as_str(), row)));
    }
    rows
}

/// The modules that follow `crate::`, alone or in braces.
fn modules_used(source: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for path in source.split("crate::").skip(1) {
        let (mut depth, mut starts) = (0, vec![0]);
        for (at, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (character, depth) {
                (_, 0) => break,
                ('{' | ',', 1) => starts.push(at + 1),
                _ => {}
            }
        }
        let words = |start: usize| path[start..].trim_start().split(|c: char| !c.is_alphanumeric()).next();
        modules.extend(starts.into_iter().filter_map(words).filter(|word| !word.is_empty()));
    }
    modules
}

#[test]
fn dependencies_point_down_and_the_lower_folders_are_pure() {
    assert_eq!(modules_used("use crate::{a::{b, c}, d,}; crate::e::f(g, h)"), ["a", "d", "e"]);
    let (rows, src) = (rows(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let impure = Regex::new(r"\b(tokio\w*|tonic\w*|sled|pb)::|\b(Timestamp|Zoned|Instant|SystemTime)::now").unwrap();
    for entry in WalkDir::new(&src).min_depth(2) {
        let path = entry.unwrap().into_path();
        if path.extension() != Some("rs".as_ref()) || path.ends_with("tests.rs") {
            continue;
        }
        let folder = path.strip_prefix(&src).unwrap().iter().next().unwrap().to_str().unwrap();
        let own = *rows.get(folder).unwrap_or_else(|| panic!("ARCHITECTURE.md does not list {folder}/"));
        let source = fs::read_to_string(&path).unwrap();
        for module in modules_used(&source) {
            assert!(rows.get(module).is_none_or(|&row| row >= own), "{} uses {module}/", path.display());
        }
        if own >= rows[FIRST_PURE_FOLDER] {
            assert_eq!(impure.find(&source).map(|it| it.as_str()), None, "{}", path.display());
        }
    }
}
