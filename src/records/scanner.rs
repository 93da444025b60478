//! Where cells and rows end: the one reading of CSV quoting and of line ends.
//!
//! A quote opens a quoted cell only as the cell's first byte, and elsewhere is text, as in `5" disk`.

use std::ops::ControlFlow::{self, Break, Continue};

use fearless_simd::{Level, dispatch};

use super::Failure;
use crate::text::{Marks, Span};

/// Which bytes end an input's lines. Its first line decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineEnds {
    #[default]
    Undecided,
    /// LF and CRLF.
    Lf,
    /// Those, and a bare CR too.
    Cr,
}

impl LineEnds {
    pub fn decide(&mut self, first_seen: Self) {
        if *self == Self::Undecided {
            *self = first_seen;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Lines,
    /// With no delimiter, each row is one cell.
    Table {
        delimiter: Option<u8>,
    },
}

pub enum Boundary {
    Cell {
        end: usize,
    },
    /// The end of a row's last cell, and the start of the next row.
    Row {
        end: usize,
        next: usize,
    },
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
pub struct Scanner {
    syntax: Syntax,
    pub line_ends: LineEnds,
    quoting: Quoting,
    /// The end of the last whole row.
    pub row_start: usize,
    scanned: usize,
}

impl Scanner {
    pub fn new(syntax: Syntax, line_ends: LineEnds) -> Self {
        Self { syntax, line_ends, quoting: Quoting::Outside, row_start: 0, scanned: 0 }
    }

    pub fn is_in_quotes(&self) -> bool {
        matches!(self.quoting, Quoting::Inside { .. })
    }

    /// Moves `row_start` past every whole row.
    pub fn skip_rows(&mut self, text: Span, is_whole: bool) -> Result<(), Failure> {
        let fresh = &text.bytes()[self.scanned..];
        let is_plain = self.line_ends == LineEnds::Lf
            && self.quoting == Quoting::Outside
            && (self.syntax == Syntax::Lines || memchr::memchr(b'"', fresh).is_none());
        if is_plain {
            self.row_start =
                memchr::memrchr(b'\n', fresh).map_or(self.row_start, |at| self.scanned + at + 1);
            self.scanned = text.len();
        }
        // While line ends are undecided, one row may be all it takes to allow the short cut.
        let was_undecided = self.line_ends == LineEnds::Undecided;
        let stop = |boundary| {
            if was_undecided && matches!(boundary, Boundary::Row { .. }) {
                Break(())
            } else {
                Continue(())
            }
        };
        match self.scan(text, is_whole, stop)? {
            Break(()) => self.skip_rows(text, is_whole),
            Continue(()) => Ok(()),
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
        // A CR at the very end may be half of a CRLF.
        let held_back = !is_whole && self.scanned < text.len() && text.bytes().ends_with(b"\r");
        let text = text.slice(0, text.len() - usize::from(held_back));
        let needles = match self.syntax {
            Syntax::Lines => [b'\n', b'\r', b'\n', b'\n'],
            Syntax::Table { delimiter } => [b'\n', b'\r', b'"', delimiter.unwrap_or(b'\n')],
        };
        let (start, bytes) = (self.scanned, text.bytes());
        let mut marks = Marks::default();
        for block_start in (start..text.len()).step_by(Marks::BLOCK_LEN) {
            for &at in dispatch!(Level::new(), simd => marks.in_block::<_, 6>(simd, text, block_start, &needles))
            {
                if let Some(boundary) =
                    self.step(bytes, at).map_err(|Unclosed| Failure::UnclosedQuote)?
                    && visit(boundary).is_break()
                {
                    self.scanned = at + 1;
                    return Ok(Break(()));
                }
            }
        }
        self.scanned = bytes.len();
        if !is_whole || self.row_start == bytes.len() {
            return Ok(Continue(()));
        }
        if self.is_in_quotes() || self.end_quoting(bytes, bytes.len()).is_err() {
            return Err(Failure::UnclosedQuote);
        }
        self.row_start = bytes.len();
        Ok(visit(Boundary::Row { end: bytes.len(), next: bytes.len() }))
    }

    #[inline(always)]
    fn step(&mut self, bytes: &[u8], at: usize) -> Result<Option<Boundary>, Unclosed> {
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
                if at == self.row_start
                    || self.syntax == (Syntax::Table { delimiter: Some(bytes[at - 1]) })
                {
                    self.quoting = Quoting::Inside { spans_lines: false };
                }
            }
            _ => {
                self.end_quoting(bytes, at)?;
                return Ok(if is_line_end {
                    self.end_row(bytes, at)
                } else {
                    Some(Boundary::Cell { end: at })
                });
            }
        }
        Ok(None)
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
    fn end_row(&mut self, bytes: &[u8], at: usize) -> Option<Boundary> {
        let end = if bytes[at] == b'\n' {
            self.line_ends.decide(LineEnds::Lf);
            at - usize::from(at > self.row_start && bytes[at - 1] == b'\r')
        } else if self.line_ends == LineEnds::Lf || bytes.get(at + 1) == Some(&b'\n') {
            return None;
        } else {
            self.line_ends = LineEnds::Cr;
            at
        };
        self.row_start = at + 1;
        Some(Boundary::Row { end, next: at + 1 })
    }
}

struct Unclosed;
