//! Reads tables whose columns are lined up with spaces.

use std::ops::Range;

use super::grid::{self, Attempt};
use super::gutters::{self, Ruler};
use super::{MAX_COLUMNS, first_line};
use crate::condense::table::Table;

const MAX_HEADER_BYTES: usize = 2000;
/// With this many numbers in the same places, rows are alike even where a wide value shifts them.
const TELLING_NUMBERS: usize = 3;
/// Without a header, fewer columns than this are too easily a log's.
const MIN_HEADLESS_COLUMNS: usize = 7;

pub fn read(text: &str) -> Option<Attempt<'_>> {
    let line = first_line(text).trim_end();
    if line.len() > MAX_HEADER_BYTES {
        None
    } else if is_header(line) || is_underlined(text) {
        // Some programs pad by characters, and others by the width on screen.
        let by_width = headed(text, Ruler::Screen);
        let is_unsure = by_width.table.is_none() && !text[..text.floor_char_boundary(MAX_HEADER_BYTES)].is_ascii();
        Some(if is_unsure { headed(text, Ruler::Characters) } else { by_width })
    } else {
        headless(text)
    }
}

fn is_header(line: &str) -> bool {
    let is_name = |word: &str| {
        (grid::is_label(word) || grid::is_label(word.trim_matches(['(', ')'])))
            && !word.starts_with(['-', '[', '<', '/', '.', '\''])
            || matches!(word, "/" | "%" | "#")
    };
    line.split_ascii_whitespace().all(is_name)
        && line.trim_start().contains("  ")
        && !line.contains('\t')
        && line.split_ascii_whitespace().count() <= MAX_COLUMNS
}

/// A rule below vouches for a header whose first name is only a sign.
fn is_underlined(text: &str) -> bool {
    let line = first_line(text);
    grid::is_rule(first_line(&text[line.len()..]))
        && line.split_once(' ').is_some_and(|(_, names)| is_header(names.trim_end()))
}

fn headed(text: &str, ruler: Ruler) -> Attempt<'_> {
    let header = first_line(text);
    let mut lines = text[header.len()..].split_inclusive('\n').peekable();
    let rule = lines.next_if(|line| grid::is_rule(line));
    let words: Vec<_> = ruler.words(header).map(|word| word.place).collect();
    let gaps: Vec<_> = words.windows(2).map(|pair| pair[0].end..pair[1].start).filter(|gap| gap.len() > 1).collect();
    let numbers = lines.peek().map_or(0, |line| number_places(line, words.len()));
    let by_numbers = |line: &str| {
        numbers.count_ones() as usize >= TELLING_NUMBERS && number_places(line, words.len()) & numbers == numbers
    };
    let rows: Vec<_> = lines.take_while(|line| keeps_gaps(line, &gaps, ruler) || by_numbers(line)).collect();
    let bytes = header.len() + rule.map_or(0, str::len) + rows.iter().map(|row| row.len()).sum::<usize>();
    if rows.len() < grid::MIN_ROWS as usize {
        return Attempt { table: None, bytes };
    }
    let starts = gutters::under_header(header, &rows, ruler);
    let table = if starts.len() < words.len() && rows.iter().all(|row| by_numbers(row)) {
        by_words(header, &rows)
    } else {
        by_places(Some(header), &rows, &starts, ruler)
    };
    let width = table.columns.len();
    let capitals = table.columns.iter().filter(|column| !column.name.starts_with(char::is_lowercase)).count();
    let is_shouted = !header.contains(char::is_lowercase);
    let looks_named =
        rule.is_some() || is_shouted || width >= 3 && (capitals * 2 > width || grid::numeric_columns(&table) > 0);
    let is_table = width >= 2 && width * 4 > gaps.len() * 3 && looks_named && !grid::header_is_data(&table);
    Attempt { table: is_table.then_some(table), bytes }
}

/// Whether a line has a space within each of the header's gaps, and reaches past half of them.
fn keeps_gaps(line: &str, gaps: &[Range<usize>], ruler: Ruler) -> bool {
    let reach = gaps.get(gaps.len().saturating_sub(1) / 2).map_or(0, |gap| gap.end);
    let (mut gaps, mut end) = (gaps.iter().peekable(), 0);
    for word in ruler.words(line) {
        while gaps.next_if(|gap| gap.start < word.place.start).is_some() {}
        if gaps.peek().is_some_and(|gap| gap.end <= word.place.end) {
            return false;
        }
        end = word.place.end;
    }
    end > reach && !line.starts_with("$ ")
}

/// A bit for each of the first words that is a number; none if the line has fewer than `width` words.
fn number_places(line: &str, width: usize) -> u64 {
    let words = line.split_ascii_whitespace().take(width).enumerate();
    let (count, bits) = words.fold((0, 0), |(_, bits), (at, word)| {
        (at + 1, bits | u64::from(at + 1 < width && grid::is_number(word)) << at.min(63))
    });
    if count == width { bits } else { 0 }
}

/// One word to a column, and the rest of the line to the last.
fn by_words<'a>(header: &str, rows: &[&'a str]) -> Table<'a> {
    let mut table = grid::table(header.split_ascii_whitespace().map(str::to_owned));
    let width = table.columns.len();
    for row in rows {
        let mut rest = row.trim();
        let cells = (1..=width).map(|column| {
            let (word, after) = rest.split_once(' ').filter(|_| column < width).unwrap_or((rest, ""));
            rest = after.trim_start();
            grid::cell(word)
        });
        grid::push(&mut table, cells);
    }
    table
}

fn by_places<'a>(header: Option<&str>, rows: &[&'a str], starts: &[usize], ruler: Ruler) -> Table<'a> {
    let mut table = grid::table(header.into_iter().flat_map(|line| ruler.cut(line, starts)).map(str::to_owned));
    rows.iter().for_each(|row| grid::push(&mut table, ruler.cut(row, starts).into_iter().map(grid::cell)));
    table
}

/// Rows that open with a code and a count, and line up over many columns, with more numbers among them.
fn headless(text: &str) -> Option<Attempt<'_>> {
    let is_row = |line: &&str| {
        let mut words = line.split_ascii_whitespace();
        words.next().is_some_and(|code| code.len() > 3 && !code.contains(|c: char| c.is_ascii_digit() || c == ':'))
            && words.next().is_some_and(|count| count.bytes().all(|byte| byte.is_ascii_digit()))
            && words.nth(MIN_HEADLESS_COLUMNS - 3).is_some()
    };
    let rows: Vec<_> = text.split_inclusive('\n').take_while(is_row).collect();
    rows.get(grid::MIN_ROWS as usize - 1)?;
    let starts = gutters::filled_in_every_row(&rows, Ruler::Screen);
    let table = by_places(None, &rows, &starts, Ruler::Screen);
    // Lines from one template line up by chance; only a table is padded.
    let is_padded = rows.iter().any(|row| row.trim().contains("  "));
    let is_table = starts.len() >= MIN_HEADLESS_COLUMNS
        && is_padded
        && grid::numeric_columns(&table) >= 2
        && !grid::has_log_levels(&table);
    Some(Attempt { table: is_table.then_some(table), bytes: rows.iter().map(|row| row.len()).sum() })
}
