//! The RPCs on what the server does by itself: how its parts fare, and whether a user's background work is done.

use tonic::Status;

use super::{convert, service::Service};
use crate::{
    models::{self, State},
    pb,
};

impl Service {
    pub(super) async fn get_status(&self, _: pb::GetStatusRequest) -> Result<pb::GetStatusResponse, Status> {
        let models::Status { state, model, problem, reads_chinese } = self.memory.embedder.status();
        let state = match state {
            State::Off => pb::EmbedderState::Off,
            State::Loading => pb::EmbedderState::Loading,
            State::Ready => pb::EmbedderState::Ready,
            State::Unavailable => pb::EmbedderState::Unavailable,
        };
        Ok(pb::GetStatusResponse {
            version: env!("CARGO_PKG_VERSION").into(),
            embedder_state: state.into(),
            embedder_model: model,
            embedder_problem: problem,
            embedder_reads_chinese: reads_chinese,
            policy_problem: self.defaults.policies.problem().unwrap_or_default(),
            llm_problem: self.memory.llm.as_ref().and_then(|llm| llm.problem()).unwrap_or_default(),
            store_problem: self.memory.store_problem().unwrap_or_default(),
            tokens_problem: self.access.problem().unwrap_or_default(),
        })
    }

    pub(super) async fn wait_until_idle(
        &self,
        wire: pb::WaitUntilIdleRequest,
    ) -> Result<pb::WaitUntilIdleResponse, Status> {
        let user = convert::user(wire.scope)?;
        self.memory.wait_until_idle(&user).await?;
        Ok(pb::WaitUntilIdleResponse {})
    }
}
