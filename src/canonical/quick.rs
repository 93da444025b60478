//! The quick splitter, for URLs whose host needs nothing but lower-casing.
//!
//! It never rejects: whatever it is unsure of, it leaves to [`split`](super::split).

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::spelling::LITERAL_IN_PATH;
use super::split::{HOST_BYTES, Parts, authority_len, ends_authority, kept_port};
use crate::text::{Span, WINDOW_LEN, Window, low_bits};

#[inline(always)]
pub fn try_split<S: Simd>(simd: S, url: Span<'_>) -> Option<Parts<'_>> {
    let head = url.load(0);
    let start = if head.starts_with(b"//") { 2 } else { scheme_len(head) };
    let rest = url.skip(start.min(url.len()));
    let scan = Scan::of(rest.window(simd, 0));
    let host_len = scan
        .try_host_len(rest.load(0), rest.len())
        .filter(|&len| scan.loose_joints() & low_bits(len) == 0)?;
    let (host, tail) = (rest.slice(0, host_len), rest.skip(host_len));
    match tail.get(0) {
        Some(b':') => try_split_port(host, tail.skip(1)),
        next => next.is_none_or(ends_authority).then_some(Parts { host, port: None, tail }),
    }
}

/// The length of the `https://` or `http://` that `head` starts with, or else 0.
#[inline(always)]
pub fn scheme_len(head: &[u8; 8]) -> usize {
    const HTTPS: u64 = u64::from_le_bytes(*b"https://");
    const HTTP: u64 = u64::from_le_bytes(*b"\0http://");
    let head = u64::from_le_bytes(*head);
    select_unpredictable(head == HTTPS, 8, select_unpredictable(head << 8 == HTTP, 7, 0))
}

/// A window of a text, as bit masks.
#[derive(Clone, Copy, Default)]
pub struct Scan {
    not_host: u64,
    /// Dots and dashes.
    joints: u64,
    not_literal: u64,
}

impl Scan {
    #[inline(always)]
    pub fn of<S: Simd>(window: Window<S>) -> Self {
        Self {
            not_host: !window.among(&HOST_BYTES),
            joints: window.between(b'-', b'.'),
            not_literal: !window.among(&LITERAL_IN_PATH),
        }
    }

    /// The joints that follow no letter or digit, as in a dot segment, an empty label or `xn--`.
    #[inline(always)]
    fn loose_joints(&self) -> u64 {
        self.joints & !(!(self.not_host | self.joints) << 1)
    }

    /// The bytes that may need more than lower-casing.
    #[inline(always)]
    pub fn doubts(&self) -> u64 {
        self.not_literal | self.loose_joints()
    }

    /// The length of the domain name that starts `window`, the first of a text of `text_len`.
    /// It is plain if it also holds no doubts.
    #[inline(always)]
    pub fn try_host_len(&self, window: &[u8; WINDOW_LEN], text_len: usize) -> Option<usize> {
        let len = text_len.min((self.not_host | 1 << 63).trailing_zeros() as usize);
        let last_joint = (self.joints & low_bits(len) | 1).ilog2() as usize;
        // A last label that starts with a digit may make the host an IPv4 address.
        let ends_in_name =
            (window[last_joint] == b'.') & (window[(last_joint + 1) % WINDOW_LEN] > b'9');
        (ends_in_name & (last_joint + 1 < len)).then_some(len)
    }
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
