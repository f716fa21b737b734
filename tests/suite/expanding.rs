//! Whatever was left out can be read back, exactly and within a budget, by the caller or by the model itself.

use itertools::Itertools;
use memcar::pb::{expand_request::Selector, *};
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::pod::*;

async fn stored(chat: &Chat, output: &str) -> String {
    chat.condense(output, "", 60).await.handle
}

async fn pages(chat: &Chat, handle: &str, selector: Option<Selector>, max_tokens: u32) -> Result<Vec<String>, Status> {
    let mut request =
        ExpandRequest { scope: chat.scope(), handle: handle.into(), selector, max_tokens, ..Default::default() };
    let mut pages = Vec::new();
    loop {
        let page = chat.client().expand(request.clone()).await?.into_inner();
        assert!(max_tokens == 0 || tokens(Encoding::O200kBase, &page.content) <= max_tokens, "{page:?}");
        pages.push(page.content);
        if page.next_page_token.is_empty() {
            return Ok(pages);
        }
        request.page_token = page.next_page_token;
    }
}

async fn select(chat: &Chat, handle: &str, selector: Selector) -> Result<String, Status> {
    Ok(pages(chat, handle, Some(selector), 200).await?.concat())
}

async fn call(chat: &Chat, name: &str, arguments: &str) -> CallToolResponse {
    let (name, arguments) = (name.into(), arguments.into());
    let request = CallToolRequest { scope: chat.scope(), name, arguments, max_tokens: 150, ..Default::default() };
    let response = chat.client().call_tool(request).await.unwrap().into_inner();
    assert!(tokens(Encoding::O200kBase, &response.content) <= 150, "{response:?}");
    response
}

/// The contents of all the pages of a call, got by doing what each one's last line says.
async fn call_to_the_end(chat: &Chat, name: &str, mut arguments: Value) -> String {
    let mut all = String::new();
    loop {
        let page = call(chat, name, &arguments.to_string()).await.content;
        let Some((text, footer)) = page.split_once("[more follows") else { return all + &page };
        all += text;
        arguments["page_token"] = footer.split('"').nth(1).unwrap().into();
    }
}

fn lines(first: i32, last: i32) -> Selector {
    Selector::Lines(LineRange { first, last })
}

fn pattern(regex: &str, context: u32) -> Selector {
    Selector::Pattern(LinePattern { regex: regex.into(), context })
}

fn rows(filter: &str, columns: &[&str]) -> Selector {
    Selector::Rows(RowFilter { filter: filter.into(), columns: columns.iter().map(ToString::to_string).collect() })
}

fn hotels(write: fn(u64, &str, u64) -> String) -> impl Iterator<Item = String> {
    (0..60).map(move |at| write(9_007_199_254_740_992 + at, ["Oslo", "北京", "San Jose"][at as usize % 3], at * 20))
}

fn hotels_json() -> String {
    let mut items = hotels(|id, city, price| format!(r#"{{"id":{id},"city":"{city}","price":{price}.10}}"#));
    format!(r#"{{"total":60,"items":[{}]}}"#, items.join(","))
}

#[tokio::test]
async fn pages_of_any_size_join_to_the_original() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let fragments =
        ["word", " ", "\n", "\r\n", "\r", "茶", "🦀", "\u{1b}[31m", "\0", "\u{feff}", "{\"a\":", "1.10", "'s"];

    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let output: String = (0..400).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        let pages = pages(&chat, &stored(&chat, &output).await, None, rng.u32(4..120)).await.unwrap();
        assert!(pages.len() > 1 && pages.concat() == output, "seed {seed}");
    }
    let crabs = stored(&chat, &"🦀".repeat(200)).await;
    pages(&chat, &crabs, None, 1).await.refused(Code::InvalidArgument, "BUDGET_TOO_SMALL");
}

#[tokio::test]
async fn lines_are_found_by_number_by_pattern_and_by_a_new_query() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log_around("the gearbox is warm", 400).replace('\n', "\r\n");
    let (handle, all) = (stored(&chat, &output).await, output.split_inclusive('\n').collect_vec());

    assert_eq!(select(&chat, &handle, lines(10, 90)).await.unwrap(), all[9..90].concat());
    assert_eq!(select(&chat, &handle, lines(-2, 0)).await.unwrap(), all[399..].concat());
    assert_eq!(select(&chat, &handle, lines(401, i32::MAX)).await.unwrap(), all[400]);
    let around = format!("[1 of 401 lines match]\n200-{}201:{}202-{}", all[199], all[200], all[201]).replace('\r', "");
    assert_eq!(select(&chat, &handle, pattern("(?i)GEARBOX", 1)).await.unwrap(), around);
    assert!(select(&chat, &handle, Selector::Query("gearbox".into())).await.unwrap().contains("the gearbox is warm"));

    let one_line = stored(&chat, &output.replace("\r\n", " ")).await;
    let found = select(&chat, &one_line, pattern("gearbox", 0)).await.unwrap();
    assert!(found.contains("the gearbox is warm") && found.matches("[…]").count() == 2, "{found}");
}

