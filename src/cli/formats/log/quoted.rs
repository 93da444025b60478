//! A log entry that has a quoted HTTP request, with anything at all before and after it:
//!
//! ```text
//! example.com:443 192.0.2.1 - - [time] "GET /path?query HTTP/1.1" 200 5 "referrer" "agent"
//! ```

use std::borrow::Cow;
use std::net::IpAddr;

use fearless_simd::{Level, Simd, dispatch};
use memchr::memmem;
use percent_encoding::percent_encode_byte;

use super::entry::{Entry, Name, is_absolute, without_port};
use crate::bytes::Span;

#[derive(Clone, Copy)]
pub struct QuotedEntry<'a> {
    before: &'a [u8],
    starts_with_client: bool,
    method: &'a [u8],
    url: &'a [u8],
    may_have_escapes: bool,
    /// What follows the request's closing quote.
    after: &'a [u8],
}

/// The part of a line from one quote to the next. A quote that is missing is at the line's end.
#[derive(Clone, Copy)]
pub struct Stretch {
    open: usize,
    close: usize,
    /// It is 0 unless the stretch starts with a method, and then a path or a URL.
    method_len: usize,
    may_have_escapes: bool,
}

impl Stretch {
    #[inline(always)]
    pub fn first<S: Simd>(simd: S, line: Span) -> Self {
        Self::from(simd, line, line.find(simd, b"\""))
    }

    #[inline(always)]
    fn from<S: Simd>(simd: S, line: Span, open: usize) -> Self {
        let rest = line.skip(line.len().min(open + 1));
        let mut len = rest.find(simd, b"\"\\#");
        let may_have_escapes = rest.get(len) != Some(b'"');
        if may_have_escapes {
            len = rest.find(simd, b"\"");
        }
        let method_len = rest.window(simd, 0).between(b'A', b'Z').trailing_ones() as usize;
        let has_url = match rest.bytes().get(method_len..len) {
            Some([b' ', b'/', ..]) => true,
            Some([b' ', url @ ..]) => is_absolute(url),
            _ => false,
        };
        let (close, method_len) =
            (line.len() - rest.len() + len, if has_url { method_len } else { 0 });
        Self { open, close, method_len, may_have_escapes }
    }
}

impl<'a> QuotedEntry<'a> {
    pub fn in_line(line: Span<'a>) -> Option<Self> {
        dispatch!(Level::baseline(), simd => Self::find(simd, line, Stretch::first(simd, line)))
    }

    /// `request` is the line's first stretch.
    #[inline(always)]
    pub fn find<S: Simd>(simd: S, line: Span<'a>, mut request: Stretch) -> Option<Self> {
        let text = line.bytes();
        let words = loop {
            if request.close == text.len() {
                request = malformed_request(text)?;
                let words = &text[request.open + 1..request.close];
                break &words[..memmem::rfind(words, b" HTTP/").unwrap_or(words.len())];
            } else if let Some(words) = without_version(&text[request.open + 1..request.close]) {
                break words;
            }
            // Once a method and a URL have begun, a quote may be one that the server did not escape.
            let next = Stretch::from(simd, line, request.close);
            request = match request.method_len {
                0 => next,
                _ => Stretch { close: next.close, may_have_escapes: true, ..request },
            };
        };
        let (method, url) = match words.split_at(request.method_len) {
            (method @ [_, ..], [_, url @ ..]) => (method, url),
            _ if words.contains(&b' ') => (cut_word(words).0, cut_word(words).1.trim_ascii()),
            _ => (&words[..0], words),
        };
        Some(Self {
            before: &text[..request.open],
            starts_with_client: text[line.find(simd, b" ")..].starts_with(b" - "),
            method,
            url,
            may_have_escapes: request.may_have_escapes,
            after: &text[request.close + 1..],
        })
    }

