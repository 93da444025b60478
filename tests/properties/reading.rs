//! Cutting input into lines and rows.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::checks::reading::{check_lines, check_table, transcribe};
use crate::cli::formats::Column;
use crate::cli::run::Style;

fn text_of(parts: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(parts), 0..most).prop_map(|parts| parts.concat())
}

fn read_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..4_usize, 1..200_usize], 1..5)
}

fn quoted_if_need_be(cell: &str, delimiter: &str, always: bool) -> String {
    let needs_quotes = always || cell.contains(delimiter) || cell.contains(['"', '\r', '\n']);
    if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn any_text_gives_the_same_records_however_reads_split_it(
        start in select(&["", "url\n", "a,url\r", "url\tb\r\n", "\u{feff}url;b\n"][..]),
        text in text_of(&["a", "url", "bbbbbbbbbbbbbbbbbbbbbbbb", ",", ",", "\t", ";", "\"", "\"\"", "\n", "\n", "\r\n", "\r", " "], 60),
        read_sizes in read_sizes(),
    ) {
        let input = format!("{start}{text}");
        check_lines(input.as_bytes(), &read_sizes);
        check_table(input.as_bytes(), &read_sizes);
    }

    #[test]
    fn gzip_gives_the_lines_inside_it_or_fails(
        text in text_of(&["a.com/", "b", "\n", "\r\n"], 200),
        damaged_at: prop::sample::Index,
        read_sizes in read_sizes(),
    ) {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        let mut packed = encoder.finish().unwrap();
        let read = |bytes: &[u8]| transcribe(bytes, &read_sizes, None, Style::Records);
        prop_assert_eq!(read(&packed), read(text.as_bytes()));

        const HEADER_LEN: usize = 10;
        *damaged_at.get_mut(&mut packed[HEADER_LEN..]) ^= 1;
        check_lines(&packed, &read_sizes);
        let damaged = read(&packed);
        prop_assert!(damaged.failure.is_some() || damaged == read(text.as_bytes()));
    }

    #[test]
    fn cells_come_back_as_they_were_written(
        rows in vec(vec(text_of(&["a", "é", ",", ";", "\t", "|", "\"", "\n", "\r\n", " "], 6), 3), 0..30),
        delimiter in select(&[",", ";", "\t", "|"][..]),
        ending in select(&["\n", "\r\n", "\r"][..]),
        quotes_all: bool,
        read_sizes in read_sizes(),
    ) {
        let line = |cells: &[String]| {
            cells.iter().map(|cell| quoted_if_need_be(cell, delimiter, quotes_all)).collect::<Vec<_>>().join(delimiter)
        };
        let header = line(&["n", " URL ", "note"].map(String::from));
        let mut table = format!("Title{ending}{header}{ending}");
        let mut expected = format!("Title{ending}{header}{delimiter}copy{ending}");
        for row in &rows {
            table += &format!("{}{ending}", line(row));
            expected += &format!("{}{delimiter}{}{ending}", line(row), quoted_if_need_be(&row[1], delimiter, false));
        }
        let transcript = transcribe(table.as_bytes(), &read_sizes, Some(Column::Named("url".into())), Style::Plain);
        prop_assert_eq!(transcript.texts, rows.iter().map(|row| row[1].as_bytes()).collect::<Vec<_>>());
        prop_assert_eq!(String::from_utf8(transcript.output).unwrap(), expected);
    }
}

#[test]
fn the_size_limit_is_exact_for_every_line_ending() {
    const LIMIT: usize = 16 << 20;
    for ending in ["\n", "\r\n", ""] {
        let read = |len| {
            transcribe(
                format!("a\n{}{ending}", "b".repeat(len)).as_bytes(),
                &[usize::MAX],
                None,
                Style::Nothing,
            )
        };
        assert_eq!((read(LIMIT).line_count, read(LIMIT).failure), (2, None));
        let refused = read(LIMIT + 1);
        assert_eq!((refused.line_count, refused.failure.unwrap().contains("16 MiB")), (1, true));
    }
}

#[test]
fn damaged_gzip_fails_however_reads_split_it() {
    // A header, a stored block of two lines, and then a block of a type that does not exist.
    let gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\xff\0\x04\0\xfb\xffa\nb\n\x07";
    for read_size in [1, 5, usize::MAX] {
        let transcript = transcribe(gzip, &[read_size], None, Style::Records);
        assert!(transcript.failure.unwrap().contains("the gzip data is damaged"));
        assert!(b"a\nb\n".starts_with(&transcript.output));
    }
}
