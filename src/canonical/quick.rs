//! The quick splitter, for URLs whose host needs nothing but lower-casing.
//!
//! It never rejects: whatever it is unsure of, it leaves to [`split`](super::split).

use fearless_simd::Simd;

use super::split::{HOST_BYTES, Parts, authority_len, ends_authority, kept_port};
use crate::text::{Span, WINDOW_LEN, low_bits};

#[inline(always)]
pub fn try_split<S: Simd>(simd: S, url: Span<'_>) -> Option<Parts<'_>> {
    let rest = url.skip(prefix_len(url).min(url.len()));
    let window = rest.window(simd, 0);
    let host_len = (window.among(&HOST_BYTES).trailing_ones() as usize).min(rest.len());
    let in_host = low_bits(host_len);
    let dots = window.equal_to(b'.') & in_host;
    let dashes = window.equal_to(b'-') & in_host;

    let empty_labels = dots & (dots << 1 | 1);
    let maybe_punycode = dashes & (dashes << 1);
    if dots == 0 || host_len == WINDOW_LEN || empty_labels | maybe_punycode != 0 {
        return None;
    }
    // A last label that starts with a digit may make the host an IPv4 address.
    if !rest.get(dots.ilog2() as usize + 1)?.is_ascii_alphabetic() {
        return None;
    }

    let (host, tail) = (rest.slice(0, host_len), rest.skip(host_len));
    match tail.get(0) {
        Some(b':') => try_split_port(host, tail.skip(1)),
        next => next.is_none_or(ends_authority).then_some(Parts { host, port: None, tail }),
    }
}

/// The length of `https://`, `http://` or `//`, or else 0. It may run past a short text's end.
#[inline(always)]
fn prefix_len(url: Span) -> usize {
    const HTTPS: u64 = u64::from_le_bytes(*b"https://");
    const HTTP: u64 = u64::from_le_bytes(*b"\0http://");
    const SLASHES: u64 = u64::from_le_bytes(*b"\0\0\0\0\0\0//");
    // Arithmetic, since a branch on the scheme is mispredicted in mixed lists.
    let head = u64::from_le_bytes(*url.load(0));
    8 * usize::from(head == HTTPS)
        + 7 * usize::from(head << 8 == HTTP)
        + 2 * usize::from(head << 48 == SLASHES)
}

#[inline(always)]
fn try_split_port<'a>(host: Span<'a>, rest: Span<'a>) -> Option<Parts<'a>> {
    let len = authority_len(rest.bytes());
    if !(1..="65535".len()).contains(&len) {
        return None;
    }
    let port = kept_port(&rest.bytes()[..len], false).ok()?;
    Some(Parts { host, port, tail: rest.skip(len) })
}
