//! CSV and TSV. The text of each row is one of its cells, and the answer is added as a new cell.

mod cutter;
mod dialect;
mod header;
mod marks;
mod regular;
mod rows;
mod scanner;
mod top;

use std::collections::HashSet;
use std::sync::Arc;

use super::slots::{AddedName, first_free};
use super::{Column, Cutter, Layout, Opening, Request};
use crate::bytes::Buffer;
use crate::cli::engine::{Failure, UTF8_BOM};
use crate::cli::records::LineEnds;
use cutter::RowCutter;
use dialect::Dialect;
pub use dialect::{is_delimiter, write_cell};
use header::{Header, column_number};
pub(super) use header::{refuse_file, refuse_lines};
use scanner::cells;
use top::columns_found;

/// Reads a table's heading, which is its header and any titles above that. It gives no cutter if
/// the input lacks the column and is allowed to.
pub(super) fn open(opening: &mut Opening) -> Result<Option<Box<dyn Cutter>>, Failure> {
    let Some(header) = header::find(opening)? else { return Ok(None) };
    let Header { last_row, delimiter, cells, column, is_named: has_header, .. } = header;
    let name = |cell: &String| if has_header { cell.to_lowercase() } else { String::new() };
    let (request, names): (_, Vec<_>) = (opening.request, cells.iter().map(name).collect());
    let position = |field: &Column| match column_number(field) {
        Some(number) => (number <= names.len()).then_some(number - 1),
        None => names.iter().position(|name| *name == field.name().to_lowercase()),
    };
    let fields = opening
        .find_fields(position, |name| format!("no column {name}; {}", columns_found(&cells)))?;

    let heading = &opening.feed.pending().text.bytes()[..last_row.next];
    let (above, ending) = heading.split_at(last_row.end);
    let mut added_cell = Buffer::default();
    if let Some(added) = request.added_name().filter(|_| has_header).map(AddedName) {
        let number =
            first_free(1, cells.iter().filter_map(|name| added.number_of(name.as_bytes())));
        added_cell.push(delimiter);
        write_cell(added.numbered(number).as_bytes(), delimiter, &mut added_cell);
    }
    let records = &mut opening.chunk.records;
    opening.chunk.passage = [opening.bom, above, &added_cell, ending].concat();
    records.line_count = last_row.line_ends.count(heading);
    header.note.into_iter().for_each(|(note, count)| records.note(note, count));

    // In a single column of keys, a row that equals the header could be a key.
    let may_repeat = names.len() > 1 || !request.reads_keys();
    let lines = last_row.line_ends.lines(above).map(|line| above[line.start..line.end].to_vec());
    let table = Table {
        request: Arc::clone(request),
        dialect: Dialect::new(request, &[delimiter][..usize::from(names.len() > 1)]),
        delimiter,
        width: names.len(),
        column,
        fields,
        name: has_header.then(|| cells[column].clone()),
        header: (has_header && may_repeat).then(|| names.clone()),
        heading_lines: lines.filter(|line| !line.is_empty() && may_repeat).collect(),
    };
    opening.feed.skip(last_row.next);
    opening.input.has_decimal_comma = delimiter == b';';
    opening.layout = Layout::Rows { delimiter, names };
    Ok(Some(Box::new(RowCutter::new(Arc::new(table), last_row.line_ends))))
}

/// The shape of a table, as its heading gave it.
struct Table {
    request: Arc<Request>,
    dialect: Dialect,
    delimiter: u8,
    /// The number of columns.
    width: usize,
    /// The index of the chosen column, and of each field's column.
    column: usize,
    fields: Vec<Option<usize>>,
    /// The chosen column's name, if there is a header.
    name: Option<String>,
    /// The header's names in lower case, and the lines of the heading. Files joined by `cat` repeat
    /// both.
    header: Option<Vec<String>>,
    heading_lines: HashSet<Vec<u8>>,
}

impl Table {
    fn repeats_heading(&self, row: &[u8]) -> bool {
        let row = row.strip_prefix(UTF8_BOM).unwrap_or(row);
        let is_header = |names: &Vec<String>| {
            cells(self.dialect, row)
                .iter()
                .map(|cell| cell.to_lowercase())
                .eq(names.iter().cloned())
        };
        self.heading_lines.contains(row) || self.header.as_ref().is_some_and(is_header)
    }

    /// Whether a stray quote has joined rows: without quotes, two of this row's lines would each be
    /// a full row with a URL.
    fn joins_rows(&self, row: &[u8], line_ends: LineEnds) -> bool {
        let is_full_row = |line: &&[u8]| {
            let mut cells = line.split(|&byte| self.dialect.is_delimiter(byte));
            cells.clone().count() == self.width
                && cells.nth(self.column).is_some_and(|cell| {
                    let cell = cell.strip_prefix(b"\"").unwrap_or(cell);
                    self.request.is_url(cell.strip_suffix(b"\"").unwrap_or(cell))
                })
        };
        let lines = || line_ends.lines(row).map(|line| &row[line.start..line.end]);
        lines().nth(1).is_some() && lines().filter(is_full_row).nth(1).is_some()
    }

    /// Whether the row's first cell is `#` or starts with `# `, and it has nothing else.
    fn is_end_marker(&self, row: &[u8]) -> bool {
        cells(self.dialect, row).split_first().is_some_and(|(first, others)| {
            (first == "#" || first.starts_with("# ")) && others.iter().all(String::is_empty)
        })
    }
}
