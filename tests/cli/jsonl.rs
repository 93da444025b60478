//! JSON Lines.

use crate::support::pageid;

#[test]
fn each_object_gains_a_member() {
    let input = "{\"n\":1.10,\"request\":{\"url\":\"https:\\/\\/a.com\\/X\"}}\r\n{\"n\":2 } \n\n{}";
    let expected = "{\"n\":1.10,\"request\":{\"url\":\"https:\\/\\/a.com\\/X\"},\"page\":\"a.com/x\"}\r\n\
        {\"n\":2 ,\"page\":null} \n\n{\"page\":null}\n";
    assert_eq!(pageid(&["canon", "-c", "request.url", "--as", "page"], input).ok(), expected);
}

#[test]
fn a_key_with_a_dot_outranks_nesting_and_a_taken_name_gets_a_number() {
    let run = pageid(&["canon", "-c", "a.b"], r#"{"a.b":"a.com","a":{"b":"b.com"},"canonical":1}"#);
    assert!(run.ok().ends_with("\"canonical\":1,\"canonical_2\":\"a.com\"}\n"));
}

#[test]
fn a_line_that_is_not_json_is_bad_and_is_kept() {
    let run = pageid(&["canon", "-c", "url"], "{\"url\":5}\n{\"url\":\"a.com\",}\na.com\n");
    assert_eq!(
        run.says(1, "stdin:2: no JSON object"),
        "{\"url\":5,\"canonical\":null}\n{\"url\":\"a.com\",}\na.com\n"
    );
    run.says(1, "stdin:1: a value that is not a string");
}

#[test]
fn a_key_that_is_not_named_or_not_there_is_refused() {
    let input = r#"{"n":1,"request":{"url":"a.com"}}"#;
    pageid(&[], input).refuses("--column; the keys found are \"n\", \"request.url\"");
    pageid(&["-c", "url"], format!("# note\n{input}")).refuses("--from jsonl");
    pageid(&["-c", "link"], input).refuses("no key \"link\"");
    pageid(&["-c", "url"], "[\n  {\"url\": \"a.com\"}\n]").refuses("one object to a line");
}

#[test]
fn the_first_name_that_an_input_has_holds_for_all_of_it() {
    let input =
        "{}\n{\"link\":\"a.com\"}\n{\"url\":\"a.com\",\"link\":\"b.com\"}\n{\"link\":\"A.com\"}\n";
    let run = pageid(&["unique", "-c", "url", "-c", "link"], input);
    assert_eq!(run.ok(), input.strip_suffix("{\"link\":\"A.com\"}\n").unwrap());
}

#[test]
fn a_number_can_be_a_key() {
    let run = pageid(&["key", "reverse", "--bits", "8", "-c", "id"], "{\"id\":1}");
    assert_eq!(run.ok(), "{\"id\":1,\"key\":\"128\"}\n");
}

#[test]
fn bytes_that_are_not_utf8_spoil_only_their_own_value() {
    let input =
        b"{\"a\":{\"title\":\"caf\xe9\",\"url\":\"a.com\"}}\n{\"a\":{\"url\":\"a.com/\xe9\"}}\n";
    let run = pageid(&["count", "-c", "a.url"], input);
    assert_eq!(run.says(1, "stdin:2: bytes that are not UTF-8"), "1\ta.com\n");
}

#[test]
fn objects_may_have_any_number_of_values_and_keys_that_never_repeat() {
    let line = |n: usize| format!("{{\"{n}\":[{}0],\"url\":\"a.com\"}}\n", "1,".repeat(1000 + n));
    let input: String = (0..50).chain(0..50).map(line).collect();
    assert_eq!(pageid(&["count", "-c", "url"], input).ok(), "100\ta.com\n");
}
