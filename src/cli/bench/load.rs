//! A store of many users: its size, writers side by side, and small requests beside long ones.

use std::time::{Duration, Instant};

use anyhow::bail;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::{
    caller::{Caller, Way},
    endpoint,
    floor::Floor,
    rpcs::{Person, import, log},
    server::Server,
    timing::Timing,
};

const USER_MESSAGES: u32 = 100;
const CALLERS: u32 = 64;
/// About 16 MiB.
const LARGE_LOG_LINES: usize = 256_000;
const IMPORTED_MESSAGES: u32 = 10_000;

pub struct Load<'a> {
    pub floor: &'a Floor,
    pub server: Server,
    pub reader: Person,
    pub users: u32,
    pub calls: u32,
    pub health: f64,
}

impl Load<'_> {
    pub async fn measure(mut self) -> anyhow::Result<()> {
        self.reader.fill(&self.server.caller, USER_MESSAGES).await?;
        self.server.print_size("idle")?;
        self.fill().await?;
        self.beside_long_calls().await?;
        self.server.print_size("after those")?;
        Timing::in_turn(vec![self.server.restart().await?]).print("ready again, after a kill", self.health)?;
        self.server.print_size("then")?;
        self.side_by_side().await?;
        self.server.print_size("under that load")?;
        self.floor.measure_start(self.server, self.health)
    }

    fn user(&self, number: u32) -> Person {
        self.reader.named(format!("user{}", number % self.users))
    }

    fn mover(&self) -> Person {
        self.reader.named("mover".into())
    }

    async fn fill(&mut self) -> anyhow::Result<()> {
        if self.floor.has_model() {
            self.server.restart_with_embedder(&endpoint::start().await?).await?;
        }
        for number in 0..self.users {
            self.user(number).fill(&self.server.caller, USER_MESSAGES).await?;
        }
        self.mover().fill(&self.server.caller, IMPORTED_MESSAGES).await?;
        let status = self.server.caller.grpc("GetStatus", json!({})).await?.responses;
        if let Some(problem) = status.first().and_then(|it| it["embedder_problem"].as_str()) {
            bail!("the store was filled without vectors: {problem}");
        }
        self.server.print_size("filled")?;
        self.server.restart().await.map(drop)
    }

    async fn beside_long_calls(&self) -> anyhow::Result<()> {
        let (caller, mover) = (&self.server.caller, self.mover());
        let small = async |number| self.reader.preview(caller, number).await;
        Timing::of(self.calls, small).await?.print("BuildPrompt, quiet", self.health)?;
        let export = caller.grpc("ExportMemory", json!({ "scope": mover.scope("") })).await?.responses;
        let import = import(&export, &json!({ "user_id": "moved" }));
        let condense = json!({ "scope": mover.scope("tools"), "content": log(LARGE_LOG_LINES, 0) });
        for (rpc, requests) in [("Condense", vec![condense]), ("ImportMemory", import), ("Purge", vec![json!({})])] {
            if rpc == "Purge" {
                caller.grpc("ForgetUser", json!({ "scope": mover.scope("") })).await?;
            }
            let (took, times) = beside(caller.reconnect().await?, rpc, requests, small).await?;
            Timing::in_turn(vec![took]).print(rpc, self.health)?;
            Timing::in_turn(times).print(&format!("BuildPrompt, during that {rpc}"), self.health)?;
        }
        Ok(())
    }

    async fn side_by_side(&self) -> anyhow::Result<()> {
        let append = |caller: Caller, person: Person, number| async move { person.append(&caller, number).await };
        for writers in [1, CALLERS] {
            let calls = (0..writers).map(|writer| (0..self.calls).map(|number| (self.user(writer), number)).collect());
            self.at_once(calls, append).await?.print(&format!("AppendMessages, {writers} at once"), self.health)?;
        }
        let preview = |caller: Caller, person: Person, number| async move { person.preview(&caller, number).await };
        let share = |first| (first..self.users).step_by(CALLERS as usize).map(|at| (self.user(at), at)).collect();
        let timing = self.at_once((0..CALLERS).map(share), preview).await?;
        timing.print(&format!("BuildPrompt, every user, {CALLERS} at once"), self.health)
    }

    /// Each list is one caller's, who makes its calls one after another.
    async fn at_once<F: Future<Output = anyhow::Result<Duration>> + Send>(
        &self,
        lists: impl Iterator<Item = Vec<(Person, u32)>>,
        call: impl Fn(Caller, Person, u32) -> F + Copy + Send + 'static,
    ) -> anyhow::Result<Timing> {
        let lists = Vec::from_iter(lists);
        let (began, mut callers) = (Instant::now(), JoinSet::new());
        for list in lists {
            let caller = self.server.caller.clone();
            callers.spawn(async move {
                let mut times = Vec::new();
                for (person, number) in list {
                    times.push(call(caller.clone(), person, number).await?);
                }
                anyhow::Ok(times)
            });
        }
        let times = callers.join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Timing::new(times, began.elapsed()))
    }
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
