//! Exact token counts.
//!
//! tiktoken splits a text with a regular expression and encodes each piece alone. So a text can be cut wherever that
//! expression must split it, and the counts of the pieces, most of which have been seen before, add up exactly.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Sub, SubAssign},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};
use tiktoken_rs::CoreBPE;

use super::memo::Memo;

/// A longer run with no boundary is cut anyway: tiktoken's expression overflows its stack on very long ones.
const MAX_PIECE_BYTES: usize = 4096;
/// What a forced cut is charged, so that the count errs on the high side.
const FORCED_CUT: Tokens = Tokens(2);

/// A number of tokens. Arithmetic saturates, so what is left of a budget is never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tokens(pub u32);

impl Tokens {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self(u32::MAX);

    pub fn percent(self, percent: u32) -> Self {
        Self((u64::from(self.0) * u64::from(percent) / 100).try_into().unwrap_or(u32::MAX))
    }

    /// Takes `cost` out of this allowance if it is covered.
    pub fn spend(&mut self, cost: Self) -> bool {
        let covered = cost <= *self;
        if covered {
            *self -= cost;
        }
        covered
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Tokens {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Tokens {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    #[default]
    O200k,
    Cl100k,
}

struct Vocabulary {
    bpe: &'static CoreBPE,
    counts: Memo<13>,
}

impl Encoding {
    /// Loaded on first use: each takes a fifth of a second and tens of megabytes.
    fn vocabulary(self) -> &'static Vocabulary {
        static O200K: LazyLock<Vocabulary> =
            LazyLock::new(|| Vocabulary { bpe: tiktoken_rs::o200k_base_singleton(), counts: Memo::default() });
        static CL100K: LazyLock<Vocabulary> =
            LazyLock::new(|| Vocabulary { bpe: tiktoken_rs::cl100k_base_singleton(), counts: Memo::default() });
        match self {
            Self::O200k => &O200K,
            Self::Cl100k => &CL100K,
        }
    }

    pub fn load(self) {
        self.vocabulary();
    }

    pub fn count(self, text: &str) -> Tokens {
        self.count_up_to(text, Tokens::MAX)
    }

    pub fn fits(self, text: &str, limit: Tokens) -> bool {
        self.count_up_to(text, limit) <= limit
    }

    /// The count if it is within `limit`, or else some number above `limit`. Reads no further than it must.
    pub fn count_up_to(self, text: &str, limit: Tokens) -> Tokens {
        let Vocabulary { bpe, counts } = self.vocabulary();
        let (mut rest, mut total) = (text, Tokens::ZERO);
        while !rest.is_empty() && total <= limit {
            let end = first_boundary(rest).unwrap_or_else(|| {
                total += FORCED_CUT;
                rest.floor_char_boundary(MAX_PIECE_BYTES)
            });
            let (piece, after) = rest.split_at(end);
            total += Tokens(counts.get_or(piece, || bpe.count_ordinary(piece) as u32));
            rest = after;
        }
        total
    }
}

/// The first place where both encodings split `text` whatever surrounds it, if there is one in reach.
fn first_boundary(text: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    let (_, mut before) = chars.next()?;
    for (at, next) in chars {
        if at > MAX_PIECE_BYTES {
            return None;
        }
        let splits = match next {
            ' ' => !before.is_whitespace(),
            // A word may run on through an apostrophe, and punctuation through line breaks and slashes.
            '\'' => before == '\n',
            '/' => ends_word(before),
            '，' | '。' | '、' | '；' | '：' | '！' | '？' | '\n' => ends_word(before),
            _ if before == '\n' => !next.is_whitespace(),
            _ => next.is_ascii_punctuation() && ends_word(before),
        };
        if splits {
            return Some(at);
        }
        before = next;
    }
    Some(text.len())
}

fn ends_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '\u{4e00}'..='\u{9fa5}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_by_pieces_equals_counting_the_whole() {
        let fragments = [
            "a",
            "Word",
            "WORD",
            "'s",
            "'",
            "'LL",
            " ",
            "  ",
            "\n",
            "\r\n",
            "\t",
            "/",
            "//",
            ".",
            "\":\"",
            "7",
            "2024",
            "普洱",
            "，",
            "。",
            "é",
            "e\u{301}",
            "🙂",
            "\u{a0}",
            "\u{3000}",
            "<|endoftext|>",
            "_",
            "-",
            "हिन्दी",
            "\u{85}",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..14)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            for encoding in [Encoding::O200k, Encoding::Cl100k] {
                let whole = encoding.vocabulary().bpe.count_ordinary(&text);
                assert_eq!(encoding.count(&text).0 as usize, whole, "{encoding:?} {text:?}");
            }
        }
    }

    #[test]
    fn a_run_with_no_boundary_is_never_undercounted() {
        for unit in [" ", "a", "ab", "🙂", "茶", "1", "=", "\n", "Zq9"] {
            let text = unit.repeat(20_000);
            let whole = Encoding::O200k.vocabulary().bpe.count_ordinary(&text);
            assert!(Encoding::O200k.count(&text).0 as usize >= whole, "{unit:?}");
        }
    }
}
