//! Where cells and rows end: the one reading of CSV quoting.
//!
//! A quote opens a quoted cell only at the cell's start, after any spaces, and elsewhere is text, as in `5" disk`.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use fearless_simd::{Level, Simd, dispatch};

use super::cell::unquoted;
use super::regular::RegularRows;
use crate::bytes::{Buffer, Offsets, Span};
use crate::cli::engine::{Framer, Pending, ReadError};
use crate::cli::formats::line_ends::LineEnds;
use crate::cli::formats::{Failure, ReadOptions};

pub const MAX_COLUMNS: usize = 100_000;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub level: Level,
    /// With none, each row is one cell.
    pub delimiter: Option<u8>,
    pub has_quotes: bool,
}

impl Dialect {
    pub fn new(options: &ReadOptions, delimiter: u8) -> Self {
        Self {
            level: options.level,
            delimiter: Some(delimiter),
            has_quotes: !options.quotes_are_text,
        }
    }

    /// The text of a cell.
    #[inline(always)]
    pub fn text(self, cell: &[u8]) -> Cow<'_, [u8]> {
        if self.has_quotes { unquoted(cell) } else { cell.into() }
    }

    /// The same, but quicker for the usual quoted cell.
    #[inline(always)]
    pub fn span_text<S: Simd>(self, simd: S, cell: Span<'_>) -> Cow<'_, [u8]> {
        match cell.bytes() {
            [b'"', inside @ .., b'"']
                if self.has_quotes && !cell.narrow(inside).has_any(simd, b"\"") =>
            {
                inside.into()
            }
            other => self.text(other),
        }
    }

    /// The trimmed cells of the first row of `text`, for a look at a few rows. `None` if it has an
    /// unclosed quote or too many cells.
    pub fn cells(self, text: &[u8]) -> Option<Vec<String>> {
        let (mut row, mut cells, mut start) = (Buffer::default(), Vec::new(), 0);
        row.extend(text);
        let flow = RowScanner::new(self, LineEnds::Lf).scan(row.span_from(0), true, |boundary| {
            for &end in boundary.cell_ends() {
                cells
                    .push(String::from_utf8_lossy(&self.text(&text[start..end])).trim().to_owned());
                start = end + 1;
            }
            let is_done = matches!(boundary, Boundary::Row { .. }) || cells.len() > MAX_COLUMNS;
            if is_done { Break(()) } else { Continue(()) }
        });
        cells.resize(cells.len().max(1), String::new());
        (flow.is_ok() && cells.len() <= MAX_COLUMNS).then_some(cells)
    }
}

pub enum Boundary<'a> {
    /// The ends of some cells of one row, which goes on.
    Cells(&'a [usize]),
    /// The end of a row's last cell, and the start of the next row.
    Row { end: usize, next: usize },
}

