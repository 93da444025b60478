//! An input whose format is being detected. Every decision here waits for the bytes that it needs.

use std::sync::Arc;

use memchr::{memchr, memchr2};

use super::{Chunk, Column, FormatName, Request};
use crate::cli::engine::{Failure, Feed, Origin, Pending};
use crate::cli::records::Input;
use crate::cli::terminal::quoted;

/// A header or a key must be among this many lines or rows, and this many bytes.
pub const MAX_TOP_LINES: usize = 1000;
pub const MAX_TOP_LEN: usize = 16 << 20;
/// This much of the first line shows the format. It has room for a log's longest request.
const SAMPLE_LEN: usize = 16 << 10;
const MAX_LEADING_BLANKS_LEN: usize = 64 << 10;

/// What an input's output looks like. Inputs that differ in this cannot share one output.
#[derive(Clone, PartialEq)]
pub(super) enum Layout {
    Lines,
    Objects,
    /// The names are in lower case, and empty if there is no header.
    Rows {
        delimiter: u8,
        names: Vec<String>,
    },
}

pub(super) struct Opening<'a> {
    pub feed: &'a mut Feed,
    pub request: &'a Arc<Request>,
    /// The byte-order mark, or nothing.
    pub bom: &'static [u8],
    /// The start of the first line that is not blank.
    pub first_line: Vec<u8>,
    pub extension: Option<String>,
    /// Whether the first input was a table or JSON Lines.
    pub follows_columns: bool,

    // The input's first chunk. A format may put its heading there, and it holds no records.
    pub chunk: &'a mut Chunk,
    pub input: &'a mut Input,
    pub layout: Layout,
}

impl<'a> Opening<'a> {
    pub fn new(
        origin: &Origin,
        feed: &'a mut Feed,
        request: &'a Arc<Request>,
        chunk: &'a mut Chunk,
        input: &'a mut Input,
    ) -> Result<Self, Failure> {
        let bom = feed.skip_bom()?;
        // `--from lines` does not wait here, so that even a blank line is answered at once.
        let first_line = first_line(feed, request.format() != Some(FormatName::Lines))?;
        if request.encoding.is_none() && bom.is_empty() && is_utf16(&first_line) {
            let cause =
                "this is UTF-16 with no byte-order mark; use --encoding utf-16le or utf-16be";
            return Err(Failure::OfInput(cause.to_owned()));
        }
        let extension = origin.extension();
        Ok(Self {
            feed,
            request,
            bom,
            first_line,
            extension,
            follows_columns: false,
            chunk,
            input,
            layout: Layout::Lines,
        })
    }

    /// Has `find` look for each field that the command named. If a needed one is missing, `refusal`
    /// is given its quoted name, and words the message.
    pub fn find_fields<T>(
        &mut self,
        find: impl FnMut(&Column) -> Option<T>,
        refusal: impl Fn(String) -> String,
    ) -> Result<Vec<Option<T>>, Failure> {
        let fields = &self.request.fields;
        let places: Vec<_> = fields.iter().map(|field| &field.column).map(find).collect();
        self.input.has_fields = places.iter().map(Option::is_some).collect();
        match fields.iter().zip(&places).find(|(field, place)| field.is_needed && place.is_none()) {
            Some((field, _)) => {
                Err(Failure::OfInput(refusal(quoted(field.column.name().as_bytes()))))
            }
            None => Ok(places),
        }
    }
}

fn first_line(feed: &mut Feed, skips_blank_lines: bool) -> Result<Vec<u8>, Failure> {
    let is_blank = |byte: &&u8| match byte {
        b'\n' | b'\r' => skips_blank_lines,
        _ => byte.is_ascii_whitespace() || **byte == 0,
    };
    loop {
        let Pending { text, is_whole } = feed.pending();
        let blank_len = text.bytes().iter().take_while(is_blank).count();
        if blank_len > MAX_LEADING_BLANKS_LEN {
            return Ok(Vec::new());
        }
        let rest = &text.bytes()[blank_len..text.len().min(blank_len + SAMPLE_LEN)];
        // XML may have no line ends, so a whole tag is enough. Syslog's `<134>` is no tag.
        let tag_len = memchr(b'>', rest)
            .filter(|_| rest[0] == b'<' && !rest[1].is_ascii_digit())
            .map(|at| at + 1);
        let rest = &rest[..tag_len.unwrap_or(rest.len())];
        match memchr2(b'\n', b'\r', rest).or(tag_len) {
            Some(len) => return Ok(rest[..len].to_vec()),
            None if is_whole || rest.len() == SAMPLE_LEN => return Ok(rest.to_vec()),
            None => feed.read_more(0)?,
        }
    }
}

/// In UTF-16, every ASCII character has a zero byte, always on the same side.
fn is_utf16(line: &[u8]) -> bool {
    let zeros_from =
        |start: usize| line.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros_from(0), zeros_from(1));
    even.min(odd) == 0 && (even + odd >= 2 || line.len() == 2) && 5 * (even + odd) >= line.len()
}
