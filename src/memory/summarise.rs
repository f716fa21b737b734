//! Has a model write the summaries that prompts have found due, one piece at a time and with no lock held meanwhile.

use std::sync::Arc;

use itertools::Itertools;

use super::{Error, Memory, User, cache::Lease};
use crate::{
    models::Llm,
    prompt::{Control, Due, is_section},
    session::{Bodies, Header, Message, Revision, Role, Thread, newer_than},
    summary::{Author, Written},
    text::{self, Encoding, Tokens},
};

/// Of a long import only the end is worth a model's time: older summaries would be merged away at once.
const MOST_MESSAGES: usize = 400;
/// Tool output is mostly data, which recall and the ledger serve better.
const TOOL_BYTES: usize = 400;
/// One summary's part of the share, so that a few fit before the oldest are merged.
const PIECE_PERCENT: u32 = 30;
/// A source too short for a summary of this size waits for more turns.
const SHORTEST_SUMMARY: Tokens = Tokens(16);

struct Assignment {
    thread: Thread,
    /// The user's newest record when it was made.
    as_of: Revision,
    first: Revision,
    last: Revision,
    source: String,
    most: Tokens,
}

impl Memory {
    /// What an unavailable model leaves undone falls due again with a later prompt.
    pub(super) async fn write_summaries(&self, lease: &Lease) -> Result<(), Error> {
        let Some(llm) = &self.llm else { return Ok(()) };
        while let Some(assignment) = self.current(lease, |user| user.next_assignment(llm)).await?? {
            match llm.summarise(&assignment.source, assignment.most).await {
                Ok(text) => self.keep(lease, |user| user.keep_summary(&assignment, text.clone())).await?,
                Err(_) => self.locked(lease, |user| user.due.clear()).await?,
            }
        }
        Ok(())
    }
}

impl User {
    fn next_assignment(&mut self, llm: &Llm) -> Result<Option<Assignment>, Error> {
        while let Some((thread, due)) = self.due.iter().next().map(|(thread, due)| (thread.clone(), *due)) {
            if let Some(assignment) = self.assignment(&thread, due, llm.piece_tokens())? {
                return Ok(Some(assignment));
            }
            self.due.remove(&thread);
        }
        Ok(None)
    }

    /// The oldest turns that no summary covers, or else the oldest summaries, if they have outgrown their share.
    fn assignment(&self, thread: &Thread, due: Due, piece: Tokens) -> Result<Option<Assignment>, Error> {
        let summaries = self.controls(&thread.session).summaries(&self.transcript, thread);
        let uncovered = newer_than(self.transcript.turns(thread), summaries.last().map(|it| it.last));
        let uncovered = &uncovered[..uncovered.partition_point(|&revision| revision <= due.last)];
        let lines = self.transcript.resolve(&uncovered[uncovered.len().saturating_sub(MOST_MESSAGES)..]);
        let lines =
            lines.map(|message| Ok::<_, Error>((message.revision, message.revision, self.line(message, piece)?)));
        let assign = |parts: Vec<Part>| {
            let (first, last) = (parts.first()?.0, parts.last()?.1);
            let source: String = parts.into_iter().map(|(.., text)| text).collect();
            let most = due.share.percent(PIECE_PERCENT).min(Encoding::default().count(&source).percent(50));
            let assignment = Assignment { thread: thread.clone(), as_of: self.revision, first, last, source, most };
            (most >= SHORTEST_SUMMARY).then_some(assignment)
        };
        if let Some(assignment) = assign(lines.process_results(|lines| within(piece, lines))?) {
            return Ok(Some(assignment));
        }
        // What a model has failed to merge stays as it is.
        let given_up = summaries.iter().filter(|it| it.text.is_empty()).map(|it| it.last).max();
        let mergeable =
            summaries.iter().filter(|it| it.author == Author::Model && Some(it.first) > given_up).collect_vec();
        let size: Tokens = mergeable.iter().map(|it| Encoding::default().count(&it.text)).sum();
        let older =
            within(piece, mergeable.iter().dropping_back(1).map(|it| (it.first, it.last, format!("{}\n", it.text))));
        Ok((size > due.share.percent(100 - PIECE_PERCENT) && older.len() > 1).then(|| assign(older)).flatten())
    }

    /// A message as the model reads it, in at most half a piece, so that it fits after any short ones.
    fn line(&self, message: &Message, piece: Tokens) -> Result<String, Error> {
        let body = self.blobs.recall(message)?;
        if message.is(Role::System) || is_section(&body.text) {
            return Ok(String::new());
        }
        let said = if message.is(Role::Tool) { text::clip(&body.text, TOOL_BYTES) } else { body.text.trim() };
        let calls =
            body.calls.iter().map(|call| format!(" [{} {}]", call.name, text::clip(&call.arguments, TOOL_BYTES)));
        let Header { role, name, .. } = &message.header;
        let name = if name.is_empty() { String::new() } else { format!(" ({name})") };
        let mut line = format!("{}{name}: {said}{}", role.label(), calls.format(""));
        while !Encoding::default().fits(&line, piece.percent(50)) {
            line.truncate(line.floor_char_boundary(line.len() * 3 / 4));
        }
        Ok(line + "\n")
    }

    /// A summary of turns that were deleted, abandoned or summarised otherwise meanwhile is dropped.
    fn keep_summary(&mut self, assignment: &Assignment, text: Option<String>) -> Result<(), Error> {
        let &Assignment { ref thread, as_of, first, last, .. } = assignment;
        let written =
            Written { author: Author::Model, topic: thread.topic.clone(), first, last, text: text.unwrap_or_default() };
        let controls = self.controls(&thread.session);
        let is_wanted = self.erased_at.max(controls.rebuilt_at(&thread.topic)) <= as_of
            && self.transcript.turns(thread).binary_search(&last).is_ok()
            && !controls.summaries(&self.transcript, thread).iter().any(|other| other.covers(&written));
        if is_wanted { self.control(&thread.session, Control::Summary(Arc::new(written)), None) } else { Ok(()) }
    }
}

/// A text, after the first and the last message that it covers.
type Part = (Revision, Revision, String);

fn within(mut room: Tokens, parts: impl Iterator<Item = Part>) -> Vec<Part> {
    parts.take_while(|(.., text)| room.spend(Encoding::default().count(text))).collect()
}
