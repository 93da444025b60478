//! A chunk of input on its way through a command: its records, their outcomes and their answers.

use std::sync::Arc;

use super::lines::{count_line_ends, split_lines};
use super::scanner::LineEnds;
use super::table::{Row, Table, split_rows};
use super::{Answer, Failure, Outcome, Outcomes, Problem};
use crate::canonical::UrlError;
use crate::text::{Extent, Texts};

#[derive(Clone, Copy, Debug, Default)]
pub enum Layout {
    #[default]
    Arguments,
    Lines,
    Table(Table),
}

/// What all batches of one input share.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub name: String,
    pub layout: Layout,
    pub is_decoded: bool,
}

#[derive(Default)]
pub struct Batch {
    /// What the command reads: each argument, line or chosen cell.
    pub texts: Texts,
    pub outcomes: Outcomes,
    /// The answers, one for every record, of a command that gives numbers.
    pub numbers: Vec<u64>,
    /// The answers of a command that gives texts.
    pub answers: Texts,

    pub starts_input: bool,
    /// The lines of input that the batch covers.
    pub line_count: usize,
    pub failure: Option<Failure>,

    pub(super) provenance: Arc<Provenance>,
    /// Where the records lie in the buffer of `texts`.
    pub(super) chunk: Extent,
    pub(super) line_ends: LineEnds,
    /// Empty for lines, whose texts are whole records.
    pub(super) rows: Vec<Row>,
    /// `numbers`, as the renderer has printed them.
    pub(super) digits: Texts,
    /// A table's title rows and header, ready to write.
    pub(super) heading: Vec<u8>,
}

impl Batch {
    pub(super) fn clear(&mut self) {
        self.texts.clear();
        self.rows.clear();
        self.heading.clear();
        (self.chunk, self.line_count, self.starts_input) = (Extent::default(), 0, false);
    }

    pub(super) fn set_arguments(&mut self, arguments: &[Vec<u8>]) {
        self.provenance = Arc::default();
        for argument in arguments {
            self.texts.push(argument);
            // Written out again, an argument must stay on one line.
            let lines: Vec<_> = argument.split(|&byte| byte == b'\n').collect();
            self.rows.push(Row {
                extent: self.texts.buffer.extend(&lines.join(&b"\\n"[..])),
                cell_count: 1,
            });
        }
    }

    /// Finds the records in the chunk, and rejects rows that have no usable cell.
    pub fn split(&mut self) {
        let layout = self.provenance.layout;
        match layout {
            Layout::Arguments => {}
            Layout::Lines => {
                split_lines(&mut self.texts, self.chunk, self.line_ends);
                self.line_count += self.texts.len();
            }
            Layout::Table(table) => {
                split_rows(&mut self.texts, &mut self.rows, self.chunk, table, self.line_ends);
                self.line_count +=
                    count_line_ends(self.texts.buffer.at(self.chunk), self.line_ends);
            }
        }
        self.outcomes.restart(layout, self.texts.len());

        if let Layout::Table(table) = layout {
            for (index, row) in self.rows.iter().enumerate() {
                if row.cell_count > table.width {
                    self.outcomes.reject(index, Problem::ExtraCells);
                } else if row.cell_count <= table.column || row.extent.is_empty() {
                    self.outcomes.reject(index, UrlError::Empty);
                }
            }
        }
    }

    /// Rejects texts that lost bytes in decoding and, if `needs_utf8`, those that are not UTF-8.
    /// It comes after the command's own verdicts, which leave a comment blank whatever it holds.
    pub fn check_encoding(&mut self, needs_utf8: bool) {
        if self.provenance.is_decoded {
            // Otherwise two URLs that differ only in their undecodable bytes would be one page.
            let replacement = memchr::memmem::Finder::new("\u{fffd}");
            self.reject_texts(Problem::Undecodable, |text| replacement.find(text).is_some());
        } else if needs_utf8 {
            self.reject_texts(UrlError::NotUtf8.into(), |text| {
                !text.is_ascii() && str::from_utf8(text).is_err()
            });
        }
    }

    fn reject_texts(&mut self, problem: Problem, is_bad: impl Fn(&[u8]) -> bool) {
        if !self.chunk.is_empty() && !is_bad(self.texts.buffer.at(self.chunk)) {
            return;
        }
        for (index, text) in self.texts.iter().enumerate() {
            if is_bad(text) {
                self.outcomes.reject(index, problem);
            }
        }
    }

    /// The whole argument, line or row, without its ending.
    #[inline(always)]
    pub(super) fn record(&self, index: usize) -> Extent {
        self.rows.get(index).map_or(self.texts.extents[index], |row| row.extent)
    }

    #[inline(always)]
    pub(super) fn answers_of(&self, kind: Answer) -> &Texts {
        match kind {
            Answer::Number(_) => &self.digits,
            Answer::Text => &self.answers,
        }
    }

    /// The name of the input, or `None` for arguments.
    pub fn input_name(&self) -> Option<&str> {
        Some(self.provenance.name.as_str())
            .filter(|_| !matches!(self.provenance.layout, Layout::Arguments))
    }

    /// Each bad record's message, and the number of lines in the batch before it.
    pub fn messages(&self) -> impl Iterator<Item = (usize, String)> {
        self.outcomes.all().iter().enumerate().filter_map(|(index, outcome)| {
            let Outcome::Bad(problem) = *outcome else { return None };
            let record = self.record(index);
            let text = if problem == Problem::ExtraCells {
                self.texts.buffer.at(record)
            } else {
                &self.texts[index]
            };
            let before = &self.texts.buffer[self.chunk.start..record.start];
            Some((count_line_ends(before, self.line_ends), problem.message(text)))
        })
    }
}
