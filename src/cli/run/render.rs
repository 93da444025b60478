//! The styles of output.

use fearless_simd::{Simd, dispatch};

use crate::bytes::{Buffer, Texts};
use crate::cli::formats::{Answer, Outcome, Problem, Records, Shown};
use crate::cli::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// The last column of answers, wherever the input's format puts it.
    Plain,
    /// The last column of answers, a tab and the input.
    WithInput,
    /// An object on each line, with the input and every column of answers.
    Json,
    /// The records themselves.
    Records,
    Nothing,
}

impl Style {
    /// Appends the output for `shown`.
    pub fn render(self, shown: Shown, answers: &mut [Answer], out: &mut Buffer) {
        let (records, level) = (shown.records, shown.records.level());
        if self != Self::Nothing && shown.range.start == 0 {
            out.extend(&records.passage);
        }
        match (self, answers) {
            (Self::Plain, [.., answer]) => records.input.format.write_answers(shown, answer, out),
            (Self::WithInput, [.., answer]) => {
                let answers = answer.spelled(level);
                dispatch!(level, simd => for (index, outcome) in shown.iter() {
                    outcome.write_answer(simd, answers, index, out);
                    out.push(b'\t');
                    out.push_span(simd, records.whole(index));
                    out.push(b'\n');
                });
            }
            (Self::Json, answers) => {
                let starts: Texts =
                    answers.iter().map(|answer| json::member_start(answer.name)).collect();
                let columns: Vec<_> = answers
                    .iter_mut()
                    .map(|answer| (answer.format.is_some(), answer.spelled(level)))
                    .collect();
                dispatch!(level, simd => for (index, outcome) in shown.iter() {
                    write_input(simd, records, index, out);
                    match outcome {
                        Outcome::Good => for (place, &(is_number, values)) in columns.iter().enumerate() {
                            out.push_span(simd, starts.span(place));
                            json::write_answer(simd, values.span(index), is_number, out);
                        },
                        Outcome::Bad(problem) => write_error(records, index, problem, out),
                        Outcome::Blank | Outcome::Dropped => {}
                    }
                    out.extend(b"}\n");
                });
            }
            (Self::Records, _) => dispatch!(level, simd => for &index in shown.selection().iter() {
                records.write_whole(simd, index, out);
            }),
            _ => {}
        }
    }
}

/// Opens a record's object.
#[inline(always)]
fn write_input<S: Simd>(simd: S, records: &Records, index: usize, out: &mut Buffer) {
    out.extend(b"{\"input\":");
    // An argument's line breaks need no stand-in here.
    let input =
        if records.input.name.is_some() { records.whole(index) } else { records.given(index) };
    json::write_span(simd, input, out);
}

fn write_error(records: &Records, index: usize, problem: Problem, out: &mut Buffer) {
    let culprit = records.culprit(index, problem).bytes();
    out.extend(b",\"error\":");
    json::write_str(&records.input.hints.short_message(problem, culprit), out);
}
