//! Access logs in the common or combined format, as Apache and nginx write them:
//!
//! ```text
//! 192.0.2.1 - user [03/Nov/2026:08:15:00 +0000] "GET /path?query HTTP/1.1" 200 5 …
//! ```

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use super::lines::LineCutter;
use super::outcomes::Blanks;
use super::text::url_start;
use super::{Content, InputFormat, Opened, Problem, ReadOptions, Records, Site};
use crate::rules::{Rules, UrlError, trim_bytes};

/// `9` stands for a digit, and `?` for any byte.
const TIME: &[u8] = b"[99/???/9999:99:99:99 ?9999] \"";

pub fn open(options: &ReadOptions) -> Opened {
    let content = &options.content;
    let takes_paths = content.site().is_some()
        || matches!(content, Content::Keys)
        || content.rules() == Some(&Rules::Php);
    let base = content.rules().and_then(Rules::base).map(Site::from);
    Opened::new(LineCutter::new(options.keeps_endings), Log { takes_paths, base })
}

pub fn is_entry(line: &[u8]) -> bool {
    after_time(line).is_some()
}

struct Log {
    takes_paths: bool,
    /// The site of `--base`, which itself would read the path `//xmlrpc.php` as a host.
    base: Option<Site>,
}

impl InputFormat for Log {
    fn split(&self, records: &mut Records) {
        records.pick_from_lines(Blanks::EmptyOrComment, |line| {
            let target = unescaped(target(line.bytes())?);
            match &self.base {
                _ if self.takes_paths || !target.starts_with(b"/") => Ok(target),
                Some(site) => Ok(site.locate(&target).into_owned().into()),
                None => Err(Problem::NoSite),
            }
        });
    }
}

/// What follows the time and the quote after it.
fn after_time(line: &[u8]) -> Option<&[u8]> {
    let fits = |(byte, wanted): (&u8, &u8)| match wanted {
        b'9' => byte.is_ascii_digit(),
        _ => byte == wanted || *wanted == b'?',
    };
    let is_time = |&at: &usize| {
        line[at..].get(..TIME.len()).is_some_and(|time| time.iter().zip(TIME).all(fits))
    };
    let at = memchr_iter(b'[', line).find(is_time)?;
    // In a table or in JSON, a whole entry can be one cell.
    let fields = &line[..at];
    (fields.ends_with(b" ") && !matches!(fields[0], b'"' | b'{')).then(|| &line[at + TIME.len()..])
}

fn target(line: &[u8]) -> Result<&[u8], Problem> {
    let Some(rest) = after_time(line) else {
        return Err(match trim_bytes(line) {
            Err(error) if error.is_blank_line() => error.into(),
            _ => Problem::NotLog,
        });
    };
    let request = &rest[..closing_quote(rest).ok_or(Problem::NotLog)?];
    let target = memchr(b' ', request).map_or(request, |space| &request[space + 1..]);
    let protocol = memrchr(b' ', target).filter(|&space| target[space..].starts_with(b" HTTP/"));
    match target[..protocol.unwrap_or(target.len())].trim_ascii() {
        // Idle connections, and the server's requests to itself.
        b"" | b"-" | b"*" => Err(UrlError::Empty.into()),
        target
            if target.len() < request.len()
                && (target[0] == b'/' || url_start(target) == Some(0)) =>
        {
            Ok(target)
        }
        _ => Err(Problem::NoRequest),
    }
}

fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// `\xNN` stands for a raw byte of the request, which may not be UTF-8, so it becomes `%NN`.
fn unescaped(mut rest: &[u8]) -> Cow<'_, [u8]> {
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let mut text = Vec::with_capacity(rest.len());
    loop {
        let (byte, len) = match rest {
            [] => return text.into(),
            [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (b'%', 2)
            }
            [b'\\', byte @ (b'"' | b'\\'), ..] => (*byte, 2),
            [b'\\', b'b', ..] => (0x08, 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'v', ..] => (0x0b, 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [byte, ..] => (*byte, 1),
        };
        text.push(byte);
        rest = &rest[len..];
    }
}
