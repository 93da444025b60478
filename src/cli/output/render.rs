//! Turning a chunk's records and answers into output.

use std::ops::Range;

use fearless_simd::dispatch;

use super::Hints;
use crate::bytes::{Buffer, Texts};
use crate::cli::formats::{Chunk, Purpose, Request};
use crate::cli::json;
use crate::cli::records::{Answers, Outcome, Shown};

/// Appends the output for the records in `range`.
pub fn render(
    request: &Request,
    chunk: &Chunk,
    range: Range<usize>,
    answers: &mut Answers,
    out: &mut Buffer,
) {
    let (records, level) = (&chunk.records, request.level);
    let shown = Shown { level, records, range, skips_invalid: request.skips_invalid };
    match request.purpose {
        Purpose::Answer(_) => chunk.write_answers(shown, answers, out),
        Purpose::Filter => chunk.write_records(shown, out),
        Purpose::AnswerWithInput => {
            let answers = answers.printed(level);
            dispatch!(level, simd => for (index, outcome) in shown.iter() {
                outcome.write_answer(simd, answers, index, out);
                out.push(b'\t');
                out.push_span(simd, records.whole(index));
                out.push(b'\n');
            });
        }
        Purpose::AnswerAsJson => write_objects(request, shown, answers, out),
        Purpose::Summarize | Purpose::Count | Purpose::Compare | Purpose::Exclude => {}
    }
}

/// Writes an object on each line, with the input and every answer.
fn write_objects(request: &Request, shown: Shown, answers: &mut Answers, out: &mut Buffer) {
    let (records, hints) = (shown.records, Hints::new(request, &shown.records.input));
    answers.write_digits(request.level);
    let names = [answers.text_name, answers.number_name.map(|(name, _)| name)];
    let starts: Texts =
        names.map(|name| name.map(json::member_start).unwrap_or_default()).into_iter().collect();
    // JSON can show an argument's line breaks as they are.
    let is_argument = records.input.name.is_none();
    dispatch!(request.level, simd => for (index, outcome) in shown.iter() {
        out.extend(b"{\"input\":");
        json::write_span(simd, if is_argument { records.given(index) } else { records.whole(index) }, out);
        if outcome == Outcome::Good {
            for (place, (values, is_number)) in [(&answers.texts, false), (&answers.digits, true)].into_iter().enumerate() {
                if names[place].is_some() {
                    out.push_span(simd, starts.span(place));
                    json::write_answer(simd, values.span(index), is_number, out);
                }
            }
        } else if outcome == Outcome::Bad {
            let (problem, value) = records.problem(index);
            out.extend(b",\"error\":");
            json::write_str(&hints.short_message(problem, value), out);
        }
        out.extend(b"}\n");
    });
}
