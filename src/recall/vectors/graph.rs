//! An HNSW graph over a snapshot of the rows. It is never changed and never stored, only built anew: hnsw_rs cannot
//! delete, and exits the process on a dump that it cannot read.

use std::{sync::Arc, thread};

use foldhash::HashMap;
use hnsw_rs::prelude::{Distance, Hnsw};

use super::{rows::Rows, vector::View};

/// Links of a point in the upper layers. The lowest has twice as many.
const LINKS: usize = 16;
const LAYERS: usize = 16;
const BUILD_BEAM: usize = 100;
/// What hnsw_rs keeps for a point, beside its copy of the vector.
const BYTES_PER_POINT: usize = 2_200;

/// What it takes to build a graph while the set goes on changing.
pub struct GraphJob {
    pub(super) rows: Rows,
    pub(super) live: Vec<bool>,
    pub(super) numbering: Arc<()>,
}

pub struct Graph {
    pub(super) links: Links,
    pub(super) numbering: Arc<()>,
}

pub(super) struct Links {
    /// `None` only while being dropped.
    hnsw: Option<Hnsw<'static, i8, Cosine>>,
    /// Identical points cut each other off from the graph, so the first row of each vector stands for the others.
    twins: HashMap<usize, Vec<usize>>,
    /// Rows from this one on came after the snapshot.
    pub rows: usize,
    pub points: usize,
}

impl GraphJob {
    /// Takes minutes for a large set. Points go in one at a time, so the same rows give the same graph.
    pub fn run(self) -> Graph {
        let hnsw = Hnsw::new(LINKS, self.rows.len(), LAYERS, BUILD_BEAM, Cosine);
        let mut firsts = HashMap::default();
        let mut twins = HashMap::<_, Vec<_>>::default();
        for row in (0..self.rows.len()).filter(|&row| self.live[row]) {
            let vector = self.rows.get(row);
            match *firsts.entry(vector.codes).or_insert(row) {
                first if first == row => hnsw.insert_slice((&to_point(vector), row)),
                first => twins.entry(first).or_default().push(row),
            }
        }
        let links = Links { hnsw: Some(hnsw), twins, rows: self.rows.len(), points: firsts.len() };
        Graph { links, numbering: self.numbering }
    }
}

impl Links {
    pub fn bytes_for(points: usize, dimensions: usize) -> usize {
        points * (BYTES_PER_POINT + dimensions)
    }

    /// The rows of about the `beam` nearest points. Callers filter them: with a filter, hnsw_rs walks the whole graph.
    pub fn near(&self, query: View, beam: usize) -> impl Iterator<Item = usize> {
        let points = self.hnsw.as_ref().map(|hnsw| hnsw.search(&to_point(query), beam, beam)).unwrap_or_default();
        points
            .into_iter()
            .flat_map(|point| self.twins.get(&point.d_id).into_iter().flatten().copied().chain([point.d_id]))
    }
}

impl Drop for Links {
    /// Freeing millions of links takes about a second, and whoever drops a graph may hold a lock.
    fn drop(&mut self) {
        let hnsw = self.hnsw.take();
        let _ = thread::Builder::new().name("drop-graph".into()).spawn(move || drop(hnsw));
    }
}

/// hnsw_rs holds one slice for a point, so the scale follows the codes.
fn to_point(vector: View) -> Vec<i8> {
    [vector.codes, &vector.scale.to_ne_bytes().map(u8::cast_signed)].concat()
}

fn from_point(point: &[i8]) -> View<'_> {
    let (codes, scale) = point.split_last_chunk().unwrap_or((&[], &[0; 4]));
    View { codes, scale: f32::from_ne_bytes(scale.map(i8::cast_unsigned)) }
}

/// Never negative, which hnsw_rs asserts, because the cosine is clamped.
struct Cosine;

impl Distance<i8> for Cosine {
    fn eval(&self, a: &[i8], b: &[i8]) -> f32 {
        1.0 - from_point(a).cosine(from_point(b))
    }
}