#[tokio::test]
async fn a_path_gives_values_exactly_as_they_were_written() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let handle = stored(&chat, &hotels_json()).await;

    for (path, values) in [
        ("$.items[1]", "{\"id\":9007199254740993,\"city\":\"北京\",\"price\":20.10}\n"),
        ("items[1:3].price", "20.10\n40.10\n"),
        (".items[-1]['city']", "\"San Jose\"\n"),
        ("items[-1:].*", "9007199254741051\n\"San Jose\"\n1180.10\n"),
        ("..total", "60\n"),
    ] {
        assert_eq!(select(&chat, &handle, Selector::JsonPath(path.into())).await.unwrap(), values, "{path}");
    }
    assert_eq!(select(&chat, &handle, Selector::JsonPath("items[*].id".into())).await.unwrap().lines().count(), 60);
}

#[tokio::test]
async fn a_filter_finds_the_same_rows_in_any_format() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let csv = format!("id,city,price\r\n{}", hotels(|id, city, price| format!("{id},{city},{price}.10\r\n")).join(""));

    for output in [hotels_json(), csv] {
        let handle = stored(&chat, &output).await;
        for (filter, found) in [
            (r#"price < 100 and city = "Oslo""#, "1|0.10\n4|60.10\n"),
            ("id == 9007199254740993", "2|20.10\n"),
            ("# <= 3 AND (City in (北京, 'San Jose') or price is null)", "2|20.10\n3|40.10\n"),
            ("price >= '$2,000'", ""),
            ("not city contains jose && price > 1150", "59|1160.10\n"),
        ] {
            let answer = select(&chat, &handle, rows(filter, &["price"])).await.unwrap();
            assert!(answer.ends_with(&format!("of 60 rows match]\n#|price\n{found}")), "{filter}: {answer}");
        }
    }
}

#[tokio::test]
async fn a_bad_selector_is_refused_with_its_cause() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let (table, log) = (stored(&chat, &hotels_json()).await, stored(&chat, &"no table here\n".repeat(50)).await);

    for (handle, selector, cause) in [
        (&table, rows("cost < 5", &[]), "the columns are: id, city, price"),
        (&table, rows("", &["town"]), "columns names an unknown column"),
        (&table, rows("price <", &[]), "lacks a value"),
        (&table, rows("city = 'Oslo", &[]), "not closed"),
        (&table, rows(&"(".repeat(2_000), &[]), "nested"),
        (&table, Selector::JsonPath("data".into()), "the keys are: total, items"),
        (&table, Selector::JsonPath("items[60]".into()), "60 items"),
        (&table, Selector::JsonPath("items[?(@.id)]".into()), "row filter"),
        (&log, Selector::JsonPath("items".into()), "needs JSON"),
        (&log, rows("a = 1", &[]), "no table"),
        (&log, pattern("(open", 0), "unclosed group"),
        (&log, lines(51, 0), "has 50 lines"),
        (&log, lines(9, 3), "ends before"),
    ] {
        select(&chat, handle, selector).await.invalid(cause);
    }
}

