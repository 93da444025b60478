//! What a sitemap's elements mean: which are entries, and where each one's `<loc>` is.

use encoding_rs::{Encoding, UTF_8};

use super::tokens::{Token, attribute};
use crate::cli::engine::{Failure, MAX_RECORD_LEN, UTF8_BOM};
use crate::cli::formats::{Opening, Purpose, entities};
use crate::cli::records::Problem;
use crate::cli::terminal::quoted;
use crate::rules::trim_space;

/// The limit on the names of all open elements together.
const MAX_NAMES_LEN: usize = 64 << 10;

const XML_IN_LOC: Problem = Problem::new("an entity that XML does not define, or a tag");
const NO_LOC: Problem = Problem::new("no <loc>");
const NO_ENTRY: Problem = Problem::new("neither a <url> nor a <sitemap>");

const FEED: &str = "this is an RSS or Atom feed, which pageid does not read";
pub const NOT_SITEMAP: &str = "this is HTML, or XML that is no sitemap; --from urls takes every URL in \
    it, and --from text the first of each line";
const INDEX: &str = "this is a sitemap index, whose entries are sitemaps and not pages; list them \
    with `pageid unique`, download them, and read those files";

/// A record's text, and what is wrong with it.
pub type Entry = (Vec<u8>, Option<Problem>);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A `<urlset>` or a `<sitemapindex>`.
    Set,
    Entry,
    Loc,
    /// An unknown element that stands where an entry should.
    Unknown,
    Other,
}

struct Element {
    kind: Kind,
    /// Where its name starts in the names of the open elements.
    name_start: usize,
    /// Whether a record came of it: from its `<loc>` if it is an entry, or else from an entry
    /// inside it.
    has_record: bool,
    /// Whether it is an entry or lies inside one. An element there, such as `<video:url>`, is no
    /// entry.
    is_in_entry: bool,
}

#[derive(Default)]
pub struct Parser {
    is_encoding_fixed: bool,
    refuses_index: bool,
    /// The encoding that the current document declares, if any.
    encoding: Option<&'static Encoding>,
    pub has_root: bool,
    is_in_dtd: bool,
    open: Vec<Element>,
    names: Vec<u8>,
    /// The `<loc>` that is open.
    loc: Option<Entry>,
}

fn malformed(cause: &str) -> Failure {
    Failure::AtLine(format!("the sitemap is not well-formed: {cause}"))
}

impl Parser {
    pub(in crate::cli::formats) fn new(Opening { request, input, bom, .. }: &Opening) -> Self {
        Self {
            is_encoding_fixed: request.encoding.is_some() || input.is_decoded,
            encoding: (!bom.is_empty()).then_some(UTF_8),
            refuses_index: matches!(request.purpose, Purpose::Count | Purpose::Compare),
            ..Self::default()
        }
    }

    pub fn is_between_documents(&self) -> bool {
        self.has_root && self.open.is_empty()
    }

    /// Returns the record that `token` ends, if it ends one.
    pub fn take(&mut self, token: Token) -> Result<Option<Entry>, Failure> {
        match (token, &mut self.loc) {
            (Token::Start { name, attributes, is_empty }, _) => {
                self.enter(name, attributes)?;
                if is_empty {
                    return self.leave(name);
                }
            }
            (Token::End(name), _) => return self.leave(name),
            (token @ (Token::Text(raw) | Token::CData(raw)), Some((text, problem))) => {
                let decoded = self
                    .encoding
                    .filter(|&encoding| encoding != UTF_8)
                    .map(|encoding| encoding.decode_without_bom_handling(raw));
                if let Some((_, true)) = decoded {
                    *problem = Some(Problem::UNDECODABLE);
                }
                let utf8 = decoded.as_ref().map_or(raw, |(text, _)| text.as_bytes());
                text.extend(&*entities::decode(utf8, |name| match (&token, name) {
                    (Token::CData(_), _) => false,
                    (_, [b'#', ..] | b"amp" | b"lt" | b"gt" | b"quot" | b"apos") => true,
                    _ => {
                        *problem = Some(XML_IN_LOC);
                        false
                    }
                }));
                if text.len() > MAX_RECORD_LEN {
                    return Err(Failure::TooLong);
                }
            }
            (Token::Text(text), _) if self.open.is_empty() && !self.is_in_dtd => {
                if !trim_space(&String::from_utf8_lossy(text)).is_empty() {
                    return Err(malformed(
                        "text after its end, or a document in UTF-16 joined to one that is not",
                    ));
                } else if text.ends_with(UTF8_BOM) {
                    self.encoding = Some(UTF_8);
                }
            }
            (Token::Instruction(text), _) if self.open.is_empty() && text.starts_with(b"xml") => {
                let declared = attribute(text, "encoding").and_then(Encoding::for_label);
                // A declaration that can be read as ASCII is wrong if it says UTF-16.
                let declared = declared.filter(|encoding| encoding.is_ascii_compatible());
                self.encoding = self.encoding.or(declared).filter(|_| !self.is_encoding_fixed);
            }
            (Token::Dtd, _) => self.is_in_dtd = self.open.is_empty(),
            _ => {}
        }
        Ok(None)
    }

