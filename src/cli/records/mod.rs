//! The one model of a record: its text, its named fields and its outcome.
//!
//! A record is an argument, a line, a row or an entry. Nothing here knows which format it came from.

mod answers;
mod counts;
mod line_ends;
mod outcomes;
mod problem;

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::{Level, Simd};

use crate::bytes::{Buffer, Extent, Offsets, Span, Texts};
pub use answers::{Answers, Shown};
pub use counts::{Counts, Note};
pub use line_ends::LineEnds;
pub use outcomes::{Blanks, Outcome, Outcomes};
pub use problem::{Advice, Place, Problem};

/// What all records of one input share.
#[derive(Default)]
pub struct Input {
    /// Its name in messages. Arguments have none.
    pub name: Option<String>,
    /// How many inputs came before it.
    pub number: usize,
    /// Whether it was in another encoding. If so, U+FFFD stands for bytes that could not be
    /// decoded.
    pub is_decoded: bool,
    /// Whether `1,5` is one and a half in its fields.
    pub has_decimal_comma: bool,
    /// Whether it has each of the fields that the command named.
    pub has_fields: Vec<bool>,
    /// What its format has to say about a bad text.
    pub advise: Option<Advise>,
}

impl Input {
    pub fn has_field(&self, field: usize) -> bool {
        self.has_fields.get(field) == Some(&true)
    }
}

type Advise = fn(Problem, &[u8]) -> Option<Advice>;

/// The records of one chunk. Every extent lies in the buffer of `texts`.
#[derive(Default)]
pub struct Records {
    pub input: Arc<Input>,
    /// How many chunks of this run came before it.
    pub turn: u64,

    /// What the command reads of each record.
    pub texts: Texts,
    /// For each field that the command named, each record's value.
    pub fields: Vec<Vec<Extent>>,
    pub outcomes: Outcomes,
    /// The indices of the records that are good only if the rules drop the white space in their text.
    pub with_space: Vec<usize>,
    /// What the closing messages are to mention, and how often it happened here.
    pub notes: Vec<(Note, usize)>,

    /// The chunk, as it was read.
    pub bytes: Extent,
    /// Each whole record, without its line ending. It is empty if the texts are the whole records.
    pub wholes: Vec<Extent>,
    pub line_ends: LineEnds,
    /// The lines of input that the chunk covers.
    pub line_count: usize,
    /// For each record that was [pushed](Self::push), the lines of the chunk before it.
    lines_before: Vec<usize>,
    /// Each text as the input has it. This is empty as long as no text has been changed.
    given: Vec<Extent>,
    offsets: Offsets,
}

impl Records {
    pub fn clear(&mut self) {
        self.texts.clear();
        self.fields.iter_mut().for_each(Vec::clear);
        self.outcomes.restart(Blanks::None, 0);
        self.with_space.clear();
        self.notes.clear();
        self.wholes.clear();
        self.lines_before.clear();
        self.given.clear();
        (self.bytes, self.line_count) = (Extent::default(), 0);
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }

    /// Makes each line of the chunk a record, and its own text.
    pub fn split_lines(&mut self, level: Level, blanks: Blanks) {
        self.line_ends.split(level, &mut self.texts, self.bytes, &mut self.offsets);
        self.line_count += self.count();
        self.outcomes.restart(blanks, self.count());
    }

    /// Makes each line of the chunk a record, whose text `pick` finds in it.
    pub fn pick_from_lines(
        &mut self,
        level: Level,
        mut pick: impl FnMut(&[u8]) -> Result<Cow<[u8]>, Problem>,
    ) {
        self.split_lines(level, Blanks::Lines);
        self.wholes.clone_from(&self.texts.extents);
        for index in 0..self.count() {
            self.texts.replace(index, |line| {
                pick(line.bytes()).unwrap_or_else(|problem| {
                    self.outcomes.reject(index, problem);
                    line.bytes()[..0].into()
                })
            });
        }
    }

    /// Adds a record that is not a piece of the chunk. When it is printed, it stays on one line.
    pub fn push(&mut self, text: &[u8], lines_before: usize, problem: Option<Problem>) {
        self.texts.push(text);
        self.wholes.push(match text.contains(&b'\n') {
            true => self.texts.buffer.extend_on_one_line(text),
            false => self.texts.extents[self.count() - 1],
        });
        self.texts.buffer.push(b'\n');
        self.lines_before.push(lines_before);
        self.outcomes.push(problem);
    }

    /// Remembers the texts as they are now, for messages and output. Call it before changing them.
    pub fn keep_given_texts(&mut self) {
        self.given.clone_from(&self.texts.extents);
        if self.wholes.is_empty() {
            self.wholes.clone_from(&self.given);
        }
    }

    pub fn note(&mut self, note: Note, count: usize) {
        self.notes.extend((count > 0).then_some((note, count)));
    }

    /// A record's value in one of the fields that the command named.
    #[inline(always)]
    pub fn field(&self, field: usize, index: usize) -> &[u8] {
        self.texts.buffer.at(self.fields[field][index])
    }

    /// A record's text as the input has it.
    #[inline(always)]
    pub fn given(&self, index: usize) -> Span<'_> {
        self.texts.buffer.span(self.or_text(&self.given, index))
    }

    /// The whole argument, line or row, without its ending.
    #[inline(always)]
    pub fn whole(&self, index: usize) -> Span<'_> {
        self.texts.buffer.span(self.or_text(&self.wholes, index))
    }

    #[inline(always)]
    fn or_text(&self, extents: &[Extent], index: usize) -> Extent {
        extents.get(index).copied().unwrap_or_else(|| self.texts.extents[index])
    }

    /// Writes a record with its line ending, which the last one of an input may lack.
    #[inline(always)]
    pub fn write_whole<S: Simd>(&self, simd: S, index: usize, out: &mut Buffer) {
        let whole = self.or_text(&self.wholes, index);
        let ending_len = match self.lines_before.is_empty() {
            true => self.line_ends.ending_len(&self.texts.buffer[whole.end..self.bytes.end]),
            false => "\n".len(),
        };
        out.push_span(simd, self.texts.buffer.span(whole).lengthened(ending_len));
    }

    /// The number of lines in the chunk before a record.
    pub fn lines_before(&self, index: usize) -> usize {
        self.lines_before.get(index).copied().unwrap_or_else(|| {
            let start = self.or_text(&self.wholes, index).start;
            self.line_ends.count(&self.texts.buffer[self.bytes.start..start])
        })
    }

    /// A bad record's problem, and the value that has it.
    pub fn problem(&self, index: usize) -> (Problem, &[u8]) {
        let problem = self.outcomes.problem(index);
        let value = match problem.place {
            Place::Text => self.given(index).bytes(),
            Place::Record => self.whole(index).bytes(),
            Place::Field(field) => self.field(field, index),
        };
        (problem, value)
    }
}
