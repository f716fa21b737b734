//! Finds what is new in a history that a caller sends whole, usually with no ids.
//!
//! Only firm evidence moves a session's head back. Where a history could be either trimmed or edited, it counts as
//! trimmed, which abandons nothing.

use std::{cell::Cell, sync::Arc};

use itertools::Itertools;
use serde_json::Value;

use super::{Error, User};
use crate::{
    formats::{self, Input},
    prompt::{NO_RESULT, WRITTEN_BY_MEMCAR, is_section, is_tool_data, stands_for},
    session::{Bodies, Body, Draft, Header, Message, PartKind, Revision, Role, SessionId, ToolCall, newer_than},
    text::Digest,
};

/// How many messages of the caller's own, such as its summary, may stand before the ones that are known.
const FOREIGN_OPENING: usize = 2;
/// For each message, how many comparisons are made at most. A history of repeats could otherwise take their square.
const EFFORT: usize = 16;

/// The start of a session's last history, by which the next is known without being read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resent {
    items: usize,
    hash: u64,
    /// The message that it ended with.
    head: Revision,
}

impl Resent {
    pub fn of(input: &Input, head: Option<Revision>) -> Option<Self> {
        Some(Self { items: input.len(), hash: input.hash(input.len())?, head: head? })
    }
}

pub(super) struct News {
    /// The message that they follow.
    pub after: Option<Revision>,
    pub messages: Vec<Draft>,
}

/// Where a stretch of matching messages ends, in both lists, and how many it has.
#[derive(Clone, Copy, Default)]
struct Run {
    stored: usize,
    sent: usize,
    matches: usize,
}

struct Comparison<'a> {
    user: &'a User,
    session: &'a SessionId,
    stored: Vec<&'a Arc<Message>>,
    sent: &'a [Draft],
    /// Where a prompt that has come back held stored messages as quoted data.
    retold_at: Option<usize>,
    effort: Cell<usize>,
}

impl User {
    /// The history is `input`, or else `drafts`.
    pub(super) fn news(&self, session: &SessionId, input: Option<&Input>, drafts: Vec<Draft>) -> Result<News, Error> {
        let path = self.transcript.path(session);
        let still_holds = |it: &&Resent| {
            input.and_then(|input| input.hash(it.items)) == Some(it.hash) && path.binary_search(&it.head).is_ok()
        };
        let known = self.resent.get(session).filter(still_holds);
        let mut sent = input.map_or(Ok(drafts), |input| input.read(known.map_or(0, |it| it.items)))?;
        let (mut kept, mut retold_at) = (0, None);
        sent.retain(|it| {
            retold_at = if is_tool_data(&it.body.text) { Some(kept) } else { retold_at };
            let is_kept = !is_memcars_own(it);
            kept += usize::from(is_kept);
            is_kept
        });
        let anchor = known.map(|it| it.head);
        let stored =
            self.transcript.resolve(newer_than(path, anchor)).filter(|it| !it.header.is_notification).collect_vec();
        let effort = Cell::new(EFFORT * (stored.len() + sent.len()));
        let comparison = Comparison { user: self, session, stored, sent: &sent, retold_at, effort };

        let run = if anchor.is_some() { comparison.follow(0, 0) } else { comparison.best_run() };
        let after = match run.stored.checked_sub(1) {
            _ if run.stored == comparison.stored.len() => path.last().copied(),
            last => last.map(|last| comparison.stored[last].revision).or(anchor),
        };
        let is_new = (0..sent.len()).map(|at| at >= run.sent && !comparison.is_erased(at)).collect_vec();
        let mut messages =
            sent.into_iter().zip(is_new).filter_map(|(draft, is_new)| is_new.then_some(draft)).collect_vec();
        // An edited message may have kept its id.
        for Draft { header, .. } in &mut messages {
            if self.transcript.find(session, &header.id).is_some() {
                header.id.clear();
            }
        }
        Ok(News { after, messages })
    }
}

