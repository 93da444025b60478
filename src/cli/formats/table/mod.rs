//! CSV and TSV: each row's text is one cell, and its answer is one more.

mod cell;
mod heading;
mod scanner;

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::line_ends::LineEnds;
use super::outcomes::Blanks;
use super::records::Slot;
use super::{
    Answer, Cutter, Failure, InputFormat, Opened, Outcome, Problem, ReadOptions, Records, Shown,
};
use crate::bytes::{Buffer, Extent};
use crate::cli::engine::Feed;
use crate::rules::UrlError;
use cell::{unquoted, write_cell};
use heading::Heading;
pub use heading::{Column, TableRequest, refuse};
use scanner::{Boundary, RowScanner};

/// Reads a table's heading, and puts it in `records` as it is to be written.
pub(super) fn open(
    feed: &mut Feed,
    request: &TableRequest,
    is_tsv: bool,
    options: &ReadOptions,
    records: &mut Records,
) -> Result<Opened, Failure> {
    let Heading { table, header } = heading::find(feed, options.level, request, is_tsv)?;
    let mut cutter = RowCutter { level: options.level, table, line_ends: LineEnds::Undecided };
    if let Some(header) = header {
        let rows = &feed.pending().text.bytes()[..header.next];
        records.passage.extend(&rows[..header.end]);
        if let Some(name) = &options.added_name {
            records.passage.push(table.delimiter);
            records.passage.extend(header.free_name(name).bytes());
        }
        records.passage.extend(&rows[header.end..]);
        records.line_count = header.line_ends.count(rows);
        cutter.line_ends = header.line_ends;
        feed.skip(header.next);
    }
    Ok(Opened { cutter: Box::new(cutter), format: Arc::new(table) })
}

/// The shape of a table, as its heading gave it.
#[derive(Clone, Copy, Debug)]
struct Table {
    delimiter: u8,
    /// The number of columns.
    width: usize,
    /// The index of the chosen one.
    column: usize,
}

impl Table {
    fn scanner(self, level: Level, line_ends: LineEnds) -> RowScanner {
        RowScanner::new(level, (self.width > 1).then_some(self.delimiter), line_ends)
    }
}

struct RowCutter {
    level: Level,
    table: Table,
    line_ends: LineEnds,
}

impl Cutter for RowCutter {
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure> {
        let mut scanner = self.table.scanner(self.level, self.line_ends);
        let outcome = records.take_chunk(feed, &mut scanner);
        (self.line_ends, records.line_ends) = (scanner.line_ends, scanner.line_ends);
        outcome.map_err(|failure| scanner.explain(failure))
    }
}

impl InputFormat for Table {
    fn split(&self, records: &mut Records) {
        let mut scanner = self.scanner(records.level(), records.line_ends);
        let Records { texts: cells, wholes, slots, chunk, outcomes, .. } = records;
        let (mut row_start, mut cell_start, mut cell_count) = (chunk.start, chunk.start, 0);
        let (mut chosen, mut rejected) = (Extent::default(), Vec::new());
        let scanned = scanner.scan(
            cells.buffer.span(*chunk),
            true,
            #[inline(always)]
            |boundary| {
                let (Boundary::Cell { end } | Boundary::Row { end, .. }) = boundary;
                let end = chunk.start + end;
                if cell_count == self.column {
                    chosen = Extent::new(cell_start, end);
                }
                (cell_start, cell_count) = (end + 1, cell_count + 1);
                if let Boundary::Row { next, .. } = boundary {
                    if cell_count > self.width {
                        rejected.push((wholes.len(), Problem::ExtraCells));
                    } else if cell_count <= self.column || row_start == end {
                        rejected.push((wholes.len(), UrlError::Empty.into()));
                    }
                    wholes.push(Extent::new(row_start, end));
                    let separators = self.width.saturating_sub(cell_count) + 1;
                    slots.push(Slot { at: end - row_start, separators });
                    cells.extents.push(std::mem::take(&mut chosen));
                    (row_start, cell_start, cell_count) =
                        (chunk.start + next, chunk.start + next, 0);
                }
                ControlFlow::Continue(())
            },
        );
        assert!(scanned.is_ok(), "the cutter passes only whole rows");

        for cell in &mut cells.extents {
            *cell = match unquoted(cells.buffer.at(*cell)) {
                Cow::Borrowed(text) => cells.buffer.extent_of(text),
                Cow::Owned(text) => cells.buffer.extend(&text),
            };
        }
        outcomes.restart(Blanks::Empty, cells.len());
        rejected.into_iter().for_each(|(index, problem)| outcomes.reject(index, problem));
        records.line_count += records.line_ends.count(cells.buffer.at(*chunk));
    }

    fn write_answers(&self, shown: Shown, answer: &mut Answer, out: &mut Buffer) {
        let (records, is_text) = (shown.records, answer.format.is_none());
        let answers = answer.spelled(records.level());
        dispatch!(records.level(), simd => for (index, outcome) in shown.iter() {
            let Slot { at, separators } = records.slots[index];
            out.push_span(simd, records.whole(index).slice(0, at));
            for _ in 0..separators {
                out.push(self.delimiter);
            }
            if is_text && outcome == Outcome::Good {
                write_cell(simd, answers.span(index), self.delimiter, out);
            } else {
                outcome.write_answer(simd, answers, index, out);
            }
            out.push_span(simd, records.ending(index));
        });
    }
}
