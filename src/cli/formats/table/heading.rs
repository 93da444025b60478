//! Finding a table's header, its delimiter and the chosen column, and telling a table from a list.

use std::cmp::Reverse;

use super::scanner::{Dialect, MAX_COLUMNS};
use super::top::{Splits, Top, TopRow, list_cells};
use crate::cli::engine::Feed;
use crate::cli::formats::failure::listed;
use crate::cli::formats::{Column, Content, Failure, ReadOptions};

const DELIMITERS: &[u8] = b",\t;|";
const TAB_FIRST: &[u8] = b"\t,;|";
/// So many rows show the delimiter of a table that has no header.
const SAMPLE_ROWS: usize = 20;

pub struct Heading {
    /// The header or, if there is none, the first row.
    pub row: TopRow,
    pub has_header: bool,
    pub column: usize,
    /// Where the records start.
    pub len: usize,
}

pub fn find(feed: &mut Feed, options: &ReadOptions, is_tsv: bool) -> Result<Heading, Failure> {
    // A header of one cell matches under the first delimiter, and so gets that one.
    let mut top = Top::new(feed, options, if is_tsv { TAB_FIRST } else { DELIMITERS })?;
    let number = options.columns.iter().find_map(|column| match column {
        Column::Numbered(number) => Some(number.get()),
        Column::Named(_) => None,
    });
    if number.is_none() || options.column_names().count() > 0 {
        while let Some(splits) = top.next_row(true)? {
            if let Some(candidate) = as_header(&splits, options) {
                return Ok(look_below(&mut top, candidate, options));
            }
        }
    }
    match number {
        Some(number) => find_first_row(Top::new(feed, options, TAB_FIRST)?, number),
        None => Err(no_column(options, top.names_found())),
    }
}

fn no_column(options: &ReadOptions, found: String) -> Failure {
    match listed(options.column_names(), " or ") {
        _ if options.columns.is_empty() => Failure::NeedsColumn { found },
        names if names.is_empty() => {
            Failure::NoColumn { wanted: "of that number".to_owned(), found }
        }
        names => Failure::NoColumn { wanted: names + " in the first 1,000 rows", found },
    }
}

fn as_header(splits: &Splits, options: &ReadOptions) -> Option<Heading> {
    options.column_names().find_map(|name| {
        splits.0.iter().find_map(|row| {
            Some(Heading {
                column: row.position(name)?,
                len: row.next,
                has_header: true,
                row: row.clone(),
            })
        })
    })
}

/// A title can hold the column's name too. It gives way to a later row that holds the name, and
/// has data under it, unless the title has data under it first.
fn look_below(top: &mut Top, header: Heading, options: &ReadOptions) -> Heading {
    let is_data_under = |heading: &Heading, splits: &Splits| {
        let cell = splits.at(heading.row.delimiter).and_then(|row| row.cells.get(heading.column));
        cell.is_some_and(|cell| {
            options.is_data(cell.as_bytes()) && heading.row.position(cell).is_none()
        })
    };
    let (mut rival, mut data_count, mut follows_blank) = (None, 0, false);
    while data_count < 2
        && let Some(splits) = top.peek_row()
    {
        let row = splits.widest();
        if let Some(rival) = rival.take_if(|rival| is_data_under(rival, &splits)) {
            return rival;
        } else if is_data_under(&header, &splits) {
            (rival, data_count) = (None, data_count + 1);
        } else if follows_blank && data_count > 0 && row.cells[0].starts_with('#') {
            break;
        } else if data_count == 0 || follows_blank || row.cells.len() > header.row.cells.len() {
            // One row of data may be a title's own value, as in `Site,https://a.com`.
            let differs = |other: &Heading| other.row.cells != header.row.cells;
            rival = as_header(&splits, options).filter(differs).or(rival);
        }
        follows_blank = row.is_blank();
    }
    // Keys can be any word, so without data under it a rival may be a row.
    let heads_empty_table = data_count == 0 && !matches!(options.content, Content::Keys);
    rival.filter(|rival| heads_empty_table && rival.column != header.column).unwrap_or(header)
}