    /// The status, and all that follows it. HAProxy has both before the request, after its timers.
    #[inline(always)]
    fn status(&self) -> Option<(&'a [u8], &'a [u8])> {
        self.after
            .strip_prefix(b" ")
            .and_then(cut_status)
            .or_else(|| cut_status(after_timers(self.before)?))
    }

    #[inline(always)]
    fn bytes(&self) -> Option<(&'a [u8], &'a [u8])> {
        let (word, rest) = cut_word(self.status()?.1);
        // HAProxy may write a `+` first. In S3's logs, a dash here is an error code.
        let digits = word.strip_prefix(b"+").unwrap_or(word);
        let is_none = word == b"-" && rest.first().is_none_or(|&next| next == b'"');
        (is_none || is_number(digits)).then_some((digits, rest))
    }

    /// The two quoted texts after the bytes. With only one, it is not clear which it is.
    fn referrer_and_agent(&self) -> Option<(&'a [u8], &'a [u8])> {
        let (referrer, rest) = cut_quoted(self.bytes()?.1)?;
        Some((referrer, cut_quoted(rest)?.0))
    }

    /// Undoes the server's escapes. In a URL, an escaped byte becomes `%NN`, since it may not be
    /// UTF-8. So does a backslash, which the rules would otherwise read as a slash.
    #[inline(never)]
    fn unescaped(self, mut rest: &'a [u8], is_url: bool) -> Cow<'a, [u8]> {
        if memchr::memchr2(b'\\', b'#', rest).is_none() {
            return rest.into();
        }
        let (mut text, escapes_backslash) =
            (Vec::with_capacity(rest.len()), after_timers(self.before).is_none());
        // `#NN` is HAProxy's escape, and HAProxy logs no agent. In other logs, `#` starts a
        // fragment.
        let escapes_hash = self.referrer_and_agent().is_none_or(|(_, agent)| agent.is_empty());
        while let Some(&first) = rest.first() {
            let escape = match rest {
                // HAProxy escapes only these bytes of a request.
                [b'#', digits @ ..] if escapes_hash => hex_byte(digits)
                    .filter(|byte| {
                        matches!(byte, b'"' | b'#' | 0x7f..)
                            && !digits[..2].iter().any(u8::is_ascii_lowercase)
                    })
                    .zip(Some(3)),
                [b'\\', b'x', digits @ ..] if escapes_backslash => hex_byte(digits).zip(Some(4)),
                [b'\\', letter, ..] if escapes_backslash => b"\"\\btnvfr"
                    .iter()
                    .position(|known| known == letter)
                    .map(|at| (b"\"\\\x08\t\n\x0b\x0c\r"[at], 2)),
                _ => None,
            };
            let (byte, len) = escape.unwrap_or((first, 1));
            if is_url && (byte == b'\\' || (escape.is_some() && !b"\"#".contains(&byte))) {
                text.extend(percent_encode_byte(byte).bytes());
            } else {
                text.push(byte);
            }
            rest = &rest[len..];
        }
        text.into()
    }
}

impl<'a> Entry<'a> for QuotedEntry<'a> {
    #[inline(always)]
    fn logged(&self, name: Name) -> Option<Cow<'a, [u8]>> {
        Some(match name {
            Name::Url | Name::Path if self.may_have_escapes => self.unescaped(self.url, true),
            Name::Url | Name::Path => self.url.into(),
            Name::Host if self.starts_with_client => return None,
            Name::Host => virtual_host(self.before)?.into(),
            Name::Method => self.method.into(),
            Name::Status => self.status()?.0.into(),
            Name::Bytes => self.bytes()?.0.into(),
            Name::Referrer => self.unescaped(self.referrer_and_agent()?.0, true),
            Name::Agent => self.unescaped(self.referrer_and_agent()?.1, false),
        })
    }
}

