//! The language of row filters: `price < 100 and (city = "Oslo" or city contains berg)`.

use std::{cmp::Ordering, iter::Peekable, sync::LazyLock, vec};

use regex::Regex;

use super::{bounded, compile};
use crate::condense::table::number;

const MAX_DEPTH: usize = 32;
const OPERATORS: &str = "=, !=, <, <=, >, >=, contains, ~, in or is null";

#[derive(Debug)]
pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Test { column: String, test: Test },
}

#[derive(Debug)]
pub enum Test {
    Equals(Token),
    /// Holds if the cell stands to the value in one of these ways.
    Ordered(&'static [Ordering], String),
    Matches(Regex),
    IsNull,
}

#[derive(Debug)]
pub struct Token {
    text: String,
    is_quoted: bool,
}

impl Filter {
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::All(filters) | Self::Any(filters) => filters.iter().flat_map(Self::columns).collect(),
            Self::Not(filter) => filter.columns(),
            Self::Test { column, .. } => vec![column],
        }
    }

    /// For a row that has these cells, by the name of their column.
    pub fn holds<'a>(&self, cell: &impl Fn(&str) -> Option<&'a str>) -> bool {
        match self {
            Self::All(filters) => filters.iter().all(|filter| filter.holds(cell)),
            Self::Any(filters) => filters.iter().any(|filter| filter.holds(cell)),
            Self::Not(filter) => !filter.holds(cell),
            Self::Test { column, test } => {
                cell(column).map_or(matches!(test, Test::IsNull), |cell| test.holds(cell.trim()))
            }
        }
    }

    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self::Not(Box::new(self)) } else { self }
    }
}

impl Test {
    fn holds(&self, cell: &str) -> bool {
        match self {
            // 1200 equals `$1,200.00`, but 12 does not equal `12b`.
            Self::Equals(Token { text, is_quoted }) => {
                let are_amounts = !is_quoted && ![cell, text].iter().any(|it| it.ends_with(char::is_alphabetic));
                cell == text || (are_amounts && order(cell, text) == Some(Ordering::Equal))
            }
            Self::Ordered(ways, value) => {
                !Self::IsNull.holds(cell) && order(cell, value).is_some_and(|way| ways.contains(&way))
            }
            Self::Matches(regex) => regex.is_match(cell),
            Self::IsNull => matches!(cell, "" | "null"),
        }
    }
}

/// Whole numbers are compared exactly, as ids outgrow a float. What is no amount, such as a date, is compared as text.
fn order(cell: &str, value: &str) -> Option<Ordering> {
    if let (Ok(cell), Ok(value)) = (cell.parse::<i128>(), value.parse::<i128>()) {
        return Some(cell.cmp(&value));
    }
    number(value).map_or_else(|| Some(cell.cmp(value)), |value| number(cell)?.partial_cmp(&value))
}

/// An empty filter holds for every row.
pub fn parse(filter: &str) -> Result<Filter, String> {
    let mut parser = Parser(tokens(bounded(filter)?)?.into_iter().peekable());
    if parser.0.peek().is_none() {
        return Ok(Filter::All(Vec::new()));
    }
    let filter = parser.any(0)?;
    match parser.0.next() {
        None => Ok(filter),
        Some(_) => {
            Err("goes on after a comparison; join comparisons with and or or, and quote values with spaces".into())
        }
    }
}

fn tokens(filter: &str) -> Result<Vec<Token>, String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`"#;
        Regex::new(&format!(r#"{quoted}|[<>=!]=|<>|=~|&&|\|\||[^\s"'`<>=!~(),&|]+|\S"#)).expect("a valid pattern")
    });
    let token = |found: regex::Captures| match found.iter().skip(1).flatten().next() {
        Some(inside) => {
            let quote = &found[0][..1];
            Ok(Token { text: inside.as_str().replace(&format!("\\{quote}"), quote), is_quoted: true })
        }
        None if found[0].starts_with(['"', '\'', '`']) => Err("has a quote that is not closed".into()),
        None => Ok(Token { text: found[0].into(), is_quoted: false }),
    };
    TOKEN.captures_iter(filter).map(token).collect()
}

struct Parser(Peekable<vec::IntoIter<Token>>);

impl Parser {
    fn takes(&mut self, words: &[&str]) -> bool {
        self.0
            .next_if(|token| !token.is_quoted && words.iter().any(|word| word.eq_ignore_ascii_case(&token.text)))
            .is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.takes(&[word]) { Ok(()) } else { Err(format!("lacks a \"{word}\"")) }
    }

    fn operand(&mut self, what: &str) -> Result<Token, String> {
        let is_operand =
            |token: &Token| token.is_quoted || !token.text.starts_with(['<', '>', '=', '!', '~', '(', ')', ',']);
        self.0.next_if(is_operand).ok_or_else(|| format!("lacks a {what}; write comparisons such as price < 100"))
    }

    fn separated(
        &mut self,
        by: &[&str],
        item: impl Fn(&mut Self) -> Result<Filter, String>,
    ) -> Result<Vec<Filter>, String> {
        let mut items = vec![item(self)?];
        while self.takes(by) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn any(&mut self, depth: usize) -> Result<Filter, String> {
        let all =
            |parser: &mut Self| parser.separated(&["and", "&&", "&"], |parser| parser.one(depth)).map(Filter::All);
        self.separated(&["or", "||", "|"], all).map(Filter::Any)
    }

    fn one(&mut self, depth: usize) -> Result<Filter, String> {
        if depth > MAX_DEPTH {
            Err(format!("is nested more than {MAX_DEPTH} deep"))
        } else if self.takes(&["not", "!"]) {
            Ok(self.one(depth + 1)?.negated_if(true))
        } else if self.takes(&["("]) {
            let inside = self.any(depth + 1)?;
            self.expect(")").map(|()| inside)
        } else {
            let column = self.operand("column")?.text;
            let is_negated = self.takes(&["not"]);
            Ok(self.comparison(&column)?.negated_if(is_negated))
        }
    }

    fn comparison(&mut self, column: &str) -> Result<Filter, String> {
        use Ordering::{Equal, Greater, Less};
        let of = |test| Filter::Test { column: column.into(), test };
        let equals = |parser: &mut Self| {
            Ok(of(if parser.takes(&["null"]) { Test::IsNull } else { Test::Equals(parser.operand("value")?) }))
        };
        let ordered = |parser: &mut Self, ways| Ok(of(Test::Ordered(ways, parser.operand("value")?.text)));
        match &*self.0.next().map(|token| token.text.to_ascii_lowercase()).unwrap_or_default() {
            "=" | "==" => equals(self),
            "!=" | "<>" => Ok(equals(self)?.negated_if(true)),
            "is" => {
                let is_negated = self.takes(&["not"]);
                Ok(equals(self)?.negated_if(is_negated))
            }
            "<" => ordered(self, &[Less]),
            "<=" => ordered(self, &[Less, Equal]),
            ">" => ordered(self, &[Greater]),
            ">=" => ordered(self, &[Greater, Equal]),
            "contains" => {
                Ok(of(Test::Matches(compile(&format!("(?i){}", regex::escape(&self.operand("value")?.text)))?)))
            }
            "~" | "=~" | "matches" => Ok(of(Test::Matches(compile(&self.operand("value")?.text)?))),
            "in" => {
                self.expect("(")?;
                let values = self.separated(&[","], equals)?;
                self.expect(")").map(|()| Filter::Any(values))
            }
            _ => Err(format!("needs {OPERATORS} after a column; quote a name with spaces")),
        }
    }
}
