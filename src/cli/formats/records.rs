//! A chunk of input, and the records in it.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use fearless_simd::{Level, Simd};

use super::line_ends::LineEnds;
use super::outcomes::{Blanks, Outcomes};
use super::table::RegularRows;
use super::{Failure, Hints, InputFormat, Outcome, Problem, Shown, Site};
use crate::bytes::{Buffer, Extent, IndexSet, Offsets, Span, Texts};
use crate::cli::engine::{Feed, Framer};
use crate::rules::{Canonicalizer, UrlError};

/// What all chunks of one input share.
pub struct Input {
    /// `None` for arguments.
    pub name: Option<String>,
    pub format: Arc<dyn InputFormat>,
    /// If so, U+FFFD stands for bytes that could not be decoded.
    pub is_decoded: bool,
    /// How many inputs came before it.
    pub number: usize,
    /// A table has one.
    pub delimiter: Option<u8>,
    pub site: Option<Site>,
    pub hints: Hints,
    pub level: Level,
}

pub struct Records {
    /// What the command reads of each record. The chunk is in the same buffer.
    pub texts: Texts,
    pub outcomes: Outcomes,
    pub input: Arc<Input>,
    /// What goes to the output before the records, such as a table's heading.
    pub passage: Vec<u8>,
    /// What goes to the output after all records: the lines that follow a table.
    pub(super) trailer: Vec<u8>,
    pub starts_input: bool,
    /// How many chunks of this run came before it.
    pub turn: u64,
    /// For each of the command's extra columns, where each record's value lies.
    pub(super) extras: Vec<Vec<Extent>>,
    /// The lines of a list that hold `&amp;`.
    pub with_amp: Vec<usize>,
    /// The lines of input that the chunk covers.
    pub line_count: usize,
    /// Why no chunk follows this one.
    pub failure: Option<Failure>,

    pub(super) chunk: Extent,
    pub(super) line_ends: LineEnds,
    /// Those that start the chunk, if it is of a table.
    pub(super) regular_rows: RegularRows,
    /// Each whole record, without its ending. Empty if the texts are that.
    pub(super) wholes: Vec<Extent>,
    /// Empty unless the format puts answers inside records.
    pub(super) slots: Vec<Slot>,
    /// For each record. Empty if counting line ends in the chunk tells that.
    pub(super) lines_before: Vec<usize>,
    /// Each text before a site was put in front of it. Empty if none was.
    unlocated: Vec<Extent>,
    is_checked: bool,
    offsets: Offsets,
}

/// Where in a record its answer goes.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    /// What the answer takes the place of, in the buffer. Most often that is nothing.
    pub place: Extent,
    /// How many separators must go first.
    pub separators: usize,
    /// In JSON, which of the numbered names it gets, or 0 if the line takes no answer.
    pub name_number: usize,
}

impl Records {
    pub fn new(input: Arc<Input>) -> Self {
        Self {
            texts: Texts::default(),
            outcomes: Outcomes::default(),
            input,
            passage: Vec::new(),
            starts_input: false,
            turn: 0,
            extras: Vec::new(),
            line_count: 0,
            failure: None,
            chunk: Extent::default(),
            line_ends: LineEnds::Lf,
            regular_rows: RegularRows::default(),
            wholes: Vec::new(),
            slots: Vec::new(),
            trailer: Vec::new(),
            with_amp: Vec::new(),
            lines_before: Vec::new(),
            unlocated: Vec::new(),
            is_checked: false,
            offsets: Offsets::default(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.texts.clear();
        self.passage.clear();
        self.wholes.clear();
        self.slots.clear();
        self.extras.clear();
        self.with_amp.clear();
        self.lines_before.clear();
        self.unlocated.clear();
        self.is_checked = false;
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
        let mut whole = self.texts.extents[self.texts.len() - 1];
        if text.contains(&b'\n') {
            whole = self.texts.buffer.extend_on_one_line(text);
        }
        self.wholes.push(whole);
        self.texts.buffer.push(b'\n');
        (self.chunk.end, self.line_ends) = (self.texts.buffer.len(), LineEnds::Lf);
    }

    /// Makes each line of the chunk a record, and its own text.
    pub(super) fn split_lines(&mut self, blanks: Blanks) {
        self.line_ends.split(self.level(), &mut self.texts, self.chunk, &mut self.offsets);
        self.line_count += self.texts.len();
        self.outcomes.restart(blanks, self.texts.len());
    }

    /// Makes each line of the chunk a record, whose text `pick` finds in it.
    pub(super) fn pick_from_lines(
        &mut self,
        blanks: Blanks,
        mut pick: impl FnMut(Span) -> Result<Cow<[u8]>, Problem>,
    ) {
        self.split_lines(blanks);
        self.wholes.clone_from(&self.texts.extents);
        for index in 0..self.texts.len() {
            self.texts.replace(index, |line| {
                pick(line).unwrap_or_else(|problem| {
                    self.outcomes.reject(index, problem);
                    line.bytes()[..0].into()
                })
            });
        }
    }

    /// Finds the records in the chunk.
    pub fn split(&mut self) {
        let input = Arc::clone(&self.input);
        input.format.split(self);
        let Some(site) = &input.site else { return };
        self.unlocated.clone_from(&self.texts.extents);
        if self.wholes.is_empty() {
            self.wholes.clone_from(&self.unlocated);
        }
        (0..self.texts.len())
            .for_each(|index| self.texts.replace(index, |text| site.locate(text.bytes())));
    }

    /// Ends the run at this chunk, with no output for it, if a command's own step failed.
    pub fn fail_on(&mut self, outcome: io::Result<()>) {
        if let Err(error) = outcome {
            (0..self.texts.len()).for_each(|index| self.outcomes.erase(index));
            self.failure = Some(Failure::Command(error));
        }
    }

    /// A record's value in one of the command's extra columns.
    pub fn extra(&self, column: usize, index: usize) -> &[u8] {
        self.texts.buffer.at(self.extras[column][index])
    }

    /// The size of the chunk.
    pub fn byte_len(&self) -> usize {
        self.chunk.len()
    }

    /// A record's text as the input has it.
    #[inline(always)]
    pub fn given(&self, index: usize) -> Span<'_> {
        self.texts
            .buffer
            .span(self.unlocated.get(index).copied().unwrap_or_else(|| self.texts.extents[index]))
    }

    /// The value that a message about `problem` shows.
    pub fn culprit(&self, index: usize, problem: Problem) -> Span<'_> {
        if problem.is_in_text() { self.given(index) } else { self.whole(index) }
    }

