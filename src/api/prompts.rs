//! The RPCs that build a prompt, or count as it does.

use std::mem::take;

use jiff::Timestamp;
use tokio::task::block_in_place;
use tonic::Status;

use super::{
    call::weighty,
    convert::{
        self, document,
        incoming::{self, Incoming, Wire},
        message, prompt as convert_prompt,
    },
    field::{self, Invalid},
    service::Service,
};
use crate::{
    formats::Surround,
    memory::{Append, Compact, RequestId, Steering},
    pb,
    prompt::{self, Request},
    session::{Draft, Format},
    telemetry::metrics,
    text::{Tokenizer, Tokens},
};

/// Roughly.
const BYTES_A_TOKEN: usize = 4;

impl Service {
    pub(super) async fn build_prompt(&self, wire: pb::BuildPromptRequest) -> Result<pb::BuildPromptResponse, Status> {
        let request_id = convert::request_id("BuildPrompt", &wire.request_id, &wire)?;
        self.build(wire, request_id, None).await
    }

    pub(super) async fn decide_mode(&self, wire: pb::DecideModeRequest) -> Result<pb::DecideModeResponse, Status> {
        let preview = pb::BuildPromptRequest { preview: true, ..required(wire.prompt)? };
        Ok(pb::DecideModeResponse { decision: self.build(preview, None, None).await?.decision })
    }

    pub(super) async fn compact_session(
        &self,
        wire: pb::CompactSessionRequest,
    ) -> Result<pb::CompactSessionResponse, Status> {
        let id = wire.prompt.as_ref().map_or("", |prompt| &prompt.request_id);
        let request_id = convert::request_id("CompactSession", id, &wire)?;
        let summary = Some(wire.summary.trim().to_owned()).filter(|summary| !summary.is_empty());
        let compact = Compact { summary, rebuild: wire.rebuild };
        Ok(pb::CompactSessionResponse {
            prompt: Some(self.build(required(wire.prompt)?, request_id, Some(compact)).await?),
        })
    }

    pub(super) async fn count_tokens(&self, wire: pb::CountTokensRequest) -> Result<pb::CountTokensResponse, Status> {
        let tokenizer = convert_prompt::tokenizer(&wire.model, wire.encoding)?;
        let drafts = message::drafts(wire.messages, Timestamp::UNIX_EPOCH)?;
        let (text, messages): (_, Vec<_>) = block_in_place(|| {
            let cost = |draft: &Draft| prompt::message_cost(tokenizer.encoding, &draft.header.name, &draft.body);
            (tokenizer.encoding.count(&wire.text), drafts.iter().map(cost).collect())
        });
        Ok(pb::CountTokensResponse {
            token_count: tokenizer.margin.add_to(text + messages.iter().copied().sum()).0,
            message_token_counts: messages.into_iter().map(|tokens| tokenizer.margin.add_to(tokens).0).collect(),
            encoding: pb::Encoding::from(tokenizer.encoding).into(),
            margin_percent: tokenizer.margin.0,
        })
    }

    async fn build(
        &self,
        mut wire: pb::BuildPromptRequest,
        request_id: Option<RequestId>,
        compact: Option<Compact>,
    ) -> Result<pb::BuildPromptResponse, Status> {
        let clock = Timestamp::now();
        let now = field::time("now", wire.now)?.unwrap_or(clock);
        let documents = document::for_prompt(&mut wire, &self.defaults.collections, now)?;
        let incoming = Wire {
            messages: take(&mut wire.messages),
            provider_messages: wire.provider_messages.take(),
            whole_history: wire.whole_history,
            after_message_id: take(&mut wire.after_message_id),
            from_start: wire.from_start,
        };
        let Incoming { from, messages, system, provider } = incoming.read(now)?;
        let (format, surround) = provider.unzip();
        let format = wire.output_format.map_or(Ok(format), |wire| incoming::format("output_format", wire))?;
        complete(&mut wire, system, surround.as_ref())?;
        let limit = convert_prompt::limit(&wire);
        let (user, session) = convert::session_scope(wire.scope)?;
        let policies = self.defaults.policies.current();
        let policy = match wire.policy.as_str() {
            "" => policies.of_tenant(&user.tenant),
            name => policies.named(name).ok_or_else(|| Invalid::new("policy", "names no policy of this server"))?,
        };
        let append =
            Append { session: session.clone(), from, messages, clock, request: request_id.filter(|_| !wire.preview) };
        let request = Request {
            session,
            system: wire.system,
            tools: wire.tools,
            framing: format.map_or(Tokens::ZERO, Format::framing),
            result_caps: convert_prompt::result_caps(wire.result_caps)?,
            turn_context: wire.turn_context,
            now,
            zone: field::time_zone(&wire.time_zone, &self.defaults.time_zone)?,
            documents,
            budget: limit?.into(),
            policy: policy.clone(),
            tokenizer: match format {
                Some(format) if !format.is_openai() => {
                    Tokenizer::of_unknown_model(convert_prompt::encoding(wire.encoding)?)
                }
                _ => convert_prompt::tokenizer(&wire.model, wire.encoding)?,
            },
            model: wire.model,
            reported: (wire.reported_prompt_tokens > 0).then_some(Tokens(wire.reported_prompt_tokens)),
        };
        let steering = Steering { mode: convert_prompt::mode(wire.mode)?, compact, preview: wire.preview };
        let built = self.memory.build_prompt(&user, append, &request, steering).await?;
        let prompt_bytes = built.prompt.tokens.0 as usize * BYTES_A_TOKEN;
        let provider_json = format.map(|it| weighty(prompt_bytes, || it.write(&built.prompt, surround.as_ref())));
        let history_bytes = built.history_bytes;
        let response = built.into();
        if let Some(bytes) = history_bytes {
            metrics::prompt(&response, bytes);
        }
        let Some(provider_json) = provider_json else { return Ok(response) };
        Ok(pb::BuildPromptResponse { provider_json, messages: Vec::new(), origins: Vec::new(), ..response })
    }
}

/// Gives the request what came with its messages.
fn complete(wire: &mut pb::BuildPromptRequest, system: String, surround: Option<&Surround>) -> Result<(), Invalid> {
    if !wire.system.is_empty() && !system.is_empty() && wire.system != system {
        return Err(Invalid::new("system", "is given twice: the messages bring another system text"));
    }
    if wire.system.is_empty() {
        wire.system = system;
    }
    if let Some(Surround { tools, model, .. }) = surround {
        if wire.tools.is_empty() {
            wire.tools.clone_from(tools);
        }
        if wire.model.is_empty() {
            wire.model.clone_from(model);
        }
    }
    Ok(())
}

fn required(prompt: Option<pb::BuildPromptRequest>) -> Result<pb::BuildPromptRequest, Invalid> {
    prompt.ok_or_else(|| Invalid::new("prompt", "is required"))
}
