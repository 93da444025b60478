//! Finding a URL's scheme, user, host and port under the page rules.

use crate::rules::parts::{Parts, cut_credentials, is_scheme_byte};

const SPECIAL_SCHEMES: [&[u8]; 5] = [b"http", b"https", b"ftp", b"ws", b"wss"];

/// All that comes before a URL's tail, which is its path, query and fragment. Nothing is checked.
pub struct Head<'a> {
    pub scheme: Option<&'a [u8]>,
    /// Whether the text begins with its host, having neither a scheme nor `//`.
    pub is_bare: bool,
    /// The credentials, host and port together.
    pub authority: &'a [u8],
    pub credentials: Option<&'a [u8]>,
    pub host: &'a [u8],
    pub port: Option<&'a [u8]>,
}

impl<'a> Head<'a> {
    /// The head and the tail.
    pub fn cut(url: &'a [u8]) -> (Self, &'a [u8]) {
        let (scheme, rest) = match cut_scheme(url) {
            Some((scheme, rest)) if is_special(scheme) => {
                (Some(scheme), &rest[leading_slashes(rest)..])
            }
            Some((scheme, [b'/', b'/', rest @ ..])) if scheme.len() > 1 => (Some(scheme), rest),
            _ => (None, url.strip_prefix(b"//").unwrap_or(url)),
        };
        let (head, tail) = Self::cut_bare(rest);
        (Self { scheme, is_bare: rest.len() == url.len(), ..head }, tail)
    }

    /// Cuts a text that begins with its authority, as a canonical form does.
    pub fn cut_bare(text: &'a [u8]) -> (Self, &'a [u8]) {
        let (authority, tail) = text.split_at(authority_len(text));
        let (credentials, address) = cut_credentials(authority);
        // The colons of an IPv6 address come before its `]`.
        let (host, port) = match address.iter().rposition(|byte| b":]".contains(byte)) {
            Some(colon) if address[colon] == b':' => {
                (&address[..colon], Some(&address[colon + 1..]))
            }
            _ => (address, None),
        };
        (Self { scheme: None, is_bare: true, authority, credentials, host, port }, tail)
    }
}

impl<'a> From<(Head<'a>, &'a [u8])> for Parts<'a> {
    fn from((Head { scheme, credentials, host, port, .. }, tail): (Head<'a>, &'a [u8])) -> Self {
        Self { scheme, credentials, host, port, ..Self::of_tail(tail) }
    }
}

#[inline(always)]
pub fn ends_authority(byte: u8) -> bool {
    matches!(byte, b'/' | b'\\' | b'?' | b'#')
}

pub fn authority_len(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| !ends_authority(byte)).count()
}

/// The scheme and what follows its colon.
pub fn cut_scheme(url: &[u8]) -> Option<(&[u8], &[u8])> {
    let (scheme, rest) = url.split_at(url.iter().take_while(|&&byte| is_scheme_byte(byte)).count());
    scheme.first().filter(|first| first.is_ascii_alphabetic())?;
    Some((scheme, rest.strip_prefix(b":")?))
}

pub fn is_special(scheme: &[u8]) -> bool {
    SPECIAL_SCHEMES.iter().any(|special| special.eq_ignore_ascii_case(scheme))
}

pub fn leading_slashes(text: &[u8]) -> usize {
    text.iter().take_while(|byte| matches!(byte, b'/' | b'\\')).count()
}
