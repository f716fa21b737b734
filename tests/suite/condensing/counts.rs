//! What memcar says of an output in its own words is true, however the question or the values are put.

use super::shown::*;

/// 200 rows: four cities in turn, prices from 101, sizes from 1M, and 50 rows on each of four days.
fn sales() -> String {
    let row = |n: usize| {
        let city = ["Oslo", "Paris", "Lima", "Pune"][n % 4];
        format!("{},{city},{},{}M,2026-03-0{}T10:{:02}:00", n + 1, 101 + n, n + 1, 1 + n / 50, n % 50)
    };
    format!("id,city,price,size,placed\n{}", lines(200, row))
}

#[tokio::test]
async fn the_count_of_matching_rows_is_right_for_denials_units_and_days() {
    let condenser = Condenser::start().await;
    for (query, count) in [
        ("not in Oslo or Paris", 100),
        ("price no more than 150", 50),
        ("price not over 150", 50),
        ("in Oslo with price over 9000", 0),
        ("size over 150M", 50),
        ("between 2026-03-01 and 2026-03-02", 100),
        ("after 2026-03-03", 50),
    ] {
        condenser.condense(&sales(), query, 400).await.notes(&[&format!("200 rows, {count} match")]);
    }
    condenser.condense(&sales(), "top 3 by price", 400).await.lacks(&["match"]).has(&["|300|", "|298|"]);
}

#[tokio::test]
async fn a_range_runs_from_the_least_to_the_greatest() {
    let condenser = Condenser::start().await;
    let row =
        |n: usize| format!("{},9007199254740992{n:03},{:02}:30 {}", word(n), 1 + n % 12, ["AM", "PM"][n / 12 % 2]);
    let shown = condenser.condense(&format!("name,serial,at\n{}", lines(300, row)), "", 400).await;
    shown.notes(&["9007199254740992000 to 9007199254740992299", "12:30 AM to 11:30 PM"]);
}

#[tokio::test]
async fn a_long_constant_is_counted_as_omitted_and_a_hostile_value_is_only_a_value() {
    let condenser = Condenser::start().await;
    let row = |n: usize| serde_json::json!({"name": word(n), "took": "1s".repeat(if n == 0 { 200_000 } else { 1 }), "terms": "x ".repeat(200)});
    condenser.condense(&lines(30, |n| row(n).to_string()), "", 400).await.notes(&["columns omitted", "terms"]);
}

#[tokio::test]
async fn a_failure_beside_a_success_on_one_line_is_kept() {
    let step = |n: usize| {
        if n == 90 { "step 90 tests: 3 passed, 2 FAILED".into() } else { format!("step {n} compile passed") }
    };
    Condenser::start().await.condense(&lines(200, step), "", 150).await.has(&["2 FAILED"]);
}

#[tokio::test]
async fn carriage_returns_may_end_the_lines_of_a_table() {
    let table =
        format!("id,name,share\n{}", lines(200, |n| format!("{n},{},{n}%", word(n)))).replace('\n', "\r") + "\n";
    Condenser::start().await.condense(&table, "", 300).await.notes(&["200 rows"]);
}

#[tokio::test]
async fn diffs_and_matches_are_counted_by_their_structure() {
    let condenser = Condenser::start().await;
    let changes = lines(100, |n| format!("--- {}\n+++ {}", word(n), word(n + 1)));
    let diff = format!("--- a/q.sql\n+++ b/q.sql\n@@ -1,100 +1,100 @@\n{}\n-- \n2.47\n", changes.trim_end());
    condenser.condense(&diff, "", 200).await.notes(&["1 files changed, +100 -100"]);

    let matches = lines(200, |n| format!("logs/app.log.{}:{n}:{}", n % 5, word(n)));
    condenser.condense(&matches, "", 400).await.notes(&["in 5 files: logs/app.log.0 40"]);
}
