//! The named parts of a URL, and the cuts that both sets of rules make alike.

/// A URL as a parser cut it. The parts lack their delimiters, and nothing is checked or changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts<'a> {
    pub scheme: Option<&'a [u8]>,
    pub credentials: Option<&'a [u8]>,
    pub host: &'a [u8],
    pub port: Option<&'a [u8]>,
    pub path: &'a [u8],
    pub query: Option<&'a [u8]>,
    pub fragment: Option<&'a [u8]>,
}

impl<'a> Parts<'a> {
    /// Cuts what follows a host and port.
    pub fn of_tail(tail: &'a [u8]) -> Self {
        let (rest, fragment) = cut_at(b'#', tail);
        let (path, query) = cut_at(b'?', rest);
        Self { path, query, fragment, ..Self::default() }
    }

    pub fn password(&self) -> Option<&'a [u8]> {
        cut_at(b':', self.credentials?).1
    }
}

/// What comes before the last `@`, if there is one, and the host and port after it.
pub fn cut_credentials(authority: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match memchr::memrchr(b'@', authority) {
        Some(at) => (Some(&authority[..at]), &authority[at + 1..]),
        None => (None, authority),
    }
}

pub fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

/// What comes before the first `delimiter` and, if there is one, what comes after.
pub fn cut_at(delimiter: u8, text: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(delimiter, text) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}
