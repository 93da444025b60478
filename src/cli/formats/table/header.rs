//! Finding a table's header, its delimiter and the chosen column, and telling a table from a list.

use super::dialect::{DELIMITERS, Dialect, MAX_COLUMNS};
use super::scanner::cells;
use super::top::{Top, TopRow, columns_found};
use crate::cli::engine::Failure;
use crate::cli::formats::{Column, Opening, Request};
use crate::cli::records::Note;
use crate::cli::terminal::listed;

/// This many rows decide whether a file named `.csv` or `.tsv` has several columns.
const SAMPLE_ROWS: usize = 20;
const ABOVE_HEADER: Note = Note::passed_over("row", "passed over {} above the header");
const TWO_DELIMITERS: Note =
    Note::new("table", "another delimiter also fits {} with no header; name the right one with -d");

pub struct Header {
    /// The row after which the records start. Without a header, that is a `sep=` line or nothing.
    pub last_row: TopRow,
    pub delimiter: u8,
    /// The cells of the header or, if there is none, of the first row.
    pub cells: Vec<String>,
    pub column: usize,
    pub is_named: bool,
    pub note: Option<(Note, usize)>,
}

/// Gives `None` if the input lacks the column and is allowed to.
pub(super) fn find(opening: &mut Opening) -> Result<Option<Header>, Failure> {
    let (request, mut top) = (opening.request, Top::new(opening.feed, opening.request)?);
    // A row of one cell fits every delimiter, and so gets the first.
    if opening.extension.as_deref() == Some("tsv") {
        top.delimiters.sort_by_key(|&delimiter| delimiter != b'\t');
    }
    let number = request.columns.iter().find_map(column_number);
    let has_names = number.is_none() || request.column_names().next().is_some();
    let named = if has_names { find_named(&mut top) } else { Ok(None) };
    let header = named.and_then(|named| match (named, number) {
        (Some(header), _) => Ok(header),
        (None, Some(number)) => find_numbered(&mut top, number),
        (None, None) => Err(no_column(request, &top.widest_cells(&top.rows))),
    });
    match header {
        Err(Failure::OfInput(_)) if request.purpose.may_lack_column() => Ok(None),
        header => header.map(Some),
    }
}

/// The first row that has a cell with the column's name. A title can have one too, so for URLs a
/// later such row replaces it, until some row has had a URL under it.
fn find_named(top: &mut Top) -> Result<Option<Header>, Failure> {
    let mut candidates: Vec<Header> = Vec::new();
    for index in 0.. {
        let row = match top.row(index) {
            Ok(Some(row)) => row,
            Ok(None) => break,
            // The reader will report this fault when it gets to the row.
            Err(Failure::OfInput(_)) if !candidates.is_empty() => break,
            Err(failure) => return Err(failure),
        };
        if candidates.last().is_some_and(|header| has_text_under(top, header, &row)) {
            break;
        }
        let Some(header) = as_header(top, &row) else { continue };
        if candidates.first().is_some_and(|first| has_text_under(top, first, &row)) {
            // In `url,type` followed by `a.com,url`, the second `url` is a value and no header.
            candidates.truncate(1);
            break;
        } else if candidates.last().is_none_or(|last| last.cells != header.cells) {
            candidates.truncate(1);
            candidates.push(header);
        }
        if top.request.reads_keys() {
            break;
        }
    }
    let Some(mut header) = candidates.pop() else { return Ok(None) };
    let above = top.rows.iter().take_while(|row| row.next < header.last_row.next);
    header.note =
        Some((ABOVE_HEADER, above.filter(|row| has_text_under(top, &header, row)).count()));
    Ok(Some(header))
}

fn as_header(top: &Top, row: &TopRow) -> Option<Header> {
    top.request.column_names().map(str::to_lowercase).find_map(|wanted| {
        top.delimiters.iter().find_map(|&delimiter| {
            let cells = top.cells(row, delimiter);
            let column = cells.iter().position(|cell| cell.to_lowercase() == wanted)?;
            Some(Header {
                last_row: row.clone(),
                delimiter,
                cells,
                column,
                is_named: true,
                note: None,
            })
        })
    })
}

/// Whether the row's cell in the chosen column is a URL or, among keys, anything at all.
fn has_text_under(top: &Top, header: &Header, row: &TopRow) -> bool {
    let is_text = |cell: &String| match top.request.reads_keys() {
        true => !cell.is_empty() && !cell.starts_with('#'),
        false => top.request.is_url(cell.as_bytes()),
    };
    top.cells(row, header.delimiter).get(header.column).is_some_and(is_text)
}

