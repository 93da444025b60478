//! Looking at the first rows of an input, before its delimiter is known.

use super::dialect::{DELIMITERS, Dialect, MAX_COLUMNS, is_delimiter};
use super::scanner::{NO_QUOTES, RowScanner, cells};
use crate::cli::engine::{Failure, Feed, Framer, Pending};
use crate::cli::formats::Request;
use crate::cli::formats::opening::{MAX_TOP_LEN, MAX_TOP_LINES};
use crate::cli::records::LineEnds;
use crate::cli::terminal::listed;

const TOO_WIDE: &str = "a row at the top has more cells than the limit of 100,000 columns";

/// One of the first rows.
#[derive(Clone, Default)]
pub struct TopRow {
    pub text: Vec<u8>,
    /// Offsets in the input: where the row's last cell ends, and where the next row starts.
    pub end: usize,
    pub next: usize,
    pub line_ends: LineEnds,
}

pub struct Top<'a> {
    feed: &'a mut Feed,
    pub request: &'a Request,
    /// The delimiters that the table may have.
    pub delimiters: Vec<u8>,
    /// The `sep=` line, if there is one.
    pub declaration: TopRow,
    /// The rows so far.
    pub rows: Vec<TopRow>,
}

impl<'a> Top<'a> {
    /// If `-d` is given, a first line of `sep=` does not choose the delimiter.
    pub fn new(feed: &'a mut Feed, request: &'a Request) -> Result<Self, Failure> {
        let (delimiters, declaration, rows) = (DELIMITERS.to_vec(), TopRow::default(), Vec::new());
        let mut top = Self { feed, request, delimiters, declaration, rows };
        let first_line = top
            .read_row(Dialect { has_quotes: false, ..Dialect::new(request, &[]) })?
            .unwrap_or_default();
        let declared = declared_delimiter(&first_line.text);
        if let Some(delimiter) = request.delimiter.or(declared) {
            top.delimiters = vec![delimiter];
        }
        top.declaration = declared.map(|_| first_line).unwrap_or_default();
        Ok(top)
    }

    /// Waits for the row at `index`. Gives `None` past the end of the input, or past the limit on
    /// first rows.
    pub fn row(&mut self, index: usize) -> Result<Option<TopRow>, Failure> {
        let is_in_top = |row: &TopRow| row.next <= MAX_TOP_LEN;
        while self.rows.len() <= index.min(MAX_TOP_LINES - 1)
            && self.rows.last().is_none_or(is_in_top)
        {
            match self.read_row(Dialect::new(self.request, &self.delimiters)) {
                Ok(Some(row)) => self.rows.push(row),
                Ok(None) => break,
                Err(Failure::AtLine(_)) => {
                    let cause =
                        format!("an unclosed quote in the header or above it ({NO_QUOTES})");
                    return Err(Failure::OfInput(cause));
                }
                Err(other) => return Err(other),
            }
        }
        Ok(self.rows.get(index).cloned())
    }

    /// Like [`Self::row`], but blank rows are not counted.
    pub fn filled_row(&mut self, index: usize) -> Result<Option<TopRow>, Failure> {
        let rows = (0..).map_while(|index| self.row(index).transpose());
        let mut rows = rows
            .filter(|row| !row.as_ref().is_ok_and(|row| row.text.trim_ascii().is_empty()))
            .enumerate();
        rows.find(|(at, row)| *at == index || row.is_err()).map(|(_, row)| row).transpose()
    }

    fn read_row(&mut self, dialect: Dialect) -> Result<Option<TopRow>, Failure> {
        let &TopRow { next: start, line_ends, .. } = self.rows.last().unwrap_or(&self.declaration);
        let mut scanner = RowScanner::new(dialect, line_ends);
        loop {
            let Pending { text, is_whole } = self.feed.pending();
            let text = &text.bytes()[start..];
            if scanner.scan_row(text, is_whole)? {
                let (next, line_ends, mut len) =
                    (start + scanner.whole_len(), scanner.line_ends, None);
                scanner.marks.for_each_row(
                    dialect.level,
                    &text[..next - start],
                    line_ends,
                    MAX_COLUMNS,
                    |row| {
                        len = row.cell(MAX_COLUMNS).is_none().then_some(row.extent.end);
                    },
                );
                let len = len.ok_or_else(|| Failure::OfInput(TOO_WIDE.to_owned()))?;
                return Ok(Some(TopRow {
                    text: text[..len].to_vec(),
                    end: start + len,
                    next,
                    line_ends,
                }));
            } else if is_whole {
                return Ok(None);
            }
            self.feed.read_more(scanner.open_len(text))?;
        }
    }

    /// A row's trimmed cells. It has none if its quotes do not close under this delimiter.
    pub fn cells(&self, row: &TopRow, delimiter: u8) -> Vec<String> {
        cells(Dialect::new(self.request, &[delimiter]), &row.text)
    }

    /// The cells of the row that is most like a header: the first of the widest.
    pub fn widest_cells(&self, rows: &[TopRow]) -> Vec<String> {
        let splits = rows
            .iter()
            .flat_map(|row| self.delimiters.iter().map(|&delimiter| self.cells(row, delimiter)));
        splits
            .filter(|cells| cells.iter().any(|cell| !cell.is_empty()))
            .rev()
            .max_by_key(Vec::len)
            .unwrap_or_default()
    }
}

/// Excel reads and writes a first line such as `sep=;`.
fn declared_delimiter(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    let (start, rest) = line.split_at_checked("sep=".len())?;
    let is_declaration =
        start.eq_ignore_ascii_case(b"sep=") && rest.iter().all(|&byte| byte == rest[0]);
    rest.first().copied().filter(|&byte| is_declaration && is_delimiter(byte))
}

pub fn columns_found(cells: &[String]) -> String {
    let hint = match cells.first() {
        None => return "the input is empty".to_owned(),
        _ if cells.iter().any(|name| name.contains(['\0', '\u{fffd}'])) => {
            " (name the encoding with --encoding, such as utf-16le or windows-1252)"
        }
        Some(first) if first.starts_with("{\"") => {
            " (for JSON Lines whose first line is no object, use --from jsonl)"
        }
        _ => "",
    };
    format!("the columns found are {}{hint}", listed(cells, ", "))
}
