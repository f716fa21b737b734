//! Finds instructions to the assistant. Those that last are pinned in every later prompt.
//!
//! A wrong pin misleads the model on every turn, while a missed one can still be recalled. So a sentence counts only
//! if it is the user's own, has one of a few known shapes, and holds nothing that speaks against it.

use std::sync::LazyLock;

use super::shapes::*;
use super::{Claim, Effect, Kind, MAX_CLAIM_CHARS, is_longer};
use crate::text::cues::instructions::*;

const CONFIDENCE: f32 = 0.9;

/// Whether `text` is worth reading for instructions. Most messages are not.
pub fn has_cue(text: &str) -> bool {
    CUE.is_match(text)
}

/// The instruction that `sentence`, a part of `message`, gives.
pub fn instruction(sentence: &str, message: &str) -> Option<Claim> {
    if is_longer(sentence, MAX_CLAIM_CHARS) || !has_cue(sentence) {
        return None;
    }
    let is_lasting = stands(sentence);
    let is_advice = || is_longer(message, MAX_CLAIM_CHARS) && ADVICE.is_match(sentence) && !PERSONAL.is_match(sentence);
    if !(is_lasting || MANNER.is_match(sentence)) || NOT_AN_ORDER.is_match(sentence) || is_advice() {
        return None;
    }
    let (attribute, value) = is_lasting.then(|| setting(sentence)).flatten().unwrap_or_default();
    Some(Claim {
        text: sentence.to_owned(),
        kind: Kind::Constraint,
        subject: String::new(),
        attribute: attribute.to_owned(),
        value: value.to_owned(),
        confidence: CONFIDENCE,
        is_lasting,
        effect: if attribute.is_empty() { Effect::Adds } else { Effect::Sets },
    })
}

fn stands(sentence: &str) -> bool {
    LASTING.is_match(sentence)
        || (OPENS_FROM_NOW_ON.is_match(sentence) && !RESOLUTION.is_match(sentence))
        || (RULE.is_match(sentence) && !FOR_ONCE.is_match(sentence))
        || (NAMING.is_match(sentence) && !NO_NAME.is_match(sentence))
}

/// The single-valued attribute that an instruction sets without ban or condition, and its value.
fn setting(sentence: &str) -> Option<(&'static str, &str)> {
    let name = NAMING.is_match(sentence).then_some(("form of address", &NAME));
    let mut settings = [("reply language", &LANGUAGE), ("contact channel", &CHANNEL)].into_iter().chain(name);
    settings.find_map(|(attribute, shape)| {
        let value = shape.captures_iter(sentence).next()?.iter().skip(1).flatten().next()?;
        let is_plain = !BANNING.is_match(&sentence[..value.start]) && !CONDITIONAL.is_match(sentence);
        is_plain.then_some((attribute, &sentence[value]))
    })
}

pub fn warm_up() {
    let finding = [&CUE, &LASTING, &OPENS_FROM_NOW_ON, &RESOLUTION, &RULE, &FOR_ONCE, &NAMING, &NO_NAME, &MANNER];
    let judging = [&NOT_AN_ORDER, &ADVICE, &PERSONAL, &NAME, &LANGUAGE, &CHANNEL, &BANNING, &CONDITIONAL];
    for regex in finding.into_iter().chain(judging) {
        LazyLock::force(regex);
    }
}

shapes! {
    /// Every instruction holds one of these words.
    CUE:
        english = any(&[ABSOLUTES, FROM_NOW_ON, THROUGHOUT, IN_FUTURE, WHENEVER, WHEN_I_ASK, REMEMBER, CALL_ME]),
        lasting_zh = any(&[FROM_NOW_ON_ZH, WHENEVER_ZH, ABSOLUTES_ZH, STOPS_ZH]),
        asking_zh = any(&[CONTACT_VERBS_ZH, REMEMBER_ZH, CALL_ME_ZH]), manner = any(&[MANNERS]),
        not = any(&[NEGATIONS, STOPS]), contact = any(&[CONTACT_VERBS])
    => "{english}", "{lasting_zh}", "{asking_zh}", "{not}", "only {contact}", "{manner}",
}

