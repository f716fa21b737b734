//! `MemoryService`: each RPC checks its request, hands it to the user's memory, and converts the answer.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use jiff::Timestamp;
use prost::Message as _;
use tokio::task::block_in_place;
use tonic::{Request, Response, Status};

use super::{
    convert::{self, message, prompt as convert_prompt},
    field::{self, NAME_BYTES},
    page::{self, PAGE_BYTES},
    time,
};
use crate::{
    condense,
    memory::{Append, Error, Memory, MessageFilter, Target, User, Whole},
    pb::{self, memory_service_server::MemoryService},
    prompt,
    session::{Body, Draft, Header, Revision, Role},
    text::Tokens,
};

const DEFAULT_HITS: u32 = 10;
const DEFAULT_CONDENSED: u32 = 2_000;
const FACT_BYTES: usize = 4 << 10;

type Answer<T> = Result<Response<T>, Status>;

pub struct Service {
    pub memory: Arc<Memory>,
}

#[tonic::async_trait]
impl MemoryService for Service {
    async fn build_prompt(&self, request: Request<pb::BuildPromptRequest>) -> Answer<pb::BuildPromptResponse> {
        let wire = request.into_inner();
        let request_id = convert::request_id("BuildPrompt", &wire.request_id, &wire)?;
        let limit = convert_prompt::limit(&wire);
        let (user, session) = convert::session_scope(wire.scope)?;
        let clock = Timestamp::now();
        let append = Append {
            session: session.clone(),
            from: message::continuation(wire.after_message_id, wire.from_start)?,
            messages: message::drafts(wire.messages, field::time("now", wire.now)?.unwrap_or(clock))?,
            clock,
            request: request_id.filter(|_| !wire.preview),
        };
        let request = prompt::Request {
            session,
            system: wire.system,
            tools: wire.tools,
            turn_context: wire.turn_context,
            budget: limit?.into(),
            tokenizer: convert_prompt::tokenizer(&wire.model, wire.encoding)?,
            model: wire.model,
            reported: (wire.reported_prompt_tokens > 0).then_some(Tokens(wire.reported_prompt_tokens)),
        };
        let built = self.memory.with_user(&user, |user| user.build_prompt(append, &request, wire.preview)).await?;
        Ok(Response::new(built.into()))
    }

    async fn count_tokens(&self, request: Request<pb::CountTokensRequest>) -> Answer<pb::CountTokensResponse> {
        let wire = request.into_inner();
        let tokenizer = convert_prompt::tokenizer(&wire.model, wire.encoding)?;
        let drafts = message::drafts(wire.messages, Timestamp::UNIX_EPOCH)?;
        let (text, messages): (_, Vec<_>) = block_in_place(|| {
            let cost = |draft: &Draft| prompt::message_cost(tokenizer.encoding, &draft.header.name, &draft.body);
            (tokenizer.encoding.count(&wire.text), drafts.iter().map(cost).collect())
        });
        Ok(Response::new(pb::CountTokensResponse {
            token_count: tokenizer.margin.add_to(text + messages.iter().copied().sum()).0,
            message_token_counts: messages.into_iter().map(|tokens| tokenizer.margin.add_to(tokens).0).collect(),
            encoding: pb::Encoding::from(tokenizer.encoding).into(),
            margin_percent: tokenizer.margin.0,
        }))
    }

    async fn append_messages(&self, request: Request<pb::AppendMessagesRequest>) -> Answer<pb::AppendMessagesResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("AppendMessages", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let (from, clock) = (message::continuation(wire.after_message_id, wire.from_start)?, Timestamp::now());
        let append = Append { session, from, messages: message::drafts(wire.messages, clock)?, clock, request };
        let appended = self.memory.with_user(&user, |user| user.append(append)).await?;
        Ok(Response::new(pb::AppendMessagesResponse {
            message_ids: appended.message_ids,
            stored_count: appended.stored as u32,
        }))
    }

