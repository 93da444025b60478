//! The page rules against the reference.

use super::reference;
use crate::bytes::runnable_levels;
use crate::{Identifier, PageId, PageRules, Rules};

const BASES: [&str; 3] = [
    "https://Example.com/Docs/c:/guide/Page?B=1&a=2#top",
    "ftp://example.com:8021",
    "example.com/a/..",
];

/// The options that the bits of `choice` stand for, and the text of the base.
fn page_rules(choice: u16) -> (PageRules, Option<&'static str>) {
    let has = |bit: u16| choice >> bit & 1 == 1;
    let names = |bit, names: &[&str]| {
        names.iter().filter(|_| has(bit)).map(|&name| name.to_owned()).collect()
    };
    let base = has(8).then_some(BASES[usize::from(choice >> 9) % BASES.len()]);
    let mut rules = PageRules::default();
    (rules.keep_case, rules.keep_fragment) = (has(0), has(1));
    (rules.strip_www, rules.strip_trailing_slash) = (has(2), has(3));
    (rules.strip_tracking, rules.strip_query) = (has(4), has(5) && has(4));
    rules.strip_params = names(6, &["B", "é*", "a b", ""]);
    rules.only_params = names(7, &["a*", "b", "%", "k=", "utm_id"]);
    rules.base = base.map(|base| base.parse().unwrap());
    (rules, base)
}

/// Alone or in a batch, each URL gets the reference's form and ID, or an error that the reference
/// allows. And each form is stable.
pub fn check_page_rules(urls: &[impl AsRef<[u8]>], choice: u16) {
    let (rules, base) = page_rules(choice);
    let expected: Vec<_> =
        urls.iter().map(|url| reference::canonical(url.as_ref(), &rules, base)).collect();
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
