//! `MemoryService`: each RPC checks its request, hands it to the user's memory, and converts the answer.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use jiff::Timestamp;
use prost::Message as _;
use tokio::task::block_in_place;
use tonic::{Request, Response, Status};

use super::{
    Defaults,
    convert::{self, document, message, prompt as convert_prompt},
    field::{self, Invalid},
    history, originals,
    page::{self, PAGE_BYTES},
    time, tools,
};
use crate::{
    documents::Synonyms,
    memory::{Append, Error, Memory, MessageFilter, Target, User, Whole},
    pb::{self, memory_service_server::MemoryService},
    prompt,
    session::{Draft, Revision},
};

const FACT_BYTES: usize = 4 << 10;

type Answer<T> = Result<Response<T>, Status>;

pub struct Service {
    pub memory: Arc<Memory>,
    pub defaults: Defaults,
}

#[tonic::async_trait]
impl MemoryService for Service {
    async fn build_prompt(&self, request: Request<pb::BuildPromptRequest>) -> Answer<pb::BuildPromptResponse> {
        self.prompt(request.into_inner()).await.map(Response::new)
    }

    async fn decide_mode(&self, request: Request<pb::DecideModeRequest>) -> Answer<pb::DecideModeResponse> {
        self.decide(request.into_inner()).await.map(Response::new)
    }

