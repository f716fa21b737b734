//! Content that cannot be parsed is still condensed.

use super::{orders::*, shown::*};

#[tokio::test]
async fn a_record_is_found_in_malformed_or_truncated_content() {
    let (condenser, orders) = (Condenser::start().await, orders(300));
    let (minified, pretty, csv) = (json(&orders).to_string(), format!("{:#}", json(&orders)), csv(&orders));
    let xml = lines(300, |n| format!("<order><id>{}</id><price>{}</price>", orders[n].id, orders[n].price));
    let wanted = &orders[140];

    for content in [
        &minified[..minified.len() - 777],
        &minified[777..],
        &pretty[..pretty.len() - 777],
        &pretty.replace("\n  }", ",\n  }"),
        &minified.replace('"', "'"),
        &format!("{minified}\nConnection closed."),
        &csv.replacen("packed", "\"packed", 1),
        &csv.replacen("packed,", "", 9).replacen("shipped", "shipped,,,", 9),
        &format!("<orders>{xml}"),
    ] {
        condenser.condense(content, &wanted.id, 400).await.in_order(&[&wanted.id, &wanted.price.to_string()]);
    }
}

#[tokio::test]
async fn binary_content_is_described_or_cut_to_fit() {
    let condenser = Condenser::start().await;
    let mut random = fastrand::Rng::with_seed(3);
    let bytes: Vec<_> = (0..50_000).map(|_| random.u8(..)).collect();
    let base64: String = (0..50_000).map(|_| random.alphanumeric()).collect();

    for content in [&*String::from_utf8_lossy(&bytes), &"\0".repeat(5_000), &base64] {
        condenser.condense(content, "", 200).await.has(&["["]);
    }
}

#[tokio::test]
async fn very_deep_nesting_is_no_error() {
    let condenser = Condenser::start().await;

    for (start, open, close) in [
        ("", "[", "]"),
        ("", r#"{"a":"#, "}"),
        ("---\na: ", "{a: ", "}"),
        ("---\n", "- ", ""),
        ("<?xml version=\"1.0\"?>", "<a>", "</a>"),
        ("<!DOCTYPE html><html><body>", "<div>", "</div>"),
        ("# Title\n\n", "> ", ""),
    ] {
        for depth in [400, 20_000] {
            let content = format!("{start}{} \"kingfisher\" {}", open.repeat(depth), close.repeat(depth));
            condenser.condense(&content, "kingfisher", 150).await.has(&["kingfisher"]);
        }
    }
}

#[tokio::test]
async fn references_that_multiply_are_not_followed() {
    let condenser = Condenser::start().await;
    let yaml = lines(40, |n| format!("a{0}: &a{0} [*a{n}, *a{n}, *a{n}]", n + 1));
    let xml = lines(40, |n| format!("<!ENTITY a{} \"&a{n};&a{n};&a{n};\">", n + 1));

    for content in [
        format!("---\na0: &a0 [kingfisher]\n{yaml}"),
        format!("<?xml version=\"1.0\"?>\n<!DOCTYPE r [\n<!ENTITY a0 \"kingfisher\">\n{xml}]>\n<r>&a40;</r>"),
    ] {
        condenser.condense(&content, "kingfisher", 200).await.has(&["kingfisher"]);
    }
}
