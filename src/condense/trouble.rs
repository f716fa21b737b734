//! Whether a line reports that something went wrong, or sums up a run.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{
    self, Lexicon,
    cues::condense::{REPORTS, Report},
};

/// A line says what kind it is near its start.
const READ_BYTES: usize = 320;

#[derive(Clone, Copy, Debug, Default)]
pub struct Trouble {
    /// From 0 for none to about 1 for the cause of a failure.
    pub gravity: f32,
    pub is_tally: bool,
    /// It says that one thing went well, as hundreds of other lines may.
    pub is_well: bool,
}

impl Trouble {
    pub fn is_conclusion(self) -> bool {
        self.is_tally || self.gravity >= 0.8
    }
}

/// The line without the time that a runner has put before it.
pub fn unstamped(line: &str) -> &str {
    let (stamp, rest) = line.split_once(' ').unwrap_or((line, ""));
    if stamp.len() >= 19 && stamp.starts_with("20") && stamp.as_bytes()[10] == b'T' { rest } else { line }
}

pub fn of(line: &str) -> Trouble {
    static CUES: LazyLock<Lexicon<Report>> = LazyLock::new(|| Lexicon::new(REPORTS));
    // An exception's name before its message, a diagnostic's place, a server's error, and a failed assertion's detail.
    static FORMS: LazyLock<[(Regex, f32); 3]> = LazyLock::new(|| {
        let forms = [
            (r"[a-z](?:Error|Exception|Fault|Panic)(?::| \[|$)", 1.0),
            (
                r#"^\S+\.[a-z]{1,4}(?::\d+:\d+:|\(\d+(?:,\d+)?\):) |HTTP/[\d.]+"? 5\d\d\b|(?i:status)(?:Code|_code)?"?[=: ]+5\d\d\b|^E  +\S"#,
                0.8,
            ),
            (r#"HTTP/[\d.]+"? 4\d\d\b"#, 0.3),
        ];
        forms.map(|(form, gravity)| (super::pattern(form), gravity))
    });
    let line = unstamped(text::clip(line, READ_BYTES));
    let mut trouble = Trouble { is_well: line.trim_start().starts_with("ok "), ..Trouble::default() };
    let mut counts_failures = false;
    for (report, at) in CUES.find(line) {
        let (before, word, after) = (&line[..at.start], &line[at.clone()], &line[at.end..]);
        if is_inside_a_name(before, after) {
            continue;
        }
        let count = count_beside(before, after);
        // A level in capitals, or a word before a colon, is the line's own verdict.
        let is_verdict = !word.bytes().any(|byte| byte.is_ascii_lowercase())
            || after.starts_with([':', '[', ']'])
            || before.trim().is_empty();
        let gravity = match report {
            _ if count == Some("0") => 0.0,
            Report::AllWell | Report::Tally => 0.0,
            Report::Warning if is_verdict => 0.6,
            Report::Warning => 0.35,
            Report::Failure if is_verdict => 0.95,
            Report::Failure => 0.7,
            Report::Cause => 1.1,
        };
        trouble.is_well |= report == Report::AllWell;
        trouble.is_tally |= report == Report::Tally && count.is_some();
        counts_failures |= report == Report::Failure && count.is_some_and(|count| count != "0");
        trouble.gravity = trouble.gravity.max(gravity);
    }
    trouble.is_well &= !counts_failures;
    let by_form = FORMS.iter().find(|(form, gravity)| *gravity > trouble.gravity && form.is_match(line));
    trouble.gravity = if trouble.is_well { 0.0 } else { by_form.map_or(trouble.gravity, |(_, gravity)| *gravity) };
    trouble
}

/// Whether the word between these is part of a name, a path or a flag, such as `error_test.py` or `--timeout`.
fn is_inside_a_name(before: &str, after: &str) -> bool {
    before.ends_with(['_', '/', '.', '-'])
        || before.ends_with("::")
        || after.starts_with("::")
        || after.starts_with(['_', '/', '('])
        || after.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

/// The 3 of "3 failed" or of "failures: 3".
fn count_beside<'a>(before: &'a str, after: &'a str) -> Option<&'a str> {
    let before = before.trim_end().rsplit([' ', ',', '(']).next();
    let after = after.trim_start_matches([' ', ':', '=']).split([' ', ',']).next();
    before.into_iter().chain(after).find(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit()))
}
