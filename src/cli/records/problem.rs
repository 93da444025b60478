//! What can be wrong with one record. Each format and command defines its own problems.

use std::fmt;

use crate::rules::UrlError;

/// Why a record is bad. The run goes on.
#[derive(Clone, Copy)]
pub struct Problem {
    cause: Cause,
    pub way_out: Option<&'static str>,
    pub place: Place,
    /// Finds the byte that is at fault, so that a message about a long value can show it.
    pub spot: fn(&[u8]) -> Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Url(UrlError),
    Other(&'static str),
}

/// Which part of a record a message shows.
#[derive(Clone, Copy)]
pub enum Place {
    Text,
    Record,
    /// One of the fields that the command named.
    Field(usize),
}

/// A way out that was made for one value, and perhaps a better name for its cause.
pub struct Advice {
    pub cause: Option<&'static str>,
    pub way_out: String,
}

impl Problem {
    /// Without this, two URLs that differ only in such bytes would be one page.
    pub const UNDECODABLE: Self = Self::new("bytes that are not in the input's encoding")
        .at(|text| memchr::memmem::find(text, "\u{fffd}".as_bytes()));

    /// A message reads "`cause` in `value`".
    pub const fn new(cause: &'static str) -> Self {
        Self { cause: Cause::Other(cause), way_out: None, place: Place::Text, spot: |_| None }
    }

    pub const fn of_url(error: UrlError) -> Self {
        let spot: fn(&[u8]) -> Option<usize> = match error {
            UrlError::NotUtf8 => |text| Some(str::from_utf8(text).err()?.valid_up_to()),
            UrlError::Nul => |text| memchr::memchr(0, text),
            UrlError::Tab | UrlError::Control => {
                |text| text.trim_ascii_end().iter().rposition(u8::is_ascii_control)
            }
            _ => |_| None,
        };
        Self { cause: Cause::Url(error), ..Self::new("").at(spot) }
    }

    pub const fn showing(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub const fn at(self, spot: fn(&[u8]) -> Option<usize>) -> Self {
        Self { spot, ..self }
    }

    pub const fn with_way_out(self, way_out: &'static str) -> Self {
        Self { way_out: Some(way_out), ..self }
    }

    pub fn url_error(self) -> Option<UrlError> {
        if let Cause::Url(error) = self.cause { Some(error) } else { None }
    }
}

impl From<UrlError> for Problem {
    fn from(error: UrlError) -> Self {
        Self::of_url(error)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.cause {
            Cause::Url(error) => error.fmt(f),
            Cause::Other(cause) => f.write_str(cause),
        }
    }
}
