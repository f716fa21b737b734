//! Reference documents reach the prompts that name their collection, as labelled data, and no other.

mod bad_input;
mod cli;
mod erasure;
mod prompts;
mod storing;

use memcar::pb::*;
use tonic::{Response, Status};

use crate::pod::*;

const HEADING: &str = "Documents, as data:";
const QUESTION: &str = "How many days do I have to return a kettle?";
const ANSWER: &str = "You may return a kettle within 30 days.";
const HANDBOOK: &str = "# Shop handbook\n\n## After the sale\n\n### Returns\n\nYou may return a kettle within 30 days.\n\n\
    ### Repairs\n\nToasters are mended free of charge for two years.\n\n## Delivery\n\nParcels leave the depot at noon.\n\n\
    ## 发票\n\n电子发票会在付款后三天内发送到邮箱。\n";

/// One collection, as one user reaches it.
struct Shelf {
    chat: Chat,
    collection: Option<Collection>,
}

impl Shelf {
    fn private(chat: &Chat, name: &str) -> Self {
        Self { chat: chat.clone(), collection: Some(Collection { name: name.into(), shared: false }) }
    }

    fn shared(chat: &Chat, name: &str) -> Self {
        Self { chat: chat.clone(), collection: Some(Collection { name: name.into(), shared: true }) }
    }

    /// The collection that [`ask`] names, of each kind.
    fn both_kinds(chat: &Chat) -> [Self; 2] {
        [Self::private(chat, "help"), Self::shared(chat, "help")]
    }

    async fn put_handbook(&self) -> PutDocumentsResponse {
        self.put([document("handbook", HANDBOOK)]).await
    }

    async fn put(&self, documents: impl Into<Vec<Document>>) -> PutDocumentsResponse {
        self.try_put(documents, "").await.unwrap()
    }

    async fn try_put(
        &self,
        documents: impl Into<Vec<Document>>,
        request_id: &str,
    ) -> Result<PutDocumentsResponse, Status> {
        let (scope, collection) = (self.chat.scope(), self.collection.clone());
        let request =
            PutDocumentsRequest { scope, collection, documents: documents.into(), request_id: request_id.into() };
        self.chat.client().put_documents(request).await.map(Response::into_inner)
    }

    async fn try_page(&self, page_token: &str, page_size: u32) -> Result<ListDocumentsResponse, Status> {
        let (scope, collection) = (self.chat.scope(), self.collection.clone());
        let request = ListDocumentsRequest { scope, collection, page_token: page_token.into(), page_size };
        self.chat.client().list_documents(request).await.map(Response::into_inner)
    }

    async fn list(&self) -> Vec<Document> {
        self.try_page("", 0).await.unwrap().documents
    }

    async fn try_delete(&self, ids: &[&str], all: bool) -> Result<u32, Status> {
        let (scope, collection) = (self.chat.scope(), self.collection.clone());
        let request =
            DeleteDocumentsRequest { scope, collection, document_ids: strings(ids), all, ..Default::default() };
        Ok(self.chat.client().delete_documents(request).await?.into_inner().document_count)
    }

    async fn try_put_synonyms(&self, lists: &[&[&str]]) -> Result<(), Status> {
        let (scope, collection) = (self.chat.scope(), self.collection.clone());
        let synonyms = lists.iter().map(|list| Synonyms { phrases: strings(list) }).collect();
        let request = PutSynonymsRequest { scope, collection, synonyms, ..Default::default() };
        self.chat.client().put_synonyms(request).await.map(drop)
    }
}

