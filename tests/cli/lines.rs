//! One line out for each line in: bad lines, statuses and the styles of output.

use crate::support::{A, B, Folder, pageid};

const MIXED: &str = "a.com\n\n  # note\n/about\nb.com";

#[test]
fn blank_and_bad_lines_keep_their_places() {
    let run = Folder::new().with("urls.txt", MIXED).pageid(&["-i", "urls.txt"], "");
    assert_eq!(run.says(1, "urls.txt:4: "), format!("{A}\n\n\n\n{B}\n"));
    assert_eq!(
        run.stderr,
        "pageid: urls.txt:4: no host in \"/about\" (use --site URL for paths on one site)\n"
    );
}

#[test]
fn skip_invalid_leaves_them_out_and_counts_the_bad() {
    let run = pageid(&["--skip-invalid"], MIXED);
    assert_eq!(run.says(0, "skipped"), format!("{A}\n{B}\n"));
    assert_eq!(run.stderr, "pageid: skipped 1 bad line\n");
}

#[test]
fn with_input_repeats_each_line() {
    assert_eq!(
        pageid(&["-w"], MIXED).says(1, "stdin:4: no host"),
        format!("{A}\ta.com\n\t\n\t  # note\n\t/about\n{B}\tb.com\n")
    );
    assert_eq!(pageid(&["-w", "a\nb"], "").says(1, "a control character"), "\ta\\nb\n");
}

#[test]
fn json_has_an_object_for_each_line() {
    let expected = format!(
        r#"{{"input":"\"A.com\"","canonical":"a.com","id":"{A}"}}
{{"input":""}}
{{"input":"a\tb","error":"a tab (use --column for tables)"}}
"#
    );
    for command in ["id", "canon"] {
        assert_eq!(pageid(&[command, "--json"], "\"A.com\"\n\na\tb\n").says(1, "a tab"), expected);
    }
}

#[test]
fn json_makes_text_that_is_not_utf8_bad() {
    for args in [&["hash", "--json"][..], &["--rules", "php", "--json"]] {
        assert!(
            pageid(args, b"caf\xe9\n")
                .says(1, "not UTF-8")
                .starts_with("{\"input\":\"caf\u{fffd}\",\"error\":")
        );
    }
    pageid(&["hash", "--json"], b"#\xe9\n").says(1, "not UTF-8");
    pageid(&["--json"], b"# caf\xe9\n").ok();
}

#[test]
fn the_styles_exclude_one_another() {
    for args in [&["-w", "--json"][..], &["-w", "-c", "1"], &["--json", "-c", "1"]] {
        pageid(args, "").refuses("cannot be used with");
    }
}

#[test]
fn after_ten_messages_there_is_only_a_count() {
    let run = pageid(&[], "/x\n".repeat(100_000));
    assert_eq!(run.says(1, "stdin:10: no host").len(), 100_000);
    assert_eq!(
        run.stderr.lines().skip(10).collect::<Vec<_>>(),
        ["pageid: 100000 bad lines in all"]
    );
}

#[test]
fn messages_escape_cut_and_hide_passwords() {
    pageid(&[], b"a.com/\x1b[2J\xff\n").says(1, r#""a.com/\u{1b}[2J\xff""#);
    assert!(pageid(&[], "x".repeat(5000)).stderr.len() < 250);
    for url in [
        "https://me:secret@a b/",
        "https://me:se/cret@a.com",
        "me:secret@a.com",
        "\"ftp://me:se@cret@a.com:x",
    ] {
        let run = pageid(&[], url);
        assert!(run.stderr.contains("me:***@a") && !run.stderr.contains("cret"), "{}", run.stderr);
    }
}

#[test]
fn lines_end_as_the_first_one_shows() {
    for input in ["a.com\r\nb.com\r\n", "a.com\rb.com\r", "a.com\rb.com\n", "a.com\nb.com"] {
        assert_eq!(pageid(&[], input).ok(), format!("{A}\n{B}\n"));
    }
    assert_eq!(
        pageid(&[], "a.com\nb.com\ra.com\n").says(1, "control character"),
        format!("{A}\n\n")
    );
    assert_eq!(pageid(&[], "").ok(), "");
}

#[test]
fn inputs_are_read_in_turn_each_with_its_own_line_numbers() {
    let folder = Folder::new().with("one", "a.com\na.com").with("two", "/x\nb.com\n");
    let run = folder.pageid(&["-i", "one", "-i", "-", "-i", "two"], "b.com");
    assert_eq!(run.says(1, "two:1: "), format!("{A}\n{A}\n{B}\n\n{B}\n"));
}

#[test]
fn an_unreadable_input_ends_the_run_after_those_before_it() {
    let folder = Folder::new().with("one", "a.com\n");
    assert_eq!(
        folder
            .pageid(&["-i", "one", "-i", "missing", "-i", "one"], "")
            .says(2, "missing: No such file"),
        format!("{A}\n")
    );
    folder.pageid(&["-i", "."], "").refuses("Is a directory");
    folder.pageid(&["-i", "one", "a.com"], "").refuses("not both");
    folder.bash("pageid -i one >> one").refuses("also the output");
}

#[test]
fn an_overlong_line_ends_the_run_after_all_before_it() {
    let folder =
        Folder::new().with("urls", "a.com\n".repeat(50_000) + &"x".repeat(17 << 20) + "\nb.com\n");
    assert_eq!(
        folder.pageid(&["-i", "urls"], "").says(2, "urls:50001: a line or row is longer"),
        format!("{A}\n").repeat(50_000)
    );
}
