//! Access logs.

use crate::support::{gzip, pageid, vectors};

fn log(requests: &[&str]) -> String {
    let entry = |request| {
        format!(
            "192.0.2.1 - - [03/Nov/2026:08:15:00 +0000] \"{request}\" 200 5 \"https://b.com/\" \"An Agent\"\n"
        )
    };
    requests.iter().map(entry).collect()
}

#[test]
fn a_log_gives_its_requests() {
    let log = log(&[
        r"GET /caf\xC3\xA9?b=1&a=2 HTTP/1.1",
        r#"GET /a\"b HTTP/1.1"#,
        "POST //xmlrpc.php HTTP/1.0",
        "GET /a b HTTP/1.1",
        "GET http://c.com/x HTTP/1.1",
        "OPTIONS * HTTP/1.0",
        "-",
    ]);
    let forms =
        "a.com/caf%c3%a9?a=2&b=1\na.com/a%22b\na.com//xmlrpc.php\na.com/a%20b\nc.com/x\n\n\n";
    for option in ["--site", "--base"] {
        assert_eq!(pageid(&["canon", option, "https://a.com"], gzip(&log)).ok(), forms);
    }
}

#[test]
fn a_path_needs_its_site() {
    assert_eq!(pageid(&["canon"], log(&["GET //xmlrpc.php HTTP/1.1"])).says(1, "--site"), "\n");
}

#[test]
fn other_lines_are_bad() {
    let input =
        log(&["GET / HTTP/1.1", r"\x16\x03\x01", "CONNECT a.com:443 HTTP/1.1"]) + "a.com/x\n";
    let run = pageid(&["canon", "--site", "a.com"], input);
    assert_eq!(run.says(1, "stdin:3: no request for a page"), "a.com\n\n\n\n");
    run.says(1, "stdin:4: no access log entry");
}

/// Apache 2.4, nginx 1.22, HAProxy 2.6 and Caddy 2.6 wrote these for the same three requests.
#[test]
fn real_servers_log_the_same_pages() {
    for (server, options) in [
        ("apache", &[][..]),
        ("nginx", &[]),
        ("haproxy", &["--site", "a.example"]),
        ("caddy", &["-c", "request.uri", "--host-column", "request.host"]),
    ] {
        let run = pageid(&[&["count"], options].concat(), vectors(&format!("logs/{server}.log")));
        let pages = "1\ta.example/a%5cb\n1\ta.example/s?p=2&q=%22k%22\n1\ta.example/q%22r\n";
        assert_eq!(run.ok(), pages, "{server}");
    }
}
