//! The RPCs that undo, branch and explain a session's history.

use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use tonic::Status;

use super::{
    convert,
    field::{self, Invalid},
    page,
    service::Service,
    time,
};
use crate::{
    memory::{Absence, Append, Compaction, Continue, Error, Explanation, Fate, Fork, Listed, Question, User},
    pb::{self, roll_back_session_request::Target},
    session::{Message, Revision},
};

impl Service {
    pub(super) async fn roll_back_session(
        &self,
        wire: pb::RollBackSessionRequest,
    ) -> Result<pb::RollBackSessionResponse, Status> {
        let request = convert::request_id("RollBackSession", &wire.request_id, &wire)?;
        let (user, session) = convert::session_scope(wire.scope)?;
        let from = match wire.target {
            Some(Target::MessageId(id)) => Continue::After(field::required("message_id", id)?),
            Some(Target::ToStart(true)) => Continue::FromStart,
            Some(Target::Revision(revision @ 1..)) => {
                self.memory.with_user(&user, |user| user.roll_back_to(&session, Revision(revision), request)).await?;
                return Ok(pb::RollBackSessionResponse {});
            }
            _ => return Err(Invalid::new("message_id", "or to_start or revision is required").into()),
        };
        let nothing = Append { session, from, messages: Vec::new(), clock: Timestamp::now(), request };
        self.memory.with_user(&user, |user| user.append(nothing)).await.map_err(|error| match error {
            Error::MessageNotFound { .. } => Error::MessageNotFound { field: "message_id" },
            other => other,
        })?;
        Ok(pb::RollBackSessionResponse {})
    }

    pub(super) async fn fork_session(&self, wire: pb::ForkSessionRequest) -> Result<pb::ForkSessionResponse, Status> {
        let request = convert::request_id("ForkSession", &wire.request_id, &wire)?;
        let (user, from) = convert::session_scope(wire.scope)?;
        let to = field::name("new_session_id", wire.new_session_id)?;
        let through = Some(wire.message_id).filter(|id| !id.is_empty());
        let fork = Fork { from, to: to.into(), through, clock: Timestamp::now(), request };
        Ok(pb::ForkSessionResponse { head_message_id: self.memory.with_user(&user, |user| user.fork(fork)).await? })
    }

    pub(super) async fn list_compactions(
        &self,
        wire: pb::ListCompactionsRequest,
    ) -> Result<pb::ListCompactionsResponse, Status> {
        let (user, session) = convert::session_scope(wire.scope)?;
        let after = page::position(&wire.page_token)?;
        let size = page::size(wire.page_size);
        let topic = wire.topic.map(Into::into);
        let all = self.memory.with_user(&user, |user| user.compactions(&session, topic.as_ref())).await?;
        let unread = all.into_iter().map(|it| (u64::from(it.epoch), it.into())).filter(|(epoch, _)| *epoch > after);
        let (compactions, next_page_token) = page::fill(unread.map(Ok::<_, Error>), size)?;
        Ok(pb::ListCompactionsResponse { compactions, next_page_token })
    }

    pub(super) async fn list_prompts(&self, wire: pb::ListPromptsRequest) -> Result<pb::ListPromptsResponse, Status> {
        let (user, session) = convert::session_scope(wire.scope)?;
        let listed = page::position(&wire.page_token)?;
        let size = page::size(wire.page_size);
        let topic = wire.topic.map(Into::into);
        let list =
            |user: &mut User| page::numbered(user.prompts(&session, topic.as_ref())?, listed, size, |it| Ok(it.into()));
        let (prompts, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(pb::ListPromptsResponse { prompts, next_page_token })
    }

    pub(super) async fn explain_prompt(
        &self,
        wire: pb::ExplainPromptRequest,
    ) -> Result<pb::ExplainPromptResponse, Status> {
        let (user, session) = convert::session_scope(wire.scope)?;
        let message = match (wire.message_session_id.is_empty(), wire.message_id) {
            (true, id) => (!id.is_empty()).then(|| (session.clone(), id)),
            (false, id) => Some((wire.message_session_id.into(), field::required("message_id", id)?)),
        };
        let given = |number: u32| (number > 0).then_some(number);
        let question = Question {
            session,
            topic: wire.topic.map(Into::into),
            epoch: given(wire.epoch),
            number: given(wire.prompt_number),
            message,
        };
        Ok(self.memory.explain(&user, &question).await?.into())
    }
}

impl From<Listed> for pb::PastPrompt {
    fn from(Listed { number, advance, layers, omitted_messages }: Listed) -> Self {
        let [memory, window, notes] = layers.map(|tokens| tokens.0);
        let token_count = advance.reported_tokens().0;
        let system = token_count.saturating_sub(memory + window + notes + advance.reply_tokens().0);
        Self {
            epoch: advance.state.number,
            prompt_number: number,
            time: advance.time.map(time::to_wire),
            token_count,
            budget: advance.state.budget.0,
            layers: Some(pb::LayerTokens { system, tools: 0, memory, window, notes }),
            epoch_cause: advance.cause.map_or(pb::EpochCause::Unspecified, Into::into).into(),
            decision: advance.state.decision.map(Into::into),
            omitted_message_count: omitted_messages,
        }
    }
}

impl From<Compaction> for pb::Compaction {
    fn from(compaction: Compaction) -> Self {
        let id = |message: Option<&Arc<Message>>| message.map(|it| it.header.id.clone()).unwrap_or_default();
        Self {
            epoch: compaction.epoch,
            cause: pb::EpochCause::from(compaction.cause).into(),
            time: compaction.time.map(time::to_wire),
            tokens_before: compaction.tokens_before.0,
            tokens_after: compaction.tokens_after.0,
            folded_message_count: compaction.folded.len() as u32,
            first_folded_message_id: id(compaction.folded.first()),
            last_folded_message_id: id(compaction.folded.last()),
        }
    }
}

impl From<Explanation> for pb::ExplainPromptResponse {
    fn from(Explanation { built, number, time, fate }: Explanation) -> Self {
        let pb::BuildPromptResponse { messages, origins, epoch, token_count, .. } = built.into();
        let fate = fate.map(|fate| message_fate(&fate, &origins));
        Self { epoch, prompt_number: number, time: time.map(time::to_wire), token_count, messages, origins, fate }
    }
}

fn message_fate(fate: &Fate, origins: &[pb::Origin]) -> pb::MessageFate {
    let (absence, folded_at_epoch) = match fate.absence {
        None => (pb::Absence::Unspecified, 0),
        Some(Absence::Folded { epoch }) => (pb::Absence::Folded, epoch),
        Some(Absence::Abandoned) => (pb::Absence::Abandoned, 0),
        Some(Absence::SaidLater) => (pb::Absence::SaidLater, 0),
        Some(Absence::OtherSession) => (pb::Absence::OtherSession, 0),
        Some(Absence::OtherTopic) => (pb::Absence::OtherTopic, 0),
        Some(Absence::Notification) => (pb::Absence::Notification, 0),
        Some(Absence::SystemText) => (pb::Absence::SystemText, 0),
        Some(Absence::NothingToShow) => (pb::Absence::NothingToShow, 0),
    };
    let shown_as = fate.shown_at.iter().filter_map(|&at| origins.get(at)).map(|origin| origin.kind).unique().collect();
    pb::MessageFate { shown_as, absence: absence.into(), folded_at_epoch }
}
