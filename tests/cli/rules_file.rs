//! `--rules-file`, `--keep-routes` and `--strip-path-param`.

use crate::support::{Folder, Run, pageid, utf16le};

fn canon(rules: impl AsRef<[u8]>, args: &[&str]) -> Run {
    Folder::new()
        .with("rules.toml", rules)
        .pageid(&[&["canon", "--rules-file", "rules.toml"], args].concat(), "")
}

#[test]
fn routes_stay_and_anchors_go() {
    let run = pageid(
        &["canon", "--keep-routes"],
        "a.com/#/p1\na.com/f#!topic/1:~:text=hi\na.com/x#top\na.com/x#/\n",
    );
    assert_eq!(run.ok(), "a.com#/p1\na.com/f#!topic/1\na.com/x\na.com/x\n");
}

#[test]
fn a_session_in_the_path_goes() {
    let run = pageid(
        &["canon", "--strip-path-param", "jsessionid"],
        "a.com/x;JSESSIONID=AB12;v=1/y?b=1\na.com/;jsessionid=1",
    );
    assert_eq!(run.ok(), "a.com/x;v=1/y?b=1\na.com\n");
}

#[test]
fn hosts_are_treated_apart_however_the_file_was_saved() {
    let rules =
        "strip-tracking = true\n[host.\"video.example\"]\nkeep-case = true\nonly-param = [\"v\"]\n";
    let marked = format!("\u{feff}{}", rules.replace('\n', "\r\n"));
    for saved in [rules.as_bytes(), marked.as_bytes(), &utf16le(&marked)] {
        let run = canon(
            saved,
            &["m.video.example/watch?t=9&v=aBc", "myvideo.example/Item?id=1&utm_source=m"],
        );
        assert_eq!(run.ok(), "m.video.example/watch?v=aBc\nmyvideo.example/item?id=1\n");
    }
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (line, words) in [
        ("strip-trackng = true", "unknown key \"strip-trackng\""),
        ("strip-www = \"yes\"", "strip-www takes true or false"),
        ("strip-param = \"a\"", "strip-param takes a list"),
        ("strip-www = tru", "invalid boolean"),
        ("[host.a.com]", "host takes a table for each host, as in [host.\"example.com\"]"),
        ("[host.\"https://a.com\"]", "\"https://a.com\" is no host"),
        ("host = { 'a.com' = {}, 'www.a.com' = {} }", "\"www.a.com\" has two tables"),
    ] {
        canon(format!("keep-case = true\n{line}\n"), &["a.com"])
            .refuses(&format!("rules.toml:2: {words}"));
    }
}

#[test]
fn options_stand_beside_it_unless_it_names_the_php_rules() {
    assert_eq!(
        canon("strip-param = ['a,b']", &["--base", "a.com/d/", "x?a,b=1"]).ok(),
        "a.com/d/x\n"
    );
    canon("rules = 'php'", &["--keep-case", "a.com"]).refuses("no other rule option");
    assert_eq!(canon("rules = 'php'", &["http://a.com/"]).ok(), "a.com/\n");
}
