//! No record vanishes: in every format, the records counted are those that were written.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::reading::{quoted_if_need_be, read_sizes};
use crate::checks::reading::{Reading, answer, transcribe_alike};
use crate::cli::formats::FormatName;

/// How many records a piece of input adds: good, blank, bad and passed over. Only the format judges
/// them here, so a text that is no URL is still good.
type Counts = [usize; 4];
const GOOD: Counts = [1, 0, 0, 0];
const BLANK: Counts = [0, 1, 0, 0];
const BAD: Counts = [0, 0, 1, 0];
const PASSED_OVER: Counts = [0, 0, 0, 1];
const NOTHING: Counts = [0; 4];

/// A way to read, what comes first and last, and the lines to choose from. The first and last hold one good record.
type Format = (Reading, [&'static str; 2], &'static [(&'static str, Counts)]);

const FORMATS: [Format; 8] = [
    (
        Reading::From(FormatName::Lines),
        ["a.com", ""],
        &[("a.com b", GOOD), ("", GOOD), ("# x", GOOD)],
    ),
    (
        Reading::Detected,
        ["a.com", ""],
        &[("a.com/x,y", GOOD), ("#N/A", GOOD), ("a.com/x y", BAD), ("http://http://a.com", BAD)],
    ),
    (
        Reading::From(FormatName::Text),
        ["http://a.com", ""],
        &[("# [a](http://a.com) http://b.com", GOOD), ("", BLANK), ("# x", BLANK)],
    ),
    (
        Reading::From(FormatName::Urls),
        ["http://a.com", ""],
        &[
            ("# [a](http://a.com) <a href='http://b.com/x y'>", [2, 0, 0, 0]),
            ("", NOTHING),
            ("x", NOTHING),
        ],
    ),
    (
        Reading::Detected,
        [r#"::1 - - [03/Nov/2026:08:15:00 +0000] "GET http://a.com HTTP/1.1" 200 5"#, ""],
        &[
            (r#"::1 - - [03/Nov/2026:08:15:00 +0000] "GET http://a.com/ HTTP/1.1" 200 5"#, GOOD),
            ("", BLANK),
            ("# x", BLANK),
            ("x", BAD),
        ],
    ),
    (
        Reading::Detected,
        ["#Fields: cs-host cs-uri-stem", "a.com /"],
        &[
            ("a.com /#x", GOOD),
            ("#Fields: cs-host cs-uri-stem", BLANK),
            ("", BLANK),
            ("a.com", BAD),
        ],
    ),
    (
        Reading::Column("url"),
        [r#"{"url":"a.com"}"#, ""],
        &[
            (r##"{"url":"#N/A","n":1}"##, GOOD),
            ("{}", BLANK),
            ("", BLANK),
            ("# x", BAD),
            (r#"{"url":1}"#, BAD),
        ],
    ),
    (
        Reading::Detected,
        ["<urlset><url><loc>a.com</loc></url>", "</urlset>"],
        &[
            (
                "<s:url><s:loc>#x</s:loc><i:image><i:loc>b.com</i:loc><i:url/></i:image></s:url>",
                GOOD,
            ),
            (
                "<urlset><url><loc>a.com</loc></url><sitemap><loc>b.com</loc></sitemap></urlset>",
                [2, 0, 0, 0],
            ),
            ("<group><url><loc>a.com</loc></url></group>", GOOD),
            ("<url><i:loc>a.com</i:loc></url>", BAD),
            ("<page><loc>a.com</loc></page>", BAD),
            ("<!-- <url/> --><i:extension><a/></i:extension>", NOTHING),
        ],
    ),
];

/// Rows of two cells, with their counts under a column of URLs. One with no cells is an empty line.
const ROWS: [(&[&str], Counts); 9] = [
    (&["x", "a.com"], GOOD),
    (&["#N/A", "#N/A"], GOOD),
    (&["#1 seller, red", "a.com"], GOOD),
    (&["# x", "a.com"], GOOD),
    (&["two\nlines", "url"], GOOD),
    (&["#N/A"], BLANK),
    (&[], BLANK),
    (&["Title", "URL"], PASSED_OVER),
    (&["x", "a.com", "y"], BAD),
];

fn sum(counts: impl IntoIterator<Item = Counts>) -> Counts {
    counts.into_iter().fold(NOTHING, |sum, counts| std::array::from_fn(|at| sum[at] + counts[at]))
}

fn ending() -> impl Strategy<Value = &'static str> {
    select(&["\n", "\r\n", "\r"][..])
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn every_line_and_entry_is_counted(picks in vec(any::<prop::sample::Index>(), 0..20), ending in ending(), read_sizes in read_sizes()) {
        for (reading, [first, last], choices) in FORMATS {
            let lines = picks.iter().map(|pick| *pick.get(choices));
            let body: String = lines.clone().map(|(line, _)| format!("{line}{ending}")).collect();
            let read = transcribe_alike(format!("{first}{ending}{body}{last}").as_bytes(), &read_sizes, reading, answer());
            let outer = [GOOD, if first.starts_with('#') { BLANK } else { NOTHING }];
            prop_assert_eq!((read.counts, read.failure), (sum(lines.map(|(_, counts)| counts).chain(outer)), None));
        }
    }

    #[test]
    fn every_row_is_counted(
        rows in vec(select(&ROWS[..]), 0..20),
        lines_after in 0..3_usize,
        delimiter in select(&[",", ";", "\t"][..]),
        quotes_all: bool,
        ending in ending(),
        read_sizes in read_sizes(),
    ) {
        let mut rows = [&[(&["Title", "URL"][..], NOTHING), ROWS[0]], &rows[..]].concat();
        if lines_after > 0 {
            rows.extend([ROWS[6], (&["# Places", ""], PASSED_OVER)]);
            rows.extend(vec![(ROWS[0].0, PASSED_OVER); lines_after]);
        }
        let line = |(cells, _): &(&[&str], _)| {
            cells.iter().map(|cell| quoted_if_need_be(cell, delimiter, quotes_all)).collect::<Vec<_>>().join(delimiter) + ending
        };
        let table: String = rows.iter().map(line).collect();
        for reading in [Reading::Column("url"), Reading::Keys("url")] {
            let read = transcribe_alike(table.as_bytes(), &read_sizes, reading, answer());
            prop_assert_eq!((read.counts, read.failure), (sum(rows.iter().map(|row| row.1)), None));
        }
    }
}
