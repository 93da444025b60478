//! `--site`: a text that starts with `/` is a path on one site.

use fearless_simd::{Level, dispatch};

use crate::bytes::{Extent, Texts};
use crate::cli::records::Records;
use crate::rules::{Base, trim_bytes};

/// A scheme, a host and perhaps a port.
#[derive(Clone)]
pub struct Site(Vec<u8>);

impl From<&Base> for Site {
    fn from(url: &Base) -> Self {
        Self(url.origin().to_vec())
    }
}

impl Site {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `text`, with the site before it if it is a path.
    pub fn locate(&self, text: &[u8]) -> Vec<u8> {
        let with_site = |start| [&text[..start], &self.0, &text[start..]].concat();
        path_start(text).map_or_else(|| text.to_vec(), with_site)
    }

    /// The same for every record.
    pub(super) fn locate_all(&self, level: Level, records: &mut Records) {
        records.keep_given_texts();
        let (Texts { buffer, extents }, site) = (&mut records.texts, Texts::from_iter([&self.0]));
        dispatch!(level, simd => for text in extents {
            let Some(offset) = path_start(buffer.at(*text)) else { continue };
            let start = buffer.len();
            buffer.push_again(simd, Extent::new(text.start, text.start + offset));
            buffer.push_span(simd, site.span(0));
            buffer.push_again(simd, Extent::new(text.start + offset, text.end));
            *text = Extent::new(start, buffer.len());
        });
    }
}

/// Where the `/` is, if `text` is a path. Spaces and quotes may come before it.
#[inline(always)]
fn path_start(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'/' => Some(0),
        first if first.is_ascii_alphanumeric() => None,
        _ => {
            let path = trim_bytes(text).ok().filter(|path| path.starts_with('/'))?;
            Some(path.as_ptr().addr() - text.as_ptr().addr())
        }
    }
}
