//! Cutting input into records, and printing them.

use std::io::{self, Read};
use std::sync::Arc;

use fearless_simd::Level;
use memchr::memmem;
use serde_json::{Map, Value};

use crate::bytes::{Buffer, runnable_levels};
use crate::cli::engine::{Bytes, Origin, Readiness, UTF8_BOM};
use crate::cli::formats::{
    Chunk, Column, Content, FormatName, Inputs, Purpose, Reader, Request, Test,
};
use crate::cli::output::{Report, render};
use crate::cli::records::{Answers, Outcome};
use crate::rules::{Rules, has_scheme_twice, trim_bytes};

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
    pub output: Vec<u8>,
    /// With the counts and the failure, these decide the exit status.
    pub messages: Vec<String>,
    /// How many records were good, blank and bad, and how many lines or rows were passed over.
    pub counts: [usize; 4],
    pub failure: Option<String>,
}

/// A format to read in, a column of URLs or of keys to read, or a field that must not be `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reading {
    Detected,
    From(FormatName),
    Column(&'static str),
    Keys(&'static str),
    Where(&'static str),
}

pub(crate) fn answer() -> Purpose {
    Purpose::Answer("copy".to_owned())
}

/// The transcript, which must be the same on every back end.
pub(crate) fn transcribe(
    bytes: &[u8],
    read_sizes: &[usize],
    reading: Reading,
    purpose: Purpose,
) -> Transcript {
    let at_level = |level: Level| {
        let content = if let Reading::Keys(_) = reading {
            Content::Keys
        } else {
            Content::Pages(Rules::default())
        };
        let mut request = Request::new(level, content, None);
        request.set_purpose(purpose.clone());
        // Clearing room for full reads would take most of the time.
        request.pace.read_budget = request.pace.record_cost * (bytes.len() + 1).max(4096);
        match reading {
            Reading::Detected => {}
            Reading::From(format) => request.from = Some(format),
            Reading::Where(name) => {
                request.add_condition(Column::Named(name.into()), Test::equals("b"), true);
            }
            Reading::Column(name) | Reading::Keys(name) => {
                request.columns =
                    vec![name.parse().map_or(Column::Named(name.into()), Column::Numbered)];
            }
        }
        read_all(Arc::new(request), bytes.to_vec(), read_sizes.to_vec())
    };
    let mut transcripts = runnable_levels().into_iter().map(at_level);
    let first = transcripts.next().unwrap();
    transcripts.for_each(|other| assert_eq!(first, other));
    first
}

fn read_all(request: Arc<Request>, bytes: Vec<u8>, read_sizes: Vec<usize>) -> Transcript {
    let open = move |_: &Origin| {
        let trickle = Trickle {
            bytes: io::Cursor::new(bytes.clone()),
            sizes: read_sizes.clone().into_iter().cycle(),
        };
        Ok((Box::new(trickle) as Bytes, Readiness::default()))
    };
    let inputs = Inputs::Files(vec![Origin::File("in".into())]);
    let (mut reader, mut report) = (
        Reader::new(inputs, Arc::clone(&request), Box::new(open)),
        Report::new(Arc::clone(&request)),
    );
    let (mut all, mut chunk, mut output) =
        (Transcript::default(), Chunk::default(), Buffer::default());
    while reader.read(&mut chunk) {
        chunk.split(&request);
        let records = &chunk.records;
        all.good
            .extend(records.outcomes.indices(Outcome::Good).map(|index| all.texts.len() + index));
        all.texts.extend(records.texts.iter().map(<[u8]>::to_vec));
        let mut answers = Answers { texts: records.texts.clone(), ..Answers::texts("copy") };
        output.clear();
        render(&request, &chunk, 0..records.count(), &mut answers, &mut output);
        all.output.extend(&*output);
        all.messages.extend(report.add(records));
        all.failure = chunk.failure.as_ref().map(|failure| report.failure_message(failure));
    }
    let counts = &report.counts;
    let blank_count = counts[Outcome::BlankLine] + counts[Outcome::BlankRow];
    all.counts = [counts[Outcome::Good], blank_count, counts[Outcome::Bad], counts.passed_over()];
    if all.failure.is_none() {
        all.messages.extend(report.closing_messages());
    }
    all
}

/// The transcript of one whole read, which reads of `read_sizes` must give too.
pub(crate) fn transcribe_alike(
    bytes: &[u8],
    read_sizes: &[usize],
    reading: Reading,
    purpose: Purpose,
) -> Transcript {
    let whole = transcribe(bytes, &[usize::MAX], reading, purpose.clone());
    assert_eq!(transcribe(bytes, read_sizes, reading, purpose), whole);
    whole
}

/// Other first bytes may be a byte-order mark or gzip.
fn is_plain_text(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|first| (b' '..=b'~').contains(first))
}

/// However reads split the input, the lines are those of a plain reading, in every style.
pub fn check_lines(bytes: &[u8], read_sizes: &[usize]) {
    let lines = lines_of(bytes);
    for purpose in [answer(), Purpose::AnswerWithInput, Purpose::AnswerAsJson, Purpose::Filter] {
        let read =
            transcribe_alike(bytes, read_sizes, Reading::From(FormatName::Lines), purpose.clone());
        if read.failure.is_some() || !is_plain_text(bytes) {
            continue;
        }
        assert_eq!(read.texts, lines);
        let printed = |line: &Vec<u8>| match purpose {
            Purpose::AnswerWithInput => [line, &b"\t"[..], line, b"\n"].concat(),
            Purpose::AnswerAsJson => {
                let text = serde_json::Value::from(String::from_utf8_lossy(line));
                format!("{{\"input\":{text},\"copy\":{text}}}\n").into_bytes()
            }
            _ => [line, &b"\n"[..]].concat(),
        };
        if purpose == Purpose::Filter {
            assert!(matches!(read.output.strip_prefix(bytes), Some(b"" | b"\n")));
        } else if read.good.len() == lines.len() {
            assert_eq!(read.output, lines.iter().flat_map(printed).collect::<Vec<_>>());
        }
    }
}

/// However reads split the input, the same rows come out, and a message counts any that do not.
/// Read again, the output has the same cells, and each answer under its header.
pub fn check_table(bytes: &[u8], read_sizes: &[usize]) {
    let is_other_format = matches!(bytes.trim_ascii_start().first(), Some(b'<' | b'{' | b'[' | 0))
        || memmem::find(bytes, b" \"").is_some();
    for column in
        [Reading::Column("url"), Reading::Column("1"), Reading::Column("2"), Reading::Keys("url")]
    {
        let rows = transcribe_alike(bytes, read_sizes, column, Purpose::Filter);
        transcribe_alike(bytes, read_sizes, column, answer());
        if rows.failure.is_none() && is_plain_text(bytes) && !is_other_format {
            assert_eq!(
                rows.output != bytes,
                rows.messages.iter().any(|message| message.contains("repeated the header"))
            );
        }
    }

    // Below these rows, no other can become the header.
    let table = [b"n,url,note\n1,a.com,\n2,b.com,\n", bytes].concat();
    let read = transcribe(&table, read_sizes, Reading::Column("url"), answer());
    let [cells, answers] = ["url", "copy"].map(|name| {
        transcribe(&read.output, read_sizes, Reading::Column(name), Purpose::Summarize)
    });
    if read.counts[3] + cells.counts[3] == 0 {
        assert_eq!(cells.texts, read.texts);
        for index in read.good {
            let (answer, text) = (&answers.texts[index], &read.texts[index]);
            assert!(answer == text || answer.strip_prefix(b"'") == Some(text), "row {index}");
        }
    }
}

/// A list's texts are its lines, and a line with a space in its path is never good.
pub fn check_list(bytes: &[u8], read_sizes: &[usize]) {
    transcribe_alike(bytes, read_sizes, Reading::Detected, Purpose::Filter);
    let list = [b"a.com\n", bytes].concat();
    let read = transcribe_alike(&list, read_sizes, Reading::Detected, answer());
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
    let read = transcribe_alike(bytes, read_sizes, Reading::From(format), Purpose::AnswerWithInput);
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

/// The first URL of each line is among all the URLs, and a message counts lines that have more.
pub fn check_text(bytes: &[u8], read_sizes: &[usize]) {
    let all = transcribe_alike(bytes, read_sizes, Reading::From(FormatName::Urls), Purpose::Filter);
    let first = transcribe(bytes, read_sizes, Reading::From(FormatName::Text), answer());
    if all.failure.is_none() {
        let has_more = all.texts.len() > first.counts[0] + first.counts[2];
        assert_eq!(
            has_more,
            first.messages.iter().any(|message| message.starts_with("in: only the first"))
        );
    }
    for url in check_picked(bytes, read_sizes, FormatName::Text) {
        assert!(
            url.to_ascii_lowercase().starts_with(b"http") && all.texts.contains(&url),
            "{}",
            url.escape_ascii()
        );
        let may_be_enclosed = bytes.iter().any(|byte| b"=<&".contains(byte));
        assert!(
            may_be_enclosed
                || !str::from_utf8(&url).is_ok_and(|url| url.contains(char::is_whitespace))
        );
    }
}

/// In both kinds of log, each line is one record, whichever field is read or tested.
pub fn check_log(bytes: &[u8], read_sizes: &[usize]) {
    let starts: [&[u8]; 4] = [
        b"",
        b"a.com:80 ::1 - - [03/Nov/2026:08:15:00 +0000] \"GET ",
        b"#Software: Microsoft\n#Fields: cs-uri-stem cs-host cs(Referer) sc-status\n",
        b"#Fields: x-host-header cs-uri-stem cs-uri-query cs(User-Agent)\n",
    ];
    for log in starts.map(|start| [start, bytes].concat()) {
        let read = transcribe_alike(&log, read_sizes, Reading::From(FormatName::Log), answer());
        if read.failure.is_none() && is_plain_text(&log) {
            assert_eq!(read.texts.len(), lines_of(&log).len());
        }
        for url in read.good.iter().map(|&index| &read.texts[index]) {
            assert!(url.to_ascii_lowercase().starts_with(b"http"), "with no host, a path is bad");
        }
        for reading in
            [Reading::Column("referrer"), Reading::Where("agent"), Reading::Where("host")]
        {
            transcribe_alike(&log, read_sizes, reading, Purpose::Filter);
        }
    }
}

/// Each object's text is what `serde_json` finds in it, and its output is that object and a member.
pub fn check_jsonl(bytes: &[u8], read_sizes: &[usize]) {
    transcribe_alike(bytes, read_sizes, Reading::Column("a.url"), answer());
    let input = [b"{\"url\":\"a.com\"}\n", bytes].concat();
    let read = transcribe_alike(&input, read_sizes, Reading::Column("url"), answer());
    let (lines, printed) = (lines_of(&input), lines_of(&read.output));
    assert_eq!(lines.len(), printed.len());
    for (index, (line, printed)) in lines.iter().zip(printed).enumerate() {
        let object = line.strip_prefix(UTF8_BOM).unwrap_or(line).trim_ascii();
        let is_json = is_json(object);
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
            transcribe_alike(xml, read_sizes, Reading::From(FormatName::Sitemap), Purpose::Filter);
        assert_eq!(read.output.iter().filter(|&&byte| byte == b'\n').count(), read.texts.len());
    }
}

/// Bytes that are not UTF-8 count as text, and numbers and nesting may be of any size.
fn is_json(text: &[u8]) -> bool {
    serde_json::from_str::<&serde_json::value::RawValue>(&String::from_utf8_lossy(text)).is_ok()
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
