//! Pages. A token is the position to go on from, which means nothing outside the scope of its request.

use super::field::Invalid;

/// Leaves room under gRPC's default limit of 4 MiB for what a page holds beside its items.
pub const PAGE_BYTES: usize = 3 << 20;
const DEFAULT_SIZE: usize = 100;
const MOST_ITEMS: usize = 1_000;

pub fn position(token: &str) -> Result<u64, Invalid> {
    if token.is_empty() {
        return Ok(0);
    }
    token.parse::<u32>().map(u64::from).map_err(|_| Invalid::new("page_token", "is not a next_page_token"))
}

pub fn size(asked: u32) -> usize {
    if asked == 0 { DEFAULT_SIZE } else { (asked as usize).min(MOST_ITEMS) }
}

/// Takes items, each with the position after it, until the page is full. Returns them with the next page's token.
pub fn fill<T: prost::Message, E>(
    items: impl Iterator<Item = Result<(u64, T), E>>,
    size: usize,
) -> Result<(Vec<T>, String), E> {
    let (mut page, mut bytes, mut end) = (Vec::new(), 0, 0);
    for item in items {
        let (position, item) = item?;
        bytes += item.encoded_len();
        if page.len() == size || (bytes > PAGE_BYTES && !page.is_empty()) {
            return Ok((page, end.to_string()));
        }
        page.push(item);
        end = position;
    }
    Ok((page, String::new()))
}

/// A page of items that have no position but their number, of which `listed` were on earlier pages.
pub fn numbered<I, T: prost::Message, E>(
    items: impl Iterator<Item = I>,
    listed: u64,
    size: usize,
    mut convert: impl FnMut(I) -> Result<T, E>,
) -> Result<(Vec<T>, String), E> {
    fill((1..).zip(items).skip(listed as usize).map(|(number, item)| Ok((number, convert(item)?))), size)
}
