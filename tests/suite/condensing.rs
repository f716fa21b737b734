//! Condensing copies lines, marks what it leaves out, and keeps the original.

use memcar::pb::*;
use tonic::Code;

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
                assert!(counted > budget / 4, "most of {budget} tokens went unused: {condensed:?}");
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
async fn lines_from_several_commands_are_kept_apart() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let telling = [
        "ModuleNotFoundError: No module named 'yaml'",
        "cart.go:31:9: undefined: subtotal",
        "test result: ok. 14 passed; 0 failed; 1 ignored",
        "===== 2 failed, 31 passed in 4.10s =====",
    ];
    let output: String = telling.iter().map(|line| build_log_around(line, 200)).collect();

    let condensed = chat.condense(&output, "yaml subtotal passed", 500).await;

    for line in telling {
        assert!(condensed.content.lines().any(|kept| kept == line), "{line}: {}", condensed.content);
    }
}

#[tokio::test]
async fn every_gap_is_marked_in_place_with_its_size() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(500);
    let gap = regex::Regex::new(r"^\[… (\d+) characters …\]$").unwrap();

    let condensed = chat.condense(&output, "unit_250", 300).await.content;

    // Skipping what each marker says, give or take the line breaks around it, leads to the next line shown.
    let mut rest = output.as_str();
    for line in condensed.lines().skip(1) {
        rest = match gap.captures(line) {
            Some(gap) => {
                let size: usize = gap[1].parse().unwrap();
                let next_line = rest[size - 2..].find('\n').filter(|&slack| slack <= 2).expect(&condensed);
                &rest[size - 2 + next_line + 1..]
            }
            None => rest.strip_prefix(line).and_then(|rest| rest.strip_prefix('\n')).expect(&condensed),
        };
    }
    assert!(rest.is_empty() && condensed.contains("unit_250"), "{condensed}");
}

#[tokio::test]
async fn the_marker_leads_to_the_original_even_after_a_restart() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("ada", "");
    let output = build_log_around("\u{1b}[31m红色\u{1b}[0m\r\n\0", 30_000);

    let condensed = chat.condense(&output, "", 200).await;
    pod.restart().await;

    assert!(condensed.content.contains("intact") && condensed.content.contains(&condensed.handle), "{condensed:?}");
    assert!(chat.expands_to(&condensed.handle, &output).await);
    assert_eq!(chat.condense(&output, "", 200).await, condensed);
}

#[tokio::test]
async fn a_budget_too_small_for_the_marker_is_refused() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");

    let refusal = chat.client().condense(chat.condense_request(&build_log_around("gearbox", 100), "", 3)).await;

    assert!(refusal.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL").contains("max_tokens"));
    assert!(!pod.files_hold("gearbox"));
}
