//! An inverted index over passages, ranked by BM25.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use crate::text::{self, Term};

/// A text up to this long is one passage.
const PASSAGE_BYTES: usize = 1_000;
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.6;

#[derive(Debug)]
struct Passage<S> {
    source: S,
    bytes: Range<u32>,
    terms: u32,
}

#[derive(Clone, Copy, Debug)]
struct Posting {
    passage: u32,
    count: u32,
}

#[derive(Debug)]
pub struct Match<S> {
    pub source: S,
    pub bytes: Range<usize>,
    pub score: f32,
    /// The share of the query that the passage holds, with rare terms weighing more.
    pub coverage: f32,
}

/// `S` names the text that a passage is part of.
#[derive(Debug)]
pub struct Index<S> {
    passages: Vec<Passage<S>>,
    postings: HashMap<Term, SmallVec<[Posting; 2]>>,
    terms: usize,
}

impl<S> Default for Index<S> {
    fn default() -> Self {
        Self { passages: Vec::new(), postings: HashMap::default(), terms: 0 }
    }
}

impl<S: Copy + Ord> Index<S> {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.passages[..]) + self.postings.capacity() * 32 + self.terms * size_of::<Posting>()
    }

    pub fn add(&mut self, source: S, text: &str) {
        for bytes in text::passages(text, PASSAGE_BYTES) {
            let (passage, mut terms) = (self.passages.len() as u32, 0);
            text::for_each_term(&text[bytes.clone()], |term| {
                terms += 1;
                let postings = self.postings.entry(term).or_default();
                match postings.last_mut().filter(|posting| posting.passage == passage) {
                    Some(posting) => posting.count += 1,
                    None => postings.push(Posting { passage, count: 1 }),
                }
            });
            self.terms += terms as usize;
            self.passages.push(Passage { source, bytes: bytes.start as u32..bytes.end as u32, terms });
        }
    }

    /// Undoes the latest [`Self::add`] if it was of this source.
    pub fn undo_add(&mut self, source: S, text: &str) {
        while let Some(passage) = self.passages.pop_if(|passage| passage.source == source) {
            self.terms -= passage.terms as usize;
            text::for_each_term(&text[passage.bytes.start as usize..passage.bytes.end as usize], |term| {
                let Some(postings) = self.postings.get_mut(&term) else { return };
                if postings.last().is_some_and(|posting| posting.passage as usize == self.passages.len()) {
                    postings.pop();
                }
                if postings.is_empty() {
                    self.postings.remove(&term);
                }
            });
        }
    }

    /// Takes over an index that was built elsewhere, with no lock held.
    pub fn absorb(&mut self, other: Self) {
        let offset = self.passages.len() as u32;
        for (term, postings) in other.postings {
            let shifted = postings.iter().map(|posting| Posting { passage: posting.passage + offset, ..*posting });
            self.postings.entry(term).or_default().extend(shifted);
        }
        self.passages.extend(other.passages);
        self.terms += other.terms;
    }

    /// The best `limit` passages of the sources that `admits`. Ties go to the later source.
    pub fn search(&self, query: &[Term], limit: usize, admits: impl Fn(S) -> bool) -> Vec<Match<S>> {
        let passages = self.passages.len() as f32;
        let mean_length = (self.terms as f32 / passages).max(1.0);
        let mut scores = HashMap::<u32, (f32, f32)>::default();
        let mut total_rarity = 0.0;
        for term in query.iter().unique() {
            let postings = self.postings.get(term).map_or(&[][..], |postings| postings);
            let rarity = ((passages + 1.0) / (postings.len() as f32 + 0.5)).ln();
            total_rarity += rarity;
            for &Posting { passage, count } in postings {
                let length = self.passages[passage as usize].terms as f32 / mean_length;
                let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length);
                let (score, held) = scores.entry(passage).or_default();
                *score += rarity * count as f32 * (SATURATION + 1.0) / (count as f32 + damping);
                *held += rarity;
            }
        }
        let matches = scores.into_iter().filter_map(|(passage, (score, held))| {
            let Passage { source, ref bytes, .. } = self.passages[passage as usize];
            let bytes = bytes.start as usize..bytes.end as usize;
            admits(source).then_some(Match { source, bytes, score, coverage: held / total_rarity })
        });
        matches.k_smallest_relaxed_by(limit, Match::best_first).collect()
    }
}

impl<S: Ord> Match<S> {
    pub fn best_first(a: &Self, b: &Self) -> std::cmp::Ordering {
        b.score.total_cmp(&a.score).then(b.source.cmp(&a.source)).then(a.bytes.start.cmp(&b.bytes.start))
    }
}
