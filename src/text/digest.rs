//! Names derived from content, so that the same input gets the same name on every run.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A collision-resistant fingerprint of some content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "serde_bytes")] [u8; 16]);

impl Digest {
    /// Each field is prefixed with its length, so `("a", "bc")` and `("ab", "c")` differ.
    pub fn of<F: AsRef<[u8]>>(fields: impl IntoIterator<Item = F>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for field in fields {
            let field = field.as_ref();
            hasher.update(&(field.len() as u64).to_le_bytes()).update(field);
        }
        let mut digest = [0; 16];
        hasher.finalize_xof().fill(&mut digest);
        Self(digest)
    }

    /// The first half: enough to tell one user's things apart, and short enough for a model to copy.
    pub fn short(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }

    pub fn handle(self) -> Handle {
        Handle { body: self.short(), call: None }
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Names a stored original: the text of a body, or the arguments of one of its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    pub body: u64,
    pub call: Option<usize>,
}

impl Handle {
    pub fn of_call(self, call: usize) -> Self {
        Self { call: Some(call), ..self }
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.body)?;
        self.call.map_or(Ok(()), |call| write!(f, "-{call}"))
    }
}

impl FromStr for Handle {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (body, call) = text.split_once('-').map_or((text, None), |(body, call)| (body, Some(call)));
        Ok(Self { body: u64::from_str_radix(body, 16)?, call: call.map(str::parse).transpose()? })
    }
}
