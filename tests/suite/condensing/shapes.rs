//! What an expert would keep of each kind of output. What matters is always in the middle.

use serde_json::{Map, Value, json};

use super::{orders::*, shown::*};

async fn condense(content: &str, query: &str) -> Shown {
    Condenser::start().await.condense(content, query, 400).await
}

/// Filler, with something in the middle.
fn around(middle: &str, count: usize, filler: impl Fn(usize) -> String) -> String {
    lines(count, |n| if n == count / 2 { middle.into() } else { filler(n) })
}

fn sentence(n: usize) -> String {
    format!("The {} path runs beside the {} meadow, and is pleasant to walk in most seasons.", word(n), word(n + 500))
}

#[tokio::test]
async fn a_wide_json_object_keeps_the_value_asked_for_under_its_path() {
    let service = |n| (word(n), json!({ "port": 9_000 + n, "limits": { "memory": format!("{}Mi", 300 + n) } }));
    let content = Value::Object((0..200).map(service).collect::<Map<_, _>>()).to_string();

    condense(&content, &format!("memory limit of {}", word(117))).await.in_order(&[&word(117), "417Mi"]);
}

#[tokio::test]
async fn yaml_keeps_the_value_asked_for_under_its_parents() {
    let services =
        lines(150, |n| format!("  {}:\n    image: app:{n}\n    limits:\n      memory: {}Mi", word(n), 300 + n));

    let shown = condense(&format!("services:\n{services}"), &format!("memory limit of {}", word(77))).await;

    shown.in_order(&[&word(77), "377Mi"]);
}

