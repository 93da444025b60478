//! Looking ahead at the first rows of an input, before its delimiter is known.

use std::ops::ControlFlow::{Break, Continue};

use super::scanner::{Boundary, Dialect, RowScanner};
use crate::cli::engine::{Feed, Framer, Pending};
use crate::cli::formats::failure::listed;
use crate::cli::formats::line_ends::LineEnds;
use crate::cli::formats::{Failure, ReadOptions};

pub const MAX_TOP_ROWS: usize = 1000;
const MAX_TOP_LEN: usize = 16 << 20;
/// Finding that a quote is unclosed reads far ahead, so it is forgiven only this often.
const MAX_UNCLOSED: usize = 8;

/// One of the first rows, split at one delimiter.
#[derive(Clone)]
pub struct TopRow {
    pub delimiter: u8,
    pub cells: Vec<String>,
    /// Offsets in the input: where the row's last cell ends, and where the next row starts.
    pub end: usize,
    pub next: usize,
    pub line_ends: LineEnds,
}

impl TopRow {
    pub fn position(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.cells.iter().position(|cell| cell.to_lowercase() == name)
    }

    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(String::is_empty)
    }
}

/// A row, split at each delimiter under which its quotes close.
pub struct Splits(pub Vec<TopRow>);

impl Splits {
    /// The first of the widest.
    pub fn widest(&self) -> &TopRow {
        self.0.iter().rev().max_by_key(|row| row.cells.len()).expect("some delimiter fits")
    }

    pub fn at(&self, delimiter: u8) -> Option<&TopRow> {
        self.0.iter().find(|row| row.delimiter == delimiter)
    }
}

pub struct Top<'a> {
    feed: &'a mut Feed,
    options: &'a ReadOptions,
    pub delimiters: Vec<u8>,
    /// The end of the `sep=` line, or else 0.
    pub declaration_len: usize,
    start: usize,
    line_ends: LineEnds,
    row_count: usize,
    unclosed_count: usize,
    /// The cells of the row most like a header: the first of the widest.
    names: Vec<String>,
}

impl<'a> Top<'a> {
    /// `-d` outranks a first line of `sep=`, and both outrank `candidates`.
    pub fn new(
        feed: &'a mut Feed,
        options: &'a ReadOptions,
        candidates: &[u8],
    ) -> Result<Self, Failure> {
        let delimiters = options.delimiter.map_or(candidates.to_vec(), |forced| vec![forced]);
        let (declaration_len, start, line_ends, row_count, unclosed_count, names) =
            Default::default();
        let mut top = Self {
            feed,
            options,
            delimiters,
            declaration_len,
            start,
            line_ends,
            row_count,
            unclosed_count,
            names,
        };
        let line = Dialect { delimiter: None, has_quotes: false, ..Dialect::new(options, b',') };
        if let Some((end, next, line_ends)) = top.find_end(line, true)?
            && let Some(declared) = declared_delimiter(&top.feed.pending().text.bytes()[..end])
        {
            top.delimiters = vec![options.delimiter.unwrap_or(declared)];
            (top.declaration_len, top.start, top.line_ends) = (next, next, line_ends);
        }
        Ok(top)
    }

    /// The next row, unless the top is over. Unless it `is_needed`, a silent input ends the top too.
    pub fn next_row(&mut self, is_needed: bool) -> Result<Option<Splits>, Failure> {
        if self.row_count >= if is_needed { MAX_TOP_ROWS } else { 2 * MAX_TOP_ROWS }
            || self.start > MAX_TOP_LEN
        {
            return Ok(None);
        }
        let mut splits = Splits(Vec::new());
        for delimiter in self.delimiters.clone() {
            let dialect = Dialect::new(self.options, delimiter);
            match self.find_end(dialect, is_needed) {
                Ok(None) => return Ok(None),
                Ok(Some((end, next, line_ends))) => {
                    let row = &self.feed.pending().text.bytes()[self.start..end];
                    let cells = dialect.cells(row).ok_or(Failure::TooManyColumns)?;
                    splits.0.push(TopRow { delimiter, cells, end, next, line_ends });
                }
                // A quote may be unclosed under a delimiter that is not the table's.
                Err(Failure::UnclosedQuote | Failure::TooLongInQuotes)
                    if self.unclosed_count < MAX_UNCLOSED =>
                {
                    self.unclosed_count += 1;
                }
                Err(Failure::UnclosedQuote | Failure::TooLongInQuotes) => {
                    return Err(Failure::UnclosedQuoteAtTop);
                }
                Err(other) => return Err(other),
            }
        }
        if splits.0.is_empty() {
            return Err(Failure::UnclosedQuoteAtTop);
        }
        let widest = splits.widest();
        (self.start, self.line_ends, self.row_count) =
            (widest.next, widest.line_ends, self.row_count + 1);
        if widest.cells.len() > self.names.len() && !widest.is_blank() {
            self.names.clone_from(&widest.cells);
        }
        Ok(Some(splits))
    }

    /// The next row if it is there to be had. What is wrong with it will be met again in its turn.
    pub fn peek_row(&mut self) -> Option<Splits> {
        self.next_row(false).ok().flatten()
    }

    /// Where the next row ends, where the one after it starts, and how lines end.
    fn find_end(
        &mut self,
        dialect: Dialect,
        is_needed: bool,
    ) -> Result<Option<(usize, usize, LineEnds)>, Failure> {
        let (mut scanner, mut row_end) = (RowScanner::new(dialect, self.line_ends), 0);
        loop {
            let Pending { text, is_whole } = self.feed.pending();
            let text = text.skip(self.start);
            let flow = scanner.scan(text, is_whole, |boundary| {
                let Boundary::Row { end, .. } = boundary else { return Continue(()) };
                row_end = end;
                Break(())
            })?;
            if flow.is_break() {
                return Ok(Some((
                    self.start + row_end,
                    self.start + scanner.row_start,
                    scanner.line_ends,
                )));
            }
            let open_len = scanner.open_len(text.bytes());
            let has_more = match is_needed {
                _ if is_whole => Ok(false),
                true => self.feed.read_more(open_len).map(|()| true),
                false => Ok(self.feed.look_further(open_len)),
            };
            if !has_more.map_err(|error| scanner.explain(error.into()))? {
                return Ok(None);
            }
        }
    }

    pub fn names_found(&self) -> String {
        if self.names.is_empty() {
            "the input is empty".to_owned()
        } else {
            list_cells("the columns found are", &self.names)
        }
    }
}

/// Excel reads and writes a first line such as `sep=;`.
fn declared_delimiter(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    let (start, rest) = line.split_at_checked("sep=".len())?;
    let is_declaration =
        start.eq_ignore_ascii_case(b"sep=") && rest.iter().all(|&byte| byte == rest[0]);
    rest.first().copied().filter(|&byte| is_declaration && super::is_delimiter(byte))
}

pub fn list_cells(lead: &str, cells: &[String]) -> String {
    let hint = if cells.iter().any(|name| name.contains(['\0', '\u{fffd}'])) {
        " (name the encoding with --encoding, such as utf-16le or windows-1252)"
    } else if cells[0].starts_with("{\"") {
        " (for JSON Lines whose first line is no object, use --from jsonl)"
    } else {
        ""
    };
    format!("{lead} {}{hint}", listed(cells, ", "))
}
