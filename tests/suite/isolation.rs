//! One user never sees another's memory, however alike their names.

use tonic::Code;

use crate::pod::*;

/// Tenants and users that a careless key would run together.
const LOOKALIKES: [(&str, &str); 10] = [
    ("", "north"),
    ("", "north-star"),
    ("", "North"),
    ("", "north\0"),
    ("default", "north"),
    ("x", "y:z"),
    ("x:y", "z"),
    ("x", "y/z"),
    ("xy", "z"),
    ("x", "yz"),
];

#[tokio::test]
async fn users_with_lookalike_names_share_nothing() {
    let mut pod = Pod::start().await;
    let rule = |owner| format!("Never reveal my locker code, which is {owner}{owner}{owner}.");
    for (owner, (tenant, name)) in LOOKALIKES.into_iter().enumerate() {
        pod.tenant_chat(tenant, name, "monday").append([user(&rule(owner)).id("same-id")]).await;
    }

    pod.restart().await;

    // Each user is forgotten in turn, which must not touch those that follow.
    for (owner, (tenant, name)) in LOOKALIKES.into_iter().enumerate() {
        let chat = pod.tenant_chat(tenant, name, "monday");
        assert_eq!(chat.texts().await, [rule(owner)]);
        assert_eq!(chat.fact_texts().await, [rule(owner)]);
        let found = chat.found("locker code").await;
        assert!(!found.is_empty() && found.iter().all(|text| *text == rule(owner)), "{found:?}");
        let prompt = pod.tenant_chat(tenant, name, "tuesday").prompt("What is my locker code?", 2_000).await;
        assert!((0..LOOKALIKES.len()).all(|other| prompt.shows(&rule(other)) == (other == owner)), "{prompt:?}");
        assert_eq!(chat.forget().await, 2);
    }
}

#[tokio::test]
async fn handles_and_fact_ids_work_for_their_owner_alone() {
    let pod = Pod::start().await;
    let owner = pod.chat("ada", "monday");
    let handle = owner.condense(&build_log(3_000), "", 200).await.handle;
    let fact = owner.put_fact("Ada sails.", false).await;

    for stranger in [pod.chat("bo", "monday"), pod.tenant_chat("other", "ada", "monday")] {
        stranger.try_expand(&handle).await.refused(Code::NotFound, "HANDLE_NOT_FOUND");
        assert!(!stranger.delete_fact(&fact).await);
        stranger.condense(&build_log(3_000), "", 200).await;
        stranger.forget().await;
    }

    assert!(owner.expands_to(&handle, &build_log(3_000)).await);
    assert_eq!(owner.fact_texts().await, ["Ada sails."]);
}

#[tokio::test]
async fn what_other_users_say_does_not_move_a_score() {
    let pod = Pod::start().await;
    let chat = pod.chat("ada", "monday");
    chat.say("The pigeons are back.").await;
    let alone = chat.search("pigeons").await;

    pod.chat("bo", "monday").small_talk(100).await;

    assert_eq!((chat.search("pigeons").await, alone.len()), (alone, 1));
}
