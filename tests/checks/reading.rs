//! Cutting input into records, and printing them.

use std::io::{self, Read};

use fearless_simd::Level;
use memchr::memmem;
use serde_json::{Map, Value};

use crate::bytes::{Buffer, Texts, runnable_levels};
use crate::cli::engine::UTF8_BOM;
use crate::cli::formats::{
    Answer, Column, Content, FormatName, Inputs, ReadOptions, Reader, Shown,
};
use crate::cli::run::Style;
use crate::rules::{Canonicalizer, Rules, has_scheme_twice, trim_bytes};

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
    pub erased_count: usize,
    pub is_table: bool,
    pub failure: Option<String>,
}

/// A format to read in, and a column to read.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reading {
    Detected,
    From(FormatName),
    Column(&'static str),
}

/// The transcript, which must be the same on every back end.
pub(crate) fn transcribe(
    bytes: &[u8],
    read_sizes: &[usize],
    reading: Reading,
    style: Style,
) -> Transcript {
    let at_level = |level: Level| {
        let mut options = ReadOptions {
            added_name: (style == Style::Plain).then(|| "copy".to_owned()),
            keeps_endings: style == Style::Records,
            prints_rows: matches!(style, Style::Plain | Style::Records),
            ..ReadOptions::new(level, Content::Pages { site: None, rules: Rules::default() })
        };
        // Clearing room for full reads would take most of the time.
        options.pace.read_budget = options.pace.record_cost * (bytes.len() + 1).max(4096);
        match reading {
            Reading::Detected => {}
            Reading::From(format) => options.from = Some(format),
            Reading::Column(name) => {
                options.columns =
                    vec![name.parse().map_or(Column::Named(name.into()), Column::Numbered)];
            }
        }
        let trickle = Trickle {
            bytes: io::Cursor::new(bytes.to_vec()),
            sizes: Vec::from(read_sizes).into_iter().cycle(),
        };
        read_all(Reader::new(Inputs::Stream(Box::new(trickle)), options, 1), style)
    };
    let mut transcripts = runnable_levels().into_iter().map(at_level);
    let first = transcripts.next().unwrap();
    transcripts.for_each(|other| assert_eq!(first, other));
    first
}

