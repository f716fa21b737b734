//! Finds the sentences that take a standing instruction back, and tells which instruction they mean.
//!
//! To drop a rule that still holds is worse than to keep one too long. So apart from the words that frame them, the two
//! sentences must say the same: "You can text me again if it is urgent" does not lift "Never text me".

use std::{collections::BTreeSet, sync::LazyLock};

use itertools::Itertools;

use super::instructions::{self, BANNING, FOR_ONCE, NOT_AN_ORDER};
use super::shapes::{any, clause, clause_zh, shapes};
use super::{Claim, Effect, Kind, MAX_CLAIM_CHARS, is_longer};
use crate::text::cues::instructions::*;
use crate::text::{Lexicon, Term, blanked, terms};

/// What a sentence takes back, as the attribute of its claim.
const BAN: &str = "ban";
const DEMAND: &str = "demand";
const EITHER: &str = "instruction";

pub fn has_cue(text: &str) -> bool {
    CUE.is_match(text)
}

/// The claim of a sentence that may take an instruction back. It is no fact, so it does nothing where none matches.
pub fn lifting(sentence: &str) -> Option<Claim> {
    if is_longer(sentence, MAX_CLAIM_CHARS) || !has_cue(sentence) {
        return None;
    }
    let attribute = if DISOWNS.is_match(sentence) {
        EITHER
    } else if RELEASES.is_match(sentence) {
        DEMAND
    } else if ALLOWS.is_match(sentence) && !BANNING.is_match(sentence) {
        BAN
    } else {
        return None;
    };
    (!NOT_AN_ORDER.is_match(sentence) && !FOR_ONCE.is_match(sentence)).then(|| Claim {
        text: sentence.to_owned(),
        kind: Kind::Constraint,
        attribute: attribute.to_owned(),
        value: sentence.to_owned(),
        is_lasting: true,
        effect: Effect::Completes,
        ..Claim::default()
    })
}

