//! JavaScript writes a string that was cut inside an emoji with the escape of half a character, which no Rust string
//! can hold.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

use crate::text::pattern;

/// As long as the escape that it replaces, so that an error's column still holds.
const REPLACEMENT: &str = r"\ufffd";

/// The same JSON, with U+FFFD for each such half.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    // An escaped backslash and a whole pair are matched only to be passed over.
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[dD][89a-fA-F][[:xdigit:]]{2}")
    });
    let mut mended = Cow::Borrowed(json);
    for half in ESCAPE.find_iter(json).filter(|escape| escape.len() == REPLACEMENT.len()) {
        mended.to_mut().replace_range(half.range(), REPLACEMENT);
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_half_that_stands_alone_is_replaced() {
        for (json, text) in [
            (r#""cut \ud83d""#, "cut \u{fffd}"),
            (r#""\uDE00\uD83D\uD83D\uDE00""#, "\u{fffd}\u{fffd}😀"),
            (r#""\\ud83d \\\ud83d \ud7a3""#, "\\ud83d \\\u{fffd} 힣"),
        ] {
            assert_eq!(serde_json::from_str::<String>(&without_lone_surrogates(json)).unwrap(), text);
        }
    }
}