    async fn list_messages(&self, request: Request<pb::ListMessagesRequest>) -> Answer<pb::ListMessagesResponse> {
        let wire = request.into_inner();
        let (user, session) = convert::session_scope(wire.scope)?;
        let filter = MessageFilter {
            after: Revision(page::position(&wire.page_token)?),
            start: field::time("start_time", wire.start_time)?,
            end: field::time("end_time", wire.end_time)?,
            roles: field::each("roles", wire.roles, |role| message::role("", role))?,
            include_abandoned: wire.include_abandoned,
        };
        let mut oversized = BTreeMap::new();
        let listed = |whole: Whole| {
            let (position, handle) = (whole.message.revision.0, whole.message.body.digest.handle());
            let mut message = pb::Message::from(whole);
            if message.encoded_len() > PAGE_BYTES {
                message::hollow(&mut message);
                oversized.insert(message.id.clone(), handle.to_string());
            }
            (position, message)
        };
        let size = page::size(wire.page_size, 1_000);
        let (messages, next_page_token) = self
            .memory
            .with_user(&user, |user| page::fill(user.messages(&session, &filter).map_ok(listed), size))
            .await?;
        oversized.retain(|id, _| messages.iter().any(|message| message.id == *id));
        Ok(Response::new(pb::ListMessagesResponse { messages, next_page_token, oversized }))
    }

    async fn get_message(&self, request: Request<pb::GetMessageRequest>) -> Answer<pb::GetMessageResponse> {
        let wire = request.into_inner();
        let (user, session) = convert::session_scope(wire.scope)?;
        let id = field::required("message_id", wire.message_id)?;
        let whole = self.memory.with_user(&user, |user| user.message(&session, &id)).await?;
        Ok(Response::new(pb::GetMessageResponse { message: Some(whole.into()) }))
    }

    async fn list_sessions(&self, request: Request<pb::ListSessionsRequest>) -> Answer<pb::ListSessionsResponse> {
        let wire = request.into_inner();
        let (user, _) = convert::scope(wire.scope)?;
        let (after, size) = (Revision(page::position(&wire.page_token)?), page::size(wire.page_size, 1_000));
        let list = |user: &mut User| {
            page::fill(user.sessions(after).map(|session| Ok((session.created.0, session.into()))), size)
        };
        let (sessions, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(Response::new(pb::ListSessionsResponse { sessions, next_page_token }))
    }

    async fn delete_session(&self, request: Request<pb::DeleteSessionRequest>) -> Answer<pb::DeleteSessionResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("DeleteSession", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let erased = self.memory.with_user(&user, |user| user.erase(Target::Session(&session), request)).await?;
        Ok(Response::new(pb::DeleteSessionResponse { message_count: erased as u32 }))
    }

    async fn search(&self, request: Request<pb::SearchRequest>) -> Answer<pb::SearchResponse> {
        let wire = request.into_inner();
        let (user, _) = convert::scope(wire.scope)?;
        let query = field::required("query", wire.query)?;
        let limit = page::size(if wire.limit == 0 { DEFAULT_HITS } else { wire.limit }, 1_000);
        let found = self.memory.with_user(&user, |user| user.search(&query, limit)).await?;
        let hits = found.into_iter().map(|(excerpt, reference)| {
            let header = excerpt.message.as_ref().map(|message| &message.header);
            pb::Hit {
                text: excerpt.text().to_owned(),
                score: excerpt.score,
                source: Some(reference.into()),
                role: header.map_or(pb::Role::Unspecified, |header| header.role.into()).into(),
                name: header.map(|header| header.name.clone()).unwrap_or_default(),
                time: Some(time::to_wire(excerpt.time)),
            }
        });
        Ok(Response::new(pb::SearchResponse { hits: hits.collect() }))
    }

    async fn condense(&self, request: Request<pb::CondenseRequest>) -> Answer<pb::CondenseResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("Condense", &wire.request_id, &wire)?;
        let (user, session) = convert::scope(wire.scope)?;
        let name = field::at_most("tool_name", wire.tool_name, NAME_BYTES)?;
        let tokenizer = convert_prompt::tokenizer(&wire.model, wire.encoding)?;
        let budget =
            tokenizer.margin.take_from(Tokens(if wire.max_tokens == 0 { DEFAULT_CONDENSED } else { wire.max_tokens }));
        let count = |text: &str| tokenizer.margin.add_to(tokenizer.encoding.count(text)).0;
        let body = Body::of_text(wire.content);
        // The user's lock is not held yet: other requests of theirs go on while a large output is read.
        let (digest, condensed) = block_in_place(|| {
            let digest = body.digest();
            let request = condense::Request {
                query: &wire.query,
                budget,
                encoding: tokenizer.encoding,
                handle: Some(digest.handle()),
            };
            (digest, condense::condense(&body.text, &request))
        });
        let Cow::Owned(content) = condensed? else {
            return Ok(Response::new(pb::CondenseResponse {
                token_count: count(&body.text),
                content: body.text,
                handle: String::new(),
            }));
        };
        let clock = Timestamp::now();
        let output = Draft { header: Header { role: Role::Tool, name, time: clock, ..Header::default() }, body };
        self.memory.with_user(&user, |user| user.keep_original(session, output, digest, clock, request)).await?;
        Ok(Response::new(pb::CondenseResponse {
            token_count: count(&content),
            content,
            handle: digest.handle().to_string(),
        }))
    }

