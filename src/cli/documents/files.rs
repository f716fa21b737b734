//! Finds the files that `memcar documents add` means, and reads them as documents.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use walkdir::{DirEntry, WalkDir};

use crate::api::MAX_REQUEST_BYTES;
use crate::api::time::to_wire;
use crate::cli::stdio;
use crate::pb::{Document, DocumentFormat};

const FORMATS: [(DocumentFormat, &[&str]); 3] = [
    (DocumentFormat::Markdown, &["md", "markdown", "mdx"]),
    (DocumentFormat::Text, &["txt", "text", "rst"]),
    (DocumentFormat::Html, &["html", "htm", "xhtml"]),
];
/// Room for the scope and the collection, when a file has a request to itself.
const ENVELOPE_BYTES: usize = 4_096;

/// Changes when a file does.
pub type Stamp = (usize, Option<Timestamp>);

pub struct File {
    path: PathBuf,
    pub id: String,
    bytes: usize,
    modified: Option<Timestamp>,
}

/// The files at or under `paths`, each once, and what went wrong on the way.
pub fn find(paths: &[PathBuf]) -> anyhow::Result<(Vec<File>, Vec<anyhow::Error>)> {
    let (files, failures) = walk(paths, &std::env::current_dir().context("cannot find the current folder")?)?;
    let extensions = FORMATS.iter().flat_map(|(_, extensions)| *extensions).join(", .");
    ensure!(!files.is_empty() || !failures.is_empty(), "found no file that ends in .{extensions}");
    Ok((files, failures))
}

/// The same for one folder, which may be empty, with each file's path from there as its id.
pub fn within(folder: &Path) -> anyhow::Result<(Vec<File>, Vec<anyhow::Error>)> {
    let folder = std::path::absolute(folder)?;
    walk(std::slice::from_ref(&folder), &folder)
}

fn walk(paths: &[PathBuf], here: &Path) -> anyhow::Result<(Vec<File>, Vec<anyhow::Error>)> {
    for path in paths {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    }
    let is_hidden = |entry: &DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    // A file that was named is wanted whatever its extension.
    let is_wanted =
        |entry: &DirEntry| entry.file_type().is_file() && (entry.depth() == 0 || format_of(entry.path()).is_some());
    let (files, failures): (Vec<_>, Vec<_>) = paths
        .iter()
        .map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name())
        .flat_map(|walk| walk.into_iter().filter_entry(|entry| !is_hidden(entry)))
        .filter_ok(is_wanted)
        .map(|entry| File::at(entry?, here))
        .partition_result();
    Ok((files.into_iter().unique_by(|file| file.id.clone()).collect(), failures))
}

impl File {
    fn at(entry: DirEntry, here: &Path) -> anyhow::Result<Self> {
        let metadata = entry.metadata()?;
        let file = Self {
            id: id_of(entry.path(), here),
            path: entry.into_path(),
            bytes: usize::try_from(metadata.len())?,
            modified: metadata.modified().ok().and_then(|time| time.try_into().ok()),
        };
        let fits = file.request_bytes() + ENVELOPE_BYTES <= MAX_REQUEST_BYTES;
        ensure!(fits, "{} does not fit in a request of {} MiB; split it", file.path.display(), MAX_REQUEST_BYTES >> 20);
        Ok(file)
    }

    pub fn stamp(&self) -> Stamp {
        (self.bytes, self.modified)
    }

    pub fn request_bytes(&self) -> usize {
        self.bytes + self.id.len()
    }

    pub fn read(&self) -> anyhow::Result<Document> {
        Ok(Document {
            id: self.id.clone(),
            content: stdio::read_text(&self.path)?,
            format: format_of(&self.path).unwrap_or(DocumentFormat::Text).into(),
            time: self.modified.map(to_wire),
            ..Document::default()
        })
    }
}

fn format_of(path: &Path) -> Option<DocumentFormat> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    FORMATS.iter().find(|(_, extensions)| extensions.contains(&extension.as_str())).map(|(format, _)| *format)
}

/// The path from `here`, however it was spelled, or from the root if it lies elsewhere. Links are not resolved,
/// because a mounted volume points them somewhere new at each update.
fn id_of(path: &Path, here: &Path) -> String {
    let mut absolute = PathBuf::new();
    for component in here.join(path).components() {
        if component == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(component);
        }
    }
    absolute.strip_prefix(here).unwrap_or(&absolute).to_string_lossy().into_owned()
}
