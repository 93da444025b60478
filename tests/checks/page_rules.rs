//! The page rules against the reference.

use super::reference;
use crate::bytes::runnable_levels;
use crate::{Identifier, PageId, PageRules, Rules};

const BASES: [&str; 3] = [
    "https://Example.com/Docs/c:/guide/Page?B=1&a=2#top",
    "ftp://example.com:8021",
    "example.com/a/..",
];

/// As a rules file may spell them, and as forms do.
const HOSTS: [(&str, &str); 6] = [
    ("www.Example.com", "example.com"),
    ("m.example.com", "m.example.com"),
    ("bücher.example", "xn--bcher-kva.example"),
    ("www.com", "www.com"),
    ("1.2.3.4", "1.2.3.4"),
    ("org", "org"),
];

/// Sets the options that the bits of `choice` stand for, and returns the lines of TOML that do so.
/// Flags whose bit is not in `mentioned` are left as they are.
fn set_options(rules: &mut PageRules, choice: u16, mentioned: u16) -> String {
    let has = |bit: usize| choice >> bit & 1 == 1;
    let mut toml = String::new();
    let flags = [
        ("keep-case", &mut rules.keep_case, has(0)),
        ("keep-fragment", &mut rules.keep_fragment, has(1) && has(2)),
        ("keep-routes", &mut rules.keep_routes, has(2)),
        ("strip-www", &mut rules.strip_www, has(3)),
        ("strip-trailing-slash", &mut rules.strip_trailing_slash, has(4)),
        ("strip-tracking", &mut rules.strip_tracking, has(5)),
        ("strip-query", &mut rules.strip_query, has(6) && has(5)),
        ("strip-index", &mut rules.strip_index, has(14)),
    ];
    for (bit, (key, flag, value)) in flags.into_iter().enumerate() {
        if mentioned >> bit & 1 == 1 {
            *flag = value;
            toml += &format!("{key} = {value}\n");
        }
    }
    if has(7) {
        rules.only_params.clear();
    }
    for (bit, key, list, names) in [
        (7, "only-param", &mut rules.only_params, ["a*", "b", "%", "k=", "utm_id"]),
        (8, "strip-param", &mut rules.strip_params, ["B", "é*", "a b", "", "k"]),
        (9, "strip-path-param", &mut rules.strip_path_params, ["SID", "é", "a", "a b", "x"]),
        (15, "strip-extension", &mut rules.strip_extensions, ["PHP", "a.html", "html", "x", "htm"]),
    ] {
        let names = &names[usize::from(choice >> 10) % 3..][..3];
        if has(bit) {
            list.extend(names.iter().map(|&name| name.to_owned()));
            toml += &format!("{key} = {names:?}\n");
        }
    }
    toml
}

/// Rules as a file gives them, and the same as the reference takes them.
struct RulesFile {
    parsed: PageRules,
    top: PageRules,
    hosts: Vec<(&'static str, PageRules)>,
    base: Option<&'static str>,
}

impl RulesFile {
    /// From 0, the default rules.
    fn of(choice: u32) -> Self {
        let mut top = PageRules::default();
        let mut toml = set_options(&mut top, choice as u16, !0);
        let base = BASES.get((choice >> 16 & 7).wrapping_sub(1) as usize).copied();
        toml.extend(base.map(|base| format!("base = {base:?}\n")));
        let mut hosts = Vec::new();
        for (bit, (given, host)) in (19..).zip(HOSTS).filter(|(bit, _)| choice >> bit & 1 == 1) {
            let (mut rules, bits) =
                (top.clone(), choice.rotate_left(bit).wrapping_mul(0x9e37_79b9));
            toml += &format!(
                "[host.{given:?}]\n{}",
                set_options(&mut rules, (bits >> 16) as u16, bits as u16)
            );
            hosts.push((host, rules));
        }
        let Ok(Rules::Page(parsed)) = Rules::from_toml(&toml) else { panic!("{toml}") };
        Self { parsed, top, hosts, base }
    }
}

/// Alone or in a batch, each URL gets the reference's form and ID, or an error that the reference
/// allows. And each form is stable.
pub fn check_page_rules(urls: &[impl AsRef<[u8]>], choice: u32) {
    let RulesFile { parsed: rules, top, hosts, base } = RulesFile::of(choice);
    let expected: Vec<_> =
        urls.iter().map(|url| reference::canonical(url.as_ref(), &top, &hosts, base)).collect();
    for level in runnable_levels() {
        let mut identifier = Identifier::at_level(level, &Rules::Page(rules.clone()));
        let mut without_base =
            Identifier::at_level(level, &Rules::Page(PageRules { base: None, ..rules.clone() }));
        let ids = identifier.page_ids(urls);
        for ((url, id), expected) in urls.iter().map(AsRef::as_ref).zip(ids).zip(&expected) {
            let case = format_args!("{} at {level:?}", url.escape_ascii());
            match (identifier.canonical(url), expected) {
                (Ok(form), Ok(expected)) => {
                    assert_eq!(str::from_utf8(form), Ok(expected.as_str()), "{case}");
                    assert_eq!(id, Ok(PageId(reference::id(expected))), "{case}");
                    let again = without_base.canonical(format!("http://{expected}"));
                    assert_eq!(again, Ok(form), "{case}");
                }
                (Err(error), Err(allowed)) => {
                    assert!(allowed.contains(&error) && id == Err(error), "{error:?}: {case}");
                }
                mismatch => panic!("{mismatch:?}: {case}"),
            }
        }
    }
}

/// The PHP rules have no reference here, but must not depend on the back end or the batch.
pub fn check_php_rules(urls: &[impl AsRef<[u8]>]) {
    let mut alone = Identifier::new(&Rules::Php);
    let expected: Vec<_> = urls.iter().map(|url| alone.page_id(url)).collect();
    for level in runnable_levels() {
        assert_eq!(Identifier::at_level(level, &Rules::Php).page_ids(urls), expected, "{level:?}");
    }
}
