//! Cutting a table into chunks of rows, until a blank line and a `#` line end it.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use super::Table;
use super::scanner::{Boundary, RowScanner};
use crate::bytes::Span;
use crate::cli::engine::{Feed, Pending};
use crate::cli::formats::line_ends::LineEnds;
use crate::cli::formats::lines::LineCutter;
use crate::cli::formats::{Cutter, Failure, Records};

/// A longer row is neither the blank line nor the title that end a table.
const MAX_MARKER_LEN: usize = 64 << 10;

pub struct RowCutter {
    pub table: Arc<Table>,
    pub line_ends: LineEnds,
    /// Cuts what follows the table, once that has ended.
    pub trailer: Option<LineCutter>,
}

/// Where the rows of a chunk must stop short.
enum Stop {
    TableEnds(usize),
    /// The last row is blank, so it may be the end of the table.
    Undecided(usize),
}

impl Cutter for RowCutter {
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure> {
        if let Some(lines) = &mut self.trailer {
            let outcome = lines.cut(feed, records);
            records.trailer = records.texts.buffer.at(records.chunk).to_vec();
            records.line_count = records.line_ends.count(&records.trailer);
            records.chunk.end = records.chunk.start;
            return outcome;
        }
        let mut scanner = RowScanner::new(self.table.dialect, self.line_ends);
        let outcome =
            records.take_chunk(feed, &mut scanner).map_err(|failure| scanner.explain(failure));
        (self.line_ends, records.line_ends) = (scanner.line_ends, scanner.line_ends);
        records.regular_rows = scanner.first_rows;

        let rows = records.texts.buffer.span(records.chunk);
        let kept_len = match self.find_stop(rows) {
            Some(Stop::TableEnds(at)) if !matches!(outcome, Err(Failure::Read(_))) => {
                self.trailer = Some(LineCutter::carrying_on(self.line_ends));
                at
            }
            Some(Stop::TableEnds(at)) => {
                records.chunk.end = records.chunk.start + at;
                return outcome;
            }
            Some(Stop::Undecided(at)) if outcome.is_ok() && may_be_title(feed.pending()) => {
                let open_len = feed.pending().text.len();
                if at == 0 && !feed.look_further(open_len) {
                    return Ok(());
                }
                at
            }
            _ => return outcome,
        };
        feed.put_back(&rows.bytes()[kept_len..]);
        records.chunk.end = records.chunk.start + kept_len;
        Ok(())
    }
}

fn may_be_title(Pending { text, is_whole }: Pending) -> bool {
    let is_short = text.len() < MAX_MARKER_LEN;
    !is_whole && is_short && matches!(text.bytes(), [] | [b'"'] | [b'#', ..] | [b'"', b'#', ..])
}

impl RowCutter {
    fn find_stop(&self, rows: Span) -> Option<Stop> {
        let (bytes, delimiter) = (rows.bytes(), self.table.delimiter);
        // A spreadsheet saves a blank line with its delimiters.
        let is_filler = |byte: &u8| *byte == delimiter || matches!(byte, b' ' | b'\t' | b'"');
        let follows_line_end = |text: &[u8]| {
            text.iter().rfind(|byte| !is_filler(byte)).is_none_or(|byte| b"\r\n".contains(byte))
        };
        let without_ending = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let without_ending = &without_ending[..self.line_ends.settled_len(without_ending, false)];
        let may_stop = follows_line_end(without_ending)
            || memchr::memchr_iter(b'#', bytes).any(|at| follows_line_end(&bytes[..at]));
        if !may_stop {
            return None;
        }

        let (mut start, mut blank_at, mut table_end) = (0, None, None);
        let scanned =
            RowScanner::new(self.table.dialect, self.line_ends).scan(rows, true, |boundary| {
                if let (Boundary::Row { end, next }, None) = (boundary, table_end) {
                    let row = &bytes[start..end];
                    let is_short = next - start < MAX_MARKER_LEN;
                    let is_title = is_short && matches!(row, [b'#', ..] | [b'"', b'#', ..]);
                    table_end = blank_at.filter(|_| is_title && !self.table.is_full_row(row));
                    blank_at = (is_short && row.iter().all(is_filler)).then_some(start);
                    start = next;
                }
                Continue(())
            });
        scanned.ok().and(table_end.map(Stop::TableEnds).or(blank_at.map(Stop::Undecided)))
    }
}
