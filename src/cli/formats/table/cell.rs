//! The quoting of one cell, read and written.

use std::borrow::Cow;

use crate::bytes::Buffer;

/// The text of a cell. One that is not properly quoted from end to end is taken as it stands.
#[inline(always)]
pub fn unquoted(cell: &[u8]) -> Cow<'_, [u8]> {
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
