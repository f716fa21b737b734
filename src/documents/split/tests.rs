//! Documents in each format, and the passages that they give.

use itertools::Itertools;

use super::*;

/// Each passage after its headings.
fn outline(content: &str, format: Format) -> Vec<String> {
    let lines = |section: &Section| {
        section.passages.iter().map(|passage| format!("{}: {passage}", section.headings.join(" > "))).collect_vec()
    };
    split(content, format).sections.iter().flat_map(lines).collect()
}

fn passages(content: &str, format: Format) -> Vec<String> {
    split(content, format).sections.into_iter().flat_map(|section| section.passages).collect()
}

#[test]
fn every_format_gives_the_same_outline() {
    let documents = [
        (
            Format::Markdown,
            "Shop\n====\n\nHello.\n\n## 1 *Returns*\n### 1.1 Fees\nNone\nat all.\n## 2 配送\n三天\n送达。",
        ),
        (Format::Text, "Shop\n====\nHello.\n\n1 Returns\n\n1.1 Fees\n\n  None\n  at all.\n\n2 配送\n\n三天\n送达。"),
        (
            Format::Html,
            "<h1>Shop</h1>Hello.<h2>1 Returns</h2><h3>1.1 Fees</h3>None\nat all.<h2>2 配送</h2>三天\n送达。",
        ),
    ];
    for (format, content) in documents {
        assert_eq!(split(content, format).title.as_deref(), Some("Shop"));
        assert_eq!(outline(content, format), [": Hello.", "1 Returns > 1.1 Fees: None at all.", "2 配送: 三天送达。"]);
        assert_eq!(split(&format!("\u{feff}{}", content.replace('\n', "\r\n")), format), split(content, format));
    }
}

#[test]
fn front_matter_gives_the_title_and_a_fence_hides_headings() {
    let content = "---\ntitle: \"Setup\"\ndraft: true\n---\n# Build\n```sh\n# as root\nmake\n```\n\n---\nKept\n\n---\n";
    assert_eq!(split(content, Format::Markdown).title.as_deref(), Some("Setup"));
    assert_eq!(outline(content, Format::Markdown), ["Build: ```sh\n# as root\nmake\n```\n\nKept"]);
}

#[test]
fn a_lead_in_stays_with_what_it_leads_to() {
    let filler = "Some words to fill the passage. ".repeat(21);
    for format in [Format::Markdown, Format::Text] {
        for led in ["- a box of the right size\n- tape", "    make install PREFIX=/opt/shop"] {
            let found = passages(&format!("{filler}\n\nYou need:\n\n{led}"), format);
            assert_eq!(found[1], format!("You need:\n{}", led.trim_start()));
        }
    }
}

#[test]
fn each_piece_of_a_table_has_its_header() {
    let rows = (0..200).map(|n| format!("| zone {n} | {n} euros |")).join("\n");
    let found = passages(&format!("| Zone | Fee |\n|---|---|\n{rows}"), Format::Markdown);
    assert!(found.len() > 1);
    assert_eq!(found.iter().map(|piece| piece.strip_prefix("| Zone | Fee |\n").unwrap()).join("\n"), rows);
}

#[test]
fn a_heading_is_clipped_and_one_over_nothing_is_kept_as_text() {
    let content = format!("## {}\nText.\n## Closed on Sundays", "茶".repeat(100));
    assert_eq!(
        outline(&content, Format::Markdown),
        [format!("{}: Text.", "茶".repeat(66)), ": Closed on Sundays".into()]
    );
}

#[test]
fn wrapped_prose_is_cut_only_between_sentences() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let (opening, word, wrap, end) =
            if rng.bool() { ("Tea", " leaf", "\nleaf", ". ") } else { ("茶", "叶", "\n叶", "。") };
        let mut content = String::new();
        for _ in 0..rng.usize(1..40) {
            content.push_str(opening);
            content.extend((0..rng.usize(1..200)).map(|_| if rng.u8(..10) == 0 { wrap } else { word }));
            content.extend([end, if rng.u8(..4) == 0 { "\n\n" } else { "" }]);
        }
        for format in [Format::Markdown, Format::Text, Format::Html] {
            let found = passages(&content, format);
            for passage in &found {
                assert!(passage.starts_with(opening) && passage.ends_with(end.trim()), "{passage}");
                assert!(passage.len() <= 700 || passage.matches(opening).count() == 1, "{passage}");
                assert!(!passage.contains(" 叶") && !passage.contains("leafleaf"), "{passage}");
            }
            assert_eq!(found.concat().matches(word.trim()).count(), content.matches(word.trim()).count());
        }
    }
}

#[test]
fn any_input_gives_passages_of_a_bounded_size() {
    let mut rng = fastrand::Rng::with_seed(4);
    let long = "x".repeat(1_500);
    let fragments = [
        "\n", "\n\n", "# ", "- ", "1. ", "> ", "```", "|a|b|\n", "|-|-|\n", "===", "<p>", "  ", "茶。", "[^1]: ", &long,
    ];
    for _ in 0..2_000 {
        let content: String = (0..rng.usize(..40)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        for format in [Format::Markdown, Format::Text, Format::Html] {
            for passage in passages(&content, format) {
                assert!(!passage.trim().is_empty() && passage.len() <= 4_500, "{content:?}");
            }
        }
    }
}
