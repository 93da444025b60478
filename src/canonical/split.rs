//! Steps 2 to 5 of the page rules, for any text: find the host and port, or say what is wrong.
//!
//! The `url` crate parses the host: IDNA, IPv4 and IPv6. It is not given the path, where it keeps
//! the `c:` of `/c:/../x` against the standard; the writer resolves dot segments.

use std::io::Write;

use url::Host;

use super::UrlError;
use crate::text::{Buffer, ByteSet, Span};

const MAX_AUTHORITY_LEN: usize = 1024;
const MAX_HOST_LEN: usize = 253;
const SPECIAL_SCHEMES: [&[u8]; 5] = [b"http", b"https", b"ftp", b"ws", b"wss"];
pub const HOST_BYTES: ByteSet = ByteSet::ALPHANUMERIC.with(b"-_.");

/// What either splitter hands to the writer.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    /// In its final form, but for case and `www.`.
    pub host: Span<'a>,
    pub port: Option<u16>,
    /// Path, query and fragment, as written.
    pub tail: Span<'a>,
}

/// A URL cut at its delimiters, with nothing checked or changed.
pub struct Written<'a> {
    pub scheme: Option<&'a [u8]>,
    /// Whether the text begins with its host, having neither a scheme nor `//`.
    pub is_bare: bool,
    /// The next three together.
    authority: &'a [u8],
    pub credentials: Option<&'a [u8]>,
    pub host: &'a [u8],
    pub port: Option<&'a [u8]>,
    pub tail: &'a [u8],
}

impl<'a> Written<'a> {
    pub fn cut(url: &'a [u8]) -> Self {
        let (scheme, rest) = match cut_scheme(url) {
            Some((scheme, rest)) if is_special(scheme) => {
                (Some(scheme), &rest[leading_slashes(rest)..])
            }
            Some((scheme, [b'/', b'/', rest @ ..])) if scheme.len() > 1 => (Some(scheme), rest),
            _ => (None, url.strip_prefix(b"//").unwrap_or(url)),
        };
        Self { scheme, is_bare: rest.len() == url.len(), ..Self::cut_bare(rest) }
    }

    /// Cuts a text that begins with its authority.
    pub fn cut_bare(text: &'a [u8]) -> Self {
        let (authority, tail) = text.split_at(authority_len(text));
        let (credentials, address) = cut_credentials(authority);
        // The colons of an IPv6 address come before its `]`.
        let (host, port) = match address.iter().rposition(|byte| b":]".contains(byte)) {
            Some(colon) if address[colon] == b':' => {
                (&address[..colon], Some(&address[colon + 1..]))
            }
            _ => (address, None),
        };
        Self { scheme: None, is_bare: true, authority, credentials, host, port, tail }
    }

    /// Rejects the forms that can be judged before the host is parsed.
    fn check(&self) -> Result<(), UrlError> {
        let is_number = |port: &[u8]| !port.is_empty() && port.iter().all(u8::is_ascii_digit);
        if self.is_bare && (self.credentials.is_some() || !self.port.is_none_or(is_number)) {
            Err(UrlError::NoHost)
        } else if self.host.iter().all(|&byte| byte == b'.') {
            Err(if self.is_bare { UrlError::Relative } else { UrlError::NoHost })
        } else if self.authority.len() > MAX_AUTHORITY_LEN {
            Err(UrlError::LongAuthority)
        } else if self
            .credentials
            .is_some_and(|text| text.iter().any(|byte| b" ,;|\"".contains(byte)))
        {
            Err(UrlError::Credentials)
        } else {
            Ok(())
        }
    }
}

/// Splits a trimmed URL, using `scratch` for its host.
#[inline(never)]
pub fn split<'a>(url: Span<'a>, scratch: &'a mut Buffer) -> Result<Parts<'a>, UrlError> {
    let written = Written::cut(url.bytes());
    written.check()?;
    scratch.clear();
    write_host(&written, scratch)?;
    let is_ftp = written.scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"ftp"));
    Ok(Parts {
        host: scratch.span_from(0),
        port: written.port.map_or(Ok(None), |digits| kept_port(digits, is_ftp))?,
        tail: url.narrow(written.tail),
    })
}

fn write_host(written: &Written, out: &mut Buffer) -> Result<(), UrlError> {
    let text = str::from_utf8(written.host).map_err(|_| UrlError::NotUtf8)?;
    // Without a scheme or `//`, only what is plainly a host counts as one: `URL` and `12.5` are not.
    let is_plainly_host = match Host::parse(text).map_err(|_| UrlError::Host)? {
        Host::Domain(name) => {
            let name = name.strip_suffix('.').unwrap_or(&name);
            let is_label = |label: &[u8]| {
                !label.is_empty() && label.iter().all(|&byte| HOST_BYTES.contains(byte))
            };
            if name.len() > MAX_HOST_LEN
                || !name.as_bytes().split(|&byte| byte == b'.').all(is_label)
            {
                return Err(UrlError::Host);
            }
            out.extend(name.as_bytes());
            name.contains('.') || name == "localhost"
        }
        address => {
            write!(out, "{address}").expect("a buffer grows");
            matches!(address, Host::Ipv6(_)) || **out == *written.host
        }
    };
    if written.is_bare && !is_plainly_host { Err(UrlError::Relative) } else { Ok(()) }
}

/// The port that the canonical form shows, if any.
pub fn kept_port(digits: &[u8], is_ftp: bool) -> Result<Option<u16>, UrlError> {
    let append = |port: u16, &byte: &u8| {
        port.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)? as u16)
    };
    let port = digits.iter().try_fold(0, append).ok_or(UrlError::Port)?;
    let is_usual = digits.is_empty() || port == 80 || port == 443 || (port == 21 && is_ftp);
    Ok((!is_usual).then_some(port))
}

#[inline(always)]
pub fn ends_authority(byte: u8) -> bool {
    matches!(byte, b'/' | b'\\' | b'?' | b'#')
}

pub fn authority_len(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| !ends_authority(byte)).count()
}

/// What comes before the last `@`, if there is one, and the host and port after it.
pub fn cut_credentials(authority: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match memchr::memrchr(b'@', authority) {
        Some(at) => (Some(&authority[..at]), &authority[at + 1..]),
        None => (None, authority),
    }
}

/// The scheme and what follows its colon.
pub fn cut_scheme(url: &[u8]) -> Option<(&[u8], &[u8])> {
    let (scheme, rest) = url.split_at(url.iter().take_while(|&&byte| is_scheme_byte(byte)).count());
    scheme.first().filter(|first| first.is_ascii_alphabetic())?;
    Some((scheme, rest.strip_prefix(b":")?))
}

pub fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

pub fn is_special(scheme: &[u8]) -> bool {
    SPECIAL_SCHEMES.iter().any(|special| special.eq_ignore_ascii_case(scheme))
}

pub fn leading_slashes(text: &[u8]) -> usize {
    text.iter().take_while(|byte| matches!(byte, b'/' | b'\\')).count()
}

/// Path, query and fragment, the last two without their `?` and `#`.
pub fn cut_tail(tail: &[u8]) -> (&[u8], Option<&[u8]>, Option<&[u8]>) {
    let (rest, fragment) = cut_at(b'#', tail);
    let (path, query) = cut_at(b'?', rest);
    (path, query, fragment)
}

/// What comes before the first `delimiter` and, if there is one, what comes after.
pub fn cut_at(delimiter: u8, text: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(delimiter, text) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}
