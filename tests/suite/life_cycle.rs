//! A session ends on request or by standing idle, and keeps its data unless a policy says otherwise.

use memcar::pb::*;

use crate::pod::*;

async fn mode_at(chat: &Chat, time: &str, mode: Mode) -> Mode {
    let now = at(&format!("2026-03-02T{time}:00Z"));
    chat.build(BuildPromptRequest { now, mode: mode.into(), ..chat.request([user("Go on.")], 2_000) }).await.mode()
}

#[tokio::test]
async fn a_mode_set_by_hand_lapses_after_thirty_idle_minutes() {
    let pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    mode_at(&chat, "09:00", Mode::Full).await;
    chat.append([assistant("Still here.").at("2026-03-02T09:25:00Z")]).await;
    assert_eq!(mode_at(&chat, "09:50", Mode::Unspecified).await, Mode::Full);

    chat.append([assistant("Back again.").at("2026-03-02T10:21:00Z")]).await;
    assert_eq!(mode_at(&chat, "10:22", Mode::Unspecified).await, Mode::Auto);
    assert_eq!(mode_at(&chat, "12:00", Mode::Full).await, Mode::Full);
    assert_eq!(mode_at(&chat, "14:00", Mode::Full).await, Mode::Full);
    assert_eq!(mode_at(&chat, "14:01", Mode::Unspecified).await, Mode::Full);
    assert_eq!(chat.sessions().await[0].end_time, at("2026-03-02T14:31:00Z"));
}

#[tokio::test]
async fn an_ended_session_keeps_its_messages_and_is_resumed_by_the_next() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("user", "monday");
    chat.build(BuildPromptRequest { mode: Mode::Full.into(), ..chat.request([user("to Oslo")], 2_000) }).await;
    assert_eq!(chat.sessions().await[0].end_time, None);
    chat.client().end_session(EndSessionRequest { scope: chat.scope(), ..Default::default() }).await.unwrap();
    pod.restart().await;
    assert!(chat.sessions().await[0].end_time.is_some());

    let resumed = chat.prompt("Go on.", 2_000).await;
    assert!(resumed.mode() == Mode::Auto && resumed.shows_as(OriginKind::Verbatim, "to Oslo"), "{resumed:?}");
    assert_eq!(chat.sessions().await[0].end_time, None);
}

#[tokio::test]
async fn only_a_tenant_whose_policy_says_so_loses_sessions_also_for_users_who_never_return() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "tenants.kiosk = 'brief'\npolicies.brief.sessions.delete_after = '1s'").unwrap();
    let mut pod = Pod::start().await;
    let [kept, first, second] =
        [("", "a"), ("kiosk", "a"), ("kiosk", "b")].map(|(tenant, id)| pod.tenant_chat(tenant, id, "s"));
    kept.append([user("a wombat came by").at("2001-01-01T00:00:00Z")]).await;
    first.say("a quokka came by").await;
    second.say("a quokka came by").await;
    let slots = [("pet".into(), Slot { value: "quokka".into(), confirmed: true })].into();
    let silent =
        UpdateSessionStateRequest { scope: pod.tenant_chat("kiosk", "c", "s").scope(), slots, ..Default::default() };
    pod.client().update_session_state(silent).await.unwrap();
    first.put_fact("Likes tea.", false).await;

    pod.restart_with(&["--policy", file.path().to_str().unwrap(), "--purge-delay", "0s"]).await;
    assert!(pod.store_holds("wombat"));
    eventually("the expired are purged", || !pod.store_holds("quokka") && pod.store_holds("wombat")).await;
    assert!(first.sessions().await.is_empty() && second.sessions().await.is_empty());
    assert_eq!((kept.texts().await.len(), first.fact_texts().await.len()), (1, 1));
}
