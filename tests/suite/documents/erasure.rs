//! An erased document leaves every answer, the prompts that showed it, and the files.

use super::*;

#[tokio::test]
async fn a_deleted_document_leaves_open_sessions_and_stays_gone() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    for shelf in Shelf::both_kinds(&chat) {
        shelf.put([document("handbook", HANDBOOK), document("other", "Lamps are sold out.")]).await;
        assert!(ask(&chat, QUESTION).await.shows(ANSWER));

        assert_eq!(shelf.try_delete(&["handbook", "unknown"], false).await.unwrap(), 1);

        let prompt = ask(&chat, QUESTION).await;
        assert!(prompt.epoch_cause() == EpochCause::Erasure && !prompt.shows(ANSWER), "{prompt:?}");
        pod.restart().await;
        assert!(!ask(&chat, QUESTION).await.shows(ANSWER) && search(&chat, "kettle").await.is_empty());
        assert_eq!(shelf.list().await.len(), 1);
        assert_eq!(shelf.try_delete(&["handbook"], false).await.unwrap(), 0);
    }
}

#[tokio::test]
async fn deleting_a_document_that_was_not_shown_keeps_the_epoch() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::shared(&chat, "help");
    shelf.put([document("handbook", HANDBOOK), document("other", "Lamps are sold out.")]).await;
    let first = ask(&chat, QUESTION).await;

    shelf.try_delete(&["other"], false).await.unwrap();

    ask(&chat, "Thanks!").await.assert_extends(&first);
}

#[tokio::test]
async fn a_passage_goes_even_if_its_document_was_replaced_and_its_collection_is_no_longer_named() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::shared(&pod.chat("editor", ""), "help");
    shelf.put_handbook().await;
    assert!(ask(&chat, QUESTION).await.shows(ANSWER));

    shelf.put([document("handbook", "Closed.")]).await;
    shelf.try_delete(&["handbook"], false).await.unwrap();

    let prompt = chat.prompt("Thanks!", 4_000).await;
    assert!(prompt.epoch_cause() == EpochCause::Erasure && !prompt.shows(ANSWER), "{prompt:?}");
}

#[tokio::test]
async fn a_deleted_document_leaves_the_files_with_its_old_versions_and_its_owners_notes() {
    let pod = Pod::start_with(&["--purge-delay", "0s"]).await;
    let chat = pod.chat("reader", "monday");
    for (shelf, is_shared) in [(Shelf::private(&chat, "help"), false), (Shelf::shared(&chat, "help"), true)] {
        shelf.put_handbook().await;
        assert!(ask(&chat, QUESTION).await.shows(ANSWER) && pod.store_holds(ANSWER));
        if is_shared {
            // What a user was shown of a shared document is in that user's history, and goes with it.
            chat.delete().await;
        }
        shelf.put([document("handbook", "Closed for stocktaking.")]).await;

        shelf.try_delete(&["handbook"], false).await.unwrap();

        eventually("the text leaves the files", || !pod.store_holds(ANSWER) && !pod.store_holds("stocktaking")).await;
    }
}

#[tokio::test]
async fn deleting_all_takes_the_synonyms_and_frees_the_name() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::shared(&chat, "help");
    shelf.put_handbook().await;
    shelf.try_put_synonyms(&[&["kettle", "boiler"]]).await.unwrap();

    assert_eq!(shelf.try_delete(&[], true).await.unwrap(), 1);

    assert_eq!(collections(&chat).await, [""; 0]);
    assert_eq!(shelf.put_handbook().await.stored_count, 1);
    assert!(search(&chat, "boiler").await.is_empty() && ask(&chat, QUESTION).await.shows(ANSWER));
}

#[tokio::test]
async fn forgetting_a_user_erases_their_collections_and_no_others() {
    let mut pod = Pod::start_with(&["--purge-delay", "0s"]).await;
    let (chat, other) = (pod.chat("reader", "monday"), pod.chat("reader2", "monday"));
    Shelf::private(&chat, "help").put([document("safe", "The cellar safe is a Vexlorn.")]).await;
    Shelf::shared(&chat, "help").put_handbook().await;
    Shelf::private(&other, "help").put([document("lamps", "Lamps are sold out.")]).await;
    assert!(ask(&chat, "What is the cellar safe?").await.shows("Vexlorn"));

    chat.forget().await;

    assert_eq!(search(&chat, "Vexlorn").await, []);
    eventually("the text leaves the files", || !pod.store_holds("Vexlorn")).await;
    pod.restart().await;
    assert_eq!(collections(&chat).await, ["shared help: 1 documents, 0 synonyms"]);
    assert_eq!(search(&other, "lamps").await.len(), 1);
}

#[tokio::test]
async fn a_document_that_is_deleted_and_put_again_takes_its_old_passages_out_of_the_prompt() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::shared(&chat, "help");
    shelf.put_handbook().await;
    assert!(ask(&chat, QUESTION).await.shows(ANSWER));

    shelf.try_delete(&["handbook"], false).await.unwrap();
    shelf.put([document("handbook", "Closed for stocktaking.")]).await;

    assert!(!ask(&chat, "Thanks.").await.shows(ANSWER));
}

#[tokio::test]
async fn a_document_that_returns_to_an_earlier_text_is_shown_again() {
    let pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    let shelf = Shelf::shared(&chat, "help");
    for days in [30, 14, 30, 14] {
        let rule = format!("You may return a kettle within {days} days.");
        shelf.put([document("handbook", &rule)]).await;
        let prompt = ask(&chat, QUESTION).await;
        assert!(prompt.messages[prompt.messages.len() - 2].content.contains(&rule), "{prompt:?}");
    }
}
