//! Journals as JSON Lines. `docs/export.md` describes the format.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Record, UserKey, check};
use crate::{
    session::{Body, Revision},
    text::Digest,
};

const FORMAT: u32 = 1;
/// The largest request, with every byte escaped.
const LINE_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
pub enum Line {
    MemcarExport { format: u32 },
    User { tenant: String, user_id: String },
    Blob { digest: Digest, body: Arc<Body> },
    Record { revision: Revision, record: Record },
    EndOfUser { records: usize },
    End { users: usize },
}

impl Line {
    pub const FIRST: Self = Self::MemcarExport { format: FORMAT };

    pub fn write_to(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(&mut *out, self).expect("stored types have no form that JSON lacks");
        out.push(b'\n');
    }
}

/// One user's journal, checked.
pub struct Exported {
    pub key: UserKey,
    pub records: Vec<(Revision, Record)>,
    pub blobs: HashMap<Digest, Arc<Body>>,
}

/// Quotes no content.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BadExport {
    line: usize,
    problem: String,
}

/// Takes an export in pieces that may end anywhere.
#[derive(Default)]
pub struct Reader {
    partial: Vec<u8>,
    lines: usize,
    has_begun: bool,
    has_ended: bool,
    users: usize,
    open: Option<Exported>,
}

impl Reader {
    /// Returns the users that `piece` completes.
    pub fn read(&mut self, piece: &[u8]) -> Result<Vec<Exported>, BadExport> {
        let mut complete = Vec::new();
        for part in piece.split_inclusive(|&byte| byte == b'\n') {
            self.partial.extend_from_slice(part);
            if self.partial.len() > LINE_BYTES {
                return Err(BadExport {
                    line: self.lines + 1,
                    problem: format!("it is over {} MiB", LINE_BYTES >> 20),
                });
            }
            if part.ends_with(b"\n") {
                complete.extend(self.end_line()?);
            }
        }
        Ok(complete)
    }

    pub fn finish(mut self) -> Result<(), BadExport> {
        self.end_line()?;
        if self.has_ended { Ok(()) } else { Err(self.bad("the export is cut short: it has no `end` line")) }
    }

    fn end_line(&mut self) -> Result<Option<Exported>, BadExport> {
        self.lines += 1;
        let bytes = std::mem::take(&mut self.partial);
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        if text.is_empty() {
            return Ok(None);
        }
        // The parser's own message may quote what a user said.
        let line = serde_json::from_slice(text).map_err(|error| {
            let what = if error.is_data() { "a line of a memcar export" } else { "JSON" };
            self.bad(format!("it is not {what}, by column {}", error.column()))
        })?;
        self.take(line).map_err(|problem| self.bad(problem))
    }

    fn take(&mut self, line: Line) -> Result<Option<Exported>, String> {
        match (line, &mut self.open) {
            (Line::MemcarExport { format: FORMAT }, None) if !self.has_begun => self.has_begun = true,
            (Line::MemcarExport { format }, _) if format != FORMAT => {
                return Err(format!("it has format {format}, and this memcar reads format {FORMAT}"));
            }
            _ if !self.has_begun || self.has_ended => {
                return Err("it is outside the `memcar_export` and `end` lines".into());
            }
            (Line::User { tenant, user_id: user }, open @ None) => {
                *open =
                    Some(Exported { key: UserKey { tenant, user }, records: Vec::new(), blobs: HashMap::default() });
            }
            (Line::Blob { digest, body }, Some(open)) => _ = open.blobs.insert(digest, body),
            (Line::Record { revision, record }, Some(open)) => open.records.push((revision, record)),
            (Line::EndOfUser { records }, Some(open)) if records == open.records.len() => {
                let missing = || super::Error::Unreadable("a blob is missing".into());
                check(&open.records, |digest| open.blobs.get(&digest).cloned().ok_or_else(missing))
                    .map_err(|flaw| flaw.to_string())?;
                self.users += 1;
                return Ok(self.open.take());
            }
            (Line::End { users }, None) if users == self.users => self.has_ended = true,
            _ => return Err("it is out of place, or lines before it are missing".into()),
        }
        Ok(None)
    }

    fn bad(&self, problem: impl Into<String>) -> BadExport {
        BadExport { line: self.lines, problem: problem.into() }
    }
}
