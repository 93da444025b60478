//! Cutting input into lines and rows.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::checks::reading::*;
use crate::cli::formats::{FormatName, Purpose};

const LINES: Reading = Reading::From(FormatName::Lines);

fn text_of(parts: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(parts), 0..most).prop_map(|parts| parts.concat())
}

pub fn read_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..4_usize, 1..200_usize], 1..5)
}

pub fn quoted_if_need_be(cell: &str, delimiter: &str, always: bool) -> String {
    let needs_quotes = always || cell.contains(delimiter) || cell.contains(['"', '\r', '\n']);
    if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() }
}

const JSON_SKELETONS: [&str; 9] = [
    r#"{"url":_,"n":_}"#,
    r#"{"url":_,"n":_,"url":_}"#,
    r#"{"url": _, "n":[_,_]}"#,
    r#"{"a":{"url":_,"b":_},"url":_}"#,
    r#"{"a":_,"url":_}"#,
    r#"{"url":_,_:_}"#,
    r#"{"url":_,"n":_"#,
    r#"{"url":_,"n":"#,
    r#"{"url":_,"a key that is far too long to fit in one window of sixty-four bytes":_}"#,
];

/// Most are good.
fn json_value() -> impl Strategy<Value = String> {
    let in_string = &[
        "a.com/",
        "xxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "é",
        ":",
        "\\\"",
        "\\\\",
        "\\/",
        "\\n",
        "\\u00e9",
        "\\ud83e\\udd80",
        "\\udd80",
    ];
    prop_oneof![
        8 => text_of(in_string, 8).prop_map(|text| format!("\"{text}\"")),
        1 => text_of(&["\"", "\"a", "\\", "\\x", "\\u00", "\t", " "], 5),
        3 => text_of(&["0", "12", "12", "-", ".", "e", "E+", "true", "null", "fals", "{}", " ", "[1,{\"url\":2}]", "[", "{\"url\":\"b.com\"}"], 4),
        1 => (58..68_usize, select(&["", ".", ".5", "e", "e-", "e-1"][..])).prop_map(|(len, end)| "7".repeat(len) + end),
    ]
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn any_text_gives_the_same_records_however_reads_split_it(
        start in select(&["", "url\n", "a,url\r", "url\tb\r\n", "\u{feff}url;b\n"][..]),
        text in text_of(&["a", "url", "a.com/", "\n#", "\n\n# ", "bbbbbbbbbbbbbbbbbbbbbbbb", ",", ",", "\t", ";", "\"", "\"\"", "\n", "\n", "\r\n", "\r", " "], 60),
        read_sizes in read_sizes(),
    ) {
        let input = format!("{start}{text}");
        check_lines(input.as_bytes(), &read_sizes);
        check_table(input.as_bytes(), &read_sizes);
    }

    #[test]
    fn lines_of_urls_and_prose_are_read_alike_however_reads_split_them(
        text in text_of(&["a.com/", "https://", "https://a.com/x", "HTTP://", "b", " ", "(", ")", "[", "\"", "<", ">", ".", ",", "。", "#", "&amp;", "&#38;", "&nbsp;", " href=\"", "](", "](<", "\\(", "\\\"", "\u{200b}", "\n", "\n", "\r"], 40),
        read_sizes in read_sizes(),
    ) {
        check_list(text.as_bytes(), &read_sizes);
        check_text(text.as_bytes(), &read_sizes);
    }

    #[test]
    fn logs_are_read_alike_however_reads_split_them(
        text in text_of(&["/a", "b", " ", " ", "\t", "-", "\"", " \"b\"", "\\x41", "\\\"", "#22", "+", "%25", " 200", "https://a.com/x", " HTTP/1.1\" 200 5", "\n::1 \"GET /", "\n#Fields: cs-uri", "\n", "\r"], 30),
        read_sizes in read_sizes(),
    ) {
        check_log(text.as_bytes(), &read_sizes);
    }

    #[test]
    fn json_lines_keep_every_member(
        objects in vec(vec(select(&[r#""url":"a.com\/é""#, r#" "url" : null "#, r#""URL":"b.com""#, r#""copy":1"#, r#""a":{"url":"}"}"#, r#""n":[1.10,{}]"#, r#""\u0075rl":"c""#, "x", r#""url":"d.com""#, r#" "m": -0.5"#, r#""m":01"#, r#""m":true"#][..]), 0..4), 0..8),
        ending in select(&["\n", "\r\n", " \n\n"][..]),
        read_sizes in read_sizes(),
    ) {
        let lines: String = objects.iter().map(|members| format!("{{{}}}{ending}", members.join(","))).collect();
        check_jsonl(lines.as_bytes(), &read_sizes);
    }

    #[test]
    fn json_lines_of_one_skeleton_are_each_checked(
        lines in vec((select(&JSON_SKELETONS[..]), vec(json_value(), 3)), 0..150),
        read_sizes in read_sizes(),
    ) {
        let line = |(skeleton, values): &(&str, Vec<String>)| {
            values.iter().fold(format!("{skeleton}\n"), |line, value| line.replacen('_', value, 1))
        };
        check_jsonl(lines.iter().map(line).collect::<String>().as_bytes(), &read_sizes);
    }

    #[test]
    fn xml_is_read_alike_however_reads_split_it(
        text in text_of(&["a.com/é", "&amp;", "&#x41;", "&", "&x;", "<![CDATA[<&>]]>", "<!-- > -->", "</loc></url>\n<url><loc>", "</loc><i:loc>b</i:loc><loc a='>'>", "<b/>", "</loc></url><page/><url></url><url><loc>", "<?x ?>", "<", ">", "\r\n"], 20),
        read_sizes in read_sizes(),
    ) {
        check_sitemap(text.as_bytes(), &read_sizes);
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
        let read = |bytes: &[u8]| transcribe(bytes, &read_sizes, LINES, Purpose::Filter);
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
        let transcript = transcribe(table.as_bytes(), &read_sizes, Reading::Column("url"), answer());
        prop_assert_eq!(transcript.texts, rows.iter().map(|row| row[1].as_bytes()).collect::<Vec<_>>());
        prop_assert_eq!(String::from_utf8(transcript.output).unwrap(), expected);
    }
}

#[test]
fn the_size_limit_is_exact_for_every_line_ending() {
    const LIMIT: usize = 16 << 20;
    for ending in ["\n", "\r\n", "\r\r\n", ""] {
        let read = |len| {
            transcribe(
                format!("a\n{}{ending}", "b".repeat(len)).as_bytes(),
                &[usize::MAX],
                LINES,
                Purpose::Summarize,
            )
        };
        assert_eq!((read(LIMIT).texts.len(), read(LIMIT).failure), (2, None));
        let refused = read(LIMIT + 1);
        assert!(refused.failure.unwrap().starts_with("in:2: a line or row is longer"));
    }
}

#[test]
fn damaged_gzip_fails_however_reads_split_it() {
    // A header, a stored block of two lines, and then a block of a type that does not exist.
    let gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\xff\0\x04\0\xfb\xffa\nb\n\x07";
    for read_size in [1, 5, usize::MAX] {
        let transcript = transcribe(gzip, &[read_size], LINES, Purpose::Filter);
        assert!(transcript.failure.unwrap().contains("the gzip data is damaged"));
        assert_eq!(transcript.output, b"a\nb\n");
    }
}

#[test]
fn a_last_line_may_end_in_a_bare_cr_and_a_key_may_hold_no_control_character() {
    check_jsonl(b"\x0c\n)\r", &[1, 149]);
    check_jsonl(b"{\"url\":\"a.com\",\"\t\":{}}", &[1]);
}

#[test]
fn each_doubtful_line_is_found_among_many_good_ones() {
    let odd = [
        "http://http://a.com",
        "http://1.2.3.4\u{200b}",
        "http://é.fr/?a&#38;b",
        "a.com/?a b",
        "a.com?a#\u{200e}",
    ];
    let list: String =
        (0..600).map(|n| format!("{}\n", odd.get(n % 30).unwrap_or(&"http://é.fr/?a"))).collect();
    check_list(list.as_bytes(), &[2000]);
    let read = transcribe(list.as_bytes(), &[2000], Reading::Detected, answer());
    assert_eq!(read.counts[2], 20 * odd.len());
}
