//! Which facts answer a question that shares no word with them.

use std::sync::LazyLock;

use itertools::Itertools;

use crate::text::Lexicon;
use crate::text::cues::facts::ASKED;

static TOPICS: LazyLock<Lexicon<&[&str]>> = LazyLock::new(|| Lexicon::new(ASKED));

/// The attributes whose values bear on `query`, each once.
pub fn attributes_asked(query: &str) -> Vec<&'static str> {
    TOPICS.find(query).flat_map(|(attributes, _)| attributes).copied().unique().collect()
}

pub fn warm_up() {
    LazyLock::force(&TOPICS);
}
