//! An export, restored elsewhere, is the same memory. A damaged one is refused by its line.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

const BUDGET: u32 = 2_000;

/// A store with every kind of record, and gaps that erasures have left.
async fn filled(pod: Pod) -> Pod {
    let (chat, other) = (pod.chat("user", "monday"), pod.tenant_chat("acme", "用户", "s"));
    let picture = user("I live in Oslo. Our supplier is Halden Metals Ltd.").part(PartKind::Image, [0, 159, 146, 150]);
    chat.append([picture, user("I love jazz.").id("gone"), calls(&["a"]), result("a", &build_log(2_000))]).await;
    let request = DeleteMessagesRequest { scope: chat.scope(), message_ids: vec!["gone".into()], ..Default::default() };
    chat.client().delete_messages(request).await.unwrap();
    chat.put_fact("Has a locker, number 212.", true).await;
    let documents =
        vec![Document { id: "faq".into(), content: "Refunds take five days.".into(), ..Default::default() }];
    let collection = Some(Collection { name: "help".into(), shared: true });
    chat.client()
        .put_documents(PutDocumentsRequest { scope: chat.scope(), collection, documents, ..Default::default() })
        .await
        .unwrap();
    let slots = [("city".into(), Slot { value: "Oslo".into(), confirmed: true })].into();
    chat.client()
        .update_session_state(UpdateSessionStateRequest { scope: chat.scope(), slots, ..Default::default() })
        .await
        .unwrap();
    chat.talk_until_compaction(BUDGET).await;
    other.prompt("我平时爱喝普洱茶", BUDGET).await;
    pod
}

async fn prompts(pod: &Pod, user_id: &str) -> Vec<Prompt> {
    let mut prompts = Vec::new();
    for chat in [pod.chat(user_id, "monday"), pod.chat(user_id, "friday")] {
        chat.idle().await;
        let asked = [user("What became of that supplier and of unit_77? How long do refunds take?").id("q")];
        let (now, collections) = (at("2030-01-01T00:00:00Z"), vec!["help".into()]);
        prompts.push(
            chat.build(BuildPromptRequest {
                now,
                collections,
                min_relevance: Some(0.0),
                preview: true,
                ..chat.request(asked, BUDGET)
            })
            .await,
        );
    }
    prompts
}

/// In pieces that end inside lines and characters.
async fn import(pod: &Pod, export: &str, scope: Option<Scope>) -> Result<(u32, u32), tonic::Status> {
    let pieces = Vec::from_iter(
        export.as_bytes().chunks(997).map(|data| ImportMemoryRequest { data: data.into(), scope: scope.clone() }),
    );
    let counts = pod.client().import_memory(tokio_stream::iter(pieces)).await?.into_inner();
    Ok((counts.imported_count, counts.skipped_count))
}

#[tokio::test]
async fn a_restored_store_gives_the_same_prompts_and_the_same_export() {
    let (source, mut copy) = (filled(Pod::start().await).await, Pod::start().await);
    let export = source.export().await;
    let saved_on_windows = format!("\u{feff}{}", export.replace('\n', "\r\n\r\n"));
    assert_eq!(import(&copy, &saved_on_windows, None).await.unwrap(), (3, 0));
    copy.restart().await;

    assert!(copy.export().await == export);
    let expected = prompts(&source, "user").await;
    assert!(
        expected[0].stable_message_count > 0 && ["Halden", "five days", "212"].iter().all(|it| expected[1].shows(it)),
        "{expected:?}"
    );
    assert_eq!(prompts(&copy, "user").await, expected);

    copy.chat("user", "monday").say("More.").await;
    assert_eq!(import(&copy, &export, None).await.unwrap(), (0, 3));
    copy.chat("user", "").forget().await;
    import(&copy, &export, None).await.refused(Code::AlreadyExists, "USER_EXISTS");
}

