//! One embedding, at unit length and one byte a dimension.

use multiversion::multiversion;

/// Keeps a dot product of codes within an `i32`, with room to spare.
const MAX_DIMENSIONS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    codes: Box<[i8]>,
    scale: f32,
}

/// A vector that is stored elsewhere.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub codes: &'a [i8],
    /// What brings the codes to unit length.
    pub scale: f32,
}

impl Vector {
    /// `None` if the numbers give no direction: there are none, all are zero, or one is not finite.
    pub fn from_floats(floats: &[f32]) -> Option<Self> {
        let largest = floats.iter().try_fold(0.0, |largest, x| x.is_finite().then(|| x.abs().max(largest)))?;
        Self::from_codes(floats.iter().map(|x| (x / largest * 127.0).round() as i8).collect())
    }

    /// The stored format: the codes alone, since the scale follows from them.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.codes.iter().map(|code| code.cast_unsigned()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::from_codes(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    /// Zero for vectors of different lengths, which no one model gives.
    pub fn cosine(&self, other: &Self) -> f32 {
        self.view().cosine(other.view())
    }

    fn from_codes(codes: Box<[i8]>) -> Option<Self> {
        let square = (codes.len() <= MAX_DIMENSIONS).then(|| dot(&codes, &codes)).filter(|&square| square > 0)?;
        Some(Self { codes, scale: (square as f32).sqrt().recip() })
    }

    pub(super) fn view(&self) -> View<'_> {
        View { codes: &self.codes, scale: self.scale }
    }
}

impl View<'_> {
    pub fn cosine(self, other: View) -> f32 {
        if self.codes.len() != other.codes.len() {
            return 0.0;
        }
        (dot(self.codes, other.codes) as f32 * (self.scale * other.scale)).clamp(-1.0, 1.0)
    }

    pub fn to_vector(self) -> Vector {
        Vector { codes: self.codes.into(), scale: self.scale }
    }
}

/// Exact, so every instruction set gives the same result. An overflow check would keep the loop from vectorising.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2", "aarch64+neon+dotprod"))]
fn dot(a: &[i8], b: &[i8]) -> i32 {
    let mut sum = 0_i32;
    for (&a, &b) in a.iter().zip(b) {
        sum = sum.wrapping_add(i32::from(a).wrapping_mul(i32::from(b)));
    }
    sum
}
