//! CSV and TSV: each row's text is one cell, and its answer is one more.

mod cell;
mod cutter;
mod heading;
mod regular;
mod scanner;
mod top;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use fearless_simd::dispatch;

use super::line_ends::LineEnds;
use super::outcomes::Blanks;
use super::records::Slot;
use super::{
    Answer, Column, ExtraColumn, Failure, InputFormat, Layout, Opened, Outcome, Problem,
    ReadOptions, Records, Shown,
};
use crate::bytes::{Buffer, Extent};
use crate::cli::engine::{Feed, UTF8_BOM};
use crate::rules::UrlError;
pub use cell::write_cell;
use cutter::RowCutter;
use heading::Heading;
pub use heading::{refuse, refuse_lines};
pub(super) use regular::RegularRows;
use scanner::{Boundary, Dialect, RowScanner};

/// The added column holds letters, digits, `_` and `-` unquoted.
pub fn is_delimiter(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"\"\r\n_-".contains(&byte)
}

/// Reads a table's heading, and puts it in `records` as it is to be written.
pub(super) fn open(
    feed: &mut Feed,
    is_tsv: bool,
    bom: &[u8],
    options: &ReadOptions,
    records: &mut Records,
) -> Result<Opened, Failure> {
    let Heading { row, has_header, column, len } = heading::find(feed, options, is_tsv)?;
    let (delimiter, width) = (row.delimiter, row.cells.len());
    let name = |cell: &String| if has_header { cell.to_lowercase() } else { String::new() };
    let names: Vec<_> = row.cells.iter().map(name).collect();

    let position = |extra: &ExtraColumn| {
        let found = match &extra.column {
            Column::Named(_) => row.position(&extra.key()).filter(|_| has_header),
            Column::Numbered(number) => Some(number.get() - 1).filter(|&column| column < width),
        };
        let missing = || Failure::NoColumn {
            wanted: extra.shown(),
            found: top::list_cells("the columns found are", &row.cells),
        };
        found.or((!extra.is_needed).then_some(usize::MAX)).ok_or_else(missing)
    };
    let extra_columns = options.extra_columns.iter().map(position).collect::<Result<_, _>>()?;

    let heading = &feed.pending().text.bytes()[..len];
    let (above, ending) = heading.split_at(if has_header { row.end } else { len });
    let mut passage = Buffer::default();
    passage.extend(&[bom, above].concat());
    if has_header && options.added_name.is_some() {
        let taken: HashSet<_> = names.iter().map(String::as_str).collect();
        let name = options.numbered_name(options.free_name_number(1, |name| taken.contains(name)));
        passage.push(delimiter);
        write_cell(name.as_bytes(), delimiter, &mut passage);
    }
    records.passage = [&passage, ending].concat();
    records.line_count = row.line_ends.count(heading);

    let lines = row.line_ends.lines(above).map(|line| above[line.start..line.end].to_vec());
    let table = Arc::new(Table {
        dialect: Dialect {
            delimiter: (width > 1).then_some(delimiter),
            ..Dialect::new(options, delimiter)
        },
        delimiter,
        width,
        column,
        extra_columns,
        header: has_header.then_some(row.cells),
        titles: lines.filter(|line| !line.is_empty()).collect(),
        options: options.clone(),
    });
    let line_ends = if len > 0 { row.line_ends } else { LineEnds::Undecided };
    feed.skip(len);
    let cutter = Box::new(RowCutter { table: Arc::clone(&table), line_ends, trailer: None });
    Ok(Opened { cutter, format: table, layout: Layout::Rows { delimiter, names } })
}

/// The shape of a table, as its heading gave it.
struct Table {
    dialect: Dialect,
    delimiter: u8,
    /// The number of columns.
    width: usize,
    /// The index of the chosen one.
    column: usize,
    /// One that the table lacks is past its end.
    extra_columns: Vec<usize>,
    header: Option<Vec<String>>,
    /// The lines of the heading, which `cat` repeats.
    titles: HashSet<Vec<u8>>,
    options: ReadOptions,
}

impl Table {
    /// Whether `line`, with its quotes read as text, has every column and data in the chosen one.
    fn is_full_row(&self, line: &[u8]) -> bool {
        let mut cells = line.split(|&byte| Some(byte) == self.dialect.delimiter);
        cells.clone().count() == self.width
            && cells.nth(self.column).is_some_and(|cell| {
                let cell = cell.strip_prefix(b"\"").unwrap_or(cell);
                self.options.is_data(cell.strip_suffix(b"\"").unwrap_or(cell))
            })
    }

    fn joins_rows(&self, row: &[u8], line_ends: LineEnds) -> bool {
        let lines = || line_ends.lines(row).map(|line| &row[line.start..line.end]);
        lines().nth(1).is_some() && lines().filter(|line| self.is_full_row(line)).nth(1).is_some()
    }

    fn repeats_heading(&self, row: &[u8]) -> bool {
        let row = row.strip_prefix(UTF8_BOM).unwrap_or(row);
        let is_same = |names: &Vec<String>, cells: Vec<String>| {
            names.len() == cells.len()
                && names.iter().zip(cells).all(|(name, cell)| name.eq_ignore_ascii_case(&cell))
        };
        self.titles.contains(row)
            || self.header.as_ref().is_some_and(|names| {
                self.dialect.cells(row).is_some_and(|cells| is_same(names, cells))
            })
    }

