//! What a reader would take from a web page: its main content, as Markdown without link targets.

mod furniture;
mod tame;
#[cfg(test)]
mod tests;
mod writer;

use scraper::{ElementRef, Html};

use writer::Writer;

/// The content of a page.
#[derive(Clone, Debug, PartialEq)]
pub struct Readable {
    /// The page's `<title>`.
    pub title: Option<String>,
    /// Headings, paragraphs, lists, code and tables. A paragraph is one line, and has no inline markup.
    pub markdown: String,
}

/// The main content of `html`, without scripts, styles, navigation or tables of contents.
pub fn readable(html: &str) -> Readable {
    let page = Html::parse_document(&tame::tame(html));
    let root = page.root_element();
    let head = root.child_elements().filter(|element| name(*element) == "head");
    let title = head.flat_map(|head| head.child_elements()).find(|element| name(*element) == "title");
    let title = title.map(|title| reflow(&title.text().collect::<String>())).filter(|title| !title.is_empty());
    Readable { title, markdown: write(furniture::main_content(root)) }
}

/// `text` on one line. White space becomes one space, except that a line break within Chinese or Japanese vanishes.
pub fn reflow(text: &str) -> String {
    let mut flowed = String::with_capacity(text.len());
    for line in text.lines() {
        for (at, word) in line.split_whitespace().enumerate() {
            if !flowed.is_empty() && (at > 0 || is_space_at_wrap(&flowed, word)) {
                flowed.push(' ');
            }
            flowed.push_str(word);
        }
    }
    flowed
}

/// Whether the line break between `before` and `after` stands for a space.
pub fn is_space_at_wrap(before: &str, after: &str) -> bool {
    let is_unspaced = |c| {
        matches!(c, '“' | '”' | '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
            || matches!(c, '\u{20000}'..='\u{3ffff}')
    };
    !(before.ends_with(is_unspaced) && after.starts_with(is_unspaced))
}

fn write(content: ElementRef) -> String {
    enum Step<'a> {
        Open(ElementRef<'a>),
        Text(&'a str),
        Close(ElementRef<'a>),
    }
    let mut writer = Writer::default();
    let mut steps = vec![Step::Open(content)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Open(element) if element != content && furniture::is_furniture(element, content) => {}
            // Nested lists were judged with the outermost, which keeps the walk linear.
            Step::Open(element) if !writer.is_in_list() && furniture::is_list_of_links(element) => {}
            Step::Open(element) => {
                writer.open(element);
                steps.push(Step::Close(element));
                steps.extend(element.children().rev().filter_map(|child| match child.value().as_text() {
                    Some(text) => Some(Step::Text(text)),
                    None => ElementRef::wrap(child).map(Step::Open),
                }));
            }
            Step::Text(text) => writer.text(text),
            Step::Close(element) => writer.close(element),
        }
    }
    writer.finish()
}

fn name<'a>(element: ElementRef<'a>) -> &'a str {
    element.value().name()
}

fn has_text(element: ElementRef) -> bool {
    element.text().any(|text| !text.trim().is_empty())
}

/// Whether `names`, parted by spaces, has `name`.
fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(name))
}
