//! Finds the ids, numbers, dates and paths in a text: what a later step must copy exactly, and cannot guess.

const MAX_VALUE_BYTES: usize = 120;

/// Slices of `text`, in order, repeats included.
pub fn values(text: &str) -> impl Iterator<Item = &str> {
    let mut escaped = false;
    // In JSON the letter after a backslash belongs to the escape, not to the next word.
    let separates = move |c: char| {
        let in_escape = std::mem::replace(&mut escaped, c == '\\') && matches!(c, 'n' | 't' | 'r');
        in_escape || !(c.is_ascii_alphanumeric() || "_#./@-".contains(c))
    };
    text.split(separates).map(|word| word.trim_end_matches(['.', '-', '#', '@'])).filter(|word| is_value(word))
}

fn is_value(word: &str) -> bool {
    let is_path = || word.split('/').filter(|part| !part.is_empty()).count() > 1;
    (2..=MAX_VALUE_BYTES).contains(&word.len())
        && (word.bytes().any(|byte| byte.is_ascii_digit()) || is_path() || word.contains('@'))
}
