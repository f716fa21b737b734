//! Follows which lines are open above a line, as a text is read from the top.

/// Each open unit after its depth, outermost first.
#[derive(Default)]
pub struct Nesting(Vec<(usize, usize)>);

impl Nesting {
    /// Ends those that lie at `depth` or deeper.
    pub fn close(&mut self, depth: usize) {
        self.0.truncate(self.0.partition_point(|&(outer, _)| outer < depth));
    }

    pub fn push(&mut self, depth: usize, unit: usize) {
        self.0.push((depth, unit));
    }

    pub fn innermost(&self) -> Option<usize> {
        self.0.last().map(|&(_, unit)| unit)
    }

    pub fn levels(&self) -> usize {
        self.0.len()
    }
}
