//! Source code. Unasked, its outline matters: the public declarations first. A line belongs under its declaration.

use std::sync::LazyLock;

use regex::Regex;

use super::{Sample, Shape, indentation, pattern};
use crate::{
    condense::{
        ask::Ask,
        outline::{Nesting, Outline},
        trouble,
    },
    text::cues::condense::{DECLARES, MODIFIERS},
};

pub const SHAPE: Shape = Shape { fits, read };

/// The line without the number that a file viewer may have put before it.
fn unnumbered(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = rest.len() < line.trim_start().len();
    rest.strip_prefix(['\t', ':', '→', '|']).filter(|_| is_numbered).unwrap_or(line)
}

/// By a keyword, or by the form of a function with its type in front.
pub fn is_declaration(line: &str) -> bool {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let by_keyword =
            format!(r"(?:(?:{MODIFIERS})(?:\([a-z]+\))? )*(?:{DECLARES})[*!]?[ <][\w(<'$][^=]*?(?:[({{:<;=]|$)");
        let typed = r"(?:[\w:<>\[\],.?*&]+ +){1,6}[*&]*[\w:~]+ ?\([^;]*(?:[{,]|\))$";
        let assigned =
            r"(?:export )?(?:(?:const|let|var) )?[\w.$]+ ?= ?(?:async )?(?:function\b|(?:\([^()]*\)|\w+) =>)";
        let method = r"(?:(?:async|static|get|set) )*#?\w+ ?\([^()]*\)(?:: [^=;]+)? \{$";
        pattern(&format!(r"^[ \t]*(?:{by_keyword}|{typed}|{assigned}|{method})"))
    });
    const STATEMENTS: [&str; 16] = [
        "if", "else", "for", "while", "switch", "return", "catch", "raise", "throw", "await", "yield", "assert",
        "elif", "with", "new", "match",
    ];
    let first = line.trim_start().split([' ', '(']).next().unwrap_or_default();
    line.len() < 400
        && !STATEMENTS.contains(&first)
        && !first.starts_with(['*', '/', '#'])
        && DECLARATION.is_match(line)
}

fn fits(sample: &Sample) -> bool {
    let is_statement = |line: &str| {
        let line = unnumbered(line).trim();
        let opens = [
            "import ", "from ", "use ", "#include", "return", "//", "/*", "* ", "@", "#[", "\"\"\"", "end", "fi",
            "self.",
        ];
        line.ends_with([';', '{', '}', '(', ','])
            || (line.ends_with([':', ')', ']']) && line.contains(['(', '[', '=']))
            || line.contains(" = ")
            || opens.iter().any(|it| line.starts_with(it))
    };
    // Test runners quote source at length, and then say how the run went.
    let sums_up = |line: &&str| trouble::of(line).is_conclusion() && !is_statement(line) && indentation(line) == 0;
    let is_a_run = sample.0.iter().rev().take(5).any(sums_up)
        || sample.share(|line| line.starts_with("E  ") || line.trim_start().starts_with("at ")) > 0.02;
    let is_a_script = sample.0.first().is_some_and(|line| unnumbered(line).starts_with("#!/"));
    is_a_script
        || sample.share(is_statement) >= 0.4
            && sample.share(|line| is_declaration(unnumbered(line))) >= 0.01
            && !is_a_run
}

fn read(outline: &mut Outline, _: &Ask) {
    let mut open = Nesting::default();
    for at in 0..outline.units.len() {
        let line = unnumbered(outline.line(at));
        let (depth, code) = (indentation(line), line.trim_start());
        // What closes a signature or opens its body stands at the declaration's own depth.
        if !code.is_empty() && !code.starts_with([')', '{', '}', '#']) {
            open.close(depth);
        }
        let parent = open.innermost();
        let worth = if is_declaration(line) {
            let is_private = (code.contains(" _") && !code.contains(" __init"))
                || ["private", "static", "fn ", "const ", "let ", "var "].iter().any(|it| code.starts_with(it));
            open.push(depth, at);
            (if is_private { 0.45 } else { 0.9 }) / (open.levels() as f32).powf(0.8)
        } else if parent.is_none() && depth == 0 && code.contains(" = ") {
            0.15
        } else {
            0.1 / (1.0 + at as f32 / 3.0)
        };
        (outline.units[at].parent, outline.units[at].worth) = (parent, worth);
    }
    // A comment above a declaration is about it, and a match there must bring it along.
    (outline.spill, outline.is_numbered) = (0.75, unnumbered(outline.line(0)) == outline.line(0));
    outline.description = format!("{} lines of source", outline.text.lines().count());
}
