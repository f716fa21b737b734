//! `Condense` and `Expand`. Neither holds the user's lock while it works through a large output.

use std::borrow::Cow;

use jiff::Timestamp;
use tokio::task::{block_in_place, spawn_blocking};
use tonic::Status;

use super::{
    call::weighty,
    convert::{self, prompt::tokenizer},
    field::{self, NAME_BYTES},
    page,
    service::Service,
};
use crate::{
    condense::{
        self,
        select::{self, Selector},
    },
    memory::Error,
    pb::{self, expand_request},
    session::{Body, Draft, Header, Role},
    telemetry::metrics,
    text::{Tokenizer, Tokens},
};

const DEFAULT_TOKENS: u32 = 2_000;

/// A request's `max_tokens`, in our own tokens.
pub fn budget(max_tokens: u32, tokenizer: Tokenizer) -> Tokens {
    tokenizer.margin.take_from(Tokens(if max_tokens == 0 { DEFAULT_TOKENS } else { max_tokens }))
}

pub fn token_count(text: &str, tokenizer: Tokenizer) -> u32 {
    tokenizer.margin.add_to(tokenizer.encoding.count(text)).0
}

impl Service {
    pub(super) async fn condense(&self, wire: pb::CondenseRequest) -> Result<pb::CondenseResponse, Status> {
        let request_id = convert::request_id("Condense", &wire.request_id, &wire)?;
        let (user, session) = convert::scope(wire.scope)?;
        let name = field::at_most("tool_name", wire.tool_name, NAME_BYTES)?;
        let tokenizer = tokenizer(&wire.model, wire.encoding)?;
        let body = Body::of_text(wire.content);
        let request = condense::Request {
            query: "",
            budget: budget(wire.max_tokens, tokenizer),
            encoding: tokenizer.encoding,
            handle: None,
            offers_tool: wire.offers_expand_tool,
        };
        let answer = |content: String, handle| pb::CondenseResponse {
            token_count: token_count(&content, tokenizer),
            content,
            handle,
        };
        if block_in_place(|| request.encoding.fits(&body.text, request.budget)) {
            return Ok(answer(body.text, String::new()));
        }
        let digest = weighty(body.text.len(), || body.digest());
        let request = condense::Request { handle: Some(digest.handle()), ..request };
        request.check_budget()?;

        // Condensing can no longer fail, so it goes on while the original is stored.
        let (text, query, original_bytes) = (body.text.clone(), wire.query, body.text.len());
        let span = tracing::Span::current();
        let condensing = spawn_blocking(move || {
            let _span = span.entered();
            condense::condense(&text, &condense::Request { query: &query, ..request }).map(Cow::into_owned)
        });
        let clock = Timestamp::now();
        let output = Draft { header: Header { role: Role::Tool, name, time: clock, ..Header::default() }, body };
        self.memory.with_user(&user, |user| user.keep_original(session, output, digest, clock, request_id)).await?;
        let content = condensing.await.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()))?;
        let answer = answer(content, digest.handle().to_string());
        metrics::saved("condense", original_bytes, answer.token_count);
        Ok(answer)
    }

    pub(super) async fn expand(&self, wire: pb::ExpandRequest) -> Result<pb::ExpandResponse, Status> {
        let user = convert::user(wire.scope)?;
        let handle = field::required("handle", wire.handle)?.trim().parse().map_err(|_| Error::HandleNotFound)?;
        let start = page::position(&wire.page_token)? as usize;
        let tokenizer = tokenizer(&wire.model, wire.encoding)?;
        let selector = match wire.selector {
            None => Selector::Everything,
            Some(expand_request::Selector::Lines(pb::LineRange { first, last })) => Selector::Lines { first, last },
            Some(expand_request::Selector::JsonPath(path)) => Selector::Path(path),
            Some(expand_request::Selector::Pattern(pb::LinePattern { regex, context })) => {
                Selector::Pattern { regex, context }
            }
            Some(expand_request::Selector::Rows(pb::RowFilter { filter, columns })) => {
                Selector::Rows { filter, columns }
            }
            Some(expand_request::Selector::Query(query)) => Selector::Query(query),
        };
        let is_unlimited = wire.max_tokens == 0 && !matches!(selector, Selector::Query(_));
        let budget = if is_unlimited { Tokens::MAX } else { budget(wire.max_tokens, tokenizer) };
        let request = condense::Request {
            query: "",
            budget,
            encoding: tokenizer.encoding,
            handle: Some(handle),
            offers_tool: false,
        };
        let original = self.memory.with_user(&user, |user| user.original(handle)).await?;
        let page = block_in_place(|| select::read(original.text(), &selector, start, &request))?;
        Ok(pb::ExpandResponse {
            content: page.text,
            next_page_token: page.next.map(|next| next.to_string()).unwrap_or_default(),
        })
    }
}
