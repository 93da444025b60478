//! Cutting input into records, and printing them.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use fearless_simd::Level;

use crate::bytes::{Buffer, runnable_levels};
use crate::cli::formats::{Answer, Column, Inputs, ReadOptions, Reader, Shown, TableRequest};
use crate::cli::run::Style;

/// Gives out its bytes in reads of the given sizes, over and over.
struct Trickle {
    bytes: io::Cursor<Vec<u8>>,
    sizes: std::iter::Cycle<std::vec::IntoIter<usize>>,
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.sizes.next().unwrap().clamp(1, buffer.len());
        self.bytes.read(&mut buffer[..len])
    }
}

/// All that a command would see of an input, and would print if it answered each text with itself.
#[derive(Debug, Default, PartialEq)]
pub struct Transcript {
    pub texts: Vec<Vec<u8>>,
    /// The indices of the records that the format passes on as good.
    pub good: Vec<usize>,
    /// Each bad record's line and problem.
    pub problems: Vec<(usize, String)>,
    pub output: Vec<u8>,
    pub line_count: usize,
    pub failure: Option<String>,
}

/// The transcript, which must be the same on every back end.
pub(crate) fn transcribe(
    bytes: &[u8],
    read_sizes: &[usize],
    column: Option<Column>,
    style: Style,
) -> Transcript {
    let at_level = |level: Level| {
        let options = ReadOptions {
            table: column.clone().map(|column| TableRequest { column, delimiter: None }),
            added_name: (style == Style::Plain).then(|| "copy".to_owned()),
            keeps_endings: style == Style::Records,
            ..ReadOptions::new(level)
        };
        let trickle = Trickle {
            bytes: io::Cursor::new(bytes.to_vec()),
            sizes: Vec::from(read_sizes).into_iter().cycle(),
        };
        read_all(Reader::new(Inputs::Stream(Box::new(trickle)), options), style)
    };
    let transcripts = runnable_levels().into_iter().map(at_level);
    transcripts
        .reduce(|first, other| {
            assert_eq!(first, other);
            first
        })
        .unwrap()
}

fn read_all(mut reader: Reader, style: Style) -> Transcript {
    let (mut records, mut output) = (reader.new_records(), Buffer::default());
    let mut all = Transcript::default();
    while reader.fill(&mut records).is_some() {
        records.split();
        let range = 0..records.texts.len();
        let good = range.clone().filter(|&index| records.outcomes.is_good(index));
        all.good.extend(good.map(|index| all.texts.len() + index));
        let problems = records.problems();
        all.problems.extend(
            problems.map(|(line, problem, _)| (all.line_count + line + 1, problem.to_string())),
        );
        all.texts.extend(records.texts.iter().map(<[u8]>::to_vec));
        all.line_count += records.line_count;
        let answer = Answer { texts: records.texts.clone(), ..Answer::texts("copy") };
        style.render(
            Shown { records: &records, range, skips_invalid: false },
            &mut [answer],
            &mut output,
        );
        all.failure = records.failure.take().map(|failure| failure.to_string());
    }
    Transcript { output: output.to_vec(), ..all }
}

/// The transcript of one whole read, which reads of `read_sizes` must give too.
fn transcribe_alike(
    bytes: &[u8],
    read_sizes: &[usize],
    column: Option<Column>,
    style: Style,
) -> Transcript {
    let whole = transcribe(bytes, &[usize::MAX], column.clone(), style);
    let split = transcribe(bytes, read_sizes, column, style);
    // The read that meets damaged gzip gives nothing, so the run may end sooner or later.
    if whole.failure.as_ref().is_some_and(|failure| failure.contains("damaged")) {
        assert!(split.failure.is_some());
        assert!(split.texts.iter().zip(&whole.texts).all(|(ours, theirs)| ours == theirs));
    } else {
        assert_eq!(split, whole);
    }
    whole
}

/// Other first bytes may be a byte-order mark or gzip.
fn is_plain_text(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|first| (b' '..=b'~').contains(first))
}

/// However reads split the input, the lines are those of a plain reading, in every style.
pub fn check_lines(bytes: &[u8], read_sizes: &[usize]) {
    let lines = lines_of(bytes);
    for style in [Style::Plain, Style::WithInput, Style::Json, Style::Records] {
        let read = transcribe_alike(bytes, read_sizes, None, style);
        if read.failure.is_some() || !is_plain_text(bytes) {
            continue;
        }
        assert_eq!(read.texts, lines);
        let printed = |line: &Vec<u8>| match style {
            Style::WithInput => [line, &b"\t"[..], line, b"\n"].concat(),
            Style::Json => {
                let text = serde_json::Value::from(String::from_utf8_lossy(line));
                format!("{{\"input\":{text},\"copy\":{text}}}\n").into_bytes()
            }
            _ => [line, &b"\n"[..]].concat(),
        };
        if style == Style::Records {
            assert!(matches!(read.output.strip_prefix(bytes), Some(b"" | b"\n")));
        } else {
            assert_eq!(read.output, lines.iter().flat_map(printed).collect::<Vec<_>>());
        }
    }
}

/// However reads split the input, the same rows come out, with no byte lost. Read again, the output
/// has the same cells, and each answer under its header.
pub fn check_table(bytes: &[u8], read_sizes: &[usize]) {
    let named = |name: &str| Some(Column::Named(name.into()));
    let numbered = |number| NonZeroUsize::new(number).map(Column::Numbered);
    for column in [named("url"), numbered(1), numbered(2)] {
        let rows = transcribe_alike(bytes, read_sizes, column.clone(), Style::Records);
        let answered = transcribe_alike(bytes, read_sizes, column, Style::Plain);
        if rows.failure.is_none() && is_plain_text(bytes) {
            assert_eq!(rows.output, bytes);
            let mut output = answered.output.iter();
            assert!(bytes.iter().all(|byte| output.any(|ours| ours == byte)));
        }
    }

    // Under this header, no row can change the delimiter or the width.
    let table = [b"n,url,note\n", bytes].concat();
    let read = transcribe(&table, read_sizes, named("url"), Style::Plain);
    let [cells, answers] = ["url", "copy"]
        .map(|name| transcribe(&read.output, read_sizes, named(name), Style::Nothing));
    assert_eq!(cells.texts, read.texts);
    for index in read.good {
        let (answer, text) = (&answers.texts[index], &read.texts[index]);
        assert!(answer == text || answer.strip_prefix(b"'") == Some(text), "row {index}");
    }
}

fn lines_of(mut rest: &[u8]) -> Vec<Vec<u8>> {
    let first_ending =
        &rest[rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len())..];
    let has_bare_cr = first_ending.starts_with(b"\r") && !first_ending.starts_with(b"\r\n");
    let endings: &[&[u8]] = &[&b"\r\n"[..], b"\n", b"\r"][..2 + usize::from(has_bare_cr)];
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    while let [first, others @ ..] = rest {
        match endings.iter().find_map(|ending| rest.strip_prefix(*ending)) {
            Some(after) => {
                lines.push(std::mem::take(&mut line));
                rest = after;
            }
            None => {
                line.push(*first);
                rest = others;
            }
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}