    /// Writes a record with its ending.
    #[inline(always)]
    pub fn write_whole<S: Simd>(&self, simd: S, index: usize, out: &mut Buffer) {
        let ending_len = self.ending(index).len();
        out.push_span(simd, self.whole(index).lengthened(ending_len));
        self.end_last_line(ending_len, out);
    }

    /// Writes each record that is shown, and has `fill` write what goes in its slot.
    #[inline(always)]
    pub(super) fn write_around_slots<S: Simd>(
        &self,
        simd: S,
        shown: &Shown,
        out: &mut Buffer,
        mut fill: impl FnMut(usize, Outcome, Slot, &mut Buffer),
    ) {
        // From one slot to the next is one copy, unless records are left out between them.
        let (buffer, mut unwritten) = (&self.texts.buffer, Extent::default());
        for (index, outcome) in shown.iter() {
            let (start, slot) = (self.wholes[index].start, self.slots[index]);
            if start != unwritten.end {
                out.push_span(simd, buffer.span(unwritten));
                unwritten.start = start;
            }
            out.push_span(simd, buffer.span(Extent::new(unwritten.start, slot.place.start)));
            fill(index, outcome, slot, out);
            let end = self.wholes.get(index + 1).map_or(self.chunk.end, |next| next.start);
            unwritten = Extent::new(slot.place.end, end);
        }
        out.push_span(simd, buffer.span(unwritten));
        if let Some(last) = self.wholes.last().filter(|_| unwritten.end == self.chunk.end) {
            self.end_last_line(self.chunk.end - last.end, out);
        }
    }

    /// A table stays as it was; the reader ends its last line if more is to follow.
    #[inline(always)]
    fn end_last_line(&self, ending_len: usize, out: &mut Buffer) {
        if ending_len == 0 && self.input.delimiter.is_none() {
            out.push(b'\n');
        }
    }

    /// Runs the format's own checks, unless they have run. They need look only at what `rules`, if
    /// they have just been applied, found unusual.
    pub fn check_format(&mut self, rules: Option<&Canonicalizer>) {
        if std::mem::replace(&mut self.is_checked, true) {
            return;
        }
        let format = Arc::clone(&self.input.format);
        // One long run is quicker to look through than many short ones.
        let are_few = |unusual: &&IndexSet| unusual.count() < self.texts.len() / 4;
        match rules.and_then(Canonicalizer::unusual).filter(are_few) {
            Some(unusual) => format.check(self, &mut unusual.runs()),
            None => format.check(self, &mut std::iter::once(0..self.texts.len())),
        }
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

    pub fn level(&self) -> Level {
        self.input.level
    }

    /// Where each whole record lies.
    pub(super) fn extents(&self) -> &[Extent] {
        if self.wholes.is_empty() { &self.texts.extents } else { &self.wholes }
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

    /// Each bad record's index and problem.
    pub fn bad(&self) -> impl Iterator<Item = (usize, Problem)> {
        self.outcomes.all().iter().enumerate().filter_map(|(index, outcome)| match outcome {
            Outcome::Bad(problem) => Some((index, *problem)),
            _ => None,
        })
    }

    /// The number of lines in the chunk before a bad record, its problem, and the value that has it.
    pub fn problem(&self, (index, problem): (usize, Problem)) -> (usize, Problem, &[u8]) {
        let counted =
            || self.line_ends.count(&self.texts.buffer[self.chunk.start..self.extent(index).start]);
        let lines_before = self.lines_before.get(index).copied().unwrap_or_else(counted);
        (lines_before, problem, self.culprit(index, problem).bytes())
    }
}
