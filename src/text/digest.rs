//! Names derived from content, so that the same input gets the same name on every run.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A collision-resistant fingerprint of some content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "super::binary")] [u8; 16]);

/// The first half of a digest: enough to tell one user's things apart, and short enough for a model to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShortDigest(#[serde(with = "super::binary")] [u8; 8]);

impl From<ShortDigest> for u64 {
    fn from(short: ShortDigest) -> Self {
        Self::from_be_bytes(short.0)
    }
}

impl fmt::Display for ShortDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from(*self))
    }
}

impl FromStr for ShortDigest {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(|number| Self(number.to_be_bytes()))
    }
}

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

    pub fn short(self) -> ShortDigest {
        ShortDigest(std::array::from_fn(|at| self.0[at]))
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
    pub body: ShortDigest,
    pub call: Option<usize>,
}

impl Handle {
    pub fn of_call(self, call: usize) -> Self {
        Self { call: Some(call), ..self }
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.body)?;
        self.call.map_or(Ok(()), |call| write!(f, "-{call}"))
    }
}

impl FromStr for Handle {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (body, call) = text.split_once('-').map_or((text, None), |(body, call)| (body, Some(call)));
        Ok(Self { body: body.parse()?, call: call.map(str::parse).transpose()? })
    }
}