#[tokio::test]
async fn each_provider_gets_the_tools_in_its_own_shape() {
    let pod = Pod::start().await;

    for (format, name, schema) in [
        (Format::OpenaiChat, "/function/name", "/function/parameters"),
        (Format::OpenaiResponses, "/name", "/parameters"),
        (Format::Anthropic, "/name", "/input_schema"),
        (Format::Gemini, "/name", "/parameters"),
    ] {
        let request = GetToolDefinitionsRequest { format: format.into() };
        let tools = pod.client().get_tool_definitions(request).await.unwrap().into_inner().tools;
        assert_eq!(tools.iter().map(|tool| &tool.name).collect_vec(), ["memory_expand", "memory_search"]);
        for tool in tools {
            let json: Value = serde_json::from_str(&tool.json).unwrap();
            assert!(*json.pointer(name).unwrap() == tool.name && json.pointer(schema).unwrap()["type"] == "object");
        }
    }
    pod.client().get_tool_definitions(GetToolDefinitionsRequest { format: 99 }).await.invalid("format");
}

#[tokio::test]
async fn a_call_is_understood_despite_the_usual_slips() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let output = build_log(100);
    let (handle, wanted) = (stored(&chat, &output).await, output.split_inclusive('\n').skip(1).take(2).join(""));

    for arguments in [
        r#"{"handle":"H","lines":"2-3","pattern":"","filter":null,"columns":[]}"#,
        r#""{\"handle\":\"H\",\"lines\":[2,3]}""#,
        "```json\n{\"handle\": \"expand handle H]\", \"lines\": \"2:3\",}\n```",
        "{'handle': 'H', 'startLine': '2', end_line: 3, 'query': None",
        r#"{"arguments":{"handle":"H","lines":{"start":2,"end":3}}}"#,
    ] {
        let answer = call(&chat, "functions.Memory-Expand", &arguments.replace('H', &handle)).await;
        assert_eq!((&answer.content, answer.is_error), (&wanted, false), "{arguments}");
    }
    let unescaped = call(&chat, "memory_expand", &format!(r#"{{"handle":"{handle}","pattern":"unit_9\d"}}"#)).await;
    assert!(unescaped.content.starts_with("[10 of 100 lines match]"), "{unescaped:?}");
    assert_eq!(call_to_the_end(&chat, "memory_expand", json!({ "handle": handle })).await, output);
}

#[tokio::test]
async fn a_mistake_of_the_model_comes_back_as_a_result_that_it_can_read() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    let handle = stored(&chat, &hotels_json()).await;

    for (name, arguments, advice) in [
        ("memory_read", "{}", "memory_expand and memory_search"),
        ("memory_expand", "", "handle is required"),
        ("memory_expand", "{]", "not a JSON object"),
        ("memory_expand", r#"{"handle":"0123456789abcdef"}"#, "nothing is stored"),
        ("memory_expand", r#"{"handle":"H","filter":"cost < 5"}"#, "id, city, price"),
        ("memory_expand", r#"{"handle":"H","lines":"1","pattern":"a"}"#, "only one"),
        ("memory_expand", r#"{"handle":"H","page_token":99999999}"#, "page_token"),
        ("memory_search", "{}", "query is required"),
    ] {
        let answer = call(&chat, name, &arguments.replace('H', &handle)).await;
        assert!(answer.is_error && answer.content.contains(advice), "{arguments}: {answer:?}");
    }
}

#[tokio::test]
async fn a_model_searches_its_own_user_alone() {
    let pod = Pod::start().await;
    let (ada, bob) = (pod.chat("ada", "monday"), pod.chat("bob", "monday"));
    let notes =
        (0..8).map(|at| format!("Locker {at} at the harbour pool holds the spare key to boat {at}.")).collect_vec();
    ada.append(notes.iter().map(|note| user(note)).collect_vec()).await;
    let handle = stored(&ada, &build_log(100)).await;
    ada.idle().await;

    let found = call_to_the_end(&ada, "memory_search", json!({ "query": "locker", "limit": "20" })).await;

    assert!(notes.iter().all(|note| found.matches(note).count() == 1), "{found}");
    let as_ada =
        json!({ "query": "locker", "handle": handle, "user_id": "ada", "scope": { "user_id": "ada" } }).to_string();
    assert_eq!(call(&bob, "memory_search", &as_ada).await.content, "[nothing found]");
    assert!(call(&bob, "memory_expand", &as_ada).await.is_error);
}
