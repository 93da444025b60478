//! Splitting a chunk into table rows, and taking one cell from each.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::scanner::{Boundary, LineEnds, Scanner, Syntax};
use crate::text::{Extent, Texts};

/// The shape of a table, as its heading gave it.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub delimiter: u8,
    /// The number of columns.
    pub width: usize,
    /// The index of the chosen one.
    pub column: usize,
}

impl Table {
    pub fn syntax(self) -> Syntax {
        Syntax::Table { delimiter: (self.width > 1).then_some(self.delimiter) }
    }
}

/// A whole record, where that is more than its text.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Without its line ending.
    pub extent: Extent,
    pub cell_count: usize,
}

/// Finds the rows in `chunk`, a part of the buffer of `cells`, and the chosen cell of each.
pub fn split_rows(
    cells: &mut Texts,
    rows: &mut Vec<Row>,
    chunk: Extent,
    table: Table,
    line_ends: LineEnds,
) {
    let (mut row_start, mut cell_start, mut cell_count) = (chunk.start, chunk.start, 0);
    let mut chosen = Extent::default();
    let scanned = Scanner::new(table.syntax(), line_ends).scan(
        cells.buffer.span(chunk),
        true,
        #[inline(always)]
        |boundary| {
            let (Boundary::Cell { end } | Boundary::Row { end, .. }) = boundary;
            let end = chunk.start + end;
            if cell_count == table.column {
                chosen = Extent::new(cell_start, end);
            }
            (cell_start, cell_count) = (end + 1, cell_count + 1);
            if let Boundary::Row { next, .. } = boundary {
                rows.push(Row { extent: Extent::new(row_start, end), cell_count });
                cells.extents.push(std::mem::take(&mut chosen));
                (row_start, cell_start, cell_count) = (chunk.start + next, chunk.start + next, 0);
            }
            ControlFlow::Continue(())
        },
    );
    assert!(scanned.is_ok(), "the cutter passes only whole rows");

    for cell in &mut cells.extents {
        *cell = match unquoted(cells.buffer.at(*cell)) {
            Cow::Borrowed(text) => cells.buffer.extent_of(text),
            Cow::Owned(text) => cells.buffer.extend(&text),
        };
    }
}

/// The text of a cell. One that is not properly quoted from end to end is taken as it stands.
#[inline(always)]
pub fn unquoted(cell: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inside @ .., b'"'] = cell.trim_ascii_end() else { return Cow::Borrowed(cell) };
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
