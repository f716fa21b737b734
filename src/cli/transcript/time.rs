//! Times as transcripts spell them.

use anyhow::Result;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::json::Object;
use crate::api::time::{from_wire, to_wire};

const FIELDS: &[&str] = &["time", "timestamp", "created_at", "createdAt", "create_time", "created", "date"];
/// Unix seconds from 1973 to 5138. The range spans a factor of 1,000, so a number falls in it under one unit at most.
const PLAUSIBLE_SECONDS: std::ops::Range<f64> = 1e8..1e11;
const UNITS_PER_SECOND: [f64; 4] = [1.0, 1e3, 1e6, 1e9];

/// Removes the time of a message or conversation.
pub fn take(object: &mut Object) -> Result<Option<prost_types::Timestamp>> {
    let Some(field) = object.take(FIELDS) else { return Ok(None) };
    let text = field.text()?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    let time = parse(text.trim())
        .ok_or_else(|| field.expected("a time such as 2024-05-24T09:30:00Z, 2024-05-24 or Unix seconds"))?;
    Ok(Some(to_wire(time)))
}

/// Forms such as 01/02/2024 are refused, because they name two days.
fn parse(text: &str) -> Option<Timestamp> {
    let in_utc = || Offset::UTC.to_timestamp(text.trim_end_matches(" UTC").parse::<DateTime>().ok()?).ok();
    let in_mail = || Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp());
    let time = unix(text).or_else(|| text.parse().ok()).or_else(in_utc).or_else(in_mail)?;
    // The server refuses a time that the wire format cannot hold.
    from_wire(to_wire(time))
}

fn unix(text: &str) -> Option<Timestamp> {
    let number: f64 = text.parse().ok()?;
    let seconds = UNITS_PER_SECOND.iter().map(|units| number / units).find(|s| PLAUSIBLE_SECONDS.contains(s))?;
    Timestamp::from_duration(SignedDuration::from_millis((seconds * 1e3).round() as i64)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_instant() {
        for text in [
            "2024-05-24T00:00:00Z",
            "2024-05-24T08:00:00+08:00",
            "2024-05-24 00:00:00",
            "2024-05-24 00:00:00 UTC",
            "2024-05-24",
            "20240524",
            "Fri, 24 May 2024 00:00:00 GMT",
            "1716508800",
            "1716508800.0",
            "1716508800000",
            "1716508800000000",
        ] {
            assert_eq!(parse(text).map(Timestamp::as_second), Some(1_716_508_800), "{text}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_no_time_is_refused() {
        for text in ["01/02/2024", "yesterday", "12.5", "NaN", "1e300", "2024-02-30", "0000-01-01"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
