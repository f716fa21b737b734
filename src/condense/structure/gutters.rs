//! Finds where space-aligned columns begin, from the places that are blank in every line.

use std::ops::Range;

use super::MAX_COLUMNS;

/// No column begins further right than this.
const MAX_PLACE: usize = 4096;

/// How a program counted places when it padded its columns.
#[derive(Clone, Copy)]
pub enum Ruler {
    Screen,
    Characters,
}

pub struct Word {
    pub place: Range<usize>,
    bytes: Range<usize>,
}

impl Ruler {
    pub fn words(self, line: &str) -> impl Iterator<Item = Word> {
        let (mut place, mut byte) = (0, 0);
        let line = line.trim_end();
        std::iter::from_fn(move || {
            let blanks = line.as_bytes()[byte..].iter().position(|byte| *byte != b' ')?;
            let rest = &line[byte + blanks..];
            let word = &rest[..rest.bytes().position(|byte| byte == b' ').unwrap_or(rest.len())];
            let (left, start) = (place + blanks, byte + blanks);
            (place, byte) = (left + self.width(word), start + word.len());
            Some(Word { place: left..place, bytes: start..byte })
        })
    }

    /// A line's cells. Every word goes to the column in which it begins.
    pub fn cut<'a>(self, line: &'a str, starts: &[usize]) -> Vec<&'a str> {
        let mut words = self.words(line).peekable();
        let cell = |end: usize| {
            let within = std::iter::from_fn(|| words.next_if(|word| word.place.start < end));
            within.map(|word| word.bytes).reduce(|first, last| first.start..last.end).map_or("", |bytes| &line[bytes])
        };
        starts.iter().skip(1).copied().chain([usize::MAX]).map(cell).collect()
    }

    fn width(self, word: &str) -> usize {
        let on_screen = |c: char| match u32::from(c) {
            0x300..=0x36f | 0x200b..=0x200d | 0xfe00..=0xfe0f => 0,
            0x1100..=0x115f | 0x2e80..=0xa4cf | 0xac00..=0xd7a3 | 0xf900..=0xfaff | 0xfe30..=0xfe6f => 2,
            0xff00..=0xff60 | 0xffe0..=0xffe6 | 0x1f300..=0x1faff | 0x20000..=0x3fffd => 2,
            _ => 1,
        };
        match self {
            _ if word.is_ascii() => word.len(),
            Ruler::Screen => word.chars().map(on_screen).sum(),
            Ruler::Characters => word.chars().count(),
        }
    }
}

/// A band with no name continues the cell before it, and one with no values may continue the name before it.
pub fn under_header(header: &str, rows: &[&str], ruler: Ruler) -> Vec<usize> {
    let (named, filled) = (ink(&[header], ruler), ink(rows, ruler));
    let has = |ink: &[usize], band: &Range<usize>| ink[band.clone()].iter().any(|count| *count > 0);
    let begins_column = |band: &Range<usize>| {
        let follows_name = band.start >= 2 && named[band.start - 2] > 0;
        has(&named, band) && (has(&filled, band) || !follows_name)
    };
    let bands = bands(|at| named[at] + filled[at] > 0);
    // Row labels have no name above them.
    let starts = bands.iter().enumerate().filter(|(at, band)| *at == 0 || begins_column(band));
    starts.map(|(_, band)| band.start).take(MAX_COLUMNS).collect()
}

pub fn filled_in_every_row(rows: &[&str], ruler: Ruler) -> Vec<usize> {
    let filled = ink(rows, ruler);
    let bands = bands(|at| filled[at] > 0).into_iter();
    bands.filter(|band| filled[band.clone()].contains(&rows.len())).map(|band| band.start).take(MAX_COLUMNS).collect()
}

/// How many of the lines have something at each place.
fn ink(lines: &[&str], ruler: Ruler) -> Vec<usize> {
    let mut counts = vec![0; MAX_PLACE];
    for word in lines.iter().flat_map(|line| ruler.words(line)) {
        counts[word.place.start.min(MAX_PLACE)..word.place.end.min(MAX_PLACE)].iter_mut().for_each(|count| *count += 1);
    }
    counts
}

fn bands(is_inked: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut bands: Vec<Range<usize>> = Vec::new();
    for at in (0..MAX_PLACE).filter(|at| is_inked(*at)) {
        match bands.last_mut() {
            Some(band) if band.end == at => band.end += 1,
            _ => bands.push(at..at + 1),
        }
    }
    bands
}
