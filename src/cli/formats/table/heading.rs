//! The top of a table: its title rows, its header, its delimiter and the chosen column.

use std::num::NonZeroUsize;
use std::ops::ControlFlow::{Break, Continue};

use fearless_simd::Level;

use super::Table;
use super::cell::unquoted;
use super::scanner::{Boundary, RowScanner};
use crate::bytes::Extent;
use crate::cli::engine::{Feed, Framer, Pending};
use crate::cli::formats::Failure;
use crate::cli::formats::line_ends::LineEnds;
use crate::cli::terminal::quoted;

const DELIMITERS: &[u8] = b",\t;|";
const MAX_HEADING_ROWS: usize = 20;
const MAX_LISTED_NAMES: usize = 40;

#[derive(Clone, Debug)]
pub enum Column {
    Named(String),
    /// Counted from 1, in a table with no header.
    Numbered(NonZeroUsize),
}

#[derive(Clone, Debug)]
pub struct TableRequest {
    pub column: Column,
    pub delimiter: Option<u8>,
}

pub(super) struct Heading {
    pub table: Table,
    /// `None` in a table without one.
    pub header: Option<TopRow>,
}

/// One of the first rows, split at one delimiter.
#[derive(Clone)]
pub struct TopRow {
    delimiter: u8,
    cells: Vec<String>,
    /// Offsets in the input: where the row's last cell ends, and where the next row starts.
    pub end: usize,
    pub next: usize,
    pub line_ends: LineEnds,
}

impl TopRow {
    fn position(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        self.cells.iter().position(|cell| cell.to_lowercase() == name)
    }

    fn is_blank(&self) -> bool {
        self.cells == [""]
    }

    fn table(&self, column: usize) -> Table {
        Table { delimiter: self.delimiter, width: self.cells.len(), column }
    }

    /// `name`, or if the header has that, the first of `name_2`, `name_3`... that it has not.
    pub fn free_name(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        names.find(|name| self.position(name).is_none()).expect("a header is finite")
    }
}

/// Reads as far as the header, or as the first row if there is none.
pub(super) fn find(
    feed: &mut Feed,
    level: Level,
    request: &TableRequest,
    is_tsv: bool,
) -> Result<Heading, Failure> {
    let top = |feed, candidates: &[u8]| {
        Top::new(feed, level, request.delimiter.map_or(candidates.to_vec(), |forced| vec![forced]))
    };
    match &request.column {
        // A header of one cell matches under the first delimiter, and so gets that one.
        Column::Named(name) => {
            find_header(top(feed, if is_tsv { b"\t,;|" } else { DELIMITERS }), name)
        }
        Column::Numbered(number) => find_first_row(top(feed, b"\t,"), number.get()),
    }
}

fn find_header(mut top: Top, name: &str) -> Result<Heading, Failure> {
    let Some(header) = top.find(|row| row.position(name).is_some())? else {
        return Err(Failure::NoColumn {
            wanted: quoted(name.as_bytes()),
            found: top.names_found(),
        });
    };
    let column = header.position(name).expect("the header has the name");
    Ok(Heading { table: header.table(column), header: Some(header) })
}

/// Without a header, the first row that is not blank gives the delimiter and the width.
fn find_first_row(mut top: Top, number: usize) -> Result<Heading, Failure> {
    let last_resort = top.delimiters[top.delimiters.len() - 1];
    let is_decisive =
        |row: &TopRow| row.cells.len() > 1 || (row.delimiter == last_resort && !row.is_blank());
    let table = match top.find(is_decisive)? {
        None => Table { delimiter: last_resort, width: number, column: number - 1 },
        Some(first) if number <= first.cells.len() => first.table(number - 1),
        Some(first) => {
            return Err(Failure::NoColumn {
                wanted: number.to_string(),
                found: list_cells("its first row has", &first),
            });
        }
    };
    Ok(Heading { table, header: None })
}

/// Fails if a file that was named as a table has several columns.
pub fn refuse(feed: &mut Feed, level: Level) -> Result<(), Failure> {
    let mut top = Top::new(feed, level, DELIMITERS.to_vec());
    match top.find(|_| false) {
        // Read as a list, it will be just a bad line.
        Ok(_) | Err(Failure::UnclosedQuoteAtTop) => {}
        Err(failure) => return Err(failure),
    }
    // A comma in a few URLs makes no table. One in most rows does, as does one in a row of names.
    let filled = top.rows.iter().filter(|row| !row.is_blank());
    let mostly_split = top.delimiters.iter().any(|&delimiter| {
        let rows = filled.clone().filter(|row| row.delimiter == delimiter);
        2 * rows.clone().filter(|row| row.cells.len() > 1).count() > rows.count()
    });
    let mut first_row = filled.clone().take(DELIMITERS.len());
    let has_header = first_row.any(|row| row.cells.len() > 1 && !row.cells[0].contains(['/', '#']));
    if mostly_split || has_header {
        Err(Failure::NeedsColumn { found: top.names_found() })
    } else {
        Ok(())
    }
}

