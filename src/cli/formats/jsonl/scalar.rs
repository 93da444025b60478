//! Where a string, a number or a literal ends, if it is a good one.

use fearless_simd::Simd;

use crate::bytes::{Span, WINDOW_LEN};
use crate::cli::json::needs_escape;

/// The length of the scalar that `text` starts with.
#[inline(always)]
pub fn scalar_len<S: Simd>(simd: S, text: Span) -> Option<usize> {
    if text.get(0)? == b'"' {
        return string_len(simd, text);
    }
    match text.bytes() {
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(5),
        _ => number_len(simd, text),
    }
}

#[inline(always)]
fn string_len<S: Simd>(simd: S, text: Span) -> Option<usize> {
    let mut rest = text.skip(1);
    loop {
        let run = needs_escape(rest.window(simd, 0)).trailing_zeros() as usize;
        if rest.get(run)? == b'"' {
            return Some(text.len() - rest.len() + run + 1);
        }
        rest =
            rest.skip(run + if run == WINDOW_LEN { 0 } else { escape_len(&rest.bytes()[run..])? });
    }
}

fn escape_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => Some(6),
        _ => None,
    }
}

#[inline(always)]
fn number_len<S: Simd>(simd: S, text: Span) -> Option<usize> {
    let start = usize::from(text.get(0)? == b'-');
    let mut end = if text.get(start)? == b'0' { start + 1 } else { digits_end(simd, text, start)? };
    if text.get(end) == Some(b'.') {
        end = digits_end(simd, text, end + 1)?;
    }
    if let Some(b'e' | b'E') = text.get(end) {
        end = digits_end(
            simd,
            text,
            end + 1 + usize::from(matches!(text.get(end + 1)?, b'+' | b'-')),
        )?;
    }
    Some(end)
}

/// `None` if there is no digit at `start`, or a whole window of them.
#[inline(always)]
fn digits_end<S: Simd>(simd: S, text: Span, start: usize) -> Option<usize> {
    let len = (text.window(simd, start).between(b'0', b'9') & text.inside(start)).trailing_ones()
        as usize;
    (1..WINDOW_LEN).contains(&len).then_some(start + len)
}
