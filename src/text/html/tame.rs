//! Rewrites HTML so that parsing it takes linear time and memory.
//!
//! The standard algorithm searches the open elements at most tags, compares each attribute of a tag with all the
//! others, and reopens every unclosed formatting element in each new paragraph.

use std::sync::LazyLock;

use regex::Regex;

use super::is_among;

const MAX_DEPTH: usize = 128;
/// A longer tag loses its attributes.
const MAX_TAG_BYTES: usize = 2_048;
const FORMATTING: &str = "b big code em font i nobr s small strike strong tt u";
/// These have no content, or cannot nest without another element between them.
const SHALLOW: &str = "area base body br col embed head hr html img input link meta option source td th tr track wbr";

/// A comment, script, style or tag. Each may run to the end of the input, so that no search fails after a long scan.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let unread = r"<!--.*?(?:-->|\z)|<script[\s>].*?(?:</script\s*>|\z)|<style[\s>].*?(?:</style\s*>|\z)";
    let tag = r#"</?[a-z](?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*>?"#;
    Regex::new(&format!("(?is){unread}|{tag}")).expect("the pattern is valid")
});

pub fn tame(html: &str) -> String {
    let mut tamed = Tamed { html: String::with_capacity(html.len()), open: Vec::new() };
    let mut copied = 0;
    for markup in MARKUP.find_iter(html) {
        tamed.text(&html[copied..markup.start()]);
        tamed.markup(markup.as_str());
        copied = markup.end();
    }
    tamed.text(&html[copied..]);
    tamed.html
}

struct Tamed<'a> {
    html: String,
    open: Vec<&'a str>,
}

impl<'a> Tamed<'a> {
    fn text(&mut self, text: &str) {
        // Once the markup after it is dropped, a bare bracket could open a tag that was never counted.
        match text.strip_suffix('<') {
            Some(before) => self.html.extend([before, "&lt;"]),
            None => self.html.push_str(text),
        }
    }

    fn markup(&mut self, tag: &'a str) {
        let name = tag.trim_start_matches(['<', '/']).split([' ', '\t', '\n', '\r', '\x0c', '/', '>']).next();
        let name = name.unwrap_or_default();
        if name.starts_with('!') || is_among(name, "script style") || is_among(name, FORMATTING) {
            return;
        }
        let attributes = &tag.trim_start_matches(['<', '/'])[name.len()..];
        // A link is a formatting element too, but its attributes tell menus from content.
        let name = if is_among(name, "a") { "span" } else { name };
        let nests = !is_among(name, SHALLOW) || self.open.iter().any(|open| is_among(open, "svg math"));
        if tag.starts_with("</") {
            if !nests {
                self.html.extend(["</", name, ">"]);
            } else if let Some(depth) = self.open.iter().rposition(|open| open.eq_ignore_ascii_case(name)) {
                self.close_down_to(depth);
            }
            return;
        }
        if nests {
            // As in browsers, a paragraph ends at the next, and what lies too deep becomes a sibling.
            let ends_paragraph = is_among(name, "p") && self.open.last() == Some(&name);
            self.close_down_to((self.open.len() - usize::from(ends_paragraph)).min(MAX_DEPTH));
            self.open.push(name);
        }
        // The attributes of every `<html>` and `<body>` are merged into the first.
        let keeps_attributes = tag.len() <= MAX_TAG_BYTES && !is_among(name, "html body");
        self.html.extend(["<", name, if keeps_attributes { attributes } else { ">" }]);
        // XHTML closes any element this way.
        if tag.ends_with("/>") && nests {
            self.close_down_to(self.open.len() - 1);
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        self.html.extend(self.open.drain(depth..).rev().flat_map(|name| ["</", name, ">"]));
    }
}
