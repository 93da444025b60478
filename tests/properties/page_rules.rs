//! The page rules against the reference, on URLs built to land near the edges of the fast paths.

use crate::{Identifier, Rules, UrlError, canonical};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::checks::page_rules::{check_page_rules, check_php_rules};

/// One of the texts between `¦` marks.
fn one_of(choices: &'static str) -> impl Strategy<Value = String> {
    select(choices.split('¦').collect::<Vec<_>>()).prop_map(str::to_owned)
}

/// Some of `choices`, among runs of letters that move them across the 64-byte windows.
fn run_of(choices: &'static str, most: usize) -> impl Strategy<Value = String> {
    let filler = (0..70_usize).prop_map(|len| "x".repeat(len));
    vec(prop_oneof![6 => one_of(choices), 1 => filler], 0..=most).prop_map(|parts| parts.concat())
}

fn host() -> impl Strategy<Value = String> {
    prop_oneof![
        6 => one_of("example.com¦www.Example.COM¦www.www.a.b¦a-b.c_d.org¦m.example.com¦a.M.example.com¦myexample.com¦www.www.com¦4chan.org¦www.com"),
        2 => one_of("localhost¦intranet¦a-b¦example.com.¦1.2.3.4¦1.2.3.4.¦0x7f.1¦a.0xab¦a.b-1¦[::1]¦[::A:0:1.2.3.4]¦[::1¦bücher.example¦xn--bcher-kva.example¦xn--a.com¦ex%41mple.com¦a。b¦"),
        2 => run_of("a¦B¦.¦.¦.com¦-¦_¦1¦xn--¦www.¦ß¦%¦~¦ ¦:¦@¦]", 6),
    ]
}

fn pair() -> impl Strategy<Value = String> {
    let key = run_of("a¦a¦b¦B¦k¦utm_id¦parameter_¦GCLID¦%41¦%5B%5d¦+¦é¦-¦%¦%3D", 3);
    let value = run_of("1¦10¦Z¦%2f¦%2F¦%7E¦%41¦%¦%4¦+¦%20¦é¦=¦?¦/¦'¦\\", 4);
    (key, one_of("=¦=¦=¦=¦=¦=¦=¦"), value).prop_map(|(key, sign, value)| key + &sign + &value)
}

fn url() -> impl Strategy<Value = String> {
    let prefix = prop_oneof![
        4 => one_of("https://¦http://¦¦//"),
        1 => one_of("HTTP://¦http:¦https:¦https:/¦http:\\\\¦ftp://¦ws:///¦s3://¦c://¦file:///¦mailto:¦///¦/¦ ¦\"¦<¦#¦https://me:pw@¦http://a.com:81@¦//@¦//a,b@¦me@"),
    ];
    let port = prop_oneof![6 => Just(String::new()), 1 => one_of(":¦:80¦:443¦:21¦:8080¦:0¦:000080¦:65536¦:8x")];
    let path = prop_oneof![
        run_of("/¦/¦a¦B.html¦~¦-¦,¦;a=1", 6),
        run_of("/¦/Index.html¦/default.aspx¦/index¦.¦.a¦.html¦.PHP¦%2Ehtml¦;a=1", 5),
        run_of(
            "/¦/¦/.¦/..¦/%2e¦%2E¦.¦\\¦c:¦C|¦;sid=1¦;A=¦;%C3%A9=¦;¦%41¦%2F¦%2f¦%28¦%¦%a¦ ¦é¦^¦\"",
            8
        ),
    ];
    let query = prop_oneof![
        3 => Just(String::new()),
        4 => vec(pair(), 0..4).prop_map(|pairs| format!("?{}", pairs.join("&"))),
        1 => vec(pair(), 4..20).prop_map(|pairs| format!("?{}", pairs.join("&"))),
    ];
    let suffix = prop_oneof![6 => Just(String::new()), 1 => one_of("#¦#/¦#!/¦#/A:~:b¦#%21x:%7E:¦#!a?b¦#Top?x=%41 é#¦ ¦\u{a0}¦\"¦>¦\t1¦#\u{7f}¦\u{feff}")];
    (prefix, host(), port, one_of("/¦/¦/¦"), path, query, suffix)
        .prop_map(|(a, b, c, d, e, f, g)| [a, b, c, d, e, f, g].concat())
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn default_rules_equal_the_reference_and_keep_the_law(urls in vec(url(), 0..150)) {
        check_page_rules(&urls, 0);
    }

    #[test]
    fn options_equal_the_reference_and_keep_the_law(urls in vec(url(), 0..150), choice: u32) {
        check_page_rules(&urls, choice);
    }

    #[test]
    fn php_rules_are_the_same_on_every_back_end(urls in vec(url(), 0..150)) {
        check_php_rules(&urls);
    }

    #[test]
    fn parameter_order_never_matters((pairs, shuffled) in vec(pair(), 0..20).prop_flat_map(|pairs| (Just(pairs.clone()), Just(pairs).prop_shuffle()))) {
        let form = |pairs: &[String]| canonical(format!("example.com?{}", pairs.join("&"))).unwrap();
        prop_assert_eq!(form(&pairs), form(&shuffled));
    }
}

