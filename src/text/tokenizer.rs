//! How to count for a given model: exactly where its encoding is known, and with a margin where it is not.

use serde::{Deserialize, Serialize};
use tiktoken_rs::tokenizer::{Tokenizer as Known, get_tokenizer};

use super::{Encoding, Tokens};

/// How much higher than our own count a provider's is taken to be, in percent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Margin(pub u32);

impl Margin {
    pub const NONE: Self = Self(0);
    const UNMEASURED: Self = Self(35);
    /// The next prompt's mix of languages and code differs a little from the measured one's.
    const DRIFT: u32 = 5;
    const MAX: u32 = 300;

    /// Never below our own count, so that a report which leaves out cached tokens cannot overflow a window by much.
    pub fn measured(ours: Tokens, theirs: Tokens) -> Self {
        let percent = (u64::from(theirs.0) * 100).div_ceil(u64::from(ours.0.max(1))).saturating_sub(100);
        Self(percent.min(Self::MAX.into()) as u32 + Self::DRIFT)
    }

    /// Our count as the provider's.
    pub fn add_to(self, ours: Tokens) -> Tokens {
        Tokens((u64::from(ours.0) * u64::from(100 + self.0)).div_ceil(100).try_into().unwrap_or(u32::MAX))
    }

    /// The provider's limit as ours.
    pub fn take_from(self, theirs: Tokens) -> Tokens {
        Tokens((u64::from(theirs.0) * 100 / u64::from(100 + self.0)) as u32)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tokenizer {
    pub encoding: Encoding,
    pub margin: Margin,
}

impl Tokenizer {
    pub fn choose(model: &str, encoding: Option<Encoding>) -> Self {
        let exact = encoding.or_else(|| match get_tokenizer(&bare_name(model)) {
            Some(Known::O200kBase | Known::O200kHarmony) => Some(Encoding::O200k),
            Some(Known::Cl100kBase) => Some(Encoding::Cl100k),
            _ => model.is_empty().then_some(Encoding::O200k),
        });
        Self::of_unknown_model(exact)
    }

    /// With a margin, unless the encoding is given.
    pub fn of_unknown_model(encoding: Option<Encoding>) -> Self {
        Self { encoding: encoding.unwrap_or_default(), margin: encoding.map_or(Margin::UNMEASURED, |_| Margin::NONE) }
    }

    pub fn context_window(model: &str) -> Option<Tokens> {
        tiktoken_rs::model::get_context_size(&bare_name(model))?.try_into().ok().map(Tokens)
    }
}

/// Gateways name a model with its provider, as in `openai/gpt-4o`.
fn bare_name(model: &str) -> String {
    model.rsplit_once('/').map_or(model, |(_, name)| name).to_ascii_lowercase()
}
