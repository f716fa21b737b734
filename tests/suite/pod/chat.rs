//! One session of one user, as an agent would drive it. Only the `try_` methods expect that a call may fail.

use std::sync::Arc;

use memcar::pb::*;
use parking_lot::Mutex;
use tonic::{Response, Status, transport::Channel};

use super::{Client, Prompt, assistant, small_talk, user};

#[derive(Clone)]
pub struct Chat {
    channel: Arc<Mutex<Channel>>,
    scope: Scope,
}

impl Chat {
    pub(super) fn new(channel: Arc<Mutex<Channel>>, scope: Scope) -> Self {
        Self { channel, scope }
    }

    pub fn client(&self) -> Client {
        Client::new(self.channel.lock().clone())
    }

    pub fn scope(&self) -> Option<Scope> {
        Some(self.scope.clone())
    }

    /// Stores a user message and a reply.
    pub async fn say(&self, text: &str) {
        self.append([user(text), assistant("Understood.")]).await;
    }

    pub async fn small_talk(&self, turns: usize) {
        self.append(small_talk(turns)).await;
    }

    pub async fn append(&self, messages: impl Into<Vec<Message>>) -> AppendMessagesResponse {
        self.try_append(self.append_request(messages)).await.unwrap()
    }

    pub fn append_request(&self, messages: impl Into<Vec<Message>>) -> AppendMessagesRequest {
        AppendMessagesRequest { scope: self.scope(), messages: messages.into(), ..Default::default() }
    }

    pub async fn try_append(&self, request: AppendMessagesRequest) -> Result<AppendMessagesResponse, Status> {
        self.client().append_messages(request).await.map(Response::into_inner)
    }

    /// The prompt for a new user message.
    pub async fn prompt(&self, text: &str, budget: u32) -> Prompt {
        self.send([user(text)], budget).await
    }

    pub async fn send(&self, messages: impl Into<Vec<Message>>, budget: u32) -> Prompt {
        self.build(self.request(messages, budget)).await
    }

    pub fn request(&self, messages: impl Into<Vec<Message>>, budget: u32) -> BuildPromptRequest {
        let messages = messages.into();
        BuildPromptRequest { scope: self.scope(), messages, max_prompt_tokens: budget, ..Default::default() }
    }

    pub async fn build(&self, request: BuildPromptRequest) -> Prompt {
        self.try_build(request).await.unwrap()
    }

    /// Every prompt that any test gets this way is checked to be valid and within its budget.
    pub async fn try_build(&self, request: BuildPromptRequest) -> Result<Prompt, Status> {
        let response = self.client().build_prompt(request.clone()).await?;
        Ok(Prompt::checked(&request, response.into_inner()))
    }

    /// Holds a conversation, one prompt a turn, until a prompt reports a compaction. Returns that prompt.
    pub async fn talk_until_compaction(&self, budget: u32) -> Prompt {
        for turn in small_talk(300)[1..].chunks_exact(2) {
            let prompt = self.send(turn, budget).await;
            if prompt.epoch_cause() == EpochCause::Compaction {
                return prompt;
            }
        }
        panic!("300 turns caused no compaction");
    }

    pub async fn messages(&self) -> Vec<Message> {
        self.list(ListMessagesRequest::default()).await
    }

    pub async fn texts(&self) -> Vec<String> {
        self.messages().await.into_iter().map(|message| message.content).collect()
    }

    pub async fn list(&self, filter: ListMessagesRequest) -> Vec<Message> {
        self.pages(filter).await.into_iter().flat_map(|page| page.messages).collect()
    }

    pub async fn pages(&self, filter: ListMessagesRequest) -> Vec<ListMessagesResponse> {
        let (mut request, mut pages) = (ListMessagesRequest { scope: self.scope(), ..filter }, Vec::new());
        loop {
            let page = self.client().list_messages(request.clone()).await.unwrap().into_inner();
            request.page_token = page.next_page_token.clone();
            pages.push(page);
            if request.page_token.is_empty() {
                return pages;
            }
        }
    }

    pub async fn try_get(&self, id: &str) -> Result<Message, Status> {
        let request = GetMessageRequest { scope: self.scope(), message_id: id.into() };
        let response = self.client().max_decoding_message_size(usize::MAX).get_message(request).await?;
        Ok(response.into_inner().message.unwrap())
    }

