//! Splitting a chunk of a table into rows, and writing each with its answer.

use std::sync::Arc;

use fearless_simd::dispatch;

use super::marks::Marks;
use super::scanner::NO_QUOTES;
use super::{Table, write_cell};
use crate::bytes::{Buffer, Extent};
use crate::cli::engine::UTF8_BOM;
use crate::cli::formats::slots::write_around;
use crate::cli::formats::{Request, Splitter};
use crate::cli::records::{Answers, Blanks, Note, Outcome, Place, Problem, Records, Shown};
use crate::rules::UrlError;

const EXTRA_CELLS: Problem = Problem::new("more cells than the table has columns")
    .showing(Place::Record)
    .at(|row| Some(row.len()))
    .with_way_out("quote a cell that holds the delimiter");
const STRAY_QUOTE: Problem = Problem::new("a stray quote that joins several rows")
    .showing(Place::Record)
    .at(|row| memchr::memchr(b'\n', row))
    .with_way_out(NO_QUOTES);
/// A row that a stray quote has joined counts as one bad row, so this note tells how much was lost.
const JOINED: Note = Note::new(
    "line",
    "stray quotes joined {} into bad rows (to read quotes as text, use --no-quotes)",
);
const HEADER_AGAIN: Note =
    Note::passed_over("row", "left out {} that repeated the header or a title");

pub struct Rows {
    table: Arc<Table>,
    marks: Marks,
    /// Where each row's answer goes, and how many delimiters must come before it to pad a short
    /// row.
    slots: Vec<(Extent, usize)>,
}

impl Rows {
    pub fn new(table: Arc<Table>, marks: Marks) -> Self {
        Self { table, marks, slots: Vec::new() }
    }

    /// Finds each row, its chosen cell and its slot. Returns the rows that have too few or too many
    /// cells, each with its width.
    fn find_rows(&mut self, records: &mut Records) -> Vec<(usize, usize)> {
        let Records { texts, wholes, bytes, line_ends, fields, .. } = records;
        let (table, text, mut ragged) = (&*self.table, texts.buffer.at(*bytes), Vec::new());
        let in_buffer = |Extent { start, end }| Extent::new(bytes.start + start, bytes.start + end);
        self.slots.reserve(wholes.capacity());
        self.marks.for_each_row(
            table.dialect.level,
            text,
            *line_ends,
            table.width,
            #[inline(always)]
            |row| {
                let (cell_count, end) = (row.ends.len(), row.extent.end);
                if cell_count != table.width || row.extent.is_empty() {
                    ragged.push((wholes.len(), cell_count));
                }
                wholes.push(in_buffer(row.extent));
                texts.extents.push(in_buffer(row.cell(table.column).unwrap_or_default()));
                for (values, column) in fields.iter_mut().zip(&table.fields) {
                    values.push(in_buffer(
                        column.and_then(|column| row.cell(column)).unwrap_or_default(),
                    ));
                }
                let spare_cells =
                    Extent::new(row.cell(table.width - 1).map_or(end, |last| last.end), end);
                self.slots
                    .push((in_buffer(spare_cells), table.width.saturating_sub(cell_count) + 1));
            },
        );
        ragged
    }

    /// If a row ends in more empty cells than the table has columns, the answer replaces them, so
    /// that it lands under its heading.
    fn judge_ragged(&mut self, records: &mut Records, index: usize, cell_count: usize) {
        let (table, (slot, _)) = (&self.table, &mut self.slots[index]);
        let mut spare_cells = records.texts.buffer.at(*slot).split(|&byte| byte == table.delimiter);
        let has_extra = !spare_cells.all(|cell| table.dialect.text(cell).trim_ascii().is_empty());
        if has_extra {
            slot.start = slot.end;
        }
        let row = records.whole(index).bytes();
        if table.repeats_heading(row) {
            records.outcomes.set(index, Outcome::PassedOver);
        } else if cell_count <= table.column
            || row.is_empty()
            || (has_extra && records.texts[index].trim_ascii().is_empty())
        {
            records.outcomes.reject(index, UrlError::Empty);
        } else if has_extra {
            records.outcomes.reject(index, EXTRA_CELLS);
        }
    }
}

impl Splitter for Rows {
    fn split(&mut self, records: &mut Records, request: &Request) {
        let (ragged, table) = (self.find_rows(records), Arc::clone(&self.table));
        records.outcomes.restart(Blanks::Rows, records.count());
        let line_count = records.line_ends.count(records.texts.buffer.at(records.bytes));
        records.line_count += line_count;
        let is_last_open = records.wholes.last().is_some_and(|last| last.end == records.bytes.end);
        let may_join_rows =
            line_count + usize::from(is_last_open) > records.count() && !request.reads_keys();

        let (name, mut joined_count) = (table.name.as_ref().map(String::as_bytes), 0);
        dispatch!(request.level, simd => for index in 0..records.count() {
            records.texts.replace(index, #[inline(always)] |cell| table.dialect.span_text(simd, cell));
            let row = records.whole(index).bytes();
            let may_be_heading = row.starts_with(UTF8_BOM) || name.is_some_and(|name| records.texts[index].trim_ascii().eq_ignore_ascii_case(name));
            if may_be_heading && table.repeats_heading(row) {
                records.outcomes.set(index, Outcome::PassedOver);
            } else if may_join_rows && table.joins_rows(row, records.line_ends) {
                joined_count += records.line_ends.count(row) + 1;
                records.outcomes.reject(index, STRAY_QUOTE);
            }
        });
        for value in records.fields.iter_mut().flatten() {
            *value = records.texts.buffer.derive(*value, |cell| table.dialect.text(cell.bytes()));
        }
        for (index, cell_count) in ragged {
            self.judge_ragged(records, index, cell_count);
        }
        if !records.outcomes.are_surely_good() {
            records.note(HEADER_AGAIN, records.outcomes.indices(Outcome::PassedOver).count());
            records.note(JOINED, joined_count);
        }
    }

    fn write_answers(&self, shown: Shown, answers: &mut Answers, out: &mut Buffer) {
        let (level, delimiter, is_text) =
            (shown.level, self.table.delimiter, !answers.are_numbers());
        let answers = answers.printed(level);
        dispatch!(level, simd => write_around(simd, &shown, &self.slots, out, #[inline(always)] |index, outcome, delimiter_count, out| {
            for _ in 0..delimiter_count {
                out.push(delimiter);
            }
            if is_text && outcome == Outcome::Good {
                write_cell(&answers[index], delimiter, out);
            } else {
                outcome.write_answer(simd, answers, index, out);
            }
        }));
    }

    fn ends_last_line(&self) -> bool {
        false
    }
}
