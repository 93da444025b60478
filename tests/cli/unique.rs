//! `unique`.

use crate::support::{Folder, collision, numbered_urls, pageid};

#[test]
fn the_first_line_of_each_page_is_kept_as_it_was_written() {
    let list = " HTTP://A.com/ \r\n# note\nb.com\n\n/x\nhttps://a.com#top\n/x\n\nwww.b.com";
    assert_eq!(
        pageid(&["unique"], list).says(1, "stdin:7: "),
        " HTTP://A.com/ \r\n# note\nb.com\n\n/x\n/x\n\nwww.b.com\n"
    );
    assert_eq!(
        pageid(&["unique", "--skip-invalid", "--strip-www"], list).says(0, "2 bad"),
        " HTTP://A.com/ \r\nb.com\n"
    );
}

#[test]
fn pages_are_remembered_as_their_table_grows() {
    let list = numbered_urls(0..60_000);
    assert!(pageid(&["unique"], list.repeat(2)).ok() == list);
}

#[test]
fn pages_that_share_an_id_both_stay() {
    let [first, second, ..] = collision("id");
    let pair = format!("{first}\n{second}\n");
    assert_eq!(pageid(&["unique"], pair.repeat(2)).ok(), pair);
}

#[test]
fn a_table_keeps_its_heading_and_gains_nothing() {
    assert_eq!(
        pageid(&["unique", "-c", "url"], "T\nn;url\n1;a.com\n2;A.com\n3\n").ok(),
        "T\nn;url\n1;a.com\n3\n"
    );
}

#[test]
fn excluded_pages_count_as_seen() {
    let folder = Folder::new()
        .with("old", "http://a.com\n")
        .with("older", "b.com\n/x\n")
        .with("none", "")
        .with("ids", "123\n456\n");
    let folder = folder.with("one", "a.com\nc.com").with("two", "b.com\nd.com\nc.com\n");
    let run = folder.pageid(
        &["unique", "--exclude", "old", "--exclude", "older", "--exclude", "none", "one", "two"],
        "",
    );
    assert_eq!(run.says(0, "older: skipped 1 bad line"), "c.com\nd.com\n");
    folder.pageid(&["unique", "--exclude", "ids", "one"], "").refuses("no good URL");
}

#[test]
fn an_excluded_file_has_a_format_of_its_own() {
    for old in [
        "Address,n\nhttps://a.com/x,1\n",
        "a.com/x\n",
        "{\"url\":\"a.com/x\"}",
        "<urlset><url><loc>a.com/x</loc></url></urlset>",
    ] {
        let script = r"printf 'url\na.com/x\na.com/y\n' | pageid unique -c url -c address --exclude <(cat old)";
        assert_eq!(Folder::new().with("old", old).bash(script).ok(), "url\na.com/y\n");
    }
}

#[test]
fn canonical_forms_can_be_excluded_and_the_output_appended_to_them() {
    for (options, old, new) in [
        ("--base https://a.com", "/x", "/y"),
        ("--from text", "See https://a.com/x", "See https://a.com/y"),
        ("", "http://intranet/x", "a.com/y"),
    ] {
        let folder = Folder::new().with("found", format!("{old}\n{new}\n"));
        let form = folder.bash(&format!("head -n 1 found | pageid canon {options} | tee seen"));
        let run = folder.bash(&format!(
            "for _ in 1 2; do pageid unique {options} --exclude seen found >> seen; done; cat seen"
        ));
        assert_eq!(run.ok(), format!("{}{new}\n", form.ok()));
    }
}