/// The first rows of an input, each split at every candidate delimiter.
struct Top<'a> {
    feed: &'a mut Feed,
    level: Level,
    delimiters: Vec<u8>,
    rows: Vec<TopRow>,
    row_count: usize,
    start: usize,
    line_ends: LineEnds,
}

impl<'a> Top<'a> {
    fn new(feed: &'a mut Feed, level: Level, delimiters: Vec<u8>) -> Self {
        Self {
            feed,
            level,
            delimiters,
            rows: Vec::new(),
            row_count: 0,
            start: 0,
            line_ends: LineEnds::Undecided,
        }
    }

    /// The first row, under the first delimiter, that is `wanted`.
    fn find(&mut self, wanted: impl Fn(&TopRow) -> bool) -> Result<Option<TopRow>, Failure> {
        while self.row_count < MAX_HEADING_ROWS {
            let first_split = self.rows.len();
            for index in 0..self.delimiters.len() {
                match self.split_row(self.delimiters[index]) {
                    Ok(None) => return Ok(None),
                    Ok(Some(row)) if wanted(&row) => return Ok(Some(row)),
                    Ok(Some(row)) => self.rows.push(row),
                    // A quote may be unclosed under a delimiter that is not the table's.
                    Err(Failure::UnclosedQuote | Failure::TooLongInQuotes) => {}
                    Err(other) => return Err(other),
                }
            }
            let row = widest(&self.rows[first_split..]).ok_or(Failure::UnclosedQuoteAtTop)?;
            (self.start, self.line_ends) = (row.next, row.line_ends);
            self.row_count += 1;
        }
        Ok(None)
    }

    /// Reads until the next row is whole. `None` at the end of the input.
    fn split_row(&mut self, delimiter: u8) -> Result<Option<TopRow>, Failure> {
        let mut scanner = RowScanner::new(self.level, Some(delimiter), self.line_ends);
        let (mut cells, mut cell_start, mut row_end) = (Vec::new(), 0, 0);
        loop {
            let Pending { text, is_whole } = self.feed.pending();
            let text = text.skip(self.start);
            let flow = scanner.scan(text, is_whole, |boundary| {
                let (Boundary::Cell { end } | Boundary::Row { end, .. }) = boundary;
                cells.push(Extent::new(cell_start, end));
                (cell_start, row_end) = (end + 1, end);
                if matches!(boundary, Boundary::Row { .. }) { Break(()) } else { Continue(()) }
            })?;
            if flow.is_break() {
                let name = |cell: &Extent| {
                    let text = unquoted(text.bytes()[cell.start..cell.end].trim_ascii());
                    String::from_utf8_lossy(&text).trim().to_owned()
                };
                return Ok(Some(TopRow {
                    delimiter,
                    cells: cells.iter().map(name).collect(),
                    end: self.start + row_end,
                    next: self.start + scanner.row_start,
                    line_ends: scanner.line_ends,
                }));
            }
            if is_whole {
                return Ok(None);
            }
            let open_len = scanner.open_len(text.bytes());
            self.feed.read_more(open_len).map_err(|error| scanner.explain(error.into()))?;
        }
    }

    /// The cells of the row most like a header: the first of the widest.
    fn names_found(&self) -> String {
        match widest(self.rows.iter().filter(|row| !row.is_blank())) {
            None => "the input is empty".to_owned(),
            Some(row) => list_cells("the columns found are", row),
        }
    }
}

fn widest<'a>(rows: impl IntoIterator<Item = &'a TopRow>) -> Option<&'a TopRow> {
    rows.into_iter().min_by_key(|row| std::cmp::Reverse(row.cells.len()))
}

fn list_cells(lead: &str, row: &TopRow) -> String {
    let names: Vec<_> =
        row.cells.iter().take(MAX_LISTED_NAMES).map(|name| quoted(name.as_bytes())).collect();
    let more = if row.cells.len() > names.len() { ", ..." } else { "" };
    let hint = match row.cells.iter().any(|name| name.contains(['\0', '\u{fffd}'])) {
        true => " (name the encoding with --encoding, such as utf-16le or windows-1252)",
        false => "",
    };
    format!("{lead} {}{more}{hint}", names.join(", "))
}