#[test]
fn each_awkward_piece_is_right_at_every_offset_in_a_window() {
    for piece in [
        "/../", "/./", "%41", "%2f", "%", "é", "?b=1&a=2", "?a", "&", "&&", "=", "+", "#", "\t",
        ".", ".com", "--", "..", ":81",
    ] {
        for start in ["https://", "a.com/", "http://a.com/?", "a.com?k="] {
            for end in ["", "y", "=&z=1"] {
                let urls: Vec<_> =
                    (0..270).map(|len| format!("{start}{}{piece}{end}", "X".repeat(len))).collect();
                check_page_rules(&urls, 0);
            }
        }
    }
}

#[test]
fn every_order_of_a_few_keys_sorts_alike() {
    // A sorting network that sorts all lists of zeros and ones sorts any list.
    for bits in 0..1 << 9 {
        let urls: Vec<_> = (1..=9)
            .map(|len| {
                (0..len).map(|place| format!("{}{place}=", bits >> place & 1)).collect::<Vec<_>>()
            })
            .map(|pairs| format!("a.com?{}", pairs.join("&")))
            .collect();
        check_page_rules(&urls, 0);
    }
}

#[test]
fn a_list_that_turns_plain_after_many_queries_is_right() {
    let urls: Vec<_> = (0..3000)
        .map(|n| format!("a.com/{n}{}", if n % 1000 < 200 { "?b=1&a=2" } else { "" }))
        .collect();
    check_page_rules(&urls, 0);
}

#[test]
fn a_hundred_thousand_parameters_are_sorted() {
    let pairs: Vec<_> = (0..100_000).map(|n| format!("parameter{}={n}", n * 7919 % 1000)).collect();
    for choice in [0, 1 << 7] {
        check_page_rules(&[format!("a.com?a=%&&=={}", pairs.join("&"))], choice);
    }
}

#[test]
fn each_fault_has_its_own_error() {
    for (text, error) in [
        ("/about", UrlError::Relative),
        ("12.5", UrlError::Relative),
        ("mailto:me@a.com", UrlError::NoHost),
        ("file:///etc", UrlError::NoHost),
        ("http://a b/", UrlError::Host),
        ("http://a.com:65536/", UrlError::Port),
        ("http://a,b@a.com/", UrlError::Credentials),
    ] {
        assert_eq!(canonical(text), Err(error), "{text}");
    }
}

#[test]
fn host_and_authority_limits_are_exact() {
    let host = |len: usize| format!("http://{}.com./", "a".repeat(len - 4));
    assert!(canonical(host(253)).is_ok());
    assert_eq!(canonical(host(254)), Err(UrlError::Host));
    let authority = |len: usize| format!("http://{}@a.com/", "u".repeat(len - 6));
    assert!(canonical(authority(1024)).is_ok());
    assert_eq!(canonical(authority(1025)), Err(UrlError::LongAuthority));
}

#[test]
fn php_rules_keep_php_s_limits_and_accidents() {
    let mut php = Identifier::new(&Rules::Php);
    let mut query_of = |query: &str| {
        String::from_utf8(php.canonical(format!("?{query}")).unwrap()[1..].to_vec()).unwrap()
    };
    assert_eq!(query_of(&format!("{}b=1&c=2", "a=1&&".repeat(999))), "a=1&b=1");
    assert_eq!(query_of(&format!("a{}=1", "[]".repeat(64))), "a=Array");
    assert_eq!(query_of(&format!("a=1&b=2&a{}=1", "[]".repeat(65))), "b=2");
    assert_eq!(query_of("a[-5]=x&a[]=y&a[-4]=z"), "a=x&a=z");
    assert_eq!(query_of("a[-9223372036854775808]=x&a[]=y&a[0]=z"), "a=x&a=y&a=z");
    assert_eq!(query_of("a[9223372036854775807]=x&a[]=y"), "a=x");
    assert_eq!(query_of("a%00b=1&%42=2&_.%48ost-x=3"), "b=2&a=1");
}

