//! The fast route for an object that has no escapes and nothing nested. It leaves all else, errors
//! included, to the parser.

use fearless_simd::Simd;

use super::object::{Found, starts_alike};
use crate::bytes::{Span, WINDOW_LEN};

/// As [`find`](super::object::find), if `line` is such an object and has `key` in that very case.
#[inline(always)]
pub fn try_find<'a, S: Simd>(
    simd: S,
    line: Span<'a>,
    key: &[u8],
    stem: &[u8],
) -> Option<Found<'a>> {
    let bytes = line.bytes();
    let after = |at: usize, mark: u8| {
        (*bytes.get(at)? == mark).then(|| at + 1 + usize::from(bytes.get(at + 1) == Some(&b' ')))
    };
    let (mut found, mut at) = (Found::default(), after(0, b'{')?);
    loop {
        let key_end = string_end(simd, line, at)?;
        let (name, start) = (&bytes[at + 1..key_end - 1], after(key_end, b':')?);
        let end = match bytes.get(start)? {
            b'"' => string_end(simd, line, start)?,
            _ => start + word_len(&bytes[start..])?,
        };
        if name.len() == key.len() && name.iter().eq(key) {
            found.value = Some(&bytes[start..end]);
        }
        found.has_stem |= starts_alike(name, stem);
        match after(end, b',') {
            Some(next) => at = next,
            None => {
                return Some(found).filter(|found| bytes[end..] == *b"}" && found.value.is_some());
            }
        }
    }
}

/// Just past the quote that closes the string at `start`.
#[inline(always)]
fn string_end<S: Simd>(simd: S, line: Span, start: usize) -> Option<usize> {
    let mut at = start + usize::from(line.get(start)? == b'"');
    while at > start && at < line.len() {
        let window = line.window(simd, at);
        let stops = window.any_of(b"\"\\") | window.between(0, 0x1f);
        if stops != 0 {
            let stop = at + stops.trailing_zeros() as usize;
            return (line.get(stop)? == b'"').then_some(stop + 1);
        }
        at += WINDOW_LEN;
    }
    None
}

/// The length of the literal, or number with no exponent, that `text` starts with.
#[inline(always)]
fn word_len(text: &[u8]) -> Option<usize> {
    let digits_end = |start: usize| {
        Some(start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count())
            .filter(|&end| end > start)
    };
    match text {
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(5),
        _ => {
            let start = usize::from(text.starts_with(b"-"));
            let end = digits_end(start).filter(|&end| text[start] != b'0' || end == start + 1)?;
            if text.get(end) == Some(&b'.') { digits_end(end + 1) } else { Some(end) }
        }
    }
}
