//! `MemoryService`. Each RPC is the method of the same name in the module of its subject, which checks the request,
//! hands it to the user's memory, and converts the answer.

use std::sync::Arc;

use tonic::{Request, Response, Status, Streaming};

use super::{
    Defaults,
    access::{Access, Reach, Right},
    call::{Call, from_gate, retrying},
    store::Pieces,
};
use crate::{
    memory::Memory,
    pb::{export_memory_request::Extent, memory_service_server::MemoryService, *},
};

pub struct Service {
    pub memory: Arc<Memory>,
    pub defaults: Defaults,
    pub access: Arc<Access>,
}

/// Whose data a request touches, by where it says so.
macro_rules! reach {
    (scope, $wire:expr) => {
        Reach::Tenant($wire.scope.as_ref().map_or("", |scope| &scope.tenant))
    };
    (prompt, $wire:expr) => {
        $wire.prompt.as_ref().map_or(Reach::Nobody, |prompt| reach!(scope, prompt))
    };
    (extent, $wire:expr) => {
        match &$wire.extent {
            Some(Extent::Scope(Scope { tenant, .. }) | Extent::Tenant(tenant)) => Reach::Tenant(tenant),
            _ => Reach::Everyone,
        }
    };
    (everyone, $wire:expr) => {
        Reach::Everyone
    };
    (nobody, $wire:expr) => {
        Reach::Nobody
    };
}

macro_rules! serve {
    ($($right:ident, $reach:ident: $name:literal = $rpc:ident($request:ty) -> $response:ty;)*) => {
        #[tonic::async_trait]
        impl MemoryService for Service {
            type ExportMemoryStream = Pieces;

            $(async fn $rpc(&self, request: Request<$request>) -> Result<Response<$response>, Status> {
                let (call, wire) = Call::begin(concat!("memcar.v1.MemoryService/", $name), request)?;
                let allowed = call.grant.allows(Right::$right, reach!($reach, wire));
                call.run(allowed, retrying(self.memory.is_shared(), wire, |wire| Service::$rpc(self, wire))).await
            })*

            /// Its tenants are known only as they are read.
            async fn import_memory(
                &self,
                request: Request<Streaming<ImportMemoryRequest>>,
            ) -> Result<Response<ImportMemoryResponse>, Status> {
                let share = from_gate(&request)?;
                let (call, pieces) = Call::begin("memcar.v1.MemoryService/ImportMemory", request)?;
                let grant = call.grant.clone();
                let allowed = grant.allows(Right::Admin, Reach::Nobody);
                call.run(allowed, Service::import_memory(self, pieces, &grant, &share)).await
            }
        }
    };
}

