//! What the fast routes ask of a URL's first window.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use crate::bytes::{ByteSet, WINDOW_LEN, Window, low_bits};
use crate::rules::page::host::HOST_BYTES;
use crate::rules::spelling::LITERAL_IN_PATH;

/// Without `;`, which may end an HTML entity or start a parameter.
const PLAIN: ByteSet = LITERAL_IN_PATH.without(b';');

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
pub struct Masks {
    not_host: u64,
    dots: u64,
    not_literal: u64,
}

impl Masks {
    #[inline(always)]
    pub fn of<S: Simd>(window: Window<S>) -> Self {
        Self {
            not_host: !window.among(&HOST_BYTES),
            dots: window.equal_to(b'.'),
            not_literal: !window.among(&PLAIN),
        }
    }

    /// The dots that follow no other byte of a host, as in a dot segment or an empty label.
    #[inline(always)]
    pub fn loose_dots(&self) -> u64 {
        self.dots & !(!(self.not_host | self.dots) << 1)
    }

    /// The bytes that may need more than lower-casing.
    #[inline(always)]
    pub fn doubts(&self) -> u64 {
        self.not_literal | self.loose_dots()
    }

    /// The length of the domain name that starts `window`, the first of a text of `text_len`.
    /// It is plain if it also holds no doubts.
    #[inline(always)]
    pub fn try_host_len(&self, window: &[u8; WINDOW_LEN], text_len: usize) -> Option<usize> {
        let len = text_len.min((self.not_host | 1 << 63).trailing_zeros() as usize);
        let last_dot = (self.dots & low_bits(len) | 1).ilog2() as usize;
        // A last label that starts with a digit may make the host an IPv4 address.
        let ends_in_name =
            (window[last_dot] == b'.') & (window[(last_dot + 1) % WINDOW_LEN] > b'9');
        (ends_in_name & (last_dot + 1 < len)).then_some(len)
    }
}
