//! Sitemaps and sitemap indexes: each entry's own `<loc>`.
//!
//! The XML is parsed while it is cut into chunks. No DTD is read, so none of its entities is ever
//! expanded.

mod parser;
mod tokens;

use super::{Chunk, Cutter, Opening};
use crate::cli::engine::{Failure, Feed, Framer, Pending};
use crate::cli::records::{Blanks, LineEnds};
use parser::{Entry, NOT_SITEMAP, Parser};
use tokens::{Token, Tokens};

/// Whether a first line starts with markup. `<https://a.com>` and `<a.com>` are URLs in brackets.
pub fn is_xml(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"<") else { return false };
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b":_-".contains(byte);
    match rest.split_at(rest.iter().take_while(is_in_name).count()) {
        ([], rest) => matches!(rest, [b'?' | b'!', ..]),
        (name, rest) => {
            name[0].is_ascii_alphabetic()
                && !name.to_ascii_lowercase().starts_with(b"localhost")
                && matches!(rest, [] | [b'>' | b' ' | b'\t', ..] | [b'/', b'>', ..])
        }
    }
}

pub(super) fn open(opening: &Opening) -> Result<Box<dyn Cutter>, Failure> {
    Ok(Box::new(Parser::new(opening)))
}

impl Cutter for Parser {
    fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure> {
        let mut framer = XmlFramer {
            parser: self,
            tokens: Tokens::default(),
            whole_len: 0,
            entries: Vec::new(),
        };
        let (outcome, records) = (chunk.read(feed, &mut framer), &mut chunk.records);
        records.outcomes.restart(Blanks::Rows, 0);
        let mut counted = records.bytes.start;
        for ((text, problem), end) in framer.entries {
            let end = records.bytes.start + end;
            records.line_count += LineEnds::Cr.count(&records.texts.buffer[counted..end]);
            records.push(text.trim_ascii(), records.line_count, problem);
            counted = end;
        }
        records.line_count += LineEnds::Cr.count(&records.texts.buffer[counted..records.bytes.end]);
        outcome.map_err(|failure| match failure {
            Failure::AtLine(_) if !self.has_root => Failure::OfInput(NOT_SITEMAP.to_owned()),
            other => other,
        })
    }
}

struct XmlFramer<'a> {
    parser: &'a mut Parser,
    tokens: Tokens,
    whole_len: usize,
    /// The chunk's records, and where each ends.
    entries: Vec<(Entry, usize)>,
}

impl Framer for XmlFramer<'_> {
    fn advance(&mut self, Pending { text, is_whole }: Pending) -> Result<(), Failure> {
        while let Some(token) = self.tokens.next(text.bytes()) {
            self.entries.extend(self.parser.take(token)?.map(|entry| (entry, self.tokens.end)));
            self.whole_len = self.tokens.end;
        }
        let rest = &text.bytes()[self.whole_len..];
        if !is_whole {
            return Ok(());
        } else if !self.parser.is_between_documents() || rest.starts_with(b"<") {
            return Err(Failure::AtLine("the sitemap is cut off".to_owned()));
        }
        self.parser.take(Token::Text(rest)).map(|_| self.whole_len = text.len())
    }

    fn whole_len(&self) -> usize {
        self.whole_len
    }

    fn open_len(&self, rest: &[u8]) -> usize {
        rest.len()
    }
}
