//! Writes Markdown as the elements of a page open and close.

use std::mem::take;

use scraper::ElementRef;

use super::{has_text, is_among, name, reflow};

const BLOCKS: &str = "address article aside blockquote br caption dd details div dl dt fieldset figcaption figure \
                      form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul";
/// Deeper lists are indented no further, so that the output stays linear in the input.
const MAX_INDENT: usize = 24;
/// Ends in a no-break space, which sets it apart from a colon of the page's own until the text is reflowed.
const AFTER_TERM: &str = ":\u{a0}";

#[derive(Default)]
pub struct Writer<'a> {
    markdown: String,
    /// The text of the block or cell in hand.
    text: String,
    /// The open heading, code block or table of data. No element within it begins a block.
    leaf: Option<ElementRef<'a>>,
    rows: Vec<Vec<String>>,
    lists: Vec<List>,
    /// The bullet or number of an item that has had no text yet.
    marker: Option<String>,
    follows_item: bool,
}

struct List {
    next_number: Option<u32>,
    /// Where the markers stand, and where the text of the current item does.
    marker_indent: usize,
    text_indent: usize,
}

impl<'a> Writer<'a> {
    pub fn is_in_list(&self) -> bool {
        !self.lists.is_empty()
    }

    pub fn text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn open(&mut self, element: ElementRef<'a>) {
        let tag = name(element);
        if !is_among(tag, BLOCKS) {
            return;
        }
        match (self.leaf.map(name), tag) {
            (Some("table"), "tr") => self.rows.push(Vec::new()),
            (Some(_), "br") => self.text.push('\n'),
            (Some("pre"), _) => {}
            (Some(_), _) => self.text.push(' '),
            (None, _) => self.begin_block(element),
        }
    }

    pub fn close(&mut self, element: ElementRef<'a>) {
        let tag = name(element);
        match (self.leaf.map(name), tag) {
            _ if self.leaf == Some(element) => self.end_leaf(element),
            (Some("table"), "caption") => self.end_paragraph(),
            (Some("table"), "td" | "th") => {
                let cell = reflow(&take(&mut self.text)).replace('|', "\\|");
                if let Some(row) = self.rows.last_mut() {
                    row.push(cell);
                }
            }
            (Some("pre"), "div" | "p") if !self.text.ends_with('\n') => self.text.push('\n'),
            // A definition follows its term in one paragraph.
            (None, "dt") if is_followed_by_definition(element) => self.end_term(),
            (None, _) if is_among(tag, BLOCKS) => {
                self.end_paragraph();
                if matches!(tag, "ul" | "ol") {
                    self.lists.pop();
                    self.marker = None;
                }
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> String {
        self.end_paragraph();
        self.markdown
    }

    fn begin_block(&mut self, element: ElementRef<'a>) {
        let continues_term = self.text.trim_end_matches([' ', '\n', '\t']).ends_with(AFTER_TERM);
        if !(continues_term && matches!(name(element), "dd" | "p")) {
            self.end_paragraph();
        }
        match name(element) {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "pre" => self.leaf = Some(element),
            "table" if holds_data(element) => self.leaf = Some(element),
            tag @ ("ul" | "ol") => {
                let indent = self.indent();
                let start = element.attr("start").and_then(|start| start.parse::<u16>().ok()).map_or(1, u32::from);
                let next_number = (tag == "ol").then_some(start);
                self.lists.push(List { next_number, marker_indent: indent, text_indent: indent });
            }
            "li" => {
                let Some(list) = self.lists.last_mut() else { return };
                let marker = list.next_number.map_or("- ".to_owned(), |number| format!("{number}. "));
                list.next_number = list.next_number.map(|number| number.saturating_add(1));
                list.text_indent = list.marker_indent + marker.len();
                self.marker = Some(" ".repeat(list.marker_indent) + &marker);
            }
            _ => {}
        }
    }

    fn end_term(&mut self) {
        self.text.truncate(self.text.trim_end().trim_end_matches([':', '：']).len());
        if !self.text.is_empty() {
            self.text.push_str(AFTER_TERM);
        }
    }

    fn end_paragraph(&mut self) {
        let text = reflow(&take(&mut self.text));
        let reads_as_markup = text.starts_with(['#', '<'])
            || ["```", "~~~", "---", "==="].iter().any(|mark| text.starts_with(mark))
            || (text.starts_with('[') && text.contains("]:"));
        self.write(&if reads_as_markup { format!("\\{text}") } else { text });
    }

    fn end_leaf(&mut self, element: ElementRef) {
        self.leaf = None;
        let text = take(&mut self.text);
        match name(element) {
            "table" => {
                let rows = take(&mut self.rows);
                self.write(&table(rows, has_header(element)));
            }
            _ if text.trim().is_empty() => {}
            "pre" => self.write(&fenced(text.trim_start_matches('\n').trim_end())),
            heading => {
                let level = heading.trim_start_matches('h').parse().unwrap_or(1);
                self.write(&format!("{} {}", "#".repeat(level), reflow(&text)));
            }
        }
    }

    fn indent(&self) -> usize {
        self.lists.last().map_or(0, |list| list.text_indent.min(MAX_INDENT))
    }

    fn write(&mut self, block: &str) {
        if block.is_empty() {
            return;
        }
        let mut marker = self.marker.take();
        if !self.markdown.is_empty() {
            self.markdown.push_str(if marker.is_some() && self.follows_item { "\n" } else { "\n\n" });
        }
        self.follows_item = self.is_in_list();
        let indent = " ".repeat(self.indent());
        for line in block.split_inclusive('\n') {
            self.markdown.extend([marker.take().as_deref().unwrap_or(&indent), line]);
        }
    }
}

fn is_followed_by_definition(term: ElementRef) -> bool {
    term.next_siblings().find_map(ElementRef::wrap).is_some_and(|next| name(next) == "dd")
}

fn rows(table: ElementRef) -> impl Iterator<Item = ElementRef> {
    table.descendent_elements().filter(|inner| name(*inner) == "tr")
}

/// Whether a table is a grid of values, and not a way to lay out the page.
fn holds_data(table: ElementRef) -> bool {
    !table.descendent_elements().skip(1).any(|inner| is_among(name(inner), "table pre h1 h2 h3"))
        && rows(table).any(|row| row.child_elements().filter(|cell| has_text(*cell)).count() > 1)
}

fn has_header(table: ElementRef) -> bool {
    rows(table).next().and_then(|row| row.child_elements().last()).is_some_and(|cell| name(cell) == "th")
}

fn table(mut rows: Vec<Vec<String>>, has_header: bool) -> String {
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let Some(columns) = rows.first().map(Vec::len) else { return String::new() };
    if !has_header {
        rows.insert(0, vec![String::new(); columns]);
    }
    rows.insert(1, vec!["-".to_owned(); columns]);
    rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
}

fn fenced(code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{code}\n{fence}")
}