impl Boundary<'_> {
    #[inline(always)]
    pub fn cell_ends(&self) -> &[usize] {
        match self {
            Self::Cells(ends) => ends,
            Self::Row { end, .. } => std::slice::from_ref(end),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Outside,
    Inside {
        spans_lines: bool,
    },
    /// Just after a quote that ends the cell's quoting, unless another follows at once.
    Closed {
        at: usize,
        spans_lines: bool,
    },
}

/// Scans a text that starts with a row, picking up where it left off as the text grows.
pub struct RowScanner {
    dialect: Dialect,
    pub line_ends: LineEnds,
    quoting: Quoting,
    /// The end of the last whole row.
    pub row_start: usize,
    scanned: usize,
    /// What framing found at the start of a chunk, so that splitting it need not look again.
    pub first_rows: RegularRows,
}

impl Framer for RowScanner {
    type Error = Failure;

    fn advance(&mut self, Pending { text, is_whole }: Pending) -> Result<(), Failure> {
        let bytes = text.bytes();
        if self.quoting == Quoting::Outside
            && memchr::memchr(b'"', &bytes[self.scanned..]).is_none()
        {
            let ending = self.line_ends.last_ending(bytes, self.scanned, is_whole);
            self.row_start = ending.map_or(self.row_start, |ending| ending.end);
            self.scanned = self.line_ends.settled_len(bytes, is_whole);
        }
        let mut first_rows = std::mem::take(&mut self.first_rows);
        // The last chunk left the start of a row, which has been scanned alone.
        if self.row_start == 0 && self.scanned < Offsets::BLOCK_LEN && self.may_be_regular() {
            self.find_regular(text, &mut first_rows);
            if first_rows.end > 0 {
                (self.row_start, self.scanned, self.quoting) =
                    (first_rows.end, first_rows.end, Quoting::Outside);
            }
        }
        let outcome = self.scan(text, is_whole, |_| Continue(()));
        self.first_rows = first_rows;
        outcome.map(drop)
    }

    fn whole_len(&self) -> usize {
        self.row_start
    }

    fn open_len(&self, rest: &[u8]) -> usize {
        self.line_ends.settled_len(rest, false)
    }

    fn most_records(text: &[u8]) -> usize {
        LineEnds::most_in(text)
    }
}

impl RowScanner {
    pub fn new(dialect: Dialect, line_ends: LineEnds) -> Self {
        Self {
            dialect,
            line_ends,
            quoting: Quoting::Outside,
            row_start: 0,
            scanned: 0,
            first_rows: RegularRows::default(),
        }
    }

    fn is_in_quotes(&self) -> bool {
        matches!(self.quoting, Quoting::Inside { .. })
    }

    /// Names the likely cause of a row that is too long.
    pub fn explain(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Read(ReadError::TooLong) if self.is_in_quotes() => Failure::TooLongInQuotes,
            other => other,
        }
    }

    /// Reports each new boundary in `text` until `visit` breaks. If `is_whole`, no more will come.
    #[inline(always)]
    pub fn scan(
        &mut self,
        text: Span,
        is_whole: bool,
        mut visit: impl FnMut(Boundary) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Failure> {
        let bytes = text.bytes();
        let text = text.slice(0, self.line_ends.settled_len(bytes, is_whole));
        let Dialect { level, delimiter, has_quotes } = self.dialect;
        let needles =
            [b'\n', b'\r', if has_quotes { b'"' } else { b'\n' }, delimiter.unwrap_or(b'\n')];
        let (mut offsets, mut regular) = (Offsets::default(), std::mem::take(&mut self.first_rows));
        if self.scanned == 0
            && self.pass_regular(text, &regular, &mut offsets, &mut visit).is_break()
        {
            return Ok(Break(()));
        }
        while self.scanned < text.len() {
            let block = self.scanned;
            if block == self.row_start && self.may_be_regular() {
                self.find_regular(
                    text.slice(0, text.len().min(block + Offsets::BLOCK_LEN)),
                    &mut regular,
                );
                if self.pass_regular(text, &regular, &mut offsets, &mut visit).is_break() {
                    return Ok(Break(()));
                } else if self.scanned > block {
                    continue;
                }
            }
            self.scanned = text.len().min(block + Offsets::BLOCK_LEN);
            for end @ &at in
                dispatch!(level, simd => offsets.in_block::<_, 6>(simd, text, block, &needles))
            {
                let Some(boundary) =
                    self.step(bytes, end).map_err(|Unclosed| Failure::UnclosedQuote)?
                else {
                    continue;
                };
                if visit(boundary).is_break() {
                    self.scanned = at + 1;
                    return Ok(Break(()));
                }
                // Most of this block is used, so the fast route may try again.
                if self.row_start > block + Offsets::BLOCK_LEN / 2 {
                    self.scanned = self.row_start;
                    break;
                }
            }
        }
        if !is_whole || self.row_start == bytes.len() {
            return Ok(Continue(()));
        }
        if self.is_in_quotes() || self.end_quoting(bytes, bytes.len()).is_err() {
            return Err(Failure::UnclosedQuote);
        }
        self.row_start = bytes.len();
        Ok(visit(Boundary::Row { end: bytes.len(), next: bytes.len() }))
    }

    fn may_be_regular(&self) -> bool {
        self.line_ends == LineEnds::Lf && self.dialect.has_quotes
    }

    fn find_regular(&self, text: Span, rows: &mut RegularRows) {
        let (start, delimiter) = (self.row_start, self.dialect.delimiter.unwrap_or(b'\n'));
        dispatch!(self.dialect.level, simd => rows.find(simd, text, start, delimiter));
    }

    /// Reports the boundaries of `rows`, which start at the next row.
    #[inline(always)]
    fn pass_regular(
        &mut self,
        text: Span,
        rows: &RegularRows,
        offsets: &mut Offsets,
        visit: &mut impl FnMut(Boundary) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (bytes, limit) = (text.bytes(), rows.end.min(text.len()));
        for block in (self.row_start..limit).step_by(Offsets::BLOCK_LEN) {
            let ends =
                dispatch!(self.dialect.level, _ => rows.ends_in_block(block, limit, offsets));
            for ends in ends.split_inclusive(|&at| bytes[at] == b'\n') {
                match ends.split_last().filter(|&(&at, _)| bytes[at] == b'\n') {
                    Some((&at, cell_ends)) => {
                        let row_end = self.end_row(bytes, at).expect("a line feed ends a row");
                        self.scanned = self.row_start;
                        visit(Boundary::Cells(cell_ends))?;
                        visit(row_end)?;
                    }
                    None => visit(Boundary::Cells(ends))?,
                }
            }
        }
        Continue(())
    }

    #[inline(always)]
    fn step<'a>(
        &mut self,
        bytes: &[u8],
        end @ &at: &'a usize,
    ) -> Result<Option<Boundary<'a>>, Unclosed> {
        let byte = bytes[at];
        let is_line_end = matches!(byte, b'\n' | b'\r');
        match (self.quoting, byte) {
            (Quoting::Inside { spans_lines }, b'"') => {
                self.quoting = Quoting::Closed { at, spans_lines }
            }
            (Quoting::Inside { spans_lines }, _) => {
                self.quoting = Quoting::Inside { spans_lines: spans_lines || is_line_end }
            }
            (Quoting::Closed { at: closed, spans_lines }, b'"') if closed + 1 == at => {
                self.quoting = Quoting::Inside { spans_lines }
            }
            (_, b'"') => {
                self.end_quoting(bytes, at + 1)?;
                if self.starts_cell(&bytes[self.row_start..at]) {
                    self.quoting = Quoting::Inside { spans_lines: false };
                }
            }
            _ => {
                self.end_quoting(bytes, at)?;
                return Ok(if is_line_end {
                    self.end_row(bytes, at)
                } else {
                    Some(Boundary::Cells(std::slice::from_ref(end)))
                });
            }
        }
        Ok(None)
    }

    /// Whether a cell has only spaces so far, at the end of `row`.
    #[inline(always)]
    fn starts_cell(&self, row: &[u8]) -> bool {
        let is_delimiter = |byte: u8| Some(byte) == self.dialect.delimiter;
        row.iter()
            .rfind(|&&byte| byte != b' ' || is_delimiter(byte))
            .is_none_or(|&byte| is_delimiter(byte))
    }

    /// Text may follow a closing quote, as in `"Best" shoes`. But if the quotes spanned lines, the
    /// first was never closed, and the second opens a cell of a later row.
    #[inline(always)]
    fn end_quoting(&mut self, bytes: &[u8], cell_end: usize) -> Result<(), Unclosed> {
        match std::mem::replace(&mut self.quoting, Quoting::Outside) {
            Quoting::Closed { at, spans_lines: true }
                if !bytes[at + 1..cell_end].trim_ascii().is_empty() =>
            {
                Err(Unclosed)
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn end_row(&mut self, bytes: &[u8], at: usize) -> Option<Boundary<'static>> {
        let ending = self.line_ends.ending_at(bytes, at)?;
        self.row_start = ending.end;
        Some(Boundary::Row { end: ending.start, next: ending.end })
    }
}

struct Unclosed;