// The right that each RPC needs, and where its request names the tenant.
serve! {
    Write, scope: "BuildPrompt" = build_prompt(BuildPromptRequest) -> BuildPromptResponse;
    Read, prompt: "DecideMode" = decide_mode(DecideModeRequest) -> DecideModeResponse;
    Write, prompt: "CompactSession" = compact_session(CompactSessionRequest) -> CompactSessionResponse;
    Read, nobody: "CountTokens" = count_tokens(CountTokensRequest) -> CountTokensResponse;
    Write, scope: "AppendMessages" = append_messages(AppendMessagesRequest) -> AppendMessagesResponse;
    Read, scope: "ListMessages" = list_messages(ListMessagesRequest) -> ListMessagesResponse;
    Read, scope: "GetMessage" = get_message(GetMessageRequest) -> GetMessageResponse;
    Read, scope: "ListSessions" = list_sessions(ListSessionsRequest) -> ListSessionsResponse;
    Read, scope: "GetSessionState" = get_session_state(GetSessionStateRequest) -> GetSessionStateResponse;
    Write, scope: "UpdateSessionState" = update_session_state(UpdateSessionStateRequest) -> UpdateSessionStateResponse;
    Write, scope: "MergeTopics" = merge_topics(MergeTopicsRequest) -> MergeTopicsResponse;
    Write, scope: "EndSession" = end_session(EndSessionRequest) -> EndSessionResponse;
    Write, scope: "DeleteMessages" = delete_messages(DeleteMessagesRequest) -> DeleteMessagesResponse;
    Write, scope: "DeleteSession" = delete_session(DeleteSessionRequest) -> DeleteSessionResponse;
    Write, scope: "RollBackSession" = roll_back_session(RollBackSessionRequest) -> RollBackSessionResponse;
    Write, scope: "ForkSession" = fork_session(ForkSessionRequest) -> ForkSessionResponse;
    Read, scope: "ListCompactions" = list_compactions(ListCompactionsRequest) -> ListCompactionsResponse;
    Read, scope: "ListPrompts" = list_prompts(ListPromptsRequest) -> ListPromptsResponse;
    Read, scope: "ExplainPrompt" = explain_prompt(ExplainPromptRequest) -> ExplainPromptResponse;
    Read, scope: "Search" = search(SearchRequest) -> SearchResponse;
    Write, scope: "Condense" = condense(CondenseRequest) -> CondenseResponse;
    Read, scope: "Expand" = expand(ExpandRequest) -> ExpandResponse;
    Read, nobody: "GetToolDefinitions" = get_tool_definitions(GetToolDefinitionsRequest) -> GetToolDefinitionsResponse;
    Read, scope: "CallTool" = call_tool(CallToolRequest) -> CallToolResponse;
    Write, scope: "PutFact" = put_fact(PutFactRequest) -> PutFactResponse;
    Write, scope: "PinFact" = pin_fact(PinFactRequest) -> PinFactResponse;
    Read, scope: "ListFacts" = list_facts(ListFactsRequest) -> ListFactsResponse;
    Write, scope: "DeleteFact" = delete_fact(DeleteFactRequest) -> DeleteFactResponse;
    Read, scope: "ListEntities" = list_entities(ListEntitiesRequest) -> ListEntitiesResponse;
    Read, scope: "GetNeighbourhood" = get_neighbourhood(GetNeighbourhoodRequest) -> GetNeighbourhoodResponse;
    Read, scope: "GetTimeline" = get_timeline(GetTimelineRequest) -> GetTimelineResponse;
    Read, scope: "FindPath" = find_path(FindPathRequest) -> FindPathResponse;
    Write, scope: "PutEntity" = put_entity(PutEntityRequest) -> PutEntityResponse;
    Write, scope: "PutRelation" = put_relation(PutRelationRequest) -> PutRelationResponse;
    Write, scope: "MergeEntities" = merge_entities(MergeEntitiesRequest) -> MergeEntitiesResponse;
    Write, scope: "DeleteEntity" = delete_entity(DeleteEntityRequest) -> DeleteEntityResponse;
    Write, scope: "DeleteRelation" = delete_relation(DeleteRelationRequest) -> DeleteRelationResponse;
    Write, scope: "PutDocuments" = put_documents(PutDocumentsRequest) -> PutDocumentsResponse;
    Read, scope: "ListDocuments" = list_documents(ListDocumentsRequest) -> ListDocumentsResponse;
    Write, scope: "DeleteDocuments" = delete_documents(DeleteDocumentsRequest) -> DeleteDocumentsResponse;
    Write, scope: "PutSynonyms" = put_synonyms(PutSynonymsRequest) -> PutSynonymsResponse;
    Read, scope: "ListCollections" = list_collections(ListCollectionsRequest) -> ListCollectionsResponse;
    Admin, scope: "ListUsers" = list_users(ListUsersRequest) -> ListUsersResponse;
    Write, scope: "ForgetUser" = forget_user(ForgetUserRequest) -> ForgetUserResponse;
    Admin, everyone: "Purge" = purge(PurgeRequest) -> PurgeResponse;
    Read, scope: "WaitUntilIdle" = wait_until_idle(WaitUntilIdleRequest) -> WaitUntilIdleResponse;
    Read, nobody: "GetStatus" = get_status(GetStatusRequest) -> GetStatusResponse;
    Admin, extent: "ExportMemory" = export_memory(ExportMemoryRequest) -> Pieces;
}
