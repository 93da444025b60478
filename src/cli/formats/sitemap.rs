//! Sitemaps and sitemap indexes: each entry's own `<loc>`.
//!
//! The XML is parsed while it is cut, a chunk at a time. A tag that a read cut short is parsed
//! again with the next one. No DTD is read, so none of its entities is ever expanded.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

use super::entities::push_unescaped;
use super::line_ends::LineEnds;
use super::outcomes::Blanks;
use super::{Cutter, Failure, InputFormat, Opened, Problem, Records};
use crate::cli::engine::{Feed, Framer, Pending, ReadError};
use crate::cli::terminal::quoted;
use crate::rules::{cut_at, trim_space};

const MAX_LOC_LEN: usize = 16 << 20;
/// The root, an entry, and its `<loc>`.
const LOC_DEPTH: usize = 3;

/// Whether a first line starts with markup. `<https://a.com>` and `<a.com>` are URLs in brackets.
pub fn is_xml(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"<") else { return false };
    let (name, rest) = rest.split_at(
        rest.iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b":_-".contains(byte))
            .count(),
    );
    match (name, rest) {
        ([], _) => matches!(rest, [b'?' | b'!', ..]),
        _ if !name[0].is_ascii_alphabetic()
            || name.to_ascii_lowercase().starts_with(b"localhost") =>
        {
            false
        }
        _ => matches!(rest, [] | [b'>' | b' ' | b'\t', ..] | [b'/', b'>', ..]),
    }
}

pub fn open(feed: &mut Feed, sample: &[u8], is_encoding_known: bool) -> Result<Opened, Failure> {
    if !is_encoding_known
        && let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(sample).read_event()
        && let Some(Ok(label)) = declaration.encoding()
        && let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes())
        // A declaration that can be read as ASCII is wrong if it says UTF-16.
        && encoding.output_encoding() != UTF_8
    {
        feed.decode(encoding)?;
    }
    Ok(Opened::new(Parser::default(), Sitemap))
}

struct Sitemap;

impl InputFormat for Sitemap {
    fn split(&self, _: &mut Records) {}
}

struct Loc {
    text: String,
    is_bad: bool,
    /// Where it ends in the chunk.
    end: usize,
}

#[derive(Default)]
struct Parser {
    has_root: bool,
    depth: usize,
    /// The names of the open elements, down to [`LOC_DEPTH`].
    names: Vec<String>,
    /// The `<loc>` that is open, and its depth.
    open_loc: Option<(Loc, usize)>,
    locs: Vec<Loc>,
    /// How much of the chunk is parsed. That always ends with markup.
    parsed: usize,
    /// Why the parser stopped there, which more input may mend.
    stopped_by: Option<quick_xml::Error>,
}

impl Cutter for Parser {
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure> {
        self.parsed = 0;
        let outcome = records.take_chunk(feed, self);
        let (xml, mut counted) = (records.texts.buffer.at(records.chunk), 0);
        for loc in &self.locs {
            records.line_count += LineEnds::Cr.count(&xml[counted..loc.end]);
            records.lines_before.push(records.line_count);
            counted = loc.end;
        }
        records.line_count += LineEnds::Cr.count(&xml[counted..]);
        records.outcomes.restart(Blanks::Empty, self.locs.len());
        for (index, loc) in self.locs.drain(..).enumerate() {
            records.push(loc.text.trim_ascii().as_bytes());
            if loc.is_bad {
                records.outcomes.reject(index, Problem::XmlInLoc);
            }
        }
        outcome.map_err(|failure| match (failure, &self.stopped_by) {
            (Failure::BadXml(_) | Failure::CutOffSitemap, _) if !self.has_root => {
                Failure::NotSitemap
            }
            (Failure::Read(ReadError::TooLong), Some(error)) => bad_xml(error),
            (failure, _) => failure,
        })
    }
}

fn bad_xml(error: &quick_xml::Error) -> Failure {
    Failure::BadXml(match error {
        quick_xml::Error::Encoding(_) => {
            "bytes that are not UTF-8 (name the encoding with --encoding)".to_owned()
        }
        _ => error.to_string(),
    })
}

impl Framer for Parser {
    type Error = Failure;

