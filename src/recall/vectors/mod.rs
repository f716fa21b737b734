//! Which passages are nearest in meaning? An exact scan answers for small sets, for selective filters and for the
//! newest vectors. A graph, built in the background, answers for the bulk of a large set.

mod best;
mod graph;
mod rows;
#[cfg(test)]
mod tests;
mod vector;

use std::{fmt, mem, sync::Arc};

use best::Best;
use graph::Links;
pub use graph::{Graph, GraphJob};
use rows::Rows;
pub use vector::Vector;

/// Below this many vectors the scan is the faster.
const GRAPH_FROM: usize = 20_000;
/// A graph is built anew once the rows that came after it are more than one in this many.
const STALE_AT_ONE_IN: usize = 5;
/// How many candidates a search of the graph keeps: at least this many, and this many for each hit asked for.
const MIN_BEAM: usize = 64;
const BEAM_PER_HIT: usize = 2;
/// About how many rows can be scanned in the time that the graph takes for each candidate it keeps.
const ROWS_PER_CANDIDATE: usize = 300;

/// The vectors of one model, by passage number.
#[derive(Default)]
pub struct Vectors {
    rows: Rows,
    /// The id of each row, until it is removed.
    ids: Vec<Option<u32>>,
    row_of: Vec<Option<u32>>,
    live: usize,
    graph: Option<Links>,
    /// Shared with a graph that is being built, which fits only the rows it was built from.
    numbering: Arc<()>,
}

impl Vectors {
    /// Replaces the id's vector, if it has one. A vector of another length is from another model, and replaces all.
    pub fn insert(&mut self, id: u32, vector: &Vector) {
        if vector.view().codes.len() != self.rows.dimensions() {
            *self = Self::default();
        }
        self.remove(id);
        if self.row_of.len() <= id as usize {
            self.row_of.resize(id as usize + 1, None);
        }
        self.row_of[id as usize] = Some(self.rows.len() as u32);
        self.rows.push(vector.view());
        self.ids.push(Some(id));
        self.live += 1;
    }

    pub fn remove(&mut self, id: u32) {
        let Some(row) = self.row_of.get_mut(id as usize).and_then(Option::take) else { return };
        self.ids[row as usize] = None;
        self.live -= 1;
        if self.live < self.rows.len() / 2 {
            self.compact();
        }
    }

    pub fn get(&self, id: u32) -> Option<Vector> {
        Some(self.rows.get(self.row(id)?).to_vector())
    }

    pub fn similarity(&self, id: u32, query: &Vector) -> Option<f32> {
        Some(self.rows.get(self.row(id)?).cosine(query.view()))
    }

    /// The `k` admitted ids with the highest cosine, best first. Fewer only if fewer are admitted.
    pub fn nearest(&self, query: &Vector, k: usize, admits: impl Fn(u32) -> bool) -> Vec<(u32, f32)> {
        let beam = k.saturating_mul(BEAM_PER_HIT).max(MIN_BEAM);
        let graph = self.graph.as_ref().filter(|graph| beam <= graph.points / ROWS_PER_CANDIDATE);
        graph
            .and_then(|graph| self.nearest_by_graph(graph, beam, query, k, &admits))
            .unwrap_or_else(|| self.best_of(0..self.rows.len(), query, k, &admits))
    }

    pub fn bytes(&self) -> usize {
        let graph = self.graph.as_ref().map_or(0, |graph| Links::bytes_for(graph.points, self.rows.dimensions()));
        self.rows.bytes() + (self.ids.capacity() + self.row_of.capacity()) * size_of::<Option<u32>>() + graph
    }

    /// Whether a new graph would pay, none is being built, and it fits the limit beside all that the set holds now.
    pub fn wants_graph(&self, memory_limit: usize) -> bool {
        let uncovered = self.rows.len() - self.graph.as_ref().map_or(0, |graph| graph.rows);
        self.live >= GRAPH_FROM
            && uncovered * STALE_AT_ONE_IN > self.rows.len()
            && Arc::strong_count(&self.numbering) == 1
            && self.bytes() + Links::bytes_for(self.live, self.rows.dimensions()) <= memory_limit
    }

    pub fn graph_job(&self) -> GraphJob {
        let live = self.ids.iter().map(Option::is_some).collect();
        GraphJob { rows: self.rows.clone(), live, numbering: self.numbering.clone() }
    }

    /// A graph of another set, or of this one before it was compacted, is dropped.
    pub fn install(&mut self, graph: Graph) {
        if Arc::ptr_eq(&graph.numbering, &self.numbering) {
            self.graph = Some(graph.links);
        }
    }

    fn row(&self, id: u32) -> Option<usize> {
        Some((*self.row_of.get(id as usize)?)? as usize)
    }

    fn admitted(&self, row: usize, admits: impl Fn(u32) -> bool) -> Option<u32> {
        self.ids[row].filter(|&id| admits(id))
    }

    /// `None` if too few candidates are admitted. The last of a beam are unreliable, so there must be some to spare.
    fn nearest_by_graph(
        &self,
        graph: &Links,
        beam: usize,
        query: &Vector,
        k: usize,
        admits: &impl Fn(u32) -> bool,
    ) -> Option<Vec<(u32, f32)>> {
        let near: Vec<_> = graph.near(query.view(), beam).filter(|&row| self.admitted(row, admits).is_some()).collect();
        let newer = graph.rows..self.rows.len();
        (near.len() >= k + k / 2).then(|| self.best_of(near.into_iter().chain(newer), query, k, admits))
    }

    fn best_of(
        &self,
        rows: impl Iterator<Item = usize>,
        query: &Vector,
        k: usize,
        admits: &impl Fn(u32) -> bool,
    ) -> Vec<(u32, f32)> {
        let mut best = Best::new(k);
        for row in rows {
            let cosine = self.rows.get(row).cosine(query.view());
            // Asking `admits` takes longer than a cosine.
            if best.may_take(cosine)
                && let Some(id) = self.admitted(row, admits)
            {
                best.offer(id, cosine);
            }
        }
        best.into_sorted()
    }

    /// Frees the removed rows. That renumbers the others, so the graph goes too.
    fn compact(&mut self) {
        let old = mem::take(self);
        for (row, id) in old.ids.iter().enumerate() {
            if let Some(id) = *id {
                self.insert(id, &old.rows.get(row).to_vector());
            }
        }
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph_points = self.graph.as_ref().map(|graph| graph.points);
        f.debug_struct("Vectors").field("live", &self.live).field("graph_points", &graph_points).finish()
    }
}