    /// Finds each row, its chosen cell and its slot. Returns the rows of another width, with that.
    fn find_rows(&self, records: &mut Records) -> Vec<(usize, usize)> {
        let Records { texts: cells, wholes, slots, chunk, line_ends, extras, regular_rows, .. } =
            records;
        extras.resize(self.extra_columns.len(), Vec::new());
        let (mut row_start, mut cell_start, mut cell_count) = (chunk.start, chunk.start, 0);
        let (mut chosen, mut columns_end, mut ragged) = (Extent::default(), None, Vec::new());
        let mut scanner = RowScanner::new(self.dialect, *line_ends);
        scanner.first_rows = std::mem::take(regular_rows);
        let scanned = scanner.scan(
            cells.buffer.span(*chunk),
            true,
            #[inline(always)]
            |boundary| {
                let ends = boundary.cell_ends();
                let end_of =
                    |column: usize| Some(chunk.start + ends.get(column.wrapping_sub(cell_count))?);
                let cell = |column: usize| {
                    let end = end_of(column)?;
                    Some(Extent::new(
                        end_of(column.wrapping_sub(1)).map_or(cell_start, |before| before + 1),
                        end,
                    ))
                };
                chosen = cell(self.column).unwrap_or(chosen);
                for (values, &column) in extras.iter_mut().zip(&self.extra_columns) {
                    if let Some(value) = cell(column) {
                        values.resize(wholes.len(), Extent::default());
                        values.push(value);
                    }
                }
                columns_end = end_of(self.width - 1).or(columns_end);
                cell_start = ends.last().map_or(cell_start, |end| chunk.start + end + 1);
                cell_count += ends.len();
                if let Boundary::Row { end, next } = boundary {
                    let end = chunk.start + end;
                    if cell_count != self.width || row_start == end {
                        ragged.push((wholes.len(), cell_count));
                    }
                    wholes.push(Extent::new(row_start, end));
                    let separators = self.width.saturating_sub(cell_count) + 1;
                    slots.push(Slot {
                        place: Extent::new(columns_end.take().unwrap_or(end), end),
                        separators,
                        name_number: 0,
                    });
                    cells.extents.push(std::mem::take(&mut chosen));
                    (row_start, cell_start, cell_count) =
                        (chunk.start + next, chunk.start + next, 0);
                }
                ControlFlow::Continue(())
            },
        );
        assert!(scanned.is_ok(), "the cutter passes only whole rows");
        ragged
    }

    fn judge_ragged(&self, records: &mut Records, index: usize, cell_count: usize) {
        let row = records.texts.buffer.at(records.wholes[index]);
        let place = &mut records.slots[index].place;
        let mut spare_cells = records.texts.buffer.at(*place).split(|&byte| byte == self.delimiter);
        let has_extra = !spare_cells.all(|cell| self.dialect.text(cell).trim_ascii().is_empty());
        if has_extra {
            place.start = place.end;
        }
        if self.repeats_heading(row) {
            records.outcomes.erase(index);
        } else if cell_count <= self.column
            || row.is_empty()
            || (has_extra && records.texts[index].trim_ascii().is_empty())
        {
            records.outcomes.reject(index, UrlError::Empty);
        } else if has_extra {
            records.outcomes.reject(index, Problem::ExtraCells);
        }
    }
}

impl InputFormat for Table {
    fn split(&self, records: &mut Records) {
        let ragged = self.find_rows(records);
        let row_count = records.texts.len();
        records.outcomes.restart(Blanks::Empty, row_count);
        let line_count = records.line_ends.count(records.texts.buffer.at(records.chunk));
        records.line_count += line_count;
        // Only then can any row have a line end inside it.
        let has_long_rows = row_count > 0
            && line_count + usize::from(records.ending(row_count - 1).is_empty()) > row_count;

        let name = self.header.as_ref().map(|names| names[self.column].as_bytes());
        dispatch!(records.level(), simd => for index in 0..row_count {
            records.texts.replace(index, #[inline(always)] |cell| self.dialect.span_text(simd, cell));
            let row = records.whole(index).bytes();
            let may_be_heading = row.starts_with(UTF8_BOM)
                || name.is_some_and(|name| records.texts[index].trim_ascii().eq_ignore_ascii_case(name));
            if may_be_heading && self.repeats_heading(row) {
                records.outcomes.erase(index);
            } else if has_long_rows && self.joins_rows(row, records.line_ends) {
                records.outcomes.reject(index, Problem::StrayQuote);
            }
        });
        for values in &mut records.extras {
            values.resize(row_count, Extent::default());
            values.iter_mut().for_each(|value| {
                *value = records.texts.buffer.derive(*value, |cell| self.dialect.text(cell.bytes()))
            });
        }
        for (index, cell_count) in ragged {
            self.judge_ragged(records, index, cell_count);
        }
    }

    fn write_answers(&self, shown: Shown, answer: &mut Answer, out: &mut Buffer) {
        let (records, is_text) = (shown.records, answer.format.is_none());
        let answers = answer.spelled(records.level());
        dispatch!(records.level(), simd => records.write_around_slots(simd, &shown, out, #[inline(always)] |index, outcome, slot, out| {
            for _ in 0..slot.separators {
                out.push(self.delimiter);
            }
            if is_text && outcome == Outcome::Good {
                write_cell(&answers[index], self.delimiter, out);
            } else {
                outcome.write_answer(simd, answers, index, out);
            }
        }));
    }
}
