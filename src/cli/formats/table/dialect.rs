//! A table's delimiter, and the quoting of one cell, read and written.

use std::borrow::Cow;

use fearless_simd::{Level, Simd};

use crate::bytes::{Buffer, Span};
use crate::cli::formats::Request;

pub const MAX_COLUMNS: usize = 100_000;
/// The delimiters that are detected without `-d`.
pub const DELIMITERS: [u8; 4] = *b",\t;|";

#[derive(Clone, Copy)]
pub struct Dialect {
    pub level: Level,
    /// Any of these ends a cell. Line feeds fill the unused places.
    pub delimiters: [u8; 4],
    pub has_quotes: bool,
}

impl Dialect {
    /// A table has at most one delimiter. Until it is known, each candidate is taken to end a cell.
    pub fn new(request: &Request, delimiters: &[u8]) -> Self {
        let delimiters = std::array::from_fn(|at| delimiters.get(at).copied().unwrap_or(b'\n'));
        Self { level: request.level, delimiters, has_quotes: !request.quotes_are_text }
    }

    pub fn is_delimiter(self, byte: u8) -> bool {
        let [a, b, c, d] = self.delimiters;
        (byte == a) | (byte == b) | (byte == c) | (byte == d)
    }

    /// The text of a cell.
    pub fn text(self, cell: &[u8]) -> Cow<'_, [u8]> {
        if self.has_quotes { unquoted(cell) } else { cell.into() }
    }

    /// Like [`Self::text`], but quicker for the usual cell.
    #[inline(always)]
    pub fn span_text<S: Simd>(self, simd: S, cell: Span<'_>) -> Cow<'_, [u8]> {
        match cell.bytes() {
            [b'"', inside @ .., b'"']
                if self.has_quotes && !cell.narrow(inside).has_any(simd, b"\"") =>
            {
                inside.into()
            }
            plain @ [b'#'..=b'~', ..] => plain.into(),
            other => self.text(other),
        }
    }
}

/// The added column holds letters, digits, `_` and `-` unquoted, so none of those can be a delimiter.
pub fn is_delimiter(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"\"\r\n_-".contains(&byte)
}

/// A cell that is not properly quoted from end to end is taken as it stands.
fn unquoted(cell: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inside @ .., b'"'] = cell.trim_ascii() else { return Cow::Borrowed(cell) };
    if memchr::memchr(b'"', inside).is_none() {
        return Cow::Borrowed(inside);
    }
    let (mut text, mut bytes) = (Vec::with_capacity(inside.len()), inside.iter());
    while let Some(&byte) = bytes.next() {
        if byte == b'"' && bytes.next() != Some(&b'"') {
            return Cow::Borrowed(cell);
        }
        text.push(byte);
    }
    Cow::Owned(text)
}

/// Writes `text` so that it stays one cell, and so that a spreadsheet does not run it.
#[inline(always)]
pub fn write_cell(text: &[u8], delimiter: u8, out: &mut Buffer) {
    let is_formula = matches!(text.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', ..]);
    // A fold has no early exit, which lets it be vectorized.
    let needs_quotes = text.iter().fold(false, |found, &byte| {
        found | (byte == delimiter) | matches!(byte, b'"' | b'\r' | b'\n')
    });
    if !is_formula && !needs_quotes {
        out.extend(text);
        return;
    }
    out.push_first([b'"'], needs_quotes.into());
    out.push_first([b'\''], is_formula.into());
    for &byte in text {
        out.push_first([byte; 2], if byte == b'"' { 2 } else { 1 });
    }
    out.push_first([b'"'], needs_quotes.into());
}
