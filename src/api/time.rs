//! Between protobuf's timestamps and ours.

use jiff::{Timestamp, tz::TimeZone};

/// 0001-01-01, where protobuf's range begins.
const EARLIEST_SECOND: i64 = -62_135_596_800;

pub fn to_wire(time: Timestamp) -> prost_types::Timestamp {
    prost_types::Timestamp { seconds: time.as_second(), nanos: time.subsec_nanosecond() }.normalized()
}

pub fn from_wire(time: prost_types::Timestamp) -> Option<Timestamp> {
    Timestamp::new(time.seconds, time.nanos).ok().filter(|_| time.seconds >= EARLIEST_SECOND && time.nanos >= 0)
}

pub fn zone(name: &str) -> Result<TimeZone, jiff::Error> {
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name)
}
