//! What PHP's `parse_str` makes of a query key: a variable's name, and perhaps an array index.
//!
//! Keys arrive spelled as the recipe prints them, so `[` is `%5B`, `]` is `%5D` and a space `%20`.

use crate::bytes::{Buffer, Extent};

const OPEN: &[u8] = b"%5B";
const CLOSE: &[u8] = b"%5D";
const SPACE: &[u8] = b"%20";
const WHITE_SPACE: [&[u8]; 6] = [SPACE, b"%09", b"%0A", b"%0B", b"%0C", b"%0D"];
/// PHP's `max_input_nesting_level`.
const MAX_DEPTH: usize = 64;

/// What a pair does to the variable that its key names.
#[derive(Clone, Copy)]
pub enum Target {
    /// `a=…` replaces it.
    Whole,
    /// `a[index]=…` sets an element; with no index, it appends one.
    Element { index: Option<Extent>, depth: Depth },
    /// An index that PHP refuses still makes the variable an array.
    NoElement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Flat,
    /// `a[x][y]=…`: the element is an array itself.
    Nested,
    /// Nested past PHP's limit, which deletes the variable.
    TooDeep,
}

/// Appends the variable's name, and any index, to `names`. `None` if PHP ignores the pair.
pub fn read_key(mut key: &[u8], names: &mut Buffer) -> Option<(Extent, Target)> {
    if !key.iter().any(|byte| matches!(byte, b'%' | b'.')) {
        return (!key.is_empty()).then(|| (names.extend(key), Target::Whole));
    }
    key = cut_at(b"%00", key).map_or(key, |(before, _)| before);
    while let Some(rest) = key.strip_prefix(SPACE) {
        key = rest;
    }
    if key.is_empty() || key.starts_with(OPEN) {
        return None;
    }

    // A `[` that is never closed is part of the name.
    let array = cut_at(OPEN, key).and_then(|(name, rest)| Some((name, cut_at(CLOSE, rest)?)));
    let name = write_name(array.map_or(key, |(name, _)| name), names);
    if is_refused(&names[name.start..], key) {
        return None;
    }
    let target = match array {
        None => Target::Whole,
        Some((_, (index, _))) if is_refused(index, key) => Target::NoElement,
        Some((_, (index, rest))) => {
            let appends = index.is_empty() || WHITE_SPACE.contains(&index);
            Target::Element {
                index: (!appends).then(|| names.extend(index)),
                depth: depth(rest, key),
            }
        }
    };
    Some((name, target))
}

/// Dots, spaces and `[` become `_`.
fn write_name(mut name: &[u8], out: &mut Buffer) -> Extent {
    let start = out.len();
    while let [first, rest @ ..] = name {
        let after_mangled =
            [b".", SPACE, OPEN].iter().find_map(|mangled| name.strip_prefix(*mangled));
        out.push(if after_mangled.is_some() { b'_' } else { *first });
        name = after_mangled.unwrap_or(rest);
    }
    Extent::new(start, out.len())
}

/// Judges `rest`, which follows the first index of `key`.
fn depth(mut rest: &[u8], key: &[u8]) -> Depth {
    let mut depth = Depth::Flat;
    for level in 2..=MAX_DEPTH {
        let Some((index, after)) = rest.strip_prefix(OPEN).and_then(|rest| cut_at(CLOSE, rest))
        else {
            return depth;
        };
        (depth, rest) = (Depth::Nested, after);
        // PHP counts the next level before it looks at this index.
        if level < MAX_DEPTH && is_refused(index, key) {
            return depth;
        }
    }
    if rest.starts_with(OPEN) { Depth::TooDeep } else { depth }
}

/// PHP refuses a name or index that looks like a protected cookie's, unless the whole key does.
fn is_refused(name: &[u8], key: &[u8]) -> bool {
    [&b"__Host-"[..], b"__Secure-"]
        .iter()
        .any(|prefix| name.starts_with(prefix) && !key.starts_with(prefix))
}

fn cut_at<'a>(escape: &[u8], text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = text.windows(escape.len()).position(|candidate| candidate == escape)?;
    Some((&text[..at], &text[at + escape.len()..]))
}
