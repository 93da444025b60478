//! A chunk of input, and the records in it.

use std::sync::Arc;

use fearless_simd::Level;

use super::line_ends::LineEnds;
use super::outcomes::{Blanks, Outcomes};
use super::{Failure, InputFormat, Outcome, Problem};
use crate::bytes::{Extent, Span, Texts};
use crate::cli::engine::{Feed, Framer};
use crate::rules::UrlError;

/// What all chunks of one input share.
pub struct Input {
    /// `None` for arguments.
    pub name: Option<String>,
    pub format: Arc<dyn InputFormat>,
    /// If so, U+FFFD stands for bytes that could not be decoded.
    pub is_decoded: bool,
    pub level: Level,
}

pub struct Records {
    /// What the command reads of each record. The chunk is in the same buffer.
    pub texts: Texts,
    pub outcomes: Outcomes,
    pub input: Arc<Input>,
    /// What goes to the output before the records, such as a table's heading.
    pub passage: Vec<u8>,
    pub starts_input: bool,
    /// The lines of input that the chunk covers.
    pub line_count: usize,
    /// Why no chunk follows this one.
    pub failure: Option<Failure>,

    pub(super) chunk: Extent,
    pub(super) line_ends: LineEnds,
    /// Each whole record, without its ending. Empty if the texts are that.
    pub(super) wholes: Vec<Extent>,
    /// Empty unless the format puts answers inside records.
    pub(super) slots: Vec<Slot>,
}

/// Where in a record its answer goes.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub at: usize,
    /// How many separators must go first.
    pub separators: usize,
}

impl Records {
    pub fn new(input: Arc<Input>) -> Self {
        Self {
            texts: Texts::default(),
            outcomes: Outcomes::default(),
            input,
            passage: Vec::new(),
            starts_input: false,
            line_count: 0,
            failure: None,
            chunk: Extent::default(),
            line_ends: LineEnds::Lf,
            wholes: Vec::new(),
            slots: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.texts.clear();
        self.passage.clear();
        self.wholes.clear();
        self.slots.clear();
        (self.chunk, self.line_count, self.starts_input) = (Extent::default(), 0, false);
    }

    pub(super) fn take_chunk(
        &mut self,
        feed: &mut Feed,
        framer: &mut impl Framer<Error = Failure>,
    ) -> Result<(), Failure> {
        let outcome;
        (self.chunk, outcome) = feed.next_chunk(framer, &mut self.texts.buffer);
        outcome
    }

    /// Adds a record that is not a piece of a chunk. Written out again, it stays on one line.
    pub(super) fn push(&mut self, text: &[u8]) {
        self.texts.push(text);
        let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        self.wholes.push(self.texts.buffer.extend(&lines.join(&b"\\n"[..])));
        self.texts.buffer.push(b'\n');
        (self.chunk.end, self.line_ends) = (self.texts.buffer.len(), LineEnds::Lf);
    }

    /// Makes each line of the chunk a record, and its own text.
    pub(super) fn split_lines(&mut self, blanks: Blanks) {
        self.line_ends.split(self.level(), &mut self.texts, self.chunk);
        self.line_count += self.texts.len();
        self.outcomes.restart(blanks, self.texts.len());
    }

    /// Finds the records in the chunk.
    pub fn split(&mut self) {
        Arc::clone(&self.input.format).split(self);
    }

    /// Rejects texts that lost bytes in decoding and, if `needs_utf8`, those that are not UTF-8.
    /// It comes after the command's own verdicts, which leave a comment blank whatever it holds.
    pub fn check_encoding(&mut self, needs_utf8: bool) {
        if self.input.is_decoded {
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
        if !is_bad(self.texts.buffer.at(self.chunk)) {
            return;
        }
        for (index, text) in self.texts.iter().enumerate() {
            if is_bad(text) {
                self.outcomes.reject(index, problem);
            }
        }
    }

    /// Whether answers go inside these records.
    pub fn is_table(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn level(&self) -> Level {
        self.input.level
    }

    #[inline(always)]
    fn extent(&self, index: usize) -> Extent {
        self.wholes.get(index).copied().unwrap_or_else(|| self.texts.extents[index])
    }

    /// The whole argument, line or row, without its ending.
    #[inline(always)]
    pub fn whole(&self, index: usize) -> Span<'_> {
        self.texts.buffer.span(self.extent(index))
    }

    /// The record's ending, which the last one of an input may lack.
    #[inline(always)]
    pub fn ending(&self, index: usize) -> Span<'_> {
        let rest = self.texts.buffer.span(Extent::new(self.extent(index).end, self.chunk.end));
        rest.slice(0, self.line_ends.ending_len(rest.bytes()))
    }

    /// Each bad record's problem and the value that has it, after the number of lines before it.
    pub fn problems(&self) -> impl Iterator<Item = (usize, Problem, &[u8])> {
        self.outcomes.all().iter().enumerate().filter_map(|(index, outcome)| {
            let Outcome::Bad(problem) = *outcome else { return None };
            let value =
                if problem.is_in_text() { &self.texts[index] } else { self.whole(index).bytes() };
            let before = &self.texts.buffer[self.chunk.start..self.extent(index).start];
            Some((self.line_ends.count(before), problem, value))
        })
    }
}