    fn enter(&mut self, name: &[u8], attributes: &[u8]) -> Result<(), Failure> {
        let kind = self.kind_of(name, attributes)?;
        if self.refuses_index
            && kind != Kind::Other
            && matches!(prefixed(name).1, b"sitemapindex" | b"sitemap")
        {
            return Err(Failure::OfInput(INDEX.to_owned()));
        } else if self.names.len() + name.len() + self.open.len() > MAX_NAMES_LEN {
            return Err(malformed("its elements are nested too deeply"));
        }
        match &mut self.loc {
            Some((_, problem)) => *problem = Some(XML_IN_LOC),
            None => self.loc = (kind == Kind::Loc).then(Default::default),
        }
        (self.has_root, self.is_in_dtd) = (true, false);
        let is_in_entry = kind == Kind::Entry
            || (kind != Kind::Set && self.open.last().is_some_and(|parent| parent.is_in_entry));
        self.open.push(Element {
            kind,
            name_start: self.names.len(),
            has_record: false,
            is_in_entry,
        });
        self.names.extend(name);
        Ok(())
    }

    fn kind_of(&self, name: &[u8], attributes: &[u8]) -> Result<Kind, Failure> {
        let (prefix, local_name) = prefixed(name);
        let Some(parent) = self.open.last() else {
            return match local_name {
                b"urlset" | b"sitemapindex" => Ok(Kind::Set),
                b"rss" | b"feed" | b"RDF" => Err(Failure::OfInput(FEED.to_owned())),
                _ => Err(Failure::OfInput(NOT_SITEMAP.to_owned())),
            };
        };
        // An extension, such as that for images, has a prefix or a namespace of its own.
        let is_core = prefix.is_empty() || prefix == prefixed(&self.names[parent.name_start..]).0;
        Ok(match (local_name, parent.kind) {
            _ if self.loc.is_some() => Kind::Other,
            (b"urlset" | b"sitemapindex", _) => Kind::Set,
            (b"url" | b"sitemap", _)
                if !parent.is_in_entry || (is_core && parent.kind == Kind::Entry) =>
            {
                Kind::Entry
            }
            (b"loc", Kind::Set | Kind::Entry) if is_core => Kind::Loc,
            (_, Kind::Set) if is_core && attribute(attributes, "xmlns").is_none() => Kind::Unknown,
            _ => Kind::Other,
        })
    }

    fn leave(&mut self, name: &[u8]) -> Result<Option<Entry>, Failure> {
        let Some(element) = self.open.pop_if(|element| self.names[element.name_start..] == *name)
        else {
            return Err(malformed(&format!("the end tag {} closes nothing", quoted(name))));
        };
        self.names.truncate(element.name_start);
        let tag = |problem| Some(([b"<", name, b">"].concat(), Some(problem)));
        let record = match (element.kind, element.has_record) {
            (Kind::Loc, _) => self.loc.take(),
            (Kind::Entry, false) => tag(NO_LOC),
            (Kind::Unknown, false) => tag(NO_ENTRY),
            _ => None,
        };
        match self.open.last_mut() {
            Some(parent) if parent.kind == Kind::Entry => {
                parent.has_record |= element.kind == Kind::Loc
            }
            Some(parent) => parent.has_record |= element.has_record || record.is_some(),
            // Another document may follow, in an encoding of its own.
            None => self.encoding = None,
        }
        Ok(record)
    }
}

fn prefixed(name: &[u8]) -> (&[u8], &[u8]) {
    name.iter()
        .position(|&byte| byte == b':')
        .map_or((&[], name), |at| (&name[..at], &name[at + 1..]))
}
