//! An inverted index over numbered passages, with BM25.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::text::Term;

const SATURATION: f32 = 0.9;
const LENGTH_WEIGHT: f32 = 0.5;
/// With the room that tables and lists keep for growing.
const TERM_BYTES: usize = 38;
const POSTING_BYTES: usize = 11;

#[derive(Clone, Copy, Debug)]
pub struct Posting {
    pub passage: u32,
    count: u32,
}

#[derive(Debug, Default)]
pub struct Index {
    postings: HashMap<Term, SmallVec<[Posting; 2]>>,
    /// The terms of every passage, in order, and where each passage ends among them.
    terms: Vec<Term>,
    ends: Vec<u32>,
}

impl Index {
    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn bytes(&self) -> usize {
        self.postings.capacity() * TERM_BYTES
            + self.terms.capacity() * size_of::<Term>()
            + self.terms.len() * POSTING_BYTES
    }

    /// Adds the next passage. For each distinct term, `met` is told the passages that had it before.
    pub fn add(&mut self, terms: &[Term], mut met: impl FnMut(&[Posting])) {
        let passage = self.len();
        for &term in terms {
            let postings = self.postings.entry(term).or_default();
            if let Some(posting) = postings.last_mut().filter(|posting| posting.passage == passage) {
                posting.count += 1;
            } else {
                met(postings);
                postings.push(Posting { passage, count: 1 });
            }
        }
        self.terms.extend_from_slice(terms);
        self.ends.push(self.terms.len() as u32);
    }

    /// Removes the passages from `len` on.
    pub fn truncate(&mut self, len: u32) {
        self.ends.truncate(len as usize);
        for term in self.terms.drain(self.ends.last().map_or(0, |&end| end as usize)..) {
            let Some(postings) = self.postings.get_mut(&term) else { continue };
            postings.truncate(postings.partition_point(|posting| posting.passage < len));
            if postings.is_empty() {
                self.postings.remove(&term);
            }
        }
    }

    pub fn terms(&self, passage: u32) -> &[Term] {
        let start = passage.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.terms[start as usize..self.ends[passage as usize] as usize]
    }

    /// The passages before `horizon` that have `term`.
    pub fn postings(&self, term: Term, horizon: u32) -> &[Posting] {
        let postings = self.postings.get(&term).map_or(&[][..], |postings| postings);
        &postings[..postings.partition_point(|posting| posting.passage < horizon)]
    }

    /// The weight of a term that `having` passages of `passages` have.
    pub fn rarity(having: usize, passages: u32) -> f32 {
        ((passages as f32 + 1.0) / (having as f32 + 0.5)).ln()
    }

    /// What a posting adds to its passage's score, for each unit of its term's weight.
    pub fn strength(&self) -> impl Fn(Posting) -> f32 {
        let per_term = LENGTH_WEIGHT * self.len() as f32 / self.terms.len().max(1) as f32;
        move |Posting { passage, count }| {
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + per_term * self.terms(passage).len() as f32);
            count as f32 * (SATURATION + 1.0) / (count as f32 + damping)
        }
    }
}
