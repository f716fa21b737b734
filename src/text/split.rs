//! Cuts text where a reader would.

use std::ops::Range;

/// Trimmed sentences. One ends at a line break, at `。！？`, and at `.!?` before white space.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let sentence;
        (sentence, rest) = rest.split_at(sentence_end(rest));
        (!sentence.is_empty()).then(|| sentence.trim())
    })
    .filter(|sentence| !sentence.is_empty())
}

/// Where the first sentence ends, closing quotes included.
fn sentence_end(text: &str) -> usize {
    const CLOSERS: [char; 10] = ['"', '\'', '”', '’', '」', ')', '）', '！', '？', '。'];
    let mut from = 0;
    while let Some((at, mark)) = text[from..].char_indices().find(|(_, c)| "\n.!?。！？".contains(*c)) {
        let (before, after) = (&text[..from + at], &text[from + at + mark.len_utf8()..]);
        let after = if mark == '\n' { after } else { after.trim_start_matches(CLOSERS) };
        from = text.len() - after.len();
        let ends = match mark {
            '.' | '!' | '?' => after.starts_with(char::is_whitespace) && !(mark == '.' && is_abbreviation(before)),
            _ => true,
        };
        if ends {
            return from;
        }
    }
    text.len()
}

/// Whether a full stop after `before` belongs to a title, a Latin shorthand or the number of a list item.
fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit([' ', '(']).next().unwrap_or_default();
    let numbers_an_item = (1..=2).contains(&word.len()) && word.parse::<u8>().is_ok() && before.trim_start() == word;
    numbers_an_item || matches!(word, "Mr" | "Mrs" | "Ms" | "Dr" | "Prof" | "St" | "vs" | "e.g" | "i.e")
}

/// Trimmed runs of whole sentences, each at most `max_bytes` long. Only a longer sentence is cut inside.
pub fn passages(text: &str, max_bytes: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text[start..].trim_start();
        start = text.len() - rest.len();
        let reach = clip(rest, max_bytes);
        let mut length = reach.len();
        if length < rest.len() {
            let ends = std::iter::successors(Some(0), |&end| Some(end + sentence_end(&reach[end..])));
            let last_line = reach.rfind('\n').filter(|&at| at > length / 2);
            length = last_line
                .or_else(|| ends.take_while(|&end| end < length).last())
                .filter(|&end| end > 0)
                .unwrap_or(length);
        }
        let passage = start..start + rest[..length].trim_end().len();
        start += length;
        (!passage.is_empty()).then_some(passage)
    })
}

/// Whether these bytes of `text` are no part of a longer word or number.
pub fn stands_apart(text: &str, bytes: Range<usize>) -> bool {
    let runs_on = |edge: Option<char>, outside: &mut dyn Iterator<Item = char>| match (edge, outside.next()) {
        (Some(edge), Some('.' | ',' | ':')) => {
            edge.is_ascii_digit() && outside.next().is_some_and(|c| c.is_ascii_digit())
        }
        (Some(edge), Some(next)) => edge.is_ascii_alphanumeric() && next.is_ascii_alphanumeric(),
        _ => false,
    };
    let own = &text[bytes.clone()];
    !runs_on(own.chars().next(), &mut text[..bytes.start].chars().rev())
        && !runs_on(own.chars().next_back(), &mut text[bytes.end..].chars())
}

/// The end of `text`, at most `max_bytes` long.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// The start of `text`, at most `max_bytes` long, ending between words where that loses little.
pub fn clip(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    let head = &text[..text.floor_char_boundary(max_bytes)];
    let between_words = head.rfind([' ', ',', '，', '、']).filter(|&at| at > head.len() / 2);
    &head[..between_words.unwrap_or(head.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_where_a_reader_stops() {
        let text = "Dr. Lee paid 3.50 (cash). \"Really?\" Yes\n\n1. Pack it。他说：“好！”然后走了";
        let expected = ["Dr. Lee paid 3.50 (cash).", "\"Really?\"", "Yes", "1. Pack it。", "他说：“好！”", "然后走了"];
        assert_eq!(sentences(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn passages_hold_every_word_once_and_stay_within_their_size() {
        let mut rng = fastrand::Rng::with_seed(2);
        let fragments = ["word ", "end. ", "\n", "   ", "茶", "。", "unbroken", "🙂"];
        for _ in 0..2_000 {
            let text: String = (0..rng.usize(..60)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            let found: Vec<_> = passages(&text, 24).map(|range| &text[range]).collect();
            assert!(found.iter().all(|passage| passage.len() <= 24), "{found:?}");
            assert_eq!(found.concat().replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
        }
    }
}
