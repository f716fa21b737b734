//! Vectors side by side in memory, in the order they came. Rows are only appended, and a copy shares them.

use std::sync::Arc;

use super::vector::View;

const ROWS_PER_BLOCK: usize = 1024;

#[derive(Clone, Default)]
pub(super) struct Rows {
    blocks: Vec<Arc<Block>>,
    dimensions: usize,
    len: usize,
}

#[derive(Clone, Default)]
struct Block {
    codes: Vec<i8>,
    scales: Vec<f32>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vector must be as long as those before it.
    pub fn push(&mut self, vector: View) {
        if self.len.is_multiple_of(ROWS_PER_BLOCK) {
            self.blocks.push(Arc::default());
        }
        let block = Arc::make_mut(&mut self.blocks[self.len / ROWS_PER_BLOCK]);
        block.codes.extend_from_slice(vector.codes);
        block.scales.push(vector.scale);
        self.dimensions = vector.codes.len();
        self.len += 1;
        if self.len.is_multiple_of(ROWS_PER_BLOCK) {
            block.codes.shrink_to_fit();
        }
    }

    pub fn get(&self, row: usize) -> View<'_> {
        let (block, at) = (&self.blocks[row / ROWS_PER_BLOCK], row % ROWS_PER_BLOCK);
        View { codes: &block.codes[at * self.dimensions..][..self.dimensions], scale: block.scales[at] }
    }

    pub fn bytes(&self) -> usize {
        let spare = self.blocks.last().map_or(0, |block| block.codes.capacity() - block.codes.len());
        self.len * (self.dimensions + size_of::<f32>()) + spare
    }
}
