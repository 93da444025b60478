//! The route for a URL whose host needs nothing but lower-casing, whatever follows it.
//!
//! After the scheme, the host runs to the first byte that no host has. It is plain if no label is
//! empty, and the last starts with no digit:
//!
//! ```text
//! text      my-shop.Example.com:81/a?b    a..com/    10.0.0.1/
//! not host  ...................x..x.x.    ......x    ........x
//! dots      .......x.......x..........    .xx....    ..x.x.x..
//! verdict   host, port 81 and a tail      loose      may be IPv4
//! ```

use fearless_simd::Simd;

use super::masks::{Masks, scheme_len};
use crate::bytes::{ByteSet, Span};
use crate::rules::page::head::{authority_len, ends_authority};
use crate::rules::page::split::kept_port;
use crate::rules::page::writer::Address;

const USER_BYTES: ByteSet = ByteSet::ALPHANUMERIC.with(b"-._~%:!$+=");

#[inline(always)]
pub fn try_split<S: Simd>(simd: S, url: Span<'_>) -> Option<Address<'_>> {
    let head = url.load(0);
    let start = if head.starts_with(b"//") { 2 } else { scheme_len(head) };
    let rest = url.skip(start.min(url.len()));
    match try_split_address(simd, rest) {
        None if start > 0 => {
            // A user name may come first. It cannot hold another `@`, or the host would not be
            // plain.
            let at = (!rest.window(simd, 0).among(&USER_BYTES) | 1 << 63).trailing_zeros() as usize;
            if rest.get(at) == Some(b'@') {
                try_split_address(simd, rest.skip(at + 1))
            } else {
                None
            }
        }
        address => address,
    }
}

#[inline(always)]
fn try_split_address<S: Simd>(simd: S, rest: Span<'_>) -> Option<Address<'_>> {
    let masks = Masks::of(rest.window(simd, 0));
    let end = masks.name_end(rest.inside(0));
    if end == 0 || masks.doubts() & (end - 1) != 0 {
        return None;
    }
    let host_len = end.trailing_zeros() as usize;
    let (host, tail) = (rest.slice(0, host_len), rest.skip(host_len));
    let (port, tail) = match tail.get(0) {
        Some(b':') => try_split_port(tail.skip(1))?,
        next => next.is_none_or(ends_authority).then_some((None, tail))?,
    };
    Some(Address { host, label_ends: masks.label_ends(end), port, tail })
}

/// The port that the form shows, and the tail.
#[inline(always)]
fn try_split_port(rest: Span<'_>) -> Option<(Option<u16>, Span<'_>)> {
    let len = authority_len(rest.bytes());
    if !(1..="65535".len()).contains(&len) {
        return None;
    }
    Some((kept_port(&rest.bytes()[..len], false).ok()?, rest.skip(len)))
}
