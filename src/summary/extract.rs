//! Finds what is worth keeping of one message.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Kind,
    sentence::{acts, clauses, entities, has},
};
use crate::{
    condense,
    session::{Body, Header, Role, Topic},
    text::{
        self,
        cues::summary::{Act, PARTICLES},
    },
};

const GOAL_BYTES: usize = 400;
const VERBATIM_BYTES: usize = 1_000;
const QUOTE_BYTES: usize = 240;
const CALL_BYTES: usize = 120;
/// A longer sentence is kept by the clauses that hold something.
const CLAUSE_BYTES: usize = 70;
/// A longer reply is more than an answer.
const ANSWER_BYTES: usize = 120;
/// A reply as short as "the cheaper one" leans on its question.
const POINTING_BYTES: usize = 30;
/// How much of one text is searched for items, and how many are taken from it.
const SCANNED_BYTES: usize = 64 << 10;
const ITEMS_PER_TEXT: usize = 48;
/// A message that is rated this high is kept whole, whatever it says.
const KEPT_WHOLE: f32 = 0.8;

/// A shorter sentence is no topic, and a shorter clause says nothing but the name in it.
const TELLING_TERMS: usize = 4;
const LEAST_ID_BYTES: usize = 5;
/// So many names and figures make a clause weightier.
const MOST_ENTITIES: usize = 3;

/// Importances, beside the usual 1. Each kind of request in a sentence adds to its importance, and a reply to a
/// question multiplies it.
const PER_REQUEST: f32 = 1.5;
const AS_AN_ANSWER: f32 = 2.0;
const FACT_OF_ASSISTANT: f32 = 0.3;
const VAGUE_PROMISE: f32 = 0.3;
const VAGUE_AGREEMENT: f32 = 0.25;

/// Each with its importance.
type Found = Vec<(Kind, f32, String)>;

/// What a message needs to know of those before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    has_goal: bool,
    pub has_calls: bool,
    /// What the assistant's last message ended by asking, and in which topic.
    question: Option<(Option<Topic>, String)>,
}

impl Context {
    pub fn read(&mut self, header: &Header, body: &Body, importance: Option<f32>) -> Found {
        if header.is_notification {
            return vec![(Kind::Notification, 1.0, notification(body))];
        }
        let text = text::clip(body.text.trim(), SCANNED_BYTES);
        let mut found = Found::new();
        if header.role != Role::System && importance >= Some(KEPT_WHOLE) && !text.is_empty() {
            found.push((Kind::Verbatim, 1.0, quote(text, VERBATIM_BYTES)));
        }
        match header.role {
            Role::System => {}
            Role::User => self.read_user(header, text, &mut found),
            Role::Assistant => self.read_assistant(header, text, body, &mut found),
            Role::Tool => {
                found.extend(condense::failure_in(text).map(|line| (Kind::Failure, 1.0, quote(line, QUOTE_BYTES))));
                found.extend(ids(text).map(|id| (Kind::ReturnedId, 1.0, id.into())));
            }
        }
        found
    }

    fn read_user(&mut self, header: &Header, mut text: &str, found: &mut Found) {
        let question = self.question.take().filter(|(topic, _)| *topic == header.topic);
        let is_an_answer = question.is_some() && text.len() <= ANSWER_BYTES;
        found.extend(question.and_then(|(_, question)| answer(&question, text)));
        found.extend(ids(text).map(|id| (Kind::UsedId, 1.0, id.into())));
        // A greeting is no goal.
        if !self.has_goal
            && text::terms(text::clip(text, GOAL_BYTES)).len() > 1
            && let Some(opening) = text::passages(text, GOAL_BYTES).next()
        {
            found.push((Kind::Goal, 1.0, text[opening.clone()].into()));
            (text, self.has_goal) = (&text[opening.end..], true);
        }
        let telling = text::sentences(text).find(|sentence| is_telling(sentence));
        found.extend(telling.map(|sentence| (Kind::Topic, 1.0, quote(sentence, ANSWER_BYTES))));
        for sentence in text::sentences(text).take(ITEMS_PER_TEXT) {
            if has(sentence, Act::Decision) {
                found.push((Kind::Decision, 1.0, quote(sentence, QUOTE_BYTES)));
            }
            let asks =
                [Act::Want, Act::Constraint, Act::Correction].into_iter().filter(|&act| has(sentence, act)).count();
            key_facts(
                sentence,
                (1.0 + PER_REQUEST * asks as f32) * if is_an_answer { AS_AN_ANSWER } else { 1.0 },
                found,
            );
        }
    }

