//! Packs quotations into a section: chosen best first, shown in time order under headings and dates.

use std::fmt::Write;

use foldhash::HashSet;
use itertools::Itertools;
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::{
    Builder,
    epoch::{Piece, Source},
    heading::Heading,
    section::{Section, neutralise},
};
use crate::{
    recall::Span,
    session::Revision,
    text::{Encoding, Language, Tokens},
};

/// Room for the line that counts what did not fit.
pub const OMISSION_NOTICE: Tokens = Tokens(10);

#[derive(Debug)]
pub struct Quote<'a> {
    pub heading: Heading,
    pub time: Timestamp,
    /// Empty where the heading says whose words they are.
    pub speaker: &'a str,
    pub text: &'a str,
    pub source: Source,
    pub place: Place,
}

/// Where a quote stands among those of its source, which share a line.
#[derive(Clone, Debug)]
pub enum Place {
    /// `joint` parts it from the one before.
    Item { position: u32, joint: &'static str },
    /// Passages that touch run on. Every gap is marked.
    Passage { span: Span, is_last: bool },
}

impl Place {
    pub const ALONE: Self = Self::Item { position: 0, joint: " " };

    fn position(&self) -> u32 {
        match self {
            Self::Item { position, .. } => *position,
            Self::Passage { span, .. } => span.start,
        }
    }
}

/// What the quotes of one line have in common. Lines are shown in the order of these fields.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Line {
    heading: Heading,
    time: Timestamp,
    revision: Option<Revision>,
    opener: String,
}

struct Entry {
    line: Line,
    date: Date,
    place: Place,
    text: String,
    source: Source,
}

impl Entry {
    /// Writes the entry after `before` on its line, or else opens the line.
    fn write(&self, before: Option<&Place>, ends_line: bool, out: &mut String) {
        if before.is_none() {
            *out += &self.line.opener;
        }
        out.extend(match (&self.place, before) {
            (Place::Item { .. }, None) => ["", &self.text],
            (Place::Item { joint, .. }, Some(_)) => [joint, self.text.as_str()],
            (Place::Passage { span, .. }, Some(Place::Passage { span: last, .. })) if last.end == span.start => {
                ["", &self.text]
            }
            (Place::Passage { span, .. }, None) => [if span.start > 0 { "…" } else { "" }, self.text.trim_start()],
            (Place::Passage { .. }, Some(_)) => [" … ", self.text.trim_start()],
        });
        if ends_line {
            *out += if matches!(self.place, Place::Passage { is_last: false, .. }) { "…\n" } else { "\n" };
        }
    }
}

pub struct Listing {
    section: Section,
    encoding: Encoding,
    zone: TimeZone,
    allowance: Tokens,
    left: Tokens,
    notice: String,
    /// In the order chosen.
    entries: Vec<Entry>,
    headings: HashSet<Heading>,
    dates: HashSet<(Heading, Date)>,
    lines: HashSet<Line>,
}

impl Builder<'_> {
    pub(super) fn listing(&self, section: Section, allowance: Tokens) -> Listing {
        Listing {
            section,
            encoding: self.encoding,
            zone: self.request.zone.clone(),
            allowance,
            left: allowance - section.piece("", Vec::new(), self.encoding).tokens,
            notice: String::new(),
            entries: Vec::new(),
            headings: HashSet::default(),
            dates: HashSet::default(),
            lines: HashSet::default(),
        }
    }
}

impl Listing {
    pub fn has(&self, source: Source) -> bool {
        self.entries.iter().any(|entry| entry.source == source)
    }

    /// A fork's copy of a message is that message.
    pub fn has_said(&self, time: Timestamp, text: &str) -> bool {
        self.entries.iter().any(|entry| entry.line.time == time && entry.text == text)
    }

    pub fn has_any_under(&self, headings: &[Heading]) -> bool {
        headings.iter().any(|heading| self.headings.contains(heading))
    }

    pub fn left(&self) -> Tokens {
        self.left
    }

    /// Adds a line of memcar's own above the quotes, if it fits.
    pub fn notice(&mut self, notice: &str) {
        let line = format!("{notice}\n");
        if self.left.spend(self.encoding.count(&line)) {
            self.notice += &line;
        }
    }

    /// Adds a quote if that leaves at least `reserve` tokens.
    pub fn add(&mut self, quote: &Quote, reserve: Tokens) -> bool {
        let (heading, date) = (quote.heading, self.zone.to_datetime(quote.time).date());
        let opener = if quote.speaker.is_empty() { "- ".into() } else { format!("{}: ", neutralise(quote.speaker)) };
        let line = Line { heading, time: quote.time, revision: quote.source.revision(), opener };
        let entry = Entry {
            line,
            date,
            place: quote.place.clone(),
            text: neutralise(quote.text).into_owned(),
            source: quote.source,
        };
        // One sentence can state several facts.
        if entry.source.fact().is_some() && self.entries.iter().any(|it| it.line == entry.line && it.text == entry.text)
        {
            return true;
        }
        let mut added = String::new();
        if !self.headings.contains(&heading) {
            added += heading.line(Language::English);
        }
        if !self.dates.contains(&(heading, date)) {
            let _ = writeln!(added, "{date}");
        }
        let opens_line = !self.lines.contains(&entry.line);
        entry.write((!opens_line).then_some(&Place::ALONE), opens_line, &mut added);
        let available = self.left - reserve;
        let cost = self.encoding.count_up_to(&added, available);
        if cost > available {
            return false;
        }
        self.left -= cost;
        self.headings.insert(heading);
        self.dates.insert((heading, date));
        self.lines.insert(entry.line.clone());
        self.entries.push(entry);
        true
    }

    /// Adds the facts that fit. Returns how many pinned ones did not, and marks that gap.
    pub fn add_facts(&mut self, facts: &[Quote], reserve: Tokens) -> u32 {
        let reserve = reserve.max(OMISSION_NOTICE);
        let omitted = facts.iter().filter(|fact| !self.add(fact, reserve) && fact.heading == Heading::Pinned).count();
        if omitted > 0 {
            self.notice(&format!("[{omitted} standing instructions did not fit]"));
        }
        omitted as u32
    }

    /// The section, unless it would be empty. Joined text can count a little differently from its parts, so the
    /// last chosen quotes give way until the whole is within the allowance.
    pub fn finish(mut self) -> Option<Piece> {
        while !(self.entries.is_empty() && self.notice.is_empty()) {
            let piece = self.render();
            if piece.tokens <= self.allowance {
                return Some(piece);
            }
            self.entries.pop()?;
        }
        None
    }

    fn render(&self) -> Piece {
        let entries = self.entries.iter().sorted_by_key(|entry| (&entry.line, entry.place.position())).collect_vec();
        let (mut text, mut above) = (self.notice.clone(), None);
        for line in entries.chunk_by(|a, b| a.line == b.line) {
            let (heading, date) = (line[0].line.heading, line[0].date);
            if above.map(|(heading, _)| heading) != Some(heading) {
                text += heading.line(Language::English);
            }
            if above.replace((heading, date)) != Some((heading, date)) {
                let _ = writeln!(text, "{date}");
            }
            for (at, entry) in line.iter().enumerate() {
                entry.write(at.checked_sub(1).map(|before| &line[before].place), at + 1 == line.len(), &mut text);
            }
        }
        self.section.piece(&text, entries.iter().map(|entry| entry.source).dedup().collect(), self.encoding)
    }
}
