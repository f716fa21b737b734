//! Where saying the same more briefly is enough, nothing is dropped.

use itertools::Itertools;
use memcar::pb::Encoding;

use super::{orders::*, shown::*};
use crate::pod::tokens;

#[tokio::test]
async fn records_become_a_table_with_constant_columns_said_once() {
    let orders = orders(40);
    let mut records = json(&orders);
    for record in records.as_array_mut().unwrap() {
        record["carrier"] = "Overland Freight and Parcel".into();
    }
    let budget = tokens(Encoding::O200kBase, &table(&orders, |cells| cells.join("|"))) + 200;

    let shown = Condenser::start().await.condense(&format!("{records:#}"), "the cheapest", budget).await;

    for order in &orders {
        assert_eq!(COLUMNS.map(|column| shown.cell(&order.id, column).to_owned()), order.cells(), "{shown}");
    }
    assert_eq!(shown.lines().filter(|line| line.contains("Overland Freight and Parcel")).count(), 1, "{shown}");
    shown.lacks(&["omitted", "…"]);
}

#[tokio::test]
async fn values_that_look_alike_stay_distinct_and_exact() {
    let exact = ["null", "9007199254740993", "9007199254740992", "1.10", "1.1", "1e3", "-0", "true", "7"];
    let strings = [r#""""#, r#""null""#, r#""true""#, r#""7""#, r#""007""#, r#"" 7""#];
    let fields = exact.iter().chain(&strings).map(|value| format!(r#","v":{value}"#)).chain([String::new()]);
    let records = fields.enumerate().map(|(n, field)| format!(r#"{{"key":"k{n}"{field}}}"#)).collect_vec();
    let content = format!("[{}]", records.join(&format!(",{}", " \n\t".repeat(40))));

    let shown = Condenser::start().await.condense(&content, "", 300).await;

    let cells = (0..records.len()).map(|n| shown.cell(&format!("k{n}"), "v")).collect_vec();
    assert_eq!(cells[..exact.len()], exact, "{shown}");
    assert!(cells.iter().all_unique(), "{shown}");
    shown.has(&["007"]);
}

#[tokio::test]
async fn csv_cells_are_copied_and_not_read_as_numbers() {
    let odd = "007,East,packed,1.10,9007199254740993,2024-02-30\n";
    let content = csv(&orders(300)) + odd;

    let shown = Condenser::start().await.condense(&content, "order 007", 300).await;

    assert_eq!(["price", "weight"].map(|column| shown.cell("007", column)), ["1.10", "9007199254740993"], "{shown}");
}

#[tokio::test]
async fn colours_and_progress_redraws_go() {
    let progress = (0..=100).map(|percent| format!("\u{1b}[2Kfetching {percent}%")).join("\r");
    let steps = lines(20, |n| format!("\u{1b}[1m\u{1b}[38;5;40mbuilt\u{1b}[0m {}", word(n)));

    let shown = Condenser::start().await.condense(&format!("{progress}\n{steps}"), "", 200).await;

    shown.has_line("fetching 100%").lacks(&["\u{1b}", "\r", "99%", "…"]);
    for n in 0..20 {
        shown.has_line(&format!("built {}", word(n)));
    }
}

#[tokio::test]
async fn repeated_lines_are_folded_in_place_with_their_count() {
    let waiting = "waiting for the lock\n";
    let content = format!("starting\n{}got it\n{}done\n", waiting.repeat(300), waiting.repeat(41));

    let shown = Condenser::start().await.condense(&content, "", 150).await;

    shown.in_order(&["starting", "lock", "×300]", "got it", "lock", "×41]", "done"]).lacks(&["…"]);
}
