//! Checks that hold for any bytes at all, so that a fuzzer can drive them as well as the tests.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use pageid::records::{
    Answer, Batch, Column, Inputs, ReadOptions, Reader, Renderer, Style, TableRequest,
};
use pageid::text::Buffer;
use pageid::{Identifier, PageId, PageRules, Rules};

use crate::reference;

const BASES: [&str; 3] = [
    "https://Example.com/Docs/c:/guide/Page?B=1&a=2#top",
    "ftp://example.com:8021",
    "example.com/a/..",
];

/// The options that the bits of `choice` stand for, and the text of the base.
pub fn page_rules(choice: u16) -> (PageRules, Option<&'static str>) {
    let has = |bit: u16| choice >> bit & 1 == 1;
    let names = |bit, names: &[&str]| {
        names.iter().filter(|_| has(bit)).map(|&name| name.to_owned()).collect()
    };
    let base = has(8).then_some(BASES[usize::from(choice >> 9) % BASES.len()]);
    let mut rules = PageRules::default();
    (rules.keep_case, rules.keep_fragment) = (has(0), has(1));
    (rules.strip_www, rules.strip_trailing_slash) = (has(2), has(3));
    (rules.strip_tracking, rules.strip_query) = (has(4), has(5) && has(4));
    rules.strip_params = names(6, &["B", "é*", "a b", ""]);
    rules.only_params = names(7, &["a*", "b", "%", "k=", "utm_id"]);
    rules.base = base.map(|base| base.parse().unwrap());
    (rules, base)
}

/// Alone or in a batch, each URL gets the reference's form and ID, and the form keeps the law.
pub fn check_page_rules(urls: &[impl AsRef<[u8]>], choice: u16) {
    let (mut rules, base) = page_rules(choice);
    let mut identifier = Identifier::new(&Rules::Page(rules.clone()));
    rules.base = None;
    let mut without_base = Identifier::new(&Rules::Page(rules.clone()));
    for (url, id) in urls.iter().map(AsRef::as_ref).zip(identifier.page_ids(urls)) {
        let shown = url.escape_ascii();
        let expected = reference::canonical(url, &rules, base);
        let form = identifier.canonical(url).ok().map(|form| str::from_utf8(form).unwrap());
        assert_eq!(form, expected.as_deref(), "{shown}");
        assert_eq!(id.ok(), form.map(|form| PageId(reference::id(form))), "{shown}");
        if let Some(form) = form {
            assert_eq!(
                without_base.canonical(format!("http://{form}")),
                Ok(form.as_bytes()),
                "{shown}"
            );
        }
    }
}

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
    pub output: Vec<u8>,
    pub line_count: usize,
    pub failure: Option<String>,
}

pub fn transcribe(
    bytes: &[u8],
    read_sizes: &[usize],
    column: Option<Column>,
    style: Style,
) -> Transcript {
    let options = ReadOptions {
        table: column.map(|column| TableRequest { column, delimiter: None }),
        added_column: matches!(style, Style::Plain(_)).then_some("copy"),
        keeps_endings: matches!(style, Style::Records),
        ..ReadOptions::default()
    };
    let trickle = Trickle {
        bytes: io::Cursor::new(bytes.to_vec()),
        sizes: Vec::from(read_sizes).into_iter().cycle(),
    };
    let mut reader = Reader::new(Inputs::Stream(Box::new(trickle)), options);
    let renderer = Renderer { style, skips_invalid: false };
    let (mut batch, mut output, mut transcript) =
        (Batch::default(), Buffer::default(), Transcript::default());
    while reader.fill(&mut batch).is_some() {
        batch.split();
        batch.answers = batch.texts.clone();
        renderer.render(&mut batch, &mut output);
        transcript.texts.extend(batch.texts.iter().map(<[u8]>::to_vec));
        transcript.output.extend(&*output);
        transcript.line_count += batch.line_count;
        transcript.failure = batch.failure.take().map(|failure| failure.to_string());
    }
    transcript
}

/// However reads split the input, the same records come out, and no byte of it is lost.
pub fn check_records(bytes: &[u8], read_sizes: &[usize]) {
    let numbered = |number| NonZeroUsize::new(number).map(Column::Numbered);
    for column in [None, Some(Column::Named("url".into())), numbered(1), numbered(2)] {
        for style in [Style::Plain(Answer::Text), Style::Records] {
            let whole = transcribe(bytes, &[usize::MAX], column.clone(), style.clone());
            let split = transcribe(bytes, read_sizes, column.clone(), style.clone());
            // The read that meets damaged gzip gives nothing, so the run may end sooner or later.
            if whole.failure.as_ref().is_some_and(|failure| failure.contains("damaged")) {
                assert!(split.failure.is_some());
                continue;
            }
            assert_eq!(split, whole, "{column:?}");
            // Other first bytes may be a byte-order mark or gzip.
            if whole.failure.is_some()
                || !bytes.first().is_some_and(|first| (b' '..=b'~').contains(first))
            {
                continue;
            }
            match (&column, style) {
                (None, _) => assert_eq!(whole.texts, lines_of(bytes)),
                (Some(_), Style::Records) => assert_eq!(whole.output, bytes),
                (Some(_), _) => assert!(whole.output.len() > bytes.len()),
            }
        }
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
