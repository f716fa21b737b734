//! Budgets in, prompts out.

use std::collections::BTreeMap;

use crate::{
    api::field::{self, Invalid, NAME_BYTES},
    graph::Resolved,
    memory::{Built, Reference},
    pb,
    prompt::{Cause, Decision, Kind, Limit, Mode, Notice, Reason, ResultCap, Shown},
    text::{Encoding, Tokenizer, Tokens},
};

const MAX_RESULT_CAPS: usize = 1_000;

pub fn encoding(wire: i32) -> Result<Option<Encoding>, Invalid> {
    Ok(match wire.try_into().map_err(|_| Invalid::new("encoding", "is not a known Encoding"))? {
        pb::Encoding::Unspecified => None,
        pb::Encoding::O200kBase => Some(Encoding::O200k),
        pb::Encoding::Cl100kBase => Some(Encoding::Cl100k),
    })
}

pub fn tokenizer(model: &str, wire: i32) -> Result<Tokenizer, Invalid> {
    Ok(Tokenizer::choose(field::at_most("model", model, NAME_BYTES)?, encoding(wire)?))
}

pub fn limit(request: &pb::BuildPromptRequest) -> Result<Limit, Invalid> {
    if request.max_prompt_tokens > 0 {
        return Ok(Limit::Prompt(Tokens(request.max_prompt_tokens)));
    }
    let given = (request.context_window > 0).then_some(Tokens(request.context_window));
    let size = given.or_else(|| Tokenizer::context_window(&request.model)).ok_or_else(|| {
        Invalid::new("max_prompt_tokens", "or context_window is required, unless model has a window that memcar knows")
    })?;
    match request.max_output_tokens.map(Tokens) {
        Some(output) if output >= size => {
            Err(Invalid::new("max_output_tokens", format!("must be under the context window of {size}")))
        }
        output => Ok(Limit::Window { size, output }),
    }
}

pub fn result_caps(caps: BTreeMap<String, pb::ResultCap>) -> Result<BTreeMap<String, ResultCap>, Invalid> {
    let convert = |(tool, wire): (String, pb::ResultCap)| match wire.cap {
        Some(pb::result_cap::Cap::MaxTokens(tokens @ 1..)) => Ok((tool, ResultCap::At(Tokens(tokens)))),
        Some(pb::result_cap::Cap::Never(true)) => Ok((tool, ResultCap::Never)),
        _ => Err(Invalid::new("result_caps", "needs max_tokens above 0, or never, for each tool")),
    };
    field::few("result_caps", Vec::from_iter(caps), MAX_RESULT_CAPS)?.into_iter().map(convert).collect()
}

pub fn mode(mode: i32) -> Result<Option<Mode>, Invalid> {
    Ok(match mode.try_into().map_err(|_| Invalid::new("mode", "is not a known Mode"))? {
        pb::Mode::Unspecified => None,
        pb::Mode::Auto => Some(Mode::Auto),
        pb::Mode::Compact => Some(Mode::Compact),
        pb::Mode::Summary => Some(Mode::Summary),
        pb::Mode::Retrieval => Some(Mode::Retrieval),
        pb::Mode::Full => Some(Mode::Full),
    })
}

impl From<Mode> for pb::Mode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Auto => Self::Auto,
            Mode::Compact => Self::Compact,
            Mode::Summary => Self::Summary,
            Mode::Retrieval => Self::Retrieval,
            Mode::Full => Self::Full,
        }
    }
}

impl From<Decision> for pb::ModeDecision {
    fn from(Decision { mode, reason }: Decision) -> Self {
        let reason = match reason {
            Reason::SetByHand => pb::ModeReason::SetByHand,
            Reason::SetByPolicy => pb::ModeReason::SetByPolicy,
            Reason::Verification => pb::ModeReason::Verification,
            Reason::FollowUp => pb::ModeReason::FollowUp,
            Reason::Documents => pb::ModeReason::Documents,
            Reason::OlderMemory => pb::ModeReason::OlderMemory,
            Reason::ManyTurns => pb::ModeReason::ManyTurns,
            Reason::BudgetFilling => pb::ModeReason::BudgetFilling,
            Reason::ShortSession => pb::ModeReason::ShortSession,
        };
        Self { mode: pb::Mode::from(mode).into(), reason: reason.into() }
    }
}

