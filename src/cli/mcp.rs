//! `memcar mcp`: one user's memory as tools, over standard input and output.

use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    client::{self, Client, Target, answer},
    serve::{Config, Scratch},
};
use crate::pb::{self, Scope};

const REMEMBER: &str = "memory_remember";
const FORGET: &str = "memory_forget";
/// How many facts a request to forget may choose among.
const CANDIDATES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Keep the memory in this directory, with no server, in place of --address
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
    #[command(flatten, next_help_heading = "With --data-dir")]
    config: Config,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let own = match &args.data_dir {
        Some(directory) => Some(Scratch::start(&args.config, Some(directory)).await?),
        None => None,
    };
    let mut client = match &own {
        Some(server) => client::connect(&server.address().to_string()).await?,
        None => args.target.connect().await?,
    };
    let request = pb::GetToolDefinitionsRequest { format: pb::Format::Anthropic.into() };
    let readers = answer(client.get_tool_definitions(request).await)?.tools.into_iter().map(|tool| reader(&tool.json));
    let tools = readers.chain(writers()).try_collect()?;
    Tools { client, scope: args.target.user(), tools }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    if let Some(server) = own {
        server.stop().await?;
    }
    Ok(())
}

#[derive(Deserialize)]
struct Definition {
    name: String,
    description: String,
    input_schema: JsonObject,
}

fn tool(definition: Value, annotations: ToolAnnotations) -> anyhow::Result<Tool> {
    let Definition { name, description, input_schema } = serde_json::from_value(definition)?;
    Ok(Tool::new(name, description, input_schema).annotate(annotations))
}

fn reader(definition: &str) -> anyhow::Result<Tool> {
    tool(serde_json::from_str(definition)?, ToolAnnotations::new().read_only(true))
}

fn writers() -> [anyhow::Result<Tool>; 2] {
    let of = |kind: &str, description: &str| json!({ "type": kind, "description": description });
    let define = |name: &str, description: &str, properties: Value, is_destructive: bool| {
        let schema = json!({ "type": "object", "properties": properties, "required": ["text"] });
        let definition = json!({ "name": name, "description": description, "input_schema": schema });
        tool(definition, ToolAnnotations::new().destructive(is_destructive))
    };
    let fact = json!({
        "text": of("string", "One fact, in a sentence that stands alone."),
        "pinned": of("boolean", "For what must always be respected, such as an allergy."),
    });
    let forgotten = json!({ "text": of("string", "The fact's exact words, or words to find it by.") });
    [
        define(REMEMBER, "Remember a lasting fact about this user.", fact, false),
        define(
            FORGET,
            "Erase a fact about this user for good. Without its exact words, lists the facts that match.",
            forgotten,
            true,
        ),
    ]
}

/// The scope is fixed, so nothing that a model writes can reach another user.
struct Tools {
    client: Client,
    scope: Scope,
    tools: Vec<Tool>,
}

#[derive(Deserialize)]
struct Statement {
    text: String,
    #[serde(default)]
    pinned: bool,
}

impl Tools {
    async fn call(&self, name: &str, arguments: Value) -> anyhow::Result<String> {
        let (mut client, scope) = (self.client.clone(), Some(self.scope.clone()));
        let statement = || Statement::deserialize(&arguments).context("the arguments are wrong");
        match name {
            REMEMBER => {
                let Statement { text, pinned } = statement()?;
                answer(client.put_fact(pb::PutFactRequest { scope, text, pinned, ..Default::default() }).await)?;
                Ok("Remembered.".into())
            }
            FORGET => self.forget(statement()?.text).await,
            _ => {
                let call = pb::CallToolRequest {
                    scope,
                    name: name.into(),
                    arguments: arguments.to_string(),
                    ..Default::default()
                };
                let result = answer(client.call_tool(call).await)?;
                anyhow::ensure!(!result.is_error, "{}", result.content.trim_start_matches("Error: "));
                Ok(result.content)
            }
        }
    }

    async fn facts(&self) -> anyhow::Result<Vec<pb::Fact>> {
        let mut request =
            pb::ListFactsRequest { scope: Some(self.scope.clone()), page_size: 500, ..Default::default() };
        let mut facts = Vec::new();
        loop {
            let page = answer(self.client.clone().list_facts(request.clone()).await)?;
            facts.extend(page.facts);
            if page.next_page_token.is_empty() {
                return Ok(facts);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// An erasure cannot be undone, so a near match is only offered.
    async fn forget(&self, text: String) -> anyhow::Result<String> {
        let (mut client, scope) = (self.client.clone(), Some(self.scope.clone()));
        let facts = self.facts().await?;
        let bare = |text: &str| text.trim().trim_end_matches(['.', '。']).to_lowercase();
        let (named, others): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| bare(&fact.text) == bare(&text));
        for fact in &named {
            let request =
                pb::DeleteFactRequest { scope: scope.clone(), fact_id: fact.id.clone(), ..Default::default() };
            answer(client.delete_fact(request).await)?;
        }
        if !named.is_empty() {
            return Ok("Forgotten.".into());
        }
        let hits = answer(client.search(pb::SearchRequest { scope, query: text, ..Default::default() }).await)?.hits;
        let near = hits.iter().flat_map(|hit| others.iter().filter(|fact| hit.text.contains(fact.text.trim())));
        match near.map(|fact| format!("\n- {}", fact.text)).unique().take(CANDIDATES).join("").as_str() {
            "" => anyhow::bail!("no fact matches; nothing was forgotten"),
            near => anyhow::bail!("nothing was forgotten yet; call again with the exact words of one of these:{near}"),
        }
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("memcar", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.call(&call.name, call.arguments.unwrap_or_default().into()).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("Error: {error:#}"))]),
        };
        Ok(result.into())
    }
}