#[tokio::test]
async fn xml_keeps_the_odd_element_with_its_parent() {
    let failed = r#"<case name="rounds_cents"><failure message="expected 14 but got 13"/></case>"#;
    let cases = around(failed, 300, |n| format!(r#"<case name="{}"/>"#, word(n)));

    condense(&format!("<suite>\n{cases}</suite>"), "").await.has(&["rounds_cents", "expected 14 but got 13"]);
}

#[tokio::test]
async fn a_log_keeps_its_rare_events_among_frequent_errors() {
    let rare = "2014-04-09T10:11:12 INFO leadership moved to node-7";
    let content = around(rare, 900, |n| match n % 3 {
        0 => format!("2014-04-09T10:11:{:02} ERROR probe {n} timed out after {} ms", n % 60, n * 7),
        _ => format!("2014-04-09T10:11:{:02} INFO served request {n}", n % 60),
    });

    condense(&content, "").await.has_line(rare).has(&["timed out"]);
}

#[tokio::test]
async fn a_json_log_keeps_its_error() {
    let error = json!({ "level": "error", "job": "j-4410", "msg": "bucket refused the upload" }).to_string();
    let content =
        around(&error, 400, |n| json!({ "level": "info", "job": format!("j-{n}"), "msg": "done" }).to_string());

    condense(&content, "").await.together(&["j-4410", "bucket refused the upload"]);
}

#[tokio::test]
async fn a_build_keeps_its_error_and_place_among_warnings() {
    let error = "error[E0308]: mismatched types\n  --> src/cart.rs:41:9\n   |\n41 |     total\n   |     ^^^^^ expected `u64`, found `f32`\n";
    let content = around(error, 120, |n| format!("warning: unused variable: `{0}`\n  --> src/{0}.rs:{n}:5\n", word(n)));

    condense(&content, "").await.in_order(&["mismatched types", "src/cart.rs:41:9", "expected `u64`, found `f32`"]);
}

#[tokio::test]
async fn a_test_run_keeps_the_failure_its_place_and_the_totals() {
    let failure = "not ok 150 - rounds cents\n#   at t/cart.t line 88.\n#          got: '1999'\n#     expected: '2001'";
    let content =
        around(failure, 300, |n| format!("ok {n} - reports an error for {}", word(n))) + "# 1 of 300 failed\n";

    condense(&content, "").await.in_order(&["rounds cents", "t/cart.t line 88", "1999", "2001", "1 of 300 failed"]);
}

#[tokio::test]
async fn a_stack_trace_keeps_its_root_cause_and_where_it_was_thrown() {
    let cause = "Caused by: java.net.BindException: Address in use\n\tat shop.Gateway.listen(Gateway.java:57)";
    let frames = around(cause, 200, |n| format!("\tat org.frame.{0}.call({0}.java:{n})", word(n)));

    let shown = condense(&format!("java.lang.IllegalStateException: cannot start\n{frames}"), "").await;

    shown.in_order(&["cannot start", "BindException: Address in use", "Gateway.java:57"]);
}

#[tokio::test]
async fn a_diff_keeps_every_file_name_and_the_hunk_asked_about() {
    let hunk =
        |n| format!("@@ -{n}0,2 +{n}0,2 @@ fn {}()\n let a = 1;\n-let b = {n};\n+let b = {};\n", word(n), n + 5_000);
    let file = |f: usize| {
        let hunks: String = (f * 20..f * 20 + 20).map(hunk).collect();
        format!("diff --git a/part{f}.rs b/part{f}.rs\n--- a/part{f}.rs\n+++ b/part{f}.rs\n{hunks}")
    };
    let content: String = (1..7).map(file).collect();

    let outline = condense(&content, "").await;
    let asked = condense(&content, &format!("What changed in {}?", word(71))).await;

    outline.has(&["part1.rs", "part2.rs", "part3.rs", "part4.rs", "part5.rs", "part6.rs"]);
    asked.in_order(&["part3.rs", "-let b = 71;", "+let b = 5071;"]);
}

#[tokio::test]
async fn grep_results_are_copied_as_they_are() {
    let hit = "logs/2026-05-01/app.log:10:disk full";
    let content =
        around(hit, 400, |n| format!("logs/2026-05-{:02}/app.log:{n}:disk checked by {}", n / 20 + 1, word(n)));

    condense(&content, "When was the disk full?").await.has_line(hit);
}

#[tokio::test]
async fn a_file_listing_keeps_the_largest_file() {
    let entry = |size: usize, name: &str| format!("-rw-r--r-- 1 root root {size:>8} Mar  3 10:15 {name}");
    let files =
        around(&entry(48_211_007, "archive.dat"), 300, |n| entry(n * 7_919 % 90_000, &format!("{}.dat", word(n + 99))));

    condense(&format!("total 60112\n{files}"), "Which file is the largest?")
        .await
        .together(&["48211007", "archive.dat"]);
}

#[tokio::test]
async fn a_list_of_paths_keeps_the_one_asked_for() {
    let content = around("./src/billing/refund_policy.rs", 600, |n| format!("./src/{}/{}.rs", word(n / 30), word(n)));

    condense(&content, "Where are refunds handled?").await.has(&["billing", "refund_policy.rs"]);
}

#[tokio::test]
async fn source_code_keeps_its_outline_or_the_function_asked_for() {
    let body = |f| lines(14, |n| format!("    total = total * {} + len(items[{n}])", f * 100 + n));
    let function = |f| format!("def load_{}(items):\n    total = 0\n{}    return total\n", word(f), body(f));
    let content = format!("import os\n\n{}", lines(16, function));

    let outline = condense(&content, "").await;
    let asked = condense(&content, &format!("What does load_{} do?", word(9))).await;

    for f in 0..16 {
        outline.has(&[&format!("def load_{}(items)", word(f))]);
    }
    asked.has(&[function(9).trim_end()]);
}

#[tokio::test]
async fn html_keeps_the_section_asked_for_without_markup_or_scripts() {
    let wanted = "<h2>Parking</h2><p>Leave cars &amp; vans behind the <b>old</b> mill.</p>";
    let sections = around(wanted, 80, |n| format!("<h2>{}</h2><p>{}</p>", word(n), sentence(n)));
    let content =
        format!("<!DOCTYPE html><html><head><script>track('parking')</script></head><body>{sections}</body></html>");

    let shown = condense(&content, "parking").await;

    shown.in_order(&["## Parking", "Leave cars & vans behind the", "mill."]).lacks(&["<p>", "track("]);
}

#[tokio::test]
async fn prose_keeps_the_sentence_asked_about_even_inside_one_long_line() {
    let condenser = Condenser::start().await;
    let english = around("The last ferry leaves the quay at a quarter past nine.", 200, sentence);
    let chinese = around("末班渡轮晚上九点一刻离开码头。", 200, |n| {
        format!("第{n}条小路沿着草地延伸，四季都适合散步。")
    });

    for (content, query, fact) in [
        (english.replace('\n', "\n\n"), "When do ferries stop?", "a quarter past nine"),
        (english.replace('\n', " "), "When do ferries stop?", "a quarter past nine"),
        (chinese.replace('\n', ""), "渡轮几点停？", "九点一刻"),
    ] {
        condenser.condense(&content, query, 200).await.has(&[fact]);
    }
}

#[tokio::test]
async fn a_mixture_keeps_what_matters_in_each_part() {
    let orders = orders(200);
    let wanted = orders.iter().filter(|order| order.region == "West").min_by_key(|order| order.price).unwrap();
    let log = around("fatal: mirror is unreachable", 200, |n| format!("copied {}", word(n)));

    for records in [format!("{:#}\n", json(&orders)), csv(&orders)] {
        let shown = condense(&format!("$ orders export\n{records}$ sync\n{log}"), "cheapest order in the West").await;
        shown.together(&[&wanted.id, &wanted.price.to_string()]).has_line("fatal: mirror is unreachable");
    }
}
