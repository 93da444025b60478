//! The checks on a list's lines, `--from lines` and `--site`.

use crate::support::{Folder, pageid, skip};

#[test]
fn text_after_a_url_is_not_hashed() {
    for rest in [" | Title", " [200]", " # note", " https://a.com/y", "\u{a0}Title", "\u{3000}题"]
    {
        for url in ["https://a.com/x", "https://a.com"] {
            let run = pageid(&["canon"], format!("{url}{rest}\n{url}{rest}\na.com/z\n"));
            assert_eq!(
                run.says(1, "--from text to pick out the URL, or --from lines"),
                "\n\na.com/z\n"
            );
        }
    }
}

#[test]
fn a_space_stays_where_the_url_has_clear_ends() {
    let spaced = "a.com/my%20file\n";
    assert_eq!(pageid(&["canon", "a.com/my file"], "").ok(), spaced);
    assert_eq!(pageid(&["canon", "--from", "lines"], "a.com/my file").ok(), spaced);
    assert_eq!(pageid(&["canon"], "\"a.com/my file\"\n<a.com/my file>").ok(), spaced.repeat(2));
    assert_eq!(pageid(&["canon", "--rules", "php"], "a.com/my file").ok(), "a.com/my file\n");
}

#[test]
fn a_space_counts_only_where_it_reaches_the_answer() {
    assert_eq!(pageid(&["canon"], "a.com/x#Part Two").ok(), "a.com/x\n");
    assert_eq!(
        pageid(&["canon", "--strip-tracking"], "a.com?utm_term=a b&n=1").ok(),
        "a.com?n=1\n"
    );
    pageid(&["canon", "--keep-fragment"], "a.com/x#Part Two").says(1, "white space");
    pageid(&["short"], "a.com/x#Part Two").says(1, "white space");
    pageid(&["--site", "a.com"], "/x 200").says(1, "white space");
    pageid(&["--base", "a.com"], "- https://a.com/x").says(1, "white space");
}

#[test]
fn marks_around_a_url_are_named_as_text() {
    for line in ["- https://a.com/x", "[One](https://a.com/x)", "url:https://a.com/x"] {
        let run = pageid(&[], line);
        run.says(1, "text around the URL");
        run.says(1, "--from text");
    }
}

#[test]
fn invisible_marks_are_shown() {
    let long = format!("https://a.com/{}\u{2060}", "x".repeat(200));
    for (line, mark) in
        [("https://a.com/x\u{200b}", "200b"), ("\u{202a}a.com", "202a"), (&long, "2060")]
    {
        assert_eq!(pageid(&["canon"], line).says(1, &format!("\\u{{{mark}}}")), "\n");
    }
}

#[test]
fn an_entity_does_not_merge_pages() {
    let list = "https://a.com/s?a=1&#038;p=2\nhttps://a.com/s?a=1&#38;p=3\n";
    assert_eq!(pageid(&["unique"], list).says(1, "stdin:2: an HTML entity"), list);
}

#[test]
fn an_escaped_ampersand_keeps_its_id_and_is_counted() {
    let run = pageid(&["canon"], "https://a.com/s?q=1&amp;p=2\n".repeat(2));
    assert_eq!(
        run.says(0, "&amp; was left as it is in 2 lines"),
        "a.com/s?amp%3bp=2&q=1\n".repeat(2)
    );
}

#[test]
fn a_doubled_scheme_is_bad() {
    for line in ["https://https://a.com/x", "HTTP://HTTPS://a.com", "http://http//a.com"] {
        assert_eq!(pageid(&["canon"], line).says(1, "the scheme twice"), "\n");
    }
    pageid(&[], "https://web.archive.org/web/2020/https://a.com/\nhttp://httpbin.org/").ok();
}

#[test]
fn a_piped_table_needs_a_column() {
    for title in ["", "Crawl report\n\n", "# Pages\n"] {
        let run = pageid(&["canon"], format!("{title}Address,Status\nhttps://a.com/x,200\n"));
        let words = "--column; the columns found are \"Address\", \"Status\"";
        assert_eq!(run.says(2, words).trim(), "");
    }
    pageid(&["--base", "a.com"], "Page,Views\n/x,5\n").says(2, "--column");
    assert_eq!(
        pageid(&["canon", "--site", "a.com"], "/x,y\n/z,w\n").says(0, "--column 1"),
        "a.com/x,y\na.com/z,w\n"
    );
}

#[test]
fn two_carriage_returns_are_one_line_end() {
    assert_eq!(
        pageid(&["canon", "-w"], "a.com/1\r\r\na.com/2\r\r\n").ok(),
        "a.com/1\ta.com/1\na.com/2\ta.com/2\n"
    );
}

#[test]
fn site_reads_paths_and_nothing_else() {
    let run = pageid(
        &["canon", "--site", "https://a.com"],
        "/x\n//xmlrpc.php\nb.com/y\n(not set)\n \"/q\"",
    );
    assert_eq!(run.says(1, "stdin:4: "), "a.com/x\na.com//xmlrpc.php\nb.com/y\n\na.com/q\n");
    assert_eq!(pageid(&["canon", "-w", "--site", "a.com:81", "/x"], "").ok(), "a.com:81/x\t/x\n");
    assert_eq!(
        pageid(&["short", "--site", "https://example.com", "/share/Kite"], "").ok(),
        "qGhK3\n"
    );
    pageid(&["--site", "a.com", "--base", "a.com", "/x"], "").refuses("cannot be used with");
}

#[test]
fn a_hint_offers_only_what_the_command_takes_and_was_not_given() {
    for (args, input, absent) in [
        (&["short", "/about"][..], "", "--base"),
        (&["short", "../about"], "", "--base"),
        (&["id", "a,b"], "", "--column"),
        (&["id", "--site", "a.com"], "../about", "--"),
        (&["id", "--from", "lines"], "- https://a.com", "--"),
        (&["id", "-c", "1"], "\"a,b\"", "--"),
    ] {
        let run = pageid(args, input);
        assert!(run.status == 1 && !run.stderr.contains(absent), "{args:?}: {}", run.stderr);
    }
}

#[test]
fn keys_are_lines_whatever_they_look_like() {
    let folder = Folder::new().with("keys.csv", "<a>\n{\"a\":1}\nb, c\n");
    assert_eq!(folder.pageid(&["hash", "-i", "keys.csv"], "").ok().lines().count(), 3);
}

#[test]
fn the_longest_line_fits_under_a_cap_of_256_mb() {
    if !cfg!(target_os = "linux") {
        return skip("only Linux keeps to `ulimit -v`");
    }
    let list = "a.com\n".repeat(50_000) + "a.com?" + &"%&".repeat((8 << 20) - 3);
    let run = Folder::new().with("urls", list).bash("ulimit -v 250000; pageid -i urls");
    assert_eq!(run.ok().split_whitespace().count(), 50_001);
}

#[test]
fn long_records_and_long_answers_are_answered_whole() {
    let query = "%&".repeat(400_000);
    let run = pageid(&["canon", "--strip-param", "b"], format!("a.com?z=1&b&{query}\nb.com\n"));
    assert!(run.ok() == format!("a.com?{}z=1\nb.com\n", "%25=&".repeat(400_000)));

    let folder = format!("a.com/{}/", "x".repeat(8000));
    let run = pageid(&["canon", "--base", &folder], "y\n".repeat(3000));
    assert!(run.ok() == format!("{folder}y\n").repeat(3000));
}