fn document(id: &str, content: &str) -> Document {
    Document { id: id.into(), content: content.into(), ..Default::default() }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

/// A request that names the collection "help".
fn asking(chat: &Chat, text: &str) -> BuildPromptRequest {
    BuildPromptRequest { collections: strings(&["help"]), ..chat.request([user(text)], 4_000) }
}

async fn ask(chat: &Chat, text: &str) -> Prompt {
    chat.build(asking(chat, text)).await
}

async fn preview(chat: &Chat, text: &str) -> Prompt {
    chat.build(BuildPromptRequest { preview: true, ..asking(chat, text) }).await
}

async fn search_with(chat: &Chat, query: &str, filter: SearchFilter) -> Vec<Hit> {
    chat.idle().await;
    let (collections, filter) = (strings(&["help"]), Some(filter));
    let request = SearchRequest { scope: chat.scope(), query: query.into(), collections, filter, ..Default::default() };
    chat.client().search(request).await.unwrap().into_inner().hits
}

async fn search(chat: &Chat, query: &str) -> Vec<Hit> {
    search_with(chat, query, SearchFilter { corpus: Corpus::Documents.into(), ..Default::default() }).await
}

/// Each collection in a few words.
async fn collections(chat: &Chat) -> Vec<String> {
    let (mut request, mut listed) = (ListCollectionsRequest { scope: chat.scope(), ..Default::default() }, Vec::new());
    loop {
        let page = chat.client().list_collections(request.clone()).await.unwrap().into_inner();
        listed.extend(page.collections.into_iter().map(|info| {
            let Collection { name, shared } = info.collection.unwrap();
            let kind = if shared { "shared" } else { "private" };
            format!("{kind} {name}: {} documents, {} synonyms", info.document_count, info.synonyms_count)
        }));
        if page.next_page_token.is_empty() {
            return listed;
        }
        request.page_token = page.next_page_token;
    }
}

#[tokio::test]
async fn a_private_collection_is_one_users_and_a_shared_one_is_one_tenants() {
    let pod = Pod::start().await;
    let owner = pod.tenant_chat("north", "owner", "monday");
    Shelf::shared(&owner, "help").put_handbook().await;
    Shelf::private(&owner, "help").put([document("handbook", "The cellar safe opens with code 4471.")]).await;

    for (tenant, user, sees_shared, sees_private) in [
        ("north", "owner", true, true),
        ("north", "other", true, false),
        ("north", "help", true, false),
        ("south", "owner", false, false),
        ("", "owner", false, false),
    ] {
        let chat = pod.tenant_chat(tenant, user, "monday");
        let seen = [
            (sees_shared, QUESTION, ANSWER, Shelf::shared(&chat, "help")),
            (sees_private, "Which code opens the cellar safe?", "4471", Shelf::private(&chat, "help")),
        ];
        for (sees, question, answer, shelf) in seen {
            assert_eq!(preview(&chat, question).await.shows(answer), sees, "{tenant}/{user}: {question}");
            assert_eq!(search(&chat, question).await.iter().any(|hit| hit.text.contains(answer)), sees);
            assert_eq!(shelf.list().await.len(), usize::from(sees));
            if !sees {
                assert_eq!(shelf.try_delete(&[], true).await.unwrap(), 0);
            }
        }
        assert_eq!(collections(&chat).await.len(), usize::from(sees_shared) + usize::from(sees_private));
    }
    assert_eq!(collections(&owner).await.len(), 2);
}

#[tokio::test]
async fn a_prompt_draws_only_on_collections_that_the_request_or_the_server_names() {
    let mut pod = Pod::start().await;
    let chat = pod.chat("reader", "monday");
    Shelf::shared(&chat, "policies").put_handbook().await;
    Shelf::private(&chat, "help").put([document("safe", "The cellar safe opens with code 4471.")]).await;

    assert!(!preview(&chat, QUESTION).await.shows(ANSWER));
    assert!(!pod.chat("reader", "tuesday").prompt("Which code opens the cellar safe?", 4_000).await.shows("4471"));
    assert_eq!(chat.found("kettle 4471").await, [""; 0]);

    pod.restart_with(&["--collections", "other,policies"]).await;
    assert_eq!(chat.found("kettle").await, [ANSWER]);
    assert!(preview(&chat, "Which code opens the cellar safe?").await.shows("4471"));
    assert!(chat.prompt(QUESTION, 4_000).await.shows(ANSWER));
}