#[test]
fn only_whole_utf8_is_good_at_every_offset_in_a_window() {
    let pieces: [&[u8]; 14] = [
        b"\xd0\xb6",
        b"\xe4\xb8\x80",
        b"\xf0\x9f\xa6\x80",
        b"\xd0",
        b"\xe4\xb8",
        b"\xb6",
        b"\xd0\xb6\xb6",
        b"\xc1\xbf",
        b"\xe0\x80\x80",
        b"\xed\xa0\x80",
        b"\xc2\x85",
        b"\xe1\x9a\x80",
        b"\xe2\x81\x9f",
        b"\xe3\x80\x80",
    ];
    for (piece, end) in pieces.into_iter().flat_map(|piece| [(piece, &b""[..]), (piece, b"y")]) {
        let urls: Vec<_> =
            (0..140).map(|len| [b"a.com/", &[b'x'; 140][..len], piece, end].concat()).collect();
        check_page_rules(&urls, 0);
    }
}

#[test]
fn hosts_that_were_met_before_give_the_same_forms_under_any_rules() {
    let authorities = [
        "1.2.3.4",
        "u@0x7f.1:81",
        "[::A]:443",
        "www.bücher.example:0",
        "M.example.com:8080",
        "localhost",
    ];
    let tails = ["", "/", "//", "/A/", "/./a", "?b&a", "\\a", "/a%41", " "];
    let long_path = format!("/{}/", "Xy".repeat(70));
    let urls: Vec<_> = authorities
        .iter()
        .flat_map(|authority| {
            tails
                .iter()
                .copied()
                .chain([&*long_path])
                .map(move |tail| format!("http://{authority}{tail}"))
        })
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for choice in std::iter::once(0).chain((0..60).map(|_| random.u32(..))) {
        // The library takes them in several batches, of which the first teaches it the hosts.
        check_page_rules(&urls.iter().cycle().take(1200).collect::<Vec<_>>(), choice);
    }
}

#[test]
fn more_hosts_than_are_remembered_are_right() {
    let host = |n: u32| std::net::Ipv4Addr::from(n / 2048 * 1024 + n % 1024);
    let urls: Vec<_> = (0..140_000).map(|n| format!("http://{}:81/A", host(n))).collect();
    for (url, id) in urls.iter().zip(Identifier::default().page_ids(&urls)) {
        let form = url["http://".len()..].to_lowercase();
        assert_eq!(id, Ok(crate::PageId::of(crate::md5::Digest::of(form.as_bytes()))));
    }
}

#[test]
fn the_longest_table_covers_a_host_of_any_length() {
    let long = format!("{}.b.c.example", "a".repeat(62));
    let tables = [
        ("localhost", true),
        ("b.c.example", true),
        ("a.b.c.example", false),
        ("x.a.b.c.example", true),
        ("[::1]", true),
        ("t.co", true),
        (&long, false),
    ];
    for skipped in [0, 1] {
        let table =
            |(host, keeps): &(&str, bool)| format!("[host.\"{host}\"]\nkeep-case = {keeps}\n");
        let rules = Rules::from_toml(&tables[skipped..].iter().map(table).collect::<String>());
        let mut identifier = Identifier::new(&rules.unwrap());
        let mut check = |host: &str, keeps: bool| {
            // The second time, the host is a known one.
            for (port, query) in [("", ""), ("", ""), (":81", ""), (":81", ""), ("", "?a=1")] {
                let form = identifier.canonical(format!("http://{host}{port}/A{query}")).unwrap();
                assert_eq!(form.contains(&b'A'), keeps, "{host}{port}{query}");
            }
        };
        for &(host, keeps) in &tables[skipped..] {
            check(host, keeps);
            for len in (1..70).filter(|_| !host.starts_with('[')) {
                check(&format!("{}.{host}", "z".repeat(len)), keeps);
            }
        }
        for host in ["c.example", "zb.c.example", "at.co", "[::2]", "localhost.com"] {
            check(host, false);
        }
    }
}

#[test]
fn a_table_covers_the_query_of_a_host_that_loses_its_www() {
    let rules =
        Rules::from_toml("[host.\"a.example\"]\nstrip-www = true\nstrip-query = true").unwrap();
    assert_eq!(Identifier::new(&rules).canonical("www.a.example/b?c"), Ok(&b"a.example/b"[..]));
}