#[inline(always)]
fn without_version(request: &[u8]) -> Option<&[u8]> {
    match request {
        [rest @ .., b'0'..=b'9', b'.', b'0'..=b'9'] | [rest @ .., b'0'..=b'9'] => {
            rest.strip_suffix(b" HTTP/")
        }
        _ => None,
    }
}

/// Finds what a client sent in place of a request, such as `-` for nothing. It has no ` HTTP/`, so
/// it is known by the time before it and the status after it.
#[cold]
fn malformed_request(line: &[u8]) -> Option<Stretch> {
    let open = memmem::find(line, b"] \"")? + 2;
    let (request, rest) = cut_quoted(&line[open..])?;
    cut_status(rest).map(|_| Stretch {
        open,
        close: open + 1 + request.len(),
        method_len: 0,
        may_have_escapes: true,
    })
}

/// The word before the client's address, if it is plainly a host.
fn virtual_host(before: &[u8]) -> Option<&[u8]> {
    let (mut previous, mut rest) = (None, before);
    while !rest.is_empty() {
        let word;
        (word, rest) = cut_word(rest);
        // A client may also be logged by name, and then a dash follows for its identity.
        if (rest.starts_with(b"- ") && word.contains(&b'.') && is_name(word))
            || (is_address(word) && !is_host(word))
        {
            return previous.filter(|&word| is_host(word));
        }
        previous = Some(word);
    }
    None
}

fn is_address(word: &[u8]) -> bool {
    let word = word.strip_suffix(b",").unwrap_or(word);
    let parses = |word| str::from_utf8(word).is_ok_and(|word| word.parse::<IpAddr>().is_ok());
    // Names are ruled out first, since parsing is slow.
    !word.iter().any(|byte| (b'g'..=b'z').contains(byte))
        && (parses(word) || parses(without_port(word)))
}

/// A name must have a dot or a port. An IP address must have port 80 or 443, or it could be a
/// proxy's.
fn is_host(word: &[u8]) -> bool {
    let (name, port) = word.split_at(without_port(word).len());
    is_name(name)
        && match name.iter().any(u8::is_ascii_alphabetic) {
            true => name.contains(&b'.') || !port.is_empty(),
            false => matches!(port, b":80" | b":443"),
        }
}

fn is_name(word: &[u8]) -> bool {
    word.iter().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(byte))
}

/// What follows HAProxy's five timers, such as `0/0/1/-1/+12`.
fn after_timers(mut rest: &[u8]) -> Option<&[u8]> {
    while !rest.is_empty() {
        let word;
        (word, rest) = cut_word(rest);
        if word.iter().all(|byte| byte.is_ascii_digit() || b"/+-".contains(byte))
            && word.split(|&byte| byte == b'/').count() == 5
        {
            return Some(rest);
        }
    }
    None
}

/// Cuts off a status. Three digits that end a line could be its bytes, so more must follow them.
#[inline(always)]
fn cut_status(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (status, rest) = text.split_at_checked(3)?;
    is_number(status).then_some(status).zip(rest.strip_prefix(b" "))
}

#[inline(always)]
fn cut_word(text: &[u8]) -> (&[u8], &[u8]) {
    let len = text.iter().position(|&byte| byte == b' ').unwrap_or(text.len());
    (&text[..len], &text[text.len().min(len + 1)..])
}

/// What stands in the quotes that `text` starts with. A quote closes them only if it is not escaped
/// and a space or the end follows.
fn cut_quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (text, mut at) = (text.strip_prefix(b"\"")?, 0);
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        match &text[at..] {
            [b'"', b' ', rest @ ..] | [b'"', rest @ ..]
                if rest.is_empty() || text[at + 1] == b' ' =>
            {
                return Some((&text[..at], rest));
            }
            [b'"', ..] => at += 1,
            _ => at += 2,
        }
    }
}

#[inline(always)]
fn is_number(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

fn hex_byte(digits: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*digits.get(at)?).to_digit(16);
    Some((digit(0)? * 16 + digit(1)?) as u8)
}
