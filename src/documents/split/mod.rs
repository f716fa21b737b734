//! Cuts a document into passages that can be read alone: by heading, then paragraph, then sentence.

mod markdown;
mod outline;
mod pack;
mod plain;
#[cfg(test)]
mod tests;

use crate::text::html::readable;

/// How a document is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Text,
    Html,
}

/// A document in passages.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// The title that the content gives itself.
    pub title: Option<String>,
    pub sections: Vec<Section>,
}

/// The text between one heading and the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// Outermost first, without the title.
    pub headings: Vec<String>,
    /// Never empty.
    pub passages: Vec<String>,
}

/// What every format is read into. Hard-wrapped lines have been joined.
enum Block {
    Heading { level: usize, text: String },
    Paragraph(String),
    List(Vec<String>),
    Code(String),
    Table { header: String, rows: Vec<String> },
}

pub fn split(content: &str, format: Format) -> Split {
    let content = content.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (title, blocks) = match format {
        Format::Markdown => markdown::read(&content),
        Format::Text => (None, plain::read(&content)),
        Format::Html => {
            let page = readable(&content);
            (page.title, markdown::read(&page.markdown).1)
        }
    };
    outline::arrange(title, blocks)
}
