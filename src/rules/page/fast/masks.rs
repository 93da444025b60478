//! What both fast routes ask of a URL's first window.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use crate::bytes::{WINDOW_LEN, Window, low_bits};
use crate::rules::page::host::HOST_BYTES;
use crate::rules::spelling::LITERAL_IN_PATH;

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
    /// Dots and dashes.
    joints: u64,
    not_literal: u64,
}

impl Masks {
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
    pub fn loose_joints(&self) -> u64 {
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
