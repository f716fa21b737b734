//! Finds the standing instructions in a user's message: the sentences that are pinned in every later prompt.
//!
//! A wrong pin misleads the model on every turn, while a missed one can still be recalled. So a sentence counts only
//! if it is the user's own, has one of a few known shapes, and holds nothing that speaks against it.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::text::cues::instructions::*;
use crate::text::sentences;

/// A longer sentence is an explanation or pasted prose, and too costly to pin.
const MAX_SENTENCE_CHARS: usize = 300;
/// A longer message is mostly pasted. Only its first and last lines are taken for the user's own.
const MAX_TYPED_CHARS: usize = 2_000;
/// Bounds what one message can pin.
const MAX_INSTRUCTIONS: usize = 32;

/// The sentences of `text` that are standing instructions to the assistant, verbatim and in order.
pub fn standing_instructions(text: &str) -> impl Iterator<Item = &str> {
    // Most messages have no cue, and cost this one scan.
    let candidates = CUE.is_match(text).then(|| own_sentences(text));
    candidates.into_iter().flatten().filter(|sentence| is_instruction(sentence)).take(MAX_INSTRUCTIONS)
}

fn is_instruction(sentence: &str) -> bool {
    if is_longer(sentence, MAX_SENTENCE_CHARS) || !CUE.is_match(sentence) {
        return false;
    }
    let stands = LASTING.is_match(sentence)
        || (OPENS_FROM_NOW_ON.is_match(sentence) && !RESOLUTION.is_match(sentence))
        || (RULE.is_match(sentence) && !FOR_ONCE.is_match(sentence))
        || (NAMING.is_match(sentence) && !NO_NAME.is_match(sentence));
    stands && !NOT_AN_ORDER.is_match(sentence) && !may_hold_secret(sentence)
}

/// "Never share my password" is safe to pin. Any other mention of a secret may carry its value.
fn may_hold_secret(sentence: &str) -> bool {
    SECRET_VALUE.is_match(sentence) || (SECRET.is_match(sentence) && !BAN.is_match(sentence))
}

/// The sentences that the user wrote, without code, quotations and pasted text.
fn own_sentences(text: &str) -> impl Iterator<Item = &str> {
    let own = PASTE.find(text).map_or(text, |paste| &text[..sentence_start(text, paste.start())]).trim();
    let last_line = is_longer(own, MAX_TYPED_CHARS).then(|| own.lines().count() - 1);
    let (mut fenced, mut quotes) = (false, Quotes::default());
    own.lines().enumerate().flat_map(move |(number, line)| {
        let fence = ["```", "~~~"].iter().any(|mark| line.matches(mark).count() % 2 == 1);
        fenced ^= fence;
        if line.trim().is_empty() {
            quotes = Quotes::default();
        }
        let buried = last_line.is_some_and(|last| number != 0 && number != last);
        if fence || fenced || buried || SET_OFF.is_match(line) {
            return Vec::new();
        }
        sentences(line).filter(|sentence| !quotes.enclose(sentence)).collect()
    })
}

/// Where the sentence that holds the byte at `offset` begins.
fn sentence_start(text: &str, offset: usize) -> usize {
    text[..offset].trim_end_matches(|c| !matches!(c, '\n' | '.' | '!' | '?' | '。' | '！' | '？')).len()
}

fn is_longer(text: &str, chars: usize) -> bool {
    text.len() > chars && text.chars().nth(chars).is_some()
}

/// Follows quotation marks through a paragraph, because a quotation may span sentences.
#[derive(Default)]
struct Quotes {
    open: bool,
}

impl Quotes {
    /// Reads the next sentence, and tells whether it began inside a quotation.
    fn enclose(&mut self, sentence: &str) -> bool {
        let began_open = self.open;
        for mark in sentence.chars() {
            match mark {
                '"' => self.open = !self.open,
                '“' | '「' | '『' | '«' => self.open = true,
                '”' | '」' | '』' | '»' => self.open = false,
                _ => {}
            }
        }
        began_open
    }
}

