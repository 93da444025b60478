//! `short` without a database.

use crate::support::{collision, pageid, tsv_vectors};

#[test]
fn every_vector_gets_its_code() {
    for [url, code] in tsv_vectors("short.tsv") {
        assert_eq!(pageid(&["short"], format!(" <{url}> \n")).ok(), format!("{code}\n"));
    }
}

#[test]
fn the_later_of_two_urls_with_one_crc_gets_a_longer_code() {
    let [first, second, first_gets, second_gets] = collision("short");
    let run = pageid(&["short", "--prefix", "s/"], format!("{first}\n{second}\n").repeat(2));
    assert_eq!(
        run.says(0, "1 URL got a longer code"),
        format!("s/{first_gets}\ns/{second_gets}\n").repeat(2)
    );
    assert_eq!(pageid(&["short", &second], "").ok(), format!("{first_gets}\n"));
}

#[test]
fn a_link_must_lead_to_a_web_page() {
    for url in
        ["ftp://a.com/", "javascript://a.com/%0Aalert(1)", "http:a.com", "/about", "http://a b/"]
    {
        assert_eq!(pageid(&["short", url], "").says(1, url), "\n");
    }
    assert_eq!(
        pageid(&["short", "HTTPS://bücher.example", "//[::1]", "localhost:81"], "")
            .ok()
            .split_whitespace()
            .count(),
        3
    );
}

#[test]
fn a_link_is_at_most_16000_bytes() {
    let link = |len: usize| format!("a.com/{}", "x".repeat(len - 6));
    assert_ne!(pageid(&["short"], link(16_000)).ok(), "\n");
    pageid(&["short"], link(16_001)).says(1, "over 16,000 bytes");
}

#[test]
fn a_bare_prefix_gets_its_slash() {
    for prefix in ["https://go.example", "https://go.example/"] {
        let run = pageid(&["short", "--prefix", prefix, "https://example.com/share/Kite"], "");
        assert_eq!(run.ok(), "https://go.example/qGhK3\n");
    }
}

#[test]
fn a_doubled_scheme_is_refused() {
    pageid(&["short", "https://https://a.com/"], "").says(1, "the scheme twice");
}
