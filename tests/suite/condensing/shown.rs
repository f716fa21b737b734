//! Short ways to condense something, and to say what the result must show.

use std::{fmt, str::Lines};

use memcar::pb::Encoding;

use crate::pod::*;

pub struct Condenser {
    chat: Chat,
    _pod: Pod,
}

impl Condenser {
    pub async fn start() -> Self {
        let pod = Pod::start().await;
        Self { chat: pod.chat("ada", "monday"), _pod: pod }
    }

    /// Checks that the content had to be condensed, that the result fits, and that the original is kept.
    pub async fn condense(&self, content: &str, query: &str, budget: u32) -> Shown {
        let answer = self.chat.condense(content, query, budget).await;
        let shown = Shown { text: answer.content, query: query.into(), opening: content.chars().take(100).collect() };
        assert!(!answer.handle.is_empty(), "the content fits as it is: {shown}");
        assert!(tokens(Encoding::O200kBase, &shown.text) <= budget, "over {budget} tokens: {shown}");
        assert!(self.chat.expands_to(&answer.handle, content).await, "the original is lost: {shown}");
        shown
    }
}

pub struct Shown {
    text: String,
    query: String,
    opening: String,
}

impl Shown {
    /// Without the first line, whose handle could spell any short fact.
    fn body(&self) -> &str {
        self.text.split_once('\n').map_or("", |(_, body)| body)
    }

    pub fn lines(&self) -> Lines<'_> {
        self.body().lines()
    }

    #[track_caller]
    pub fn has(&self, facts: &[&str]) -> &Self {
        for fact in facts {
            assert!(self.body().contains(fact), "{fact:?} is missing: {self}");
        }
        self
    }

    #[track_caller]
    pub fn lacks(&self, texts: &[&str]) -> &Self {
        for text in texts {
            assert!(!self.body().contains(text), "{text:?} is shown: {self}");
        }
        self
    }

    #[track_caller]
    pub fn has_line(&self, line: &str) -> &Self {
        assert!(self.lines().any(|kept| kept == line), "no line is {line:?}: {self}");
        self
    }

    /// All on one line, so that a value cannot be taken for another row's.
    #[track_caller]
    pub fn together(&self, facts: &[&str]) -> &Self {
        assert!(self.lines().any(|line| facts.iter().all(|fact| line.contains(fact))), "no line has {facts:?}: {self}");
        self
    }

    #[track_caller]
    pub fn in_order(&self, facts: &[&str]) -> &Self {
        let rest = facts.iter().try_fold(self.body(), |rest, fact| Some(rest.split_once(fact)?.1));
        assert!(rest.is_some(), "{facts:?} are not there in this order: {self}");
        self
    }

    /// In memcar's own words, and not as part of a longer number.
    #[track_caller]
    pub fn notes(&self, facts: &[&str]) -> &Self {
        for fact in facts {
            let note = regex::Regex::new(&format!(r"\[(.*[^\d.])?{}(\.?[^\d.].*)?\]", regex::escape(fact))).unwrap();
            assert!(self.lines().any(|line| note.is_match(line)), "no note says {fact:?}: {self}");
        }
        self
    }

    /// The cell under this heading, in the row that holds this key.
    #[track_caller]
    pub fn cell(&self, key: &str, column: &str) -> &str {
        let row_with = |wanted| {
            let mut rows = self.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
            rows.find_map(|row| Some((row.iter().position(|&cell| cell == wanted)?, row)))
        };
        match (row_with(column), row_with(key)) {
            (Some((at, header)), Some((_, row))) if row.len() == header.len() => row[at],
            _ => panic!("no cell for {key:?} under {column:?}: {self}"),
        }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "asked {:?} of {:?}…\n{}", self.query, self.opening, self.text)
    }
}

pub fn lines(count: usize, mut line: impl FnMut(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// A different made-up word for each number under 1,728, so that filler is not all of one template.
pub fn word(n: usize) -> String {
    const SYLLABLES: [&str; 12] = ["ba", "ko", "mi", "ru", "te", "lo", "sa", "ne", "vi", "du", "po", "ga"];
    [n % 12, n / 12 % 12, n / 144 % 12].map(|at| SYLLABLES[at]).concat()
}