    async fn compact_session(&self, request: Request<pb::CompactSessionRequest>) -> Answer<pb::CompactSessionResponse> {
        self.compact(request.into_inner()).await.map(Response::new)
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
        let (appended, revision) =
            self.memory.with_user(&user, |user| Ok((user.append(append)?, user.revision()))).await?;
        Ok(Response::new(pb::AppendMessagesResponse {
            message_ids: appended.message_ids,
            stored_count: appended.stored as u32,
            revision: revision.0,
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
        self.sessions(request.into_inner()).await.map(Response::new)
    }

    async fn get_session_state(
        &self,
        request: Request<pb::GetSessionStateRequest>,
    ) -> Answer<pb::GetSessionStateResponse> {
        self.state(request.into_inner()).await.map(Response::new)
    }

    async fn update_session_state(
        &self,
        request: Request<pb::UpdateSessionStateRequest>,
    ) -> Answer<pb::UpdateSessionStateResponse> {
        self.update_state(request.into_inner()).await.map(Response::new)
    }

    async fn merge_topics(&self, request: Request<pb::MergeTopicsRequest>) -> Answer<pb::MergeTopicsResponse> {
        self.merge(request.into_inner()).await.map(Response::new)
    }

    async fn end_session(&self, request: Request<pb::EndSessionRequest>) -> Answer<pb::EndSessionResponse> {
        self.end(request.into_inner()).await.map(Response::new)
    }

    async fn delete_session(&self, request: Request<pb::DeleteSessionRequest>) -> Answer<pb::DeleteSessionResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("DeleteSession", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let erased = self.memory.with_user(&user, |user| user.erase(Target::Sessions(&[session]), request)).await?;
        Ok(Response::new(pb::DeleteSessionResponse { message_count: erased as u32 }))
    }

    async fn roll_back_session(
        &self,
        request: Request<pb::RollBackSessionRequest>,
    ) -> Answer<pb::RollBackSessionResponse> {
        history::roll_back(&self.memory, request.into_inner()).await.map(Response::new)
    }

    async fn fork_session(&self, request: Request<pb::ForkSessionRequest>) -> Answer<pb::ForkSessionResponse> {
        history::fork(&self.memory, request.into_inner()).await.map(Response::new)
    }

    async fn list_compactions(
        &self,
        request: Request<pb::ListCompactionsRequest>,
    ) -> Answer<pb::ListCompactionsResponse> {
        history::list_compactions(&self.memory, request.into_inner()).await.map(Response::new)
    }

    async fn explain_prompt(&self, request: Request<pb::ExplainPromptRequest>) -> Answer<pb::ExplainPromptResponse> {
        history::explain(&self.memory, request.into_inner()).await.map(Response::new)
    }

    async fn search(&self, request: Request<pb::SearchRequest>) -> Answer<pb::SearchResponse> {
        let mut wire = request.into_inner();
        let (user, _) = convert::scope(wire.scope.take())?;
        let found = self.memory.search(&user, &convert::search::search(wire, &self.defaults)?).await?;
        let (hits, _) = page::fill(found.into_iter().map(|hit| Ok::<_, Error>((0, hit.into()))), usize::MAX)?;
        Ok(Response::new(pb::SearchResponse { hits }))
    }

    async fn condense(&self, request: Request<pb::CondenseRequest>) -> Answer<pb::CondenseResponse> {
        originals::condense(&self.memory, request.into_inner()).await.map(Response::new)
    }

    async fn expand(&self, request: Request<pb::ExpandRequest>) -> Answer<pb::ExpandResponse> {
        originals::expand(&self.memory, request.into_inner()).await.map(Response::new)
    }

    async fn get_tool_definitions(
        &self,
        request: Request<pb::GetToolDefinitionsRequest>,
    ) -> Answer<pb::GetToolDefinitionsResponse> {
        Ok(Response::new(pb::GetToolDefinitionsResponse { tools: tools::definitions(request.into_inner().format)? }))
    }

    async fn call_tool(&self, request: Request<pb::CallToolRequest>) -> Answer<pb::CallToolResponse> {
        tools::call(&self.memory, &self.defaults, request.into_inner()).await.map(Response::new)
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

    async fn put_documents(&self, request: Request<pb::PutDocumentsRequest>) -> Answer<pb::PutDocumentsResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("PutDocuments", &wire.request_id, &wire)?;
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        let documents = block_in_place(|| document::documents(&collection, wire.documents, Timestamp::now()))?;
        let stored = self.memory.with_user(&owner, |owner| owner.put_documents(documents, request)).await?;
        let passage_count = stored.iter().map(|document| document.passage_count() as u32).sum();
        Ok(Response::new(pb::PutDocumentsResponse { stored_count: stored.len() as u32, passage_count }))
    }

    async fn list_documents(&self, request: Request<pb::ListDocumentsRequest>) -> Answer<pb::ListDocumentsResponse> {
        let wire = request.into_inner();
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        let (after, size) = (Revision(page::position(&wire.page_token)?), page::size(wire.page_size, 1_000));
        let list = |owner: &mut User| {
            page::fill(owner.documents(&collection.name, after).map(|(at, it)| Ok((at.0, it.as_ref().into()))), size)
        };
        let (documents, next_page_token) = self.memory.with_user(&owner, list).await?;
        Ok(Response::new(pb::ListDocumentsResponse { documents, next_page_token }))
    }

    async fn delete_documents(
        &self,
        request: Request<pb::DeleteDocumentsRequest>,
    ) -> Answer<pb::DeleteDocumentsResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("DeleteDocuments", &wire.request_id, &wire)?;
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        if wire.all != wire.document_ids.is_empty() {
            return Err(Invalid::new("document_ids", "or all is required, and not both").into());
        }
        let keys = wire.document_ids.iter().map(|id| collection.key(id)).collect();
        let target = if wire.all { Target::Collection(&collection.name) } else { Target::Documents(&keys) };
        let erased = self.memory.with_user(&owner, |owner| owner.erase(target, request)).await?;
        Ok(Response::new(pb::DeleteDocumentsResponse { document_count: erased as u32 }))
    }

    async fn put_synonyms(&self, request: Request<pb::PutSynonymsRequest>) -> Answer<pb::PutSynonymsResponse> {
        let wire = request.into_inner();
        let request = convert::request_id("PutSynonyms", &wire.request_id, &wire)?;
        let (owner, collection) = document::collection(wire.scope, wire.collection)?;
        let synonyms = Synonyms { collection, lists: document::synonyms(wire.synonyms)? };
        self.memory.with_user(&owner, |owner| owner.put_synonyms(synonyms, request)).await?;
        Ok(Response::new(pb::PutSynonymsResponse {}))
    }

    async fn list_collections(
        &self,
        request: Request<pb::ListCollectionsRequest>,
    ) -> Answer<pb::ListCollectionsResponse> {
        let wire = request.into_inner();
        let (tenant, listed) = (convert::tenant_scope(&wire.scope)?, page::position(&wire.page_token)?);
        let user = wire
            .scope
            .filter(|scope| !scope.user_id.is_empty())
            .map(|scope| convert::scope(Some(scope)))
            .transpose()?;
        let mut all = Vec::new();
        for (owner, shared) in [(tenant, true)].into_iter().chain(user.map(|(user, _)| (user, false))) {
            let list = |owner: &mut User| {
                all.extend(owner.collections().map(|(name, it)| pb::CollectionInfo {
                    collection: Some(pb::Collection { name: name.to_string(), shared }),
                    document_count: it.documents.len() as u32,
                    synonyms_count: it.synonyms.len() as u32,
                }));
                Ok(())
            };
            self.memory.with_user(&owner, list).await?;
        }
        let (collections, next_page_token) = page::fill((1..).zip(all).skip(listed as usize).map(Ok::<_, Error>), 100)?;
        Ok(Response::new(pb::ListCollectionsResponse { collections, next_page_token }))
    }

    async fn get_status(&self, _: Request<pb::GetStatusRequest>) -> Answer<pb::GetStatusResponse> {
        Ok(Response::new(pb::GetStatusResponse {
            policy_problem: self.defaults.policies.problem().unwrap_or_default(),
            llm_problem: self.memory.llm.as_ref().and_then(|llm| llm.problem()).unwrap_or_default(),
            ..self.memory.embedder.status().into()
        }))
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
