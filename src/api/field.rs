//! Checks of single fields. An error names the field by its path, and never quotes its value.

use jiff::Timestamp;

pub const NAME_BYTES: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error("{field} {problem}")]
pub struct Invalid {
    field: String,
    problem: String,
}

impl Invalid {
    pub fn new(field: &str, problem: impl Into<String>) -> Self {
        Self { field: field.into(), problem: problem.into() }
    }
}

pub fn at_most<T: AsRef<str>>(field: &str, value: T, max_bytes: usize) -> Result<T, Invalid> {
    match value.as_ref().len() {
        bytes if bytes > max_bytes => Err(Invalid::new(field, format!("has {bytes} bytes; the limit is {max_bytes}"))),
        _ => Ok(value),
    }
}

pub fn required<T: AsRef<str>>(field: &str, value: T) -> Result<T, Invalid> {
    if value.as_ref().trim().is_empty() { Err(Invalid::new(field, "is required")) } else { Ok(value) }
}

pub fn time(field: &str, value: Option<prost_types::Timestamp>) -> Result<Option<Timestamp>, Invalid> {
    let invalid = || Invalid::new(field, "is not a time between the years 1 and 9999");
    value.map(|value| super::time::from_wire(value).ok_or_else(invalid)).transpose()
}

/// Converts a repeated field, and puts the position of a bad item before the path in its error.
pub fn each<W, T>(
    field: &str,
    items: Vec<W>,
    mut convert: impl FnMut(W) -> Result<T, Invalid>,
) -> Result<Vec<T>, Invalid> {
    let within = |at: usize, inner: Invalid| {
        let dot = if inner.field.is_empty() { "" } else { "." };
        Invalid { field: format!("{field}[{at}]{dot}{}", inner.field), ..inner }
    };
    items.into_iter().enumerate().map(|(at, item)| convert(item).map_err(|inner| within(at, inner))).collect()
}
