//! Where cells and rows end: the one reading of CSV quoting.
//!
//! A quote opens a quoted cell only at the cell's start, after any spaces. Elsewhere it is text, as
//! in `5" disk`.

use fearless_simd::dispatch;

use super::dialect::{Dialect, MAX_COLUMNS};
use super::marks::Marks;
use super::regular::try_mark_rows;
use crate::cli::engine::{Failure, Framer, Pending};
use crate::cli::records::LineEnds;

pub const NO_QUOTES: &str = "to read quotes as text, use --no-quotes";

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    CellStart,
    Unquoted,
    Quoted {
        spans_lines: bool,
    },
    /// Just after a quote that closes the cell, unless another follows at once.
    Closed {
        spans_lines: bool,
    },
    /// The cell must end here. Text may follow a closing quote, as in `"Best" shoes`, but not if
    /// the quotes spanned lines. In that case the first quote was never closed, and the second one
    /// opens a cell of a later row.
    MustEnd,
}

/// Scans a text that starts with a row, picking up where it left off as the text grows.
pub struct RowScanner {
    dialect: Dialect,
    pub line_ends: LineEnds,
    pub marks: Marks,
    /// The end of the last whole row.
    whole_len: usize,
    scanned: usize,
    state: State,
}

impl Framer for RowScanner {
    fn advance(&mut self, Pending { text, is_whole }: Pending) -> Result<(), Failure> {
        self.marks.make_room(text.len());
        loop {
            if self.scanned == self.whole_len && self.line_ends == LineEnds::Lf {
                let (dialect, marks) = (self.dialect, &mut self.marks.0);
                self.whole_len = dispatch!(dialect.level, simd => try_mark_rows(simd, text, self.whole_len, dialect, marks));
                self.scanned = self.whole_len;
            }
            if !self.scan_row(text.bytes(), is_whole)? || self.whole_len == text.len() {
                return Ok(());
            }
        }
    }

    fn whole_len(&self) -> usize {
        self.whole_len
    }

    fn open_len(&self, rest: &[u8]) -> usize {
        self.line_ends.settled_len(rest, false)
    }

    fn too_long(&self) -> Failure {
        match self.state {
            State::Quoted { .. } => Failure::AtLine(format!(
                "an unclosed quote, or a row longer than the limit of 16 MiB ({NO_QUOTES})"
            )),
            _ => Failure::TooLong,
        }
    }
}

impl RowScanner {
    pub fn new(dialect: Dialect, line_ends: LineEnds) -> Self {
        let (marks, whole_len, scanned, state) = Default::default();
        Self { dialect, line_ends, marks, whole_len, scanned, state }
    }

    /// Marks the next row a byte at a time, and says whether it is whole.
    pub fn scan_row(&mut self, text: &[u8], is_whole: bool) -> Result<bool, Failure> {
        use State::{CellStart, Closed, MustEnd, Quoted, Unquoted};
        let unclosed = || {
            Failure::AtLine(format!(
                "an unclosed quote: the row that starts here runs on into later ones ({NO_QUOTES})"
            ))
        };
        self.marks.make_room(text.len());
        let (start, end) = (self.scanned, self.line_ends.settled_len(text, is_whole));
        for at in start..end {
            let is_line_end = matches!(text[at], b'\n' | b'\r');
            self.state = match (self.state, text[at]) {
                (Quoted { spans_lines }, b'"') => Closed { spans_lines },
                (Quoted { spans_lines }, _) => Quoted { spans_lines: spans_lines || is_line_end },
                (Closed { spans_lines }, b'"') => Quoted { spans_lines },
                _ if is_line_end && self.line_ends.ending_at(text, at).is_some() => {
                    self.marks.set(at);
                    (self.whole_len, self.scanned, self.state) = (at + 1, at + 1, CellStart);
                    return Ok(true);
                }
                (_, byte) if self.dialect.is_delimiter(byte) => {
                    self.marks.set(at);
                    CellStart
                }
                (CellStart, b' ') => CellStart,
                (CellStart, b'"') if self.dialect.has_quotes => Quoted { spans_lines: false },
                (Closed { spans_lines: true } | MustEnd, byte) if byte.is_ascii_whitespace() => {
                    MustEnd
                }
                (Closed { spans_lines: true } | MustEnd, _) => return Err(unclosed()),
                _ => Unquoted,
            };
        }
        self.scanned = end.max(start);
        if !is_whole || self.whole_len == end {
            return Ok(false);
        } else if let Quoted { .. } = self.state {
            return Err(unclosed());
        }
        self.marks.set(end);
        self.whole_len = end;
        Ok(true)
    }
}

/// The trimmed cells of a row, or none if a quote is unclosed. It is too slow for every row.
pub fn cells(dialect: Dialect, text: &[u8]) -> Vec<String> {
    let (mut scanner, mut cells) = (RowScanner::new(dialect, LineEnds::Lf), Vec::new());
    if scanner.scan_row(text, true).is_ok() {
        scanner.marks.for_each_row(
            dialect.level,
            &text[..scanner.whole_len],
            LineEnds::Lf,
            MAX_COLUMNS,
            |row| {
                let texts = (0..)
                    .map_while(|column| row.cell(column))
                    .map(|cell| dialect.text(&text[cell.start..cell.end]));
                cells = texts
                    .take(MAX_COLUMNS)
                    .map(|text| String::from_utf8_lossy(&text).trim().to_owned())
                    .collect();
            },
        );
    }
    cells
}
