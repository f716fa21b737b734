//! The tools with which a model reads its own memory. The caller's mistakes are statuses; the model's are results,
//! so that it can mend them.

mod arguments;
mod definitions;
mod hits;
mod lenient;

use std::sync::Arc;

use tokio::task::block_in_place;
use tonic::Status;

use self::{arguments::Arguments, definitions::definitions};
use super::{convert, originals, service::Service};
use crate::{
    condense::{self, TooSmall, select},
    journal::UserKey,
    memory::{Error, Memory, Search},
    pb,
    prompt::MemoryTool,
    text::{Encoding, Tokens},
};

const LEAST_BUDGET: Tokens = Tokens(100);
/// Set aside for the line that says how to go on.
const FOOTER: Tokens = Tokens(36);
const DEFAULT_HITS: usize = 10;
const MAX_HITS: usize = 100;

enum Failure {
    Mistake(String),
    Status(Status),
}

impl From<String> for Failure {
    fn from(mistake: String) -> Self {
        Self::Mistake(mistake)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::HandleNotFound => {
                Self::Mistake("nothing is stored under that handle; copy it from the marker".into())
            }
            error => Self::Status(error.into()),
        }
    }
}

struct Call<'a> {
    memory: &'a Arc<Memory>,
    user: UserKey,
    arguments: &'a str,
    /// For a page, without its footer.
    budget: Tokens,
    encoding: Encoding,
}

impl Service {
    pub(super) async fn get_tool_definitions(
        &self,
        wire: pb::GetToolDefinitionsRequest,
    ) -> Result<pb::GetToolDefinitionsResponse, Status> {
        Ok(pb::GetToolDefinitionsResponse { tools: definitions(wire.format)? })
    }

    pub(super) async fn call_tool(&self, wire: pb::CallToolRequest) -> Result<pb::CallToolResponse, Status> {
        let pb::CallToolRequest { scope, name, arguments, max_tokens, model, encoding, now, time_zone, collections } =
            wire;
        let user = convert::user(scope)?;
        let tokenizer = convert::prompt::tokenizer(&model, encoding)?;
        let budget = originals::budget(max_tokens, tokenizer);
        if budget < LEAST_BUDGET {
            return Err(TooSmall { needed: tokenizer.margin.add_to(LEAST_BUDGET), budget: Tokens(max_tokens) }.into());
        }
        // The caller's fields are checked whatever the model wrote. Its query takes the place of this one.
        let search = pb::SearchRequest { query: "?".into(), now, time_zone, collections, ..Default::default() };
        let search = convert::search::search(search, &self.defaults)?;
        let memory = &self.memory;
        let call = Call { memory, user, arguments: &arguments, budget: budget - FOOTER, encoding: tokenizer.encoding };
        let outcome = match MemoryTool::called(&name) {
            Some(tool @ MemoryTool::Expand) => call.expand().await.map(|page| with_footer(page, tool)),
            Some(tool @ MemoryTool::Search) => call.search(search).await.map(|page| with_footer(page, tool)),
            None => {
                Err(format!("no such tool; there are {}", MemoryTool::ALL.map(MemoryTool::name).join(" and ")).into())
            }
        };
        let (content, is_error) = match outcome {
            Ok(content) => (content, false),
            Err(Failure::Mistake(mistake)) => {
                (select::fitting(&format!("Error: {mistake}"), budget, call.encoding).into(), true)
            }
            Err(Failure::Status(status)) => return Err(status),
        };
        Ok(pb::CallToolResponse { token_count: originals::token_count(&content, tokenizer), content, is_error })
    }
}

impl Call<'_> {
    async fn expand(&self) -> Result<select::Page, Failure> {
        let arguments = Arguments::read(self.arguments, "handle")?;
        let (handle, selector) = (arguments.handle()?, arguments.selector()?);
        let start = arguments.number("page_token")?.unwrap_or(0);
        let original = self.memory.with_user(&self.user, |user| user.original(handle)).await?;
        let Self { budget, encoding, .. } = *self;
        let request = condense::Request { query: "", budget, encoding, handle: Some(handle), offers_tool: true };
        Ok(block_in_place(|| select::read(original.text(), &selector, start, &request))
            .map_err(|error| error.to_string())?)
    }

    async fn search(&self, search: Search) -> Result<select::Page, Failure> {
        let arguments = Arguments::read(self.arguments, "query")?;
        let limit = arguments.number("limit")?.filter(|&limit| limit > 0).unwrap_or(DEFAULT_HITS).min(MAX_HITS);
        let start = arguments.number("page_token")?.unwrap_or(0);
        let search = Search { query: arguments.required("query")?, limit: limit + MAX_HITS, ..search };
        let mut found = self.memory.search(&self.user, &search).await?;
        // What these tools returned before is only a copy, and would crowd out its source.
        found.retain(|hit| MemoryTool::called(&hit.name).is_none());
        found.truncate(limit);
        Ok(hits::page(&found, start, &search.zone, self.budget, self.encoding))
    }
}

fn with_footer(select::Page { text, next }: select::Page, tool: MemoryTool) -> String {
    let Some(next) = next else { return text };
    let (text, tool) = (text.strip_suffix('\n').unwrap_or(&text), tool.name());
    format!("{text}\n[more follows: call {tool} with the same arguments and page_token \"{next}\"]")
}
