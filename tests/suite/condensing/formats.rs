//! The same records, saved in another ordinary way, give the same facts.

use itertools::Itertools;
use serde_json::json;

use super::{orders::*, shown::*};

/// Only reading the content as records finds this row, and counts its like.
async fn read_as_records(contents: impl IntoIterator<Item = String>) {
    let (condenser, orders) = (Condenser::start().await, orders(300));
    let matching = orders.iter().filter(|order| order.region == "West" && order.status == "shipped").collect_vec();
    let wanted = matching.iter().min_by_key(|order| order.price).unwrap();
    for content in contents {
        let shown = condenser.condense(&content, "cheapest shipped order in the West", 400).await;
        shown.together(&[&wanted.id, &wanted.price.to_string()]);
        shown.notes(&["300 rows", &format!("{} match", matching.len())]).lacks(&["\r", "\u{feff}"]);
    }
}

#[tokio::test]
async fn csv_with_any_delimiter() {
    read_as_records([",", ";", "\t", "|", ", "].map(|between| table(&orders(300), |cells| cells.join(between)))).await;
}

#[tokio::test]
async fn csv_as_spreadsheets_save_it() {
    let csv = csv(&orders(300));
    read_as_records([
        format!("\u{feff}{csv}"),
        csv.replace('\n', "\r\n"),
        csv.trim_end().into(),
        table(&orders(300), |cells| format!("\"{}\"", cells.join("\",\""))),
        table(&orders(300), |cells| cells.join(",") + ",,"),
    ])
    .await;
}

#[tokio::test]
async fn csv_with_a_title_above_the_header() {
    let csv = csv(&orders(300));
    read_as_records(
        ["Orders of 2024\n", "Orders, all regions\n\n", "Orders,,,,,\n,,,,,\n"].map(|title| format!("{title}{csv}")),
    )
    .await;
}

#[tokio::test]
async fn csv_with_empty_rows() {
    let csv = csv(&orders(300));
    read_as_records(
        ["\n\n", "\n,,,,,\n"].map(|gap| csv.lines().chunks(40).into_iter().map(|mut rows| rows.join("\n")).join(gap)),
    )
    .await;
}

#[tokio::test]
async fn csv_with_delimiters_and_line_breaks_inside_quotes() {
    let remark = |cells: &[String]| if cells[0] == "id" { "remark" } else { "\"ring twice,\nsay \"\"parcel\"\"\"" };
    read_as_records([table(&orders(300), |cells| format!("{},{}", cells.join(","), remark(&cells)))]).await;
}

#[tokio::test]
async fn json_however_it_is_laid_out() {
    let records = json(&orders(300));
    let pretty = format!("{records:#}");
    read_as_records([records.to_string(), format!("\u{feff}{pretty}"), pretty.replace('\n', "\r\n"), pretty]).await;
}

#[tokio::test]
async fn json_lines() {
    let records = orders(300).iter().map(Order::json).collect_vec();
    let pretty = records.iter().map(|record| format!("{record:#}")).join("\n");
    read_as_records(["\n", "\r\n", "\n\n"].map(|between| records.iter().join(between)).into_iter().chain([pretty]))
        .await;
}

#[tokio::test]
async fn json_inside_an_envelope_or_a_string() {
    let records = json(&orders(300));
    let envelopes = [
        json!({ "ok": true, "data": { "page": 1, "orders": records } }),
        json!({ "content": [{ "type": "text", "text": records.to_string() }] }),
        json!(records.to_string()),
    ];
    read_as_records(envelopes.map(|envelope| envelope.to_string())).await;
}

#[tokio::test]
async fn json_with_nested_records() {
    let nested = |order: &Order| json!({ "id": order.id, "to": { "region": order.region }, "sale": { "status": order.status, "price": order.price } });
    read_as_records([json!(orders(300).iter().map(nested).collect_vec()).to_string()]).await;
}

#[tokio::test]
async fn tables_drawn_for_people() {
    let orders = orders(300);
    let ruled = |table: String, rule: &str| table.replacen('\n', &format!("\n{rule}\n"), 1);
    let padded = |cells: [String; 6]| cells.map(|cell| format!("{cell:<12}"));
    read_as_records([
        ruled(table(&orders, |cells| format!("| {} |", cells.join(" | "))), "|---|---|---|--:|--:|---|"),
        ruled(table(&orders, |cells| padded(cells).join("|")), &["------------"; 6].join("+")) + "(300 rows)\n",
        table(&orders, |cells| padded(cells).concat().trim_end().into()),
    ])
    .await;
}

#[tokio::test]
async fn records_in_yaml_and_xml() {
    let each = |record: fn(&str) -> String, field: fn(&str, &str) -> String| -> String {
        let fields =
            |order: &Order| COLUMNS.iter().zip(order.cells()).map(|(name, value)| field(name, &value)).join("");
        orders(300).iter().map(|order| record(&fields(order))).collect()
    };
    let yaml = each(|fields| format!("- {}", fields.trim_start()), |name, value| format!("  {name}: {value}\n"));
    let elements =
        each(|fields| format!("<order>{fields}</order>\n"), |name, value| format!("<{name}>{value}</{name}>"));
    let attributes = each(|fields| format!("<order{fields}/>\n"), |name, value| format!(" {name}=\"{value}\""));
    read_as_records([
        format!("orders:\n{yaml}"),
        format!("<?xml version=\"1.0\"?>\n<orders>\n{elements}</orders>\n"),
        format!("<orders>\n{attributes}</orders>\n"),
    ])
    .await;
}

#[tokio::test]
async fn escaped_characters_are_matched_and_shown_as_characters() {
    let (condenser, mut orders) = (Condenser::start().await, orders(300));
    orders[140].status = "海关扣留🦀";
    let plain = in_chinese(&json(&orders).to_string());
    let escape = |unit| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    let escaped: String = plain.encode_utf16().map(escape).collect();

    let shown = condenser.condense(&escaped, "哪个订单被海关扣留？", 400).await;

    shown.together(&[&orders[140].id, "海关扣留🦀"]).lacks(&["\\u"]);
    assert!(shown.lines().eq(condenser.condense(&plain, "哪个订单被海关扣留？", 400).await.lines()), "{shown}");
}