#[tokio::test]
async fn the_commands_move_one_user_under_another_id() {
    let pod = filled(Pod::start().await).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    for (command, user_id) in [("export", "user"), ("restore", "twin")] {
        let output = memcar()
            .arg(command)
            .arg(file.path())
            .args(["--user", user_id, "--address", &pod.address()])
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(prompts(&pod, "twin").await, prompts(&pod, "user").await);
    import(&pod, &pod.export().await, pod.chat("third", "").scope()).await.invalid("scope");
    assert!(pod.chat("third", "").sessions().await.is_empty());
}

#[tokio::test]
async fn an_export_goes_into_a_pipe_without_replacing_it() {
    let (pod, folder) = (Pod::start().await, tempfile::tempdir().unwrap());
    let link = folder.path().join("out");
    std::os::unix::fs::symlink("/dev/stdout", &link).unwrap();

    let output = memcar().arg("export").arg(&link).args(["--address", &pod.address()]).output().unwrap();

    assert_eq!(String::from_utf8(output.stdout).unwrap(), pod.export().await);
    assert!(link.is_symlink());
}

#[tokio::test]
async fn the_memory_limit_holds_for_each_user_of_an_import_and_not_for_all_together() {
    let (source, small) = (Pod::start().await, Pod::start_with(&["--memory-mib", "256"]).await);
    let store = async |user_id: &str, mib: usize| {
        source.chat(user_id, "monday").append([user("Look.").part(PartKind::Image, vec![0; mib << 20])]).await;
    };
    // The smallest limit leaves 24 MiB for a user, and base64 adds a third.
    for user_id in ["a", "b", "c", "d"] {
        store(user_id, 8).await;
    }
    assert_eq!(import(&small, &source.export().await, None).await.unwrap(), (4, 0));

    store("e", 20).await;
    let message =
        import(&small, &source.export().await, None).await.refused(Code::ResourceExhausted, "REQUEST_TOO_LARGE");
    assert!(message.contains("24 MiB") && message.contains("--memory-mib"), "{message}");

    let piece = ImportMemoryRequest { data: vec![b'\n'; 33 << 20], scope: None };
    source
        .client()
        .import_memory(tokio_stream::once(piece))
        .await
        .refused(Code::ResourceExhausted, "REQUEST_TOO_LARGE");
}

#[tokio::test]
async fn a_damaged_export_is_refused_by_its_line_and_stores_no_part_of_that_user() {
    let (export, empty) = (filled(Pod::start().await).await.export().await, Pod::start().await);
    let without = |word: &str| {
        let line = export.lines().find(|line| line.contains(word)).unwrap();
        export.replace(&format!("{line}\n"), "")
    };
    for (damaged, cause) in [
        (export[..export.find("Halden").unwrap()].to_owned(), "not JSON"),
        (export[..export.find("{\"type\":\"blob").unwrap()].to_owned(), "cut short"),
        (without("Halden"), "lines before it are missing"),
        (without("\"type\":\"blob"), "a blob is missing"),
        (export.replacen("Halden", "Holden", 1), "does not match its digest"),
        (export.replacen("\"format\":1", "\"format\":9", 1), "format 9"),
        ("{\"role\":\"user\",\"content\":\"Halden\"}\n".into(), "not a line of a memcar export"),
        (String::new(), "cut short"),
    ] {
        let message = import(&empty, &damaged, None).await.refused(Code::InvalidArgument, "BAD_EXPORT");
        assert!(message.starts_with("line ") && message.contains(cause) && !message.contains("Halden"), "{message}");
        assert!(empty.chat("user", "").sessions().await.is_empty());
    }
}

#[tokio::test]
async fn verify_names_the_user_whose_record_is_damaged() {
    let mut pod = filled(Pod::start_embedded(&[]).await).await;
    assert!(pod.verify().contains("is whole: "));

    let db = sled::open(pod.data_dir().join("sled-1")).unwrap();
    let blob = db.scan_prefix("b").keys().next().unwrap().unwrap();
    db.remove(blob).unwrap();
    db.flush().unwrap();
    drop(db);
    let report = pod.verify();
    assert!(
        report.contains("user \"user\": the record at revision 4") && report.contains("1 of 3 users is damaged"),
        "{report}"
    );
}
