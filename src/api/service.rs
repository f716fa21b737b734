//! `MemoryService`. Each RPC is the method of the same name in the module of its subject, which checks the request,
//! hands it to the user's memory, and converts the answer.

use std::sync::Arc;

use tonic::{Request, Response, Status, Streaming};

use super::{Defaults, convert, page, store::Pieces, tools};
use crate::{
    memory::{Error, Memory},
    pb::{self, memory_service_server::MemoryService, *},
};

pub struct Service {
    pub memory: Arc<Memory>,
    pub defaults: Defaults,
}

macro_rules! serve {
    ($($rpc:ident($request:ty) -> $response:ty;)*) => {
        #[tonic::async_trait]
        impl MemoryService for Service {
            type ExportMemoryStream = Pieces;

            $(async fn $rpc(&self, request: Request<$request>) -> Result<Response<$response>, Status> {
                Service::$rpc(self, request.into_inner()).await.map(Response::new)
            })*
        }
    };
}

serve! {
    build_prompt(BuildPromptRequest) -> BuildPromptResponse;
    decide_mode(DecideModeRequest) -> DecideModeResponse;
    compact_session(CompactSessionRequest) -> CompactSessionResponse;
    count_tokens(CountTokensRequest) -> CountTokensResponse;
    append_messages(AppendMessagesRequest) -> AppendMessagesResponse;
    list_messages(ListMessagesRequest) -> ListMessagesResponse;
    get_message(GetMessageRequest) -> GetMessageResponse;
    list_sessions(ListSessionsRequest) -> ListSessionsResponse;
    get_session_state(GetSessionStateRequest) -> GetSessionStateResponse;
    update_session_state(UpdateSessionStateRequest) -> UpdateSessionStateResponse;
    merge_topics(MergeTopicsRequest) -> MergeTopicsResponse;
    end_session(EndSessionRequest) -> EndSessionResponse;
    delete_messages(DeleteMessagesRequest) -> DeleteMessagesResponse;
    delete_session(DeleteSessionRequest) -> DeleteSessionResponse;
    roll_back_session(RollBackSessionRequest) -> RollBackSessionResponse;
    fork_session(ForkSessionRequest) -> ForkSessionResponse;
    list_compactions(ListCompactionsRequest) -> ListCompactionsResponse;
    explain_prompt(ExplainPromptRequest) -> ExplainPromptResponse;
    search(SearchRequest) -> SearchResponse;
    condense(CondenseRequest) -> CondenseResponse;
    expand(ExpandRequest) -> ExpandResponse;
    get_tool_definitions(GetToolDefinitionsRequest) -> GetToolDefinitionsResponse;
    call_tool(CallToolRequest) -> CallToolResponse;
    put_fact(PutFactRequest) -> PutFactResponse;
    pin_fact(PinFactRequest) -> PinFactResponse;
    list_facts(ListFactsRequest) -> ListFactsResponse;
    delete_fact(DeleteFactRequest) -> DeleteFactResponse;
    list_entities(ListEntitiesRequest) -> ListEntitiesResponse;
    get_neighbourhood(GetNeighbourhoodRequest) -> GetNeighbourhoodResponse;
    get_timeline(GetTimelineRequest) -> GetTimelineResponse;
    find_path(FindPathRequest) -> FindPathResponse;
    put_entity(PutEntityRequest) -> PutEntityResponse;
    put_relation(PutRelationRequest) -> PutRelationResponse;
    merge_entities(MergeEntitiesRequest) -> MergeEntitiesResponse;
    delete_entity(DeleteEntityRequest) -> DeleteEntityResponse;
    delete_relation(DeleteRelationRequest) -> DeleteRelationResponse;
    put_documents(PutDocumentsRequest) -> PutDocumentsResponse;
    list_documents(ListDocumentsRequest) -> ListDocumentsResponse;
    delete_documents(DeleteDocumentsRequest) -> DeleteDocumentsResponse;
    put_synonyms(PutSynonymsRequest) -> PutSynonymsResponse;
    list_collections(ListCollectionsRequest) -> ListCollectionsResponse;
    forget_user(ForgetUserRequest) -> ForgetUserResponse;
    purge(PurgeRequest) -> PurgeResponse;
    wait_until_idle(WaitUntilIdleRequest) -> WaitUntilIdleResponse;
    get_status(GetStatusRequest) -> GetStatusResponse;
    export_memory(ExportMemoryRequest) -> Pieces;
    import_memory(Streaming<ImportMemoryRequest>) -> ImportMemoryResponse;
}

impl Service {
    async fn search(&self, mut wire: pb::SearchRequest) -> Result<pb::SearchResponse, Status> {
        let (user, _) = convert::scope(wire.scope.take())?;
        let found = self.memory.search(&user, &convert::search::search(wire, &self.defaults)?).await?;
        let (hits, _) = page::fill(found.into_iter().map(|hit| Ok::<_, Error>((0, hit.into()))), usize::MAX)?;
        Ok(pb::SearchResponse { hits })
    }

    async fn get_tool_definitions(
        &self,
        wire: pb::GetToolDefinitionsRequest,
    ) -> Result<pb::GetToolDefinitionsResponse, Status> {
        Ok(pb::GetToolDefinitionsResponse { tools: tools::definitions(wire.format)? })
    }

    async fn call_tool(&self, wire: pb::CallToolRequest) -> Result<pb::CallToolResponse, Status> {
        tools::call(&self.memory, &self.defaults, wire).await
    }

    async fn get_status(&self, _: pb::GetStatusRequest) -> Result<pb::GetStatusResponse, Status> {
        Ok(pb::GetStatusResponse {
            policy_problem: self.defaults.policies.problem().unwrap_or_default(),
            llm_problem: self.memory.llm.as_ref().and_then(|llm| llm.problem()).unwrap_or_default(),
            ..self.memory.embedder.status().into()
        })
    }

    async fn wait_until_idle(&self, wire: pb::WaitUntilIdleRequest) -> Result<pb::WaitUntilIdleResponse, Status> {
        let (user, _) = convert::scope(wire.scope)?;
        self.memory.wait_until_idle(&user).await?;
        Ok(pb::WaitUntilIdleResponse {})
    }
}
