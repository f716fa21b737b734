//! Reads one sentence: what it does, its clauses, and the names and figures in them.

use std::{ops::Range, sync::LazyLock};

use itertools::Itertools;

use crate::text::{
    self, Lexicon,
    cues::summary::{ACTS, Act},
    dates,
};

/// How much is searched for acts, and for names and figures. No more of it would be quoted.
const ACT_BYTES: usize = 400;
const ENTITY_BYTES: usize = 240;
const SHORTEST_CLAUSE_BYTES: usize = 18;

/// A comma inside a number or a date parts nothing, and neither does one after a few words. A clause without the
/// denial or the condition beside it could say the opposite, so such a sentence stays whole.
pub fn clauses(sentence: &str) -> Vec<&str> {
    if has(sentence, Act::Proviso) {
        return vec![sentence];
    }
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (at, mark) in sentence.match_indices(['，', '；', ',', ';']) {
        let rest = &sentence[at + mark.len()..];
        let is_inside_a_figure =
            mark == "," && (!rest.starts_with(' ') || rest.trim_start().starts_with(|c: char| c.is_ascii_digit()));
        if !is_inside_a_figure && at - start >= SHORTEST_CLAUSE_BYTES {
            clauses.push(sentence[start..at].trim());
            start = at + mark.len();
        }
    }
    clauses.push(sentence[start..].trim());
    clauses
}

/// Dates that do not depend on when they were said, amounts with their units, and runs of capitalised words.
pub fn entities(clause: &str) -> Vec<&str> {
    static FIGURE_OR_NAME: LazyLock<regex::Regex> = LazyLock::new(|| {
        let figure = r"[$€£¥]?[0-9](?:[0-9,.:-]*[0-9])?(?:%| ?[ap]m\b|[万亿]?[元块]|万|小时|分钟|分|公里|天)?";
        text::pattern(&format!(r"{figure}|《[^》]{{1,40}}》|[a-z] ([A-Z][A-Za-z']+(?: (?:& )?[A-Z][A-Za-z']+)*)"))
    });
    let clause = text::clip(clause, ENTITY_BYTES);
    let dates =
        dates::mentions(clause).into_iter().filter(|it| !it.when.is_relative()).map(|it| it.bytes).collect_vec();
    let is_apart = |at: usize| !clause[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let others =
        FIGURE_OR_NAME.captures_iter(clause).filter_map(|found| found.get(1).or(found.get(0))).map(|it| it.range());
    let others =
        others.filter(|it| it.len() > 2 && is_apart(it.start) && !dates.iter().any(|date| date.contains(&it.start)));
    let named = others.chain(dates.iter().cloned()).map(|range| &clause[range]);
    named.filter(|entity| !entity.starts_with("I'")).collect()
}

pub fn acts(sentence: &str) -> impl Iterator<Item = (Act, Range<usize>)> {
    static CUES: LazyLock<Lexicon<Act>> = LazyLock::new(|| Lexicon::new(ACTS));
    CUES.find(text::clip(sentence, ACT_BYTES))
}

pub fn has(sentence: &str, act: Act) -> bool {
    acts(sentence).any(|(own, _)| own == act)
}
