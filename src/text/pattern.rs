//! Compiles the regular expressions that are written in the source.

/// Its words and digits are ASCII, which makes it many times quicker to compile and to run.
pub fn pattern(pattern: &str) -> regex::Regex {
    let ascii = pattern
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\d", "[0-9]")
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\S", "[^ \t]");
    regex::Regex::new(&ascii).expect("a valid pattern")
}
