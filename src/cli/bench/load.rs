//! A store of many users: its size, writers side by side, and small requests beside long ones.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::{
    caller::{Caller, Way},
    rpcs::{Person, import, log},
    server::Server,
    timing::Timing,
};

const USER_MESSAGES: u32 = 100;
const WRITERS: u32 = 64;
/// About 16 MiB.
const LARGE_LOG_LINES: usize = 256_000;
const IMPORTED_MESSAGES: u32 = 10_000;

pub async fn measure(server: &mut Server, language: &str, users: u32, calls: u32, health: f64) -> anyhow::Result<()> {
    let (caller, reader) = (server.caller.clone(), Person::new("reader", language)?);
    let user = |number: u32| reader.named(format!("user{}", number % users));
    reader.fill(&caller, USER_MESSAGES).await?;
    server.print_size("idle")?;
    for number in 0..users {
        user(number).fill(&caller, USER_MESSAGES).await?;
    }

    for writers in [1, WRITERS] {
        let (began, mut tasks) = (Instant::now(), JoinSet::new());
        for writer in 0..writers {
            let (caller, person) = (caller.clone(), user(writer));
            tasks.spawn(async move {
                let mut times = Vec::new();
                for number in 0..calls {
                    let message = json!({ "role": "ROLE_USER", "content": person.question(number) });
                    times.push(
                        caller
                            .grpc("AppendMessages", json!({ "scope": person.scope("writing"), "messages": [message] }))
                            .await?
                            .took,
                    );
                }
                anyhow::Ok(times)
            });
        }
        let times = tasks.join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        Timing::new(times, began.elapsed()).print(&format!("AppendMessages, {writers} at once"), health)?;
    }
    let mut times = Vec::new();
    for number in 0..users {
        times.push(user(number).preview(&caller, number).await?);
    }
    Timing::in_turn(times).print("BuildPrompt, each user in turn", health)?;
    server.print_size("under that load")?;

    let mover = reader.named("mover".into());
    mover.fill(&caller, IMPORTED_MESSAGES).await?;
    let export = caller.grpc("ExportMemory", json!({ "scope": mover.scope("") })).await?.responses;
    let import = import(&export, &json!({ "user_id": "moved" }));
    Timing::of(calls, async |number| reader.preview(&caller, number).await)
        .await?
        .print("BuildPrompt, quiet", health)?;
    let condense = json!({ "scope": mover.scope("tools"), "content": log(LARGE_LOG_LINES, 0) });
    for (rpc, requests) in [("Condense", vec![condense]), ("ImportMemory", import), ("Purge", vec![json!({})])] {
        if rpc == "Purge" {
            caller.grpc("ForgetUser", json!({ "scope": mover.scope("") })).await?;
        }
        let (took, times) =
            beside(caller.reconnect().await?, rpc, requests, async |number| reader.preview(&caller, number).await)
                .await?;
        Timing::in_turn(vec![took]).print(rpc, health)?;
        Timing::in_turn(times).print(&format!("BuildPrompt, during that {rpc}"), health)?;
    }
    server.print_size("after those")?;
    Timing::in_turn(vec![server.restart().await?]).print("ready again, after a kill", health)?;
    server.print_size("then")
}

/// Times one long call, and `small` for as long as that runs.
async fn beside(
    caller: Caller,
    rpc: &'static str,
    requests: Vec<Value>,
    small: impl AsyncFn(u32) -> anyhow::Result<Duration>,
) -> anyhow::Result<(Duration, Vec<Duration>)> {
    let long = tokio::spawn(async move { caller.call(Way::Grpc, rpc, requests).await });
    let mut times = Vec::new();
    while times.is_empty() || !long.is_finished() {
        times.push(small(times.len() as u32).await?);
    }
    Ok((long.await??.took, times))
}
