//! Unified diffs, with the commits around them. Unasked, every file's name matters first, then the changed lines.

use super::{Sample, Shape, code::is_declaration, indentation};
use crate::condense::{
    ask::Ask,
    outline::{Nesting, Outline},
};

pub const SHAPE: Shape = Shape { fits, read };

fn fits(sample: &Sample) -> bool {
    let has_headers = sample.0.iter().any(|line| line.starts_with("@@ -") || line.starts_with("diff -"));
    has_headers && sample.share(|line| line.starts_with(['+', '-', ' ', '@'])) > 0.6
}

struct File {
    /// The line that names it.
    unit: usize,
    added: usize,
    removed: usize,
}

fn read(outline: &mut Outline, _: &Ask) {
    let (mut files, mut hunk) = (Vec::<File>::new(), None);
    // The lines that the hunk's header has announced, on both sides together, and that are still to come.
    let mut unread = 0_usize;
    let mut declarations = Nesting::default();
    let count = outline.units.len();
    let line_at = |outline: &Outline, at: usize, start: &str| at < count && outline.line(at).starts_with(start);
    for at in 0..count {
        let line = outline.line(at);
        // An empty line of context has no unit.
        unread = unread.saturating_sub(2 * outline.blank_lines_before(at));
        let is_in_hunk = hunk.is_some() && unread > 0 && line.starts_with(['+', '-', ' ', '\\']);
        let is_old_name = !is_in_hunk && line.starts_with("--- ") && line_at(outline, at + 1, "+++ ");
        let is_new_name = !is_in_hunk && line.starts_with("+++ ") && line_at(outline, at.wrapping_sub(1), "--- ");
        // A rename, a change of mode or a binary file has no other header.
        let is_only_header = line.starts_with("diff -") && {
            let mut own = (at + 1..at + 8).take_while(|&next| !line_at(outline, next, "diff -"));
            !own.any(|next| line_at(outline, next, "+++ "))
        };
        let names_file = (is_new_name && !line.contains("/dev/null"))
            || (is_old_name && line_at(outline, at + 1, "+++ /dev/null"))
            || is_only_header;
        let file = files.last().map(|file| file.unit);
        let (parent, worth) = if names_file {
            files.push(File { unit: at, added: 0, removed: 0 });
            hunk = None;
            (None, 1.0)
        } else if is_old_name || is_new_name || line.starts_with("diff -") || line.starts_with("index ") {
            (None, 0.0)
        } else if line.starts_with("@@") {
            (hunk, declarations) = (Some(at), Nesting::default());
            let length =
                |side: &str| side.split_once(',').map_or(1, |(_, length)| length.parse::<u32>().unwrap_or(0) as usize);
            unread = line.split(' ').skip(1).take(2).map(length).sum();
            (file, 0.1)
        } else if is_in_hunk {
            unread = unread
                .saturating_sub(usize::from(line.starts_with(['+', '-'])) + 2 * usize::from(line.starts_with(' ')));
            let code = &line[1..];
            if !code.trim().is_empty() && !code.trim_start().starts_with(')') {
                declarations.close(indentation(code));
            }
            let (parent, declares) = (declarations.innermost().or(hunk), is_declaration(code));
            if declares {
                declarations.push(indentation(code), at);
            }
            let changed = files.last_mut().filter(|_| line.starts_with(['+', '-']));
            let worth = changed.map_or(0.01, |File { added, removed, .. }| {
                *added += usize::from(line.starts_with('+'));
                *removed += usize::from(line.starts_with('-'));
                // Each file's first changes come before any file's later ones.
                (if declares { 0.5 } else { 0.3 }) / (1.0 + (*added + *removed) as f32 / 40.0)
            });
            (parent, if code.trim().is_empty() { 0.02 } else { worth })
        } else {
            hunk = None;
            (None, if line.starts_with(['+', '-', '\\']) { 0.2 } else { 0.7 })
        };
        (outline.units[at].parent, outline.units[at].worth) = (parent, worth);
    }
    for &File { unit, added, removed } in &files {
        outline.units[unit].remark = Some(format!("+{added} -{removed}").into());
    }
    let (added, removed) =
        files.iter().fold((0, 0), |(added, removed), file| (added + file.added, removed + file.removed));
    outline.description = format!("{} files changed, +{added} -{removed}", files.len());
    outline.spill = 0.6;
}