fn read_all(mut reader: Reader, style: Style) -> Transcript {
    let (mut records, mut output) = (reader.new_records(), Buffer::default());
    let (mut all, mut forms) = (Transcript::default(), Texts::default());
    let mut canonicalizer = Canonicalizer::new(records.level(), &Rules::default());
    while reader.fill(&mut records).is_some() {
        records.split();
        canonicalizer.write_all(&records.texts, &mut forms, &mut |_, _| ());
        records.check_format(Some(&canonicalizer));
        let range = 0..records.texts.len();
        let good = range.clone().filter(|&index| records.outcomes.is_good(index));
        all.good.extend(good.map(|index| all.texts.len() + index));
        let problems = records.bad().map(|bad| records.problem(bad));
        all.problems.extend(
            problems.map(|(line, problem, _)| (all.line_count + line + 1, problem.to_string())),
        );
        all.texts.extend(records.texts.iter().map(<[u8]>::to_vec));
        all.line_count += records.line_count;
        all.erased_count += records.outcomes.erased_count;
        all.is_table = records.input.delimiter.is_some();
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
pub(crate) fn transcribe_alike(
    bytes: &[u8],
    read_sizes: &[usize],
    reading: Reading,
    style: Style,
) -> Transcript {
    let whole = transcribe(bytes, &[usize::MAX], reading, style);
    let split = transcribe(bytes, read_sizes, reading, style);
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
        let read = transcribe_alike(bytes, read_sizes, Reading::From(FormatName::Lines), style);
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

/// However reads split the input, the same rows come out, and only a repeated heading is left out.
/// Read again, the output has the same cells, and each answer under its header.
pub fn check_table(bytes: &[u8], read_sizes: &[usize]) {
    for column in ["url", "1", "2"].map(Reading::Column) {
        let rows = transcribe_alike(bytes, read_sizes, column, Style::Records);
        transcribe_alike(bytes, read_sizes, column, Style::Plain);
        if rows.failure.is_none() && rows.is_table && rows.erased_count == 0 && is_plain_text(bytes)
        {
            assert_eq!(rows.output, bytes);
        }
    }

    // Below these rows, no other can become the header.
    let table = [b"n,url,note\n1,a.com,\n2,b.com,\n", bytes].concat();
    let read = transcribe(&table, read_sizes, Reading::Column("url"), Style::Plain);
    let [cells, answers] = ["url", "copy"]
        .map(|name| transcribe(&read.output, read_sizes, Reading::Column(name), Style::Nothing));
    if read.erased_count + cells.erased_count == 0 && !bytes.contains(&b'#') {
        assert_eq!(cells.texts, read.texts);
        for index in read.good {
            let (answer, text) = (&answers.texts[index], &read.texts[index]);
            assert!(answer == text || answer.strip_prefix(b"'") == Some(text), "row {index}");
        }
    }
}

/// A list's texts are its lines, and a line with a space in its path is never good.
pub fn check_list(bytes: &[u8], read_sizes: &[usize]) {
    transcribe_alike(bytes, read_sizes, Reading::Detected, Style::Records);
    let list = [b"a.com\n", bytes].concat();
    let read = transcribe_alike(&list, read_sizes, Reading::Detected, Style::Plain);
    assert_eq!(read.texts, lines_of(&list));
    for line in read.good.iter().map(|&index| &read.texts[index]) {
        let (Ok(url), Ok(form)) = (trim_bytes(line), crate::canonical(line)) else { continue };
        let is_enclosed = line.contains(&b'"') || line.contains(&b'<');
        assert!(is_enclosed || url.contains(['%', '+']) || !form.contains("%20"), "{url}");
        assert!(
            !url.contains("&#38;")
                && !url.ends_with('\u{200b}')
                && !has_scheme_twice(url.as_bytes()),
            "{url}"
        );
    }
}

/// Each line gets one text. It is a URL in the line, unless entities or escapes were undone.
fn check_picked(bytes: &[u8], read_sizes: &[usize], format: FormatName) -> Vec<Vec<u8>> {
    let read = transcribe_alike(bytes, read_sizes, Reading::From(format), Style::WithInput);
    if read.failure.is_none() && is_plain_text(bytes) {
        let lines = lines_of(bytes);
        assert_eq!(read.texts.len(), lines.len());
        for (text, line) in read.texts.iter().zip(lines) {
            assert!(
                line.contains(&b'&')
                    || line.contains(&b'\\')
                    || memmem::find(&line, text).is_some()
            );
        }
    }
    read.good.iter().map(|&index| read.texts[index].clone()).collect()
}

pub fn check_text(bytes: &[u8], read_sizes: &[usize]) {
    for url in check_picked(bytes, read_sizes, FormatName::Text) {
        assert!(url.to_ascii_lowercase().starts_with(b"http"), "{}", url.escape_ascii());
        assert!(!str::from_utf8(&url).is_ok_and(|url| url.contains(char::is_whitespace)));
    }
}

pub fn check_log(bytes: &[u8], read_sizes: &[usize]) {
    let entry = [b"::1 - - [03/Nov/2026:08:15:00 +0000] \"GET ", bytes].concat();
    for log in [bytes, &entry] {
        for url in check_picked(log, read_sizes, FormatName::Log) {
            assert!(url.to_ascii_lowercase().starts_with(b"http"), "with no site, a path is bad");
        }
    }
}

/// Each object's text is what `serde_json` finds in it, and its output is that object and a member.
pub fn check_jsonl(bytes: &[u8], read_sizes: &[usize]) {
    transcribe_alike(bytes, read_sizes, Reading::Column("a.url"), Style::Plain);
    let input = [b"{\"url\":\"a.com\"}\n", bytes].concat();
    let read = transcribe_alike(&input, read_sizes, Reading::Column("url"), Style::Plain);
    let (lines, printed) = (lines_of(&input), lines_of(&read.output));
    assert_eq!(lines.len(), printed.len());
    for (index, (line, printed)) in lines.iter().zip(printed).enumerate() {
        let is_json = serde_json::from_slice::<serde::de::IgnoredAny>(
            line.strip_prefix(UTF8_BOM).unwrap_or(line).trim_ascii(),
        )
        .is_ok();
        assert!(
            is_json
                || (!read.good.contains(&index)
                    && printed.trim_ascii_end() == line.trim_ascii_end())
        );
        let Ok(mut object) = serde_json::from_slice::<Map<String, Value>>(line) else { continue };
        if let Some(Value::String(url)) = object.get("url") {
            assert!(read.good.contains(&index) && read.texts[index] == url.as_bytes());
        }
        let mut answered: Map<String, Value> = serde_json::from_slice(&printed).unwrap();
        answered.retain(|key, value| {
            object.remove(key).inspect(|old| assert_eq!(old, value)).is_none()
        });
        assert!(object.is_empty() && answered.len() == 1);
    }
}

/// Each `<loc>` gets one line, however reads split the XML.
pub fn check_sitemap(bytes: &[u8], read_sizes: &[usize]) {
    let inside = [b"<urlset><url><loc>", bytes, b"</loc></url></urlset>"].concat();
    for xml in [bytes, &inside] {
        let read =
            transcribe_alike(xml, read_sizes, Reading::From(FormatName::Sitemap), Style::Records);
        assert_eq!(read.output.iter().filter(|&&byte| byte == b'\n').count(), read.texts.len());
    }
}

fn lines_of(mut rest: &[u8]) -> Vec<Vec<u8>> {
    let first_ending =
        &rest[rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len())..];
    let mut endings: [&[u8]; 3] = [b"\r\r\n", b"\r\n", b"\n"];
    if !endings.iter().any(|ending| first_ending.starts_with(ending)) {
        endings = [b"\r\n", b"\n", b"\r"];
    }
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