shapes! {
    /// Imperatives that say in so many words that they last.
    LASTING:
        opening = opening(), clause = clause(), lead_in = lead_in(), verb = verbs(),
        future = any(&[FROM_NOW_ON, THROUGHOUT, IN_FUTURE]), throughout = any(&[FROM_NOW_ON, THROUGHOUT]),
        manner = any(&[ABSOLUTES, NEGATIONS, &["only"]]), wish = any(&[WISHES]),
        clause_zh = clause_zh(), future_zh = any(&[FROM_NOW_ON_ZH]), verb_zh = verbs_zh()
    =>
    // Going forward, use metric units.
    "{clause}{future},? {lead_in}(?:(?:{manner} )?{verb}|{wish})",
    // Use metric units from now on.
    "{opening}(?:{manner} )?(?:{verb}|no more)[^,;:]* {throughout}",
    // 以后都用中文回答
    "{clause_zh}{future_zh}[，,]?(?:[^，,]*|[^，,]*[时候话][，,][^，,]*){verb_zh}",
}

shapes! {
    /// "From now on" needs no known verb, unless it opens a [`RESOLUTION`].
    OPENS_FROM_NOW_ON: opening = opening(), from_now_on = any(&[FROM_NOW_ON]) => "{opening}{from_now_on}[,:]? +[^ ]+ ",
}

shapes! {
    /// From now on I run every morning.
    RESOLUTION: from_now_on = any(&[FROM_NOW_ON]), subject = any(&[OTHER_SUBJECTS]) => "{from_now_on},? {subject}",
}

shapes! {
    /// Shapes that last unless they are [`FOR_ONCE`].
    RULE:
        opening = opening(), clause = clause(), lead_in = lead_in(), verb = verbs(), always = any(&[ABSOLUTES]),
        asked = any(&[ASSISTANT_VERBS]), contact = any(&[CONTACT_VERBS]), not = any(&[NEGATIONS]),
        for_good = any(&[FOR_GOOD]), stop = any(&[STOPS]), habit = any(&[HABITS]), mailings = any(&[MAILINGS]),
        condition = any(&[CONDITIONS]), whenever = any(&[WHENEVER, WHEN_I_ASK]), when_i_ask = any(&[WHEN_I_ASK]),
        remember = any(&[REMEMBER]), speaker = any(&[SPEAKER]),
        opening_zh = opening_zh(), clause_zh = clause_zh(), verb_zh = verbs_zh(), stop_zh = any(&[STOPS_ZH]),
        not_zh = any(&[NEGATIONS_ZH]), contact_zh = any(&[CONTACT_VERBS_ZH]), always_zh = any(&[ABSOLUTES_ZH]),
        whenever_zh = any(&[WHENEVER_ZH]), demand_zh = any(&[DEMANDS_ZH]), remember_zh = any(&[REMEMBER_ZH])
    =>
    // Never text me.
    "{opening}{always},? (?:ever,? |only )?{lead_in}{verb}",
    // Email me, never text. / When you write code, always add tests.
    "{opening}(?:{verb}|{condition}).*(?:[,;]| and| but) {lead_in}{always} {verb}",
    // I'm vegan, never suggest meat. Other verbs would let in "I hike a lot, never use a map".
    "{clause}{always} (?:{asked}|{contact} me )",
    "(?:, so|please) {always} {verb}",
    // Don't call me after nine. / Only contact me by email.
    r"{clause}(?:{not}|{always}|only) {contact} me(?-u:\b)",
    "{clause}{not} send me (?:[^ ]+ )?{mailings}",
    // Don't suggest that again. / Stop apologising.
    "{clause}{not} (?:{verb}[^,;]* {for_good}|{asked}[^,;]* again)",
    "{opening}{stop} {habit}",
    // Whenever I ask for code, add tests. / Add tests whenever I ask for code.
    "{opening}{whenever}[^,]*, {lead_in}(?:{not} )?(?:{verb}|i mean )",
    "{opening}(?:{not} )?{verb}[^,;]* {when_i_ask}",
    // Remember that I'm left-handed. Without the speaker or a "please" it is mostly a proverb.
    "{opening}(?:always )?{remember}(?: that|[,:])? {speaker}[^.!]",
    "{opening}(?:please {remember} that|{remember} this:) [^ ]",
    // 别再给我发短信 / 不要给我打电话
    "{clause_zh}(?:{stop_zh}[^，,]*{verb_zh}|{stop_zh}[用提]|{not_zh}[^，,]*{contact_zh})",
    // 始终用中文回答 / 每次回答都要注明来源
    "{opening_zh}{always_zh}[^，,]*{verb_zh}",
    "{opening_zh}{whenever_zh}(?:.*{demand_zh}.*{verb_zh}|[^，,]*{verb_zh}[^，,]*{demand_zh})",
    // 记住我不吃辣 / 我不吃辣，请记住
    "{opening_zh}(?:{remember_zh}(?:[，,]? ?我|[：:])|请记住[^了])[^。！]{{2}}",
    "^我.*[，,](?:请|你|你要|帮我)记住[哦啊]?[。！]?$",
}

