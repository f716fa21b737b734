//! What is left of a budget.

use crate::text::{Encoding, Tokens};

/// No tokenizer packs ordinary text tighter, so a longer text is not counted to see whether it fits.
const BYTES_PER_TOKEN: usize = 16;

/// Tokens to spend, and how to count them.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub tokens: Tokens,
    pub encoding: Encoding,
}

impl Allowance {
    pub fn percent(self, percent: u32) -> Self {
        Self { tokens: self.tokens.percent(percent), ..self }
    }

    pub fn most_bytes(self) -> usize {
        self.tokens.0 as usize * BYTES_PER_TOKEN
    }

    /// The cost of `text`, or something above the allowance.
    pub fn cost(self, text: &str) -> Tokens {
        self.encoding.count_up_to(text, self.tokens)
    }

    pub fn covers(self, text: &str) -> bool {
        self.encoding.fits(text, self.tokens)
    }

    pub fn spend(&mut self, text: &str) -> bool {
        self.tokens.spend(self.cost(text))
    }

    /// The first of ever smaller renderings that fits. Joined text can count a little above the sum of its pieces.
    pub fn first_fitting(self, mut render: impl FnMut(Self) -> String) -> String {
        let mut attempts = [100, 97, 90, 75, 50, 25].into_iter().map(|percent| render(self.percent(percent)));
        attempts.find(|text| self.covers(text)).unwrap_or_default()
    }
}