/// Without a header, the first row that is not blank gives the delimiter and the width.
fn find_numbered(top: &mut Top, number: usize) -> Result<Header, Failure> {
    let first = top.filled_row(0)?.unwrap_or_default();
    let fits = |top: &Top, row: &TopRow, delimiter: u8| {
        let cells = top.cells(row, delimiter);
        // `;jsessionid=1` belongs to its URL.
        let name =
            cells.get(number).and_then(|next| next.split_once('=')).filter(|_| delimiter == b';');
        cells.len() >= number.max(2) && name.is_none_or(|(name, _)| name.contains(['/', '?', ' ']))
    };
    let mut fitting = top.delimiters.clone();
    fitting.retain(|&delimiter| fits(top, &first, delimiter));
    if fitting.contains(&b'\t') {
        fitting = vec![b'\t'];
    } else if top.delimiters.len() > 1
        // URLs and titles hold `;` and `|` too. So if several delimiters fit, the next row must
        // agree.
        && fitting.iter().any(|&delimiter| delimiter != b',' && (number == 1 || fitting.len() > 1))
        && let Some(second) = top.filled_row(1)?
    {
        fitting.retain(|&delimiter| fits(top, &second, delimiter));
    }
    fitting.sort_by_key(|&delimiter| {
        top.cells(&first, delimiter)[number - 1].contains([',', ';', '|'])
    });
    let (delimiter, last_row) =
        (*fitting.first().unwrap_or(&top.delimiters[0]), top.declaration.clone());
    let mut cells = top.cells(&first, delimiter);
    if first.text.is_empty() {
        cells.resize(number.min(MAX_COLUMNS), String::new());
    }
    if cells.len() < number {
        let cells = top.widest_cells(&[first]);
        let hint = format!(" (for a column named {number}, write --column '\"{number}\"')");
        let hint = if cells.contains(&number.to_string()) { &hint } else { "" };
        return Err(Failure::OfInput(format!(
            "no column {number}; its first row has {}{hint}",
            listed(cells, ", ")
        )));
    }
    let note = (fitting.len() > 1).then_some((TWO_DELIMITERS, 1));
    Ok(Header { last_row, delimiter, cells, column: number - 1, is_named: false, note })
}

fn no_column(request: &Request, cells: &[String]) -> Failure {
    let found = columns_found(cells);
    Failure::OfInput(match listed(request.column_names(), " or ") {
        names if names.is_empty() => {
            format!("this is a table, so choose a column with --column; {found}")
        }
        names => format!("no column {names} in the first 1,000 rows; {found}"),
    })
}

pub fn column_number(column: &Column) -> Option<usize> {
    if let Column::Numbered(number) = column { Some(number.get()) } else { None }
}

/// Fails if most of the first rows of a file have several cells. A comma in a few URLs makes no table.
pub(in crate::cli::formats) fn refuse_file(opening: &mut Opening) -> Result<(), Failure> {
    let mut top = Top::new(opening.feed, opening.request)?;
    let rows = (0..SAMPLE_ROWS).map_while(|index| top.filled_row(index).transpose());
    let rows: Vec<_> = rows
        .take_while(|row| !matches!(row, Err(Failure::OfInput(_))))
        .collect::<Result<_, _>>()?;
    let split_count =
        |&delimiter: &u8| rows.iter().filter(|row| top.cells(row, delimiter).len() > 1).count();
    if top.delimiters.iter().map(split_count).any(|count| 2 * count > rows.len()) {
        return Err(no_column(top.request, &top.widest_cells(&rows)));
    }
    Ok(())
}

/// Fails if two lines of a list look like a header and a row: `first` is no URL, and has as many
/// cells as `second`, which is two or more.
pub fn refuse_lines(first: &[u8], second: &[u8], request: &Request) -> Result<(), Failure> {
    let alike = DELIMITERS.iter().filter_map(|&delimiter| {
        let dialect = Dialect::new(request, &[delimiter]);
        let names = Some(cells(dialect, first)).filter(|names| names.len() > 1)?;
        (cells(dialect, second).len() == names.len()).then_some(names)
    });
    alike.max_by_key(Vec::len).map_or(Ok(()), |names| Err(no_column(request, &names)))
}
