//! Condensing keeps what the next step needs, marks what it leaves out, and keeps the original.

mod asks;
mod counts;
mod damaged;
mod formats;
mod lossless;
mod orders;
mod properties;
mod shapes;
mod shown;

use memcar::pb::*;
use tonic::Code;

use self::shown::{Condenser, lines};
use crate::pod::*;

#[tokio::test]
async fn what_fits_comes_back_unchanged() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    for content in
        ["", "  \r\n\ttabs\n\n", r#"[{"a":null},{"a":""},{},9007199254740993,2.50,"\u4e2d"]"#, &build_log(50)]
    {
        let exact = tokens(Encoding::O200kBase, content);
        let expected = CondenseResponse { content: content.into(), handle: String::new(), token_count: exact };
        assert_eq!(chat.condense(content, "anything", exact).await, expected);
    }
}

#[tokio::test]
async fn condensed_output_fits_any_budget_by_an_independent_count() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    for content in [build_log(1_000), build_log(1_000).replace('\n', " "), "渡轮今晚停航🦀".repeat(1_000)] {
        for encoding in [Encoding::O200kBase, Encoding::Cl100kBase] {
            for (max_tokens, budget) in [(100, 100), (333, 333), (0, 2_000)] {
                let request =
                    CondenseRequest { encoding: encoding.into(), ..chat.condense_request(&content, "", max_tokens) };
                let condensed = chat.client().condense(request).await.unwrap().into_inner();
                let counted = tokens(encoding, &condensed.content);
                assert!(
                    counted <= condensed.token_count && condensed.token_count <= budget,
                    "{counted}: {condensed:?}"
                );
                assert!(condensed.content.lines().count() > 1, "nothing but the marker: {condensed:?}");
            }
        }
    }
}

#[tokio::test]
async fn the_lines_that_a_query_asks_for_are_copied_exactly() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    for (line, query) in [
        ("2011-11-03T04:05:06 turbine 0042 drew 2.50 kW", "turbine"),
        ("var/2025-12-31/mail.log:88:quota exceeded for 9007199254740993", "quota"),
        ("[提示] 证书即将过期", "证书"),
        (r#"  {"sensor":null,"label":"","extra":{}},"#, "sensor"),
    ] {
        let condensed = chat.condense(&build_log_around(line, 600), query, 300).await;
        assert!(condensed.content.lines().any(|kept| kept == line), "{line}: {}", condensed.content);
    }
}

#[tokio::test]
async fn trouble_that_is_no_failed_test_is_kept_unasked_and_given_no_verdict() {
    let condenser = Condenser::start().await;

    for line in [
        "ModuleNotFoundError: No module named 'yaml'",
        "ImportError while importing test module 'tests/test_cart.py'.",
        "order.go:12:2: undefined: merge",
    ] {
        let shown = condenser.condense(&build_log_around(line, 600), "", 200).await;
        shown.has_line(line).lacks(&["pass", "PASS", "fail", "FAIL", "succe"]);
    }
}

#[tokio::test]
async fn each_of_several_commands_keeps_its_summary_on_a_line_of_its_own() {
    let summaries = [
        "test result: ok. 14 passed; 0 failed; 1 ignored",
        "===== 2 failed, 31 passed in 4.10s =====",
        "added 212 packages, and audited 213 packages in 3s",
        "Found 3 errors in 2 files (checked 40 source files)",
    ];
    let output: String = summaries.iter().map(|line| build_log_around(line, 200)).collect();

    let shown = Condenser::start().await.condense(&output, "", 400).await;

    for line in summaries {
        shown.has_line(line);
    }
}

#[tokio::test]
async fn every_gap_between_lines_is_marked_in_place_with_its_size() {
    const WORDS: [&str; 8] = ["opened", "the", "valve", "near", "boiler", "slowly", "then", "waited"];
    let mut random = fastrand::Rng::with_seed(1);
    let output = lines(500, |n| format!("{} mark_{n}", [(); 7].map(|()| WORDS[random.usize(..8)]).join(" ")));
    let gap = regex::Regex::new(r"^\[… (\d+) lines?\b.*\]$").unwrap();

    let shown = Condenser::start().await.condense(&output, "mark_250", 300).await;

    let mut rest = output.lines();
    for line in shown.has(&["mark_250"]).lines() {
        if let Some(gap) = gap.captures(line) {
            assert!(rest.nth(gap[1].parse::<usize>().unwrap() - 1).is_some(), "{shown}");
        } else if !line.starts_with('[') {
            assert_eq!(rest.next(), Some(line), "{shown}");
        }
    }
    assert_eq!(rest.next(), None, "{shown}");
}

#[tokio::test]
async fn an_array_that_was_cut_says_by_how_much_beside_its_count() {
    let items: Vec<_> = orders::orders(120).iter().map(orders::Order::json).collect();
    let output = serde_json::json!({ "count": 120, "items": items, "cursor": "c_7f3a" }).to_string();

    let shown = Condenser::start().await.condense(&output, "", 500).await;

    let omitted = 120 - shown.lines().filter(|line| !line.starts_with('[') && line.contains("SO-")).count();
    shown.together(&["count", "120"]).notes(&[&format!("{omitted} rows")]).has(&["c_7f3a"]);
}

#[tokio::test]
async fn text_that_opens_with_a_bracket_is_not_taken_for_json() {
    let output = format!("[notice] 构建成功\n{}", lines(400, |n| format!("[debug] 已复制文件 {n}")));

    Condenser::start().await.condense(&output, "", 200).await.has_line("[notice] 构建成功");
}

#[tokio::test]
async fn the_marker_leads_to_the_original_even_after_a_restart() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "");
    let output = build_log_around("\u{1b}[31m红色\u{1b}[0m\r\n\0", 30_000);

    let condensed = chat.condense(&output, "", 200).await;
    pod.restart().await;

    let marker = condensed.content.lines().next().unwrap();
    assert!(["intact", "expand", &condensed.handle].iter().all(|part| marker.contains(part)), "{condensed:?}");
    assert!(chat.expands_to(&condensed.handle, &output).await);
    assert_eq!(chat.condense(&output, "", 200).await, condensed);
}

#[tokio::test]
async fn a_budget_too_small_for_the_marker_is_refused() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    let refusal = chat.client().condense(chat.condense_request(&build_log_around("gearbox", 100), "", 3)).await;

    assert!(refusal.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL").contains("max_tokens"));
    assert!(!pod.store_holds("gearbox"));
}
