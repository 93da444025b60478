//! Access logs in the common or combined format, as Apache and nginx write them:
//!
//! ```text
//! 192.0.2.1 - user [03/Nov/2026:08:15:00 +0000] "GET /path?query HTTP/1.1" 200 5 …
//! ```

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use super::lines::cut_lines;
use super::text::url_start;
use super::{Cutter, Opening, Request, Site, Splitter};
use crate::cli::engine::Failure;
use crate::cli::records::{Place, Problem, Records};
use crate::rules::{Rules, UrlError, trim_bytes};

const NOT_LOG: Problem = Problem::new("no access log entry").showing(Place::Record);
const NO_REQUEST: Problem = Problem::new("no request for a page").showing(Place::Record);
const NO_SITE: Problem = Problem::new("a path with no host")
    .showing(Place::Record)
    .with_way_out("name the log's site with --site URL");

/// `9` stands for a digit, and `?` for any byte.
const TIME: &[u8] = b"[99/???/9999:99:99:99 ?9999] \"";

pub(super) fn open(opening: &Opening) -> Result<Box<dyn Cutter>, Failure> {
    Ok(cut_lines(opening, Log))
}

pub fn is_entry(line: &[u8]) -> bool {
    after_time(line).is_some()
}

#[derive(Clone)]
struct Log;

impl Splitter for Log {
    fn split(&mut self, records: &mut Records, request: &Request) {
        let takes_paths =
            request.site.is_some() || request.reads_keys() || request.rules() == Some(&Rules::Php);
        // `--base` itself would read the path `//xmlrpc.php` as a host.
        let base = request.base().map(Site::from);
        records.pick_from_lines(request.level, |line| {
            let target = unescaped(target(line)?);
            match &base {
                _ if takes_paths || !target.starts_with(b"/") => Ok(target),
                Some(site) => Ok(site.locate(&target).into()),
                None => Err(NO_SITE),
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
            _ => NOT_LOG,
        });
    };
    let request = &rest[..closing_quote(rest).ok_or(NOT_LOG)?];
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
        _ => Err(NO_REQUEST),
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
