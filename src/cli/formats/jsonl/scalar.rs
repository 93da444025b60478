//! Where a string, a number or a literal ends, if it is a good one.

use fearless_simd::Simd;

use crate::bytes::{Span, WINDOW_LEN, Window};
use crate::cli::json::needs_escape;

/// The end of the scalar at `start`. One that `text` cuts short may seem to end past that.
#[inline(always)]
pub fn scalar_end<S: Simd>(simd: S, text: Span, start: usize) -> Option<usize> {
    let len = match text.load::<WINDOW_LEN>(start) {
        [b'"', ..] => return string_end(simd, text, start + 1),
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => 4,
        [b'f', b'a', b'l', b's', b'e', ..] => 5,
        bytes => number_len(simd, bytes)?,
    };
    Some(start + len)
}

#[inline(always)]
fn string_end<S: Simd>(simd: S, text: Span, mut at: usize) -> Option<usize> {
    loop {
        let bytes = text.load(at);
        let run = needs_escape(Window::new(simd, bytes)).trailing_zeros() as usize;
        at += run;
        match bytes.get(run) {
            Some(b'"') => return Some(at + 1),
            Some(_) => at += escape_len(text.bytes().get(at..)?)?,
            None => at = (at < text.len()).then_some(at)?,
        }
    }
}

#[inline(always)]
fn escape_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => Some(6),
        _ => None,
    }
}

/// `None` too if it fills the window.
#[inline(always)]
fn number_len<S: Simd>(simd: S, bytes: &[u8; WINDOW_LEN]) -> Option<usize> {
    let digits = Window::new(simd, bytes).between(b'0', b'9');
    let digits_end = |start: usize| {
        let len = digits.unbounded_shr(start as u32).trailing_ones() as usize;
        (len > 0).then_some(start + len)
    };
    let start = usize::from(bytes[0] == b'-');
    let mut end = if bytes[start] == b'0' { start + 1 } else { digits_end(start)? };
    if *bytes.get(end)? == b'.' {
        end = digits_end(end + 1)?;
    }
    if let b'e' | b'E' = bytes.get(end)? {
        end = digits_end(end + 1 + usize::from(matches!(bytes.get(end + 1)?, b'+' | b'-')))?;
    }
    (end < WINDOW_LEN).then_some(end)
}
