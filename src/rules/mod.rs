//! Canonical forms: the text that is hashed to make a page's ID. `docs/rules.md` has the rules.

mod error;
mod file;
mod options;
mod page;
mod parts;
mod php;
mod spelling;

use fearless_simd::{Level, dispatch};

use crate::bytes::{Extent, Texts};
pub use error::UrlError;
pub use file::RulesFileError;
pub use options::{OPTIONS, PageRules, Rules, RulesConflict, Setting};
use page::PageParser;
pub use page::{
    Base, Hosts, has_scheme_twice, link_text, path_start, trim_bytes, trim_space, write_location,
};
pub use parts::{Parts, cut_at};
use php::Php;

/// A callback that gets the index of each bad URL in a list, and what is wrong with it.
pub type Reject<'a> = &'a mut dyn FnMut(usize, UrlError);

/// Applies one set of rules, reusing its memory from one list of URLs to the next.
#[derive(Clone)]
pub struct Canonicalizer {
    level: Level,
    parser: Parser,
    lone_url: Texts,
    lone_form: Texts,
}

#[derive(Clone)]
enum Parser {
    Page(Box<PageParser>),
    Php(Box<Php>),
}

impl Canonicalizer {
    pub fn new(level: Level, rules: &Rules) -> Self {
        let parser = match rules {
            Rules::Page(rules) => Parser::Page(Box::new(PageParser::new(level, rules))),
            Rules::Php => Parser::Php(Box::default()),
        };
        Self { level, parser, lone_url: Texts::default(), lone_form: Texts::default() }
    }

    /// Replaces `forms` with the canonical form of each URL. A bad URL gets an empty one, and its
    /// index goes to `reject`.
    pub fn write_all(&mut self, urls: &Texts, forms: &mut Texts, reject: Reject) {
        self.parser.write_all(self.level, urls, forms, reject);
    }

    pub fn canonical(&mut self, url: &[u8]) -> Result<&[u8], UrlError> {
        let Self { level, parser, lone_url, lone_form } = self;
        let mut outcome = Ok(());
        lone_url.set_one(url);
        parser.write_all(*level, lone_url, lone_form, &mut |_, error| outcome = Err(error));
        outcome.map(|()| &lone_form[0])
    }

    /// The parts that the parser finds in `url`, even if it would go on to reject them.
    pub fn parts(&mut self, url: &[u8]) -> Option<Parts<'_>> {
        self.lone_url.set_one(url);
        match &mut self.parser {
            Parser::Page(page) => page.parts(self.lone_url.span(0)),
            Parser::Php(_) => php::cut(&self.lone_url[0]),
        }
    }
}

impl Rules {
    pub(crate) fn base(&self) -> Option<&Base> {
        match self {
            Self::Page(rules) => rules.base.as_ref(),
            Self::Php => None,
        }
    }

    /// The parts of a canonical form. `given` is the parts of the URL that it came from.
    pub(crate) fn parts_of_form<'a>(&self, form: &'a [u8], given: &Parts) -> Parts<'a> {
        match self {
            Self::Page(_) => PageParser::parts_of_form(form),
            Self::Php => Php::parts_of_form(form, given),
        }
    }
}

impl Parser {
    fn write_all(&mut self, level: Level, urls: &Texts, forms: &mut Texts, reject: Reject) {
        forms.buffer.clear();
        forms.extents.resize(urls.len(), Extent::default());
        match self {
            Self::Page(page) => page.write_all(level, urls, forms, reject),
            Self::Php(php) => dispatch!(level, simd => php.write_all(simd, urls, forms, reject)),
        }
    }
}
