//! `explain`. The manual's examples pin its layout.

use crate::support::pageid;

#[test]
fn two_urls_are_one_page_or_differ_in_named_parts() {
    assert!(
        pageid(&["explain", "http://A.com/?b=1&a=2", "a.com?a=2&b=1#x"], "")
            .ok()
            .starts_with("These are one page.\n")
    );
    let run = pageid(&["explain", "a.com:81/x?q=1", "a.com/y?q=1"], "");
    assert!(run.silent(1).starts_with("These are different pages. They differ in: port, path.\n"));
}

#[test]
fn a_bad_url_gives_status_2() {
    pageid(&["explain", "a.com", "/about"], "").refuses("no host in \"/about\"");
}

#[test]
fn the_other_rule_set_is_shown_only_where_it_differs() {
    assert!(!pageid(&["explain", "a.com/x"], "").ok().contains("--rules"));
    assert!(
        pageid(&["explain", "http://a.com/"], "").ok().contains("--rules php gives another ID")
    );
    assert!(
        pageid(&["explain", "--rules", "php", "/x"], "").ok().contains("--rules page gives no ID")
    );
}

#[test]
fn passwords_and_control_characters_are_never_shown() {
    for url in [
        "https://me:secret@a.com/\u{9b}",
        " https://me:secret@a.com/",
        "<http://me:secret@a.com>",
        "http:me:secret@a.com",
    ] {
        let run = pageid(&["explain", url], "");
        assert!(!run.ok().contains("secret") && !run.ok().contains('\u{9b}'), "{}", run.text());
    }
}

#[test]
fn the_parts_are_those_that_the_rules_found() {
    let run = pageid(&["explain", "--base", "https://a.com/", r"\\me:secret@b.com/x"], "");
    assert!(run.ok().contains("\nuser       me:***  (dropped)\nhost       b.com   b.com\n"));
    assert!(!run.ok().contains("secret"), "{}", run.text());
    let run = pageid(&["explain", "--rules", "php", " https://me:Secret@a.com/"], "");
    assert!(!run.ok().to_lowercase().contains("secret"), "{}", run.text());
}

#[test]
fn the_options_that_would_change_the_verdict_are_named() {
    for (args, advice) in [
        (
            &["https://www.a.com/x", "https://a.com/x"][..],
            "They would be one page with --strip-www.",
        ),
        (
            &["www.a.com/x/?gclid=1", "a.com/x"],
            "They would be one page with --strip-www and with --strip-trailing-slash and with --strip-tracking.",
        ),
        (
            &["a.com?s=1", "a.com?s=2"],
            "They would be one page with --strip-param s, or with --strip-query.",
        ),
        (&["a.com/x;sid=1", "a.com/x"], "They would be one page with --strip-path-param sid."),
        (&["--keep-case", "a.com/X", "a.com/x"], "They would be one page without --keep-case."),
        (
            &["a.com/#/a", "a.com/#/b"],
            "They would be different pages with --keep-routes, or with --keep-fragment.",
        ),
        (
            &["--rules", "php", "http://a.com/", "http://a.com"],
            "They would be one page with --rules page.",
        ),
        (&["a.com/x", "a.com/y"], "No rule option changes that."),
    ] {
        assert_eq!(pageid(&[&["explain"], args].concat(), "").text().lines().nth(1), Some(advice));
    }
}

#[test]
fn two_urls_with_every_part_fit_one_screen() {
    let url = "https://me:pw@a.com:81/x?q=1#top";
    assert_eq!(pageid(&["explain", url, url], "").ok().lines().count(), 24);
}
