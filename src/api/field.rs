//! Checks of single fields. An error names the field by its path, and never quotes its value.

use std::collections::BTreeMap;

use jiff::{Timestamp, tz::TimeZone};

pub const NAME_BYTES: usize = 256;
const METADATA_BYTES: usize = 64 << 10;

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

/// What names something, and so is neither blank nor long.
pub fn name<T: AsRef<str>>(field: &str, value: T) -> Result<T, Invalid> {
    at_most(field, required(field, value)?, NAME_BYTES)
}

pub fn few<T>(field: &str, items: Vec<T>, most: usize) -> Result<Vec<T>, Invalid> {
    match items.len() {
        count if count > most => Err(Invalid::new(field, format!("has {count} items; the limit is {most}"))),
        _ => Ok(items),
    }
}

pub fn fraction(field: &str, value: Option<f32>) -> Result<Option<f32>, Invalid> {
    if value.is_none_or(|value| (0.0..=1.0).contains(&value)) {
        Ok(value)
    } else {
        Err(Invalid::new(field, "must be from 0 to 1"))
    }
}

pub fn metadata(metadata: BTreeMap<String, String>) -> Result<BTreeMap<String, String>, Invalid> {
    if metadata.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > METADATA_BYTES {
        return Err(Invalid::new("metadata", format!("is over the limit of {METADATA_BYTES} bytes")));
    }
    Ok(metadata)
}

pub fn time_zone(name: &str, default: &TimeZone) -> Result<TimeZone, Invalid> {
    let invalid =
        |_| Invalid::new("time_zone", "is neither an IANA name, such as Asia/Shanghai, nor an offset, such as +08:00");
    if name.is_empty() { Ok(default.clone()) } else { super::time::zone(name).map_err(invalid) }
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

/// [`few`], and then [`each`].
pub fn list<W, T>(
    field: &str,
    items: Vec<W>,
    most: usize,
    convert: impl FnMut(W) -> Result<T, Invalid>,
) -> Result<Vec<T>, Invalid> {
    each(field, few(field, items, most)?, convert)
}
