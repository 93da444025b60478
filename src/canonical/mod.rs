//! Canonical forms: the text that is hashed to make a page's ID. `docs/rules.md` has the rules.

mod base;
mod error;
mod filter;
mod link;
mod order;
mod page;
mod pairs;
mod php;
mod pieces;
mod query;
mod quick;
mod rules;
mod spelling;
mod split;
mod trim;
mod verbatim;
mod writer;

use fearless_simd::{Level, dispatch};

use crate::text::{Extent, Texts};
pub use base::Base;
pub use error::UrlError;
pub use link::{link_text, missing_scheme};
use page::Page;
use php::Php;
pub use pieces::Pieces;
pub use rules::{PageRules, Rules};
pub use trim::trim_bytes;

/// Is told the index of each bad URL in a list, and what is wrong with it.
pub type Reject<'a> = &'a mut dyn FnMut(usize, UrlError);

/// Applies one set of rules, reusing its memory from one list of URLs to the next.
#[derive(Clone)]
pub struct Canonicalizer {
    level: Level,
    rule_set: RuleSet,
    lone_url: Texts,
    lone_form: Texts,
}

#[derive(Clone)]
enum RuleSet {
    Page(Box<Page>),
    Php(Box<Php>),
}

impl Canonicalizer {
    pub fn new(rules: &Rules) -> Self {
        let rule_set = match rules {
            Rules::Page(rules) => RuleSet::Page(Box::new(Page::new(rules))),
            Rules::Php => RuleSet::Php(Box::default()),
        };
        Self {
            level: Level::new(),
            rule_set,
            lone_url: Texts::default(),
            lone_form: Texts::default(),
        }
    }

    /// Replaces `forms` with the canonical form of each URL. A bad URL gets an empty one, and its
    /// index goes to `reject`.
    pub fn write_all(&mut self, urls: &Texts, forms: &mut Texts, reject: Reject) {
        self.rule_set.write_all(self.level, urls, forms, reject);
    }

    pub fn canonical(&mut self, url: &[u8]) -> Result<&[u8], UrlError> {
        self.lone_url.clear();
        self.lone_url.push(url);
        let mut outcome = Ok(());
        self.rule_set.write_all(
            self.level,
            &self.lone_url,
            &mut self.lone_form,
            &mut |_, error| outcome = Err(error),
        );
        outcome.map(|()| &self.lone_form[0])
    }
}

impl RuleSet {
    fn write_all(&mut self, level: Level, urls: &Texts, forms: &mut Texts, reject: Reject) {
        forms.buffer.clear();
        forms.extents.resize(urls.len(), Extent::default());
        match self {
            Self::Page(page) => {
                dispatch!(level, simd => page.write_all(simd, urls, forms, reject))
            }
            Self::Php(php) => {
                dispatch!(level, simd => php.write_all(simd, urls, forms, reject))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::runnable_levels;

    #[test]
    fn every_back_end_gives_the_same_forms() {
        let vectors = include_str!("../../tests/vectors/urls.jsonl").lines();
        let urls: Texts = vectors
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
            .map(|case| case["input"].as_str().unwrap().to_owned())
            .collect();
        for rules in [Rules::default(), Rules::Php] {
            let forms_at = |level| {
                let mut forms = Texts::default();
                Canonicalizer { level, ..Canonicalizer::new(&rules) }.write_all(
                    &urls,
                    &mut forms,
                    &mut |_, _| (),
                );
                forms.iter().map(<[u8]>::to_vec).collect::<Vec<_>>()
            };
            for level in runnable_levels() {
                assert_eq!(forms_at(level), forms_at(Level::new()), "{level:?}");
            }
        }
    }
}