/// Defines a regex that matches where any of its shapes does. In a shape, `{name}` stands for the pattern that is
/// bound to that name before the arrow.
macro_rules! shapes {
    ($(#[$doc:meta])* $regex:ident: $($name:ident = $words:expr),* => $($shape:literal),+ $(,)?) => {
        $(#[$doc])*
        static $regex: LazyLock<Regex> = LazyLock::new(|| {
            $(let $name = $words;)*
            let shapes = [$(format!($shape)),+];
            Regex::new(&format!("(?i){}", shapes.join("|"))).expect("the shapes are constant, and tested")
        });
    };
}

/// A pattern for any phrase of `tables`.
fn any(tables: &[Table]) -> String {
    // A Unicode word boundary would push Chinese text off the regex engine's fast path.
    let edge = |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphabetic()) { r"(?-u:\b)" } else { "" };
    let mut phrases = tables.iter().copied().flatten().map(|phrase| {
        let spelled = regex::escape(phrase).replace('\'', "['’]?");
        format!("{}{spelled}{}", edge(phrase.chars().next()), edge(phrase.chars().next_back()))
    });
    format!("(?:{})", phrases.join("|"))
}

/// What may come before an English imperative in its clause.
fn lead_in() -> String {
    format!("(?:{}[,:]? +)*", any(&[FILLERS, DEMANDS]))
}

/// The start of an English sentence, up to where its verb may stand.
fn opening() -> String {
    format!(r"^(?:[-*•] +|[0-9]+[.)] +)?\**{}", lead_in())
}

/// The start of any English clause outside a quotation, up to where its verb may stand.
fn clause() -> String {
    format!(r#"(?:{}|^[^"“`]*(?:[,;:] +| - | ?[–—] ?){})"#, opening(), lead_in())
}

/// The start of a Chinese sentence, up to where its verb may stand.
fn opening_zh() -> String {
    format!("^(?:[-*•] *|[0-9]+[.、] *)?(?:{}[，,：:]?)*", any(&[FILLERS_ZH]))
}

/// The start of any Chinese clause outside a quotation, up to where its verb may stand.
fn clause_zh() -> String {
    format!(r#"(?:{}|^[^"“‘「`]*[，,；：] ?{}*)"#, opening_zh(), any(&[FILLERS_ZH]))
}

fn verbs() -> String {
    any(&[ASSISTANT_VERBS, CONTACT_VERBS, OTHER_VERBS])
}

fn verbs_zh() -> String {
    any(&[ASSISTANT_VERBS_ZH, CONTACT_VERBS_ZH])
}

shapes! {
    /// Every instruction holds one of these words.
    CUE:
        english = any(&[ABSOLUTES, FROM_NOW_ON, THROUGHOUT, IN_FUTURE, WHENEVER, WHEN_I_ASK, REMEMBER, CALL_ME]),
        lasting_zh = any(&[FROM_NOW_ON_ZH, WHENEVER_ZH, ABSOLUTES_ZH, STOPS_ZH]),
        asking_zh = any(&[CONTACT_VERBS_ZH, REMEMBER_ZH, CALL_ME_ZH]),
        not = any(&[NEGATIONS, STOPS]), contact = any(&[CONTACT_VERBS])
    => "{english}", "{lasting_zh}", "{asking_zh}", "{not}", "only {contact}",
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
    FOR_ONCE: once = any(&[ONE_OFF]) => "{once}",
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
    NOT_AN_ORDER:
        opening = opening(), how = any(&[QUESTION_WORDS]), how_zh = any(&[QUESTION_WORDS_ZH]),
        chat = any(&[SMALL_TALK, NARRATION]), said = any(&[REPORTING])
    =>
    r"[?？][^a-z\p{{Han}}]*$", "[吗呢][。！]?$", "{opening}(?:explain|[a-z]+ me) {how}", "{how_zh}",
    "[:：]$",
    "{chat}",
    "[a-z]{{2}} {said}[,:]", "[^我你]说过?[，：]",
}

shapes! {
    /// The introduction of a pasted text. With no fence or quotation mark to end it, it runs to the message's end.
    PASTE:
        task = any(&[TEXT_TASKS, TEXT_TASKS_ZH]), this = any(&[POINTERS]), thing = any(&[PASTED_THINGS]),
        said = any(&[REPORTING]), letter = any(&[LETTER_OPENINGS]), within = r"[^\n.!?:。！？：]*",
        unmarked = r#"\s*[^\s`~"“「>]"#
    =>
    r"(?:{task}{within}{this}|{this}{within}{thing}){within}(?::\s|：|[.?。？]?\r?\n){unmarked}",
    r"(?:(?m:^){task}|[a-z]{{2}} {said}|[^我你]说)(?::\s|：){unmarked}",
    r"(?m:^){letter}[^\n]*\n",
    r"(?m:^)<[a-z_]+>",
}

shapes! {
    /// A line that is set off as a quotation, code or a comment.
    SET_OFF: => r"^(?: {{4}}|\t| *(?:>|#|//|/\*|\|))",
}

shapes! {
    /// A mention of a secret.
    SECRET: secret = any(&[SECRETS]) => "{secret}",
}

shapes! {
    /// What looks like the secret itself: a value after its name, a long key, or a card number.
    SECRET_VALUE: secret = any(&[SECRETS])
    => r#"{secret}.*(?: is |[:=：是为"“(0-9])"#, "(?-u:[a-z0-9_]{{24}})", "(?:[0-9]{{4}}[ -]?){{4}}",
}

shapes! {
    /// A prohibition.
    BAN:
        not = any(&[NEGATIONS, &["never"]]), verb = verbs(), not_zh = any(&[NEGATIONS_ZH]), verb_zh = verbs_zh()
    => "{not} (?:ever )?{verb}", "{not_zh}再?{verb_zh}",
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        standing_instructions(text).collect()
    }

    #[track_caller]
    fn assert_all_pinned(sentences: &[&str]) {
        let missed = sentences.iter().filter(|&&sentence| found(sentence) != [sentence]).collect_vec();
        assert!(missed.is_empty(), "missed: {missed:#?}");
    }

    #[track_caller]
    fn assert_none_pinned(messages: &[&str]) {
        let pinned = messages.iter().flat_map(|message| found(message)).collect_vec();
        assert!(pinned.is_empty(), "pinned: {pinned:#?}");
    }

    #[test]
    fn english_instructions_are_pinned() {
        assert_all_pinned(&[
            "Never text me.",
            "never text me",
            "Never notify me by SMS.",
            "Email me, never text",
            "Always answer in French",
            "Oh, and please always cite your sources.",
            "You must never push to main.",
            "Don’t ever book a red-eye flight.",
            "I'm vegan, so never order anything with eggs.",
            "When you write code, always add tests.",
            "From now on, prices in euros.",
            "From now on I want you to be brief.",
            "From today on, use metric units.",
            "Keep it short going forward.",
            "Do not call me after 9pm.",
            "Only contact me by email.",
            "Don't suggest sushi again.",
            "Stop apologizing.",
            "Whenever I ask for a recipe, give weights in grams.",
            "Remember that I am allergic to peanuts.",
            "Don't forget my laptop runs Debian.",
            "Please don't send me marketing emails.",
            "No more emojis from now on.",
            "Please remember that the office closes at five.",
            "Call me Sam.",
            "My name is Samantha, but you can call me Sam.",
            "As I said, never text me.",
            "Never share my password with anyone.",
            "Never say \"utilize\".",
        ]);
    }

    #[test]
    fn chinese_instructions_are_pinned() {
        assert_all_pinned(&[
            "记住我不吃辣",
            "请记住，我对花生过敏。",
            "我不吃香菜，请记住。",
            "以后都用中文回答",
            "从今天起，回复尽量简短。",
            "我在减肥，以后别给我推荐甜品。",
            "别再给我发短信",
            "不要给我打电话。",
            "永远不要用表情符号。",
            "每次回答都要注明来源。",
            "叫我小王就行。",
            "我姓李，你可以叫我老李。",
        ]);
    }

    #[test]
    fn talk_that_only_sounds_like_an_instruction_is_not() {
        assert_none_pinned(&[
            "Never mind",
            "I've never been to Rome",
            "Never been there.",
            "I always use the stairs.",
            "I hike a lot, never use a map.",
            "Never give up!",
            "Always here for you",
            "Remember, you got this",
            "Remember, I'm here for you.",
            "Remember to buy milk.",
            "From now on I'll go to bed early.",
            "I hope to save more going forward.",
            "Whenever you need help, call me.",
            "Call me back.",
            "Call me crazy, but I like it.",
            "Call me at five.",
            "不要了，谢谢",
            "我记住了。",
            "以后再说吧。",
            "我想买个房子，以后给我儿子住。",
            "以后我会早点回复他。",
            "下班以后给我打个电话。",
            "每次回答问题我都很紧张。",
            "妈妈来电话，叫我回家吃饭。",
            "永远不要放弃！",
        ]);
    }

    #[test]
    fn questions_and_one_off_requests_are_not() {
        assert_none_pinned(&[
            "Remember when we met?",
            "Remember I had a cat?",
            "Always use tabs?!",
            "don't use bullet points here",
            "Don't text me today.",
            "Don't run it again.",
            "Stop using the old API and migrate.",
            "If the list is empty, always return zero.",
            "Keep in mind I only have ten minutes.",
            "Write a story set in the future.",
            "Tell me how to save more going forward.",
            "Fix the crash that comes every time I save.",
            "以后有什么电影推荐",
            "Never use the word blue in this story.",
            "你以后都用中文回答吗",
            "这次不要给我打电话。",
        ]);
    }

    #[test]
    fn other_peoples_words_are_not() {
        assert_none_pinned(&[
            "\"Never text me.\"",
            "She shouted \"Go away. Never call me again. I mean it.\" and left.",
            "My boss told me, always reply within the hour.",
            "> Fine. Always answer in French.",
            "```\nNever text me.\n```",
            "// Careful. Never use this lock twice.",
            "Summarize this email:\n\nHi all. Always cc the front desk.",
            "Translate the following.\nNever text me.",
            "From: the front desk\nSubject: parking\n\nNever use the side gate.",
            "老板说，以后都用英文回复。",
            "帮我翻译下面这段话：你好。以后都用中文回答。",
        ]);
    }

    #[test]
    fn secrets_are_never_pinned() {
        assert_none_pinned(&[
            "Remember that my password is swordfish.",
            "Don't forget my password swordfish.",
            "Always sign in with the password swordfish.",
            "Never share my PIN 4821.",
            "Always use k3v9x0q7m2b8z5n1c4j6h0t2w8 for the API.",
            "记住我的密码是 swordfish",
        ]);
    }

    #[test]
    fn instructions_are_picked_out_of_a_longer_message() {
        assert_eq!(found("I ordered a desk. Never text me. When does it ship?"), ["Never text me."]);
        assert_eq!(found("你好。记住我不吃辣。今晚吃什么？"), ["记住我不吃辣。"]);
        assert_eq!(found("My rules:\n- Always use tabs\n- Never push"), ["- Always use tabs", "- Never push"]);
        assert_eq!(found("Review this:\n```\nNever run it.\n```\nAlways use tabs."), ["Always use tabs."]);
        assert_eq!(found("Never text me. Fix this draft: Hello. Always use tabs."), ["Never text me."]);
    }

    #[test]
    fn long_text_pins_little() {
        let manual = "Always check the oil.\n".repeat(200);
        assert_eq!(found(&format!("Call me Sam.\n{manual}Never text me.")), ["Call me Sam.", "Never text me."]);
        assert_eq!(found(&"Never text me. ".repeat(1_000)).len(), MAX_INSTRUCTIONS);
        assert_none_pinned(&[&format!("Always use {}words.", "many ".repeat(60))]);
    }
}
