//! A bad request about documents is refused by field, and stores nothing. Odd content is no error.

use itertools::Itertools;
use prost_types::Timestamp;

use super::*;

#[tokio::test]
async fn one_bad_document_refuses_them_all() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "");
    let shelf = Shelf::private(&chat, "help");
    let good = || document("b", "Text.");
    for (bad, field) in [
        (document("", "Text."), "id"),
        (document("a", "The same id."), "id"),
        (document(&"x".repeat(1_025), "Text."), "id"),
        (Document { title: "x".repeat(257), ..good() }, "title"),
        (Document { source: "x".repeat(257), ..good() }, "source"),
        (Document { format: 99, ..good() }, "format"),
        (Document { time: Some(Timestamp { seconds: i64::MAX, nanos: 0 }), ..good() }, "time"),
        (Document { metadata: [("key".into(), "x".repeat(65 << 10))].into(), ..good() }, "metadata"),
    ] {
        shelf.try_put([document("a", "Text."), bad], "").await.invalid(field);
    }
    shelf.try_put((0..10_001).map(|n| document(&n.to_string(), "Text.")).collect_vec(), "").await.invalid("documents");
    assert_eq!(collections(&chat).await, [""; 0]);
}

#[tokio::test]
async fn every_call_needs_a_collection_and_a_private_one_needs_a_user() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "");
    for (shelf, field) in [
        (Shelf { chat: chat.clone(), collection: None }, "collection"),
        (Shelf::private(&chat, ""), "collection"),
        (Shelf::shared(&chat, &"x".repeat(257)), "collection"),
        (Shelf::private(&pod.chat("", ""), "help"), "user_id"),
    ] {
        shelf.try_put([document("a", "Text.")], "").await.invalid(field);
        shelf.try_page("", 0).await.invalid(field);
        shelf.try_delete(&["a"], false).await.invalid(field);
        shelf.try_put_synonyms(&[&["kettle", "boiler"]]).await.invalid(field);
    }
    let shelf = Shelf::private(&chat, "help");
    shelf.try_delete(&[], false).await.invalid("document_ids");
    shelf.try_page("not a token", 0).await.invalid("page_token");
    for list in [&["alone"][..], &["many"; 101], &["long", &"x".repeat(257)]] {
        shelf.try_put_synonyms(&[list]).await.invalid("phrases");
    }
}

#[tokio::test]
async fn a_prompts_choice_of_passages_is_checked() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let request = || asking(&chat, QUESTION);
    let good = || Passage { text: "Text.".into(), ..Default::default() };
    let with = |passage| BuildPromptRequest { passages: vec![passage], ..request() };
    for (bad, field) in [
        (BuildPromptRequest { collections: (0..101).map(|n| n.to_string()).collect(), ..request() }, "collections"),
        (BuildPromptRequest { collections: strings(&[""]), ..request() }, "collections"),
        (BuildPromptRequest { min_relevance: Some(1.5), ..request() }, "min_relevance"),
        (BuildPromptRequest { min_relevance: Some(f32::NAN), ..request() }, "min_relevance"),
        (BuildPromptRequest { passages: vec![good(); 1_001], ..request() }, "passages"),
        (with(Passage::default()), "text"),
        (with(Passage { title: "x".repeat(257), ..good() }), "title"),
        (with(Passage { relevance: Some(-0.1), ..good() }), "relevance"),
        (with(Passage { relevance: Some(f32::NAN), ..good() }), "relevance"),
    ] {
        chat.try_build(bad).await.invalid(field);
    }
    assert!(chat.sessions().await.is_empty());
    chat.build(BuildPromptRequest { max_passages: Some(u32::MAX), ..with(good()) }).await;
}

#[tokio::test]
async fn odd_content_is_stored_and_harms_nothing() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::private(&chat, "help");
    shelf.put_handbook().await;
    let contents =
        [String::new(), "\0\u{feff}\r".into(), "x".repeat(100_000), "<div>".repeat(50_000), "> - ".repeat(20_000)];

    for format in [DocumentFormat::Markdown, DocumentFormat::Text, DocumentFormat::Html] {
        let odd =
            |(n, content): (usize, &String)| Document { format: format.into(), ..document(&n.to_string(), content) };
        shelf.put(contents.iter().enumerate().map(odd).collect_vec()).await;
    }
    shelf.try_put_synonyms(&[&["the", "?!"]]).await.unwrap();

    assert_eq!(shelf.list().await.len(), 1 + contents.len());
    assert!(ask(&chat, QUESTION).await.shows(ANSWER));
}
