//! Chooses the session that an imported conversation goes into.
//!
//! Neither a file's name nor a conversation's id tells conversations apart: files are renamed, and many number theirs
//! from 1. So a session is reused only if what it holds agrees with the conversation, for as far as both go.

use std::collections::HashSet;

use anyhow::Context;

use super::client::{Client, Target, answer};
use super::transcript::{Conversation, digest};
use crate::pb::{ListMessagesRequest, ListSessionsRequest, Message, Role};

const PAGE_SIZE: u32 = 1_000;

/// Where a conversation goes.
pub struct Place {
    pub session: String,
    /// How many of its messages, from the first, the session holds already.
    pub held: usize,
}

/// The sessions of one user.
pub struct Sessions<'a> {
    client: Client,
    target: &'a Target,
    taken: HashSet<String>,
}

impl<'a> Sessions<'a> {
    pub async fn list(mut client: Client, target: &'a Target) -> anyhow::Result<Self> {
        let mut taken = HashSet::new();
        let mut page_token = String::new();
        loop {
            let request = ListSessionsRequest { scope: Some(target.user()), page_token, page_size: PAGE_SIZE };
            let page = answer(client.list_sessions(request).await)?;
            taken.extend(page.sessions.into_iter().map(|session| session.id));
            page_token = page.next_page_token;
            if page_token.is_empty() {
                return Ok(Self { client, target, taken });
            }
        }
    }

    /// The session that already holds this conversation or its beginning, or else a new one.
    pub async fn choose(&mut self, conversation: &Conversation) -> anyhow::Result<Place> {
        let names = names(conversation);
        for session in &names {
            if self.taken.contains(session)
                && let Some(held) = self.overlap(session, &conversation.messages).await?
            {
                return Ok(Place { session: session.clone(), held });
            }
        }
        let free = names.into_iter().find(|name| !self.taken.contains(name));
        let session = free.context("a conversation was imported before and has been edited since; give --session")?;
        self.taken.insert(session.clone());
        Ok(Place { session, held: 0 })
    }

    /// The session that the user asked for. If it holds something else, the server skips repeats by their ids.
    pub async fn named(&mut self, session: &str, conversation: &Conversation) -> anyhow::Result<Place> {
        let held = self.overlap(session, &conversation.messages).await?.unwrap_or(0);
        Ok(Place { session: session.to_owned(), held })
    }

    /// How many of `messages` the session begins with, or `None` if it goes another way.
    async fn overlap(&mut self, session: &str, messages: &[Message]) -> anyhow::Result<Option<usize>> {
        let scope = Some(self.target.session(session));
        let mut request = ListMessagesRequest { scope, page_size: PAGE_SIZE, ..ListMessagesRequest::default() };
        let mut held = 0;
        loop {
            let page = answer(self.client.list_messages(request.clone()).await)?;
            for (stored, given) in page.messages.iter().zip(&messages[held..]) {
                // An oversized message is listed without its content.
                let oversized = page.oversized.contains_key(&given.id) && stored.id == given.id;
                if !oversized && !is_same(stored, given) {
                    return Ok(None);
                }
                held += 1;
            }
            if page.next_page_token.is_empty() || held == messages.len() {
                return Ok(Some(held));
            }
            request.page_token = page.next_page_token;
        }
    }
}

/// A message with no time of its own was stored with the time of its import.
fn is_same(stored: &Message, given: &Message) -> bool {
    let seconds = |message: &Message| message.time.map(|time| time.seconds);
    digest(stored) == digest(given) && (given.time.is_none() || seconds(stored) == seconds(given))
}

/// The names that a conversation may go by, best first: its own id, then one for each of its beginnings. The list
/// only gets longer as the conversation does, and two conversations' lists part where the conversations do.
fn names(conversation: &Conversation) -> Vec<String> {
    let stem = conversation.id.as_deref().unwrap_or("import");
    // Many conversations share their system text, so it names none of them unless it is all there is.
    let opening = conversation.messages.iter().position(|message| message.role() != Role::System).unwrap_or(0);
    let derived = conversation.fingerprints().skip(opening).map(|print| format!("{stem}-{}", &print.to_hex()[..8]));
    conversation.id.clone().into_iter().chain(derived).collect()
}