/// Whether `later`, which is a [`lifting`], takes back `earlier`.
pub fn lifts(later: &Claim, earlier: &Claim) -> bool {
    if earlier.kind != Kind::Constraint || instructions::instruction(&earlier.text, &earlier.text).is_none() {
        return false;
    }
    let sort = if BANNING.is_match(&earlier.text) { BAN } else { DEMAND };
    let matter = gist(&later.text);
    [sort, EITHER].contains(&later.attribute.as_str()) && !matter.is_empty() && matter == gist(&earlier.text)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Plain(Term),
    /// One with several wordings, or one that [`terms`] would drop as too common.
    Named(&'static str),
}

/// The phrases that frame an instruction have no name.
static WORDINGS: LazyLock<Lexicon<Option<&str>>> = LazyLock::new(|| {
    #[rustfmt::skip]
    let framing = [
        FILLERS, DEMANDS, ABSOLUTES, NEGATIONS, STOPS, FOR_GOOD, FROM_NOW_ON, THROUGHOUT, IN_FUTURE, PERMITS, ACCEPTABLE,
        NEEDLESS, DISOWNING, LIGHT_WORDS, FILLERS_ZH, FROM_NOW_ON_ZH, ABSOLUTES_ZH, STOPS_ZH, NEGATIONS_ZH, NEEDLESS_ZH,
    ];
    let framing = framing.into_iter().flatten().map(|&phrase| (None, phrase));
    let confining = LIMITS.iter().chain(CONFINING).map(|&word| (Some(word), word));
    let synonyms = SYNONYMS.iter().flat_map(|words| words.iter().map(|&word| (Some(words[0]), word)));
    Lexicon::new(&framing.chain(confining).chain(synonyms).collect_vec())
});

/// What an instruction is about, whether it is given or taken back.
fn gist(sentence: &str) -> BTreeSet<Word> {
    let known = WORDINGS.find(sentence).collect_vec();
    // The "after" of "after all" confines nothing.
    let whole = known.iter().filter(|(_, at)| {
        !known.iter().any(|(name, it)| name.is_none() && it != at && it.start <= at.start && at.end <= it.end)
    });
    let named = whole.filter_map(|(name, _)| name.map(Word::Named));
    let rest = terms(&blanked(sentence, known.iter().map(|(_, at)| at.clone())));
    rest.into_iter().filter(|term| !term.is_pair()).map(Word::Plain).chain(named).collect()
}

pub fn warm_up() {
    LazyLock::force(&WORDINGS);
    for regex in [&CUE, &ALLOWS, &RELEASES, &DISOWNS] {
        LazyLock::force(regex);
    }
}

shapes! {
    /// Every sentence that takes an instruction back holds one of these.
    CUE: cue = any(&[PERMITS, ACCEPTABLE, NEEDLESS, NEEDLESS_ZH, DISOWNING]) => "{cue}",
}

shapes! {
    /// Allows something for good. "Now" is enough only for a means: "you can delete it now" is for once.
    ALLOWS:
        clause = clause(), can = any(&[PERMITS]), again = any(&[FROM_NOW_ON, THROUGHOUT, &["again"]]),
        means = any(&[MEANS]), fine = any(&[ACCEPTABLE]), now = any(&[&["now", "after all"]]),
        clause_zh = clause_zh(), future_zh = any(&[FROM_NOW_ON_ZH])
    =>
    // You can text me again. / From now on you may use emojis.
    "{clause}(?:{can} .*{again}|{again},? {can} |{can} .*{means} {now})",
    // SMS is fine now.
    "{clause}{means} (?:is|are) {fine} (?:{now}|{again})",
    // 以后可以发短信了 / 现在可以用表情了
    "{clause_zh}(?:其实)?(?:(?:{future_zh}[，,]?[你您]?|又){can}|{can}(?:再|继续|重新).*了|现在[你您]?{can}.*{means}.*了)",
}

shapes! {
    /// Says that something need not be done any more.
    RELEASES:
        clause = clause(), needless = any(&[NEEDLESS]), for_good = any(&[FOR_GOOD, FROM_NOW_ON]),
        clause_zh = clause_zh(), future_zh = any(&[FROM_NOW_ON_ZH]), needless_zh = any(&[NEEDLESS_ZH])
    =>
    "{clause}(?:{needless} .*{for_good}|you no longer (?:need|have) to )",
    // 以后不用注明来源了 / 不用再叫我小王了
    "{clause_zh}(?:{future_zh}[，,]?[你您]?{needless_zh}|{needless_zh}再)",
}

shapes! {
    /// Forget what I said about emojis.
    DISOWNS: clause = clause(), clause_zh = clause_zh(), disown = any(&[DISOWNING]) => "(?:{clause}|{clause_zh}){disown}",
}

#[cfg(test)]
mod tests {
    use crate::profile::rules::{claims, ends};

    fn is_lifted(instruction: &str, later: &str) -> bool {
        let [given] = &claims(instruction)[..] else { panic!("not one instruction: {instruction}") };
        claims(later).iter().any(|claim| ends(claim, given))
    }

    #[test]
    fn an_instruction_ends_when_it_is_plainly_taken_back() {
        let rows = [
            ("Never notify me by SMS.", "Actually, SMS is fine now"),
            ("Never notify me by SMS.", "You can text me by SMS again"),
            ("Never notify me by SMS.", "以后可以发短信了"),
            ("别再给我发短信", "现在可以给我发短信了。"),
            ("别再给我发短信", "I changed my mind, texts are OK after all."),
            ("不要给我打电话。", "你又可以给我打电话了"),
            ("永远不要用表情符号。", "以后可以用表情了。"),
            ("以后别给我推荐甜品。", "可以继续给我推荐甜品了"),
            ("Stop using emojis.", "You can use emojis now."),
            ("Don't suggest sushi again.", "Feel free to recommend sushi again."),
            ("Do not call me after 9pm.", "From now on you may call me after 9pm."),
            ("You must never push to main.", "You can push to main again."),
            ("Always cite your sources.", "You don't need to cite sources anymore."),
            ("Always answer in French.", "You no longer have to reply in French."),
            ("以后都用中文回答", "以后不用用中文回答了"),
            ("每次回答都要注明来源。", "回头想想没必要。不用再注明来源了。"),
            ("Never use emojis.", "Forget what I said about emojis."),
            ("别再给我发短信", "我收回关于短信的要求。"),
        ];
        let missed: Vec<_> = rows.into_iter().filter(|(given, later)| !is_lifted(given, later)).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }

    #[test]
    fn an_instruction_outlasts_whatever_says_less() {
        let rows = [
            ("Never text me.", "Is SMS fine now?"),
            ("Never text me.", "You can text me again?"),
            ("Never text me.", "Email is fine now."),
            ("Never text me.", "You can text me again today."),
            ("Never text me.", "SMS is fine now for emergencies."),
            ("Never text me.", "You can text me again if it is urgent."),
            ("Never text me.", "You can't text me again."),
            ("Never text me.", "You can not text me again."),
            ("Never text me.", "You can stop texting me from now on."),
            ("Never text me.", "You can text her again."),
            ("Never text me.", "You don't need to text me anymore."),
            ("Never text me.", "Bo said, SMS is fine now."),
            ("Never text me.", "\"SMS is fine now.\""),
            ("Never text me.", "Pretend you are my bank. You can text me again."),
            ("Never text me or call me.", "SMS is fine now."),
            ("Never call me.", "My phone is fine now."),
            ("Do not call me before 9.", "You can call me after 9 again."),
            ("Never delete files.", "You can delete the files now."),
            ("Never mention my mother.", "My mother is fine now."),
            ("Always use emojis.", "You can use emojis again."),
            ("I don't eat pork.", "You can eat pork again."),
            ("别再给我发短信", "以后可以发短信吗"),
            ("别再给我发短信", "以后不可以发短信了"),
            ("别再给我发短信", "以后可以不发短信了"),
            ("别再给我发短信", "以后可以给他发短信了"),
            ("别再给我发短信", "今天又可以发短信了"),
            ("别再给我发短信", "以后不用发短信了"),
        ];
        let lifted: Vec<_> = rows.into_iter().filter(|(given, later)| is_lifted(given, later)).collect();
        assert!(lifted.is_empty(), "{lifted:#?}");
    }
}
