//! What is put can be listed and found, also after a crash.

use itertools::Itertools;
use tonic::Code;

use super::*;

#[tokio::test]
async fn documents_are_listed_as_stored_without_their_content() {
    let pod = Pod::start().await;
    let shelf = Shelf::private(&pod.chat("reader", ""), "help");
    let dated = Document {
        title: "Given".into(),
        time: at("2024-03-05T10:00:00Z"),
        source: "wiki".into(),
        metadata: [("team".into(), "sales".into())].into(),
        ..document("c", "# Own\n\nText.")
    };

    let put = shelf.put([dated.clone(), document("b", HANDBOOK), document("a", "No heading.")]).await;

    assert_eq!((put.stored_count, put.passage_count), (3, 6));
    let listed = shelf.list().await;
    assert_eq!(listed.iter().map(|document| &document.title).collect_vec(), ["Given", "Shop handbook", "a"]);
    assert_eq!(listed[0], Document { content: String::new(), passage_count: 1, ..dated });
    assert!(listed[1].time.is_some());
}

#[tokio::test]
async fn listings_come_in_pages() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "");
    let shelf = Shelf::private(&chat, "help");
    shelf.put((0..1_050).map(|n| document(&n.to_string(), "Text.")).collect_vec()).await;
    for n in 0..101 {
        Shelf::shared(&chat, &format!("s{n:03}")).put([document("a", "Text.")]).await;
    }

    assert_eq!(shelf.list().await.len(), 100);
    let first = shelf.try_page("", 5_000).await.unwrap();
    let last = shelf.try_page(&first.next_page_token, 5_000).await.unwrap();
    assert_eq!((first.documents.len(), last.documents.len(), &*last.next_page_token), (1_000, 50, ""));
    assert_eq!(last.documents[0].id, "1000");
    let shared = (0..101).map(|n| format!("shared s{n:03}: 1 documents, 0 synonyms")).collect_vec();
    assert_eq!(collections(&pod.chat("", "")).await, shared);
    assert_eq!(collections(&chat).await, [shared, strings(&["private help: 1050 documents, 0 synonyms"])].concat());
}

#[tokio::test]
async fn putting_again_stores_only_what_changed() {
    let pod = Pod::start().await;
    let shelf = Shelf::shared(&pod.chat("", ""), "help");
    shelf.put([document("a", "Kettles are blue."), document("b", "Toasters are red.")]).await;

    let put = shelf.put([document("a", "Kettles are blue."), document("b", "Toasters are green.")]).await;

    assert_eq!((put.stored_count, put.passage_count, shelf.list().await.len()), (1, 1, 2));
    let hits = search(&pod.chat("reader", ""), "toasters").await;
    assert_eq!(hits.iter().map(|hit| &hit.text).collect_vec(), ["Toasters are green."]);
    assert_eq!(
        shelf.put([Document { title: "Colours".into(), ..document("a", "Kettles are blue.") }]).await.stored_count,
        1
    );
}

#[tokio::test]
async fn a_late_retry_undoes_neither_a_replacement_nor_a_deletion() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("reader", "");
    for shelf in Shelf::both_kinds(&chat) {
        let (old, id) = ([document("a", "Kettles are blue.")], format!("{:?}", shelf.collection));
        shelf.try_put(old.clone(), &id).await.unwrap();
        shelf.put([document("a", "Kettles are green.")]).await;
        pod.restart().await;

        assert_eq!(shelf.try_put(old.clone(), &id).await.unwrap().stored_count, 0);
        assert_eq!(search(&chat, "kettles").await[0].text, "Kettles are green.");
        shelf.try_put([document("b", "Other.")], &id).await.refused(Code::AlreadyExists, "REQUEST_ID_CONFLICT");

        shelf.try_delete(&["a"], false).await.unwrap();
        let _ = shelf.try_put(old, &id).await;
        assert_eq!(shelf.list().await, []);
    }
}

