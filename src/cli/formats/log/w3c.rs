//! W3C logs, as IIS and CloudFront write them. A directive names the columns of the rows below it:
//!
//! ```text
//! #Fields: date cs-method cs-uri-stem cs-uri-query sc-status
//! 2026-11-03 GET /path a=1 200
//! ```

use std::borrow::Cow;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memmem};
use percent_encoding::{percent_decode, percent_encode_byte};

use super::entry::{Entry, Name, dash_as_empty};
use crate::cli::engine::{Failure, UTF8_BOM};
use crate::cli::formats::Opening;
use crate::cli::formats::top_lines::TopLines;
use crate::cli::records::LineEnds;

const FIRST_DIRECTIVES: [&str; 6] =
    ["#Software:", "#Version:", "#Fields:", "#Date:", "#Start-Date:", "#Remark:"];

/// The columns that are read. Each one's index here is its place in a [`Row`].
const COLUMNS: [&str; 11] = [
    "cs-uri-stem",
    "cs-uri-query",
    "cs-uri",
    "cs-host",
    "x-host-header",
    "cs(Host)",
    "cs-method",
    "sc-status",
    "sc-bytes",
    "cs(Referer)",
    "cs(User-Agent)",
];

/// Whether the input starts with directives, of which one names the column of a URL. Otherwise they
/// are a list's comments.
pub(super) fn has_header(opening: &mut Opening) -> Result<bool, Failure> {
    let mut lines = TopLines::default();
    if FIRST_DIRECTIVES.iter().any(|name| opening.first_line.starts_with(name.as_bytes())) {
        while let Some(line) = lines.next(opening.feed)? {
            let line = opening.feed.pending().text.slice(line.start, line.end).bytes();
            if line.trim_ascii().first().is_some_and(|&first| first != b'#') {
                break;
            } else if line.starts_with(b"#Fields:") && memmem::find(line, b"cs-uri").is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The server that wrote the log, which decides how values are escaped.
#[derive(Clone, Copy, Default, PartialEq)]
enum Maker {
    #[default]
    Other,
    /// It writes a space as `+`.
    Iis,
    /// It escapes as a URL does, `%` included.
    CloudFront,
}

/// What the directives so far have said.
#[derive(Clone, Default)]
pub struct Header {
    maker: Maker,
    /// For each column, its index in [`COLUMNS`].
    places: Arc<[Option<usize>]>,
}

impl Header {
    /// Takes note of `line` if it is a directive.
    fn follow(&mut self, line: &[u8]) {
        // `cat` leaves each file's byte-order mark at the start of a line.
        let line = line.strip_prefix(UTF8_BOM).unwrap_or(line);
        if let Some(software) = line.strip_prefix(b"#Software:") {
            let is_iis = software.trim_ascii().starts_with(b"Microsoft");
            self.maker = if is_iis { Maker::Iis } else { Maker::Other };
        } else if let Some(names) = line.strip_prefix(b"#Fields:") {
            let place = |name: &[u8]| {
                COLUMNS.iter().position(|known| name.eq_ignore_ascii_case(known.as_bytes()))
            };
            self.places = names
                .split(u8::is_ascii_whitespace)
                .filter(|name| !name.is_empty())
                .map(place)
                .collect();
            if memmem::find(names, b"x-edge-").or(memmem::find(names, b"x-host-header")).is_some() {
                self.maker = Maker::CloudFront;
            } else if self.maker == Maker::CloudFront {
                self.maker = Maker::Other;
            }
        }
    }

    pub fn follow_all(&mut self, text: &[u8], line_ends: LineEnds) {
        if memchr(b'#', text).is_some() {
            line_ends.lines(text).for_each(|line| self.follow(&text[line.start..line.end]));
        }
    }

    /// Follows a directive, or else returns the row, if it has a cell for each column.
    pub fn read<'a>(&mut self, line: &'a [u8]) -> Option<Row<'a>> {
        let line = line.strip_prefix(UTF8_BOM).unwrap_or(line);
        if line.starts_with(b"#") {
            self.follow(line);
            return None;
        }
        let separator = if memchr(b'\t', line).is_some() { b'\t' } else { b' ' };
        // Some servers put quotes around a value with spaces, and IIS lets a value start with one.
        [false, true].into_iter().find_map(|heeds_quotes| {
            let (mut places, mut cells, mut start) = (self.places.iter(), [None; COLUMNS.len()], 0);
            for end in memchr_iter(separator, line).chain([line.len()]) {
                let cell = match &line[start..end] {
                    [b'"', inside @ .., b'"'] => inside,
                    [b'"', ..] if heeds_quotes => continue,
                    cell => cell,
                };
                if end > start || separator == b'\t' {
                    places.next()?.iter().for_each(|&place| cells[place] = Some(cell));
                }
                start = end + 1;
            }
            (places.len() == 0 && cells[0].or(cells[2]).is_some())
                .then_some(Row { maker: self.maker, cells })
        })
    }
}

pub struct Row<'a> {
    maker: Maker,
    cells: [Option<&'a [u8]>; COLUMNS.len()],
}

impl<'a> Row<'a> {
    /// Whether a `+` in the path was read as a space.
    pub fn has_plus(&self) -> bool {
        self.maker == Maker::Iis && self.cells[0].is_some_and(|path| path.contains(&b'+'))
    }

    /// Undoes the server's escapes in a part of a URL, and writes the bytes of `escaped` as `%NN`.
    fn url_part(&self, cell: &'a [u8], escaped: &[u8]) -> Cow<'a, [u8]> {
        // A fold has no early exit, which lets it be vectorized.
        let is_special = |byte| matches!(byte, b'%' | b'\\' | b'#' | b'?' | b'+');
        if !cell.iter().fold(false, |found, &byte| found | is_special(byte)) {
            return cell.into();
        }
        let (mut text, mut rest) = (Vec::with_capacity(cell.len()), cell);
        while let Some(&byte) = rest.first() {
            match byte {
                b'+' if self.maker == Maker::Iis && escaped.contains(&b'+') => text.extend(b"%20"),
                _ if byte != b'+' && escaped.contains(&byte) => {
                    text.extend(percent_encode_byte(byte).bytes())
                }
                _ => text.push(byte),
            }
            rest = &rest
                [if self.maker == Maker::CloudFront && rest.starts_with(b"%25") { 3 } else { 1 }..];
        }
        text.into()
    }
}

impl<'a> Entry<'a> for Row<'a> {
    fn logged(&self, name: Name) -> Option<Cow<'a, [u8]>> {
        let [path, query, uri, hosts @ .., method, status, bytes, referrer, agent] = self.cells;
        Some(match (name, path) {
            (Name::Url | Name::Path, None) => self.url_part(uri?, b"\\"),
            (Name::Url | Name::Path, Some(path)) => {
                // IIS writes the path decoded.
                let path = self.url_part(path, b"\\#?+");
                match query.map(dash_as_empty).filter(|query| !query.is_empty()) {
                    Some(query) => [&path, &b"?"[..], &self.url_part(query, b"\\")].concat().into(),
                    None => path,
                }
            }
            (Name::Host, _) => hosts
                .into_iter()
                .flatten()
                .min_by_key(|host| dash_as_empty(host).is_empty())?
                .into(),
            (Name::Method, _) => method?.into(),
            (Name::Status, _) => status?.into(),
            (Name::Bytes, _) => bytes?.into(),
            (Name::Referrer, _) => self.url_part(referrer?, b"\\"),
            (Name::Agent, _) => match self.maker {
                Maker::Iis => {
                    agent?.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect()
                }
                Maker::CloudFront => {
                    Vec::from_iter(percent_decode(&self.url_part(agent?, b""))).into()
                }
                Maker::Other => agent?.into(),
            },
        })
    }
}
