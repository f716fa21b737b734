//! A language model behind a chat endpoint. It is called from background work only, and never trusted unchecked.

mod args;
mod client;
mod propose;
mod summarise;

use std::sync::Arc;

use anyhow::{Context, ensure};
pub use args::LlmArgs;
use client::{Client, Completion, Question};

use super::{
    Unavailable,
    background::Lanes,
    breaker::Breaker,
    remote::{self, Failed, Remote},
};
use crate::{profile::Claim, text::Tokens};

/// How much of the model's context is kept for its answer.
const ANSWER_PERCENT: u32 = 25;
/// What a task and the chat template may take, in the model's tokens.
const TASK_TOKENS: Tokens = Tokens(320);
/// Other tokenizers take up to twice as many tokens as o200k, mostly for digits and Chinese.
const OURS_PERCENT_OF_THEIRS: u32 = 50;

pub struct Llm {
    pub extracts_facts: bool,
    endpoint: Arc<Endpoint>,
    lanes: Lanes,
}

/// Its methods block.
struct Endpoint {
    client: Arc<Client>,
    breaker: Breaker,
    context: Tokens,
}

impl Llm {
    /// Makes no request, and fails only for a setting that can never work.
    pub fn start(args: &LlmArgs) -> anyhow::Result<Option<Arc<Self>>> {
        let Some(url) = args.llm_url.as_deref().filter(|url| !url.is_empty()) else {
            ensure!(!args.llm_facts, "--llm-facts needs --llm-url");
            return Ok(None);
        };
        let api_key = remote::api_key(args.llm_api_key.as_deref(), args.llm_api_key_file.as_deref())
            .context("cannot read --llm-api-key-file")?;
        let remote = Remote::new("--llm-url", url, "/chat/completions", api_key.as_deref())?;
        let endpoint = Arc::new(Endpoint {
            client: Arc::new(Client::new(remote, args.llm_model.clone(), args.llm_timeout)),
            breaker: Breaker::default(),
            context: Tokens(args.llm_context),
        });
        Ok(Some(Arc::new(Self {
            extracts_facts: args.llm_facts,
            endpoint,
            lanes: Lanes::new("llm", args.llm_concurrency.into()),
        })))
    }

    /// The most source text that one call may be given, in o200k tokens.
    pub fn piece_tokens(&self) -> Tokens {
        (self.endpoint.context - self.endpoint.answer_room() - TASK_TOKENS).percent(OURS_PERCENT_OF_THEIRS)
    }

    /// A checked summary of at most `most` tokens. `source` is lines of "speaker: text", or earlier summaries.
    ///
    /// `None` if the model answers, but with nothing usable: asking again would not help. After an error it may.
    pub async fn summarise(&self, source: &str, most: Tokens) -> Result<Option<String>, Unavailable> {
        let source = source.to_owned();
        self.in_a_lane(move |endpoint| summarise::summarise(endpoint, &source, most)).await
    }

    /// What the model takes for lasting facts in `said`, which is a user's own sentences. Nothing is checked yet.
    pub async fn propose_facts(&self, said: String) -> Result<Vec<Claim>, Unavailable> {
        self.in_a_lane(move |endpoint| propose::propose(endpoint, &said)).await
    }

    /// Why the endpoint is failing, if it is.
    pub fn problem(&self) -> Option<String> {
        self.endpoint.breaker.problem()
    }

    async fn in_a_lane<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Endpoint) -> Result<T, Unavailable> + Send + 'static,
    ) -> Result<T, Unavailable> {
        // Checked before the wait too, as the lanes may be held by calls that are timing out.
        self.endpoint.breaker.check()?;
        let endpoint = self.endpoint.clone();
        self.lanes.run(move || work(&endpoint)).await
    }
}

impl Endpoint {
    fn answer_room(&self) -> Tokens {
        self.context.percent(ANSWER_PERCENT)
    }

    /// The longest answer that is sure to fit, in o200k tokens.
    fn longest_answer(&self) -> Tokens {
        self.answer_room().percent(OURS_PERCENT_OF_THEIRS)
    }

    /// An answer of about `wanted` o200k tokens. `None` if the endpoint refuses this data though it takes other.
    fn complete(&self, task: &str, data: &str, wanted: Tokens) -> Result<Option<Completion>, Unavailable> {
        let room = self.answer_room();
        let answer_tokens = wanted.percent(100 * 100 / OURS_PERCENT_OF_THEIRS).min(room);
        match self.guarded(&Question { task, data, answer_tokens })? {
            // A reasoning model spent it all on thinking.
            Some(answer) if answer.is_cut && answer.text.is_empty() && answer_tokens < room => {
                self.guarded(&Question { task, data, answer_tokens: room })
            }
            answer => Ok(answer),
        }
    }

    fn guarded(&self, question: &Question) -> Result<Option<Completion>, Unavailable> {
        self.breaker.check()?;
        // Once more, in case of a passing fault.
        let answer = match self.unless_refused(question) {
            Ok(None) => self.unless_refused(question),
            answer => answer,
        };
        answer.inspect(|_| self.breaker.succeeded()).map_err(|failed| {
            let (problem, client) = (format!("the chat endpoint failed: {failed}"), self.client.clone());
            self.breaker.open(problem.clone(), failed.retry_after, move || client.trial().is_ok());
            Unavailable(problem)
        })
    }

    fn unless_refused(&self, question: &Question) -> Result<Option<Completion>, Failed> {
        match self.client.call(question) {
            Err(failed) if failed.may_be_the_text() => self.client.trial().map(|()| None),
            answer => answer.map(Some),
        }
    }
}