shapes! {
    /// Don't text me today.
    pub FOR_ONCE: once = any(&[ONE_OFF]) => "{once}",
}

shapes! {
    /// A request to use a name, unless there is [`NO_NAME`].
    NAMING:
        clause = clause(), call_me = any(&[CALL_ME]), opening_zh = opening_zh(), clause_zh = clause_zh(),
        call_me_zh = any(&[CALL_ME_ZH]), will_do = any(&[WILL_DO_ZH])
    =>
    r"{clause}(?:you can (?:just )?|you may )?{call_me}(?: [^ ,0-9]+){{1,3}}(?:$|, (?:please|not|thanks))",
    "{opening_zh}(?:可以|就|直接)*{call_me_zh}[^，,]{{1,8}}$",
    "{clause_zh}(?:(?:请|可以){call_me_zh}|(?:就|直接)*{call_me_zh}[^，,]{{1,8}}{will_do})",
}

shapes! {
    /// Call me back.
    NO_NAME: call_me = any(&[CALL_ME, CALL_ME_ZH]), other = any(&[NOT_NAMES]) => "{call_me} ?{other}",
}

shapes! {
    /// Questions, headings, small talk and reported speech.
    pub NOT_AN_ORDER:
        opening = opening(), how = any(&[QUESTION_WORDS]), how_zh = any(&[QUESTION_WORDS_ZH]),
        chat = any(&[SMALL_TALK, NARRATION]), said = any(&[REPORTING])
    =>
    r"[?？][^a-z\p{{Han}}]*$", "[吗呢][。！]?$", "{opening}(?:explain|[a-z]+ me) {how}", "{how_zh}",
    "[:：]$",
    "{chat}",
    "[a-z]{{2}} {said}[,:]", "[^我你]说过?[，：]",
}

shapes! {
    /// A request about the assistant's manner, which holds for the session.
    MANNER:
        opening = opening(), not = any(&[NEGATIONS, &["never"]]), contact = any(&[CONTACT_VERBS]),
        manner = any(&[MANNERS]), verb = any(&[MANNER_VERBS]), once = any(&[ONE_OFF]), opening_zh = opening_zh(),
        verb_zh = any(&[MANNER_VERBS_ZH])
    =>
    "{opening}(?:{once},? (?:please )?)?(?:(?:{not} )?{verb} (?:[a-z]+ ){{0,2}}{manner}|{not} {contact} me )",
    "{opening_zh}(?:{once}[，,]?)*请?{verb_zh}[^，,]{{0,3}}{manner}",
}

shapes! {
    /// How guides and manuals talk. In a long message it is pasted, unless it is [`PERSONAL`].
    ADVICE: always = any(&[ABSOLUTES]), verb = any(&[ADVICE_VERBS]) => "{always} {verb}",
}

shapes! {
    /// Always check with me.
    PERSONAL: speaker = any(&[SPEAKER, &["me", "please", "us"]]) => "{speaker}",
}

shapes! {
    /// Call me Sam.
    NAME: call_me = any(&[CALL_ME]), call_me_zh = any(&[CALL_ME_ZH]), will_do = any(&[WILL_DO_ZH])
    => "{call_me} ([^,!]+?)(?: please| from now on)?(?:[,!]|[.]?$)", "{call_me_zh}(.+?)(?:{will_do}|[，,。！]|$)",
}

shapes! {
    /// Always answer in French.
    LANGUAGE: language = any(&[LANGUAGES])
    =>
    "(?:answer|reply|respond|speak|talk)(?: to me| me)?(?: only)?(?: in)? ({language})",
    "用({language})(?:来|跟我|和我)?(?:回答|回复|交流|说|聊)",
}

shapes! {
    /// Only contact me by email.
    CHANNEL: channel = any(&[CHANNELS])
    => "(?:contact|notify|reach) me (?:only )?(?:by|via|on|through) ({channel})", "(?:用|通过)({channel})(?:联系|通知)我",
}

shapes! {
    /// Never answer in French.
    pub BANNING: not = any(&[NEGATIONS, NEGATIONS_ZH, STOPS, &["never"]]) => "{not}",
}

shapes! {
    /// Answer in French when I write in French.
    CONDITIONAL: condition = any(&[LIMITS]) => "{condition}",
}

#[cfg(test)]
mod tests;
