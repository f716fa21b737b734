//! Names become entities that callers can read and edit, and that references and recall follow.

use memcar::pb::*;
use tonic::Code;

use crate::pod::*;

const BUDGET: u32 = 2_000;

async fn names(chat: &Chat) -> Vec<String> {
    let request = ListEntitiesRequest { scope: chat.scope(), ..Default::default() };
    chat.client().list_entities(request).await.unwrap().into_inner().entities.into_iter().map(|it| it.name).collect()
}

async fn around(chat: &Chat, name: &str, depth: u32) -> GetNeighbourhoodResponse {
    let request = GetNeighbourhoodRequest { scope: chat.scope(), name: name.into(), depth };
    chat.client().get_neighbourhood(request).await.unwrap().into_inner()
}

async fn path(chat: &Chat, from: &str, to: &str) -> Option<Vec<String>> {
    let request = FindPathRequest { scope: chat.scope(), from: from.into(), to: to.into() };
    let answer = chat.client().find_path(request).await.unwrap().into_inner();
    answer.found.then(|| answer.relations.into_iter().map(|it| it.label).collect())
}

fn relation([from, label, to]: [&str; 3]) -> Option<Relation> {
    Some(Relation { from: from.into(), label: label.into(), to: to.into(), ..Default::default() })
}

async fn relate(chat: &Chat, triple: [&str; 3]) -> Result<(), tonic::Status> {
    let request = PutRelationRequest { scope: chat.scope(), relation: relation(triple), ..Default::default() };
    chat.client().put_relation(request).await.map(drop)
}

#[tokio::test]
async fn messages_give_entities_with_relations_a_timeline_and_paths() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([
        user("Fine day. I had lunch near Halden again.").id("later").at("2024-06-01T12:00:00Z"),
        user("My sister Ana works at Halden Metals Ltd in Oslo.").id("earlier").at("2024-05-01T12:00:00Z"),
    ])
    .await;
    let merge = MergeEntitiesRequest {
        scope: chat.scope(),
        from: "halden".into(),
        into: "Halden Metals Ltd".into(),
        ..Default::default()
    };
    let merged = chat.client().merge_entities(merge).await.unwrap().into_inner().entity.unwrap();
    assert_eq!(
        (merged.kind(), &merged.aliases[..], merged.mention_count),
        (EntityKind::Organisation, &["Halden".to_owned()][..], 2)
    );

    let ana = around(&chat, "ANA", 1).await;
    assert_eq!((ana.entities[0].kind(), &*ana.entities[0].roles[0]), (EntityKind::Person, "sister"));
    assert!(
        ana.relations
            .iter()
            .all(|it| it.time == at("2024-05-01T12:00:00Z") && it.source.as_ref().unwrap().message_id == "earlier")
    );
    assert_eq!(path(&chat, "user", "Halden").await.unwrap(), ["sister", "works_at"]);
    assert_eq!((path(&chat, "Ana", "Nobody").await, around(&chat, "Nobody", 1).await.entities), (None, vec![]));

    let request = GetTimelineRequest { scope: chat.scope(), name: "Halden".into(), ..Default::default() };
    let timeline = chat.client().get_timeline(request).await.unwrap().into_inner().occurrences;
    assert!(timeline[0].text.starts_with("My sister") && !timeline[0].relations.is_empty(), "{timeline:?}");
    assert_eq!(timeline[1].text, "I had lunch near Halden again.");
}

#[tokio::test]
async fn callers_add_and_delete_and_a_deleted_name_is_not_read_again_from_old_messages() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.say("My sister Ana works at Halden Metals Ltd.").await;
    relate(&chat, ["Halden Metals Ltd", "owns", "Skarv"]).await.unwrap();
    relate(&chat, ["Skarv", "is", "skarv"]).await.invalid("relation.to");
    assert_eq!([around(&chat, "Ana", 1).await.entities.len(), around(&chat, "Ana", 2).await.entities.len()], [3, 4]);

    let request = DeleteRelationRequest {
        scope: chat.scope(),
        relation: relation(["user", "sister", "Ana"]),
        ..Default::default()
    };
    assert!(chat.client().delete_relation(request).await.unwrap().into_inner().deleted);
    let request = DeleteEntityRequest { scope: chat.scope(), name: "Halden Metals Ltd".into(), ..Default::default() };
    assert!(chat.client().delete_entity(request).await.unwrap().into_inner().deleted);
    pod.restart().await;
    assert_eq!(
        (around(&chat, "Ana", 3).await.entities.len(), around(&chat, "Halden Metals Ltd", 1).await.entities.len()),
        (1, 0)
    );

    chat.say("I work at Halden Metals Ltd.").await;
    assert_eq!(path(&chat, "user", "Halden Metals Ltd").await.unwrap(), ["works_at"]);
    let merge =
        MergeEntitiesRequest { scope: chat.scope(), from: "Nobody".into(), into: "Ana".into(), ..Default::default() };
    chat.client().merge_entities(merge).await.refused(Code::NotFound, "ENTITY_NOT_FOUND");
}

