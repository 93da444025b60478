//! `--from text`.

use crate::support::pageid;

#[test]
fn each_line_gives_its_first_url() {
    for (line, form) in [
        ("https://a.com/x. | One | Two", "a.com/x."),
        ("- [One](https://a.com/Fish_(food)) and more", "a.com/fish_(food)"),
        ("[url] - https://a.com/y", "a.com/y"),
        ("Reading list", ""),
        (r#"<a href="https://a.com/s?q=1&amp;p=2&copy=3">"#, "a.com/s?copy=3&p=2&q=1"),
        ("<a href='https://a.com/Yahoo!'>https://b.com</a>", "a.com/yahoo!"),
        ("<li>https://a.com/x</li>", "a.com/x"),
        ("See https://a.com/z, then", "a.com/z"),
        ("It's at HTTP://a.com/it's (really).", "a.com/it's"),
        ("(see https://a.com/f(x)).", "a.com/f(x)"),
        ("1) https://a.com/x).", "a.com/x"),
        ("见 https://a.com/w。", "a.com/w"),
        ("见（https://a.com/w）了", "a.com/w"),
        ("**https://a.com/x**", "a.com/x"),
        ("`https://a.com/x`s", "a.com/x"),
        ("[https://a.com/x](https://b.com)", "a.com/x"),
        ("[url]https://a.com/x[/url]", "a.com/x"),
        ("&lt;https://a.com/x&gt;", "a.com/x"),
        ("at https://a.com/x&nbsp;now", "a.com/x"),
        ("https://a.com/s?a=1&#038;p=2\u{200b}", "a.com/s?a=1&p=2"),
        ("https://https://a.com/x", "a.com/x"),
    ] {
        let run = pageid(&["canon", "--from", "text"], line);
        let output = if line.contains("b.com") { run.says(0, "--from urls") } else { run.ok() };
        assert_eq!(output, format!("{form}\n"), "{line}");
    }
}

#[test]
fn bytes_that_are_not_utf8_spoil_only_a_url_that_holds_them() {
    let run =
        pageid(&["canon", "--from", "text"], b"caf\xe9 https://a.com/x \xe9\nhttps://a.com/\xe9\n");
    assert_eq!(run.says(1, "stdin:2: bytes that are not UTF-8"), "a.com/x\n\n");
}

#[test]
fn unique_prints_whole_lines() {
    let run =
        pageid(&["unique", "--from", "text"], "One https://a.com\r\nTwo http://A.com/\r\nNone\r\n");
    assert_eq!(run.ok(), "One https://a.com\r\nNone\r\n");
}