#[tokio::test]
async fn each_format_is_found_by_passage_with_its_headings() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "");
    let html = "<title>Care</title><nav>kettle menu</nav><script>kettle()</script><h2>1 Scale</h2><p>Descale the <b>kettle</b>.";
    for (format, content) in [
        (DocumentFormat::Markdown, "---\ntitle: Care\n---\n## 1 Scale\nDescale the\nkettle."),
        (DocumentFormat::Text, "Care\r\n====\r\n\r\n1 Scale\r\n\r\nDescale the\r\nkettle.\r\n"),
        (DocumentFormat::Html, html),
    ] {
        let shelf = Shelf::private(&chat, "help");
        shelf.put([Document { format: format.into(), ..document("care", content) }]).await;

        let hit = search(&chat, "kettle").await.into_iter().exactly_one().unwrap();
        assert_eq!((&*hit.title, &*hit.headings.concat(), &*hit.text), ("Care", "1 Scale", "Descale the kettle."));
        let source = hit.source.unwrap();
        assert_eq!((source.collection, &*source.document_id), (shelf.collection, "care"));
        assert!((0.0..=1.0).contains(&hit.score));
    }
}

#[tokio::test]
async fn filters_narrow_documents_too() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    chat.append([user("My kettle leaks.").at("2020-01-01T00:00:00Z")]).await;
    let old = Document { time: at("2023-01-01T00:00:00Z"), source: "wiki".into(), ..document("old", "A tin kettle.") };
    let new = Document { metadata: [("team".into(), "sales".into())].into(), ..document("new", "A glass kettle.") };
    Shelf::shared(&chat, "help").put([old, new]).await;

    let all = SearchFilter::default;
    for (filter, expected) in [
        (all(), &["", "new", "old"][..]),
        (SearchFilter { corpus: Corpus::Documents.into(), ..all() }, &["new", "old"]),
        (SearchFilter { corpus: Corpus::Conversation.into(), ..all() }, &[""]),
        (SearchFilter { session_ids: strings(&["monday"]), ..all() }, &[""]),
        (SearchFilter { roles: vec![Role::User.into()], ..all() }, &[""]),
        (SearchFilter { sources: strings(&["wiki"]), ..all() }, &["old"]),
        (SearchFilter { metadata: [("team".into(), "sales".into())].into(), ..all() }, &["new"]),
        (SearchFilter { start_time: at("2023-01-01T00:00:00Z"), ..all() }, &["new", "old"]),
        (SearchFilter { end_time: at("2023-01-01T00:00:00Z"), ..all() }, &[""]),
    ] {
        let hits = search_with(&chat, "kettle", filter.clone()).await;
        let ids = hits.into_iter().map(|hit| hit.source.unwrap().document_id).sorted().collect_vec();
        assert_eq!(ids, expected, "{filter:?}");
    }
}

#[tokio::test]
async fn synonyms_find_a_passage_in_other_words_until_they_are_replaced() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::shared(&chat, "help");
    shelf.put_handbook().await;
    assert_eq!(search(&chat, "water boiler").await, []);

    shelf.try_put_synonyms(&[&["kettle", "water boiler", "烧水壶"]]).await.unwrap();
    pod.restart().await;

    for query in ["water boiler", "烧水壶"] {
        assert_eq!(search(&chat, query).await[0].text, ANSWER);
    }
    assert_eq!(search(&chat, "water").await, []);
    assert!(preview(&chat, "Can I return a water boiler?").await.shows(ANSWER));
    assert_eq!(collections(&chat).await, ["shared help: 1 documents, 1 synonyms"]);

    shelf.try_put_synonyms(&[]).await.unwrap();
    assert_eq!(search(&chat, "water boiler").await, []);
}

#[tokio::test]
async fn a_large_manual_survives_a_crash() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let manual = (0..5_000).map(|n| format!("## Part {n}\n\n{}\n", build_log(8))).join("\n") + HANDBOOK;
    let shelf = Shelf::private(&chat, "help");
    shelf.put([document("manual", &manual)]).await;
    let listed = shelf.list().await;

    pod.restart().await;

    assert_eq!(shelf.list().await, listed);
    assert!(ask(&chat, QUESTION).await.shows(ANSWER));
}