impl Comparison<'_> {
    fn best_run(&self) -> Run {
        let (head, first) = (self.stored.len(), self.stored.iter().take_while(|it| it.is(Role::System)).count());
        let start = (0..self.sent.len()).find(|&at| !self.is_erased(at) || self.is_same(first, at)).unwrap_or(0);
        let has_one_turn = self.stored.iter().filter(|it| it.is(Role::User)).count() == 1;
        let mut best = Run { stored: head, ..Run::default() };
        for at in (0..head).filter(|&at| self.is_same(at, start)) {
            let run = self.follow(at, start);
            // One message alone may just have been said again.
            let is_firm =
                run.stored == head || run.matches > 1 || (at == first && (self.sent.len() > 1 || has_one_turn));
            if is_firm && (run.matches, run.stored == head) > (best.matches, best.stored == head && best.matches > 0) {
                best = run;
            }
            if best.matches >= head - at {
                break;
            }
        }
        let after_opening = |skipped: usize| {
            let run = self.run_to_head(0, start + skipped).filter(|run| run.matches > 1)?;
            let replaces_as_many = head - run.matches == first + skipped;
            Some(if replaces_as_many { Run { stored: first, sent: start, matches: 0 } } else { run })
        };
        if best.matches > 0 { best } else { (1..=FOREIGN_OPENING).find_map(after_opening).unwrap_or(best) }
    }

    /// Goes on from these positions for as long as messages match, and over a stretch that the caller has trimmed.
    fn follow(&self, stored: usize, sent: usize) -> Run {
        let mut run = Run { stored, sent, matches: 0 };
        while run.sent < self.sent.len() {
            if self.is_same(run.stored, run.sent) {
                run = Run { stored: run.stored + 1, sent: run.sent + 1, matches: run.matches + 1 };
            } else if self.is_erased(run.sent) {
                run.sent += 1;
            } else if self.was_dropped(run.stored) && self.sent[run.sent].header.role == Role::User {
                run.stored += 1;
            } else {
                let rest = self.run_to_head(run.stored + 1, run.sent);
                run = rest.map_or(run, |rest| Run { matches: run.matches + rest.matches, ..rest });
                break;
            }
        }
        if self.retold_at == Some(run.sent) { Run { stored: self.stored.len(), ..run } } else { run }
    }

    /// The longest end of the stored messages, from `earliest` on, that is also sent from `sent` on.
    fn run_to_head(&self, earliest: usize, sent: usize) -> Option<Run> {
        let head = self.stored.len();
        let longest = head.saturating_sub(earliest).min(self.sent.len().saturating_sub(sent));
        let matches = (1..=longest)
            .rev()
            .find(|&length| (0..length).rev().all(|at| self.is_same(head - length + at, sent + at)))?;
        Some(Run { stored: head, sent: sent + matches, matches })
    }

    /// Frameworks keep no reply that broke off, though the user has seen it.
    fn was_dropped(&self, stored: usize) -> bool {
        self.stored.get(stored).is_some_and(|message| message.header.is_interrupted)
    }

    /// A user's last message is what they say now, even if they once said the same.
    fn is_erased(&self, at: usize) -> bool {
        let Draft { header, body } = &self.sent[at];
        (at + 1 < self.sent.len() || header.role != Role::User)
            && !self.user.erased.is_empty()
            && self.user.erased.contains(&likeness(self.session, header, body))
    }

    fn is_same(&self, stored: usize, sent: usize) -> bool {
        let Some((message, Draft { header, body })) = self.stored.get(stored).zip(self.sent.get(sent)) else {
            return false;
        };
        if self.effort.replace(self.effort.get().saturating_sub(1)) == 0 || message.header.role != header.role {
            return false;
        }
        let has_other_id =
            !header.id.is_empty() && header.id != message.header.id && !message.header.id.starts_with("msg_");
        if let Some(shown) = stands_for(&header.id) {
            shown == message.revision
        } else if header.role == Role::Tool {
            // Frameworks shorten or clear old results, and those are still the same ones.
            let (ours, theirs) = (&message.header.tool_call_id, &header.tool_call_id);
            ours == theirs
                || ours.is_empty()
                || theirs.is_empty()
                || theirs.starts_with("call_memcar_")
                || formats::is_respelling(theirs, ours)
        } else {
            !has_other_id && self.user.blobs.read(&message.body).is_ok_and(|ours| says_the_same(message, &ours, body))
        }
    }
}

fn is_memcars_own(Draft { header, body }: &Draft) -> bool {
    is_section(&body.text)
        || (header.role == Role::Tool && body.text == NO_RESULT)
        || (header.id.starts_with(WRITTEN_BY_MEMCAR) && stands_for(&header.id).is_none())
}

/// Frameworks join texts and spell arguments in their own ways, and drop what they have no field for.
fn says_the_same(message: &Message, ours: &Body, theirs: &Body) -> bool {
    let letters = |text: &'_ str| text.chars().filter(|c| !c.is_whitespace()).collect_vec();
    let same_text = || {
        let [a, b] = [ours, theirs].map(|body| body.text.chars().filter(|c| !c.is_whitespace()));
        ours.text == theirs.text || a.eq(b)
    };
    let is_shortened =
        || theirs.text.contains("handle ") && theirs.text.contains(&message.body.digest.handle().to_string());
    let same_call = |(a, b): (&ToolCall, &ToolCall)| {
        let parsed = |call: &ToolCall| serde_json::from_str::<Value>(&call.arguments).ok();
        (a.name == b.name || formats::is_respelling(&b.name, &a.name))
            && ((a.id == b.id && !a.id.is_empty())
                || formats::is_respelling(&b.id, &a.id)
                || a.arguments == b.arguments
                || parsed(a).is_some_and(|a| Some(a) == parsed(b)))
    };
    let same_calls = ours.calls.len() == theirs.calls.len() && ours.calls.iter().zip(&theirs.calls).all(same_call);
    let [a, b] = [ours, theirs].map(|body| body.parts.iter().filter(|part| part.kind == PartKind::Image));
    let same_images = || a.zip(b).all(|(a, b)| !formats::is_other_media(a, b));
    if message.header.is_interrupted {
        letters(&theirs.text).starts_with(&letters(&ours.text)) && theirs.text.len() < ours.text.len() + 32
    } else {
        same_calls && (same_text() || is_shortened()) && same_images()
    }
}

/// What a tombstone knows a message by when it comes again with no id.
pub(super) fn likeness(session: &str, header: &Header, body: &Body) -> Digest {
    let said = if header.role == Role::Tool && !header.tool_call_id.is_empty() {
        &header.tool_call_id
    } else {
        body.text.trim()
    };
    let calls = body.calls.iter().flat_map(|call| match call.id.as_str() {
        "" => [call.name.as_str(), &call.arguments],
        id => [id, ""],
    });
    Digest::of([session, header.role.label(), said].into_iter().chain(calls))
}