    pub async fn roll_back(&self, target: roll_back_session_request::Target) -> Result<(), Status> {
        let request = RollBackSessionRequest { scope: self.scope(), target: Some(target), ..Default::default() };
        self.client().roll_back_session(request).await.map(drop)
    }

    pub async fn sessions(&self) -> Vec<Session> {
        let request = ListSessionsRequest { scope: self.scope(), ..Default::default() };
        self.client().list_sessions(request).await.unwrap().into_inner().sessions
    }

    /// Searches once the background work is done, so that an empty answer means that nothing is there.
    pub async fn search(&self, query: &str) -> Vec<Hit> {
        self.idle().await;
        self.try_search(self.search_request(query)).await.unwrap()
    }

    pub fn search_request(&self, query: &str) -> SearchRequest {
        SearchRequest { scope: self.scope(), query: query.into(), ..Default::default() }
    }

    /// Searches at once, whatever work is pending.
    pub async fn try_search(&self, request: SearchRequest) -> Result<Vec<Hit>, Status> {
        Ok(self.client().search(request).await?.into_inner().hits)
    }

    /// The best hit right now, if there is one.
    pub async fn best(&self, query: &str) -> Option<Hit> {
        self.try_search(self.search_request(query)).await.unwrap().into_iter().next()
    }

    pub async fn found(&self, query: &str) -> Vec<String> {
        self.search(query).await.into_iter().map(|hit| hit.text).collect()
    }

    pub async fn put_fact(&self, text: &str, pinned: bool) -> String {
        let request = PutFactRequest { scope: self.scope(), text: text.into(), pinned, ..Default::default() };
        self.client().put_fact(request).await.unwrap().into_inner().fact_id
    }

    pub async fn facts(&self) -> Vec<Fact> {
        self.idle().await;
        let request = ListFactsRequest { scope: self.scope(), ..Default::default() };
        self.client().list_facts(request).await.unwrap().into_inner().facts
    }

    pub async fn fact_texts(&self) -> Vec<String> {
        self.facts().await.into_iter().map(|fact| fact.text).collect()
    }

    pub async fn delete_fact(&self, id: &str) -> bool {
        let request = DeleteFactRequest { scope: self.scope(), fact_id: id.into(), ..Default::default() };
        self.client().delete_fact(request).await.unwrap().into_inner().deleted
    }

    pub fn condense_request(&self, content: &str, query: &str, max_tokens: u32) -> CondenseRequest {
        let (content, query, tool_name) = (content.into(), query.into(), "shell".into());
        CondenseRequest { scope: self.scope(), content, query, tool_name, max_tokens, ..Default::default() }
    }

    pub async fn condense(&self, content: &str, query: &str, max_tokens: u32) -> CondenseResponse {
        self.client().condense(self.condense_request(content, query, max_tokens)).await.unwrap().into_inner()
    }

    /// The original behind a handle, with its pages joined.
    pub async fn try_expand(&self, handle: &str) -> Result<String, Status> {
        let mut request = ExpandRequest { scope: self.scope(), handle: handle.into(), ..Default::default() };
        let mut original = String::new();
        loop {
            let page = self.client().expand(request.clone()).await?.into_inner();
            assert!(page.content.len() <= 1 << 20, "a page of {} bytes", page.content.len());
            original += &page.content;
            if page.next_page_token.is_empty() {
                return Ok(original);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// Compares without printing, as originals run to megabytes.
    pub async fn expands_to(&self, handle: &str, original: &str) -> bool {
        self.try_expand(handle).await.unwrap() == original
    }

    /// Deletes the session, and returns how many messages went.
    pub async fn delete(&self) -> u32 {
        let request = DeleteSessionRequest { scope: self.scope(), ..Default::default() };
        self.client().delete_session(request).await.unwrap().into_inner().message_count
    }

    /// Forgets the user, and returns how many messages went.
    pub async fn forget(&self) -> u32 {
        let request = ForgetUserRequest { scope: self.scope(), ..Default::default() };
        self.client().forget_user(request).await.unwrap().into_inner().message_count
    }

    pub async fn idle(&self) {
        self.client().wait_until_idle(WaitUntilIdleRequest { scope: self.scope() }).await.unwrap();
    }
}
