//! Plays messages into a session as an application would, with a prompt for each user turn.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Context;
use jiff::Timestamp;
use tokio::task::JoinSet;

use crate::api::time::to_wire;
use crate::cli::client::{Client, answer};
use crate::cli::labelled::TENANT;
use crate::cli::show::progress_bar;
use crate::pb::{
    BuildPromptRequest, BuildPromptResponse, EpochCause, Message, Mode, Role, Scope, WaitUntilIdleRequest,
};
use crate::text::Encoding;

/// Prompts show dates, so figures repeat only if the clock stands still.
pub const NOW: Timestamp = Timestamp::constant(1_750_000_000, 0);
/// Enough to share each sync of the disk.
const SESSIONS_AT_ONCE: usize = 16;
/// What a provider charges for a token, as a share of its price without caching.
const CACHED_PRICE: f64 = 0.1;
const NEW_PRICE: f64 = 1.25;
const SHORTEST_CACHED_PREFIX: u32 = 1024;

/// The one session of a new user.
pub struct Replay {
    client: Client,
    template: BuildPromptRequest,
    unsent: Vec<Message>,
    pub last: BuildPromptResponse,
    pub prompts: u32,
    pub compactions: u32,
    /// Of all the prompts together, as is `bill`.
    pub tokens: f64,
    pub bill: f64,
}

impl Replay {
    pub fn new(client: &Client, mode: Mode, budget: u32) -> Self {
        static USERS: AtomicU64 = AtomicU64::new(0);
        // The time keeps this run apart from earlier ones on the same data.
        let user_id = format!("{}-{}", Timestamp::now().as_microsecond(), USERS.fetch_add(1, Ordering::Relaxed));
        let template = BuildPromptRequest {
            scope: Some(Scope { tenant: TENANT.into(), user_id, session_id: "replay".into() }),
            max_prompt_tokens: budget,
            now: Some(to_wire(NOW)),
            mode: mode.into(),
            ..BuildPromptRequest::default()
        };
        let (client, unsent, last) = (client.clone(), Vec::new(), BuildPromptResponse::default());
        Self { client, template, unsent, last, prompts: 0, compactions: 0, tokens: 0.0, bill: 0.0 }
    }

    /// A user's message gets a prompt. Any other goes along with the next one.
    pub async fn play(&mut self, message: &Message) -> anyhow::Result<()> {
        self.unsent.push(Message { id: String::new(), time: None, ..message.clone() });
        if message.role() != Role::User {
            return Ok(());
        }
        // Background work catches up, as it would at a person's pace. That also makes every run the same.
        answer(self.client.wait_until_idle(WaitUntilIdleRequest { scope: self.template.scope.clone() }).await)?;
        let request = BuildPromptRequest { messages: std::mem::take(&mut self.unsent), ..self.template.clone() };
        let prompt = answer(self.client.build_prompt(request).await)
            .with_context(|| format!("at a budget of {}", self.template.max_prompt_tokens))?;
        self.prompts += 1;
        self.compactions += u32::from(prompt.epoch_cause() == EpochCause::Compaction);
        self.tokens += f64::from(prompt.token_count);
        self.bill += bill(&prompt, &self.last);
        self.last = prompt;
        Ok(())
    }
}

/// Compares the messages themselves, so that the figure does not rest on the server's word for what is stable.
fn bill(prompt: &BuildPromptResponse, previous: &BuildPromptResponse) -> f64 {
    let pairs = prompt.messages.iter().zip(&previous.messages);
    let repeated = pairs.take_while(|(new, old)| (new.role, &new.content) == (old.role, &old.content)).count();
    let prefix: u32 = prompt.origins.iter().take(repeated).map(|origin| origin.token_count).sum();
    let cached = f64::from(if prefix < SHORTEST_CACHED_PREFIX { 0 } else { prefix });
    CACHED_PRICE * cached + NEW_PRICE * (f64::from(prompt.token_count) - cached)
}

pub fn tokens_in(text: &str) -> u32 {
    Encoding::O200k.count(text).0
}

/// Runs sessions a few at a time, and returns their results in the order given.
pub async fn side_by_side<T: Send + 'static>(
    sessions: Vec<impl Future<Output = anyhow::Result<T>> + Send + 'static>,
) -> anyhow::Result<Vec<T>> {
    let bar = progress_bar(sessions.len(), "sessions")?;
    let mut waiting = sessions.into_iter().enumerate().map(|(at, session)| async move { (at, session.await) });
    let mut running: JoinSet<_> = waiting.by_ref().take(SESSIONS_AT_ONCE).collect();
    let mut results = BTreeMap::new();
    while let Some((at, result)) = running.join_next().await.transpose()? {
        results.insert(at, result?);
        running.extend(waiting.next());
        bar.inc(1);
    }
    Ok(results.into_values().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pb::Origin;

    fn prompt(messages: &[(&str, u32)]) -> BuildPromptResponse {
        BuildPromptResponse {
            messages: messages
                .iter()
                .map(|&(text, _)| Message { content: text.into(), ..Message::default() })
                .collect(),
            origins: messages.iter().map(|&(_, token_count)| Origin { token_count, ..Origin::default() }).collect(),
            token_count: messages.iter().map(|(_, tokens)| tokens).sum(),
            ..BuildPromptResponse::default()
        }
    }

    #[test]
    fn only_a_long_unbroken_prefix_is_billed_as_cached() {
        let previous = prompt(&[("a", 1000), ("b", 1000), ("c", 1000)]);
        assert_eq!(bill(&prompt(&[("a", 1000), ("b", 1000), ("x", 100)]), &previous), 200.0 + 125.0);
        assert_eq!(bill(&prompt(&[("a", 1000), ("x", 1000), ("c", 1000)]), &previous), 3750.0);
    }
}
