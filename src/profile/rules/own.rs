//! Tells what the user says in their own voice from what they paste, quote, suppose or must keep secret.

use std::sync::LazyLock;

use super::shapes::{any, shapes, verbs, verbs_zh};
use crate::text::cues::instructions::*;
use crate::text::sentences;

/// A longer message is mostly pasted. Only its first and last lines are taken for the user's own.
const MAX_TYPED_CHARS: usize = 2_000;

/// The user's own sentences: not pasted, quoted, code, played, hypothetical or holding a secret.
pub fn own_statements(text: &str) -> impl Iterator<Item = &str> {
    own_sentences(before_play(text)).filter(|sentence| {
        !sentence.starts_with(['"', '“', '「', '『', '«']) && !is_unreal(sentence) && !may_hold_secret(sentence)
    })
}

/// `text` up to the sentence that sets up a role or a fiction.
pub fn before_play(text: &str) -> &str {
    PLAY.find(text).map_or(text, |play| &text[..sentence_start(text, play.start())])
}

/// Whether `words` suppose something, or report what someone else said.
pub fn is_unreal(words: &str) -> bool {
    UNREAL.find_iter(words).any(|cue| !COURTESY.is_match(&words[cue.start()..]))
}

/// Whether a quotation or a code span is still open at the end of `words`.
pub fn ends_in_quotation(words: &str) -> bool {
    let mut quotes = Quotes::default();
    quotes.enclose(words);
    quotes.open || words.matches('`').count() % 2 == 1 || words.rfind('‘') > words.rfind('’')
}

pub fn warm_up() {
    for regex in [&PLAY, &UNREAL, &COURTESY, &PASTE, &SET_OFF, &SECRET, &SECRET_VALUE, &BAN] {
        LazyLock::force(regex);
    }
}

/// "Never share my password" is safe to pin. Any other mention of a secret may carry its value.
pub fn may_hold_secret(sentence: &str) -> bool {
    SECRET_VALUE.is_match(sentence) || (SECRET.is_match(sentence) && !BAN.is_match(sentence))
}

/// The sentences that the user wrote, without code, quotations and pasted text.
pub fn own_sentences(text: &str) -> impl Iterator<Item = &str> {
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

/// Whether `text` has more than so many characters.
pub fn is_longer(text: &str, chars: usize) -> bool {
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

shapes! {
    /// Pretend that you are my landlord.
    PLAY: play = any(&[ROLE_PLAY]) => "{play}",
}

shapes! {
    /// If I were vegan. / My sister says I am vegan.
    UNREAL: suppose = any(&[SUPPOSING]), other = any(&[OTHER_SPEAKERS]), said = any(&[REPORTING, BELIEVING])
    => "{suppose}", "(?:{other}|(?-u:my [a-z]+)) {said}", "[a-hj-z] (?:said|says|wrote|writes)[,:]", "[^我你来实话再虽如是样么以]说[，：我]",
}

shapes! {
    /// An "if" that is only polite.
    COURTESY: polite = any(&[POLITE_CONDITIONS]) => "^{polite}",
}

shapes! {
    /// The introduction of a pasted text. With no fence or quotation mark to end it, it runs to the message's end.
    PASTE:
        task = any(&[TEXT_TASKS, TEXT_TASKS_ZH]), this = any(&[POINTERS]), thing = any(&[PASTED_THINGS]),
        said = any(&[REPORTING]), letter = any(&[LETTER_OPENINGS]), within = r"[^\n.!?:。！？：]*",
        unmarked = r#"\s*[^\s`~"“「>]"#
    =>
    r"(?:{task}{within}{this}|{this}{within}{thing}){within}(?::\s|：|[.?。？]?\r?\n){unmarked}",
    r"(?:(?m:^){task}{within}|[a-z]{{2}} {said}|[^我你]说)(?::\s|：){unmarked}",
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