    fn read_assistant(&mut self, header: &Header, text: &str, body: &Body, found: &mut Found) {
        self.has_calls |= !body.calls.is_empty();
        self.question = closing_question(text).map(|question| (header.topic.clone(), question));
        for sentence in text::sentences(text).take(ITEMS_PER_TEXT) {
            if !body.calls.is_empty() && has(sentence, Act::Plan) {
                found.push((Kind::Plan, 1.0, quote(sentence, QUOTE_BYTES)));
            } else if has(sentence, Act::Promise) {
                let importance = if entities(sentence).is_empty() { VAGUE_PROMISE } else { 1.0 };
                found.push((Kind::Promise, importance, quote(sentence, QUOTE_BYTES)));
            } else {
                key_facts(sentence, FACT_OF_ASSISTANT, found);
            }
        }
        let calls = body.calls.iter().take(ITEMS_PER_TEXT);
        for call in calls.clone() {
            found.push((Kind::Call, 1.0, format!("{} {}", call.name, quote(&call.arguments, CALL_BYTES))));
        }
        let written = calls.map(|call| text::clip(&call.arguments, SCANNED_BYTES)).chain([text]);
        found.extend(written.flat_map(ids).map(|id| (Kind::UsedId, 1.0, id.into())));
    }
}

/// A question among the last two sentences.
fn closing_question(text: &str) -> Option<String> {
    let sentences = text::sentences(text).collect_vec();
    let at = sentences.iter().rposition(|it| is_question(it)).filter(|at| at + 2 >= sentences.len())?;
    // An abbreviation's full stop may have cut it.
    let start = if sentences[at].starts_with(char::is_lowercase) { at.saturating_sub(1) } else { at };
    Some(quote(&sentences[start..=at].join(" "), QUOTE_BYTES))
}

fn is_telling(words: &str) -> bool {
    text::terms(text::clip(words, QUOTE_BYTES)).len() >= TELLING_TERMS
}

fn is_question(text: &str) -> bool {
    text.ends_with(['?', '？'])
}

/// A short reply means nothing without its question. It is kept whole, because its end may take back its start.
fn answer(question: &str, reply: &str) -> Option<(Kind, f32, String)> {
    let asked = || format!("{} [asked: {question}]", quote(reply, ANSWER_BYTES));
    if has(text::sentences(reply).next()?, Act::Later) {
        return Some((Kind::OpenQuestion, 1.0, asked()));
    }
    let stands_alone = |end: usize| !reply[end..].trim_start_matches(PARTICLES).starts_with(char::is_alphanumeric);
    let opens_with = |act| acts(reply).any(|(own, at)| own == act && at.start == 0 && stands_alone(at.end));
    // An answer to a question with an amount or an id in it settles something. "No" to "anything else?" does not.
    let is_specific = !entities(question).is_empty() || text::values(question).next().is_some();
    let only_points = reply.len() <= POINTING_BYTES && entities(reply).is_empty() && !is_question(reply);
    let importance = match (is_specific, opens_with(Act::Yes)) {
        (true, agrees) if agrees || only_points || opens_with(Act::No) => 1.0,
        (false, true) => VAGUE_AGREEMENT,
        _ => return None,
    };
    (reply.len() <= ANSWER_BYTES).then(|| (Kind::Decision, importance, asked()))
}

/// As much of a notification as a prompt shows.
pub fn notification(body: &Body) -> String {
    quote(body.text.trim(), GOAL_BYTES)
}

/// The clauses of a sentence that hold a figure, a name or a requirement, and the figures and names alone.
fn key_facts(sentence: &str, importance: f32, found: &mut Found) {
    let clauses = if sentence.len() > CLAUSE_BYTES { clauses(sentence) } else { vec![sentence] };
    for clause in clauses.into_iter().take(ITEMS_PER_TEXT) {
        let entities = entities(clause);
        let has_figure = clause.contains(|c: char| c.is_ascii_digit());
        let substance =
            entities.len().min(MOST_ENTITIES) as f32 + f32::from(has_figure) + f32::from(has(clause, Act::Constraint));
        // Chinese marks no names, so what is asked for has to stand for them.
        let substance = substance + f32::from(!clause.is_ascii() && has(clause, Act::Want));
        // "Thanks, Mel!" has a name and says nothing. A bare name does answer a question.
        let says_something = has_figure || importance > 1.0 || is_telling(clause);
        if substance > 0.0 && says_something {
            found.push((Kind::KeyFact, importance * substance.sqrt(), quote(clause, GOAL_BYTES)));
            found.extend(entities.into_iter().map(|entity| (Kind::Entity, importance, entity.into())));
        }
    }
}

/// Values that mean something with no words around them.
fn ids(text: &str) -> impl Iterator<Item = &str> {
    text::values(text).filter(|value| value.len() >= LEAST_ID_BYTES).unique().take(ITEMS_PER_TEXT)
}

fn quote(text: &str, most_bytes: usize) -> String {
    let kept = text::clip(text, most_bytes);
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}
