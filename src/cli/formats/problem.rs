//! What can be wrong with one record.

use crate::rules::UrlError;

/// Why a record is bad. The run goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Url(#[from] UrlError),
    #[error("no whole number")]
    NotANumber,
    #[error("no whole number to add up")]
    NotAnAmount,
    #[error("a negative number")]
    Negative,
    #[error("a number wider than {0} bits")]
    TooWide(u8),
    #[error("bytes that are not in the input's encoding")]
    Undecodable,
    #[error("white space inside the URL or text after it")]
    InnerSpace,
    /// The low byte of a code point from U+2000 on.
    #[error("the invisible mark \\u{{20{0:02x}}} at one end of the URL")]
    Invisible(u8),
    #[error("the scheme twice")]
    SchemeTwice,
    #[error("an HTML entity whose # would cut the query short")]
    Entity,
    #[error("more cells than the table has columns")]
    ExtraCells,
    #[error("a stray quote that joins several rows")]
    StrayQuote,
    #[error("no JSON object")]
    NotJson,
    #[error("a value that is not a string")]
    NotAString,
    #[error("no access log entry")]
    NotLog,
    #[error("no request for a page")]
    NoRequest,
    #[error("a path with no host")]
    NoSite,
    #[error("an entity that XML does not define, or a tag")]
    XmlInLoc,
    #[error("no code of 1 to 64 letters, digits, _ and -")]
    NoCode,
    #[error("a code with no URL")]
    NoUrl,
    #[error("a status that is neither active nor disabled")]
    NoStatus,
    #[error("a code that leads elsewhere")]
    CodeTaken,
    #[error("a link that is disabled")]
    Disabled,
    #[error("an unknown code")]
    UnknownCode,
    #[error("a code that could not be looked up")]
    LookupFailed,
}

impl Problem {
    /// Whether it lies in the record's text, and not in the record around that.
    pub fn is_in_text(self) -> bool {
        !matches!(
            self,
            Self::ExtraCells
                | Self::StrayQuote
                | Self::NotJson
                | Self::NotAString
                | Self::NotAnAmount
        ) && !matches!(self, Self::NotLog | Self::NoRequest | Self::NoSite)
            && !matches!(self, Self::NoCode | Self::NoUrl | Self::NoStatus | Self::CodeTaken)
    }
}
