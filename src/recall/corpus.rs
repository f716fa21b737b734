//! Everything that is searched together. A thread (a session, or a document) is a chain of turns (messages, or
//! sections), and a turn has one or more passages.

use std::{collections::BTreeSet, ops::Range};

use foldhash::HashMap;
use jiff::Timestamp;

use super::{
    Index,
    traits::{Analysed, Traits},
    vectors::{Vector, Vectors},
};
use crate::text::{self, Term};

/// A text up to this long is one passage. It is about what an embedding model reads.
const PASSAGE_BYTES: usize = 1_000;
/// Tool output is dense, and one record of it is usually what is wanted.
const TOOL_PASSAGE_BYTES: usize = 500;
/// Of a longer text, only this much at each end is indexed.
const INDEXED_END_BYTES: usize = 2 << 20;
/// A longer turn is pasted material, and its first passages say what it is about.
const EMBEDDED_PASSAGES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    User,
    Assistant,
    Tool,
    /// A fact that a caller put.
    Fact,
    Document,
}

/// Where a turn comes from. `S` names the record that holds its text.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a, S> {
    pub source: S,
    /// Turns with none have no neighbours.
    pub thread: Option<&'a str>,
    pub speaker: &'a str,
    pub voice: Voice,
    pub time: Timestamp,
    pub importance: Option<f32>,
}

/// A passage's bytes in its source. The spans of one text tile it, white space included.
pub type Span = Range<u32>;

#[derive(Debug)]
pub struct Turn<S> {
    pub source: S,
    pub passages: Range<u32>,
    pub thread: u32,
    /// How many turns of the thread came before.
    pub position: u32,
    pub before: Option<u32>,
    pub after: Option<u32>,
    pub speaker: Option<u32>,
    pub voice: Voice,
    pub time: Timestamp,
    pub importance: Option<f32>,
}

#[derive(Debug)]
pub struct Passage {
    pub turn: u32,
    pub span: Span,
    pub traits: Traits,
    /// The share of its terms that the corpus had hardly seen, and that its thread had not just used.
    pub novelty: f32,
    pub freshness: f32,
}

#[derive(Debug, Default)]
pub struct Thread {
    last: Option<u32>,
    pub turns: u32,
}

#[derive(Debug)]
pub struct Corpus<S> {
    pub(super) index: Index,
    pub(super) passages: Vec<Passage>,
    /// Each passage's thread, packed closely for the scan of a term's postings.
    pub(super) thread_of: Vec<u32>,
    pub(super) turns: Vec<Turn<S>>,
    pub(super) threads: Vec<Thread>,
    thread_numbers: HashMap<Box<str>, u32>,
    /// The terms of each name, and the turn that it first spoke.
    pub(super) speakers: Vec<(Vec<Term>, usize)>,
    speaker_numbers: HashMap<Box<str>, u32>,
    pub vectors: Vectors,
    has_vectors: bool,
    unembedded: BTreeSet<u32>,
}

impl<S> Default for Corpus<S> {
    fn default() -> Self {
        Self {
            index: Index::default(),
            passages: Vec::new(),
            thread_of: Vec::new(),
            turns: Vec::new(),
            threads: Vec::new(),
            thread_numbers: HashMap::default(),
            speakers: Vec::new(),
            speaker_numbers: HashMap::default(),
            vectors: Vectors::default(),
            has_vectors: false,
            unembedded: BTreeSet::new(),
        }
    }
}

impl Voice {
    /// Splits a text into passages, and reads each.
    pub fn analyse(self, text: &str) -> Vec<(Span, Analysed)> {
        let (size, read): (_, fn(&str) -> Analysed) = match self {
            Self::Tool | Self::Document => (TOOL_PASSAGE_BYTES, Analysed::words_of),
            Self::User | Self::Assistant | Self::Fact => (PASSAGE_BYTES, Analysed::speech),
        };
        let is_near_an_end =
            |span: &Range<usize>| span.start < INDEXED_END_BYTES || span.end + INDEXED_END_BYTES > text.len();
        let spans =
            text::passages(text, size).scan(0, |start, passage| Some((std::mem::replace(start, passage.end), passage)));
        let spans = spans.filter(|(_, passage)| is_near_an_end(passage));
        // A long run of white space is left out of the tiling, and shows as a gap.
        let start = |tiled: usize, own: usize| if own - tiled <= size { tiled } else { own } as u32;
        spans.map(|(tiled, own)| (start(tiled, own.start)..own.end as u32, read(&text[own]))).collect()
    }
}

impl<S: Copy + Ord> Corpus<S> {
    pub fn bytes(&self) -> usize {
        self.index.bytes()
            + self.vectors.bytes()
            + self.passages.capacity() * size_of::<Passage>()
            + self.turns.capacity() * size_of::<Turn<S>>()
    }

    pub fn len(&self) -> usize {
        self.passages.len()
    }

    pub fn has_vectors(&self) -> bool {
        self.has_vectors
    }

