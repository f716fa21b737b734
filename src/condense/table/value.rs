//! Reads cells as amounts and as times, to compare them. What is shown is always the cell as it was written.

use std::fmt;

use super::Cell;

const UNITS: [(&str, f64); 7] = [("k", 1e3), ("m", 1e6), ("g", 1e9), ("t", 1e12), ("万", 1e4), ("亿", 1e8), ("b", 1.0)];
const DURATIONS: [(&str, f64); 12] = [
    ("ns", 1e-9),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("ms", 1e-3),
    ("s", 1.0),
    ("sec", 1.0),
    ("seconds", 1.0),
    ("m", 60.0),
    ("min", 60.0),
    ("h", 3_600.0),
    ("d", 86_400.0),
    ("y", 31_536_000.0),
];

impl Cell<'_> {
    pub fn is_blank(&self) -> bool {
        matches!(&*self.text, "" | "null" | "[]" | "{}" | "-" | "<none>" | "N/A" | "NA" | "None")
    }
}

/// The amount in `12Mi`, `$1,200`, `1.234,5`, `35ms`, `80%`, `120元` or `3 (2h ago)`. Sizes are in bytes, times in seconds.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    if let Some(plain) = text.parse::<f64>().ok().filter(|it| it.is_finite()) {
        return Some(plain);
    }
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let text = text.trim_start_matches(['$', '€', '£', '¥', '￥']);
    let (digits, rest) =
        text.split_at(text.find(|c: char| !(c.is_ascii_digit() || c == ',' || c == '.')).unwrap_or(text.len()));
    // A last comma that is not followed by exactly three digits is a decimal one.
    let has_decimal_comma = digits
        .rsplit_once(',')
        .is_some_and(|(whole, tail)| !tail.contains('.') && (tail.len() != 3 || whole.contains('.') || whole == "0"));
    let amount: f64 =
        if has_decimal_comma { digits.replace('.', "").replace(',', ".") } else { digits.replace(',', "") }
            .parse()
            .ok()?;
    let rest = rest.split(" (").next().unwrap_or_default().trim();
    let (unit, finer) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
    if let Some((_, seconds)) = DURATIONS.iter().find(|(name, _)| *name == unit) {
        let finer = if finer.is_empty() {
            0.0
        } else {
            Some(finer).filter(|it| it.len() <= 6 && it.ends_with(char::is_alphabetic)).and_then(number)?
        };
        return Some(sign * (amount * seconds + finer));
    }
    let prefix = unit.trim_end_matches(['B', 'b', '元']).trim_end_matches('i');
    let scale = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(prefix)).map(|(_, scale)| *scale);
    let scale = scale.map(|scale| if unit.contains('i') { 1_024_f64.powf(scale.log10() / 3.0) } else { scale });
    let is_a_label = unit.chars().count() <= 3 && !unit.contains(['-', '/', ':', '_']);
    (finer.is_empty() && is_a_label).then(|| sign * amount * scale.unwrap_or(1.0))
}

/// A number that orders dates written year first, with or without a time, and times of day.
pub fn moment(text: &str) -> Option<f64> {
    let bytes = text.as_bytes();
    let is_date = bytes.len() >= 7
        && bytes[..4].iter().all(u8::is_ascii_digit)
        && text[4..].starts_with(['-', '/', '年'])
        && (b"19" == &bytes[..2] || b"20" == &bytes[..2]);
    let is_time = matches!(bytes, [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', ..]);
    if !(is_date || is_time) || text.len() > 40 {
        return None;
    }
    let mut fields = text.split(|c: char| !c.is_ascii_digit()).filter_map(|field| field.parse::<u32>().ok());
    let mut fields: Vec<_> = (0..if is_date { 6 } else { 3 }).map(|_| fields.next().unwrap_or(0)).collect();
    let (hour, half) = (fields.len() - 3, text.to_ascii_lowercase());
    if half.ends_with("am") || half.ends_with("pm") {
        fields[hour] = fields[hour] % 12 + if half.ends_with("pm") { 12 } else { 0 };
    }
    Some(fields.into_iter().fold(0.0, |moment, field| moment * 100.0 + f64::from(field)))
}

/// Orders two cells by their readings. Long integers that read the same are told apart by their digits.
pub fn compare(a: (f64, &str), b: (f64, &str)) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then_with(|| a.1.parse::<i128>().ok().cmp(&b.1.parse().ok()))
}

/// A decimal with no rounding, for sums.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact {
    units: i128,
    places: u32,
}

impl Exact {
    pub fn plus(self, text: &str) -> Option<Self> {
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        let other = Self { units: [whole, fraction].concat().parse().ok()?, places: fraction.len().try_into().ok()? };
        let places = self.places.max(other.places);
        let scaled = |it: Self| it.units.checked_mul(10_i128.checked_pow(places - it.places)?);
        Some(Self { units: scaled(self)?.checked_add(scaled(other)?)?, places })
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{:0width$}", self.units.unsigned_abs(), width = self.places as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - self.places as usize);
        write!(
            f,
            "{}{whole}{}{fraction}",
            if self.units < 0 { "-" } else { "" },
            if fraction.is_empty() { "" } else { "." }
        )
    }
}