/// Without a header, the first row that is not blank gives the width, and the first few the delimiter.
fn find_first_row(mut top: Top, number: usize) -> Result<Heading, Failure> {
    let first = loop {
        match top.next_row(true)? {
            Some(splits) if splits.0.iter().all(|row| row.cells == [""]) => {}
            Some(splits) => break splits,
            None => {
                let (delimiter, cells) = (
                    top.delimiters[top.delimiters.len().min(2) - 1],
                    vec![String::new(); number.min(MAX_COLUMNS)],
                );
                let row =
                    TopRow { delimiter, cells, end: 0, next: 0, line_ends: Default::default() };
                break Splits(vec![row]);
            }
        }
    };
    let mut candidates: Vec<_> = first.0.iter().filter(|row| row.cells.len() > 1).collect();
    if candidates.iter().any(|row| b";|".contains(&row.delimiter))
        && top.delimiters.len() > 1
        && candidates[0].delimiter != b'\t'
    {
        narrow(&mut candidates, &mut top, number);
    }
    let row = candidates.first().copied().or(first.at(b',')).unwrap_or(first.widest());
    if number > row.cells.len() {
        let advice = format!(" (for a column named {number}, write --column '\"{number}\"')");
        let is_name = row.position(&number.to_string()).is_some();
        let found =
            list_cells("its first row has", &row.cells) + if is_name { &advice } else { "" };
        return Err(Failure::NoColumn { wanted: number.to_string(), found });
    }
    Ok(Heading {
        row: row.clone(),
        has_header: false,
        column: number - 1,
        len: top.declaration_len,
    })
}

/// URLs and titles hold `;` and `|` too, so those must prove themselves on more rows.
fn narrow(candidates: &mut Vec<&TopRow>, top: &mut Top, number: usize) {
    let mut widths: Vec<Vec<(u8, usize)>> = Vec::new();
    while widths.len() < SAMPLE_ROWS
        && let Some(splits) = top.peek_row()
    {
        if !splits.widest().is_blank() {
            widths.push(splits.0.iter().map(|row| (row.delimiter, row.cells.len())).collect());
        }
    }
    let alike_count = |first: &TopRow| {
        widths.iter().filter(|row| row.contains(&(first.delimiter, first.cells.len()))).count()
    };
    // `;jsessionid=1` belongs to its URL, and a quote inside a cell to another delimiter's cell.
    let cuts_url = |row: &TopRow| {
        let is_parameter = |cell: &String| {
            cell.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '?', ' ']))
        };
        row.delimiter == b';' && row.cells.get(number).is_some_and(is_parameter)
    };
    let cuts_quotes =
        |row: &TopRow| row.cells.iter().any(|cell| cell.matches('"').count() % 2 == 1);
    candidates.retain(|row| {
        row.delimiter == b',' || !(cuts_url(row) || 2 * alike_count(row) < widths.len())
    });
    let is_clean = |row: &TopRow| {
        row.cells.get(number - 1).is_some_and(|cell| !cell.contains([',', ';', '|']))
    };
    candidates.sort_by_key(|row| {
        (row.cells.len() < number, Reverse(alike_count(row)), cuts_quotes(row), !is_clean(row))
    });
}

/// Fails if a file that was named as a table has several columns.
pub fn refuse(feed: &mut Feed, options: &ReadOptions) -> Result<(), Failure> {
    let mut top = Top::new(feed, options, DELIMITERS)?;
    let (mut row_count, mut split_counts, mut has_header) = (0, [0; 256], false);
    while row_count < SAMPLE_ROWS
        && let Some(splits) = top.peek_row()
    {
        for row in splits.0.iter().filter(|row| row.cells.len() > 1 && !row.is_blank()) {
            split_counts[usize::from(row.delimiter)] += 1;
            has_header |= row_count == 0 && !row.cells[0].contains(['/', '#']);
        }
        row_count += usize::from(!splits.widest().is_blank());
    }
    // A comma in a few URLs makes no table. One in most rows does, as does one in a row of names.
    if has_header || split_counts.iter().any(|count| 2 * count > row_count) {
        return Err(no_column(options, top.names_found()));
    }
    Ok(())
}

/// The failure for a list whose line `first`, which is no URL, has as many cells as `second`.
pub fn refuse_lines(first: &[u8], second: &[u8], options: &ReadOptions) -> Option<Failure> {
    let alike = DELIMITERS.iter().filter_map(|&delimiter| {
        let dialect = Dialect::new(options, delimiter);
        let names = dialect.cells(first).filter(|names| names.len() > 1)?;
        (dialect.cells(second)?.len() == names.len()).then_some(names)
    });
    Some(no_column(options, list_cells("the columns found are", &alike.max_by_key(Vec::len)?)))
}
