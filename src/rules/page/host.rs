//! Step 4 of the page rules: the host. The `url` crate parses IDNA, IPv4 and IPv6.
//!
//! It is not given the path, where it keeps the `c:` of `/c:/../x` against the standard.

use std::borrow::Cow;
use std::io::Write;
use std::net::Ipv4Addr;

use percent_encoding::percent_decode_str;
use url::Host;

use super::head::Head;
use crate::bytes::{Buffer, ByteSet};
use crate::rules::UrlError;

const MAX_HOST_LEN: usize = 253;
pub const HOST_BYTES: ByteSet = ByteSet::ALPHANUMERIC.with(b"-_.");

/// Replaces `out` with the host in its final form.
pub fn write_host(head: &Head, out: &mut Buffer) -> Result<(), UrlError> {
    out.clear();
    let text = str::from_utf8(head.host).map_err(|_| UrlError::NotUtf8)?;
    if text.ends_with(|c: char| c.is_ascii_digit()) && text.parse::<Ipv4Addr>().is_ok() {
        // Rust parses an IPv4 address only in its normal form, so this one needs no change.
        out.extend(head.host);
        return Ok(());
    }
    // Without a scheme or `//`, only what is plainly a host counts as one: `URL` and `12.5` are not.
    let is_plainly_host = match parse(text)? {
        Host::Domain(name) => {
            let name = name.strip_suffix(b".").unwrap_or(&name);
            let is_label = |label: &[u8]| {
                !label.is_empty() && label.iter().all(|&byte| HOST_BYTES.contains(byte))
            };
            if name.len() > MAX_HOST_LEN || !name.split(|&byte| byte == b'.').all(is_label) {
                return Err(UrlError::Host);
            }
            out.extend(name);
            out.make_ascii_lowercase();
            name.contains(&b'.') || **out == *b"localhost"
        }
        Host::Ipv4(address) => {
            write!(out, "{address}").expect("a buffer grows");
            false
        }
        Host::Ipv6(address) => {
            write!(out, "{}", Host::<&str>::Ipv6(address)).expect("a buffer grows");
            true
        }
    };
    if head.is_bare && !is_plainly_host { Err(UrlError::Relative) } else { Ok(()) }
}

fn parse(text: &str) -> Result<Host<Cow<'_, [u8]>>, UrlError> {
    // The standard only lower-cases an ASCII name, but the crate would also check its punycode.
    if text.is_ascii() && !text.starts_with('[') {
        let decoded = Cow::from(percent_decode_str(text));
        if decoded.is_ascii() && !ends_in_number(&decoded) {
            return Ok(Host::Domain(decoded));
        }
    }
    Ok(match Host::parse(text).map_err(|_| UrlError::Host)? {
        Host::Domain(name) => Host::Domain(name.into_bytes().into()),
        Host::Ipv4(address) => Host::Ipv4(address),
        Host::Ipv6(address) => Host::Ipv6(address),
    })
}

/// A host whose last label is a number must be an IPv4 address, or it is bad.
fn ends_in_number(name: &[u8]) -> bool {
    match name.strip_suffix(b".").unwrap_or(name).rsplit(|&byte| byte == b'.').next() {
        Some([b'0', b'x' | b'X', digits @ ..]) => digits.iter().all(u8::is_ascii_hexdigit),
        label => label.unwrap_or_default().iter().all(u8::is_ascii_digit),
    }
}
