//! Tells which lines of a report say the same, apart from their times, ids and paths.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use crate::condense::trouble::Trouble;

pub const TEMPLATE_BYTES: usize = 240;
/// The one kind of all the lines that report a success.
pub const ALL_WELL: u64 = 1;

/// Hashes of a line. Words with a digit and paths vary, and are in none of them.
#[derive(Clone, Copy)]
pub struct Template {
    pub words: u64,
    /// The numbers that could change its meaning: a status, or a count of none.
    pub numbers: u64,
    /// The names that it quotes.
    names: u64,
}

impl Template {
    pub fn of(line: &str) -> Self {
        let [mut words, mut numbers, mut names] = [(); 3].map(|()| FixedState::default().build_hasher());
        let is_space = |byte: &u8| matches!(byte, b' ' | b'\t' | b',' | b'=' | b'"');
        for word in line.as_bytes()[..line.len().min(TEMPLATE_BYTES)].split(is_space) {
            let has = |wanted: fn(&u8) -> bool| word.iter().any(wanted);
            match word {
                [b'`' | b'\'', ..] => names.write(word),
                [first @ b'0'] | [first @ (b'4' | b'5'), b'0'..=b'9', b'0'..=b'9'] => numbers.write_u8(*first),
                _ if !has(|byte| byte.is_ascii_digit() || *byte == b'/') => words.write(word),
                // The name of a test follows its path.
                _ => {
                    word.windows(2).rposition(|pair| pair == b"::").into_iter().for_each(|at| words.write(&word[at..]))
                }
            }
        }
        Self { words: words.finish(), numbers: numbers.finish(), names: names.finish() }
    }

    /// Warnings about different names are of one kind. Failures are not.
    pub fn kind(self, trouble: Trouble) -> u64 {
        match trouble.gravity {
            _ if trouble.is_well => ALL_WELL,
            gravity @ ..0.7 => self.words ^ u64::from(gravity.to_bits()),
            gravity => self.words ^ u64::from(gravity.to_bits()) ^ self.names.rotate_left(1),
        }
    }
}