impl From<Notice> for pb::CompactionNotice {
    fn from(Notice { language, text, folded_messages, summary }: Notice) -> Self {
        Self { text, summary, language: language.tag().into(), folded_message_count: folded_messages }
    }
}

impl From<Encoding> for pb::Encoding {
    fn from(encoding: Encoding) -> Self {
        match encoding {
            Encoding::O200k => Self::O200kBase,
            Encoding::Cl100k => Self::Cl100kBase,
        }
    }
}

impl From<Cause> for pb::EpochCause {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::First => Self::FirstPrompt,
            Cause::Compaction => Self::Compaction,
            Cause::Branch => Self::Branch,
            Cause::SystemChanged => Self::SystemChanged,
            Cause::BudgetChanged => Self::BudgetChanged,
            Cause::Erasure => Self::Erasure,
            Cause::ModeChanged => Self::ModeChanged,
            Cause::Requested => Self::Requested,
            Cause::TopicsMerged => Self::TopicsMerged,
        }
    }
}

impl From<Built> for pb::BuildPromptResponse {
    fn from(Built { prompt, references, referents, message_ids, revision, .. }: Built) -> Self {
        let mut layers = pb::LayerTokens { tools: prompt.tool_tokens.0, ..Default::default() };
        let convert = |(shown, references): (Shown, Vec<_>)| {
            let (kind, layer) = match shown.kind {
                Kind::System => (pb::OriginKind::System, &mut layers.system),
                Kind::Memory => (pb::OriginKind::Memory, &mut layers.memory),
                Kind::Verbatim => (pb::OriginKind::Verbatim, &mut layers.window),
                Kind::Condensed => (pb::OriginKind::Condensed, &mut layers.window),
                Kind::Gap => (pb::OriginKind::Gap, &mut layers.window),
                Kind::StrayResult => (pb::OriginKind::StrayResult, &mut layers.window),
                Kind::Note => (pb::OriginKind::Note, &mut layers.notes),
                Kind::Context => (pb::OriginKind::Context, &mut layers.notes),
            };
            *layer += shown.tokens.0;
            let Shown { id, role, name, tool_call_id, body, tokens, scores, .. } = shown;
            let scored = references.into_iter().zip(scores.into_iter().chain(std::iter::repeat(0.0)));
            let sources =
                scored.map(|(reference, score): (Reference, _)| pb::Source { score, ..reference.into() }).collect();
            let message = pb::Message { id, role: pb::Role::from(role).into(), name, tool_call_id, ..body.into() };
            (message, pb::Origin { kind: kind.into(), token_count: tokens.0, sources })
        };
        let resolved = |(it, source): (Resolved, Reference)| pb::Reference {
            phrase: it.phrase,
            referent: it.text,
            entity: it.is_entity,
            source: Some(source.into()),
        };
        let (messages, origins) = prompt.messages.into_iter().zip(references).map(convert).unzip();
        Self {
            messages,
            token_count: prompt.tokens.0,
            budget: prompt.budget.0,
            layers: Some(layers),
            origins,
            epoch: prompt.epoch,
            epoch_cause: prompt.cause.map_or(pb::EpochCause::Unspecified, Into::into).into(),
            stable_message_count: prompt.stable_messages as u32,
            stable_token_count: prompt.stable_tokens.0,
            message_ids,
            omitted_pinned_count: prompt.omitted_pinned,
            omitted_message_count: prompt.omitted_messages,
            mode: pb::Mode::from(prompt.mode).into(),
            references: prompt.references.into_iter().zip(referents).map(resolved).collect(),
            decision: prompt.decision.map(Into::into),
            notice: prompt.notice.map(Into::into),
            provider_json: String::new(),
            revision: revision.unwrap_or_default().0,
        }
    }
}