    pub fn add(&mut self, origin: Origin<S>, passages: Vec<(Span, Analysed)>) {
        if passages.is_empty() {
            return;
        }
        let Origin { source, voice, time, importance, .. } = origin;
        let (turn, first) = (self.turns.len() as u32, self.index.len());
        let thread = self.thread_number(origin.thread);
        let Thread { last, turns } = &mut self.threads[thread as usize];
        let (before, position) = (last.replace(turn), std::mem::replace(turns, *turns + 1));
        if let Some(before) = before {
            self.turns[before as usize].after = Some(turn);
        }
        let speaker = self.speaker_number(origin.speaker);
        let numbers = first..first + passages.len() as u32;
        if voice != Voice::Tool {
            self.unembedded.extend(numbers.clone().take(if voice == Voice::Document {
                usize::MAX
            } else {
                EMBEDDED_PASSAGES
            }));
        }
        self.turns.push(Turn {
            source,
            passages: numbers,
            thread,
            position,
            before,
            after: None,
            speaker,
            voice,
            time,
            importance,
        });
        for (span, Analysed { terms, traits }) in passages {
            let (mut distinct, mut novel, mut fresh) = (0, 0, 0);
            self.index.add(&terms, |had_it| {
                let last_thread = had_it.last().map(|last| self.thread_of[last.passage as usize]);
                distinct += 1;
                novel += usize::from(had_it.len() < 2);
                fresh += usize::from(last_thread != Some(thread));
            });
            let share = |count: usize| count as f32 / (distinct + 2) as f32;
            self.thread_of.push(thread);
            self.passages.push(Passage { turn, span, traits, novelty: share(novel), freshness: share(fresh) });
        }
    }

    /// Removes the latest turns, for as long as they come after `source`.
    pub fn rewind(&mut self, source: S) {
        while let Some(turn) = self.turns.pop_if(|turn| turn.source > source) {
            self.index.truncate(turn.passages.start);
            self.passages.truncate(turn.passages.start as usize);
            self.thread_of.truncate(turn.passages.start as usize);
            self.unembedded.split_off(&turn.passages.start);
            self.threads[turn.thread as usize] = Thread { last: turn.before, turns: turn.position };
            if let Some(before) = turn.before {
                self.turns[before as usize].after = None;
            }
        }
        while self.speakers.pop_if(|(_, first_turn)| *first_turn >= self.turns.len()).is_some() {}
        self.speaker_numbers.retain(|_, number| (*number as usize) < self.speakers.len());
        let threads = self.threads.len();
        while self.threads.pop_if(|thread| thread.turns == 0).is_some() {}
        if self.threads.len() < threads {
            self.thread_numbers.retain(|_, number| (*number as usize) < self.threads.len());
        }
    }

    fn thread_number(&mut self, name: Option<&str>) -> u32 {
        if let Some(&known) = name.and_then(|name| self.thread_numbers.get(name)) {
            return known;
        }
        let number = self.threads.len() as u32;
        self.threads.push(Thread::default());
        self.thread_numbers.extend(name.map(|name| (name.into(), number)));
        number
    }

    fn speaker_number(&mut self, name: &str) -> Option<u32> {
        if !name.is_empty() && !self.speaker_numbers.contains_key(name) {
            self.speaker_numbers.insert(name.into(), self.speakers.len() as u32);
            self.speakers.push((text::terms(name), self.turns.len()));
        }
        self.speaker_numbers.get(name).copied()
    }

    pub(super) fn turn_of(&self, passage: u32) -> &Turn<S> {
        &self.turns[self.passages[passage as usize].turn as usize]
    }

    /// The passages that still lack a vector, newest first.
    pub fn unembedded(&self) -> impl Iterator<Item = (S, Span)> {
        self.unembedded
            .iter()
            .rev()
            .map(|&passage| (self.turn_of(passage).source, self.passages[passage as usize].span.clone()))
    }

    /// Gives a passage its vector, or notes that it will have none. Returns whether the passage was waiting for that.
    pub fn embed(&mut self, source: S, span: &Span, vector: Option<&Vector>) -> bool {
        let own = self.passages_of(source);
        let at = self.passages[own.start as usize..own.end as usize]
            .binary_search_by_key(&(span.start, span.end), |it| (it.span.start, it.span.end));
        let found = at.ok().map(|at| own.start + at as u32);
        let Some(passage) = found.filter(|passage| self.unembedded.remove(passage)) else { return false };
        if let Some(vector) = vector {
            self.vectors.insert(passage, vector);
            self.has_vectors = true;
        }
        true
    }

    /// Drops the vectors of a source that no query will admit again. Returns how many passages it has.
    pub fn retire(&mut self, source: S) -> usize {
        let passages = self.passages_of(source);
        for passage in passages.clone() {
            self.unembedded.remove(&passage);
            self.vectors.remove(passage);
        }
        passages.len()
    }

    /// For a corpus whose turns were added in the order of their sources.
    pub(super) fn passages_of(&self, source: S) -> Range<u32> {
        let start = |turn: usize| self.turns.get(turn).map_or(self.index.len(), |turn| turn.passages.start);
        start(self.turns.partition_point(|turn| turn.source < source))
            ..start(self.turns.partition_point(|turn| turn.source <= source))
    }
}
