//! What holds for any content, query and budget.

use fastrand::Rng;
use itertools::Itertools;
use memcar::pb::*;
use regex::Regex;
use tonic::Code;

use super::{orders::*, shown::*};
use crate::pod::*;

/// The first line and one marker always fit in this.
const ENOUGH: u32 = 40;

#[rustfmt::skip]
const PIECES: [&str; 40] = [
    "\n", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", ",", ";", "|", ": ", "- ", "# ", "\"", "'", "\\", "{", "}",
    "[", "]", "<", ">", "</p>", "@@ ", "```", "\0", "\u{1b}[31m", "\u{feff}", "\u{2028}", "e\u{301}", "İ", "渡轮", "🦀",
    "error", "null", "-1.50", "1e999", "99999999999999999999999999999999999999999", "<|endoftext|>",
];

const QUERIES: [&str; 9] = [
    "",
    "",
    "cheapest shipped order in the West",
    "total price over 1100",
    "top 99999999999999999999 by weight",
    "华东最新的三个订单",
    "why the error?",
    "komiba",
    "İ ( [ \\ 🦀",
];

fn well_formed(random: &mut Rng) -> String {
    let count = random.usize(1..120);
    let orders = orders(count);
    let each = |line: fn(String, &Order) -> String| lines(count, |n| line(word(n), &orders[n]));
    match random.usize(..13) {
        0 => json(&orders).to_string(),
        1 => format!("{:#}", serde_json::json!({ "count": count, "data": { "orders": json(&orders) } })),
        2 => each(|_, order| order.json().to_string()),
        3 => in_chinese(&csv(&orders)),
        4 => table(&orders, |cells| cells.map(|cell| format!("{cell:<12}")).concat()),
        5 => table(&orders, |cells| format!("| {} |", cells.join(" | "))).replacen('\n', "\n|-|-|-|-|-|-|\n", 1),
        6 => each(|name, order| format!("{name}:\n  id: {}\n  sizes:\n    - {}", order.id, order.weight)),
        7 => format!("<all>{}</all>", each(|name, order| format!("<one id=\"{}\"> {name} </one>", order.id))),
        8 => format!("<html><body>{}", each(|name, order| format!("<h2> {name} </h2> <p> See {}. </p>", order.id))),
        9 => {
            each(|name, order| format!("--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{}\n+{}", order.weight, order.price))
        }
        10 => each(|name, order| format!("fn {name}() -> u32 {{\n    {}\n}}\n", order.price)),
        11 => each(|name, order| format!("src/{name}.rs:{}: error: {} is {}", order.weight, order.id, order.status)),
        _ => each(|name, order| format!("{}T10:11:12 INFO {name} took {} ms", order.placed, order.price)),
    }
}

fn arbitrary(random: &mut Rng) -> String {
    let piece = |random: &mut Rng| match random.usize(..8) {
        0 => random.char(..).to_string(),
        1 => format!(" {} ", word(random.usize(..999))),
        _ => PIECES[random.usize(..PIECES.len())].into(),
    };
    (0..random.usize(..1_500)).map(|_| piece(random)).collect()
}

fn mutated(random: &mut Rng) -> String {
    let mut text = well_formed(random);
    for _ in 0..random.usize(1..6) {
        let from = text.floor_char_boundary(random.usize(..=text.len()));
        let to = text.floor_char_boundary(from + random.usize(..80));
        match random.usize(..7) {
            0 => text.truncate(from),
            1 => text.replace_range(from..to, ""),
            2 => text.insert_str(from, &text[from..to].repeat(random.usize(..30))),
            3 => text.insert_str(from, &well_formed(random)),
            _ => text.insert_str(from, PIECES[random.usize(..PIECES.len())]),
        }
    }
    text
}

/// Finds words and numbers that are neither memcar's own nor the original's.
struct Inventions {
    own: Regex,
    unseen: Regex,
    value: Regex,
}

impl Inventions {
    fn new() -> Self {
        Self {
            // Notes, row numbers, headings for columns that had none, and the escapes in quoted strings.
            own: Regex::new(r"(?m)\[.*\]|^ *\d+ ?\||\b(key|text|value)\b|\\u[0-9a-fA-F]{4}|\\[a-z]").unwrap(),
            // What may vanish from the middle of a word.
            unseen: Regex::new(r#"\x1b\[[0-9;]*[@-~]|</?[a-z][^<>]*>|[\x00-\x08\x1b\u{feff}"]"#).unwrap(),
            value: Regex::new(r"[0-9]+(\.[0-9]+)?|[A-Za-z]{2,}|\p{Han}").unwrap(),
        }
    }

    fn of(&self, shown: &str, original: &str) -> Vec<String> {
        let (copied, plain) = (self.own.replace_all(shown, " "), self.unseen.replace_all(original, ""));
        let values = self.value.find_iter(&copied).map(|value| value.as_str()).unique();
        values.filter(|value| !original.contains(value) && !plain.contains(value)).map(String::from).collect()
    }
}

/// Two processes answer, so that neither a cache nor the seed of a hash map can hide a difference.
async fn holds_for(content: fn(&mut Rng) -> String) {
    let pods = [Pod::start().await, Pod::start().await];
    let [chat, twin] = pods.each_ref().map(|pod| pod.chat("ada", "monday"));
    let (inventions, mut condensed) = (Inventions::new(), 0);

    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let (content, query) = (content(random), QUERIES[random.usize(..QUERIES.len())]);
        let most = [60, 200, 600, 2_000][random.usize(..4)];
        let (budget, encoding) = (random.u32(1..most), [Encoding::O200kBase, Encoding::Cl100kBase][random.usize(..2)]);
        let request = CondenseRequest { encoding: encoding.into(), ..chat.condense_request(&content, query, budget) };
        let case = format!("seed {seed}, {budget} tokens, asked {query:?} of {content:?}");

        let answer = match chat.client().condense(request.clone()).await {
            Ok(answer) => answer.into_inner(),
            Err(status) => {
                assert!(budget < ENOUGH, "{status}: {case}");
                Err::<(), _>(status).refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");
                continue;
            }
        };
        let case = format!("{case}\n{}", answer.content);
        assert!(tokens(encoding, &answer.content) <= answer.token_count && answer.token_count <= budget, "{case}");
        let again = twin.client().condense(request).await.unwrap().into_inner();
        assert_eq!(again.content.replace(&again.handle, &answer.handle), answer.content, "{case}");
        if tokens(encoding, &content) <= budget {
            assert!(answer.content == content && answer.handle.is_empty(), "{case}");
        } else {
            assert_eq!(inventions.of(&answer.content, &content), [""; 0], "{case}");
            assert!(chat.expands_to(&answer.handle, &content).await, "{case}");
            condensed += 1;
        }
    }
    assert!(condensed > 100, "only {condensed} cases were condensed");
}

#[tokio::test]
async fn of_well_formed_content() {
    holds_for(well_formed).await;
}

#[tokio::test]
async fn of_mutated_content() {
    holds_for(mutated).await;
}

#[tokio::test]
async fn of_arbitrary_content() {
    holds_for(arbitrary).await;
}
