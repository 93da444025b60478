//! Writing each record's answer, alone or beside the record.

use fearless_simd::{Level, Simd, dispatch};

use super::batch::Layout;
use super::lines::{ending_len, split_lines};
use super::scanner::LineEnds;
use super::table::Table;
use super::{Batch, Outcome};
use crate::format::NumberFormat;
use crate::text::{Buffer, ByteSet, Extent, Span};

/// What a command's answers are.
#[derive(Clone, Copy, Debug)]
pub enum Answer {
    /// In [`Batch::numbers`].
    Number(NumberFormat),
    /// In [`Batch::answers`].
    Text,
}

#[derive(Clone, Debug)]
pub enum Style {
    /// An answer on each line or, in a table, in a new last column.
    Plain(Answer),
    /// The answer, a tab and the input.
    WithInput(Answer),
    /// An object on each line, with these fields after `input`.
    Json(Vec<(&'static str, Answer)>),
    /// The records themselves.
    Records,
    Nothing,
}

impl Style {
    fn number_format(&self) -> Option<NumberFormat> {
        let last_answer = match self {
            Self::Plain(answer) | Self::WithInput(answer) => answer,
            Self::Json(fields) => &fields.last()?.1,
            Self::Records | Self::Nothing => return None,
        };
        if let Answer::Number(format) = last_answer { Some(*format) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Renderer {
    pub style: Style,
    /// Whether blank and bad records are left out.
    pub skips_invalid: bool,
}

impl Renderer {
    /// Replaces `out` with the output for `batch`.
    pub fn render(&self, batch: &mut Batch, out: &mut Buffer) {
        out.clear();
        if let Some(format) = self.style.number_format() {
            // Most often, these lines are the whole output.
            let is_list = !matches!(batch.provenance.layout, Layout::Table(_));
            if matches!(self.style, Style::Plain(_)) && is_list && batch.outcomes.are_all_good() {
                return format.write_lines(&batch.numbers, out);
            }
            batch.digits.clear();
            format.write_lines(&batch.numbers, &mut batch.digits.buffer);
            let lines = Extent::new(0, batch.digits.buffer.len());
            split_lines(&mut batch.digits, lines, LineEnds::Lf);
        }
        if !matches!(self.style, Style::Nothing) {
            out.extend(&batch.heading);
            dispatch!(Level::new(), simd => self.render_records(Writer { simd, batch, out }));
        }
    }

    #[inline(always)]
    fn render_records<S: Simd>(&self, mut writer: Writer<S>) {
        let batch = writer.batch;
        // A loop for each style, so that the choice is made once and not for each record.
        macro_rules! each_shown {
            (|$index:ident, $outcome:ident| $body:block) => {
                for ($index, &$outcome) in batch.outcomes.all().iter().enumerate() {
                    if matches!($outcome, Outcome::Good) || !(self.skips_invalid || matches!($outcome, Outcome::Dropped)) $body
                }
            };
        }
        match (&self.style, batch.provenance.layout) {
            (&Style::Plain(answer), Layout::Table(table)) => each_shown!(|index, outcome| {
                writer.row_with_answer(index, outcome, answer, table);
            }),
            (&Style::Plain(answer), _) => each_shown!(|index, outcome| {
                writer.answer(index, outcome, answer);
                writer.out.push(b'\n');
            }),
            (&Style::WithInput(answer), _) => each_shown!(|index, outcome| {
                writer.answer(index, outcome, answer);
                writer.out.push(b'\t');
                writer.copy(batch.record(index));
                writer.out.push(b'\n');
            }),
            (Style::Json(fields), _) => each_shown!(|index, outcome| {
                writer.json_object(index, outcome, fields);
            }),
            (Style::Records, layout) => each_shown!(|index, outcome| {
                let (record, ending) = (batch.record(index), writer.ending(index));
                writer.copy(Extent::new(record.start, ending.end));
                // The next input's first line must not run on from this one's last.
                if ending.is_empty() && matches!(layout, Layout::Lines) {
                    writer.out.push(b'\n');
                }
            }),
            (Style::Nothing, _) => {}
        }
    }
}

/// Writes the pieces of one batch's output.
struct Writer<'a, S> {
    simd: S,
    batch: &'a Batch,
    out: &'a mut Buffer,
}

impl<S: Simd> Writer<'_, S> {
    #[inline(always)]
    fn copy(&mut self, input: Extent) {
        self.out.push_span(self.simd, self.batch.texts.buffer.span(input));
    }

    #[inline(always)]
    fn ending(&self, index: usize) -> Extent {
        let start = self.batch.record(index).end;
        let rest = self.batch.texts.buffer.at(Extent::new(start, self.batch.chunk.end));
        Extent::new(start, start + ending_len(rest))
    }

    #[inline(always)]
    fn answer(&mut self, index: usize, outcome: Outcome, answer: Answer) {
        if matches!(outcome, Outcome::Good) {
            self.out.push_span(self.simd, self.batch.answers_of(answer).span(index));
        }
    }

    #[inline(always)]
    fn row_with_answer(&mut self, index: usize, outcome: Outcome, answer: Answer, table: Table) {
        let row = self.batch.rows[index];
        self.copy(row.extent);
        for _ in 0..=table.width.saturating_sub(row.cell_count) {
            self.out.push(table.delimiter);
        }
        let start = self.out.len();
        self.answer(index, outcome, answer);
        if matches!(answer, Answer::Text) {
            self.guard_cell(start, table.delimiter);
        }
        self.copy(self.ending(index));
    }

    /// Keeps the text written from `start` on in one cell, and stops a spreadsheet from running it.
    #[inline(always)]
    fn guard_cell(&mut self, start: usize, delimiter: u8) {
        let cell = self.out.span_from(start);
        let is_formula = matches!(cell.bytes().trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', ..]);
        let needs_quotes = cell.has_any(self.simd, &[delimiter, b'"', b'\r', b'\n']);
        if is_formula || needs_quotes {
            let text = cell.bytes().to_vec();
            self.out.truncate(start);
            self.out.push_first([b'"'], needs_quotes.into());
            self.out.push_first([b'\''], is_formula.into());
            for byte in text {
                self.out.push_first([byte; 2], if byte == b'"' { 2 } else { 1 });
            }
            self.out.push_first([b'"'], needs_quotes.into());
        }
    }

    #[inline(always)]
    fn json_object(&mut self, index: usize, outcome: Outcome, fields: &[(&str, Answer)]) {
        let text = self.batch.texts.span(index);
        self.out.extend(b"{\"input\":");
        self.json_string(text);
        match outcome {
            Outcome::Good => {
                for &(name, answer) in fields {
                    self.out.extend(b",\"");
                    self.out.extend(name.as_bytes());
                    self.out.extend(b"\":");
                    self.json_string(self.batch.answers_of(answer).span(index));
                }
            }
            Outcome::Bad(problem) => {
                self.out.extend(b",\"error\":");
                write_json_string(&format!("{problem}{}", problem.hint(text.bytes())), self.out);
            }
            Outcome::Blank | Outcome::Dropped => {}
        }
        self.out.extend(b"}\n");
    }

    #[inline(always)]
    fn json_string(&mut self, text: Span) {
        const UNESCAPED: ByteSet =
            ByteSet::EMPTY.with(b" !").with_range(b'#', b'[').with_range(b']', b'~');
        if text.is_all(self.simd, &UNESCAPED) {
            self.out.push(b'"');
            self.out.push_span(self.simd, text);
            self.out.push(b'"');
        } else {
            write_json_string(&String::from_utf8_lossy(text.bytes()), self.out);
        }
    }
}

fn write_json_string(text: &str, out: &mut Buffer) {
    serde_json::to_writer(out, text).expect("a buffer grows");
}