    async fn expand(&self, request: Request<pb::ExpandRequest>) -> Answer<pb::ExpandResponse> {
        let wire = request.into_inner();
        let (user, _) = convert::scope(wire.scope)?;
        let handle = field::required("handle", wire.handle)?.trim().parse().map_err(|_| Error::HandleNotFound)?;
        let start = page::position(&wire.page_token)? as usize;
        let (content, next) = self.memory.with_user(&user, |user| user.expand(handle, start)).await?;
        Ok(Response::new(pb::ExpandResponse {
            content,
            next_page_token: next.map(|next| next.to_string()).unwrap_or_default(),
        }))
    }

    async fn put_fact(&self, request: Request<pb::PutFactRequest>) -> Answer<pb::PutFactResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("PutFact", &wire.request_id, &wire)?;
        let (user, _) = convert::scope(wire.scope)?;
        let text = field::at_most("text", field::required("text", wire.text)?, FACT_BYTES)?;
        let id =
            self.memory.with_user(&user, |user| user.put_fact(text, wire.pinned, Timestamp::now(), request)).await?;
        Ok(Response::new(pb::PutFactResponse { fact_id: id.to_string() }))
    }

    async fn list_facts(&self, request: Request<pb::ListFactsRequest>) -> Answer<pb::ListFactsResponse> {
        let wire = request.into_inner();
        let (user, _) = convert::scope(wire.scope)?;
        let (listed, size) = (page::position(&wire.page_token)?, page::size(wire.page_size, 500));
        let list = |user: &mut User| {
            let facts = user.facts().map(|(fact, reference)| pb::Fact {
                id: fact.id.to_string(),
                text: fact.text.clone(),
                pinned: fact.pinned,
                time: Some(time::to_wire(fact.time)),
                source: Some(reference.into()),
            });
            page::fill((1..).zip(facts).skip(listed as usize).map(Ok), size)
        };
        let (facts, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(Response::new(pb::ListFactsResponse { facts, next_page_token }))
    }

    async fn delete_fact(&self, request: Request<pb::DeleteFactRequest>) -> Answer<pb::DeleteFactResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("DeleteFact", &wire.request_id, &wire)?;
        let (user, _) = convert::scope(wire.scope)?;
        let erased = match field::required("fact_id", wire.fact_id)?.parse() {
            Ok(id) => self.memory.with_user(&user, |user| user.erase(Target::Fact(id), request)).await?,
            Err(_) => 0,
        };
        Ok(Response::new(pb::DeleteFactResponse { deleted: erased > 0 }))
    }

    async fn forget_user(&self, request: Request<pb::ForgetUserRequest>) -> Answer<pb::ForgetUserResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("ForgetUser", &wire.request_id, &wire)?;
        let (user, _) = convert::scope(wire.scope)?;
        let erased = self.memory.with_user(&user, |user| user.erase(Target::Everything, request)).await?;
        Ok(Response::new(pb::ForgetUserResponse { message_count: erased as u32 }))
    }

    async fn wait_until_idle(&self, request: Request<pb::WaitUntilIdleRequest>) -> Answer<pb::WaitUntilIdleResponse> {
        let (user, _) = convert::scope(request.into_inner().scope)?;
        self.memory.wait_until_idle(&user).await?;
        Ok(Response::new(pb::WaitUntilIdleResponse {}))
    }
}
