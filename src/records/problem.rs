//! What can be wrong with one record, and with an input as a whole.

use std::io;

use crate::canonical::UrlError;
use crate::keys::CounterError;
use crate::terminal::quoted;

/// Why a record is bad. The run goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Url(#[from] UrlError),
    #[error(transparent)]
    Counter(#[from] CounterError),
    #[error("bytes that are not in the input's encoding")]
    Undecodable,
    #[error("more cells than the table has columns")]
    ExtraCells,
    #[error("an unknown code")]
    UnknownCode,
    #[error("a code that could not be looked up")]
    LookupFailed,
}

impl Problem {
    /// The problem, the value that has it, and a way out.
    pub fn message(self, text: &[u8]) -> String {
        format!("{self} in {}{}", quoted(text), self.hint(text))
    }

    /// A way out, with a space before it, or nothing.
    pub fn hint(self, text: &[u8]) -> &'static str {
        use UrlError::{Credentials, Host, NoHost, NotUtf8, NotWebLink, Nul, Port, Relative, Tab};
        let looks_like_row = || text.iter().any(|byte| b",;|\t".contains(byte));
        match self {
            Self::Url(Relative) => " (use --base for relative links)",
            Self::Url(Tab | Credentials | Host | NoHost | Port) if looks_like_row() => {
                " (use --column for tables)"
            }
            Self::Url(NotUtf8) | Self::Undecodable => {
                " (name the encoding with --encoding, such as windows-1252)"
            }
            Self::Url(Nul) => " (for UTF-16 without a byte-order mark, use --encoding utf-16le)",
            Self::Url(NotWebLink) => " (a short link must lead to a web page)",
            Self::ExtraCells => " (quote a cell that holds the delimiter)",
            _ => "",
        }
    }
}

/// Why an input cannot be read any further. The run ends.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Open(io::Error),
    #[error("{0}")]
    Read(#[from] io::Error),
    #[error("a line or row is longer than the limit of 16 MiB")]
    TooLong,
    #[error("an unclosed quote: the row that starts here runs on into later ones")]
    UnclosedQuote,
    #[error("an unclosed quote, or a row longer than the limit of 16 MiB")]
    TooLongInQuotes,
    #[error("an unclosed quote in the header or above it")]
    UnclosedQuoteAtTop,
    #[error("no column {wanted}; {found}")]
    NoColumn { wanted: String, found: String },
    #[error("this is a table, so choose a column with --column; {found}")]
    NeedsColumn { found: String },
}

impl Failure {
    /// Whether it lies on the line after the last whole record.
    pub fn has_line(&self) -> bool {
        matches!(self, Self::Read(_) | Self::TooLong | Self::UnclosedQuote | Self::TooLongInQuotes)
    }
}
