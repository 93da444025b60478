//! Cutting XML into tags and text, in any encoding that keeps ASCII as it is.
//!
//! If a read ends inside a token, the scan later goes on from that place, so time is linear however
//! the input arrives. The usual XML crates start such a token again, and take only UTF-8.

use memchr::{memchr, memmem};

pub enum Token<'a> {
    Text(&'a [u8]),
    CData(&'a [u8]),
    Start {
        name: &'a [u8],
        attributes: &'a [u8],
        is_empty: bool,
    },
    End(&'a [u8]),
    /// What lies between `<?` and `?>`.
    Instruction(&'a [u8]),
    /// The start of a DTD, or a part of one.
    Dtd,
    Comment,
}

#[derive(Default)]
pub struct Tokens {
    /// Where the last whole token ends.
    pub end: usize,
    /// How far the next token has been scanned, and which quote is open at that place.
    scanned: usize,
    quote: Option<u8>,
}

impl Tokens {
    /// The next token of a text that may grow, if it is whole.
    pub fn next<'a>(&mut self, xml: &'a [u8]) -> Option<Token<'a>> {
        let rest = &xml[self.end..];
        let (token, len) = match rest {
            [b'<', b'?', ..] => self.between(rest, "<?", "?>", Token::Instruction)?,
            [b'<', b'!', b'-', ..] => self.between(rest, "<!--", "-->", |_| Token::Comment)?,
            [b'<', b'!', b'[', ..] => self.between(rest, "<![CDATA[", "]]>", Token::CData)?,
            [] | [b'<'] | [b'<', b'!'] => return None,
            [b'<', b'!', ..] => (Token::Dtd, self.tag_len(rest, b'[')?),
            [b'<', ..] => self.tag_len(rest, b'>').map(|len| (tag(&rest[1..len - 1]), len))?,
            _ => {
                let from = std::mem::replace(&mut self.scanned, rest.len());
                let len = from + memchr(b'<', &rest[from..])?;
                (Token::Text(&rest[..len]), len)
            }
        };
        (self.end, self.scanned) = (self.end + len, 0);
        Some(token)
    }

    fn between<'a>(
        &mut self,
        rest: &'a [u8],
        opener: &str,
        closer: &str,
        token: fn(&'a [u8]) -> Token<'a>,
    ) -> Option<(Token<'a>, usize)> {
        let scanned = std::mem::replace(&mut self.scanned, rest.len());
        let from = scanned.saturating_sub(closer.len()).max(opener.len());
        let end = from + memmem::find(rest.get(from..)?, closer.as_bytes())?;
        Some((token(&rest[opener.len()..end]), end + closer.len()))
    }

    /// The length up to the first `>` or `other_end` that is outside quotes.
    fn tag_len(&mut self, rest: &[u8], other_end: u8) -> Option<usize> {
        for &byte in &rest[self.scanned..] {
            self.scanned += 1;
            match self.quote {
                Some(quote) => self.quote = (byte != quote).then_some(quote),
                None if byte == b'>' || byte == other_end => return Some(self.scanned),
                None => self.quote = matches!(byte, b'"' | b'\'').then_some(byte),
            }
        }
        None
    }
}

fn tag(inside: &[u8]) -> Token<'_> {
    if let Some(name) = inside.strip_prefix(b"/") {
        return Token::End(name.trim_ascii_end());
    }
    let content = inside.strip_suffix(b"/").unwrap_or(inside);
    let name_len = content.iter().position(u8::is_ascii_whitespace).unwrap_or(content.len());
    let (name, attributes) = content.split_at(name_len);
    Token::Start { name, attributes, is_empty: content.len() < inside.len() }
}

/// The value of an attribute, or of a setting in an XML declaration.
pub fn attribute<'a>(attributes: &'a [u8], name: &str) -> Option<&'a [u8]> {
    memmem::find_iter(attributes, name).find_map(|at| {
        let value = attributes[at + name.len()..].trim_ascii_start().strip_prefix(b"=")?;
        let (quote, rest) = value.trim_ascii_start().split_first()?;
        rest.split(|byte| byte == quote).next()
    })
}
