//! Cutting a table into chunks of rows, until a blank row and a `#` row end it.

use std::sync::Arc;

use super::Table;
use super::marks::{Marks, Row};
use super::rows::Rows;
use super::scanner::RowScanner;
use crate::bytes::Extent;
use crate::cli::engine::{Failure, Feed};
use crate::cli::formats::lines::LineCutter;
use crate::cli::formats::{Chunk, Cutter};
use crate::cli::records::{LineEnds, Note};

const AFTER_END: Note =
    Note::passed_over("line", "passed over {} after a blank row and a # row, which end the table");

pub struct RowCutter {
    table: Arc<Table>,
    line_ends: LineEnds,
    is_last_row_blank: bool,
    /// Cuts what follows the table, once that has ended.
    trailer: Option<LineCutter>,
}

impl Cutter for RowCutter {
    fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure> {
        if let Some(lines) = &mut self.trailer {
            let outcome = lines.cut(feed, chunk);
            self.pass_over(chunk, 0);
            return outcome;
        }
        let mut scanner = RowScanner::new(self.table.dialect, self.line_ends);
        let outcome = chunk.read(feed, &mut scanner);
        (self.line_ends, chunk.records.line_ends) = (scanner.line_ends, scanner.line_ends);
        let end = self.find_end(chunk.records.texts.buffer.at(chunk.records.bytes), &scanner.marks);
        chunk.splitter = Some(Box::new(Rows::new(Arc::clone(&self.table), scanner.marks)));
        let Some(end) = end else { return outcome };
        self.trailer = Some(LineCutter::carrying_on(self.line_ends));
        self.pass_over(chunk, end);
        let request = &self.table.request;
        if (request.skips_invalid || !request.conditions.is_empty())
            && request.purpose.prints_rows()
        {
            // `--skip-invalid` may drop the blank row, but the printed table needs one to mark its
            // end.
            chunk.passage.insert(0, b'\n');
        }
        // After the end, an unclosed quote is no fault.
        if let Err(Failure::AtLine(_)) = outcome { Ok(()) } else { outcome }
    }
}

impl RowCutter {
    pub fn new(table: Arc<Table>, line_ends: LineEnds) -> Self {
        Self { table, line_ends, is_last_row_blank: false, trailer: None }
    }

    /// Counts the lines from `offset` on, and takes them out of the chunk.
    fn pass_over(&self, Chunk { records, passage, .. }: &mut Chunk, offset: usize) {
        let lines =
            records.texts.buffer.at(Extent::new(records.bytes.start + offset, records.bytes.end));
        if self.table.request.purpose.prints_rows() {
            passage.extend(lines);
        }
        records.line_count = records.line_ends.lines(lines).count();
        records.note(AFTER_END, records.line_count);
        records.bytes.end = records.bytes.start + offset;
    }

    /// Where the `#` row starts that ends the table.
    fn find_end(&mut self, bytes: &[u8], marks: &Marks) -> Option<usize> {
        // A spreadsheet saves a blank line with its delimiters.
        let Table { delimiter, dialect, .. } = *self.table;
        let is_filler = |byte: &u8| *byte == delimiter || matches!(byte, b' ' | b'\t' | b'"');
        let ends_in_blank_line = |text: &[u8]| {
            text.iter().rfind(|byte| !is_filler(byte)).is_none_or(|byte| b"\r\n".contains(byte))
        };
        let without_ending = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let without_ending = &without_ending[..self.line_ends.settled_len(without_ending, false)];
        // Nearly every chunk has neither kind of line, and needs no closer look.
        if !ends_in_blank_line(without_ending)
            && !memchr::memchr_iter(b'#', bytes).any(|at| ends_in_blank_line(&bytes[..at]))
        {
            self.is_last_row_blank = false;
            return None;
        }

        let mut end = None;
        marks.for_each_row(dialect.level, bytes, self.line_ends, 0, |Row { extent, .. }| {
            let row = &bytes[extent.start..extent.end];
            let is_end = end.is_none()
                && self.is_last_row_blank
                && row.contains(&b'#')
                && self.table.is_end_marker(row);
            end = end.or(is_end.then_some(extent.start));
            self.is_last_row_blank = row.iter().all(is_filler);
        });
        end
    }
}
