//! The words that spell numbers.

/// From zero on.
pub const BELOW_TWENTY: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
/// From twenty on.
pub const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

#[rustfmt::skip]
pub const SCALES: [(&str, f64); 13] = [
    ("dozen", 12.0), ("hundred", 1e2), ("thousand", 1e3), ("k", 1e3), ("grand", 1e3), ("million", 1e6), ("billion", 1e9),
    ("bn", 1e9), ("十", 10.0), ("百", 1e2), ("千", 1e3), ("万", 1e4), ("亿", 1e8),
];

/// Words that may stand for a number, as they do in a date, each row from one on.
pub const IN_ORDER: [&str; 3] = [
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
];

/// Before one of these a Chinese numeral counts something. Elsewhere it is often part of a word, as in 四川.
pub const MEASURES_ZH: &str = "个位人名天晚夜周月年岁号日点元块件张间次台份倍层";
