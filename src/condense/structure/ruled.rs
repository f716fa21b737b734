//! Reads tables drawn with bars and a rule under the header: Markdown, ASCII and box tables.

use std::borrow::Cow;

use super::MAX_COLUMNS;
use super::grid::{self, Attempt};

const BARS: [char; 4] = ['|', '│', '┃', '║'];

pub fn read(text: &str) -> Option<Attempt<'_>> {
    let mut lines = text.split_inclusive('\n');
    let (mut header, mut bytes) = (lines.next()?, 0);
    if grid::is_rule(header) {
        (bytes, header) = (header.len(), lines.next()?);
    }
    let rule = lines.next().filter(|line| grid::is_rule(line) && header.contains(BARS))?;
    bytes += header.len() + rule.len();
    let is_framed = header.trim_start().starts_with(BARS);
    let names = cells(header, is_framed, MAX_COLUMNS);
    let width = names.len();
    let mut table = grid::table(names.into_iter().map(Cow::into_owned));
    for line in lines {
        // A row of dashes for missing values is padded; a rule has longer strokes.
        let is_rule = grid::is_rule(line) && ["--", "==", "─", "━", "═"].iter().any(|stroke| line.contains(stroke));
        if !is_rule {
            if !line.contains(BARS) || is_framed && !line.trim_start().starts_with(BARS) {
                break;
            }
            grid::push(&mut table, cells(line, is_framed, width).into_iter().map(grid::cell));
        }
        bytes += line.len();
    }
    Some(Attempt { table: Some(table), bytes })
}

/// At most `width` cells: the last takes any bars that are left.
fn cells(line: &str, is_framed: bool, width: usize) -> Vec<Cow<'_, str>> {
    let mut line = line.trim();
    // A box's cells may hold plain bars.
    let bars = if line.contains(&BARS[1..]) { &BARS[1..] } else { &BARS[..1] };
    if is_framed {
        line = line.strip_prefix(bars).unwrap_or(line);
        line = line.strip_suffix(bars).unwrap_or(line);
    }
    let mut previous = ' ';
    let is_bar = |c: char| std::mem::replace(&mut previous, c) != '\\' && bars.contains(&c);
    let cells = line.splitn(width, is_bar).map(str::trim);
    cells.map(|cell| if cell.contains("\\|") { cell.replace("\\|", "|").into() } else { cell.into() }).collect()
}
