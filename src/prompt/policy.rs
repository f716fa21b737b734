//! What an operator can tune, with the built-in values. These types are the schema of the policy file.

use std::{collections::BTreeMap, num::NonZeroU32, sync::OnceLock};

use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};

use super::{Mode, ResultCap, budget::Share};
use crate::text::{Lexicon, Tokens, cues::recall::VERIFY};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    pub mode: Mode,
    pub shares: Shares,
    pub thresholds: Thresholds,
    pub cues: Cues,
    /// By the name of the tool.
    pub tools: BTreeMap<String, ToolCap>,
    pub sessions: Sessions,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Small,
    Large,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shares {
    /// Pinned facts borrow beyond the profile's share.
    pub pinned: Share,
    pub profile: Share,
    pub summary: Share,
    /// In `auto`, once a session has many turns.
    pub long_summary: Share,
    /// In `summary` mode.
    pub large_summary: Share,
    /// What a model or the caller wrote, beside the summary.
    pub written_summary: Share,
    pub note: Share,
    pub note_with_documents: Share,
    pub tool_result: Share,
}

impl Default for Shares {
    fn default() -> Self {
        Self {
            pinned: Share::new(40, 100, None),
            profile: Share::new(5, 100, Some(2_000)),
            summary: Share::new(10, 320, Some(8_000)),
            long_summary: Share::new(15, 320, Some(8_000)),
            large_summary: Share::new(35, 320, Some(16_000)),
            written_summary: Share::new(15, 200, Some(4_000)),
            note: Share::new(20, 0, Some(4_000)),
            note_with_documents: Share::new(30, 0, Some(4_000)),
            tool_result: Share::new(25, 200, Some(8_000)),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// What a compaction leaves of the turns: well under half, so that the next one is far away.
    pub kept_percent: Percent,
    /// From how full a prompt is a compaction prepared for.
    pub filling_percent: Percent,
    /// How many of the user's turns a compaction keeps in `compact` mode, or on request.
    pub compact_turns: NonZeroU32,
    pub many_turns: NonZeroU32,
    /// Results older than this many rounds shrink to a digest at a compaction.
    pub recent_rounds: u32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            kept_percent: Percent(25),
            filling_percent: Percent(75),
            compact_turns: const { NonZeroU32::new(3).unwrap() },
            many_turns: const { NonZeroU32::new(50).unwrap() },
            recent_rounds: 3,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Percent(pub u32);

impl TryFrom<u32> for Percent {
    type Error = &'static str;

    fn try_from(percent: u32) -> Result<Self, Self::Error> {
        if percent <= 100 { Ok(Self(percent)) } else { Err("expected a percentage from 0 to 100") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Verify,
    Recall,
    Important,
}

/// Beside the built-in ones.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cues {
    verify: Vec<Phrase>,
    recall: Vec<Phrase>,
    important: Vec<Phrase>,
    #[serde(skip)]
    lexicon: OnceLock<Lexicon<Cue>>,
}

impl Cues {
    pub fn has(&self, text: &str, wanted: Cue) -> bool {
        let lexicon = self.lexicon.get_or_init(|| {
            let lists = [(Cue::Verify, &self.verify), (Cue::Recall, &self.recall), (Cue::Important, &self.important)];
            let own = lists.into_iter().flat_map(|(cue, phrases)| phrases.iter().map(move |it| (cue, it.0.as_str())));
            Lexicon::new(&Vec::from_iter(own.chain([(Cue::Verify, VERIFY)])))
        });
        lexicon.find(text).any(|(cue, _)| cue == wanted)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Phrase(String);

impl TryFrom<String> for Phrase {
    type Error = &'static str;

    fn try_from(phrase: String) -> Result<Self, Self::Error> {
        let is_one = !phrase.trim().is_empty() && !phrase.contains('|');
        if is_one { Ok(Self(phrase)) } else { Err("expected one phrase, not empty and with no `|`") }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number of tokens above 0, or \"never\"")]
pub enum ToolCap {
    Tokens(NonZeroU32),
    Never(Never),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Never {
    Never,
}

impl From<ToolCap> for ResultCap {
    fn from(cap: ToolCap) -> Self {
        match cap {
            ToolCap::Tokens(tokens) => Self::At(Tokens(tokens.get())),
            ToolCap::Never(_) => Self::Never,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sessions {
    pub end_after: Period,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delete_after: Option<Period>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self { end_after: Period(SignedDuration::from_mins(30)), delete_after: None }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Period(pub SignedDuration);

impl TryFrom<String> for Period {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let duration = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let period = duration.ok().filter(|&duration| duration >= SignedDuration::from_secs(1)).map(Self);
        period.ok_or("expected a period from a second up, in units up to weeks, such as \"30m\" or \"90d\"")
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        format!("{:#}", period.0)
    }
}
