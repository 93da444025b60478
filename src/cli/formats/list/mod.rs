//! A list, in which each line must plainly be one URL. A line that could be anything else is bad.

mod checks;
mod suspects;

use std::sync::Arc;

use super::lines::LineCutter;
use super::opening::MAX_TOP_LINES;
use super::{Chunk, Cutter, Opening, Request, log, table};
use crate::cli::engine::{Failure, Feed};
use crate::cli::records::Note;
use crate::rules::{UrlError, trim_bytes};
use checks::CheckedLines;
pub use checks::with_spaces_replaced;

const ALL_HAVE_COMMAS: Note =
    Note::new("line", "all {} hold a comma; if they are the rows of a table, use --column 1");

pub(super) fn open(opening: &mut Opening) -> Result<Box<dyn Cutter>, Failure> {
    if matches!(opening.extension.as_deref(), Some("csv" | "tsv")) {
        table::refuse_file(opening)?;
    }
    opening.input.advise = Some(checks::advise);
    Ok(Box::new(ListCutter {
        lines: LineCutter::new(opening),
        splitter: CheckedLines::default(),
        request: Arc::clone(opening.request),
        top_lines_left: MAX_TOP_LINES,
        last_title: Vec::new(),
        comma_count: Some(0),
    }))
}

/// Cuts lines, and watches for two signs that they are really a table: a header, or a comma in
/// every line.
struct ListCutter {
    lines: LineCutter,
    splitter: CheckedLines,
    request: Arc<Request>,
    /// How many more lines may be a header. After the first URL, none may.
    top_lines_left: usize,
    last_title: Vec<u8>,
    /// The number of lines so far, or `None` once one has had no comma.
    comma_count: Option<usize>,
}

impl Cutter for ListCutter {
    fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure> {
        chunk.splitter = Some(Box::new(self.splitter.clone()));
        let (outcome, records) = (self.lines.cut(feed, chunk), &mut chunk.records);
        let text = records.texts.buffer.at(records.bytes);
        for extent in records.line_ends.lines(text) {
            let line = &text[extent.start..extent.end];
            if self.top_lines_left == 0 && self.comma_count.is_none() {
                break;
            } else if trim_bytes(line).is_err_and(UrlError::is_blank_line) {
                continue;
            } else if let Err(failure) = self.watch_for_header(line) {
                records.bytes.end = records.bytes.start + extent.start;
                return Err(failure);
            }
            self.comma_count =
                self.comma_count.filter(|_| line.contains(&b',')).map(|count| count + 1);
        }
        if feed.is_spent() {
            records.note(ALL_HAVE_COMMAS, self.comma_count.filter(|&count| count > 1).unwrap_or(0));
        }
        outcome
    }
}

impl ListCutter {
    fn watch_for_header(&mut self, line: &[u8]) -> Result<(), Failure> {
        if self.top_lines_left == 0 {
            return Ok(());
        }
        table::refuse_lines(&self.last_title, line, &self.request)?;
        // A URL with a title after it, and a log entry, have messages of their own.
        let first_word = line.trim_ascii().split(|&byte| byte == b' ').next().unwrap_or_default();
        let is_record = log::is_entry(line)
            || (first_word.starts_with(b"http") && self.request.is_url(first_word))
            || (!line.contains(&b'\t') && self.request.is_url(line));
        self.top_lines_left = if is_record { 0 } else { self.top_lines_left - 1 };
        self.last_title = line.to_vec();
        Ok(())
    }
}