#[tokio::test]
async fn a_preview_or_a_rollback_leaves_nothing_in_the_graph() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.append([user("My sister Ana works at Halden Metals Ltd.").id("first")]).await;
    let before = (names(&chat).await, around(&chat, "Ana", 3).await);
    let news = || [user("My friend Tove Lund lives in Oslo and works at Halden.")];

    chat.build(BuildPromptRequest { preview: true, ..chat.request(news(), BUDGET) }).await;
    assert_eq!((names(&chat).await, around(&chat, "Ana", 3).await), before);
    chat.append(news()).await;
    assert_ne!(names(&chat).await, before.0);
    chat.roll_back(roll_back_session_request::Target::MessageId("first".into())).await.unwrap();
    assert_eq!((names(&chat).await, around(&chat, "Ana", 3).await), before);
}

#[tokio::test]
async fn recall_follows_aliases_and_relations() {
    let pod = Pod::start().await;
    let monday = pod.chat("user", "monday");
    monday.say("We got a late shipment from Halden Metals Ltd.").await;
    monday.small_talk(40).await;
    assert!(monday.found("bigshed").await.is_empty());

    let entity =
        Some(Entity { name: "Halden Metals Ltd".into(), aliases: vec!["Bigshed".into()], ..Default::default() });
    monday.client().put_entity(PutEntityRequest { scope: monday.scope(), entity, ..Default::default() }).await.unwrap();
    assert!(monday.found("bigshed").await[0].contains("late shipment"));
    assert!(pod.chat("user", "friday").prompt("Any news of bigshed?", BUDGET).await.shows("late shipment"));
}

#[tokio::test]
async fn references_reach_across_sessions_and_leave_the_users_words_alone() {
    let pod = Pod::start().await;
    let list = "1. Sell the van.\n2. Lease the cold room.\n3. Hire a driver.";
    for (earlier, question, phrase, referent) in [
        (
            user("Our supplier is Halden Metals Ltd."),
            "What became of that supplier?",
            "that supplier",
            "Halden Metals Ltd",
        ),
        (user("我们的供应商是恒达科技有限公司。"), "那个供应商后来怎么样了？", "那个供应商", "恒达科技"),
        (assistant(list), "Tell me more about the second point.", "the second point", "Lease the cold room"),
        (assistant("Run `du -sh /var/log` there."), "What was that command?", "that command", "du -sh /var/log"),
    ] {
        let monday = pod.chat(question, "monday");
        monday.append([earlier.id("meant")]).await;
        monday.small_talk(40).await;

        let prompt = pod.chat(question, "friday").prompt(question, BUDGET).await;
        let [found] = &prompt.references[..] else { panic!("{question}: {:?}", prompt.references) };
        assert!(found.phrase == phrase && found.referent.contains(referent), "{found:?}");
        assert_eq!(found.source.as_ref().unwrap().message_id, "meant");
        assert!(prompt.notes().contains(referent) && prompt.messages.last().unwrap().content == question, "{prompt:?}");
    }
}

#[tokio::test]
async fn a_reference_never_points_to_another_reference() {
    let pod = Pod::start().await;
    pod.chat("user", "monday").say("What about that supplier?").await;
    assert_eq!(pod.chat("user", "friday").prompt("Any news from that supplier?", BUDGET).await.references, []);
}

#[tokio::test]
async fn a_pronoun_points_to_a_recent_entity_of_its_kind_and_to_no_distant_one() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.say("I bought a Kindle Paperwhite for my sister Ana.").await;
    let referents = |prompt: Prompt| Vec::from_iter(prompt.references.iter().map(|it| it.referent.clone()));
    assert_eq!(referents(chat.prompt("Will she like it?", BUDGET).await), ["Ana", "Kindle Paperwhite"]);

    chat.small_talk(10).await;
    assert_eq!(referents(chat.prompt("Will she like it?", BUDGET).await), [""; 0]);
}
