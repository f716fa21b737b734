//! The LLM's settings.

use std::{path::PathBuf, time::Duration};

use crate::models::remote::parse_deadline;

#[derive(clap::Args, Clone)]
pub struct LlmArgs {
    /// The URL of an OpenAI-compatible chat endpoint that writes summaries; without one, they are made by rules
    #[arg(long, env = "MEMCAR_LLM_URL", hide_env_values = true, value_name = "URL")]
    pub llm_url: Option<String>,
    /// The model to ask the chat endpoint for
    #[arg(long, env = "MEMCAR_LLM_MODEL", value_name = "NAME")]
    pub llm_model: Option<String>,
    /// Have the model look for facts in users' messages too, at up to one call for each
    #[arg(long, env = "MEMCAR_LLM_FACTS", value_parser = clap::builder::BoolishValueParser::new())]
    pub llm_facts: bool,
    /// The chat endpoint's API key; prefer the variable, since other processes can read a command line
    #[arg(long, env = "MEMCAR_LLM_API_KEY", hide_env_values = true, value_name = "KEY")]
    pub llm_api_key: Option<String>,
    /// A file that holds the chat endpoint's API key
    #[arg(long, env = "MEMCAR_LLM_API_KEY_FILE", value_name = "FILE", conflicts_with = "llm_api_key")]
    pub llm_api_key_file: Option<PathBuf>,
    /// How many tokens the model holds, its answer included
    #[arg(long, env = "MEMCAR_LLM_CONTEXT", value_name = "TOKENS", default_value_t = 8_192)]
    #[arg(value_parser = clap::value_parser!(u32).range(1_024..=10_000_000))]
    pub llm_context: u32,
    /// How long one call of the model may take; no request waits for it
    #[arg(long, env = "MEMCAR_LLM_TIMEOUT", value_name = "DURATION", default_value = "60s")]
    #[arg(value_parser = |text: &str| parse_deadline(text, Duration::from_secs(3_600)))]
    pub llm_timeout: Duration,
    /// How many calls of the model may run at once
    #[arg(long, env = "MEMCAR_LLM_CONCURRENCY", value_name = "CALLS", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=64))]
    pub llm_concurrency: u16,
}
