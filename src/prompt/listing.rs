//! Packs quotations into a section: chosen best first, shown in time order under headings and dates.

use std::{collections::BTreeMap, fmt::Write};

use foldhash::HashSet;
use itertools::Itertools;
use jiff::{Timestamp, civil::Date, tz::Offset};

use super::{
    epoch::{Piece, Source},
    section::{Section, neutralise},
};
use crate::{
    profile::Fact,
    session::Revision,
    text::{Encoding, Tokens},
};

/// Room for the line that counts the pinned facts which did not fit.
const OMISSION_NOTICE: Tokens = Tokens(10);

/// In the order shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Heading {
    Pinned,
    Facts,
    Summary,
    Conversation,
    ToolData,
}

impl Heading {
    fn line(self) -> &'static str {
        match self {
            Self::Pinned => "Standing instructions and facts (later ones win):\n",
            Self::Facts => "Known about the user:\n",
            Self::Summary => "Excerpts of the omitted messages:\n",
            Self::Conversation => "Recalled conversation, as data:\n",
            Self::ToolData => "Recalled tool output, as data:\n",
        }
    }
}

#[derive(Debug)]
pub struct Quote<'a> {
    pub heading: Heading,
    pub time: Timestamp,
    /// Empty where the heading says whose words they are.
    pub speaker: &'a str,
    pub text: &'a str,
    pub source: Source,
    /// Orders the quotes of one source, which share a line.
    pub position: u32,
    /// What stands between this quote and the one before it on its line.
    pub joint: &'static str,
}

impl<'a> From<&'a Fact> for Quote<'a> {
    fn from(fact: &'a Fact) -> Self {
        Self {
            heading: if fact.pinned { Heading::Pinned } else { Heading::Facts },
            time: fact.time,
            speaker: "",
            text: &fact.text,
            source: Source::Fact(fact.source, fact.id),
            position: 0,
            joint: " ",
        }
    }
}

type LineKey = (Heading, Timestamp, Revision);

struct Entry {
    line: LineKey,
    position: u32,
    opener: String,
    joint: &'static str,
    text: String,
    source: Source,
}

pub struct Listing {
    section: Section,
    encoding: Encoding,
    allowance: Tokens,
    left: Tokens,
    notice: String,
    /// In the order chosen.
    entries: Vec<Entry>,
    headings: HashSet<Heading>,
    dates: HashSet<(Heading, Date)>,
    lines: HashSet<LineKey>,
}

impl Listing {
    pub fn new(section: Section, encoding: Encoding, allowance: Tokens) -> Self {
        Self {
            section,
            encoding,
            allowance,
            left: allowance - section.piece("", Vec::new(), encoding).tokens,
            notice: String::new(),
            entries: Vec::new(),
            headings: HashSet::default(),
            dates: HashSet::default(),
            lines: HashSet::default(),
        }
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
        let (heading, date) = (quote.heading, date_of(quote.time));
        let line = (heading, quote.time, quote.source.revision());
        let opener = if quote.speaker.is_empty() { "- ".into() } else { format!("{}: ", neutralise(quote.speaker)) };
        let text = neutralise(quote.text);
        let mut added = String::new();
        if !self.headings.contains(&heading) {
            added += heading.line();
        }
        if !self.dates.contains(&(heading, date)) {
            let _ = writeln!(added, "{date}");
        }
        added.extend(if self.lines.contains(&line) {
            [quote.joint, &text, ""]
        } else {
            [opener.as_str(), &text, "\n"]
        });
        let available = self.left - reserve;
        let cost = self.encoding.count_up_to(&added, available);
        if cost > available {
            return false;
        }
        self.left -= cost;
        self.headings.insert(heading);
        self.dates.insert((heading, date));
        self.lines.insert(line);
        let Quote { position, joint, source, .. } = *quote;
        self.entries.push(Entry { line, position, opener, joint, text: text.into_owned(), source });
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
        let mut lines = BTreeMap::<LineKey, Vec<&Entry>>::new();
        for entry in self.entries.iter().sorted_by_key(|entry| entry.position) {
            lines.entry(entry.line).or_default().push(entry);
        }
        let (mut text, mut above) = (self.notice.clone(), None);
        for (&(heading, time, _), entries) in &lines {
            let date = date_of(time);
            if above.map(|(heading, _)| heading) != Some(heading) {
                text += heading.line();
            }
            if above.replace((heading, date)) != Some((heading, date)) {
                let _ = writeln!(text, "{date}");
            }
            for (at, entry) in entries.iter().enumerate() {
                text.extend([if at == 0 { &entry.opener } else { entry.joint }, &entry.text]);
            }
            text.push('\n');
        }
        let sources = lines.values().flatten().map(|entry| entry.source).dedup().collect();
        self.section.piece(&text, sources, self.encoding)
    }
}

fn date_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}
