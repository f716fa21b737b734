//! Reads plain text into blocks, going by the habits of those who write it.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::Block;
use crate::text::html::reflow;

const MAX_HEADING_CHARS: usize = 80;
/// The marks that underline headings, from the first level down.
const UNDERLINES: [char; 5] = ['=', '-', '~', '^', '*'];
/// How much further in than its lead-in a line stands when it is code.
const CODE_INDENT: usize = 2;

/// What opens a numbered heading. Each dot within its number is one level down.
static NUMBERING: LazyLock<Regex> = LazyLock::new(|| {
    let latin = r"(?:(?i:chapter|section|appendix|part) +(?:\d+|[A-Z]+)[.:]?|(?<number>\d{1,2}(?:\.\d{1,3})*)\.?)\s";
    let chinese = r"第\s*[\d一二三四五六七八九十百]+\s*(?:章|(?<minor>[节条]))|[一二三四五六七八九十]+、";
    Regex::new(&format!("^(?:{latin}|{chinese})")).expect("the pattern is valid")
});
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:[-*+•]\s|\d{1,3}(?:[.)]\s|、))").expect("the pattern is valid"));

pub fn read(content: &str) -> Vec<Block> {
    let lines = content.lines().map(str::trim_end).collect_vec();
    let mut blocks = Vec::new();
    let mut prose_indent = 0;
    for mut run in lines.split(|line| line.is_empty()) {
        while let Some((heading, rest)) = heading(run) {
            blocks.push(heading);
            run = rest;
        }
        let Some(first) = run.first().filter(|first| run.len() > 1 || underline_level(first).is_none()) else {
            continue;
        };
        let indent = first.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 8 } else { 1 }).sum();
        let is_led_in = matches!(blocks.last(), Some(Block::Paragraph(text)) if text.ends_with([':', '：']));
        let is_code = is_led_in && indent >= prose_indent + CODE_INDENT && !BULLET.is_match(first);
        if is_code || run.iter().all(|line| is_laid_out(line)) {
            blocks.push(Block::Code(run.join("\n")));
        } else {
            prose_indent = indent;
            push_prose(run, &mut blocks);
        }
    }
    blocks
}

/// The heading that opens a run of lines, and the lines after it.
fn heading<'a>(run: &'a [&'a str]) -> Option<(Block, &'a [&'a str])> {
    let (level, text, rest) = match run {
        [over, text, under, rest @ ..] if over == under && underline_level(over).is_some() => (1, text, rest),
        [text, under, rest @ ..] if underline_level(under).is_some() => (underline_level(under)?, text, rest),
        // With a line right below it, "1. Pack the" more likely opens a list.
        [text, rest @ ..] if rest.is_empty() || !BULLET.is_match(text) => {
            let is_wrapped = rest.first().is_some_and(|next| next.trim_start().starts_with(char::is_lowercase));
            (numbered_level(text.trim_start()).filter(|_| !is_wrapped)?, text, rest)
        }
        _ => return None,
    };
    Some((Block::Heading { level, text: reflow(text) }, rest))
}

fn underline_level(line: &str) -> Option<usize> {
    let line = line.trim_start();
    UNDERLINES.iter().position(|&mark| line.len() >= 3 && line.chars().all(|c| c == mark)).map(|at| at + 1)
}

/// Numbered headings rank below a title that is underlined.
fn numbered_level(line: &str) -> Option<usize> {
    let numbering = NUMBERING.captures(line)?;
    let words = line[numbering.get(0)?.end()..].trim_start();
    let is_sentence = words.starts_with(char::is_lowercase) || words.ends_with(['.', ',', ';', ':']);
    if is_sentence || words.contains(['。', '，', '；']) || line.chars().count() > MAX_HEADING_CHARS {
        return None;
    }
    let dots = numbering.name("number").map_or(0, |number| number.as_str().matches('.').count());
    Some(2 + dots + usize::from(numbering.name("minor").is_some()))
}

/// Whether a line is a command or a row of columns, so that its break means something.
fn is_laid_out(line: &str) -> bool {
    let line = line.trim_start();
    !BULLET.is_match(line) && (line.starts_with(['$', '|', '+']) || line.contains('\t') || line.contains("   "))
}

/// Adds a paragraph, a list, or the one and then the other.
fn push_prose(run: &[&str], blocks: &mut Vec<Block>) {
    for lines in run.chunk_by(|_, next| !BULLET.is_match(next)) {
        let text = reflow(&lines.join("\n"));
        match blocks.last_mut() {
            _ if !BULLET.is_match(&text) => blocks.push(Block::Paragraph(text)),
            Some(Block::List(items)) => items.push(text),
            _ => blocks.push(Block::List(vec![text])),
        }
    }
}
