//! An acknowledged write survives SIGKILL, exactly once, and an unacknowledged one is whole or absent.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use memcar::pb::*;

use crate::pod::*;

const KILLS: usize = 20;

#[tokio::test(flavor = "multi_thread")]
async fn twenty_kills_under_concurrent_writes_lose_nothing_and_repeat_nothing() {
    let mut pod = Pod::start().await;
    let mut rng = fastrand::Rng::with_seed(9);
    let mut prompter = Prompter { chat: pod.chat("bo", "prompts"), turns: 0, last: None };
    let mut writers: Vec<_> = [("ada", "shared"), ("ada", "shared"), ("ada", "own"), ("cy", "own")]
        .into_iter()
        .enumerate()
        .map(|(number, (user, session))| Writer { chat: pod.chat(user, session), number, acknowledged: 0 })
        .collect();
    assert!(prompter.prompt().await);

    for _ in 0..KILLS {
        let progress = Arc::new(AtomicUsize::new(0));
        let writing: Vec<_> = writers.drain(..).map(|writer| tokio::spawn(writer.run(progress.clone()))).collect();
        let prompting = tokio::spawn(prompter.run());
        let writes = rng.usize(4..24);
        eventually("writes are acknowledged", || progress.load(Ordering::Relaxed) >= writes).await;
        tokio::time::sleep(Duration::from_millis(rng.u64(..5))).await;
        pod.kill();

        for writer in writing {
            writers.push(writer.await.unwrap());
        }
        prompter = prompting.await.unwrap();
        pod.restart().await;

        for writer in &mut writers {
            let stored = writer.stored_batches().await;
            assert!(stored == writer.acknowledged || stored == writer.acknowledged + 1, "{stored} batches are stored");
            assert!(writer.write().await, "the retry of the interrupted write failed");
        }
        assert!(prompter.prompt().await, "the retry of the interrupted prompt failed");
    }

    for writer in &writers {
        assert_eq!(writer.stored_batches().await, writer.acknowledged);
    }
    assert_eq!(prompter.chat.messages().await.len(), prompter.turns);
}

/// Appends numbered batches. The messages have no ids, so only the request id stands between a retry and a repeat.
struct Writer {
    chat: Chat,
    number: usize,
    acknowledged: usize,
}

impl Writer {
    async fn run(mut self, progress: Arc<AtomicUsize>) -> Self {
        while self.write().await {
            progress.fetch_add(1, Ordering::Relaxed);
        }
        self
    }

    async fn write(&mut self) -> bool {
        let request_id = format!("{}-{}", self.number, self.acknowledged);
        let request = AppendMessagesRequest { request_id, ..self.chat.append_request(self.batch(self.acknowledged)) };
        let acknowledged = self.chat.try_append(request).await.is_ok();
        self.acknowledged += usize::from(acknowledged);
        acknowledged
    }

    /// Now and then one is large, so that a kill can land between the commits of a blob.
    fn batch(&self, batch: usize) -> [Message; 3] {
        let output = format!("{batch}\n{}", build_log(if batch % 16 == 3 { 2_000 } else { 2 }));
        [user(&format!("batch {batch}")), calls(&["call"]), result("call", &output)]
            .map(|message| Message { name: self.number.to_string(), ..message })
    }

    /// Checks that this writer's batches are whole, in order and not interleaved with another's, and counts them.
    async fn stored_batches(&self) -> usize {
        let stored: Vec<_> = self.chat.messages().await.iter().map(as_sent).collect();
        let own: Vec<_> = stored.chunks(3).filter(|batch| batch[0].name == self.number.to_string()).collect();
        for (index, batch) in own.iter().enumerate() {
            assert!(**batch == self.batch(index), "batch {index} of writer {} is torn or misplaced", self.number);
        }
        own.len()
    }
}

/// Asks for prompts under a budget that it never fills, so each must continue the first epoch.
struct Prompter {
    chat: Chat,
    turns: usize,
    last: Option<Prompt>,
}

impl Prompter {
    async fn run(mut self) -> Self {
        while self.prompt().await {}
        self
    }

    async fn prompt(&mut self) -> bool {
        let request = BuildPromptRequest {
            request_id: format!("turn-{}", self.turns),
            turn_context: format!("tick {}", self.turns),
            ..self.chat.request([user(&format!("turn {}", self.turns))], 1_000_000)
        };
        let Ok(prompt) = self.chat.try_build(request).await else { return false };
        if let Some(last) = &self.last {
            prompt.assert_extends(last);
        }
        self.turns += 1;
        self.last = Some(prompt);
        true
    }
}
