//! `--site`: a text that starts with `/` is a path on one site.

use std::borrow::Cow;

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

    /// `text`, with the site before it if it is a path. Spaces and quotes around it stay.
    #[inline]
    pub fn locate<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let start = match text.first() {
            Some(b'/') => 0,
            Some(first) if first.is_ascii_alphanumeric() => return text.into(),
            _ => match trim_bytes(text) {
                Ok(path) if path.starts_with('/') => path.as_ptr().addr() - text.as_ptr().addr(),
                _ => return text.into(),
            },
        };
        [&text[..start], &self.0, &text[start..]].concat().into()
    }
}