    fn advance(&mut self, Pending { text, is_whole }: Pending) -> Result<(), Failure> {
        let text = text.bytes();
        self.stopped_by = None;
        if let Some(first_tag) = memchr::memchr(b'<', &text[self.parsed..]) {
            self.parse(text, self.parsed + first_tag)?;
        }
        let rest = text[self.parsed..].trim_ascii();
        if is_whole && self.has_root && self.depth == 0 && rest.is_empty() {
            self.parsed = text.len();
            return Ok(());
        }
        match &self.stopped_by {
            _ if !is_whole => Ok(()),
            Some(error) if rest.contains(&b'>') => Err(bad_xml(error)),
            None if self.depth == 0 => Err(Failure::BadXml("text after its end".to_owned())),
            _ => Err(Failure::CutOffSitemap),
        }
    }

    fn whole_len(&self) -> usize {
        self.parsed
    }

    fn open_len(&self, rest: &[u8]) -> usize {
        rest.len()
    }

    fn most_records(text: &[u8]) -> usize {
        text.len() / "<loc/>".len() + 1
    }
}

impl Parser {
    fn parse(&mut self, text: &[u8], start: usize) -> Result<(), Failure> {
        let mut reader = quick_xml::Reader::from_reader(&text[start..]);
        // This reader may start in the middle of the document, so the nesting is checked here.
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        loop {
            let event = match reader.read_event() {
                Ok(Event::Eof) => return Ok(()),
                // Text counts only once the markup after it is whole.
                Ok(Event::Text(_) | Event::GeneralRef(_)) => continue,
                Ok(event) => event,
                Err(error) => {
                    self.stopped_by = Some(error);
                    return Ok(());
                }
            };
            let end = start + reader.buffer_position() as usize;
            self.take_text(cut_at(b'<', &text[self.parsed..end]).0)?;
            match (event, &mut self.open_loc) {
                (Event::Start(tag), _) => self.enter(&tag)?,
                (Event::End(tag), _) => self.leave(tag.name().0, end)?,
                (Event::Empty(tag), _) => {
                    self.enter(&tag).and_then(|()| self.leave(tag.name().0, end))?
                }
                (Event::CData(data), Some((loc, _))) => loc.text += &*data,
                _ => {}
            }
            self.parsed = end;
        }
    }

    fn take_text(&mut self, text: &[u8]) -> Result<(), Failure> {
        let Some((loc, _)) = &mut self.open_loc else {
            let is_stray =
                self.depth == 0 && !trim_space(&String::from_utf8_lossy(text)).is_empty();
            return if is_stray {
                Err(Failure::BadXml("text outside its root".to_owned()))
            } else {
                Ok(())
            };
        };
        let text = str::from_utf8(text)
            .map_err(|error| bad_xml(&quick_xml::Error::Encoding(error.into())))?;
        loc.is_bad |= !push_unescaped(text, resolve_xml_entity, &mut loc.text);
        if loc.text.len() > MAX_LOC_LEN { Err(ReadError::TooLong.into()) } else { Ok(()) }
    }

    fn enter(&mut self, tag: &BytesStart) -> Result<(), Failure> {
        let name = tag.name().0;
        let parent = self.names.last().map(|parent| prefixed(parent));
        if let Some((loc, _)) = &mut self.open_loc {
            loc.is_bad = true;
        } else if let Some((prefix, parent)) = parent {
            let is_in_entry =
                self.depth == 1 || (self.depth == 2 && matches!(parent, "url" | "sitemap"));
            // An image's or a video's has a prefix of its own, or lies deeper.
            if is_in_entry && prefixed(name) == (prefix, "loc") {
                self.open_loc =
                    Some((Loc { text: String::new(), is_bad: false, end: 0 }, self.depth));
            }
        } else if !matches!(prefixed(name).1, "urlset" | "sitemapindex") {
            return Err(Failure::NotSitemap);
        }
        (self.has_root, self.depth) = (true, self.depth + 1);
        if self.depth <= LOC_DEPTH {
            self.names.push(name.to_owned());
        }
        Ok(())
    }

    fn leave(&mut self, name: &str, end: usize) -> Result<(), Failure> {
        if self.depth <= LOC_DEPTH && self.names.pop().is_none_or(|open| open != name) {
            return Err(Failure::BadXml(format!(
                "the end tag {} closes nothing",
                quoted(name.as_bytes())
            )));
        }
        self.depth -= 1;
        if let Some((loc, _)) = self.open_loc.take_if(|(_, depth)| *depth == self.depth) {
            self.locs.push(Loc { end, ..loc });
        }
        Ok(())
    }
}

fn prefixed(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}
