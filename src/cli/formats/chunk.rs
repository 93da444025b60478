//! A chunk on its way from the reader to the output, and the two halves of a format.

use fearless_simd::dispatch;

use super::Request;
use super::site::put_on_hosts;
use crate::bytes::{Buffer, Selection};
use crate::cli::engine::{Failure, Feed, Framer};
use crate::cli::records::{Answers, Problem, Records, Shown};
use crate::rules::UrlError;

/// The half of a format that goes through an input in order.
pub(super) trait Cutter: Send {
    /// Reads the next chunk, and gives it a splitter. Whole records before a failure stay in it.
    fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure>;
}

/// The half of a format that serves one chunk, on any thread. It holds its own scratch memory.
pub(super) trait Splitter: Send {
    /// Finds each record, its text and its fields, and rejects those that have no text.
    fn split(&mut self, records: &mut Records, request: &Request);

    /// Writes each answer on a line of its own. A format can override this to put it inside the
    /// record.
    fn write_answers(&self, shown: Shown, answers: &mut Answers, out: &mut Buffer) {
        answers.write_lines(shown, out);
    }

    /// Whether the last record is printed with a line ending even if it had none.
    fn ends_last_line(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct Chunk {
    pub records: Records,
    /// Why no chunk follows this one.
    pub failure: Option<Failure>,
    /// This is `None` if the cutter has added the records itself.
    pub(super) splitter: Option<Box<dyn Splitter>>,
    /// Lines that are printed as they are after the records, such as a table's heading.
    pub(super) passage: Vec<u8>,
}

impl Chunk {
    pub(super) fn clear(&mut self) {
        self.records.clear();
        self.passage.clear();
        self.splitter = None;
    }

    /// Ends the run before this chunk.
    pub fn abandon(&mut self, failure: Failure) {
        self.clear();
        self.failure = Some(failure);
    }

    pub fn byte_len(&self) -> usize {
        self.records.bytes.len() + self.passage.len()
    }

    pub(super) fn read(
        &mut self,
        feed: &mut Feed,
        framer: &mut impl Framer,
    ) -> Result<(), Failure> {
        let outcome;
        (self.records.bytes, outcome) = feed.next_chunk(framer, &mut self.records.texts.buffer);
        outcome
    }

    /// Makes the records ready for a command: the format's own step, and then those of every format.
    pub fn split(&mut self, request: &Request) {
        let records = &mut self.records;
        records.fields.resize(request.fields.len(), Vec::new());
        self.splitter.iter_mut().for_each(|splitter| splitter.split(records, request));
        for values in &mut records.fields {
            values.resize(records.texts.len(), Default::default());
        }
        request.conditions.iter().for_each(|condition| condition.apply(request.level, records));
        if let Some(field) = request.host_field.filter(|&field| records.input.has_field(field)) {
            let hosts = records.fields[field].clone();
            put_on_hosts(request, records, &hosts);
        }
        if records.input.is_decoded {
            reject_texts(records, Problem::UNDECODABLE);
        } else if request.needs_utf8 {
            reject_texts(records, UrlError::NotUtf8.into());
        }
        request.site.iter().for_each(|site| site.locate_all(request.level, records));
    }

    pub fn write_answers(&self, shown: Shown, answers: &mut Answers, out: &mut Buffer) {
        let end = shown.range.end;
        match &self.splitter {
            Some(splitter) => splitter.write_answers(shown, answers, out),
            None => answers.write_lines(shown, out),
        }
        self.write_end(end, out);
    }

    pub fn write_records(&self, shown: Shown, out: &mut Buffer) {
        // Records are left out at random, so a branch on each would often be mispredicted.
        let (mut selection, outcomes) = (Selection::default(), self.records.outcomes.all());
        selection.select(shown.range.clone().map(|index| (shown.includes(outcomes[index]), index)));
        dispatch!(shown.level, simd => for &index in selection.iter() {
            self.records.write_whole(simd, index, out);
        });
        self.write_end(shown.range.end, out);
    }

    fn write_end(&self, printed_count: usize, out: &mut Buffer) {
        if printed_count < self.records.count() {
            return;
        }
        let ends_last_line =
            self.splitter.as_ref().is_some_and(|splitter| splitter.ends_last_line());
        if ends_last_line && out.last().is_some_and(|&last| !self.records.line_ends.has(last)) {
            out.push(b'\n');
        }
        out.extend(&self.passage);
    }
}

/// Rejects each record whose text has `problem`.
fn reject_texts(records: &mut Records, problem: Problem) {
    // Most chunks have none. The search skips any filler before the chunk.
    if (problem.spot)(&records.texts.buffer[records.bytes.start..]).is_none() {
        return;
    }
    for (index, text) in records.texts.iter().enumerate() {
        if (problem.spot)(text).is_some() {
            records.outcomes.reject(index, problem);
        }
    }
}
